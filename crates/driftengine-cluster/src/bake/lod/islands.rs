//! Small separate pieces, such as leaves. No collapse can remove one, and simply dropping some
//! would thin the picture, so neighbours fuse into one piece with the area of both.

use glam::{Vec3, Vec3A};

use super::look::Look;
use super::nearest::{Hit, Nearest};
use super::surface::{Holding, NONE, Surface, on_grid};
use crate::bake::forest::Forest;
use crate::branchless::{least, push_if};
use crate::layout::MAX_STEPS;

/// Only pieces of this many faces or fewer are fused or resized. They are nearly convex, so what
/// they cover on screen follows their area.
const FEW_FACES: usize = 16;
/// A piece this many square tolerances in area can take in a speck without growing.
const GROUND_AREA: f32 = 32.0;
const TOLERANCE_GROWTH: f32 = 1.09;

/// A connected piece of a surface.
struct Island {
    faces: Vec<usize>,
    /// What it should have: its own before this level, and that of the pieces it took in.
    area: f32,
    locked: bool,
}

/// An island that may be moved, as it is now.
#[derive(Clone, Copy)]
struct Shape {
    island: usize,
    center: Vec3A,
    radius: f32,
    area: f32,
}

/// A shape moved and resized, and what that would do to some witnesses.
struct Placement {
    /// Each point, its new position and its stray.
    points: Vec<(u32, Vec3A, f32)>,
    /// Each witness, its new face and its squared distance.
    witnesses: Vec<(usize, usize, f32)>,
    error: f32,
    /// The centre before and after, and the scale.
    motion: (Vec3A, Vec3A, f32),
}

/// What working out a placement needs, kept from one to the next.
#[derive(Default)]
struct Room {
    nearest: Nearest,
    triangles: Vec<[Vec3A; 3]>,
    held: Vec<Holding>,
    hits: Vec<Hit>,
}

#[derive(Default)]
pub(super) struct Islands {
    room: Room,
    islands: Vec<Island>,
    next_tolerance: f32,
}

impl Islands {
    pub fn find(surface: &Surface) -> Self {
        if is_all_anchored(surface) {
            return Self::default();
        }
        let mut forest = Forest::new(surface.points.len());
        for [a, b, c] in surface.faces.iter().map(|face| face.points.map(|point| point as usize)) {
            forest.join(a, b);
            forest.join(a, c);
        }
        let mut numbers = vec![None; surface.points.len()];
        let mut islands = Vec::new();
        for (index, face) in surface.faces.iter().enumerate() {
            let number =
                *numbers[forest.root(face.points[0] as usize)].get_or_insert(islands.len());
            if number == islands.len() {
                islands.push(Island { faces: Vec::new(), area: 0.0, locked: false });
            }
            let island = &mut islands[number];
            island.faces.push(index);
            island.area += surface.area(index);
            island.locked |= face.points.iter().any(|&point| surface.points[point as usize].locked);
        }
        let areas = islands.iter().filter(|island| !island.locked).map(|island| island.area);
        let next_tolerance = (0.25 * areas.fold(f32::INFINITY, f32::min).sqrt()).max(1.0);
        Self { islands, next_tolerance, room: Room::default() }
    }

    /// The tolerance at which [`Self::thin`] is next worth calling, if any is.
    pub fn next_tolerance(&self) -> Option<f32> {
        let widest_mesh = 4.0 * MAX_STEPS as f32;
        (self.islands.len() > 1 && self.next_tolerance < widest_mesh).then_some(self.next_tolerance)
    }

    /// Removes pieces within `tolerance`, until the surface is down to `target` faces.
    pub fn thin(&mut self, surface: &mut Surface, tolerance: f32, target: usize) {
        if self.next_tolerance().is_none_or(|next| tolerance < next) {
            return;
        }
        self.next_tolerance = tolerance * TOLERANCE_GROWTH;
        let mut shapes = self.shapes(surface);
        shapes.retain(|shape| shape.radius <= 2.0 * tolerance);

        let mut changed = vec![false; self.islands.len()];
        for (a, b) in near_pairs(&mut shapes, 2.0 * tolerance) {
            if surface.face_count > target && !changed[a.island] && !changed[b.island] {
                let fused = self.fuse(surface, a, b, tolerance);
                (changed[a.island], changed[b.island]) = (fused, fused);
            }
        }
        shapes.retain(|shape| !changed[shape.island] && shape.radius <= tolerance);
        self.sink(surface, &shapes, tolerance, target);
        self.islands.retain(|island| !island.faces.is_empty());
    }

    /// Gives back to small pieces the area that collapses took from them.
    pub fn restore_areas(&mut self, surface: &mut Surface, tolerance: f32) {
        for shape in self.shapes(surface) {
            let island = &self.islands[shape.island];
            let scale = (island.area / shape.area).sqrt();
            if (scale - 1.0).abs() > 0.01 && self.islands.len() > 1 {
                let reach = tolerance / shape.radius;
                let scale = scale.max(1.0 - reach).min(1.0 + reach);
                let placement =
                    place(&mut self.room, surface, island, &[], shape.center, shape.center, scale);
                placement.apply(surface, island);
            }
        }
    }

    fn shapes(&mut self, surface: &Surface) -> Vec<Shape> {
        let shape = |(index, island): (usize, &mut Island)| {
            island.faces.retain(|&face| surface.faces[face].alive);
            let faces = island.faces.iter().copied();
            let origin = surface.triangle(*island.faces.first()?)[0];
            (faces.len() <= FEW_FACES).then_some(())?;
            let (mut moment, mut area) = (Vec3A::ZERO, 0.0);
            for face in faces.clone() {
                let weight = surface.area(face).max(0.01);
                moment +=
                    surface.triangle(face).iter().map(|&corner| corner - origin).sum::<Vec3A>()
                        * weight;
                area += weight;
            }
            let center = origin + moment / (3.0 * area);
            let corners = faces.flat_map(|face| surface.triangle(face));
            let radius = corners.map(|corner| corner.distance(center)).fold(1.0, f32::max);
            Some(Shape { island: index, center, radius, area })
        };
        self.islands
            .iter_mut()
            .enumerate()
            .filter(|(_, island)| !island.locked)
            .filter_map(shape)
            .collect()
    }

    /// Puts the larger of two pieces in the place of both, if that is within `tolerance`.
    fn fuse(&mut self, surface: &mut Surface, a: Shape, b: Shape, tolerance: f32) -> bool {
        let area_of = |shape: Shape| self.islands[shape.island].area.max(0.01);
        let (kept, removed) = if area_of(a) >= area_of(b) { (a, b) } else { (b, a) };
        let area = area_of(a) + area_of(b);
        let center = kept.center.lerp(removed.center, area_of(removed) / area);
        let (island, others) = (&self.islands[kept.island], &self.islands[removed.island].faces);
        if !surface.follow_one_joint(island.faces[0], others[0]) {
            return false;
        }
        let scale = (area / kept.area).sqrt().min(4.0);
        let placement = place(&mut self.room, surface, island, others, kept.center, center, scale);
        if placement.error > tolerance {
            return false;
        }
        placement.apply(surface, island);
        // The survivor's facing is a fair sample of the others', and counts as no error.
        for &face in &island.faces {
            let normal = Look::blend(surface.looks(face), Vec3::ONE).normalized().normal;
            for witness in surface.held_by(face).collect::<Vec<_>>() {
                surface.witnesses[witness].look.normal = normal;
            }
        }
        self.islands[kept.island].area = area;
        self.islands[removed.island].faces.drain(..).for_each(|face| surface.remove_face(face));
        true
    }

    /// Removes specks that lie on something far larger.
    fn sink(&mut self, surface: &mut Surface, specks: &[Shape], tolerance: f32, target: usize) {
        if specks.is_empty() {
            return;
        }
        let is_ground = |island: &Island| island.area >= GROUND_AREA * tolerance * tolerance;
        let ground = self.islands.iter().filter(|island| is_ground(island));
        let ground: Vec<usize> = (ground.flat_map(|island| island.faces.iter().copied()))
            .filter(|&face| surface.faces[face].alive)
            .collect();
        let mut nearest = Nearest::default();
        nearest.prepare(&ground.iter().map(|&face| surface.triangle(face)).collect::<Vec<_>>());
        for speck in specks {
            let island = &mut self.islands[speck.island];
            let held = island.faces.iter().flat_map(|&face| surface.held_by(face));
            let moves = held.map(|witness| {
                let (index, squared) = nearest.to(surface.witnesses[witness].position);
                let face = *ground.get(index)?;
                let points = surface.faces[face].points;
                let squared = surface.strained(witness, points, surface.triangle(face), squared);
                (squared <= tolerance * tolerance
                    && surface.follow_one_joint(island.faces[0], face))
                .then_some((witness, face, squared))
            });
            if surface.face_count > target
                && !is_ground(island)
                && !ground.is_empty()
                && let Some(moves) = moves.collect::<Option<Vec<_>>>()
            {
                moves
                    .into_iter()
                    .for_each(|(witness, face, squared)| surface.hold(face, witness, squared));
                island.faces.drain(..).for_each(|face| surface.remove_face(face));
            }
        }
    }
}

/// Whether a few sweeps show every face to be joined to a locked point, as in most of a scan.
fn is_all_anchored(surface: &Surface) -> bool {
    const SWEEPS: usize = 8;
    let mut anchored: Vec<bool> = surface.points.iter().map(|point| point.locked).collect();
    let mut loose: Vec<[u32; 3]> = surface.faces.iter().map(|face| face.points).collect();
    let mut still_loose = Vec::with_capacity(loose.len());
    for _ in 0..SWEEPS {
        for &points @ [a, b, c] in loose.iter().rev() {
            let holds = anchored[a as usize] | anchored[b as usize] | anchored[c as usize];
            points.into_iter().for_each(|point| anchored[point as usize] = holds);
            push_if(&mut still_loose, points, !holds);
        }
        std::mem::swap(&mut loose, &mut still_loose);
        still_loose.clear();
    }
    loose.is_empty()
}

/// Each shape with its nearest neighbour within `reach`, closest pairs first.
fn near_pairs(shapes: &mut [Shape], reach: f32) -> Vec<(Shape, Shape)> {
    let (min, max) = (shapes.iter()).fold((Vec3A::MAX, Vec3A::MIN), |(min, max), shape| {
        (min.min(shape.center), max.max(shape.center))
    });
    let axis = (max - min).max_position();
    shapes.sort_by(|a, b| a.center[axis].total_cmp(&b.center[axis]));
    let mut pairs = Vec::new();
    for (index, shape) in shapes.iter().enumerate() {
        let (mut least, mut nearest) = (reach * reach, None);
        let mut visit = |other: &Shape| {
            let offset = other.center - shape.center;
            if offset.length_squared() < least {
                (least, nearest) = (offset.length_squared(), Some(*other));
            }
            offset[axis] * offset[axis] < least
        };
        shapes[index + 1..].iter().all(&mut visit);
        shapes[..index].iter().rev().all(visit);
        pairs.extend(nearest.map(|other| (least, *shape, other)));
    }
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    pairs.into_iter().map(|(_, a, b)| (a, b)).collect()
}

/// Moves `island` from one centre to another and scales it, to stand for `others` as well.
fn place(
    room: &mut Room,
    surface: &Surface,
    island: &Island,
    others: &[usize],
    from: Vec3A,
    to: Vec3A,
    scale: f32,
) -> Placement {
    let moved = |position: Vec3A| on_grid(to + (position - from) * scale);
    let Room { nearest, triangles, held, hits } = room;
    triangles.clear();
    triangles.extend(island.faces.iter().map(|&face| surface.triangle(face).map(moved)));
    nearest.prepare(triangles);
    surface.list_witnesses(island.faces.iter().chain(others).copied(), held);
    nearest.to_each(held, |held| surface.witnesses[held.witness as usize].position, hits);
    let witnesses: Vec<_> = (held.iter().zip(hits))
        .map(|(held, hit)| {
            let (witness, index) = (held.witness as usize, hit.index as usize);
            let (face, squared) = (island.faces[index], hit.squared_distance);
            let points = surface.faces[face].points;
            (witness, face, surface.strained(witness, points, triangles[index], squared))
        })
        .collect();

    let mut points: Vec<u32> =
        island.faces.iter().flat_map(|&face| surface.faces[face].points).collect();
    points.sort_unstable();
    points.dedup();
    let stray = |point: u32, position: Vec3A| {
        let by_moving =
            surface.points[point as usize].stray + position.distance(surface.position(point));
        let sources = witnesses.iter().map(|&(witness, ..)| surface.witnesses[witness].position);
        by_moving.min(least(sources.map(|source| source.distance_squared(position))).sqrt())
    };
    let points: Vec<_> = (points.into_iter())
        .map(|point| (point, moved(surface.position(point))))
        .map(|(point, position)| (point, position, stray(point, position)))
        .collect();
    let farthest = witnesses.iter().map(|&(.., squared)| squared).fold(0.0, f32::max).sqrt();
    let error = points.iter().map(|&(.., stray)| stray).fold(farthest, f32::max);
    Placement { points, witnesses, error, motion: (from, to, scale) }
}

impl Placement {
    fn apply(self, surface: &mut Surface, island: &Island) {
        for (point, position, stray) in self.points {
            let point = &mut surface.points[point as usize];
            (point.position, point.stray) = (position, stray);
        }
        island.faces.iter().for_each(|&face| surface.faces[face].first_witness = NONE);
        // A piece takes its textures along, and the witnesses measure how far that is.
        let (from, to, scale) = self.motion;
        for layer in &mut surface.layers {
            for &face in &island.faces {
                for pin in &mut layer.pins[face] {
                    pin.position = to + (pin.position - from) * scale;
                }
            }
        }
        for (witness, face, squared) in self.witnesses {
            surface.hold(face, witness, squared);
        }
    }
}
