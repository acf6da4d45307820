//! How a viewport draws.

use driftengine_depth::Camera;
use driftengine_gi::GiSettings;
use driftengine_post::{Exposure, PictureFormat};
use driftengine_raster::LargeTriangles;
use driftengine_scene::Sun;
use driftengine_shade::{Shading, Show};
use driftengine_shadow::ShadowSettings;
use glam::{UVec2, Vec3, Vec4};

/// How a [`Viewport`](crate::Viewport) draws. Any of it may change between frames.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// What each pixel shows. Only [lit](Show::is_lit) views are anti-aliased and exposed.
    pub show: Show,
    /// How many pixels a surface may stray from its source triangles. 0 draws every one of them.
    pub lod_error: f32,
    /// What is behind the scene. It does not change the lighting.
    pub background: Background,
    /// Lights a scene in which no light of its own shines.
    pub default_sun: Option<Sun>,
    /// `None` for no shadows.
    pub shadows: Option<ShadowSettings>,
    /// `None` for no bounce light or reflections: the environment then lights surfaces unoccluded.
    pub gi: Option<GiSettings>,
    /// Whether frames are jittered and combined. A view that stays still ends up as an exact mean.
    pub anti_aliasing: bool,
    /// How radiance is scaled for a display. Float targets are not exposed.
    pub exposure: Exposure,
    /// The radiance of a white unlit surface on a display. Raise it with the scene's lights, or
    /// exposure turns such surfaces black. Float targets get the plain base colour.
    pub white_radiance: f32,
    /// Seconds since the last frame, which pace automatic exposure.
    pub time_step: f32,
    /// Whether each lit frame leaves [`Outputs`](crate::Outputs) for your own passes.
    pub outputs: bool,
    /// Whether each frame leaves a [texture of instance ids](crate::Viewport::ids).
    pub ids: bool,
    /// Whether each frame leaves a depth texture for your own render passes: see
    /// [`Viewport::depth`](crate::Viewport::depth).
    pub depth: bool,
    /// The distance that [`Show::Depth`] makes mid grey on a display.
    pub grey_distance: f32,
    /// Whether hidden geometry is culled. The picture is the same either way.
    pub occlusion: bool,
    /// A camera that culls and picks levels of detail in place of the frame's own, which then
    /// shows what that one leaves out. Everything is drawn twice.
    pub culling_camera: Option<Camera>,
    /// What draws large triangles.
    pub large_triangles: LargeTriangles,
    /// The entries that each work queue starts with; they grow as frames need. By default they
    /// start long enough for nearly any view of the scene.
    pub queue_length: Option<u32>,
}

/// What is behind the scene.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Background {
    /// The environment that lights it.
    #[default]
    Environment,
    /// A linear colour and an opacity, neither exposed nor tone-mapped.
    Color(Vec4),
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            shadows: Some(ShadowSettings::default()),
            gi: Some(GiSettings::default()),
            anti_aliasing: true,
            exposure: Exposure::default(),
            ..Self::plain()
        }
    }
}

impl Settings {
    /// The quickest lit picture: no shadows, no GI, no anti-aliasing and a fixed exposure.
    pub fn plain() -> Self {
        Self {
            show: Show::Shaded,
            lod_error: 1.0,
            background: Background::Environment,
            default_sun: Some(Sun::default()),
            shadows: None,
            gi: None,
            anti_aliasing: false,
            exposure: Exposure::Manual(1.0),
            white_radiance: 1.0,
            time_step: 1.0 / 60.0,
            outputs: false,
            ids: false,
            depth: false,
            grey_distance: 10.0,
            occlusion: true,
            culling_camera: None,
            large_triangles: LargeTriangles::default(),
            queue_length: None,
        }
    }

    pub(crate) fn post(&self) -> driftengine_post::Settings {
        let Self { anti_aliasing, exposure, time_step, .. } = *self;
        let background = match self.background {
            Background::Environment => Vec4::W,
            Background::Color(color) => color,
        };
        driftengine_post::Settings { anti_aliasing, exposure, background, time_step }
    }

    /// Fills in what these settings decide of `shading`, for a target of `size` and `format`.
    pub(crate) fn shading(&self, shading: Shading, size: UVec2, format: PictureFormat) -> Shading {
        Shading {
            gather_stride: self.needed_gi().unwrap_or_default().gather_for(size).0,
            show: self.show as u32,
            shows_environment: u32::from(self.background == Background::Environment),
            grey_distance: self.grey_distance,
            background: if self.is_staged() { Vec4::ZERO } else { self.post().background },
            exposure: self.exposure.multiplier(),
            backdrop: self.backdrop(format.for_display()),
            unlit_white: if format.for_display() { self.white_radiance } else { 0.0 },
            ..shading
        }
    }

    /// The radiance that looks like the background, or like white where that is transparent.
    /// Shading comes before automatic exposure, which is taken to suit `white_radiance`.
    fn backdrop(&self, for_display: bool) -> Vec3 {
        let background = self.post().background;
        let white = match self.exposure {
            _ if !for_display => 1.0,
            Exposure::Manual(multiplier) => multiplier.max(1e-18).recip(),
            Exposure::Automatic { .. } => self.white_radiance,
        };
        Vec3::ONE.lerp(background.truncate(), background.w) * white
    }

    /// Whether the visibility buffer says what is at each pixel, and not how much.
    pub(crate) fn keeps_surfaces(&self) -> bool {
        self.show != Show::Overdraw
    }

    /// Whether shading leaves radiance for later passes, and does not write the target itself.
    pub(crate) fn is_staged(&self) -> bool {
        let meters = matches!(self.exposure, Exposure::Automatic { .. });
        self.show.is_lit() && (self.anti_aliasing || meters || self.outputs || self.gi.is_some())
    }

    /// The GI that what is shown needs.
    pub(crate) fn needed_gi(&self) -> Option<GiSettings> {
        match self.show {
            Show::Field => Some(self.gi.unwrap_or_default()),
            show => self.gi.filter(|_| show.is_lit()),
        }
    }
}
