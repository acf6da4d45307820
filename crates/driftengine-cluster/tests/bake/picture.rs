//! A small supersampling rasteriser, and ways to compare its pictures.

use glam::{IVec2, Mat3, Quat, Vec2, Vec3, Vec3Swizzles};
use nv_flip::{DEFAULT_PIXELS_PER_DEGREE, FlipImageRgb8, flip};

use crate::cut::Triangle;

/// Samples along each side of a pixel.
const SAMPLES: i32 = 4;
const BACKGROUND: Vec3 = Vec3::splat(0.02);

/// An orthographic camera with a square frame.
#[derive(Clone, Copy)]
pub struct View {
    pub rotation: Mat3,
    pub center: Vec3,
    /// In mesh units.
    pub pixel: f32,
    pub pixels: i32,
    pub two_sided: bool,
}

impl View {
    /// The `index`th of a sequence of views from around and above, each off the pixel grid by its
    /// own amount, in which `size` spans `width` pixels.
    pub fn orbit(center: Vec3, size: f32, width: f32, index: u32) -> Self {
        let spread = |step: f32| (0.37 + index as f32 * step).fract();
        let yaw = Quat::from_rotation_y(spread(0.618_034) * std::f32::consts::TAU);
        let rotation = Mat3::from_quat(Quat::from_rotation_x(0.7 * spread(0.414_214)) * yaw);
        let pixel = size / width;
        let shift = Vec3::new(spread(0.754_878), spread(0.569_840), 0.0) * pixel;
        let center = center + rotation.transpose() * shift;
        Self { rotation, center, pixel, pixels: (1.3 * width) as i32 + 6, two_sided: false }
    }
}

pub struct Picture {
    /// In samples.
    side: i32,
    /// Depth and linear colour, where something was drawn.
    samples: Vec<Option<(f32, Vec3)>>,
}

impl Picture {
    pub fn draw(triangles: &[Triangle], view: View) -> Self {
        let side = view.pixels * SAMPLES;
        let mut samples = vec![None; (side * side) as usize];
        let scale = SAMPLES as f32 / view.pixel;
        let project =
            |position| view.rotation * (position - view.center) * scale + side as f32 / 2.0;
        for triangle in triangles {
            let corners = triangle.positions.map(project);
            let [a, b, c] = corners.map(Vec3::xy);
            let area = (b - a).perp_dot(c - a);
            if area == 0.0 || (area < 0.0 && !view.two_sided) {
                continue;
            }
            let low = a.min(b).min(c).ceil().as_ivec2().max(IVec2::ZERO);
            let high = a.max(b).max(c).floor().as_ivec2().min(IVec2::splat(side - 1));
            for (x, y) in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| (x, y))) {
                let [a, b, c] = [a, b, c].map(|corner| corner - Vec2::new(x as f32, y as f32));
                let weights = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)) / area;
                let blend = |[a, b, c]: [Vec3; 3]| Mat3::from_cols(a, b, c) * weights;
                let sample: &mut Option<(f32, Vec3)> = &mut samples[(y * side + x) as usize];
                let depth = blend(corners).z;
                if weights.min_element() >= 0.0 && sample.is_none_or(|(drawn, _)| depth > drawn) {
                    let normal = view.rotation * blend(triangle.normals) * area.signum();
                    let color = blend(triangle.colors.map(|color| color.truncate()));
                    *sample = Some((depth, color * light(normal.normalize_or_zero())));
                }
            }
        }
        Self { side, samples }
    }

    /// The area covered, in pixels.
    pub fn coverage(&self) -> f32 {
        self.samples.iter().flatten().count() as f32 / (SAMPLES * SAMPLES) as f32
    }

    /// The farthest, in pixels, that either picture's covered area lies from the other's.
    pub fn silhouette_distance(&self, other: &Self) -> f32 {
        self.reach_beyond(other).max(other.reach_beyond(self))
    }

    /// The mean FLIP error.
    pub fn mean_flip(&self, other: &Self) -> f32 {
        let pixels = (self.side / SAMPLES) as u32;
        let image = |picture: &Self| FlipImageRgb8::with_data(pixels, pixels, &picture.to_srgb());
        let errors = flip(image(self), image(other), DEFAULT_PIXELS_PER_DEGREE).to_vec();
        errors.iter().sum::<f32>() / errors.len() as f32
    }

    /// Only the samples that are more red than white.
    pub fn red_part(mut self) -> Self {
        self.samples
            .iter_mut()
            .for_each(|sample| *sample = sample.filter(|(_, color)| color.y < color.x / 2.0));
        self
    }

    /// Three bytes a pixel, bottom row first.
    fn to_srgb(&self) -> Vec<u8> {
        let resolve = |pixel: IVec2| {
            let samples = rectangle(pixel * SAMPLES, pixel * SAMPLES + (SAMPLES - 1));
            let sum: Vec3 = samples.map(|at| self.color(at).unwrap_or(BACKGROUND)).sum();
            let linear = (sum / (SAMPLES * SAMPLES) as f32).to_array();
            linear.map(|channel| (channel.powf(1.0 / 2.2) * 255.0).round() as u8)
        };
        rectangle(IVec2::ZERO, IVec2::splat(self.side / SAMPLES - 1)).flat_map(resolve).collect()
    }

    fn color(&self, at: IVec2) -> Option<Vec3> {
        let inside = at.min_element() >= 0 && at.max_element() < self.side;
        inside.then(|| self.samples[(at.y * self.side + at.x) as usize])?.map(|(_, color)| color)
    }

    fn covered(&self) -> impl Iterator<Item = IVec2> {
        rectangle(IVec2::ZERO, IVec2::splat(self.side - 1)).filter(|&at| self.color(at).is_some())
    }

    /// Looks no farther than three pixels.
    fn reach_beyond(&self, other: &Self) -> f32 {
        const REACH: i32 = 3 * SAMPLES;
        let gap = |at: IVec2| {
            let near =
                rectangle(at - REACH, at + REACH).filter(|&near| other.color(near).is_some());
            near.map(|near| near.distance_squared(at)).fold(REACH * REACH, i32::min)
        };
        let widest = self.covered().filter(|&at| other.color(at).is_none()).map(gap).max();
        (widest.unwrap_or(0) as f32).sqrt() / SAMPLES as f32
    }
}

/// A grey surface under a sun and a little ambient light.
fn light(normal: Vec3) -> f32 {
    0.04 + 0.6 * normal.dot(Vec3::new(0.55, 0.7, 0.455)).max(0.0)
}

fn rectangle(low: IVec2, high: IVec2) -> impl Iterator<Item = IVec2> {
    (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| IVec2::new(x, y)))
}
