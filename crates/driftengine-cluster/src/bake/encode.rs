//! Packs a group's clusters into blocks.

use glam::{DVec3, IVec3};
use rayon::prelude::*;

use super::extras::Extras;
use super::grid::{Grid, MAX_STEPS};
use super::patch::Patch;
use super::sphere::Sphere;
use crate::codec::{COLOR_BITS, WHITE};
use crate::layout::{Block, CLUSTER_BLOCKS, CORNER_BITS, Cluster, HAS_COLORS, NORMAL_BITS};

/// A group that has no place in a page yet.
pub(super) struct PackedGroup {
    pub sphere: Sphere,
    pub error: f32,
    /// Their `data` counts from the record as if `data` below followed the last record.
    pub clusters: Vec<Cluster>,
    pub data: Vec<Block>,
}

impl PackedGroup {
    /// Packs `patches` as a root, with a sphere that holds them and `others`.
    pub fn new<'a>(
        patches: impl ExactSizeIterator<Item = &'a Patch>,
        others: &[Sphere],
        grid: Grid,
    ) -> Self {
        let count = patches.len() as u32;
        let mut bits = BitWriter::default();
        let mut clusters = Vec::with_capacity(patches.len());
        for (index, patch) in (0..).zip(patches) {
            let plain = header(patch, grid);
            let start = plain_bits(patch, plain.widths().element_sum(), plain.has_colors());
            let extras = Extras::new(&patch.columns, start);
            bits.blocks();
            bits.words.extend(extras.boxes().flatten());
            let data = (count - index) * CLUSTER_BLOCKS + bits.blocks().len() as u32;
            let format = plain.format | extras.flags;
            let cluster = Cluster { format, data, cone: cone(patch), ..plain };
            write_data(patch, &cluster, &mut bits);
            extras.write(|value, width| bits.push(value, width));
            clusters.push(cluster);
        }
        let sphere = Sphere::around(clusters.iter().map(sphere).chain(others.iter().copied()));
        Self { sphere, error: f32::MAX, clusters, data: bits.blocks().to_vec() }
    }
}

/// Full detail alone, as groups that are always in the cut.
pub(super) fn roots(patches: &[Patch], grid: Grid) -> Vec<PackedGroup> {
    let groups = patches.par_chunks(crate::layout::MAX_GROUP_CLUSTERS as usize / 2);
    groups.map(|patches| PackedGroup::new(patches.iter(), &[], grid)).collect()
}

pub(super) fn sphere(cluster: &Cluster) -> Sphere {
    Sphere { center: cluster.center(), radius: cluster.radius }
}

/// An upper bound on what a patch takes in a page.
pub(super) fn most_blocks(patch: &Patch) -> u32 {
    const WIDEST_POSITION: u32 = 3 * (MAX_STEPS.ilog2() + 2);
    let extras = Extras::new(&patch.columns, plain_bits(patch, WIDEST_POSITION, true));
    CLUSTER_BLOCKS
        + extras.boxes().count() as u32
        + extras.end.div_ceil(8 * size_of::<Block>() as u32)
}

/// What [`write_data`] writes.
fn plain_bits(patch: &Patch, position_bits: u32, has_colors: bool) -> u32 {
    let vertex = position_bits + 2 * NORMAL_BITS + u32::from(has_colors) * COLOR_BITS;
    patch.triangles.len() as u32 * 3 * CORNER_BITS + patch.vertices.len() as u32 * vertex
}

/// A patch's record, without its data's offset, its cone and the flags of its columns.
pub(super) fn header(patch: &Patch, grid: Grid) -> Cluster {
    let (origin, max) = patch.bounds();
    let extent = (max - origin).as_uvec3();
    let widths = extent.map(|steps| u32::BITS - steps.leading_zeros());
    let colored = patch.vertices.iter().any(|vertex| vertex.color != WHITE);
    let colors = if colored { HAS_COLORS } else { 0 };
    let (triangles, vertices) = (patch.triangles.len() as u32, patch.vertices.len() as u32);
    let cluster = Cluster {
        origin,
        format: widths.x | widths.y << 5 | widths.z << 10 | colors | grid.step.to_bits(),
        counts: triangles | vertices << 8 | u32::from(patch.slot) << 16,
        data: 0,
        cone: 0,
        finer_group: patch.finer_group,
        extent,
        radius: 0.0,
    };
    let points = patch.vertices.iter().map(|vertex| vertex.position.as_vec3() * grid.step);
    Cluster { radius: Sphere::about(cluster.center(), points.map(Sphere::point)).radius, ..cluster }
}

fn cone(patch: &Patch) -> u32 {
    let pack = |axis: IVec3, sine: i32| {
        u32::from_le_bytes(axis.extend(sine).to_array().map(|value| value as u8))
    };
    let never_culls = pack(IVec3::Z * 127, 127);
    // Cross products of grid positions are exact in `f64`, even for slivers.
    let normals: Vec<DVec3> = (patch.triangles.iter())
        .map(|corners| {
            corners.map(|corner| patch.vertices[usize::from(corner)].position.as_dvec3())
        })
        .filter_map(|[a, b, c]| (b - a).cross(c - a).try_normalize())
        .collect();
    let (min, max) = (normals.iter())
        .fold((DVec3::MAX, DVec3::MIN), |(min, max), &normal| (min.min(normal), max.max(normal)));
    let Some(axis) = (min + max).try_normalize() else { return never_culls };

    let axis = (axis * 127.0).round();
    let unit = axis.normalize();
    let cosine = normals.iter().map(|normal| normal.dot(unit)).fold(1.0, f64::min);
    if cosine <= 0.0 {
        return never_culls;
    }
    let sine = ((1.0 - cosine * cosine).sqrt() * 127.0 + 0.01).ceil();
    pack(axis.as_ivec3(), (sine as i32).min(127))
}

fn write_data(patch: &Patch, cluster: &Cluster, bits: &mut BitWriter) {
    for corners in &patch.triangles {
        let [a, b, c] = corners.map(u32::from);
        bits.push(a | b << CORNER_BITS | c << (2 * CORNER_BITS), 3 * CORNER_BITS);
    }
    let widths = cluster.widths();
    for vertex in &patch.vertices {
        let offset = (vertex.position - cluster.origin).as_uvec3();
        bits.push(offset.x, widths.x);
        bits.push(offset.y, widths.y);
        bits.push(offset.z, widths.z);
    }
    patch.vertices.iter().for_each(|vertex| bits.push(vertex.normal, 2 * NORMAL_BITS));
    if cluster.has_colors() {
        patch.vertices.iter().for_each(|vertex| bits.push(vertex.color, COLOR_BITS));
    }
}

#[derive(Default)]
struct BitWriter {
    words: Vec<u32>,
    pending: u64,
    pending_bits: u32,
}

impl BitWriter {
    fn push(&mut self, value: u32, width: u32) {
        self.pending |= u64::from(value) << self.pending_bits;
        self.pending_bits += width;
        if self.pending_bits >= 32 {
            self.words.push(self.pending as u32);
            self.pending >>= 32;
            self.pending_bits -= 32;
        }
    }

    /// Pads to a whole block, and gives all that was written.
    fn blocks(&mut self) -> &[Block] {
        self.push(0, (32 - self.pending_bits) % 32);
        self.words.resize(self.words.len().next_multiple_of(4), 0);
        self.words.as_chunks().0
    }
}
