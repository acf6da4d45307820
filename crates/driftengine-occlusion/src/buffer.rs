//! The buffer, and filling it.

use glam::{Mat4, UVec2};

use crate::{
    Aabb, DepthConvention, OccluderMesh, OcclusionError, draw_box::draw_box,
    draw_mesh::MeshRasteriser, levels::Levels, view::View,
};

/// The longest side that a buffer may have, in texels.
pub const MAX_SIDE: u32 = 8192;

/// A small depth buffer of occluders. Keep one for each camera, and reuse it.
///
/// Queries take `&self`, so threads can share a finished buffer.
#[derive(Clone, Debug)]
pub struct OcclusionBuffer {
    pub(crate) levels: Levels,
    /// The camera, once its frame is finished.
    pub(crate) view: Option<View>,
    meshes: MeshRasteriser,
    occluder_count: usize,
}

impl OcclusionBuffer {
    /// An empty buffer. It spans the whole frame whatever its size, so its shape need not match the
    /// picture's. A quarter of the picture's width and height is a good start.
    ///
    /// # Errors
    /// If a side is 0 or above [`MAX_SIDE`].
    pub fn new(size: UVec2) -> Result<Self, OcclusionError> {
        if size.min_element() == 0 || size.max_element() > MAX_SIDE {
            return Err(OcclusionError::Size(size));
        }
        let meshes = MeshRasteriser::default();
        Ok(Self { levels: Levels::new(size), view: None, meshes, occluder_count: 0 })
    }

    /// Changes the size and empties the buffer. With the size it already has, nothing is allocated.
    ///
    /// # Errors
    /// As [`new`](Self::new). The buffer is then unchanged.
    pub fn resize(&mut self, size: UVec2) -> Result<(), OcclusionError> {
        if size == self.size() {
            self.clear();
        } else {
            *self = Self::new(size)?;
        }
        Ok(())
    }

    /// The size in texels.
    pub fn size(&self) -> UVec2 {
        self.levels.size()
    }

    /// How many occluders the latest frame accepted, in view or not. A mesh counts as one.
    pub fn occluder_count(&self) -> usize {
        self.occluder_count
    }

    /// The rows from the top, for a debug view. A texel is the reversed depth behind which all of
    /// it is hidden, or 0.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f32]> {
        (0..self.size().y as usize).map(|y| self.levels.row(y))
    }

    /// Empties the buffer and starts a frame, seen through any perspective or orthographic
    /// view-projection.
    ///
    /// # Errors
    /// If the matrix is singular or not finite. The buffer is then empty.
    pub fn begin(
        &mut self,
        clip_from_world: Mat4,
        convention: DepthConvention,
    ) -> Result<Frame<'_>, OcclusionError> {
        self.clear();
        let view = View::new(clip_from_world, convention, self.size())?;
        Ok(Frame { buffer: self, view })
    }

    fn clear(&mut self) {
        self.levels.clear();
        self.view = None;
        self.occluder_count = 0;
    }
}

/// A buffer that is taking occluders, in any order.
///
/// An occluder hides with the surface that faces the camera and lies beyond the near plane, as it
/// would when rendered. So a box hides nothing from a camera inside it.
#[derive(Debug)]
#[must_use = "the buffer hides nothing until the frame is finished"]
pub struct Frame<'a> {
    buffer: &'a mut OcclusionBuffer,
    view: View,
}

impl Frame<'_> {
    /// Adds a box that lies wholly within solid, opaque geometry. `model` may mirror, shear or
    /// flatten it.
    ///
    /// # Errors
    /// If `model` is not finite and affine, `bounds` are inverted or not finite, or the box reaches
    /// past [`MAX_COORDINATE`](crate::MAX_COORDINATE). The frame can go on without it.
    pub fn add_box(&mut self, model: Mat4, bounds: Aabb) -> Result<(), OcclusionError> {
        if let Some(placement) = self.view.place(model, bounds, self.buffer.size())? {
            draw_box(&mut self.buffer.levels, &placement);
        }
        self.buffer.occluder_count += 1;
        Ok(())
    }

    /// Adds a mesh that lies on or within opaque geometry.
    ///
    /// # Errors
    /// As [`add_box`](Self::add_box).
    pub fn add_mesh(&mut self, model: Mat4, mesh: &OccluderMesh) -> Result<(), OcclusionError> {
        if let Some(placement) = self.view.place(model, mesh.bounds, self.buffer.size())? {
            self.buffer.meshes.draw(&mut self.buffer.levels, mesh, &placement);
        }
        self.buffer.occluder_count += 1;
        Ok(())
    }

    /// Makes the buffer ready for queries.
    pub fn finish(self) {
        self.buffer.levels.reduce();
        self.buffer.view = Some(self.view);
    }
}
