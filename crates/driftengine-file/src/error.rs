//! Why a file could not be read or written.

use std::{fmt, io, sync::Arc};

use driftengine_cluster::BakeError;
use driftengine_model::ModelError;

use crate::{PosesTooLarge, VERSION};

/// A part of a file that is read, and checked, on its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// The first bytes.
    Header,
    /// The nodes, materials and all else that is neither geometry nor texels.
    Catalogue,
    /// Every mesh's coarsest groups, and the small images and previews.
    CoarseLevels,
    /// The list of this mesh's pages.
    Table(usize),
    /// One group of clusters.
    Page {
        /// The mesh's index.
        mesh: usize,
        /// The group's.
        group: u32,
    },
    /// This image, at its full size.
    Image(usize),
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Header => write!(f, "the header"),
            Self::Catalogue => write!(f, "the catalogue"),
            Self::CoarseLevels => write!(f, "the coarse level"),
            Self::Table(mesh) => write!(f, "the page table of mesh {mesh}"),
            Self::Page { mesh, group } => write!(f, "page {group} of mesh {mesh}"),
            Self::Image(image) => write!(f, "image {image}"),
        }
    }
}

/// Why a file, or a part of it, could not be read.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FileError {
    /// It does not start with [`MAGIC`](crate::MAGIC).
    #[error("it is not a .drift file")]
    NotDrift,
    /// A later release wrote it.
    #[error("it has format version {0}, and this release reads up to {VERSION}; use a newer one")]
    Newer(u32),
    /// It is shorter than it was written.
    #[error("it is cut short: it has {length} bytes, and needs {expected}")]
    CutShort {
        /// Its bytes.
        length: u64,
        /// Those that it should have, or a header's if that is incomplete.
        expected: u64,
    },
    /// A part fails its checksum, or makes no sense.
    #[error("{part} is damaged: {cause}")]
    Damaged {
        /// Which.
        part: Part,
        /// What is wrong with it.
        cause: String,
    },
    /// Posing it would take far more memory than its length accounts for.
    #[error(transparent)]
    Poses(#[from] PosesTooLarge),
    /// The source failed.
    #[error("{part} could not be read: {cause}")]
    Source {
        /// What was asked for.
        part: Part,
        /// What the source answered.
        cause: Arc<io::Error>,
    },
    /// The caller named a mesh that the file lacks.
    #[error("it has no mesh {0}")]
    NoMesh(usize),
    /// The caller named an image that the file lacks, or that has no chunk of its own.
    #[error("it has no image {0} to read")]
    NoImage(usize),
}

impl Part {
    pub(crate) fn damaged(self, cause: impl fmt::Display) -> FileError {
        FileError::Damaged { part: self, cause: cause.to_string() }
    }

    pub(crate) fn unread(self, cause: io::Error) -> FileError {
        FileError::Source { part: self, cause: Arc::new(cause) }
    }
}

/// Why a model could not be made into a file.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WriteError {
    /// It is not well formed.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// A mesh could not be baked.
    #[error(transparent)]
    Bake(#[from] BakeError),
    /// No reader would take the file.
    #[error(transparent)]
    Poses(#[from] PosesTooLarge),
}
