//! Linear functions of the screen, found from homogeneous vertices without dividing by w, so they
//! hold for vertices behind the eye too.

use glam::{DVec3, DVec4, UVec2, Vec3, Vec3Swizzles, Vec4Swizzles};

/// Covers the rounding of `a * x + b * y + c` in `f32`, relative to the size of its terms.
const ROUNDING: f64 = 4.0 * f32::EPSILON as f64;

/// A triangle whose area is this small beside the terms that make it up is edge-on.
const EDGE_ON: f64 = 1e-9;

/// Values below this cannot overflow when evaluated in `f32`.
const LARGEST: f64 = 1e30;

/// The function `a * x + b * y + c`, held as `(a, b, c)`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plane(pub DVec3);

impl Plane {
    /// The depth of a triangle's plane, if the sign of its area is `front`.
    #[inline(always)]
    pub fn depth([first, second, third]: [DVec4; 3], front: f64) -> Option<Self> {
        let (along, across) = (second - first, third - first);
        let (origin, u, v) = (first.xyw(), along.xyw(), across.xyw());
        let normal = u.cross(v);
        let area = normal.dot(origin);
        let terms = || ((u.yzx() * v.zxy()).abs() + (u.zxy() * v.yzx()).abs()).dot(origin.abs());
        (area * front > 0.0 && area * front > EDGE_ON * terms())
            .then(|| normal * first.z + v.cross(origin) * along.z + origin.cross(u) * across.z)
            .map(|scaled| Self(scaled / area))
            .filter(|plane| plane.0.abs().element_sum() < LARGEST)
    }

    /// Positive on the inner side of an edge of a face whose area has the sign `front`. Its
    /// slopes' magnitudes sum to 1. `None` if the edge has no direction on the screen.
    pub fn edge(from: DVec4, to: DVec4, front: f64) -> Option<Self> {
        let line = from.xyw().cross((to - from).xyw()) * front;
        // An edge in the eye's own plane has no slope, and holds everywhere or nowhere.
        let scale = (line.x.abs() + line.y.abs()).max(line.z.abs() * 1e-12);
        (scale > 0.0).then(|| Self(line / scale))
    }

    /// A function of a texel's integer coordinates that is nowhere above this one in that texel,
    /// even when evaluated in `f32`.
    pub fn least(self, size: UVec2) -> Vec3 {
        let Self(plane) = self;
        let terms = plane.abs().dot((size + 1).as_dvec2().extend(1.0));
        let corner = plane.x.min(0.0) + plane.y.min(0.0);
        plane.with_z(plane.z + corner - terms * ROUNDING).as_vec3()
    }

    /// Like [`Plane::least`], but nowhere below.
    pub fn greatest(self, size: UVec2) -> Vec3 {
        -Self(-self.0).least(size)
    }
}
