//! The crate's tests. Only those of `parity` need a device.

mod alpha;
mod packing;
mod parity;
mod sampling;
mod surfaces;

use driftengine_material::{
    Atlas, CpuAtlas, ImageId, MaterialData, MaterialSurface, SurfacePoint, record::Block,
};
use driftengine_model::{Image, Material, Texture};
use glam::{Vec2, Vec3};

/// Materials end to end, as a scene would hold them.
#[derive(Default)]
struct Table {
    atlas: Atlas,
    pool: Vec<Block>,
    texels: CpuAtlas,
}

impl Table {
    fn texture(&mut self, image: Image) -> Texture<ImageId> {
        Texture::new(self.atlas.add_image(image).unwrap())
    }

    fn flat(&mut self, texel: [u8; 4]) -> Option<Texture<ImageId>> {
        Some(self.texture(Image::from_fn(3, 2, |_, _| texel)))
    }

    fn add(&mut self, material: Material<ImageId>) -> u32 {
        let address = self.pool.len() as u32;
        self.pool.extend(self.atlas.encode(&material).unwrap());
        address
    }

    /// A material whose occlusion is the red of `texture`, unchanged.
    fn add_probe(&mut self, texture: Texture<ImageId>) -> u32 {
        self.add(Material { occlusion_texture: Some(texture), ..Material::default() })
    }

    fn data(&mut self) -> MaterialData<'_> {
        self.texels.sync(&mut self.atlas);
        MaterialData { pool: &self.pool, atlas: &self.texels }
    }

    fn surface(&mut self, address: u32, point: SurfacePoint) -> MaterialSurface {
        self.data().material_surface(address, &point)
    }

    /// What a probe reads, in codes.
    fn red(&mut self, address: u32, point: SurfacePoint) -> f32 {
        self.surface(address, point).occlusion * 255.0
    }
}

/// A point of a plane that faces +Z, whose u runs along +X and v along -Y.
fn at(uv: Vec2, dx: Vec2, dy: Vec2) -> SurfacePoint {
    let first_set = |uv: Vec2| uv.extend(0.0).extend(0.0);
    SurfacePoint {
        uv: first_set(uv),
        uv_dx: first_set(dx),
        uv_dy: first_set(dy),
        position_dx: Vec3::new(dx.x, -dx.y, 0.0),
        position_dy: Vec3::new(dy.x, -dy.y, 0.0),
        ..SurfacePoint::default()
    }
}

/// [`at`], with a square footprint.
fn square(uv: Vec2, side: f32) -> SurfacePoint {
    at(uv, Vec2::X * side, Vec2::Y * side)
}

fn noise(width: u32, height: u32, seed: u64) -> Image {
    let mut rgba = vec![0; (4 * width * height) as usize];
    fastrand::Rng::with_seed(seed).fill(&mut rgba);
    Image { width, height, rgba }
}

/// Opaque discs with radii up to `radius`, scattered on a clear ground.
fn leaves(side: u32, count: u32, radius: i32) -> Image {
    let mut random = fastrand::Rng::with_seed(5);
    let mut image = Image::from_fn(side, side, |_, _| [0; 4]);
    for _ in 0..count {
        let [x, y] = [0; 2].map(|_| random.u32(..side));
        let r = random.i32(1..=radius);
        let offsets = (-r..=r).flat_map(|dx| (-r..=r).map(move |dy| (dx, dy)));
        for (dx, dy) in offsets.filter(|(dx, dy)| dx * dx + dy * dy <= r * r) {
            let [x, y] =
                [(x, dx), (y, dy)].map(|(at, by)| (at + side).wrapping_add_signed(by) % side);
            image.rgba[4 * (y * side + x) as usize..][..4].copy_from_slice(&[40, 160, 30, 255]);
        }
    }
    image
}

fn random_uv(random: &mut fastrand::Rng) -> Vec2 {
    Vec2::new(random.f32(), random.f32())
}

#[track_caller]
fn assert_near(found: f32, expected: f32, tolerance: f32) {
    assert!((found - expected).abs() <= tolerance, "{found} should be {expected} ± {tolerance}");
}

#[track_caller]
fn assert_near3(found: Vec3, expected: Vec3, tolerance: f32) {
    assert!(found.abs_diff_eq(expected, tolerance), "{found} should be {expected} ± {tolerance}");
}
