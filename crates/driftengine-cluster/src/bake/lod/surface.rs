//! A group's clusters as one mesh that can be edited.

use std::sync::Arc;

use glam::Vec3A;

use super::Part;
use super::distance::area_vector;
use super::layer::Layer;
use super::look::Look;
use crate::bake::bins::counting_sort;
use crate::bake::column::Kind;
use crate::bake::motion::Motion;
use crate::bake::weld::Numbering;
use crate::branchless::{greatest, push_if};
use crate::codec::WHITE;
use crate::layout::{MAX_GROUP_CLUSTERS, MAX_STEPS, MAX_TRIANGLES};

/// Ends a linked list.
pub(super) const NONE: u32 = u32::MAX;

/// A position that triangles share.
pub(super) struct Point {
    /// Always on the grid.
    pub position: Vec3A,
    /// The source vertex that it moves like.
    pub id: u32,
    /// Whether a cluster outside the group uses it, so that it may not move.
    pub locked: bool,
    /// How far it may lie from the source.
    pub stray: f32,
    /// Where its corners start in [`Surface::fans`].
    first_corner: u32,
    corner_count: u16,
}

/// The attributes that some corners at one point share.
pub(super) struct Wedge {
    pub look: Look,
    /// Where it is, if any living face uses it.
    pub point: u32,
    /// Whether it began at a locked point, so that shading stays continuous with the neighbours.
    pub fixed: bool,
}

pub(super) struct Face {
    pub points: [u32; 3],
    pub wedges: [u32; 3],
    pub slot: u16,
    pub alive: bool,
    pub first_witness: u32,
}

/// A sample of the source, held by a face near it. Error is measured against these, so it does
/// not pile up from level to level.
#[repr(align(64))]
pub(super) struct Witness {
    pub position: Vec3A,
    pub look: Look,
    /// The source area that it stands for.
    pub area: f32,
    /// With its strain, in a mesh that moves.
    pub squared_distance: f32,
    /// A source vertex that moves as it does, or [`NONE`].
    pub source: u32,
    pub next: u32,
}

/// A face and one of its three corners.
#[derive(Clone, Copy, Default)]
pub(super) struct Corner(u16);

// Sixteen bits number any of a group's corners, and so any of its points.
const _: () = assert!(4 * MAX_GROUP_CLUSTERS * MAX_TRIANGLES <= 1 << 16);

impl Corner {
    pub fn new(face: usize, index: usize) -> Self {
        Self((4 * face + index) as u16)
    }

    pub fn face(self) -> usize {
        self.0 as usize / 4
    }

    pub fn index(self) -> usize {
        self.0 as usize % 4
    }
}

/// A witness, and which of some faces holds it.
#[derive(Clone, Copy)]
pub(super) struct Holding {
    pub witness: u32,
    pub holder: u32,
}

#[derive(Default)]
pub(super) struct Surface {
    pub points: Vec<Point>,
    pub wedges: Vec<Wedge>,
    pub faces: Vec<Face>,
    pub witnesses: Vec<Witness>,
    /// One for each of the mesh's columns, except its rows.
    pub layers: Vec<Layer>,
    pub motion: Option<Arc<Motion>>,
    /// The farthest that any collapse so far has put the middle of an edge, at rest or in a pose.
    pub worst_edge: f32,
    /// The greatest distance that any of them was measured at.
    pub worst_collapse: f32,
    /// The faces that are alive.
    pub face_count: usize,
    /// Whether any wedge or witness is not white.
    pub is_tinted: bool,
    /// The corners of each point, side by side. A point that changes gets a new stretch.
    fans: Vec<Corner>,
}

impl Surface {
    /// Welds `parts` together. `is_shared` says whether a point is also used outside them.
    pub fn new(
        parts: &[Part],
        mesh_size: f32,
        motion: Option<Arc<Motion>>,
        is_shared: impl Fn(u32) -> bool,
    ) -> Self {
        let vertices: usize = parts.iter().map(|part| part.patch.vertices.len()).sum();
        let faces = parts.iter().map(|part| part.patch.triangles.len()).sum();
        let mut surface = Self {
            points: Vec::with_capacity(vertices),
            wedges: Vec::with_capacity(vertices),
            faces: Vec::with_capacity(faces),
            motion,
            face_count: faces,
            ..Self::default()
        };
        surface.weld(parts, vertices);
        for point in &mut surface.points {
            point.locked = is_shared(point.id);
        }
        for wedge in &mut surface.wedges {
            wedge.fixed = surface.points[wedge.point as usize].locked;
        }
        surface.link_corners();
        surface.add_witnesses(parts, mesh_size);
        let columns = parts.iter().take(1).flat_map(|part| &part.patch.columns);
        let columns = 0..columns.filter(|column| column.kind != Kind::Rows).count();
        surface.layers = columns.map(|at| Layer::new(&surface, parts, at, mesh_size)).collect();
        surface
    }

    fn weld(&mut self, parts: &[Part], vertices: usize) {
        let mut points = Numbering::new(vertices);
        // Most points have one wedge, which is found without a search.
        let mut first_wedges = Vec::with_capacity(vertices);
        let (mut others, mut other_wedges) = (Numbering::new(vertices), Vec::new());
        let mut welded = Vec::new();
        for Part { patch, strays, .. } in parts {
            welded.clear();
            for (index, vertex) in patch.vertices.iter().enumerate() {
                let point = points.number(vertex.point, vertex.point);
                let (key, new) =
                    ((vertex.normal, vertex.color, patch.slot), self.wedges.len() as u32);
                if point as usize == self.points.len() {
                    first_wedges.push((key, new));
                    self.points.push(Point {
                        position: vertex.position.as_vec3a(),
                        id: vertex.point,
                        locked: false,
                        stray: strays.get(index).copied().unwrap_or(0.0),
                        first_corner: 0,
                        corner_count: 0,
                    });
                }
                let (first_key, mut wedge) = first_wedges[point as usize];
                if key != first_key {
                    let other = others.number(point ^ vertex.normal << 12, (point, key)) as usize;
                    other_wedges.resize(others.keys.len(), new);
                    wedge = other_wedges[other];
                }
                if wedge == new {
                    let look = Look::decode(vertex.normal, vertex.color);
                    self.is_tinted |= vertex.color != WHITE;
                    self.wedges.push(Wedge { look, point, fixed: false });
                }
                welded.push((point, wedge));
            }
            self.faces.extend(patch.triangles.iter().map(|&[a, b, c]| {
                let [a, b, c] = [welded[a as usize], welded[b as usize], welded[c as usize]];
                let (points, wedges) = ([a.0, b.0, c.0], [a.1, b.1, c.1]);
                Face { points, wedges, slot: patch.slot, alive: true, first_witness: NONE }
            }));
        }
    }

    fn link_corners(&mut self) {
        let corners = self.faces.iter().enumerate().flat_map(|(face, Face { points, .. })| {
            let corner = |index: usize| (points[index], Corner::new(face, index));
            [corner(0), corner(1), corner(2)]
        });
        let starts;
        (self.fans, starts) = counting_sort(corners, self.points.len());
        for (point, ends) in self.points.iter_mut().zip(starts.windows(2)) {
            (point.first_corner, point.corner_count) = (ends[0], (ends[1] - ends[0]) as u16);
        }
    }

    /// The corners at a point, with some of faces that have since been removed.
    #[inline]
    pub fn fan(&self, point: u32) -> &[Corner] {
        let Point { first_corner, corner_count, .. } = self.points[point as usize];
        &self.fans[first_corner as usize..][..corner_count.into()]
    }

    /// The corners of the living faces at a point.
    pub fn corners(&self, point: u32) -> impl Iterator<Item = Corner> {
        self.fan(point).iter().copied().filter(|corner| self.faces[corner.face()].alive)
    }

    /// Makes `corners` the only ones at `point`. Their faces must name it already.
    #[inline]
    pub fn set_corners(&mut self, point: u32, corners: &[Corner]) {
        let point = &mut self.points[point as usize];
        (point.first_corner, point.corner_count) = (self.fans.len() as u32, corners.len() as u16);
        self.fans.extend_from_slice(corners);
    }

    #[inline]
    pub fn point(&self, corner: Corner) -> u32 {
        self.faces[corner.face()].points[corner.index()]
    }

    /// The points that follow and precede a corner in its face.
    #[inline]
    pub fn neighbours(&self, corner: Corner) -> [u32; 2] {
        let points = &self.faces[corner.face()].points;
        [points[[1, 2, 0, 0][corner.index()]], points[[2, 0, 1, 0][corner.index()]]]
    }

    /// Which of a face's corners is at one of its points.
    #[inline]
    pub fn index_of(&self, face: usize, point: u32) -> usize {
        let [_, b, c] = self.faces[face].points;
        usize::from(b == point) + 2 * usize::from(c == point)
    }

    #[inline]
    pub fn wedge(&self, corner: Corner) -> u32 {
        self.faces[corner.face()].wedges[corner.index()]
    }

    #[inline]
    pub fn position(&self, point: u32) -> Vec3A {
        self.points[point as usize].position
    }

    #[inline]
    pub fn triangle(&self, face: usize) -> [Vec3A; 3] {
        let [a, b, c] = self.faces[face].points;
        [self.position(a), self.position(b), self.position(c)]
    }

    #[inline]
    pub fn area(&self, face: usize) -> f32 {
        area_vector(self.triangle(face)).length()
    }

    #[inline]
    pub fn looks(&self, face: usize) -> [Look; 3] {
        let [a, b, c] = self.faces[face].wedges;
        let look = |wedge: u32| self.wedges[wedge as usize].look;
        [look(a), look(b), look(c)]
    }

    pub fn living_faces(&self) -> Vec<usize> {
        let mut living = Vec::with_capacity(self.face_count + 1);
        (self.faces.iter().enumerate()).for_each(|(at, face)| push_if(&mut living, at, face.alive));
        living
    }

    /// Its witnesses must be given to other faces.
    pub fn remove_face(&mut self, face: usize) {
        self.faces[face].alive = false;
        self.face_count -= 1;
    }

    /// The numbers of a face's witnesses.
    pub fn held_by(&self, face: usize) -> impl Iterator<Item = usize> {
        let mut next = self.faces[face].first_witness;
        std::iter::from_fn(move || {
            let witness = next as usize;
            next = self.witnesses.get(witness)?.next;
            Some(witness)
        })
    }

    /// Replaces `held` with the witnesses of some `faces`. Their lists are walked side by side, so
    /// that reads overlap and no branch depends on a list's length.
    #[inline]
    pub fn list_witnesses(&self, faces: impl Iterator<Item = usize>, held: &mut Vec<Holding>) {
        held.clear();
        faces.enumerate().for_each(|(holder, face)| {
            let witness = self.faces[face].first_witness;
            push_if(held, Holding { witness, holder: holder as u32 }, witness != NONE);
        });
        let mut walked = 0;
        while let Some(&Holding { witness, holder }) = held.get(walked) {
            let witness = self.witnesses[witness as usize].next;
            push_if(held, Holding { witness, holder }, witness != NONE);
            walked += 1;
        }
    }

    /// Links a witness to a face. The list that held it before must have been abandoned.
    #[inline]
    pub fn hold(&mut self, face: usize, witness: usize, squared_distance: f32) {
        let next = std::mem::replace(&mut self.faces[face].first_witness, witness as u32);
        self.witnesses[witness].next = next;
        self.witnesses[witness].squared_distance = squared_distance;
    }

    /// Of the two faces on an edge, only one runs along it upwards. So this has each edge once,
    /// except those that are open and run downwards.
    pub fn upward_edges(&self) -> Vec<[u32; 2]> {
        let (mut edges, mut count) = (vec![[0; 2]; 2 * self.faces.len() + 1], 0);
        for &Face { points: [a, b, c], .. } in &self.faces {
            for edge @ [from, to] in [[a, b], [b, c], [c, a]] {
                edges[count] = edge;
                count += usize::from(from < to);
            }
        }
        edges.truncate(count);
        edges
    }

    /// Refits the layers, and gives the largest of their errors.
    pub fn refit_layers(&mut self) -> f32 {
        let mut layers = std::mem::take(&mut self.layers);
        layers.iter_mut().for_each(|layer| layer.refit(self));
        self.layers = layers;
        self.layers.iter().map(|layer| layer.error(self)).fold(0.0, f32::max)
    }

    /// The root mean square of the source's distance from the surface.
    pub fn typical_deviation(&self) -> f32 {
        let squared: f32 = self.witnesses.iter().map(|witness| witness.squared_distance).sum();
        (squared / self.witnesses.len().max(1) as f32).sqrt()
    }

    /// The farthest that the source lies from the surface, or a point from the source. What
    /// collapses did is known only at samples, and counts `margin` times over.
    pub fn deviation(&self, margin: f32) -> f32 {
        let squares = self.witnesses.iter().map(|witness| witness.squared_distance);
        let in_use = self.living_faces().into_iter().flat_map(|face| self.faces[face].points);
        let stray = greatest(in_use.map(|point| self.points[point as usize].stray));
        let measured = greatest(squares).sqrt().max(stray).max(self.worst_edge);
        measured.max(margin * measured.min(self.worst_collapse))
    }
}

#[inline]
pub(super) fn on_grid(position: Vec3A) -> Vec3A {
    let limit = Vec3A::splat(MAX_STEPS as f32);
    position.round().min(limit).max(-limit)
}
