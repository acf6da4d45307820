//! Thousands of materials and textures.

use driftengine_gpu::{
    ClusterMesh, Detail, Tier, Viewport,
    model::{Image, Material, Sampler, Texture},
};
use glam::{Affine2, UVec2, Vec2, Vec3, Vec4, uvec2};

use crate::stage::{Picture, Stage, card, covering, pixel_camera, pixels, sunless};

const CELLS: UVec2 = UVec2::splat(64);
/// Each cell shows 2x2 texels on 4x4 pixels.
const SIZE: UVec2 = UVec2::splat(256);

fn image_size(image: u32) -> UVec2 {
    match image {
        0 => uvec2(4096, 512),
        1 => uvec2(4096, 3),
        2 => uvec2(100, 4096),
        _ => uvec2(2 + image % 61, 2 + image % 37),
    }
}

/// Noise, so that any scaling down or slip of a texel shows.
fn texel(image: u32, at: UVec2) -> [u8; 4] {
    let seed = u64::from(image) << 32 | u64::from(at.y << 16 | at.x);
    (fastrand::Rng::with_seed(seed).u32(..) | 0xff << 24).to_le_bytes()
}

/// A cell's colour, and its first texel, which is some repeats away.
fn choices(cell: u32) -> (Vec3, UVec2) {
    let color = Vec3::new((cell % 16) as f32, (cell / 16 % 16) as f32, (cell / 256) as f32);
    (0.25 + color / 20.0, uvec2(cell * 3 + 4095, cell * 5) % (image_size(cell % 1000) * 3))
}

/// The picture of `materials` materials, and the GPU's steps in drawing it.
fn draw(materials: u32) -> (Picture, Vec<&'static str>) {
    let mut stage = Stage::dark(Tier::Portable);
    let scene = stage.renderer.scene_mut();
    let image = |number| {
        let size = image_size(number);
        scene.add_image(Image::from_fn(size.x, size.y, |x, y| texel(number, uvec2(x, y)))).unwrap()
    };
    let images: Vec<_> = (0..materials.min(1000)).map(image).collect();
    let material = |cell: u32| {
        let ((color, first), size) = (choices(cell), image_size(cell % 1000).as_vec2());
        let texture = Texture {
            sampler: Sampler { nearest: true, ..Sampler::default() },
            transform: Affine2::from_scale_angle_translation(
                Vec2::splat(2.0) / size,
                0.0,
                first.as_vec2() / size,
            ),
            ..Texture::new(images[cell as usize % 1000])
        };
        let (base_color, base_color_texture) = (color.extend(1.0), Some(texture));
        let material =
            Material { base_color, base_color_texture, unlit: true, ..Material::default() };
        scene.add_material(&material).unwrap()
    };
    let materials: Vec<_> = (0..materials).map(material).collect();
    let mesh = scene.add_mesh(ClusterMesh::bake(&card()).unwrap()).unwrap();
    for (cell, &material) in pixels(CELLS).zip(materials.iter().cycle()) {
        let low = cell.as_dvec2() * 4.0;
        scene.add_instance(mesh, &[material], covering(low, low + 4.0)).unwrap();
    }
    let mut viewport = Viewport::new(sunless());
    stage.renderer.time_passes(&mut viewport, Detail::Steps);
    let picture = stage.whole_frame(&mut viewport, &pixel_camera(SIZE), SIZE);
    let steps = viewport.take_pass_times().expect("the device should have timestamps");
    (picture, steps.iter().map(|step| step.name).collect())
}

fn linear(srgb: u8) -> f32 {
    let value = f32::from(srgb) / 255.0;
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

#[test]
fn the_portable_tier_draws_4096_materials_and_1000_textures_in_the_steps_of_one() {
    let (picture, steps) = draw(CELLS.element_product());
    // Hardware may decode sRGB to within half a code.
    picture.assert_matches(5e-3, "the grid", |pixel| {
        let cell = pixel.y / 4 * CELLS.x + pixel.x / 4;
        let ((color, first), image) = (choices(cell), cell % 1000);
        let texel = texel(image, (first + pixel % 4 / 2) % image_size(image));
        Some(Vec4::from(texel.map(linear)) * color.extend(1.0))
    });
    assert_eq!(steps, draw(1).1);
}
