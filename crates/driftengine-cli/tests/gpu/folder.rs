//! A folder to run `drift` in.

use std::{
    fs,
    path::PathBuf,
    process::{Command, Output},
};

use image::Rgb32FImage;
use serde_json::Value;

use crate::files;

/// Odd, so that the middle pixel's centre is on the view axis.
pub const SIZE: [u32; 2] = [65, 49];
pub const MIDDLE: (u32, u32) = (SIZE[0] / 2, SIZE[1] / 2);

pub struct Folder(tempfile::TempDir);

impl Folder {
    /// One that holds `cube.obj`, `cube.stl`, `cube.ply` and `pair.gltf`.
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        let cube = files::cube();
        folder.write("cube.obj", files::obj(&cube));
        folder.write("cube.stl", files::stl(&cube));
        folder.write("cube.ply", files::ply(&cube, Default::default()));
        let (document, buffer) = files::pair();
        folder.write("pair.gltf", document.to_string());
        folder.write("pair.bin", buffer);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn entries(&self) -> usize {
        fs::read_dir(self.0.path()).unwrap().count()
    }

    /// Runs a command line. What draws gets [`SIZE`] and the tests' adapter, unless it says otherwise.
    pub fn run(&self, line: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_drift"));
        command.current_dir(self.0.path()).args(line.split_whitespace()).env_remove("RUST_LOG");
        // Without it, some Vulkan drivers complain on standard error.
        command.env(
            "XDG_RUNTIME_DIR",
            std::env::var_os("XDG_RUNTIME_DIR").unwrap_or(self.0.path().into()),
        );
        if line.starts_with("render") || line.starts_with("bench") {
            let size = Some(format!("{}x{}", SIZE[0], SIZE[1]));
            for (option, value) in
                [("--size", size), ("--adapter", std::env::var("WGPU_ADAPTER_NAME").ok())]
            {
                if let Some(value) = value.filter(|_| !line.contains(option)) {
                    command.args([option, &value]);
                }
            }
        }
        command.output().unwrap()
    }

    /// The standard output of a command line that must succeed.
    #[track_caller]
    pub fn succeed(&self, line: &str) -> String {
        let Output { status, stdout, stderr } = self.run(line);
        assert!(status.success(), "drift {line}: {status}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    /// Its standard output, which must be one JSON value and nothing else.
    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.succeed(line)).unwrap()
    }

    /// The picture that `drift render` writes to `name`.
    #[track_caller]
    pub fn render(&self, options: &str, name: &str) -> image::DynamicImage {
        assert_eq!(self.succeed(&format!("render {options} -o {name}")), "");
        image::open(self.path(name)).unwrap()
    }

    #[track_caller]
    pub fn exr(&self, options: &str) -> Rgb32FImage {
        self.render(options, "out.exr").as_rgb32f().expect("32-bit RGB").clone()
    }

    #[track_caller]
    pub fn depth(&self, options: &str) -> Rgb32FImage {
        self.exr(&format!("{options} --show depth"))
    }
}

/// The pixels of a depth picture where something is drawn.
pub fn covered(depth: &Rgb32FImage) -> usize {
    depth.pixels().filter(|pixel| pixel[0] > 0.0).count()
}

#[track_caller]
pub fn assert_near(found: impl Into<glam::Vec3>, expected: impl Into<glam::Vec3>, tolerance: f32) {
    let (found, expected) = (found.into(), expected.into());
    assert!(found.abs_diff_eq(expected, tolerance), "{found} is not {expected}");
}
