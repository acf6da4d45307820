//! The benchmark scenes: one mesh on a square grid, seen by a slowly orbiting camera.

use std::{f64::consts::TAU, str::FromStr};

use driftengine_gpu::{
    Camera, Projection, Settings, ShadowSettings, Sun,
    model::{Material, Mesh, Model, shapes},
};
use glam::{DAffine3, DQuat, DVec3, Vec2, Vec3};

use crate::args::{DrawArgs, LargeArg};

/// How far every benchmark camera turns in a frame.
pub const RADIANS_PER_FRAME: f64 = 0.002;
const SPACING: f64 = 1.2;
const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;

#[derive(Clone, Copy)]
pub struct Grid {
    /// Instances along each side.
    side: u32,
    /// Instances in all. The last row may be short.
    count: u32,
    orbit_radius: f64,
    eye_height: f64,
    target_height: f64,
}

const fn grid(side: u32, orbit_radius: f64, eye_height: f64) -> Grid {
    Grid { side, count: side * side, orbit_radius, eye_height, target_height: 0.35 }
}

const GRIDS: [(&str, Grid); 7] = [
    // Looks up at the sky, so it shows what a frame costs before anything is drawn.
    ("empty", Grid { target_height: 100.0, ..grid(1, 30.0, 15.0) }),
    ("hero", grid(1, 1.3, 0.6)),
    ("crowd", grid(64, 30.0, 0.9)),
    ("field", grid(64, 30.0, 15.0)),
    ("city", grid(316, 150.0, 15.0)),
    ("million", grid(1000, 480.0, 40.0)),
    ("characters", Grid { count: 1000, ..grid(32, 35.0, 3.5) }),
];

impl Grid {
    pub fn transforms(self) -> impl Iterator<Item = DAffine3> {
        let along = move |cell: u32| (f64::from(cell) - f64::from(self.side - 1) / 2.0) * SPACING;
        (0..self.count).map(move |index| {
            let yaw = DQuat::from_rotation_y(f64::from(index) * GOLDEN_ANGLE % TAU);
            let foot = DVec3::new(along(index % self.side), 0.0, along(index / self.side));
            DAffine3::from_rotation_translation(yaw, foot)
        })
    }

    /// What a run with shadows stands on.
    pub fn ground(self) -> Mesh {
        shapes::plane(Vec2::splat((f64::from(self.side + 2) * SPACING) as f32), 1)
    }

    pub fn camera(self, frame: u32) -> Camera {
        let (sin, cos) = (0.6 + RADIANS_PER_FRAME * f64::from(frame)).sin_cos();
        let eye = DVec3::new(self.orbit_radius * cos, self.eye_height, self.orbit_radius * sin);
        let lens = Projection::perspective(45_f64.to_radians(), 0.1);
        Camera::looking_at(eye, DVec3::Y * self.target_height, lens)
    }
}

/// One sun, whose shadows reach 150 m.
pub fn light(settings: &mut Settings) {
    settings.default_sun = Some(Sun { direction: Vec3::new(-0.5, -0.7, -0.3), ..Sun::default() });
    settings.shadows =
        settings.shadows.map(|shadows| ShadowSettings { distance: Some(150.0), ..shadows });
}

pub fn material<I>() -> Material<I> {
    Material { base_color: Vec3::splat(0.6).extend(1.0), roughness: 0.5, ..Material::default() }
}

/// Centres a mesh over the origin, standing on `y = 0`, its longest side one metre.
pub fn normalise(mesh: &mut Mesh) {
    let bounds = Model::from_mesh("", mesh.clone(), Material::default()).bounds();
    let Some(bounds) = bounds else { return };
    let (foot, size) = (bounds.center().with_y(bounds.min.y), bounds.size().max_element());
    for point in &mut mesh.positions {
        *point = (*point - foot.as_vec3()) / size as f32;
    }
}

const SUFFIXES: [&str; 7] =
    ["shadows", "gi", "portable", "hardware", "no-occlusion", "moving", "loading"];

/// A grid and its suffixes, such as `city+portable`.
#[derive(Clone)]
pub struct Run {
    pub name: String,
    pub grid: Grid,
}

impl Run {
    /// Whether that is its grid or one of its suffixes.
    pub fn has(&self, word: &str) -> bool {
        self.name.split('+').any(|part| part == word)
    }

    pub fn draw_args(&self, common: &DrawArgs) -> DrawArgs {
        let hardware = self.has("hardware").then_some(LargeArg::Hardware);
        DrawArgs {
            no_shadows: !self.has("shadows"),
            no_gi: !self.has("gi"),
            no_anti_aliasing: true,
            no_occlusion: common.no_occlusion || self.has("no-occlusion"),
            portable: common.portable || self.has("portable"),
            large_triangles: hardware.unwrap_or(common.large_triangles),
            exposure: common.exposure.or(Some(0.0)),
            background: common.background.or(Some(Vec3::splat(0.025).extend(1.0))),
            ..common.clone()
        }
    }
}

impl FromStr for Run {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let mut parts = name.split('+');
        let grid = position(&GRIDS.map(|(name, _)| name), parts.next().unwrap_or_default())?;
        parts.try_for_each(|suffix| position(&SUFFIXES, suffix).map(drop))?;
        Ok(Self { name: name.into(), grid: GRIDS[grid].1 })
    }
}

fn position(known: &[&str], word: &str) -> Result<usize, String> {
    let found = known.iter().position(|&known| known == word);
    found.ok_or_else(|| format!("`{word}` is not one of {}", known.join(", ")))
}
