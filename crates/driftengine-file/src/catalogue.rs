//! The records that say what a file holds, and where.

use driftengine_cluster::{MeshSummary, PageEntry, layout::Group};
use driftengine_model::{Image, Model};

use crate::chunk::Span;
use crate::wire::record;

#[derive(Debug)]
pub(crate) struct Catalogue {
    /// With outlines for meshes.
    pub(crate) model: Model,
    /// The source's, instances included.
    pub(crate) triangles: u64,
    pub(crate) meshes: Vec<StoredMesh>,
    pub(crate) images: Vec<StoredImage>,
    /// The [`Coarse`] record.
    pub(crate) coarse: Span,
}
record!(Catalogue { model, triangles, meshes, images, coarse });

#[derive(Debug)]
pub(crate) struct StoredMesh {
    pub(crate) summary: MeshSummary,
    /// How many of its groups are among the coarse levels.
    pub(crate) coarse_groups: u32,
    /// A [`StoredPage`] for each of the others, if there are any.
    pub(crate) table: Option<Span>,
}
record!(StoredMesh { summary, coarse_groups, table });

pub(crate) struct Coarse {
    pub(crate) meshes: Vec<CoarseMesh>,
    /// Each small image, and a preview of each other.
    pub(crate) images: Vec<Image>,
}
record!(Coarse { meshes, images });

#[derive(Clone)]
pub(crate) struct CoarseMesh {
    /// Its words, four bytes each.
    pub(crate) deformation: Option<Vec<[u8; 4]>>,
    pub(crate) groups: Vec<CoarseGroup>,
}
record!(CoarseMesh { deformation, groups });

#[derive(Clone)]
pub(crate) struct CoarseGroup {
    pub(crate) group: Group,
    pub(crate) page: Vec<u8>,
}
record!(CoarseGroup { group, page });

pub(crate) struct StoredPage {
    pub(crate) entry: PageEntry,
    pub(crate) span: Span,
}
record!(StoredPage { entry, span });

#[derive(Debug)]
pub(crate) struct StoredImage {
    pub(crate) width: u32,
    pub(crate) height: u32,
    /// Its bands, unless it is small.
    pub(crate) span: Option<Span>,
}
record!(StoredImage { width, height, span });
