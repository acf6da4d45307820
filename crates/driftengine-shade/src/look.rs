//! How a picture is lit and what it shows.

use bytemuck::{Pod, Zeroable};
use driftengine_cull::View;
use glam::{Vec3, Vec4, Vec4Swizzles};

use crate::display::srgb_from_linear;

/// What each pixel shows. A float target gets numbers where there are any, and others colours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Show {
    /// The lit surface.
    #[default]
    Shaded,
    /// The distance along the view axis.
    Depth,
    /// The shading normal, in world space.
    Normal,
    /// The base colour.
    Albedo,
    /// The instance's id.
    Id,
    /// A colour for each cluster.
    Clusters,
    /// From blue for source triangles to red for the coarsest level.
    Lod,
    /// A colour for each instance.
    Instances,
    /// How many triangles were drawn at the pixel; red is eight or more.
    Overdraw,
}

/// How a picture is lit and what it shows. Colours are linear.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    /// What each pixel shows.
    pub show: Show,
    /// The way that sunlight travels.
    pub sun_direction: Vec3,
    /// The irradiance of a surface that faces the sun.
    pub sun: Vec3,
    /// Unoccluded radiance from above.
    pub sky: Vec3,
    /// Unoccluded radiance from below.
    pub ground: Vec3,
    /// The colour and opacity where nothing is drawn. It is neither exposed nor tone-mapped.
    pub background: Vec4,
    /// Multiplies radiance before tone mapping.
    pub exposure: f32,
    /// The distance that [`Show::Depth`] makes mid grey.
    pub grey_distance: f32,
}

impl Default for Look {
    fn default() -> Self {
        Self {
            show: Show::Shaded,
            sun_direction: Vec3::new(-0.5, -0.7, -0.3),
            sun: Vec3::new(2.6, 2.5, 2.3),
            sky: Vec3::new(0.26, 0.3, 0.36),
            ground: Vec3::new(0.1, 0.09, 0.08),
            background: Vec4::new(0.05, 0.06, 0.08, 1.0),
            exposure: 1.0,
            grey_distance: 10.0,
        }
    }
}

/// A [`Look`] as the kernel reads it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Shading {
    /// Its dot product with a screen point, over the denominator's, is the point's distance.
    pub distance_numerator: Vec4,
    /// See `distance_numerator`.
    pub distance_denominator: Vec4,
    /// As it is stored in the picture.
    pub background: Vec4,
    /// Unit length, or zero.
    pub to_sun: Vec3,
    /// [`Look::exposure`].
    pub exposure: f32,
    /// [`Look::sun`].
    pub sun: Vec3,
    /// [`Look::show`].
    pub show: u32,
    /// [`Look::sky`].
    pub sky: Vec3,
    /// [`Look::grey_distance`].
    pub grey_distance: f32,
    /// [`Look::ground`].
    pub ground: Vec3,
    /// Unused.
    pub padding: u32,
}

impl Shading {
    /// `for_display` is whether the picture holds sRGB and not linear values.
    pub fn new(look: &Look, view: &View, for_display: bool) -> Self {
        let screen = view.screen_from_relative.as_dmat4();
        let forward = screen.row(3).xyz().normalize_or(-view.eye.xyz().as_dvec3());
        let rows = screen.inverse().transpose();
        let color = look.background.xyz();
        let background = if for_display { srgb_from_linear(color) } else { color };
        Self {
            distance_numerator: (rows * forward.extend(0.0)).as_vec4(),
            distance_denominator: rows.w_axis.as_vec4(),
            background: background.extend(look.background.w),
            to_sun: -look.sun_direction.normalize_or_zero(),
            exposure: look.exposure,
            sun: look.sun,
            show: look.show as u32,
            sky: look.sky,
            grey_distance: look.grey_distance,
            ground: look.ground,
            padding: 0,
        }
    }
}
