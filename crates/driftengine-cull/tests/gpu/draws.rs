//! Drawing from the arguments, and what is refused.

use driftengine_cull::{Phase, ViewError, draws::*};
use driftengine_depth::{Camera, Projection, PyramidError, PyramidSource};
use driftengine_pass::{
    buffer,
    wgpu::{self, Features, TextureFormat, TextureUsages},
};
use driftengine_testkit::{Gpu, Tier, gpu, read};
use fastrand::Rng;
use glam::{DAffine3, DVec3, UVec2, Vec3, dvec3, uvec2};

use crate::{
    inputs,
    renderer::{Format, Renderer, depth_texture},
};

const BURIED: usize = 100;
const LENS: Projection = Projection::Perspective { fov_y: 0.9, near: 0.5, far: 200.0 };

/// [`BURIED`] cubes, the large one that they lie in, and others around it: many below a pixel.
fn cubes() -> Vec<DAffine3> {
    let random = &mut Rng::with_seed(3);
    let mut cubes: Vec<_> =
        (0..BURIED).map(|_| DAffine3::from_translation(inputs::point(random, 1.0))).collect();
    cubes.push(DAffine3::from_scale(DVec3::splat(12.0)));
    cubes.extend((0..600).map(|_| {
        let scale = DVec3::splat(0.06 + 2.0 * random.f64().powi(8));
        DAffine3::from_scale_rotation_translation(
            scale,
            inputs::rotation(random),
            inputs::point(random, 20.0),
        )
    }));
    cubes
}

fn looking_from(eye: DVec3) -> Camera {
    Camera::looking_at(eye, DVec3::ZERO, LENS)
}

fn upload(gpu: &Gpu, renderer: &Renderer<'_>) -> Objects {
    let objects = Objects::new(&gpu.device, renderer.objects.len() as u32).unwrap();
    objects.write(&gpu.queue, 0, &renderer.objects).unwrap();
    objects
}

fn each_slot(pass: &mut wgpu::RenderPass<'_>, draws: &Draws, phase: Phase) {
    let arguments = draws.arguments(phase);
    for slot in 0..(arguments.size() / Draws::offset(1)) as u32 {
        pass.draw_indexed_indirect(arguments, Draws::offset(slot));
    }
}

/// Each slot's instance count.
fn instances(gpu: &Gpu, draws: &Draws, phase: Phase) -> Vec<u32> {
    read::<[u32; 5]>(gpu, draws.arguments(phase)).iter().map(|draw| draw[1]).collect()
}

#[test]
fn culled_draws_give_the_same_depth_and_leave_out_what_is_buried() {
    let (gpu, usual) = (gpu(Tier::Portable), Format::default());
    let pass = DrawPass::new(&gpu.device);
    let formats = [
        usual,
        Format { conventional: true, ..usual },
        Format { samples: 4, ..usual },
        Format { samples: 4, conventional: true, depth: TextureFormat::Depth24Plus, ..usual },
        Format { conventional: true, depth: TextureFormat::Depth16Unorm, ..usual },
    ];
    for format in formats {
        let mut renderer = Renderer::new(&gpu, format, &cubes());
        let objects = upload(&gpu, &renderer);
        let options = DrawOptions { depth: Some(renderer.depth()), ..DrawOptions::default() };
        let mut draws = pass.prepare(&objects, options).unwrap();
        let mut frame = |renderer: &Renderer<'_>, eye: DVec3| {
            let camera = looking_from(eye);
            let culled = renderer.draw_culled(&camera, &mut draws, each_slot);
            assert!(culled == renderer.draw_everything(&camera), "{format:?} from {eye}");
            [Phase::Early, Phase::Late].map(|phase| instances(&gpu, &draws, phase))
        };

        let [early, _] = frame(&renderer, DVec3::Z * 30.0);
        assert_eq!(early[..BURIED], [1; BURIED], "nothing is known to hide them yet");
        for eye in [dvec3(0.5, 0.2, 30.0), dvec3(-28.0, 3.0, -2.0), dvec3(1.0, 14.0, 2.0)] {
            let [early, late] = frame(&renderer, eye);
            assert!(early.iter().zip(&late).all(|(early, late)| early + late <= 1));
            assert_eq!(
                [&early[..BURIED], &late[..BURIED]],
                [[0; BURIED]; 2],
                "{format:?} from {eye}"
            );
        }

        renderer.objects[BURIED] = Object::VACANT;
        objects.write(&gpu.queue, BURIED as u32, &[Object::VACANT]).unwrap();
        let [_, late] = frame(&renderer, dvec3(1.0, 14.0, 2.0));
        assert!(late[..BURIED].iter().sum::<u32>() > 50, "the very next frame shows them");
    }
}

#[test]
fn only_the_default_is_safe_with_msaa() {
    let gpu = gpu(Tier::Portable);
    let (pass, camera) = (DrawPass::new(&gpu.device), looking_from(DVec3::Z * 30.0));
    for (samples, pixel_centres_only, whole) in
        [(4, false, true), (4, true, false), (1, true, true)]
    {
        let renderer = Renderer::new(&gpu, Format { samples, ..Format::default() }, &cubes());
        let options = DrawOptions { pixel_centres_only, ..DrawOptions::default() };
        let mut draws = pass.prepare(&upload(&gpu, &renderer), options).unwrap();
        let culled = renderer.draw_culled(&camera, &mut draws, each_slot);
        assert_eq!(culled == renderer.draw_everything(&camera), whole, "{samples}, {options:?}");
        assert!(instances(&gpu, &draws, Phase::Early).contains(&0));
        assert!(!instances(&gpu, &draws, Phase::Late).contains(&1));
    }
}

#[test]
fn a_compacted_list_is_drawn_with_its_count() {
    let gpu = driftengine_testkit::open(Tier::Portable, |request| {
        request.required_features |=
            Features::MULTI_DRAW_INDIRECT_COUNT | Features::INDIRECT_FIRST_INSTANCE;
    });
    let mut renderer = Renderer::new(&gpu, Format::default(), &cubes());
    for (slot, object) in renderer.objects.iter_mut().enumerate() {
        object.range.first_instance = slot as u32;
    }
    let objects = upload(&gpu, &renderer);
    let options = DrawOptions {
        layout: DrawLayout::Compact,
        depth: Some(renderer.depth()),
        ..Default::default()
    };
    let mut draws = DrawPass::new(&gpu.device).prepare(&objects, options).unwrap();
    for camera in [DVec3::Z * 30.0, DVec3::NEG_Z * 25.0].map(looking_from) {
        let culled = renderer.draw_culled(&camera, &mut draws, |pass, draws, phase| {
            let (arguments, count) = (draws.arguments(phase), draws.count(phase));
            pass.multi_draw_indexed_indirect_count(arguments, 0, count, 0, objects.slots());
        });
        assert!(culled == renderer.draw_everything(&camera));
    }
    for phase in [Phase::Early, Phase::Late] {
        let count = read::<u32>(&gpu, draws.count(phase))[0] as usize;
        assert!(count > 0);
        for [.., first_index, _, slot] in &read::<[u32; 5]>(&gpu, draws.arguments(phase))[..count] {
            assert_eq!(*first_index, renderer.objects[*slot as usize].range.first_index);
            assert!(*slot as usize >= BURIED);
        }
    }
}

#[test]
fn bad_objects_are_refused() {
    let object = |min, max, transform| Object::new(min, max, &transform, DrawRange::default());
    for max in [Vec3::NEG_X, Vec3::NAN, Vec3::INFINITY, Vec3::splat(1e38)] {
        let refused = object(Vec3::ZERO, max, DAffine3::IDENTITY);
        assert!(matches!(refused, Err(ObjectError::Bounds(..))), "{max}");
    }
    for bad in [DVec3::NAN, DVec3::INFINITY, DVec3::splat(1e20)] {
        for transform in [DAffine3::from_scale(bad), DAffine3::from_translation(bad)] {
            assert_eq!(object(Vec3::ZERO, Vec3::ONE, transform), Err(ObjectError::Transform));
        }
    }
    assert!(object(Vec3::ONE, Vec3::ONE, DAffine3::ZERO).is_ok());
}

#[test]
fn bad_writes_are_refused_whole() {
    let gpu = gpu(Tier::Portable);
    assert!(matches!(Objects::new(&gpu.device, u32::MAX), Err(DrawError::TooLarge(_))));
    let objects = Objects::new(&gpu.device, 2).unwrap();
    let with = |first_instance| Object {
        range: DrawRange { indices: 3, first_instance, ..Default::default() },
        ..Object::VACANT
    };
    let write = |first, list: &[Object]| objects.write(&gpu.queue, first, list);
    for first in [1, 2, u32::MAX] {
        assert!(matches!(write(first, &[with(0); 2]), Err(DrawError::NoSuchSlot { slots: 2, .. })));
    }
    assert!(matches!(write(0, &[with(0), with(1)]), Err(DrawError::FirstInstance(1))));
    write(2, &[]).unwrap();
    assert_eq!(read::<Object>(&gpu, objects.buffer()), [Object::VACANT; 2]);
}

#[test]
fn bad_depths_and_views_are_refused() {
    let gpu = gpu(Tier::Portable);
    let (pass, objects) = (DrawPass::new(&gpu.device), Objects::new(&gpu.device, 0).unwrap());
    let prepare =
        |depth| pass.prepare(&objects, DrawOptions { depth: Some(depth), ..Default::default() });
    let unbindable = [1, 4].map(|samples| {
        depth_texture(&gpu.device, Format { samples, ..Format::default() }, TextureUsages::empty())
    });
    for texture in &unbindable {
        let refused = prepare(PyramidSource::Texture(texture));
        assert!(matches!(refused, Err(DrawError::Depth(PyramidError::MissingUsage(_)))));
    }

    let (buffer, size) = (&buffer::storage_from(&gpu.device, "depth", &[0.0f32; 6]), uvec2(3, 2));
    let mut draws = prepare(PyramidSource::Buffer { buffer, size, stride: 1 }).unwrap();
    let mut update = |eye, size| draws.update(&gpu.queue, &looking_from(eye), size);
    assert!(matches!(update(DVec3::Z, size + 1), Err(DrawError::DepthSize { .. })));
    assert!(matches!(update(DVec3::Z, UVec2::ZERO), Err(DrawError::View(ViewError::Size(_)))));
    assert!(matches!(update(DVec3::NAN, size), Err(DrawError::View(ViewError::Camera(_)))));
    assert!(matches!(update(DVec3::Z * 1e12, size), Err(DrawError::View(ViewError::TooFar(_)))));
    update(DVec3::Z, size).unwrap();
}
