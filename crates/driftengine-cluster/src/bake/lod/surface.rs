//! A group's clusters as one mesh that can be edited.

use std::sync::Arc;

use glam::{Vec3, Vec3A};

use super::Part;
use super::distance::area_vector;
use super::layer::Layer;
use super::look::Look;
use crate::bake::column::Kind;
use crate::bake::motion::Motion;
use crate::bake::patch::Vertex;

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
    first_corner: u32,
}

/// The attributes that some corners at one point share.
pub(super) struct Wedge {
    pub look: Look,
    /// Whether it began at a locked point, so that shading stays continuous with the neighbours.
    pub fixed: bool,
}

pub(super) struct Face {
    pub points: [u32; 3],
    pub wedges: [u32; 3],
    pub slot: u16,
    pub alive: bool,
    pub first_witness: u32,
    /// For each corner, the next one at its point.
    next_corners: [u32; 3],
}

/// A sample of the source, held by a face near it. Error is measured against these, so it does
/// not pile up from level to level.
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
#[derive(Clone, Copy)]
pub(super) struct Corner(u32);

impl Corner {
    pub fn face(self) -> usize {
        self.0 as usize / 4
    }

    pub fn index(self) -> usize {
        self.0 as usize % 4
    }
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
    /// Of the collapses so far.
    pub worst_edge_strain: f32,
    /// The faces that are alive.
    pub face_count: usize,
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
            witnesses: Vec::new(),
            layers: Vec::new(),
            motion,
            worst_edge_strain: 0.0,
            face_count: faces,
        };
        let mut points = Numbering::new(vertices);
        let mut wedges = Numbering::new(vertices);
        for Part { patch, strays, .. } in parts {
            let weld = |(index, vertex): (usize, &Vertex)| {
                let point = points.number(vertex.point, vertex.point, || {
                    surface.points.push(Point {
                        position: vertex.position.as_vec3a(),
                        id: vertex.point,
                        locked: is_shared(vertex.point),
                        stray: strays.get(index).copied().unwrap_or(0.0),
                        first_corner: NONE,
                    });
                });
                let key = (point, vertex.normal, vertex.color, patch.slot);
                let wedge = wedges.number(point ^ vertex.normal << 12, key, || {
                    let fixed = surface.points[point as usize].locked;
                    surface
                        .wedges
                        .push(Wedge { look: Look::decode(vertex.normal, vertex.color), fixed });
                });
                (point, wedge)
            };
            let welded: Vec<(u32, u32)> = patch.vertices.iter().enumerate().map(weld).collect();
            for corners in &patch.triangles {
                let [a, b, c] = [0, 1, 2].map(|index| welded[usize::from(corners[index])]);
                surface.add_face([a.0, b.0, c.0], [a.1, b.1, c.1], patch.slot);
            }
        }
        surface.add_witnesses(parts, mesh_size);
        let columns = parts.iter().take(1).flat_map(|part| &part.patch.columns);
        let columns = 0..columns.filter(|column| column.kind != Kind::Rows).count();
        surface.layers = columns.map(|at| Layer::new(&surface, parts, at, mesh_size)).collect();
        surface
    }

    fn add_face(&mut self, points: [u32; 3], wedges: [u32; 3], slot: u16) {
        let face = self.faces.len() as u32;
        let mut next_corners = [4 * face, 4 * face + 1, 4 * face + 2];
        for (next, point) in next_corners.iter_mut().zip(points) {
            std::mem::swap(next, &mut self.points[point as usize].first_corner);
        }
        self.faces.push(Face {
            points,
            wedges,
            slot,
            alive: true,
            first_witness: NONE,
            next_corners,
        });
    }

    /// The corners of the living faces at a point.
    pub fn corners(&self, point: u32) -> impl Iterator<Item = Corner> {
        let mut next = self.points[point as usize].first_corner;
        std::iter::from_fn(move || {
            while next != NONE {
                let corner = Corner(next);
                let face = &self.faces[corner.face()];
                next = face.next_corners[corner.index()];
                if face.alive {
                    return Some(corner);
                }
            }
            None
        })
    }

    /// Makes `corners` the only ones at `point`.
    pub fn set_corners(&mut self, point: u32, corners: &[Corner]) {
        let mut next = NONE;
        for &corner in corners {
            let face = &mut self.faces[corner.face()];
            face.points[corner.index()] = point;
            face.next_corners[corner.index()] = std::mem::replace(&mut next, corner.0);
        }
        self.points[point as usize].first_corner = next;
    }

    /// The points that follow and precede a corner in its face.
    pub fn neighbours(&self, corner: Corner) -> [u32; 2] {
        let [a, b, c] = self.faces[corner.face()].points;
        let ring = [a, b, c, a, b, c];
        [ring[corner.index() + 1], ring[corner.index() + 2]]
    }

    /// Which of a face's corners is at one of its points.
    pub fn index_of(&self, face: usize, point: u32) -> usize {
        let [_, b, c] = self.faces[face].points;
        usize::from(b == point) + 2 * usize::from(c == point)
    }

    pub fn wedge(&self, corner: Corner) -> u32 {
        self.faces[corner.face()].wedges[corner.index()]
    }

    pub fn position(&self, point: u32) -> Vec3A {
        self.points[point as usize].position
    }

    pub fn triangle(&self, face: usize) -> [Vec3A; 3] {
        let [a, b, c] = self.faces[face].points;
        [self.position(a), self.position(b), self.position(c)]
    }

    pub fn area(&self, face: usize) -> f32 {
        area_vector(self.triangle(face)).length()
    }

    pub fn looks(&self, face: usize) -> [Look; 3] {
        let [a, b, c] = self.faces[face].wedges;
        let look = |wedge: u32| self.wedges[wedge as usize].look;
        [look(a), look(b), look(c)]
    }

    pub fn living_faces(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.faces.len()).filter(|&face| self.faces[face].alive)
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

    pub fn witnesses_of(&self, face: usize) -> impl Iterator<Item = &Witness> {
        self.held_by(face).map(|witness| &self.witnesses[witness])
    }

    /// Links a witness to a face. The list that held it before must have been abandoned.
    pub fn hold(&mut self, face: usize, witness: usize, squared_distance: f32) {
        let next = std::mem::replace(&mut self.faces[face].first_witness, witness as u32);
        self.witnesses[witness].next = next;
        self.witnesses[witness].squared_distance = squared_distance;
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

    /// The farthest that the source lies from the surface, or a point from the source.
    pub fn deviation(&self) -> f32 {
        let squared =
            self.witnesses.iter().map(|witness| witness.squared_distance).fold(0.0, f32::max);
        let in_use =
            (0..).zip(&self.points).filter(|&(point, _)| self.corners(point).next().is_some());
        in_use
            .map(|(_, point)| point.stray)
            .fold(squared.sqrt().max(self.worst_edge_strain), f32::max)
    }
}

pub(super) fn on_grid(position: Vec3A) -> Vec3A {
    let limit = Vec3::splat(crate::bake::grid::MAX_STEPS as f32).into();
    position.round().min(limit).max(-limit)
}

/// Numbers keys in the order of their first appearance.
pub(super) struct Numbering<K> {
    table: Vec<u32>,
    keys: Vec<K>,
}

impl<K: PartialEq> Numbering<K> {
    pub fn new(most: usize) -> Self {
        Self { table: vec![NONE; (2 * most).next_power_of_two()], keys: Vec::with_capacity(most) }
    }

    pub fn number(&mut self, hash: u32, key: K, on_new: impl FnOnce()) -> u32 {
        let size = self.table.len();
        let mut at = ((u64::from(hash.wrapping_mul(0x9e37_79b1)) * size as u64) >> 32) as usize;
        while self.keys.get(self.table[at] as usize).is_some_and(|held| *held != key) {
            at = (at + 1) & (size - 1);
        }
        if self.table[at] == NONE {
            self.table[at] = self.keys.len() as u32;
            self.keys.push(key);
            on_new();
        }
        self.table[at]
    }
}
