//! Cuts triangles into full, compact clusters by repeated bisection.

use glam::{IVec3, Vec3};
use rayon::prelude::*;

use super::column::Column;
use super::patch::{Patch, Vertex};
use crate::layout::{MAX_TRIANGLES, MAX_VERTICES};

/// Runs longer than this are halved in parallel, near their median.
const PARALLEL_RUN: usize = 1 << 16;
const PIVOT_SAMPLES: usize = 512;
/// The most triangles whose clusters share one capacity.
const BATCH: usize = 8 * MAX_TRIANGLES as usize;

/// Numbered triangles to cut up.
pub(super) trait Triangles: Sync {
    /// What a patch becomes.
    type Cluster: Send;

    fn positions(&self, triangle: u32) -> [IVec3; 3];
    fn vertices(&self, triangle: u32) -> [Vertex; 3];
    fn columns(&self) -> &[Column];
    /// Where a triangle's corners are in each column.
    fn rows(&self, triangle: u32) -> [u32; 3];
    fn slot(&self, triangle: u32) -> u16;
    /// `triangles` are the patch's, in its order.
    fn finish(&self, patch: Patch, triangles: impl Iterator<Item = u32> + Clone) -> Self::Cluster;
}

/// Clusters that hold each of `triangles` once.
pub(super) fn split<T: Triangles>(source: &T, mut triangles: Vec<u32>) -> Vec<T::Cluster> {
    if triangles.len() > PARALLEL_RUN {
        let (low, high) = halve(source, triangles);
        let (mut low, high) = rayon::join(|| split(source, low), || split(source, high));
        low.extend(high);
        return low;
    }
    triangles.sort_by_key(|&triangle| source.slot(triangle));
    let mut patches = Vec::new();
    for run in triangles.chunk_by(|&a, &b| source.slot(a) == source.slot(b)) {
        let mut items: Vec<Item> =
            run.iter().map(|&triangle| Item::new(source, triangle)).collect();
        cut(source, &mut items, &mut patches);
    }
    patches
}

/// A triangle, placed by the low corner of its box. All triangles that touch a vertex below a
/// plane then fall on one side, so the cut follows edges where centroids would leave a saw.
#[derive(Clone, Copy)]
struct Item {
    place: IVec3,
    triangle: u32,
}

impl Item {
    fn new(source: &impl Triangles, triangle: u32) -> Self {
        let [a, b, c] = source.positions(triangle);
        Self { place: a.min(b).min(c), triangle }
    }

    fn key(self, axis: usize) -> i64 {
        i64::from(self.place[axis]) << 32 | i64::from(self.triangle)
    }
}

fn halve(source: &impl Triangles, triangles: Vec<u32>) -> (Vec<u32>, Vec<u32>) {
    let stride = triangles.len() / PIVOT_SAMPLES;
    let mut sample: Vec<Item> =
        triangles.iter().step_by(stride).map(|&triangle| Item::new(source, triangle)).collect();
    let axis = widest_axis(&sample);
    let middle = sample.len() / 2;
    let pivot = sample.select_nth_unstable_by_key(middle, |item| item.key(axis)).1.key(axis);
    triangles.into_par_iter().partition(|&triangle| Item::new(source, triangle).key(axis) < pivot)
}

/// Bisects down to batches, then finds the most triangles a cluster of each batch can hold:
/// fewer than 128 where triangles share few vertices.
fn cut<T: Triangles>(source: &T, items: &mut [Item], clusters: &mut Vec<T::Cluster>) {
    let mut capacity = MAX_TRIANGLES as usize;
    if items.len() > BATCH {
        let (low, high) = bisect(items, capacity);
        cut(source, low, clusters);
        return cut(source, high, clusters);
    }
    let mut patches = Vec::new();
    while let Err(fitting) = fill(source, items, capacity, &mut patches) {
        patches.clear();
        capacity = items.len().div_ceil(items.len().div_ceil(fitting));
    }
    let mut rest = &*items;
    for patch in patches {
        let own;
        (own, rest) = rest.split_at(patch.triangles.len());
        clusters.push(source.finish(patch, own.iter().map(|item| item.triangle)));
    }
}

/// Cuts `items` into patches of `capacity`, or gives a smaller capacity to try.
fn fill(
    source: &impl Triangles,
    items: &mut [Item],
    capacity: usize,
    patches: &mut Vec<Patch>,
) -> Result<(), usize> {
    if items.len() > capacity {
        let (low, high) = bisect(items, capacity);
        fill(source, low, capacity, patches)?;
        return fill(source, high, capacity, patches);
    }
    let corners =
        items.iter().map(|item| (source.vertices(item.triangle), source.rows(item.triangle)));
    let patch = Patch::gather(source.slot(items[0].triangle), source.columns(), corners);
    patches.push(patch.map_err(|vertices| items.len() * MAX_VERTICES as usize / vertices)?);
    Ok(())
}

/// Splits at a multiple of `capacity`, so that only the very last cluster is short.
fn bisect(items: &mut [Item], capacity: usize) -> (&mut [Item], &mut [Item]) {
    let axis = widest_axis(items);
    let middle = items.len().div_ceil(capacity) / 2 * capacity;
    items.select_nth_unstable_by_key(middle, |item| item.key(axis));
    items.split_at_mut(middle)
}

fn widest_axis(items: &[Item]) -> usize {
    let (sum, squares) = items.iter().fold((Vec3::ZERO, Vec3::ZERO), |(sum, squares), item| {
        let offset = (item.place - items[0].place).as_vec3();
        (sum + offset, squares + offset * offset)
    });
    (squares - sum * sum / items.len() as f32).max_position()
}
