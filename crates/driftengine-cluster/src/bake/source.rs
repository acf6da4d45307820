//! The caller's mesh, cleaned, quantised and welded.

use driftengine_model::{Mesh, is_drawable};
use glam::{IVec3, Vec3};
use rayon::prelude::*;

use super::column::Column;
use super::grid::Grid;
use super::motion::Motion;
use super::normals;
use super::patch::{Patch, TASK, Vertex};
use super::split::{Triangles, split};
use super::weld::{hash, weld};
use crate::codec::{WHITE, encode_color, encode_normal, given_normal};

pub(super) struct Source<'a> {
    pub mesh: &'a Mesh,
    pub grid: Grid,
    /// How many triangles were bad before any rounding.
    pub dropped: u64,
    /// The triangles that are neither bad nor smaller than the grid.
    pub kept: Vec<u32>,
    /// For each vertex, its [`Vertex::point`].
    pub points: Vec<u32>,
    pub motion: Option<Motion>,
    positions: Vec<IVec3>,
    columns: Vec<Column>,
    /// For each corner; empty if the mesh's own normals or those of its faces are enough.
    smooth_normals: Vec<u32>,
}

impl<'a> Source<'a> {
    pub fn new(mesh: &'a Mesh) -> Self {
        let corners = |triangle| indices(mesh, triangle).map(|vertex| mesh.positions[vertex]);
        let mut columns = Column::all_of(mesh);
        let mut motion = Motion::new(mesh, &columns);
        let class = |vertex: usize| motion.as_ref().map_or(0, |motion| motion.classes[vertex]);
        // Corners that meet at rest may part in a pose.
        let can_open = |triangle| {
            let key = |vertex: usize| (mesh.positions[vertex], class(vertex));
            mesh.dynamic || distinct(indices(mesh, triangle).map(key))
        };
        let all = (0..(mesh.indices.len() / 3) as u32).into_par_iter().with_min_len(TASK);
        let usable: Vec<u32> = all
            .filter(|&triangle| corners(triangle).into_iter().all(is_drawable))
            .filter(|&triangle| can_open(triangle))
            .collect();

        let dropped = (mesh.triangle_count() - usable.len()) as u64;

        let grid = Grid::fit(&usable, corners);
        let vertices = mesh.positions.par_iter().with_min_len(TASK);
        let positions: Vec<IVec3> = vertices.map(|&position| grid.quantize(position)).collect();
        let key = |at: u32| positions[at as usize].as_uvec3().extend(class(at as usize));
        let points = weld(positions.len(), |at| hash(key(at).to_array()), |a, b| key(a) == key(b));

        // Three distinct corners on a line stay: such a triangle seals a T-junction.
        let kept: Vec<u32> = (usable.into_par_iter().with_min_len(TASK))
            .filter(|&triangle| {
                mesh.dynamic || distinct(indices(mesh, triangle).map(|vertex| points[vertex]))
            })
            .collect();

        if let Some(motion) = &mut motion {
            motion.measure(mesh, &kept, grid);
            columns.extend(motion.has_rows().then(|| motion.rows(&points)));
        }
        let smooth_normals = Vec::new();
        let mut source =
            Self { mesh, grid, dropped, kept, points, motion, positions, columns, smooth_normals };
        let lacks_normals = mesh.normals.as_ref().is_none_or(|normals| {
            normals.par_iter().with_min_len(TASK).any(|&normal| given_normal(normal).is_none())
        });
        if lacks_normals && !mesh.flat_shaded {
            source.smooth_normals = normals::smooth(&source);
        }
        source
    }

    /// The clusters of full detail.
    pub fn into_patches(mut self) -> Vec<Patch> {
        let kept = std::mem::take(&mut self.kept);
        split(&self, kept)
    }

    /// A vertex's position in steps before rounding, which gives better normals.
    pub fn exact_position(&self, vertex: usize) -> Vec3 {
        self.grid.in_steps(self.mesh.positions[vertex])
    }

    fn generated_normal(&self, triangle: u32, corner: usize) -> u32 {
        if self.mesh.flat_shaded {
            let [a, b, c] = indices(self.mesh, triangle).map(|vertex| self.exact_position(vertex));
            encode_normal((b - a).cross(c - a))
        } else {
            self.smooth_normals[3 * triangle as usize + corner]
        }
    }
}

impl Triangles for Source<'_> {
    type Cluster = Patch;

    fn positions(&self, triangle: u32) -> [IVec3; 3] {
        indices(self.mesh, triangle).map(|vertex| self.positions[vertex])
    }

    fn vertices(&self, triangle: u32) -> [Vertex; 3] {
        let Mesh { normals, colors, .. } = self.mesh;
        let indices = indices(self.mesh, triangle);
        std::array::from_fn(|corner| {
            let vertex = indices[corner];
            let given = normals.as_ref().and_then(|normals| given_normal(normals[vertex]));
            Vertex {
                position: self.positions[vertex],
                point: self.points[vertex],
                normal: given
                    .map_or_else(|| self.generated_normal(triangle, corner), encode_normal),
                color: colors.as_ref().map_or(WHITE, |colors| encode_color(colors[vertex])),
            }
        })
    }

    fn columns(&self) -> &[Column] {
        &self.columns
    }

    fn rows(&self, triangle: u32) -> [u32; 3] {
        self.mesh.indices.as_chunks().0[triangle as usize]
    }

    fn slot(&self, triangle: u32) -> u16 {
        self.mesh.material_slots.as_ref().map_or(0, |slots| slots[triangle as usize])
    }

    fn finish(&self, patch: Patch, _: impl Iterator<Item = u32>) -> Patch {
        patch
    }
}

pub(super) fn indices(mesh: &Mesh, triangle: u32) -> [usize; 3] {
    mesh.indices.as_chunks::<3>().0[triangle as usize].map(|index| index as usize)
}

fn distinct<T: PartialEq>([a, b, c]: [T; 3]) -> bool {
    a != b && b != c && c != a
}
