//! Triangle meshes, prepared for occluding.

use std::collections::HashMap;

use glam::Vec3;

use crate::{Aabb, OcclusionError};

/// Which sides of a mesh's triangles hide what is behind them. Match what your renderer draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sides {
    /// The side from which the vertices run counter-clockwise in local space, as in glTF. A
    /// mirroring model matrix does not turn the mesh inside out.
    Front,
    /// Both sides.
    Both,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Triangle {
    pub vertices: [u32; 3],
    /// The triangle that runs the other way along the edge from each vertex to the next.
    pub neighbours: [Option<usize>; 3],
}

/// An opaque triangle mesh that knows its neighbours, so that it occludes without cracks. Build it
/// once and draw it in any frame, under any matrix. It need not be closed, convex or manifold.
#[derive(Clone, Debug)]
pub struct OccluderMesh {
    pub(crate) positions: Vec<Vec3>,
    pub(crate) triangles: Vec<Triangle>,
    pub(crate) bounds: Aabb,
    pub(crate) sides: Sides,
}

impl OccluderMesh {
    /// Prepares a triangle list. Vertices at equal positions are joined.
    ///
    /// # Errors
    /// If a position is not finite, an index is out of range, or the last triangle is incomplete.
    pub fn new(positions: &[Vec3], indices: &[u32], sides: Sides) -> Result<Self, OcclusionError> {
        if let Some(index) = positions.iter().position(|position| !position.is_finite()) {
            return Err(OcclusionError::Position(index));
        }
        if let Some(&index) = indices.iter().find(|&&index| index as usize >= positions.len()) {
            return Err(OcclusionError::Index { index, positions: positions.len() });
        }
        let (triples, []) = indices.as_chunks::<3>() else {
            return Err(OcclusionError::IndexCount(indices.len()));
        };

        let (mut welded, mut known) = (Vec::new(), HashMap::new());
        let mut weld = |index: u32| {
            // Adding zero turns -0 into +0.
            let position = positions[index as usize] + 0.0;
            *known.entry(position.to_array().map(f32::to_bits)).or_insert_with(|| {
                welded.push(position);
                welded.len() as u32 - 1
            })
        };
        let mut triangles: Vec<_> = triples
            .iter()
            .map(|triple| triple.map(&mut weld))
            .filter(|[a, b, c]| a != b && b != c && c != a)
            .map(|vertices| Triangle { vertices, neighbours: [None; 3] })
            .collect();
        link(&mut triangles);

        let bound = |pick| welded.iter().copied().reduce(pick).unwrap_or_default();
        let bounds = Aabb::new(bound(Vec3::min as fn(_, _) -> _), bound(Vec3::max));
        Ok(Self { positions: welded, triangles, bounds, sides })
    }
}

/// Pairs each edge with at most one that runs the other way.
fn link(triangles: &mut [Triangle]) {
    let mut unpaired = HashMap::<_, (usize, usize)>::new();
    for index in 0..triangles.len() {
        let vertices = triangles[index].vertices;
        for side in 0..3 {
            let (from, to) = (vertices[side], vertices[(side + 1) % 3]);
            if let Some((other, other_side)) = unpaired.remove(&(to, from)) {
                triangles[index].neighbours[side] = Some(other);
                triangles[other].neighbours[other_side] = Some(index);
            } else {
                unpaired.insert((from, to), (index, side));
            }
        }
    }
}
