//! Why a file could not be read.

use std::io;
use std::path::PathBuf;

/// A file that could not be read. It displays as one line, with the file and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{}", one_line(&format!("{}: {cause}", path.display())))]
pub struct ImportError {
    /// The file that was asked for.
    pub path: PathBuf,
    /// What went wrong.
    pub cause: Cause,
}

/// What went wrong with a file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The file could not be opened or read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// Another file that it needs could not be read.
    #[error("cannot read `{name}`: {error}")]
    Companion {
        /// That file, as this one names it.
        name: String,
        /// Why not.
        error: io::Error,
    },
    /// The extension is not one that is read.
    #[error("unknown format: the name should end in .gltf, .glb, .obj, .ply or .stl")]
    UnknownFormat,
    /// The file is cut short, or breaks its format's rules.
    #[error("{0}")]
    Malformed(String),
    /// The file needs a version or an extension that is not read, or is past a limit.
    #[error("{0}")]
    Unsupported(String),
    /// The file has vertices and no faces.
    #[error("it has no faces: a point cloud cannot be drawn")]
    PointCloud,
    /// The file has nothing to draw.
    #[error("it has no triangles")]
    NoTriangles,
}

impl Cause {
    /// Says which part of the file is at fault.
    pub(crate) fn within(self, part: impl std::fmt::Display) -> Self {
        match self {
            Self::Malformed(message) => Self::Malformed(format!("{part}: {message}")),
            other => other,
        }
    }
}

macro_rules! malformed {
    ($($format:tt)*) => { $crate::Cause::Malformed(format!($($format)*)) };
}
pub(crate) use malformed;

/// Messages quote the file, which must not break the line or steer a terminal.
pub(crate) fn one_line(message: &str) -> String {
    message.replace(char::is_control, "\u{fffd}")
}
