//! Calls the WGSL as a user's shader would, and reads the filtered maps.

use bytemuck::{Pod, Zeroable};
use driftengine_lighting::{
    ENVIRONMENT_WGSL, EnvironmentPass, GpuEnvironment, Panorama, Reflectance, cube::Cube,
};
use driftengine_pass::{Binding, Kernel, Shader, buffer};
use driftengine_testkit::{Gpu, compute, read, submit};
use glam::{UVec2, Vec3, Vec4};
use half::f16;

/// The WGSL expressions, each a `vec4f`, for every `query` of WGSL type `ty`.
pub fn evaluate<Q: Pod, const N: usize>(
    gpu: &Gpu,
    (library, bindings): (&str, &[Binding<'_>]),
    (ty, queries): (&str, &[Q]),
    expressions: [&str; N],
) -> Vec<[Vec4; N]> {
    let source = format!(
        "{library}
        @group(0) @binding(0) var<storage, read> queries: array<{ty}>;
        @group(0) @binding(1) var<storage, read_write> answers: array<array<vec4f, {N}>>;
        @compute @workgroup_size(64)
        fn answer(@builtin(global_invocation_id) id: vec3u) {{
            if id.x < arrayLength(&queries) {{
                let query = queries[id.x];
                answers[id.x] = array({});
            }}
        }}",
        expressions.join(", ")
    );
    let kernel = Kernel::new(&Shader::from_wgsl(&gpu.device, "harness", source), "answer");
    let inputs = buffer::storage_from(&gpu.device, "queries", queries);
    let answers =
        buffer::storage_from(&gpu.device, "answers", &vec![[Vec4::NAN; N]; queries.len()]);
    let own = [("queries", inputs.as_entire_binding()), ("answers", answers.as_entire_binding())];
    let bound = kernel.bind(&[&own, bindings].concat());
    compute(gpu, |pass| bound.dispatch(pass, queries.len().div_ceil(64) as u32));
    read(gpu, &answers)
}

/// A surface, seen and lit.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Query {
    pub surface: Reflectance,
    padding: [f32; 2],
    directions: [Vec4; 3],
}

impl Query {
    pub const WGSL: &str =
        "struct Query { surface: Reflectance, normal: vec3f, to_eye: vec3f, to_light: vec3f }";

    /// The directions are the normal, to the eye and to the light.
    pub fn new(surface: Reflectance, directions: [Vec3; 3]) -> Self {
        Self { surface, padding: [0.0; 2], directions: directions.map(|to| to.extend(0.0)) }
    }

    pub fn directions(&self) -> [Vec3; 3] {
        self.directions.map(Vec4::truncate)
    }
}

/// For each query: the diffuse and specular light, and the background behind its light.
pub fn lit(gpu: &Gpu, environment: &GpuEnvironment, queries: &[Query]) -> Vec<[Vec3; 3]> {
    let library = [ENVIRONMENT_WGSL, Query::WGSL].concat();
    let expressions = [
        "vec4f(environment_light(query.surface, query.normal, query.to_eye).diffuse, 0.0)",
        "vec4f(environment_light(query.surface, query.normal, query.to_eye).specular, 0.0)",
        "vec4f(environment_background(query.to_light), 0.0)",
    ];
    let answers =
        evaluate(gpu, (&library, &environment.bindings()), ("Query", queries), expressions);
    answers.iter().map(|answer| answer.map(Vec4::truncate)).collect()
}

/// In each direction: irradiance over π, the reflection at `roughness`, and the background.
pub fn looked_up(
    gpu: &Gpu,
    environment: &GpuEnvironment,
    roughness: f32,
    directions: &[Vec3],
) -> Vec<[Vec3; 3]> {
    let queries: Vec<_> = directions.iter().map(|to| to.extend(roughness)).collect();
    let mut bindings = environment.bindings().to_vec();
    bindings.retain(|(name, _)| *name != "environment_split_sum");
    let expressions = [
        "vec4f(environment_diffuse(query.xyz), 0.0)",
        "vec4f(environment_specular(query.xyz, query.w), 0.0)",
        "vec4f(environment_background(query.xyz), 0.0)",
    ];
    let answers = evaluate(gpu, (ENVIRONMENT_WGSL, &bindings), ("vec4f", &queries), expressions);
    answers.iter().map(|answer| answer.map(Vec4::truncate)).collect()
}

pub fn filtered(gpu: &Gpu, panorama: &Panorama) -> GpuEnvironment {
    let (environment, filtering) = EnvironmentPass::new(&gpu.device).prepare(&gpu.queue, panorama);
    compute(gpu, |pass| filtering.record(pass));
    environment
}

/// Every level of the specular map and then the diffuse map: each one's size, and its texels as
/// [`Cube::texels`] orders them.
pub fn read_maps(gpu: &Gpu, environment: &GpuEnvironment) -> Vec<(u32, Vec<Vec3>)> {
    let maps = [environment.specular_map(), environment.diffuse_map()].into_iter();
    let levels = maps.flat_map(|map| (0..map.mip_level_count()).map(move |level| (map, level)));
    levels.map(|(map, level)| (map.width() >> level, read_level(gpu, map, level))).collect()
}

fn read_level(gpu: &Gpu, map: &wgpu::Texture, mip_level: u32) -> Vec<Vec3> {
    let extent = map.size().mip_level_size(mip_level, wgpu::TextureDimension::D2);
    let (size, pitch) = (extent.width, extent.width.max(32));
    let copy = buffer::array::<[u16; 4]>(&gpu.device, "level", 6 * size * pitch).unwrap();
    let layout = wgpu::TexelCopyBufferLayout {
        offset: 0,
        bytes_per_row: Some(8 * pitch),
        rows_per_image: Some(size),
    };
    let source = wgpu::TexelCopyTextureInfo { mip_level, ..map.as_image_copy() };
    let target = wgpu::TexelCopyBufferInfo { buffer: &copy, layout };
    submit(gpu, |encoder| encoder.copy_texture_to_buffer(source, target, extent));
    let padded: Vec<[u16; 4]> = read(gpu, &copy);
    let texel = |at: glam::UVec3| padded[((at.z * size + at.y) * pitch + at.x) as usize];
    Cube::coordinates(size)
        .map(|at| Vec3::from_slice(&texel(at).map(|bits| f16::from_bits(bits).to_f32())))
        .collect()
}

/// A grey panorama of `level`, with other values at some columns and rows.
pub fn spotted(size: UVec2, level: f32, spots: &[([u32; 2], f32)]) -> Panorama {
    let mut texels = vec![[level; 3]; size.element_product() as usize];
    for &([x, y], value) in spots {
        texels[(y * size.x + x) as usize] = [value; 3];
    }
    Panorama::new(size, &texels).unwrap()
}
