//! Pages come into a pool and leave it, and what is there stays closed.

use std::sync::{Arc, LazyLock};

use bytemuck::cast;
use driftengine_cluster::layout::{Block, GROUP_BLOCKS, Group, NO_GROUP};
use driftengine_cluster::{ClusterMesh, ClusterRef, PageEntry, Pool, PooledMesh, Wish};
use driftengine_model::shapes;
use proptest::prelude::*;

use crate::cut::{Triangle, decode, is_closed};

const COARSE: usize = 8;

/// A mesh taken apart, as a file holds it.
struct Parts {
    coarse: Arc<ClusterMesh>,
    entries: Vec<PageEntry>,
    pages: Vec<Vec<Block>>,
}

static PARTS: LazyLock<Parts> = LazyLock::new(|| {
    let mesh = ClusterMesh::bake(&shapes::torus_knot(600, 40)).unwrap();
    let (summary, groups) = (mesh.summary(), mesh.groups());
    let unpacked = |group| mesh.clusters(group).map(|cluster| cluster.unpack()).collect::<Vec<_>>();
    let first = (0..COARSE).map(|group| Ok((groups[group], unpacked(group))));
    let coarse = Arc::new(ClusterMesh::assemble(&summary, None, first).unwrap());
    let part = |group: usize| {
        let page = summary.pack(group as u32, &unpacked(group)).unwrap();
        let is_parent =
            |&of: &usize| mesh.clusters(of).any(|at| at.header.finer_group == group as u32);
        let parents = (COARSE..group).filter(is_parent).map(|of| (of - COARSE) as u32).collect();
        (PageEntry { group: groups[group], blocks: page.len() as u32, parents }, page)
    };
    let (entries, pages): (Vec<_>, _) = (COARSE..groups.len()).map(part).unzip();
    PageEntry::check_all(&entries).unwrap();
    Parts { coarse, entries, pages }
});

/// A pool with that mesh, and the blocks that the GPU would hold.
struct Rig {
    pool: Pool,
    mesh: PooledMesh,
    blocks: Vec<Block>,
    asked: Vec<u32>,
    reads: usize,
}

impl Rig {
    fn new(budget: u64) -> Self {
        let mut pool = Pool::new(1 << 30);
        pool.set_budget(Some(budget)).unwrap();
        let mesh = pool.insert_mesh(&PARTS.coarse, 7).unwrap();
        let blocks = vec![[u32::MAX; 4]; pool.buffer_bytes() as usize / 16];
        let mut rig = Self { pool, mesh, blocks, asked: Vec::new(), reads: 0 };
        rig.upload(u64::MAX);
        assert!(is_closed(&rig.finest()));
        rig.pool.stream_mesh(&mut rig.mesh, 7, PARTS.entries.clone()).unwrap();
        rig.upload(u64::MAX);
        rig
    }

    /// Returns the bytes of pages that it wrote.
    fn upload(&mut self, mut budget: u64) -> usize {
        let mut writes = self.pool.place_pages(&mut budget).writes;
        let bytes = writes.iter().map(|(_, blocks)| size_of_val(&blocks[..])).sum();
        self.pool
            .stream(&mut { u64::MAX }, |address, blocks| writes.push((address, blocks.into())));
        self.blocks.resize(self.blocks.len().max(self.pool.buffer_bytes() as usize / 16), [0; 4]);
        let (addresses, blocks) = self.pool.flush();
        addresses.iter().zip(blocks).for_each(|(&at, &block)| self.blocks[at as usize] = block);
        for (address, blocks) in writes {
            self.blocks[address as usize..][..blocks.len()].copy_from_slice(&blocks);
        }
        self.asked.extend(self.pool.ask_for_pages().into_iter().map(|(_, entry)| entry));
        bytes
    }

    fn answer(&mut self, at: usize) {
        let entry = self.asked.swap_remove(at);
        self.pool.page_arrived(Some(&self.mesh), entry, Some(PARTS.pages[entry as usize].clone()));
        self.reads += 1;
    }

    fn settle(&mut self) {
        for _ in 0..1000 {
            self.upload(u64::MAX);
            if !self.pool.is_paging() && self.asked.is_empty() {
                return;
            }
            (0..self.asked.len()).for_each(|_| self.answer(0));
        }
        panic!("it never settles");
    }

    fn wish(&mut self, entries: impl IntoIterator<Item = (usize, u32)>) {
        self.pool
            .wish(entries.into_iter().map(|(at, urgency)| Wish { page: at as u32 + 1, urgency }));
    }

    fn group(&self, index: u32) -> Group {
        let at = (self.mesh.groups() + index * GROUP_BLOCKS) as usize;
        cast([self.blocks[at], self.blocks[at + 1]])
    }

    fn has(&self, entry: usize) -> bool {
        self.group((COARSE + entry) as u32).is_resident()
    }

    /// The cut with no error allowed, found from the roots as the GPU's records give it.
    fn finest(&self) -> Vec<Triangle> {
        let (mut groups, mut triangles) = (std::collections::BTreeSet::from([0]), Vec::new());
        while let Some(group) = groups.pop_first() {
            for cluster in
                self.group(group).cluster_addresses().map(|at| ClusterRef::new(&self.blocks, at))
            {
                match cluster.header.finer_group {
                    finer if finer != NO_GROUP && self.group(finer).is_resident() => {
                        groups.extend([finer])
                    }
                    _ => triangles.extend(decode(cluster)),
                }
            }
        }
        triangles
    }

    fn check(&self, budget: u64) {
        assert!(self.pool.buffer_bytes() <= budget);
        for (index, entry) in PARTS.entries.iter().enumerate().filter(|(at, _)| self.has(*at)) {
            assert!(entry.parents.iter().all(|&parent| self.has(parent as usize)));
            let start = self.group((COARSE + index) as u32).clusters as usize;
            assert!(self.blocks[start..].starts_with(&PARTS.pages[index]));
        }
    }
}

fn whole_bytes() -> u64 {
    PARTS.coarse.summary().bytes
}

proptest! {
    #![proptest_config(driftengine_testkit::seeded(40))]

    #[test]
    fn the_cut_stays_closed_whatever_comes_and_goes(seed in any::<u64>(), tenths in 1..13_u64) {
        let (mut random, budget) = (fastrand::Rng::with_seed(seed), whole_bytes() * tenths / 10);
        let (mut rig, mut records) = (Rig::new(budget), Vec::new());
        let least = rig.pool.used_bytes();
        for _ in 0..150 {
            match random.u32(..12) {
                0 => rig.wish((0..random.u32(..12)).map(|_| (random.usize(..99), random.u32(1..9))).collect::<Vec<_>>()),
                1 => records.extend(rig.pool.insert(&vec![[9; 4]; random.usize(1..2000)]).ok()),
                2 => records.pop().into_iter().for_each(|record| rig.pool.remove(record)),
                _ if !rig.asked.is_empty() => rig.answer(random.usize(..rig.asked.len())),
                _ => {}
            }
            let allowed = random.u64(2000..90_000);
            prop_assert!(rig.upload(allowed) as u64 <= allowed);
            rig.check(budget);
        }
        rig.settle();
        rig.check(budget);
        prop_assert!(is_closed(&rig.finest()) && rig.pool.used_bytes() >= least);
        prop_assert!(records.iter().flat_map(Clone::clone).all(|at| rig.blocks[at as usize] == [9; 4]));
        records.into_iter().for_each(|record| rig.pool.remove(record));
        rig.pool.remove_mesh(rig.mesh);
        prop_assert_eq!(rig.pool.used_bytes(), 0);
    }
}

#[test]
fn with_room_every_page_is_read_once_and_the_source_is_drawn() {
    let mut rig = Rig::new(2 * whole_bytes());
    rig.wish((0..PARTS.entries.len()).map(|entry| (entry, 1)));
    rig.settle();
    assert_eq!((rig.finest().len(), rig.reads), (48_000, PARTS.entries.len()));
    assert!(!rig.pool.is_cramped() && rig.pool.used_bytes() == whole_bytes());
}

#[test]
fn half_the_room_holds_the_most_urgent_and_reads_nothing_twice() {
    let (mut rig, last) = (Rig::new(whole_bytes() * 6 / 10), PARTS.entries.len() - 1);
    for _ in 0..5 {
        rig.wish((0..=last).map(|entry| (entry, 1 + u32::from(entry == last))));
        rig.settle();
    }
    assert!(rig.pool.is_cramped() && rig.has(last) && !rig.has(last - 1));
    assert_eq!(rig.reads, (0..=last).filter(|&entry| rig.has(entry)).count());
}

#[test]
fn the_least_recently_wished_page_leaves_first() {
    let count = PARTS.entries.len();
    let is_leaf = |&at: &usize| PARTS.entries.iter().all(|of| !of.parents.contains(&(at as u32)));
    let leaves: Vec<_> = (0..count).filter(is_leaf).collect();
    let inner = || (0..count).filter(|at| !leaves.contains(at)).map(|at| (at, 1));
    let mut rig = Rig::new(whole_bytes() * 8 / 10);
    // The first is used again and again, and each other once.
    for &leaf in &leaves[1..] {
        for wished in [leaves[0], leaf] {
            rig.wish(inner().chain([(wished, 1)]));
            rig.settle();
        }
    }
    let present: Vec<bool> = leaves.iter().map(|&leaf| rig.has(leaf)).collect();
    assert!(present[0] && !present[1] && present[leaves.len() - 2], "{present:?}");
    assert!(present[1..].is_sorted() && rig.reads == count, "{present:?}");
}

#[test]
fn a_page_that_fails_keeps_its_descendants_out_until_it_is_retried() {
    let mut rig = Rig::new(2 * whole_bytes());
    rig.wish((0..PARTS.entries.len()).map(|entry| (entry, 1)));
    rig.upload(u64::MAX);
    let entry = rig.asked.remove(rig.asked.len() / 3);
    rig.pool.page_arrived(Some(&rig.mesh), entry, None);
    rig.settle();
    assert!(is_closed(&rig.finest()) && rig.finest().len() < 48_000);
    rig.pool.retry_pages();
    rig.settle();
    assert_eq!(rig.finest().len(), 48_000);
}

#[test]
fn pages_make_way_for_what_cannot_stream_but_not_in_vain() {
    let mut rig = Rig::new(whole_bytes());
    let least = rig.pool.used_bytes();
    rig.wish((0..PARTS.entries.len()).map(|entry| (entry, 1)));
    rig.settle();
    let (full, room) = (rig.pool.used_bytes(), (whole_bytes() - least) as usize / 16 - 1);
    assert!(rig.pool.reserve(room + 1).is_err() && rig.pool.set_budget(Some(least)).is_err());
    assert_eq!(rig.pool.used_bytes(), full);
    rig.pool.reserve(room).unwrap();
    rig.settle();
    assert!(!rig.has(0) && is_closed(&rig.finest()));
}

#[test]
fn gaps_beyond_a_lowered_budget_do_not_hide_the_room_within_it() {
    let mut pool = Pool::new(1 << 20);
    let ranges = [1000, 1, 10, 1, 10, 1].map(|blocks| pool.reserve(blocks).unwrap());
    ranges.into_iter().step_by(2).for_each(|range| pool.remove(range));
    pool.set_budget(Some(500 * 16)).unwrap();
    assert_eq!((pool.reserve(4), pool.reserve(490)), (Ok(0..4), Ok(4..494)));
    pool.set_budget(None).unwrap();
    assert_eq!(pool.reserve(10), Ok(1001..1011));
}
