//! The frustum and occlusion tests of a box. The twin of `cull/bounds.wgsl`.

use driftengine_depth::{Pyramid, layout::PYRAMID_SPAN};
use glam::{Mat3, Mat4, UVec2, Vec2, Vec3, Vec4, Vec4Swizzles};

use crate::{View, view::to_screen};

/// Pixels by which snapping and rounding may move a vertex.
pub const PIXEL_MARGIN: f32 = 1.0 / 64.0;
/// The factor by which rounding may bring a depth nearer.
pub const DEPTH_MARGIN: f32 = 1.000_002;

/// Half of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Draws what the last frame's pyramid does not hide.
    Early,
    /// Draws what the early phase left out and this frame's pyramid does not hide.
    Late,
}

/// What a test found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seen {
    /// It covers no pixel centre.
    Outside,
    /// The pyramid hides it.
    Hidden,
    /// It may be seen.
    Visible,
}

/// Depths that things may be behind.
pub trait Occluders {
    /// Whether every pixel from `low` to `high`, inclusive, is surely nearer than `nearest`.
    fn hide(&self, low: UVec2, high: UVec2, nearest: f32) -> bool;
}

impl Occluders for Pyramid {
    fn hide(&self, low: UVec2, high: UVec2, nearest: f32) -> bool {
        self.hides(low, high, nearest)
    }
}

/// A pyramid, and the full-size depths that settle what is a few pixels wide.
#[derive(Clone, Copy, Debug)]
pub struct Depths<'a> {
    /// The pyramid.
    pub pyramid: &'a Pyramid,
    /// Row by row, at the size of its source.
    pub pixels: &'a [f32],
}

impl Occluders for Depths<'_> {
    fn hide(&self, low: UVec2, high: UVec2, nearest: f32) -> bool {
        let width = self.pyramid.header().width;
        let behind =
            |y: u32| (low.x..=high.x).all(|x| nearest < self.pixels[(y * width + x) as usize]);
        if (high - low).max_element() < PYRAMID_SPAN {
            (low.y..=high.y).all(behind)
        } else {
            self.pyramid.hides(low, high, nearest)
        }
    }
}

/// A box in relative space.
#[derive(Clone, Copy, Debug)]
pub struct OrientedBox {
    center: Vec3,
    half_axes: Mat3,
    /// Rounding errors in placing its contents grow with this.
    magnitude: f32,
}

/// The pixel centres that a box may cover, and its nearest depth.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    /// The first pixel.
    pub low: UVec2,
    /// The last pixel.
    pub high: UVec2,
    /// No point of the box is nearer.
    pub nearest: f32,
}

/// A box on the screen, homogeneous, with how far rounding may move its contents.
struct ScreenBox {
    center: Vec4,
    half_axes: [Vec4; 3],
    rounding: Vec4,
    /// The same across each of the frustum's planes.
    slack: Vec3,
}

impl ScreenBox {
    fn is_beyond_frustum(&self, view: &View) -> bool {
        let (size, [x, y, z]) = (view.size.as_vec2(), self.half_axes);
        let inside_low = |point: Vec4| point.xyz() + Vec3::new(0.5, 0.5, 0.0) * point.w;
        let inside_high = |point: Vec4| (size - 0.5).extend(1.0) * point.w - point.xyz();
        let reach = |inside: &dyn Fn(Vec4) -> Vec3| {
            inside(self.center) + (inside(x).abs() + inside(y).abs() + inside(z).abs())
        };
        reach(&inside_low).min(reach(&inside_high)).cmplt(-self.slack).any()
    }
}

impl OrientedBox {
    /// The box about `center` of size twice `half`, under a transform.
    pub fn new(axes: Mat3, translation: Vec3, center: Vec3, half: Vec3) -> Self {
        Self {
            center: axes * center + translation,
            half_axes: axes * Mat3::from_diagonal(half),
            magnitude: (axes.abs() * (center.abs() + half) + translation.abs()).max_element(),
        }
    }

    fn on_screen(&self, view: &View, screen_from_relative: &Mat4) -> ScreenBox {
        let rounding = view.rounding * self.magnitude;
        ScreenBox {
            center: to_screen(screen_from_relative, self.center),
            half_axes: [0, 1, 2]
                .map(|axis| *screen_from_relative * self.half_axes.col(axis).extend(0.0)),
            rounding,
            slack: rounding.xyz() + view.size.as_vec2().extend(1.0) * rounding.w,
        }
    }

    pub(crate) fn is_beyond_frustum(&self, view: &View) -> bool {
        self.on_screen(view, &view.screen_from_relative).is_beyond_frustum(view)
    }

    /// `None` if it covers no pixel centre.
    pub fn footprint(&self, view: &View, screen_from_relative: &Mat4) -> Option<Footprint> {
        let seen = self.on_screen(view, screen_from_relative);
        if seen.is_beyond_frustum(view) {
            return None;
        }
        let (size, ScreenBox { center, half_axes: [x, y, z], rounding, slack }) =
            (view.size.as_vec2(), seen);
        let least_w = center.w - x.w.abs() - y.w.abs() - z.w.abs() - rounding.w;
        if least_w <= 0.0 {
            return Some(Footprint { low: UVec2::ZERO, high: view.size - 1, nearest: 1.0 });
        }

        // A point's projection is the centre's, plus its offset across the line of sight over its w.
        let middle = center.xyz() * (1.0 / center.w);
        let across: Vec3 = [x, y, z].iter().map(|axis| (axis.xyz() - middle * axis.w).abs()).sum();
        let low = (middle - across / least_w).truncate();
        let high = middle + across / least_w;
        let margin = slack.truncate() / least_w + (PIXEL_MARGIN + view.sample_reach);
        let first = (low - margin).ceil().max(Vec2::ZERO);
        let last = (high.truncate() + margin).floor().min(size - 1.0);
        first.cmple(last).all().then(|| Footprint {
            low: first.as_uvec2(),
            high: last.as_uvec2(),
            nearest: high.z * DEPTH_MARGIN + (rounding.z + high.z.abs() * rounding.w) / least_w,
        })
    }

    /// Tests it against the frustum and, if the view has occlusion, the occluders.
    pub fn test(&self, view: &View, occluders: &dyn Occluders, phase: Phase) -> Seen {
        let Some(now) = self.footprint(view, &view.screen_from_relative) else {
            return Seen::Outside;
        };
        let seen = match phase {
            _ if view.occlusion == 0 => None,
            Phase::Early => self.footprint(view, &view.previous_screen_from_relative),
            Phase::Late => Some(now),
        };
        match seen {
            Some(seen)
                if occluders.hide(
                    view.origin + seen.low,
                    view.origin + seen.high,
                    seen.nearest,
                ) =>
            {
                Seen::Hidden
            }
            _ => Seen::Visible,
        }
    }
}
