//! The GPU's buffers against the CPU's arrays.

use bytemuck::Pod;
use driftengine_cull::instance::Instance;
use driftengine_pass::{Kernel, Shader, buffer, wgpu};
use driftengine_scene::{
    CpuScene, GpuScene, Scene, SceneBuffers, UploadError, records::InstanceLook,
};
use driftengine_testkit::{Gpu, Parity, Tier, assert_layout, compute, gpu, gpu_with, read};
use glam::Vec4;
use proptest::{prelude::*, strategy::ValueTree, test_runner::TestRunner};

use crate::{
    Cubes, LIMIT, PAGED, arrays, at,
    edits::{Edit, Tracked, edits},
    mesh,
};

const KERNELS: [&str; 2] = ["scene_patch/patch_pool", "scene_patch/patch_instances"];

fn sync(gpu: &Gpu, uploads: &mut GpuScene, scene: &mut Scene) -> SceneBuffers {
    uploads.sync(&gpu.device, &gpu.queue, scene).unwrap()
}

fn compare(check: &mut Parity, name: &str, gpu: &Gpu, buffers: &SceneBuffers, arrays: &CpuScene) {
    fn words<T: Pod>(items: &[T]) -> &[u32] {
        bytemuck::cast_slice(items)
    }
    let pairs = [
        (&buffers.pool, words(&arrays.pool)),
        (&buffers.instances, words(&arrays.instances)),
        (&buffers.looks, words(&arrays.looks)),
        (&buffers.previous_instances, words(&arrays.previous_instances)),
    ];
    for (buffer, expected) in pairs {
        let mut found: Vec<u32> = read(gpu, buffer);
        found.truncate(expected.len());
        check.equal(name, &found, expected);
    }
}

#[test]
fn uploads_through_edits_and_growth() {
    let edits = edits(400).new_tree(&mut TestRunner::deterministic()).unwrap().current();
    for tier in Tier::ALL {
        let gpu = gpu(tier);
        let mut check = Parity::new(&KERNELS, tier, 0.0);
        let (mut uploads, mut arrays) = (GpuScene::new(&gpu.device), CpuScene::default());
        // A scene's changes can be taken once, so each side has its own.
        let (mut on_gpu, mut on_cpu) = (Tracked::new(), Tracked::new());
        let mut history = vec![sync(&gpu, &mut uploads, &mut on_gpu.scene)];
        for (number, edit) in edits.iter().enumerate() {
            on_gpu.apply(edit);
            on_cpu.apply(edit);
            if matches!(edit, Edit::Sync) {
                let buffers = sync(&gpu, &mut uploads, &mut on_gpu.scene);
                arrays.sync(&mut on_cpu.scene);
                compare(&mut check, &format!("edit {number}"), &gpu, &buffers, &arrays);
                history.push(buffers);
            }
        }
        check.finish();
        let growths = |of: fn(&SceneBuffers) -> &wgpu::Buffer| {
            history.windows(2).filter(|pair| of(&pair[0]) != of(&pair[1])).count()
        };
        assert!(growths(|buffers| &buffers.pool) > 1 && growths(|buffers| &buffers.instances) > 0);
    }
}

#[test]
fn a_small_device_is_filled_to_its_limit() {
    let limits = wgpu::Limits { max_storage_buffer_binding_size: 4 << 20, ..Default::default() };
    let gpu = gpu_with(Tier::Portable, limits);
    let limit = buffer::storage_limit(&gpu.device);
    let mut uploads = GpuScene::new(&gpu.device);
    let [mut on_gpu, mut on_cpu] = [0; 2].map(|_| Cubes::new(limit, 65_536).scene);
    while on_gpu.add_mesh(mesh(PAGED)).is_ok() {
        on_cpu.add_mesh(mesh(PAGED)).unwrap();
        sync(&gpu, &mut uploads, &mut on_gpu);
    }
    assert!(on_gpu.geometry_bytes() + mesh(PAGED).bytes() >= limit);
    let mut check = Parity::new(&["scene upload"], Tier::Portable, 0.0);
    let buffers = sync(&gpu, &mut uploads, &mut on_gpu);
    compare(&mut check, "4 MiB", &gpu, &buffers, &arrays(&mut on_cpu));
    check.finish();

    let mut too_large = Cubes::new(LIMIT, 65_537).scene;
    let refused = GpuScene::new(&gpu.device).sync(&gpu.device, &gpu.queue, &mut too_large);
    assert!(matches!(refused, Err(UploadError::TooLarge(error)) if error.name == "instances"));
    assert_eq!(crate::drawn(&arrays(&mut too_large)).len(), 65_537, "its changes are kept");
}

#[test]
fn more_changes_than_a_batch_and_a_mesh_in_pieces() {
    /// Every instance moves or is hidden in each round, in a scattered order.
    fn edited<T>(mut upload: impl FnMut(&mut Scene) -> T) -> T {
        const COUNT: usize = 140_001;
        let Cubes { mut scene, instances, .. } = Cubes::new(LIMIT, COUNT as u32);
        scene.set_upload_budget(100_000);
        scene.add_mesh(mesh(PAGED)).unwrap();
        for round in 0..3 {
            upload(&mut scene);
            for slot in (0..COUNT).map(|step| step * 1009 % COUNT) {
                scene.set_transform(instances[slot], at(slot as f64 + round as f64 / 2.0)).unwrap();
                scene.set_visible(instances[slot], slot % 50 != round).unwrap();
            }
        }
        upload(&mut scene)
    }
    let mut arrays = CpuScene::default();
    edited(|scene| arrays.sync(scene));
    for tier in Tier::ALL {
        let gpu = gpu(tier);
        let mut uploads = GpuScene::new(&gpu.device);
        let buffers = edited(|scene| sync(&gpu, &mut uploads, scene));
        let mut check = Parity::new(&KERNELS, tier, 0.0);
        compare(&mut check, "two batches", &gpu, &buffers, &arrays);
        check.finish();
    }
}

#[test]
fn only_a_moved_instance_is_uploaded() {
    let gpu = gpu(Tier::Portable);
    let Cubes { mut scene, instances, .. } = Cubes::new(LIMIT, 1000);
    let mut uploads = GpuScene::new(&gpu.device);
    let buffers = sync(&gpu, &mut uploads, &mut scene);
    gpu.queue.write_buffer(&buffers.instances, 0, &vec![0; buffers.instances.size() as usize]);
    assert!(buffers.previous_instances.size() <= 256);
    for slot in [998, 2] {
        scene.set_transform(instances[slot], at(-1)).unwrap();
    }
    let moved = sync(&gpu, &mut uploads, &mut scene);
    assert_eq!(moved.instances, buffers.instances);
    scene.set_transform(instances[2], at(-2)).unwrap();
    assert_eq!(sync(&gpu, &mut uploads, &mut scene), moved);
    let records: Vec<[u32; 16]> = read(&gpu, &buffers.instances);
    assert_eq!((0..1000).filter(|&slot| records[slot] != [0; 16]).collect::<Vec<_>>(), [2, 998]);
}

/// Any program that reads looks.
fn with_looks() -> String {
    let mut sources = driftengine_shaders::programs().map(|program| program.source());
    sources.find(|source| source.contains("fn look_tint")).unwrap()
}

#[test]
fn the_look_is_laid_out_as_in_wgsl() {
    assert_layout!(&*with_looks(), InstanceLook { id, moved_at, tint });
}

#[test]
fn tints_and_previous_instances() {
    const LOAD: &str = "
        @group(0) @binding(98) var<storage, read_write> loaded_tints: array<vec4f>;
        @group(0) @binding(99) var<storage, read_write> loaded_records: array<Instance>;
        @compute @workgroup_size(1) fn load_each(@builtin(global_invocation_id) id: vec3u) {
            loaded_tints[id.x] = look_tint(instance_looks[id.x]);
            loaded_records[id.x] = previous_instance(id.x, 1u);
        }";
    /// Three uploads each move a third of the instances.
    fn edited<T>(mut upload: impl FnMut(&mut Scene) -> T) -> T {
        let Cubes { mut scene, instances, .. } = Cubes::new(LIMIT, 30);
        for round in 0..3 {
            upload(&mut scene);
            for slot in (round..30).step_by(3) {
                scene.set_transform(instances[slot], at(-1)).unwrap();
                scene
                    .set_tint(instances[slot], Vec4::new(0.1, 2.0, 0.3, 0.01) * slot as f32)
                    .unwrap();
            }
        }
        upload(&mut scene)
    }
    let mut arrays = CpuScene::default();
    edited(|scene| arrays.sync(scene));
    let expected: Vec<_> = (0..30)
        .map(|at| (arrays.looks[at as usize].tint(), arrays.previous_instance(at, 1)))
        .collect();
    for tier in Tier::ALL {
        let gpu = gpu(tier);
        let mut uploads = GpuScene::new(&gpu.device);
        let buffers = edited(|scene| sync(&gpu, &mut uploads, scene));
        assert_eq!(buffers.upload, 3);
        let tints = buffer::array::<Vec4>(&gpu.device, "tints", 30).unwrap();
        let records = buffer::array::<Instance>(&gpu.device, "records", 30).unwrap();
        let shader = Shader::from_wgsl(&gpu.device, "load", with_looks() + LOAD);
        let bindings = [
            ("instances", &buffers.instances),
            ("instance_looks", &buffers.looks),
            ("previous_instances", &buffers.previous_instances),
            ("loaded_tints", &tints),
            ("loaded_records", &records),
        ];
        let bindings = bindings.map(|(name, buffer)| (name, buffer.as_entire_binding()));
        compute(&gpu, |pass| Kernel::new(&shader, "load_each").bind(&bindings).dispatch(pass, 30));
        let found: Vec<(Vec4, Instance)> =
            read(&gpu, &tints).into_iter().zip(read(&gpu, &records)).collect();
        let mut check = Parity::new(&["look_tint", "previous_instance"], tier, 0.0);
        check.equal("three moves", &found, &expected);
        check.finish();
    }
}
