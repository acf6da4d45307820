//! From a frame's samples and the history to the next history. The twin of `post/resolve.wgsl`.
//!
//! Beside its colour, each pixel keeps a *trail*: its depth's bits, with the number of samples in
//! the lowest four. In motion, history is dropped where the depth no longer fits, and otherwise
//! clamped to the colours now around the pixel and trusted less the farther outside it was.
//!
//! A still keeps the mean of its own samples apart, and the history fades into that. The last step
//! of the fade is whole, so a settled still owes nothing to what came before.

use glam::{IVec2, Vec2, Vec4, Vec4Swizzles, ivec2};

use crate::{PictureFormat, Sample, layout::PostFrame};

/// The most samples that a history counts for against a new one, in motion.
pub const MAX_AGE: u32 = 10;
/// The bits of a trail that hold its age.
pub const AGE_MASK: u32 = 15;
/// The share by which a surface's depth may change in a frame.
pub const DEPTH_SLACK: f32 = 0.1;
/// The share of its brightness that even a flat neighbourhood is taken to span.
pub const COLOR_SLACK: f32 = 0.1;
/// The depth of the cubic filter's lobes. Catmull-Rom's 0.5 goes soft when it is applied every frame.
pub const SHARPNESS: f32 = 0.6;
/// How much more a new sample weighs where resampling blurs the history, between its texels.
pub const REFRESH: f32 = 0.3;

/// A pixel of the history.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Kept {
    pub(crate) color: Vec4,
    trail: u32,
}

/// What the kernels read. The samples are developed, and their depths sane.
pub(crate) struct Resolve<'a> {
    pub(crate) format: PictureFormat,
    pub(crate) size: IVec2,
    pub(crate) samples: &'a [Sample],
    pub(crate) history: &'a [Kept],
}

struct Neighbourhood {
    low: Vec4,
    high: Vec4,
    farthest: f32,
    closest: f32,
    to_closest: IVec2,
}

fn blend(past: Vec4, color: Vec4, weight: f32) -> Vec4 {
    if weight >= 1.0 { color } else { past + (color - past) * weight }
}

fn cubic(t: f32) -> Vec4 {
    let s = 1.0 - t;
    let inner = |t: f32| 1.0 + t * t * ((2.0 - SHARPNESS) * t - (3.0 - SHARPNESS));
    Vec4::new(-SHARPNESS * t * s * s, inner(t), inner(s), -SHARPNESS * s * t * t)
}

fn doubt(outside: Vec4, around: &Neighbourhood) -> f32 {
    let span = (around.high - around.low + COLOR_SLACK * around.high).xyz().max_element();
    (outside.xyz().max_element() / span.max(1e-18)).max(outside.w).min(1.0)
}

impl Resolve<'_> {
    fn on_screen(&self, pixel: IVec2) -> IVec2 {
        pixel.clamp(IVec2::ZERO, self.size - 1)
    }

    fn at<T: Copy>(&self, texels: &[T], pixel: IVec2) -> T {
        let pixel = self.on_screen(pixel);
        texels[(pixel.y * self.size.x + pixel.x) as usize]
    }

    fn as_stored(&self, color: Vec4) -> Vec4 {
        if !self.format.for_display() {
            return color;
        }
        let rounded = color.map(|x| f32::from_bits((x.to_bits() + 0x1000) & 0xffff_e000));
        rounded.map(|x| if x < 1.0 / 16384.0 { 0.0 } else { x })
    }

    fn keep(&self, color: Vec4, depth: f32, age: u32) -> Kept {
        Kept { color: self.as_stored(color), trail: depth.to_bits() & !AGE_MASK | age.min(MAX_AGE) }
    }

    pub(crate) fn accumulate(&self, pixel: IVec2, mean: &mut Vec4, frame: &PostFrame) -> Kept {
        let Sample { color, depth, .. } = self.at(self.samples, pixel);
        let (past, age) = (self.at(self.history, pixel), frame.earlier_samples + 1);
        *mean = self.as_stored(blend(*mean, color, 1.0 / age as f32));
        let inherited = if frame.fade < 1.0 { past.trail & AGE_MASK } else { 0 };
        self.keep(blend(past.color, *mean, frame.fade), depth, age.max(inherited))
    }

    fn neighbourhood(&self, pixel: IVec2) -> Neighbourhood {
        let Sample { color: low, depth: closest, .. } = self.at(self.samples, pixel);
        let mut around =
            Neighbourhood { low, high: low, farthest: closest, closest, to_closest: IVec2::ZERO };
        for offset in (0..9).map(|index| ivec2(index % 3, index / 3) - 1) {
            let Sample { color, depth, .. } = self.at(self.samples, pixel + offset);
            around.low = around.low.min(color);
            around.high = around.high.max(color);
            around.farthest = around.farthest.min(depth);
            if depth > around.closest {
                (around.closest, around.to_closest) = (depth, offset);
            }
        }
        around
    }

    fn resample(&self, base: IVec2, fraction: Vec2) -> Vec4 {
        let (x, y) = (cubic(fraction.x), cubic(fraction.y));
        let tap = |x, y| self.at(self.history, base + ivec2(x, y)).color;
        let mut sum = Vec4::ZERO;
        for (inner, x_inner, y_inner) in [(0, x.y, y.y), (1, x.z, y.z)] {
            let row: Vec4 = (-1..).zip(x.to_array()).map(|(at, x)| tap(at, inner) * x).sum();
            let ends = tap(inner, -1) * y.x + tap(inner, 2) * y.w;
            sum += row * y_inner + ends * x_inner;
        }
        sum / (1.0 - (x.x + x.w) * (y.x + y.w))
    }

    fn age_at(&self, pixel: IVec2, around: &Neighbourhood) -> u32 {
        let trail = self.at(self.history, pixel).trail;
        let depth = f32::from_bits(trail & !AGE_MASK);
        let slack = around.closest - around.farthest + DEPTH_SLACK * around.closest;
        let same = depth <= around.closest + slack && depth >= around.farthest - slack;
        if same && self.on_screen(pixel) == pixel { trail & AGE_MASK } else { 0 }
    }

    pub(crate) fn reproject(&self, pixel: IVec2) -> Kept {
        let around = self.neighbourhood(pixel);
        let motion = self.at(self.samples, pixel + around.to_closest).motion;
        let (mut color, mut age) = (self.at(self.samples, pixel).color, 0);
        if motion.abs().cmplt(Vec2::splat(65536.0)).all() {
            let (base, fraction) = (pixel + motion.floor().as_ivec2(), motion - motion.floor());
            age = self.age_at(base + IVec2::from(fraction.cmpge(Vec2::splat(0.5))), &around);
            let past = self.resample(base, fraction);
            let clipped = past.clamp(around.low, around.high);
            let blur = fraction.dot(1.0 - fraction);
            let weight = (1.0 / (age + 1) as f32 + REFRESH * blur)
                .max(doubt((past - clipped).abs(), &around));
            color = blend(clipped, color, weight);
        }
        self.keep(color, around.closest, age + 1)
    }
}
