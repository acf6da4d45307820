//! A renderer, things to put in it, and the pictures that come out.

use bytemuck::Pod;
use driftengine_gpu::{
    AddedModel, Camera, FrameStats, Gpu, Look, Projection, Renderer, Settings, Show, Tier,
    Viewport,
    model::{Material, Mesh, Model, shapes},
    readback::read_texture,
    texture,
    wgpu::{self, TextureFormat as Format, TextureUsages as Usage},
};
use glam::{DAffine3, DQuat, DVec3, UVec2, Vec3, Vec4, uvec2};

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

    pub fn new(tier: Tier) -> Self {
        Self::on(driftengine_testkit::gpu(tier))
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
    let look = Look { show, background: Vec4::ZERO, ..Look::default() };
    Settings { lod_error, look, ..Settings::default() }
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
