//! An edit costs what it changes.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
    sync::Arc,
};

use driftengine_cluster::{ClusterMesh, Pool};
use driftengine_cull::instance::Instance;
use driftengine_scene::{CpuScene, Uploaded};
use proptest::prelude::*;

use crate::{Cubes, LIMIT, TWO_SLOTS, arrays, at, mesh};

thread_local!(pub static ALLOCATIONS: Cell<u64> = const { Cell::new(0) });

struct Counting;

// SAFETY: the system allocator does all the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: `alloc` got it from the system allocator.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn moving_instances_allocates_nothing() {
    let Cubes { mut scene, mesh, material, mut instances } = Cubes::new(LIMIT, 0);
    let mut arrays = CpuScene::default();
    for x in 0..1000 {
        instances.push(scene.add_instance(mesh, &[material], at(x)).unwrap());
        arrays.sync(&mut scene);
    }
    let before = ALLOCATIONS.get();
    for &instance in instances.iter().chain(&instances) {
        scene.set_transform(instance, at(-1)).unwrap();
        scene.set_tint(instance, glam::Vec4::ZERO).unwrap();
        scene.set_id(instance, 7).unwrap();
        scene.set_visible(instance, !scene.is_visible(instance).unwrap()).unwrap();
    }
    assert!(before > 0);
    assert_eq!(ALLOCATIONS.get(), before);
}

#[test]
fn moving_four_of_a_hundred_thousand_uploads_under_a_kibibyte_and_allocates_nothing() {
    let Cubes { mut scene, instances, .. } = Cubes::new(LIMIT, 100_000);
    let mut arrays = arrays(&mut scene);
    let before = ALLOCATIONS.get();
    for slot in [99_999, 0, 31_415, 62_000] {
        scene.set_transform(instances[slot], at(-1)).unwrap();
    }
    assert_eq!(ALLOCATIONS.get(), before);
    arrays.sync(&mut scene);
    assert_eq!(scene.last_upload(), Uploaded { instances: 4 * 84, ..Uploaded::default() });
}

#[test]
fn rewriting_records_allocates_nothing_once_warm() {
    let mut pool = Pool::new(LIMIT);
    let records: Vec<_> = (0..1000).map(|_| pool.insert(&[[0; 4]; 64]).unwrap()).collect();
    pool.flush();
    let before = ALLOCATIONS.get();
    records.iter().rev().for_each(|record| pool.write(record.start, &[[record.start; 4]; 64]));
    let (addresses, blocks) = pool.flush();
    assert_eq!(ALLOCATIONS.get(), before);
    assert_eq!((addresses.len(), addresses[6400], blocks[6400]), (64_000, 6400, [6400; 4]));
}

proptest! {
    #![proptest_config(driftengine_testkit::seeded(256))]

    #[test]
    fn the_last_write_to_a_block_wins(writes in prop::collection::vec((0..60_u32, 0..9_u32), 0..30)) {
        let (mut pool, mut expected) = (Pool::new(LIMIT), std::collections::BTreeMap::new());
        for (number, &(first, length)) in (0..).zip(&writes) {
            let blocks: Vec<_> = (0..length).map(|at| [number, at, 0, 0]).collect();
            pool.write(first, &blocks);
            expected.extend((first..).zip(blocks));
        }
        let (addresses, blocks) = pool.flush();
        prop_assert!(addresses.iter().zip(blocks).eq(&expected));
    }
}

#[test]
fn only_what_changed_is_written_however_scattered() {
    const UNWRITTEN: [u32; 4] = [0xdead_beef; 4];
    let Cubes { mut scene, instances, .. } = Cubes::new(LIMIT, 10_000);
    let mut arrays = arrays(&mut scene);
    arrays.pool.fill(UNWRITTEN);
    arrays.instances.fill(Instance::VACANT);

    let moved = [0, 17, 18, 5000, 9999];
    for slot in moved.into_iter().rev() {
        scene.set_transform(instances[slot], at(-1)).unwrap();
    }
    scene.set_transform(instances[3], at(f64::NAN)).unwrap_err();
    let old_blocks = arrays.pool.len() - 1;
    scene.add_mesh(mesh(TWO_SLOTS)).unwrap();
    arrays.sync(&mut scene);
    let written = (0..10_000).filter(|&slot| arrays.instances[slot] != Instance::VACANT);
    assert_eq!(written.collect::<Vec<_>>(), moved);
    assert!(arrays.pool[..old_blocks].iter().all(|&block| block == UNWRITTEN));
    assert_ne!(arrays.pool[old_blocks], UNWRITTEN);

    arrays.pool.fill(UNWRITTEN);
    arrays.instances.fill(Instance::VACANT);
    let before = arrays.clone();
    arrays.sync(&mut scene);
    assert!(arrays == before, "a sync with no edits wrote something");
}

#[test]
fn a_mesh_is_let_go_once_it_is_uploaded() {
    let Cubes { mut scene, .. } = Cubes::new(LIMIT, 0);
    let baked = Arc::new(ClusterMesh::clone(&mesh(TWO_SLOTS)));
    scene.add_mesh(baked.clone()).unwrap();
    assert!(Arc::strong_count(&baked) > 1);
    arrays(&mut scene);
    assert_eq!(Arc::strong_count(&baked), 1);
}
