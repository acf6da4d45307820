//! The GPU's buffers against the CPU's arrays.

use bytemuck::Pod;
use driftengine_model::Material;
use driftengine_pass::{Kernel, Shader, buffer, wgpu};
use driftengine_scene::{CpuScene, GpuScene, Scene, SceneBuffers, records::MaterialRecord};
use driftengine_testkit::{Gpu, Parity, Tier, assert_layout, compute, gpu, gpu_with, read};
use glam::{Vec3, Vec4};
use proptest::{prelude::*, strategy::ValueTree, test_runner::TestRunner};

use crate::{
    Cubes, LIMIT, PAGED, arrays, at,
    edits::{Edit, Tracked, edits},
    mesh,
};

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
        (&buffers.ids, &arrays.ids),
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
        let mut check = Parity::new(&["scene upload"], tier, 0.0);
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
    assert_eq!(refused.unwrap_err().name, "instances");
    assert_eq!(crate::drawn(&arrays(&mut too_large)).len(), 65_537, "its changes are kept");
}

#[test]
fn only_a_moved_instance_is_uploaded() {
    let gpu = gpu(Tier::Portable);
    let Cubes { mut scene, instances, .. } = Cubes::new(LIMIT, 1000);
    let mut uploads = GpuScene::new(&gpu.device);
    let buffers = sync(&gpu, &mut uploads, &mut scene);
    gpu.queue.write_buffer(&buffers.instances, 0, &vec![0; buffers.instances.size() as usize]);
    for slot in [2, 998] {
        scene.set_transform(instances[slot], at(-1)).unwrap();
    }
    assert_eq!(sync(&gpu, &mut uploads, &mut scene), buffers);
    let records: Vec<[u32; 16]> = read(&gpu, &buffers.instances);
    assert_eq!((0..1000).filter(|&slot| records[slot] != [0; 16]).collect::<Vec<_>>(), [2, 998]);
}

/// Any program that reads materials.
fn with_materials() -> String {
    let mut sources = driftengine_shaders::programs().map(|program| program.source());
    sources.find(|source| source.contains("fn load_material")).unwrap()
}

#[test]
fn the_material_record_is_laid_out_as_in_wgsl() {
    assert_layout!(
        &*with_materials(),
        MaterialRecord { base_color, emissive, roughness, metalness }
    );
}

#[test]
fn load_material() {
    const LOAD: &str = "
        @group(0) @binding(99) var<storage, read_write> loaded: array<MaterialRecord>;
        @compute @workgroup_size(1) fn load_each(@builtin(global_invocation_id) id: vec3u) {
            loaded[id.x] = load_material(id.x * 3u);
        }";
    let materials = [0.0, 0.1, 0.5].map(|low: f32| Material {
        base_color: low + Vec4::new(0.0, 0.01, 0.02, 0.03),
        emissive: low + Vec3::new(4.0, 5.0, 6.0),
        roughness: low + 0.07,
        metalness: low + 0.08,
        ..Material::default()
    });
    for tier in Tier::ALL {
        let (gpu, mut scene) = (gpu(tier), Scene::new(LIMIT));
        for material in &materials {
            scene.add_material(material).unwrap();
        }
        let pool = sync(&gpu, &mut GpuScene::new(&gpu.device), &mut scene).pool;
        let loaded = buffer::array::<MaterialRecord>(&gpu.device, "loaded", 3).unwrap();
        let shader = Shader::from_wgsl(&gpu.device, "load", with_materials() + LOAD);
        let bindings = [("pool", pool.as_entire_binding()), ("loaded", loaded.as_entire_binding())];
        compute(&gpu, |pass| Kernel::new(&shader, "load_each").bind(&bindings).dispatch(pass, 3));
        let expected = materials.map(|material| MaterialRecord::new(&material).unwrap());
        let mut check = Parity::new(&["load_material"], tier, 0.0);
        check.equal("three materials", &read(&gpu, &loaded), &expected);
        check.finish();
    }
}
