//! Gathers clusters into groups that share as many points as possible.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use glam::IVec3;
use rayon::prelude::*;

use super::Part;
use crate::bake::forest::Forest;
use crate::bake::marks::PointMarks;
use crate::bake::patch::TASK;
use crate::branchless::push_if;
use crate::layout::MAX_GROUP_CLUSTERS;

const MOST: usize = MAX_GROUP_CLUSTERS as usize;
/// Groups grow to this size, and beyond it only to take in a small one.
const USUAL: usize = 20;
const SMALL: usize = 8;
/// The fewest parts worth a rayon task.
const PARTS_IN_TASK: usize = 128;

impl PointMarks {
    const SHARED: u32 = Self::BORDER - 1;

    /// After [`group`]: whether the point is used by more than one group or region, or by a
    /// waiting part.
    pub fn is_shared(&self, point: u32) -> bool {
        matches!(self.0[point as usize].load(Relaxed), Self::SHARED | Self::BORDER)
    }

    /// Lets groups form across the borders of regions.
    pub fn open_borders(&mut self) {
        self.0.par_iter_mut().with_min_len(TASK).for_each(|mark| *mark.get_mut() = Self::UNMARKED);
    }

    fn of<'a>(&'a self, part: &'a Part) -> impl Iterator<Item = &'a AtomicU32> {
        let marks = part.patch.vertices.iter().map(|vertex| &self.0[vertex.point as usize]);
        marks.filter(|mark| mark.load(Relaxed) != Self::BORDER)
    }

    fn for_each(&self, parts: &[Part], action: impl Fn(usize, &AtomicU32) + Sync) {
        let parts = parts.par_iter().enumerate().with_min_len(PARTS_IN_TASK);
        parts.for_each(|(index, part)| self.of(part).for_each(|mark| action(index, mark)));
    }
}

/// Groups `parts`, and marks the points that a group shares with another or with `waiting`.
pub(super) fn group(parts: Vec<Part>, waiting: &[Part], marks: &PointMarks) -> Vec<Vec<Part>> {
    // Each point is marked with the first part that has it.
    marks.for_each(&parts, |_, mark| mark.store(PointMarks::UNMARKED, Relaxed));
    marks.for_each(&parts, |part, mark| _ = mark.fetch_min(part as u32, Relaxed));
    let owners = if parts.len() <= MOST { vec![0; parts.len()] } else { partition(&parts, marks) };
    marks.for_each(&parts, |part, mark| {
        if owners.get(mark.load(Relaxed) as usize).is_some_and(|&first| first != owners[part]) {
            mark.store(PointMarks::SHARED, Relaxed);
        }
    });
    marks.for_each(waiting, |_, mark| mark.store(PointMarks::SHARED, Relaxed));

    let mut groups: Vec<Vec<Part>> = Vec::new();
    groups.resize_with(owners.iter().max().map_or(0, |&last| last as usize + 1), Vec::new);
    parts.into_iter().zip(owners).for_each(|(part, owner)| groups[owner as usize].push(part));
    groups.retain(|group| !group.is_empty());
    groups
}

/// How many points two sets of parts have in common.
#[derive(Clone, Copy)]
struct Contact {
    sides: [u32; 2],
    points: u32,
    strength: f32,
}

/// For each part, a part that names its group. Pairs with the longest common border join first,
/// so a border that was locked at the last level, and is still dense, ends up inside a group.
fn partition(parts: &[Part], marks: &PointMarks) -> Vec<u32> {
    let mut contacts = contacts(parts, marks);
    let mut forest = Forest::new(parts.len());
    let mut sizes = vec![1; parts.len()];
    while !contacts.is_empty() {
        contacts.par_iter_mut().with_min_len(TASK).for_each(|contact| {
            let [a, b] = contact.sides.map(|side| sizes[side as usize] as f32);
            contact.strength = contact.points as f32 / a.min(b).sqrt();
        });
        contacts.par_sort_by_key(|contact| Reverse(contact.strength.to_bits()));
        let mut paired = vec![false; parts.len()];
        for [a, b] in contacts.iter().map(|contact| contact.sides.map(|side| side as usize)) {
            if !paired[a] && !paired[b] {
                (paired[a], paired[b]) = (true, true);
                forest.join(a, b);
                sizes[a] += sizes[b];
            }
        }
        let between_groups = |contact: &Contact| {
            // Both sides named groups before this pass, which joined only pairs.
            let [a, b] = contact.sides.map(|side| forest.parent(side as usize));
            let limit = if sizes[a].min(sizes[b]) <= SMALL { MOST } else { USUAL };
            let sides = [a.min(b) as u32, a.max(b) as u32];
            (a != b && sizes[a] + sizes[b] <= limit).then_some(Contact { sides, ..*contact })
        };
        contacts = contacts.par_iter().with_min_len(TASK).filter_map(between_groups).collect();
        contacts.par_sort_unstable_by_key(|&Contact { sides: [a, b], .. }| {
            u64::from(a) << 32 | u64::from(b)
        });
        contacts = sum_runs(&contacts);
    }

    let mut loners: Vec<(usize, IVec3)> = (0..parts.len())
        .filter(|&part| forest.root(part) == part && sizes[part] <= SMALL)
        .map(|part| (part, parts[part].patch.bounds()))
        .map(|(part, (min, max))| (part, min + max))
        .collect();
    join_nearby(&mut loners, &sizes, &mut forest);
    (0..parts.len()).map(|part| forest.root(part) as u32).collect()
}

fn contacts(parts: &[Part], marks: &PointMarks) -> Vec<Contact> {
    let of_part = |firsts: &mut Vec<u32>, (index, part): (usize, &Part)| {
        firsts.clear();
        for first in marks.of(part).map(|mark| mark.load(Relaxed)) {
            push_if(firsts, first, first != index as u32);
        }
        firsts.sort_unstable();
        let contact = |run: &[u32]| Contact {
            sides: [run[0], index as u32],
            points: run.len() as u32,
            strength: 0.0,
        };
        firsts.chunk_by(u32::eq).map(contact).collect::<Vec<_>>()
    };
    let parts = parts.par_iter().enumerate().with_min_len(PARTS_IN_TASK);
    parts.map_init(Vec::new, of_part).flatten_iter().collect()
}

fn sum_runs(sorted: &[Contact]) -> Vec<Contact> {
    let sum =
        |run: &[Contact]| Contact { points: run.iter().map(|one| one.points).sum(), ..run[0] };
    sorted.chunk_by(|a, b| a.sides == b.sides).map(sum).collect()
}

/// Joins small groups by place alone, so that separate pieces can be thinned out together.
fn join_nearby(loners: &mut [(usize, IVec3)], sizes: &[usize], forest: &mut Forest) {
    if loners.iter().map(|&(part, _)| sizes[part]).sum::<usize>() <= MOST {
        return loners.iter().for_each(|&(part, _)| forest.join(loners[0].0, part));
    }
    let (min, max) = (loners.iter())
        .fold((IVec3::MAX, IVec3::MIN), |(min, max), &(_, at)| (min.min(at), max.max(at)));
    let (axis, middle) = ((max - min).max_position(), loners.len() / 2);
    loners.select_nth_unstable_by_key(middle, |&(part, at)| (at[axis], part));
    let (low, high) = loners.split_at_mut(middle);
    join_nearby(low, sizes, forest);
    join_nearby(high, sizes, forest);
}
