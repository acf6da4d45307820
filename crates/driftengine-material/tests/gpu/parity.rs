//! The WGSL against its twins.

use driftengine_material::{record::*, *};
use driftengine_model::{Alpha, Image, Material, Sampler, Texture, Wrap};
use driftengine_pass::{Kernel, Shader, buffer, wgpu};
use driftengine_shaders::material::{CUTOUT, SURFACE};
use driftengine_testkit::{
    Gpu, Parity, Tier, assert_constants, assert_layout, compute, gpu, gpu_with, read,
};
use fastrand::Rng;
use glam::{Affine2, Vec2, Vec3, Vec4, Vec4Swizzles};

use crate::{Table, leaves, noise, random_uv, square};

/// Samplers weigh texels with 8 bits on each axis, and may round each blend to 8 bits.
const FILTERING: f64 = 3.0 / 255.0;

const PROBE: &str = "
    @group(0) @binding(0) var<storage, read> pool: array<vec4u>;
    fn pool_block(address: u32) -> vec4u { return pool[address]; }
    @group(0) @binding(1) var<storage, read> points: array<array<vec4f, 13>>;
    @group(0) @binding(2) var<storage, read_write> results: array<array<vec4f, 7>>;
    @compute @workgroup_size(64) fn probe(@builtin(global_invocation_id) id: vec3u) {
        if id.x >= arrayLength(&points) { return; }
        let p = points[id.x];
        let address = u32(abs(p[11].w)) - 1u;
        let s = material_surface(address, SurfacePoint(
            p[0], p[1], p[2], p[3], p[4], p[5], p[6].xyz, p[6].w, p[7].xyz, p[7].w, p[8].xyz,
            p[8].w, p[9].xyz, p[9].w, p[10].xyz, p[10].w, p[11].xyz, p[12].xyz, p[11].w < 0.0));
        let c = material_cutout(address);
        results[id.x] = array(
            vec4f(s.base_color, s.alpha), vec4f(s.normal, s.metalness), vec4f(s.f0, s.specular),
            vec4f(s.emissive, s.roughness),
            vec4f(s.reflectivity, s.transmission, s.occlusion, f32(s.unlit)),
            vec4f(c.cutoff, c.transmission, f32(c.blends), f32(c.textured)),
            vec4f(cutout_alpha(c, p[0].xy, p[1].xy, p[2].xy), f32(c.uv_set), 0.0, 0.0));
    }";

type Query = (u32, SurfacePoint);
/// A surface in five vectors, and a cut-out in two.
type Answer = [Vec4; 7];

fn source() -> String {
    [CUTOUT, SURFACE, PROBE].concat()
}

fn kernel(gpu: &Gpu, source: String) -> Kernel {
    Kernel::new(&Shader::from_wgsl(&gpu.device, "probe", source), "probe")
}

fn on_gpu(
    gpu: &Gpu,
    kernel: &Kernel,
    pool: &[Block],
    views: &AtlasViews,
    queries: &[Query],
) -> Vec<Answer> {
    let pack = |&(address, p): &Query| {
        [
            p.uv,
            p.uv_dx,
            p.uv_dy,
            p.color,
            p.tint,
            p.tangent,
            p.normal.extend(p.emissive),
            p.position_dx.extend(p.specular),
            p.position_dy.extend(p.roughness),
            p.local.extend(p.grain),
            p.local_dx.extend(p.relief),
            p.local_dy.extend((address + 1) as f32 * if p.back { -1.0 } else { 1.0 }),
            p.emissive_color.extend(0.0),
        ]
    };
    let pool = buffer::storage_from(&gpu.device, "pool", pool);
    let points: Vec<_> = queries.iter().map(pack).collect();
    let points = buffer::storage_from(&gpu.device, "points", &points);
    let results = buffer::array::<Answer>(&gpu.device, "results", queries.len() as u32).unwrap();
    let buffers = [("pool", &pool), ("points", &points), ("results", &results)];
    let buffers = buffers.map(|(name, buffer)| (name, buffer.as_entire_binding()));
    let bound = kernel.bind(&[buffers, views.surface_bindings()].concat());
    compute(gpu, |pass| bound.dispatch(pass, queries.len().div_ceil(64) as u32));
    read(gpu, &results)
}

fn on_cpu(data: MaterialData<'_>, queries: &[Query]) -> Vec<Answer> {
    let answer = |(address, p): &Query| {
        let (s, c) = (data.material_surface(*address, p), data.material_cutout(*address));
        let alpha = data.cutout_alpha(&c, p.uv.xy(), p.uv_dx.xy(), p.uv_dy.xy());
        [
            s.base_color.extend(s.alpha),
            s.normal.extend(s.metalness),
            s.f0.extend(s.specular),
            s.emissive.extend(s.roughness),
            Vec4::new(s.reflectivity, s.transmission, s.occlusion, s.unlit.into()),
            Vec4::new(c.cutoff, c.transmission, c.blends.into(), c.textured.into()),
            Vec4::new(alpha, c.uv_set as f32, 0.0, 0.0),
        ]
    };
    queries.iter().map(answer).collect()
}

fn apart(gpu: &[Vec4], cpu: &[Vec4]) -> f64 {
    let gap = |(gpu, cpu): (&Vec4, &Vec4)| match (gpu - cpu).abs() {
        gap if gap.is_finite() => gap.max_element(),
        _ => f32::INFINITY,
    };
    gpu.iter().zip(cpu).map(gap).fold(0.0, f32::max).into()
}

fn unit4(random: &mut Rng) -> Vec4 {
    Vec4::from(std::array::from_fn(|_| random.f32()))
}

fn signed3(random: &mut Rng) -> Vec3 {
    unit4(random).xyz() * 2.0 - 1.0
}

/// A material whose factors do not magnify what the sampler rounds.
fn random_material(
    random: &mut Rng,
    images: &[ImageId],
    bumps: Option<ImageId>,
) -> Material<ImageId> {
    let mut texture = |images: &[ImageId]| {
        let image = *random.choice(images).filter(|_| random.bool())?;
        let wrap = [0; 2].map(|_| [Wrap::Repeat, Wrap::Mirror, Wrap::Clamp][random.usize(..3)]);
        let (scale, offset) = (random_uv(random) + 0.5, random_uv(random));
        let transform = Affine2::from_scale_angle_translation(scale, random.f32() * 6.0, offset);
        Some(Texture {
            image,
            sampler: Sampler { wrap, nearest: false },
            uv_set: random.u8(..2),
            transform,
        })
    };
    let packed = texture(images);
    Material {
        base_color_texture: texture(images),
        metallic_roughness_texture: packed,
        normal_texture: texture(bumps.as_slice()),
        occlusion_texture: texture(images).or(packed),
        emissive_texture: texture(images),
        specular_texture: texture(images),
        specular_color_texture: texture(images),
        base_color: unit4(random) * Vec4::new(0.55, 0.55, 0.55, 1.0),
        metalness: random.f32(),
        roughness: random.f32(),
        normal_scale: random.f32() * 0.5,
        occlusion_strength: random.f32(),
        emissive: unit4(random).xyz() * 0.5,
        alpha: [Alpha::Opaque, Alpha::Mask(random.f32()), Alpha::Blend][random.usize(..3)],
        two_sided: random.bool(),
        unlit: random.bool(),
        specular: random.f32(),
        specular_color: unit4(random).xyz(),
        ior: 1.0 + random.f32(),
        transmission: random.f32(),
        reflectivity: random.f32(),
        pattern_scale: random.f32() * 8.0,
    }
}

fn random_point(random: &mut Rng) -> SurfacePoint {
    let mut some = |absent: f32| if random.bool() { random.f32() } else { absent };
    let [emissive, specular, roughness, grain, relief, glow, tangent] =
        [0.0, -1.0, -1.0, 0.0, 0.0, -1.0, 0.0].map(&mut some);
    let pixel = (random.f32() * -14.0).exp2();
    let normal = signed3(random).normalize();
    let (x, y) = normal.any_orthonormal_pair();
    let (dx, dy) = ((x + y * random.f32()) * pixel, y * pixel);
    SurfacePoint {
        uv: unit4(random) * 4.0 - 2.0,
        uv_dx: (unit4(random) - 0.5) * pixel,
        uv_dy: (unit4(random) - 0.5) * pixel * random.f32(),
        color: unit4(random),
        tint: unit4(random),
        tangent: (y * tangent).extend(if random.bool() { 1.0 } else { -1.0 }),
        normal,
        emissive: emissive * 0.5,
        position_dx: dx * 3.0,
        specular,
        position_dy: dy * 3.0,
        roughness,
        local: signed3(random),
        grain,
        local_dx: dx,
        relief,
        local_dy: dy,
        emissive_color: Vec3::splat(glow),
        back: random.bool(),
    }
}

/// 4,096 materials on 1,000 images, in batches.
fn fill(mut after_batch: impl FnMut(&mut Table)) -> (Table, Vec<u32>) {
    let (mut table, mut random, mut addresses) = (Table::default(), Rng::with_seed(1), Vec::new());
    let mut bumps = noise(33, 20, 1);
    bumps.rgba.chunks_mut(4).for_each(|texel| texel[2] = 255);
    let bumps = table.texture(bumps).image;
    let large = [
        [(1, 1), (200, 3)],
        [(4096, 130), (5, 4097)],
        [(16384, 40), (700, 900)],
        [(4096, 4096), (1, 9)],
    ];
    for sizes in large {
        let small: Vec<_> = (0..248).map(|_| (random.u32(1..70), random.u32(1..70))).collect();
        let images: Vec<_> = (sizes.into_iter().chain(small))
            .map(|(width, height)| table.texture(noise(width, height, random.u64(..))).image)
            .collect();
        for index in 0..1024 {
            let images = if index < 20 { &images[..2] } else { &images };
            addresses.push(table.add(random_material(&mut random, images, Some(bumps))));
        }
        after_batch(&mut table);
    }
    (table, addresses)
}

#[test]
fn thousands_of_textured_materials() {
    let (mut twin, addresses) = fill(|_| ());
    let mut random = Rng::with_seed(2);
    let large = addresses.chunks(1024).flat_map(|batch| &batch[..20]).cycle().take(8000);
    let queries: Vec<_> = addresses
        .iter()
        .chain(large)
        .map(|&address| (address, random_point(&mut random)))
        .collect();
    let expected = on_cpu(twin.data(), &queries);
    for tier in Tier::ALL {
        let gpu = gpu(tier);
        let (mut uploads, mut history) = (GpuAtlas::new(&gpu.device), Vec::new());
        let (table, _) = fill(|table| {
            history.push(uploads.sync(&gpu.device, &gpu.queue, &mut table.atlas).unwrap());
        });
        history.dedup();
        assert!(history.len() > 2 && table.atlas.size().z > 1, "the texture should have grown");
        let views = history.last().unwrap();
        let found = on_gpu(&gpu, &kernel(&gpu, source()), &table.pool, views, &queries);
        let mut check = Parity::new(&["material_surface"], tier, FILTERING);
        check.compare("textured", &found, &expected, |gpu, cpu| apart(&gpu[..5], &cpu[..5]));
        check.finish();
        let mut check = Parity::new(&["material_cutout", "cutout_alpha"], tier, FILTERING);
        check.compare("textured", &found, &expected, |gpu, cpu| apart(&gpu[5..], &cpu[5..]));
        check.finish();
    }
}

#[test]
fn plain_materials_and_features_compiled_out() {
    let (mut table, mut random) = (Table::default(), Rng::with_seed(3));
    let images = [table.texture(noise(4, 4, 0)).image];
    let (mut plain, mut textured, mut smooth) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..2000 {
        let material = random_material(&mut random, &images, Some(images[0]));
        let point = random_point(&mut random);
        let address = table.add(material.filter_map_images(|_| None));
        plain.push((address, point));
        smooth.push((address, SurfacePoint { grain: 0.0, relief: 0.0, ..point }));
        textured.push((table.add(material), point));
    }
    for tier in Tier::ALL {
        let gpu = gpu(tier);
        let mut uploads = GpuAtlas::new(&gpu.device);
        let views = uploads.sync(&gpu.device, &gpu.queue, &mut Atlas::default()).unwrap();
        assert_eq!(uploads.bytes(), 4);
        let mut check = Parity::new(&["material_surface, untextured"], tier, 1e-4);
        let off = source().replace("ED: bool = true", "ED: bool = false");
        for (name, source, given, like) in
            [("plain", source(), &plain, &plain), ("off", off, &textured, &smooth)]
        {
            let found = on_gpu(&gpu, &kernel(&gpu, source), &table.pool, &views, given);
            check.compare(name, &found, &on_cpu(table.data(), like), |gpu, cpu| {
                apart(&gpu[..5], &cpu[..5])
            });
        }
        check.finish();
    }
}

#[test]
fn sharp_texels_and_degenerate_points() {
    let build = || {
        let mut table = Table::default();
        let sampler = Sampler { nearest: true, ..Sampler::default() };
        let material = Material {
            base_color_texture: Some(Texture { sampler, ..table.texture(leaves(64, 60, 4)) }),
            normal_texture: table.flat([128, 200, 255, 0]),
            alpha: Alpha::Mask(0.5),
            ..Material::default()
        };
        table.add(material);
        table
    };
    let mut queries = Vec::new();
    for (index, side) in [0.0, 1e-38, 1e-3, 1e6, 1e30].into_iter().cycle().take(500).enumerate() {
        let uv = Vec2::new((index % 61) as f32 + 0.3, (index / 7) as f32 + 0.8) / 64.0;
        let point = SurfacePoint { relief: 1.0, ..square(uv, side) };
        queries.push((
            0,
            SurfacePoint { normal: Vec3::X, position_dx: Vec3::ZERO, uv_dy: Vec4::ZERO, ..point },
        ));
        queries.push((0, point));
    }
    let expected = on_cpu(build().data(), &queries);
    for tier in Tier::ALL {
        let (gpu, mut table) = (gpu(tier), build());
        let views =
            GpuAtlas::new(&gpu.device).sync(&gpu.device, &gpu.queue, &mut table.atlas).unwrap();
        let found = on_gpu(&gpu, &kernel(&gpu, source()), &table.pool, &views, &queries);
        let mut check = Parity::new(&["material_surface", "cutout_alpha"], tier, FILTERING);
        check.compare("edges", &found, &expected, |gpu, cpu| apart(gpu, cpu));
        check.finish();
    }
}

#[test]
fn a_small_device_refuses_and_an_emptied_atlas_shrinks() {
    let gpu = gpu_with(
        Tier::Portable,
        wgpu::Limits { max_texture_dimension_2d: 2048, ..Default::default() },
    );
    let (mut atlas, mut uploads) = (Atlas::default(), GpuAtlas::new(&gpu.device));
    for (width, fits) in [(2047, false), (2046, true)] {
        let image = atlas.add_image(Image::from_fn(width, 1, |_, _| [0; 4])).unwrap();
        assert_eq!(uploads.sync(&gpu.device, &gpu.queue, &mut atlas).is_ok(), fits);
        assert_eq!(uploads.bytes(), if fits { 2048 * 3 * 4 } else { 4 });
        atlas.remove_image(image).unwrap();
    }
    uploads.sync(&gpu.device, &gpu.queue, &mut atlas).unwrap();
    assert_eq!(uploads.bytes(), 4);
}

#[test]
#[rustfmt::skip]
fn layouts_and_constants() {
    assert_layout!(
        &*source(),
        MaterialRecord {
            flags, alpha, cutoff, transmission, base_color, metalness, emissive, roughness, f0,
            specular, reflectivity, normal_scale, occlusion_strength, pattern_scale,
        },
        TextureRecord { u_axis, v_axis, offset, size, flags },
        LevelRecord { origin, layer, alpha_scale },
    );
    assert_constants!(
        &*source(),
        MATERIAL_BLOCKS, TEXTURE_BLOCKS, MATERIAL_TEXTURE_COUNT, MATERIAL_UNLIT, MATERIAL_BLENDS,
        MATERIAL_ALPHA_TEXTURED, MATERIAL_METALNESS_TEXTURED,
        MATERIAL_ALPHA_LEVEL_SHIFT, TEXTURE_BASE_COLOR,
        TEXTURE_METALLIC_ROUGHNESS, TEXTURE_NORMAL, TEXTURE_OCCLUSION, TEXTURE_EMISSIVE,
        TEXTURE_SPECULAR, TEXTURE_SPECULAR_COLOR, TEXTURE_SRGB, TEXTURE_SECOND_UV, TEXTURE_NEAREST,
        TEXTURE_CLAMP_U, TEXTURE_MIRROR_U, TEXTURE_LEVELS_SHIFT, ATLAS_TILE, MOST_TAPS, TAP_SLACK,
        GRAIN_DEPTH, RELIEF_SLOPE,
    );
}
