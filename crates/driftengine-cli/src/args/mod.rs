//! The command line.

mod values;

use std::path::PathBuf;

use clap::{Args, Parser, ValueEnum};
use driftengine_gpu::{
    Framing, FramingError, LargeTriangles, Shot, Show, Up,
    model::{Model, Pose},
};
use glam::{DVec3, Vec4};
use values::*;

use crate::{bench::Run, picture::Output};

/// Views, renders, bakes, inspects and benchmarks glTF, GLB, OBJ, PLY, STL and .drift files.
#[derive(Parser)]
#[command(name = "drift", version)]
pub enum Command {
    /// Draw a picture
    Render(RenderArgs),
    /// Open a window
    #[cfg(feature = "view")]
    View(ViewArgs),
    /// Write a .drift file, which opens at once and streams
    Bake(BakeArgs),
    /// Count what a file holds
    Info(InfoArgs),
    /// Time frames under a moving camera, and print a line of JSON for each run
    Bench(BenchArgs),
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct RenderArgs {
    /// The model [default: the built-in demo scene]
    pub input: Option<PathBuf>,
    /// A .png (tone-mapped sRGB) or an .exr (linear 32-bit RGB)
    #[arg(short, long, value_name = "OUT", default_value = "render.png")]
    pub output: Output,
    /// Draw exactly this many frames [default: until the picture has settled]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub frames: Option<u32>,
    /// Print one JSON object of counts
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub animation: AnimationArgs,
    #[command(flatten)]
    pub camera: CameraArgs,
    #[command(flatten)]
    pub draw: DrawArgs,
}

#[cfg(feature = "view")]
#[derive(Args)]
pub struct ViewArgs {
    /// The model [default: the built-in demo scene]
    pub input: Option<PathBuf>,
    #[command(flatten)]
    pub animation: AnimationArgs,
    #[command(flatten)]
    pub camera: CameraArgs,
    #[command(flatten)]
    pub draw: DrawArgs,
}

#[derive(Args)]
pub struct BakeArgs {
    /// The model [default: the built-in demo scene]
    pub input: Option<PathBuf>,
    /// The .drift file to write
    #[arg(short, long, value_name = "OUT.drift", value_parser = drift_path)]
    pub output: PathBuf,
    /// Keep every texel as it is [default: large images become BC7 blocks]
    #[arg(long)]
    pub exact_images: bool,
}

#[derive(Args)]
pub struct InfoArgs {
    /// The model
    pub input: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    /// Read every part of a .drift file, and fail if one is damaged
    #[arg(long)]
    pub check: bool,
}

/// A run brings its own camera and lighting.
const NOT_FOR_RUNS: [&str; 12] = [
    "time",
    "animation",
    "eye",
    "target",
    "camera",
    "fov",
    "ortho",
    "up",
    "sun",
    "env",
    "env_intensity",
    "env_rotation",
];

#[derive(Args)]
pub struct BenchArgs {
    /// The model
    pub input: PathBuf,
    /// Grids of the model's first mesh: empty, hero, crowd, field, city or million; or characters,
    /// a generated crowd that walks. Each takes any of +shadows, +gi, +portable, +hardware,
    /// +no-occlusion, +moving and +loading [default: the model as it is]
    #[arg(value_name = "RUN", conflicts_with_all = NOT_FOR_RUNS)]
    pub runs: Vec<Run>,
    /// Save each run's last frame in this folder
    #[arg(long, value_name = "FOLDER")]
    pub pictures: Option<PathBuf>,
    /// The frames to time, after half as many to warm up
    #[arg(long, value_name = "N", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    pub frames: u32,
    /// The triangles of the mesh that +loading adds
    #[arg(long, value_name = "N", default_value_t = 10_000_000, value_parser = clap::value_parser!(u32).range(1..=100_000_000))]
    pub loading_triangles: u32,
    #[command(flatten)]
    pub animation: AnimationArgs,
    #[command(flatten)]
    pub camera: CameraArgs,
    #[command(flatten)]
    pub draw: DrawArgs,
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Animation")]
pub struct AnimationArgs {
    /// The moment to draw, or to start playing from [default: 0 with --animation, else the rest pose]
    #[arg(long, value_name = "SECONDS", value_parser = not_negative)]
    pub time: Option<f64>,
    /// One of the file's animations, by name or by number from 0 [default: the first, with --time]
    #[arg(long, value_name = "NAME")]
    pub animation: Option<String>,
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Camera")]
pub struct CameraArgs {
    /// Where the camera is [default: the file's first camera, else a view of the whole scene]
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    pub eye: Option<DVec3>,
    /// What it looks at [default: the middle of the scene]
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    pub target: Option<DVec3>,
    /// One of the file's cameras, from 0
    #[arg(long, value_name = "N", conflicts_with_all = ["eye", "target"])]
    pub camera: Option<usize>,
    /// The vertical field of view [default: 45]
    #[arg(long, value_name = "DEGREES", value_parser = field_of_view)]
    pub fov: Option<f64>,
    /// An orthographic view of this height
    #[arg(long, value_name = "HEIGHT", value_parser = positive, conflicts_with = "fov")]
    pub ortho: Option<f64>,
    /// The file's axis that points up
    #[arg(long, value_name = "AXIS", default_value = "y")]
    pub up: UpArg,
}

impl CameraArgs {
    pub fn shot(
        &self,
        model: &Model,
        pose: &Pose,
        [width, height]: [u32; 2],
    ) -> anyhow::Result<Shot> {
        let Self { eye, target, camera, fov, ortho, up } = *self;
        let fov_y = fov.map(f64::to_radians);
        let framing = Framing { eye, target, camera, fov_y, orthographic: ortho, up: up.into() };
        let aspect = f64::from(width) / f64::from(height);
        Shot::new(model.bounds_of(pose), &pose.cameras, &framing, aspect).map_err(|error| {
            let option = if error == FramingError::NoDirection { "--eye" } else { "--camera" };
            anyhow::Error::new(error).context(option)
        })
    }
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Picture")]
pub struct DrawArgs {
    /// The picture's size in pixels [default: 1280x720, and 1920x1080 for bench]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// What each pixel shows
    #[arg(long, value_name = "WHAT", default_value = "shaded")]
    pub show: ShowArg,
    /// How far a surface may stray from its source; 0 draws every source triangle
    #[arg(long, value_name = "PIXELS", default_value_t = 1.0, value_parser = not_negative)]
    pub lod_error: f64,
    /// Do not cull what is hidden
    #[arg(long)]
    pub no_occlusion: bool,
    /// Draw no shadows
    #[arg(long)]
    pub no_shadows: bool,
    /// Let the environment light surfaces unoccluded, with no bounce light or reflections
    #[arg(long)]
    pub no_gi: bool,
    /// Take one sample at each pixel's centre
    #[arg(long)]
    pub no_anti_aliasing: bool,
    /// Linear R,G,B, or `transparent` [default: the environment]
    #[arg(long, value_name = "COLOUR", value_parser = background)]
    pub background: Option<Vec4>,
    /// An equirectangular .hdr or .exr, or `none` [default: a sky, with a sun if the file has no lights]
    #[arg(long, value_name = "FILE", help_heading = "Light")]
    pub env: Option<PathBuf>,
    /// Multiply the environment's radiance
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0, value_parser = not_negative, help_heading = "Light")]
    pub env_intensity: f64,
    /// Turn the environment about the up axis
    #[arg(long, value_name = "DEGREES", default_value_t = 0.0, value_parser = number, allow_hyphen_values = true, help_heading = "Light")]
    pub env_rotation: f64,
    /// The direction towards the sun of a file that has no lights
    #[arg(long, value_name = "X,Y,Z", value_parser = direction, allow_hyphen_values = true, help_heading = "Light")]
    pub sun: Option<DVec3>,
    /// A fixed exposure: radiance is multiplied by 2 to this power [default: automatic]
    #[arg(long, value_name = "STOPS", value_parser = stops, allow_hyphen_values = true, help_heading = "Light")]
    pub exposure: Option<f64>,
    /// What draws large triangles
    #[arg(long, value_name = "HOW", default_value = "tiles", help_heading = "Device")]
    pub large_triangles: LargeArg,
    /// The most GPU memory for geometry. Detail streams in and out of it [default: the device's limit]
    #[arg(long, value_name = "MIB", value_parser = positive, help_heading = "Device")]
    pub memory: Option<f64>,
    /// Use only WebGPU's default features and limits
    #[arg(long, help_heading = "Device")]
    pub portable: bool,
    /// Use the first adapter whose name contains this [default: the fastest]
    #[arg(long, value_name = "NAME", help_heading = "Device")]
    pub adapter: Option<String>,
}

impl DrawArgs {
    /// Of `render` and `view`.
    pub fn size_or_default(&self) -> [u32; 2] {
        self.size.unwrap_or([1280, 720])
    }
}

/// An enum that clap can list, for a library's enum with the same variants. The first is the default.
macro_rules! mirrored_enum {
    ($name:ident => $library:ident: $($variant:ident),+) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum)]
        pub enum $name { #[default] $($variant),+ }

        impl From<$name> for $library {
            fn from(value: $name) -> Self {
                match value { $($name::$variant => Self::$variant),+ }
            }
        }
    };
}

mirrored_enum!(ShowArg => Show: Shaded, Depth, Normal, Albedo, Id, Clusters, Lod, Instances, Overdraw, Indirect, Field);
mirrored_enum!(UpArg => Up: Y, Z);
mirrored_enum!(LargeArg => LargeTriangles: Tiles, Hardware);
