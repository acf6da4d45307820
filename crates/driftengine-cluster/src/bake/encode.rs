//! Packs a group's clusters into blocks.

use glam::{DVec3, IVec3, Vec3A};
use rayon::prelude::*;

use super::extras::Extras;
use super::grid::Grid;
use super::patch::Patch;
use super::progress::Progress;
use super::source::Source;
use super::sphere::Sphere;
use crate::bits::BitWriter;
use crate::branchless::greatest;
use crate::codec::{COLOR_BITS, WHITE};
use crate::layout::{
    Block, CLUSTER_BLOCKS, CORNER_BITS, Cluster, HAS_COLORS, MAX_GROUP_CLUSTERS, MAX_STEPS,
    NORMAL_BITS,
};

/// Room for the data of a plain cluster.
const USUAL_WORDS: usize = 256;

/// A group that has no place in a page yet.
#[derive(Default)]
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
        let mut bits = BitWriter::with_capacity(patches.len() * USUAL_WORDS);
        let mut clusters = Vec::with_capacity(patches.len());
        for (index, patch) in (0..).zip(patches) {
            let plain = header(patch, grid);
            let start = plain_bits(patch, plain.widths().element_sum(), plain.has_colors());
            let extras = Extras::new(&patch.columns, start);
            bits.push_blocks(extras.boxes());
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
pub(super) fn roots(source: Source, progress: &Progress) -> Vec<PackedGroup> {
    let of_region = |region: usize| {
        let patches = source.patches(region);
        progress.advance(0.9 / source.regions.count() as f32);
        let groups = patches.chunks(MAX_GROUP_CLUSTERS as usize / 2);
        groups.map(|patches| PackedGroup::new(patches.iter(), &[], source.grid)).collect::<Vec<_>>()
    };
    (0..source.regions.count()).into_par_iter().flat_map_iter(of_region).collect()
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
    Cluster { radius: Sphere::about_points(cluster.center(), points).radius, ..cluster }
}

fn cone(patch: &Patch) -> u32 {
    let pack = |axis: IVec3, sine: i32| {
        u32::from_le_bytes(axis.extend(sine).to_array().map(|value| value as u8))
    };
    let never_culls = pack(IVec3::Z * 127, 127);
    // Cross products of grid positions are exact in `f64`, even for slivers.
    let positions: Vec<DVec3> = patch.vertices.iter().map(|at| at.position.as_dvec3()).collect();
    let mut normals = Vec::with_capacity(patch.triangles.len());
    for &[a, b, c] in &patch.triangles {
        let [a, b, c] = [positions[a as usize], positions[b as usize], positions[c as usize]];
        normals.extend((b - a).cross(c - a).as_vec3a().try_normalize());
    }
    let (min, max) = (normals.iter())
        .fold((Vec3A::MAX, Vec3A::MIN), |(min, max), &normal| (min.min(normal), max.max(normal)));
    let Some(axis) = (min + max).try_normalize() else { return never_culls };

    let axis = (axis * 127.0).round();
    let unit = axis.normalize();
    // The chord between two directions keeps its precision at small angles, as a cosine does not.
    let squared_chord = greatest(normals.iter().map(|normal| normal.distance_squared(unit)));
    if squared_chord >= 2.0 {
        return never_culls;
    }
    let sine = (squared_chord * (1.0 - squared_chord / 4.0)).sqrt();
    pack(axis.as_ivec3(), ((sine * 127.0 + 0.01).ceil() as i32).min(127))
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
