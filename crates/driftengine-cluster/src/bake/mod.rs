//! From a source mesh to a packed one.

mod bins;
mod column;
mod encode;
mod extras;
mod forest;
mod grid;
#[cfg(feature = "bake")]
mod lod;
mod marks;
mod motion;
mod normals;
mod pages;
mod patch;
mod progress;
mod regions;
mod source;
mod sphere;
mod split;
mod tables;
mod turning;
mod weld;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use driftengine_model::{Mesh, MeshError, ModelMesh};
use rayon::prelude::*;

use crate::ClusterMesh;
use progress::Progress;
use source::Source;

/// Why a mesh cannot be baked.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum BakeError {
    /// Its arrays do not agree.
    #[error(transparent)]
    Invalid(#[from] MeshError),
    /// Its vertices or indices cannot be numbered in 32 bits.
    #[error("the mesh has {0} vertices or indices, and must have fewer than 2^32 - 1")]
    TooLarge(usize),
}

impl ClusterMesh {
    /// Cuts a mesh into clusters and, with the `bake` feature, builds its levels of detail.
    ///
    /// Triangles with an unusable position, or with two corners in one place, are
    /// [dropped](Self::dropped_triangles). The work runs on the current rayon pool, and the result
    /// does not depend on the pool's size. A dynamic mesh has full detail only.
    ///
    /// # Errors
    /// If [`Mesh::validate`] fails, or the mesh is too large to index.
    pub fn bake(mesh: &Mesh) -> Result<Self, BakeError> {
        Self::bake_with_progress(mesh, |_| {})
    }

    /// As [`bake`](Self::bake), and tells `report` about what share of the time has passed.
    ///
    /// Shares rise, in steps of at least a thousandth, and end at exactly 1 unless there is an
    /// error. Calls come one at a time from the pool's threads, so `report` should be quick.
    ///
    /// ```
    /// # use driftengine_cluster::ClusterMesh;
    /// let mut percent = 0.0;
    /// let mesh = driftengine_model::shapes::sphere(4);
    /// ClusterMesh::bake_with_progress(&mesh, |share| percent = 100.0 * share)?;
    /// assert_eq!(percent, 100.0);
    /// # Ok::<(), driftengine_cluster::BakeError>(())
    /// ```
    ///
    /// # Errors
    /// As for [`bake`](Self::bake).
    pub fn bake_with_progress(
        mesh: &Mesh,
        mut report: impl FnMut(f32) + Send,
    ) -> Result<Self, BakeError> {
        let progress = Progress::new(&mut report);
        let baked = Self::bake_reporting(mesh, &progress)?;
        progress.finish();
        Ok(baked)
    }

    /// Bakes many meshes at once, and tells `report` the share of their triangles that is done.
    /// Calls come from any of the pool's threads, and so a little out of order.
    ///
    /// # Errors
    /// As for [`bake`](Self::bake).
    pub fn bake_all(
        meshes: &[ModelMesh],
        report: impl Fn(f64) + Sync,
    ) -> Result<Vec<Self>, BakeError> {
        let total: usize = meshes.iter().map(|entry| entry.mesh.triangle_count()).sum();
        let all_done = AtomicUsize::new(0);
        let bake = |ModelMesh { mesh, .. }: &ModelMesh| {
            let mut counted = 0;
            Self::bake_with_progress(mesh, |share| {
                let done = (f64::from(share) * mesh.triangle_count() as f64) as usize;
                let more = done - std::mem::replace(&mut counted, done);
                report((all_done.fetch_add(more, Relaxed) + more) as f64 / total.max(1) as f64);
            })
        };
        meshes.par_iter().map(bake).collect()
    }

    fn bake_reporting(mesh: &Mesh, progress: &Progress) -> Result<Self, BakeError> {
        mesh.validate()?;
        let longest = mesh.positions.len().max(mesh.indices.len());
        if longest >= u32::MAX as usize {
            return Err(BakeError::TooLarge(longest));
        }

        let mut source = Source::new(mesh, progress);
        let motion = source.motion.take().map(Arc::new);
        let (triangles, dropped_triangles) = (source.regions.total() as u64, source.dropped);

        #[cfg(feature = "bake")]
        let mut groups = if mesh.dynamic {
            encode::roots(source, progress)
        } else {
            lod::build(source, motion.as_ref(), progress)
        };
        #[cfg(not(feature = "bake"))]
        let mut groups = encode::roots(source, progress);

        turning::flag(mesh, &mut groups);
        let baked = pages::lay_out(groups);
        Ok(Self {
            deformation: motion.map(|motion| Arc::unwrap_or_clone(motion).finish(&baked)),
            triangles,
            dropped_triangles,
            ..baked
        })
    }
}
