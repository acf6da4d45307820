//! An edit costs what it changes.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
    sync::Arc,
};

use driftengine_cluster::ClusterMesh;
use driftengine_cull::instance::Instance;
use driftengine_scene::CpuScene;

use crate::{Cubes, LIMIT, TWO_SLOTS, arrays, at, mesh};

thread_local!(static ALLOCATIONS: Cell<u64> = const { Cell::new(0) });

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
    }
    assert!(before > 0);
    assert_eq!(ALLOCATIONS.get(), before);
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
