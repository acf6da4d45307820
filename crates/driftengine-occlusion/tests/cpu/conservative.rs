//! Nothing that an exact ray cast sees is ever hidden.

use driftengine_occlusion::{Aabb, DepthConvention, OccluderMesh, OcclusionBuffer};
use fastrand::Rng;
use glam::{DVec2, DVec3, Mat4, UVec2, Vec3, dvec2, dvec3};
use proptest::prelude::*;

use crate::{
    rays::RayCaster,
    scalar::corner,
    scenes::{LENSES, Scene, logarithmic, signed},
};

/// Boxes of all sizes, and specks close to the occluders' surfaces.
fn object(scene: &Scene, rng: &mut Rng) -> (Mat4, Aabb) {
    let bounds = Aabb::new(-signed(rng).abs(), signed(rng).abs());
    if rng.bool() {
        let scale = logarithmic(rng, 0.01, 8.0);
        return (scene.pose(rng, 50.0, scale), bounds);
    }
    let occluder = &scene.occluders[rng.usize(..scene.occluders.len())];
    let [a, b] = [(); 2].map(|()| occluder.positions[rng.usize(..occluder.positions.len())]);
    let place = a.lerp(b, rng.f32()) + signed(rng) * logarithmic(rng, 1e-7, 0.3);
    let radius = if rng.bool() { 0.0 } else { logarithmic(rng, 1e-6, 0.1) };
    (occluder.model, Aabb::new(place - radius, place + radius))
}

/// Rays go to the corners, and to random points on the edges and faces.
fn check_hidden(caster: &RayCaster, model: Mat4, bounds: Aabb, rng: &mut Rng) -> Result<(), DVec3> {
    (0..24).try_for_each(|index| {
        let mut local = corner(bounds, index % 8).as_dvec3();
        for axis in (0..index / 8).map(|step| (index + step) % 3) {
            let (min, max) = (f64::from(bounds.min[axis]), f64::from(bounds.max[axis]));
            local[axis] = min + (max - min) * rng.f64();
        }
        let point = model.as_dmat4().project_point3(local);
        if caster.hides(point) { Ok(()) } else { Err(point) }
    })
}

#[test]
fn no_ray_reaches_hidden_bounds() {
    let mut buffer = OcclusionBuffer::new(UVec2::ONE).unwrap();
    let mut counts = [0; LENSES];
    for seed in 0..6000 {
        let rng = &mut Rng::with_seed(seed);
        let scene = Scene::random(rng);
        scene.draw(&mut buffer);
        let caster = RayCaster::new(&scene);

        let (models, bounds): (Vec<_>, Vec<_>) = (0..203).map(|_| object(&scene, rng)).unzip();
        let mut hidden = vec![true; models.len()];
        buffer.hides_each(&models, &bounds, &mut hidden).unwrap();
        for ((model, bounds), hidden) in models.into_iter().zip(bounds).zip(hidden) {
            assert_eq!(buffer.hides(model, bounds), hidden, "seed {seed}: alone and in a batch");
            if hidden {
                counts[scene.lens] += 1;
                assert_eq!(check_hidden(&caster, model, bounds, rng), Ok(()), "seed {seed}");
            }
        }
    }
    println!("hidden, by lens: {counts:?}");
    assert!(counts.iter().all(|&count| count > 10_000), "too few hidden to prove much: {counts:?}");
}

#[test]
fn every_ray_through_a_texel_stops_by_its_depth() {
    let mut buffer = OcclusionBuffer::new(UVec2::ONE).unwrap();
    let mut rays = 0;
    for seed in 10_000..13_000 {
        let rng = &mut Rng::with_seed(seed);
        let scene = Scene::random(rng);
        scene.draw(&mut buffer);
        let (caster, world_from_clip) = (RayCaster::new(&scene), scene.camera.as_dmat4().inverse());
        for (y, row) in buffer.rows().enumerate() {
            for (x, &depth) in row.iter().enumerate().filter(|(_, depth)| **depth > 0.0) {
                // Every texel at the end of a run, where mistakes are likeliest, and some others.
                let is_end = x > 0 && row[x - 1] == 0.0 || row.get(x + 1) == Some(&0.0);
                if !is_end && rng.u8(..16) != 0 {
                    continue;
                }
                let anywhere = dvec2(rng.f64(), rng.f64());
                for offset in [anywhere, anywhere.round().lerp(DVec2::splat(0.5), 1e-4)] {
                    let at = (dvec2(x as f64, y as f64) + offset) / scene.size.as_dvec2() * 2.0;
                    let depth = match scene.convention {
                        DepthConvention::Reversed => f64::from(depth),
                        DepthConvention::Conventional => 1.0 - f64::from(depth),
                    };
                    let point =
                        world_from_clip.project_point3(dvec3(at.x - 1.0, 1.0 - at.y, depth));
                    assert!(caster.hides(point), "seed {seed}: texel {x}, {y}");
                    rays += 1;
                }
            }
        }
    }
    println!("{rays} rays");
    assert!(rays > 500_000, "only {rays} rays");
}

fn extreme() -> impl Strategy<Value = f32> {
    let special = [f32::NAN, f32::INFINITY, f32::MAX, 1e30, 1e19, 1e6, 1.0, 1e-20, 1e-44, 0.0];
    (prop::sample::select(special.to_vec()), any::<bool>())
        .prop_map(|(value, negate)| if negate { -value } else { value })
}

/// Overwrites one of the 22 numbers.
fn spoil((model, bounds): (Mat4, Aabb), place: usize, value: f32) -> (Mat4, Aabb) {
    let mut numbers =
        [&model.to_cols_array()[..], &bounds.min.to_array(), &bounds.max.to_array()].concat();
    numbers[place] = value;
    let bounds = Aabb::new(Vec3::from_slice(&numbers[16..]), Vec3::from_slice(&numbers[19..]));
    (Mat4::from_cols_slice(&numbers), bounds)
}

proptest! {
    #![proptest_config(driftengine_testkit::seeded(1500))]

    #[test]
    fn extreme_bounds_are_hidden_only_in_truth(seed: u64, place in 0..22usize, value in extreme()) {
        let rng = &mut Rng::with_seed(seed);
        let scene = Scene::random(rng);
        let mut buffer = OcclusionBuffer::new(scene.size).unwrap();
        scene.draw(&mut buffer);
        let caster = RayCaster::new(&scene);
        for _ in 0..40 {
            let (model, bounds) = spoil(object(&scene, rng), place, value);
            if buffer.hides(model, bounds) {
                prop_assert!(value.is_finite() && bounds.min.cmple(bounds.max).all());
                // A projective matrix can put bounds at infinity, where no ray can be aimed.
                if place % 4 != 3 || place >= 16 {
                    prop_assert_eq!(check_hidden(&caster, model, bounds, rng), Ok(()));
                }
            }
        }
    }

    #[test]
    fn extreme_frames_keep_depths_in_range(seed: u64, place in 0..22usize, value in extreme()) {
        let rng = &mut Rng::with_seed(seed);
        let scene = Scene::random(rng);
        let cube = Aabb::new(Vec3::NEG_ONE, Vec3::ONE);
        let (model, bounds) = spoil((scene.pose(rng, 20.0, 4.0), cube), place, value);
        let camera = if rng.bool() { scene.camera } else { spoil((scene.camera, cube), rng.usize(..16), value).0 };

        let mut buffer = OcclusionBuffer::new(scene.size).unwrap();
        if let Ok(mut frame) = buffer.begin(camera, scene.convention) {
            let added = frame.add_box(model, bounds);
            prop_assert!(value.is_finite() || added.is_err());
            let it = &scene.occluders[0];
            let mesh = OccluderMesh::new(&it.positions, &it.indices, it.sides);
            let added = frame.add_mesh(model, &mesh.unwrap());
            prop_assert!(model.is_finite() || added.is_err());
            frame.finish();
        }
        prop_assert!(buffer.rows().flatten().all(|depth| (0.0..=1.0).contains(depth)));
    }
}
