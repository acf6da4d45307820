//! A renderer, things to put in it, and the pictures that come out.

use std::sync::OnceLock;

use bytemuck::Pod;
use driftengine_gpu::{
    AddedModel, Background, Camera, FrameStats, Gpu, Projection, Renderer, Settings,
    ShadowSettings, Show, Sun, Tier, Viewport,
    model::{Material, Mesh, Model, shapes},
    readback::read_texture,
    texture,
    wgpu::{self, TextureFormat as Format, TextureUsages as Usage},
};
use glam::{DAffine3, DQuat, DVec2, DVec3, UVec2, Vec2, Vec3, Vec4, uvec2};

pub const SIZE: UVec2 = uvec2(128, 96);

pub struct Stage {
    pub gpu: Gpu,
    pub renderer: Renderer,
}

/// A frame of linear values.
pub struct Picture {
    pub size: UVec2,
    pub pixels: Vec<Vec4>,
    pub stats: FrameStats,
}

impl Stage {
    pub fn on(gpu: Gpu) -> Self {
        Self { renderer: Renderer::new(&gpu.device, &gpu.queue).unwrap(), gpu }
    }

    /// With the pipelines that all the tests of `tier` share, and the built-in sky.
    pub fn new(tier: Tier) -> Self {
        static FIRST: [OnceLock<Stage>; Tier::ALL.len()] = [const { OnceLock::new() }; _];
        let first = FIRST[tier as usize].get_or_init(|| Self::on(driftengine_testkit::gpu(tier)));
        Self { gpu: first.gpu.clone(), renderer: first.renderer.sibling() }
    }

    /// With no environment, which a software driver is slow to filter.
    pub fn dark(tier: Tier) -> Self {
        let mut stage = Self::new(tier);
        stage.renderer.set_environment(None);
        stage
    }

    /// On the native tier, holding `model`.
    pub fn with(model: &Model) -> Self {
        let mut stage = Self::new(Tier::Native);
        stage.add(model);
        stage
    }

    pub fn add(&mut self, model: &Model) -> AddedModel {
        self.renderer.scene_mut().add_model(model).unwrap()
    }

    pub fn remove(&mut self, added: AddedModel) {
        self.renderer.scene_mut().remove_model(added).unwrap();
    }

    pub fn target(&self, size: UVec2, format: Format, usage: Usage) -> wgpu::Texture {
        texture(&self.gpu.device, "target", size.into(), format, usage | Usage::COPY_SRC)
    }

    pub fn float_target(&self, size: UVec2) -> wgpu::Texture {
        self.target(size, Format::Rgba32Float, Usage::STORAGE_BINDING)
    }

    pub fn read<T: Pod>(&self, target: &wgpu::Texture) -> Vec<T> {
        read_texture(&self.gpu.device, &self.gpu.queue, target).unwrap()
    }

    /// The viewport's very next frame, whole or not.
    pub fn frame(&mut self, viewport: &mut Viewport, camera: &Camera, size: UVec2) -> Picture {
        let target = self.float_target(size);
        let stats = self.renderer.render_and_wait(viewport, camera, &target).unwrap();
        Picture { size, pixels: self.read(&target), stats }
    }

    /// The viewport's next frame that does not overflow.
    pub fn whole_frame(
        &mut self,
        viewport: &mut Viewport,
        camera: &Camera,
        size: UVec2,
    ) -> Picture {
        let target = self.float_target(size);
        let stats = self.renderer.render_still(viewport, camera, &target).unwrap();
        Picture { size, pixels: self.read(&target), stats }
    }

    /// A whole picture from a new viewport.
    pub fn still(&mut self, settings: Settings, camera: &Camera, size: UVec2) -> Picture {
        self.whole_frame(&mut Viewport::new(settings), camera, size)
    }
}

impl Picture {
    pub fn at(&self, pixel: UVec2) -> Vec4 {
        self.pixels[(pixel.y * self.size.x + pixel.x) as usize]
    }

    /// Asserts that each pixel is near what `expected` gives for it, if anything. Returns how many
    /// it gave something for.
    #[track_caller]
    pub fn assert_matches(
        &self,
        tolerance: f32,
        what: &str,
        mut expected: impl FnMut(UVec2) -> Option<Vec4>,
    ) -> usize {
        let known: Vec<_> = pixels(self.size).filter_map(|at| Some((at, expected(at)?))).collect();
        let wrong: Vec<_> = (known.iter())
            .filter(|(at, expected)| !self.at(*at).abs_diff_eq(*expected, tolerance))
            .collect();
        if let Some((at, expected)) = wrong.first() {
            let (count, found) = (wrong.len(), self.at(*at));
            panic!("{what}: {count} pixels are wrong; {at} is {found}, not {expected}");
        }
        assert!(!known.is_empty(), "{what}: no pixel is checked");
        known.len()
    }

    /// The pixels where something is drawn.
    pub fn covered(&self) -> usize {
        self.pixels.iter().filter(|pixel| pixel.w > 0.0).count()
    }

    /// The pixels in which a channel is more than `tolerance` from the other picture's.
    pub fn differences(&self, other: &Self, tolerance: f32) -> usize {
        assert_eq!(self.size, other.size);
        self.pixels
            .iter()
            .zip(&other.pixels)
            .filter(|(a, b)| !a.abs_diff_eq(**b, tolerance))
            .count()
    }

    #[track_caller]
    pub fn assert_same(&self, other: &Self, what: &str) {
        assert!(other.covered() > 0, "{what}: nothing is drawn");
        assert_eq!(self.differences(other, 0.0), 0, "{what}: pixels differ");
    }
}

/// Settings with a transparent background, so that alpha is coverage.
pub fn showing(show: Show, lod_error: f32) -> Settings {
    Settings { show, lod_error, background: Background::Color(Vec4::ZERO), ..Settings::plain() }
}

/// Source triangles, lit by the scene's own lights alone.
pub fn sunless() -> Settings {
    Settings { default_sun: None, ..showing(Show::Shaded, 0.0) }
}

/// With small shadow maps, and a sun in which a [`matte`] white floor has a radiance of 1.
pub fn sunny(direction: DVec3) -> Settings {
    let direction = direction.normalize().as_vec3();
    let sun = Sun { direction, irradiance: Vec3::splat(std::f32::consts::PI / -direction.y) };
    let shadows = ShadowSettings { resolution: 256, local_resolution: 128, ..Default::default() };
    Settings { default_sun: Some(sun), shadows: Some(shadows), ..sunless() }
}

/// Lambertian.
pub fn matte(base_color: Vec4) -> Material {
    Material { base_color, specular: 0.0, roughness: 1.0, ..Material::default() }
}

pub fn unlit(base_color: Vec4) -> Material {
    Material { base_color, unlit: true, ..Material::default() }
}

/// A unit square that faces +Z, with an image's top left at its own.
pub fn card() -> Mesh {
    let uvs = [Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X];
    let positions = uvs.map(|uv| Vec3::new(uv.x - 0.5, 0.5 - uv.y, 0.0));
    Mesh { uvs: [Some(uvs.into()), None], ..Mesh::new(positions.into(), vec![0, 1, 2, 0, 2, 3]) }
}

/// A white, [`matte`] square on `y = 0`.
pub fn floor(side: f32) -> Model {
    Model::from_mesh("floor", shapes::plane(Vec2::splat(side), 1), matte(Vec4::ONE))
}

pub fn one(mesh: Mesh, material: Material, transform: DAffine3) -> Model {
    let mut model = Model::from_mesh("mesh", mesh, material);
    model.nodes[0].transform = transform;
    model
}

/// Each pixel of a picture, row by row.
pub fn pixels(size: UVec2) -> impl Iterator<Item = UVec2> {
    (0..size.element_product()).map(move |index| uvec2(index % size.x, index / size.x))
}

pub fn looking(eye: DVec3, target: DVec3) -> Camera {
    Camera::looking_at(eye, target, Projection::perspective(0.8, 0.01))
}

/// A camera 100 units up the Z axis, for which a unit is a pixel. See [`on_pixel`].
pub fn pixel_camera(size: UVec2) -> Camera {
    let lens = Projection::Orthographic { height: size.y.into(), near: 0.0, far: 200.0 };
    let middle = (on_pixel(UVec2::ZERO) + on_pixel(size - 1)) / 2.0;
    Camera::looking_at(middle.with_z(100.0), middle, lens)
}

/// The point that [`pixel_camera`] sees at a pixel's centre.
pub fn on_pixel(pixel: UVec2) -> DVec3 {
    DVec3::new(pixel.x.into(), -f64::from(pixel.y), 0.0)
}

/// Lays a [`card`] over the pixels from `low` to `high`, which are measured from the picture's corner.
pub fn covering(low: DVec2, high: DVec2) -> DAffine3 {
    let middle = low.midpoint(high) - 0.5;
    scaled((high - low).extend(1.0), DVec3::new(middle.x, -middle.y, 0.0))
}

pub fn placed(mesh: Mesh, places: impl IntoIterator<Item = DAffine3>) -> Model {
    let material = Material { base_color: Vec3::splat(0.6).extend(1.0), ..Material::default() };
    let mut model = Model::from_mesh("mesh", mesh, material);
    model.nodes[0].instances = Some(places.into_iter().collect());
    model
}

pub fn scaled(scale: DVec3, translation: DVec3) -> DAffine3 {
    DAffine3::from_scale_rotation_translation(scale, DQuat::IDENTITY, translation)
}

/// A bumpy closed mesh of radius 1, with several levels of detail.
pub fn knot() -> Mesh {
    shapes::torus_knot(320, 32)
}

/// A square of places on the ground about the origin, each turned its own way.
pub fn field(side: u32, spacing: f64) -> impl Iterator<Item = DAffine3> {
    pixels(UVec2::splat(side)).zip(0..).map(move |(cell, index)| {
        let place = (cell.as_dvec2() - f64::from(side - 1) / 2.0) * spacing;
        let turn =
            DQuat::from_rotation_y(f64::from(index) * 2.4) * DQuat::from_rotation_x(index.into());
        DAffine3::from_rotation_translation(turn, DVec3::new(place.x, 0.0, place.y))
    })
}
