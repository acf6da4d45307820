//! The shaders pose vertices as their twins do.

use std::collections::HashMap;

use driftengine_cluster::{ClusterRef, PosedBounds};
use driftengine_model::{Mesh, shapes};
use driftengine_pass::{Gpu, Kernel, Shader, Tier, buffer};
use driftengine_shaders::cull::CLUSTERS;
use driftengine_testkit::{compute, gpu, read};
use glam::{Vec3, Vec4};

use crate::rig::{self, Rig};

const PROBE: &str = "
    @group(0) @binding(40) var<storage, read> probes: array<vec4u>;
    @group(0) @binding(41) var<storage, read_write> probed: array<array<vec4f, 4>>;
    @compute @workgroup_size(64)
    fn probe_poses(@builtin(global_invocation_id) id: vec3u) {
        if id.x < arrayLength(&probes) {
            let probe = probes[id.x];
            let cluster = load_cluster(probe.x);
            let vertex = posed_vertex(cluster, probe.y, probe.z);
            probed[id.x] = array(
                vec4f(posed_position(cluster, probe.y, probe.z), cluster_sway(cluster, probe.y)),
                vec4f(vertex.position, 0.0),
                vec4f(vertex.normal, 0.0),
                vertex.tangent,
            );
        }
    }";

fn check(gpu: &Gpu, kernel: &Kernel, rig: &Rig, bounds: PosedBounds) {
    let vertices = |address| 0..ClusterRef::new(&rig.pool, address).header.vertices();
    let probes: Vec<[u32; 4]> = (rig.addresses())
        .flat_map(|address| vertices(address).map(move |vertex| [address, vertex, rig.pose, 0]))
        .collect();
    let buffers = [
        ("pool", buffer::storage_from(&gpu.device, "pool", &rig.pool)),
        ("probes", buffer::storage_from(&gpu.device, "probes", &probes)),
        (
            "probed",
            buffer::storage_from(&gpu.device, "probed", &vec![[Vec4::NAN; 4]; probes.len()]),
        ),
    ];
    let bound = kernel.bind(&buffers.each_ref().map(|(name, at)| (*name, at.as_entire_binding())));
    compute(gpu, |pass| bound.dispatch(pass, probes.len().div_ceil(64) as u32));

    // A GPU fuses multiplies and adds, and a nearly singular blend magnifies that in a direction.
    let rounding = 2e-6 * bounds.min.abs().max(bounds.max.abs()).max_element();
    let mut shared = HashMap::new();
    let probed = read::<[Vec4; 4]>(gpu, &buffers[2].1);
    for ((cluster, at), [lean, position, normal, tangent]) in rig.vertices().zip(probed) {
        let twin = cluster.posed_vertex(at, rig.pose);
        assert!(lean.truncate().abs_diff_eq(twin.position, rounding) && lean.w == cluster.sway(at));
        assert!(position.truncate().abs_diff_eq(twin.position, rounding));
        assert!(normal.truncate().abs_diff_eq(twin.normal, 1e-3));
        assert!(tangent.abs_diff_eq(twin.tangent, 1e-3));
        let key = (cluster.grid_position(at), cluster.row(at));
        assert_eq!(*shared.entry(key).or_insert(lean.truncate()), lean.truncate());
    }
}

#[test]
fn posed_vertices() {
    let mut character = Rig::new(&rig::dressed_character());
    let sphere = shapes::sphere(2);
    let mut dynamic = Rig::new(&Mesh { dynamic: true, ..sphere.clone() });
    let channels = Some(sphere.positions.iter().map(|at| at.abs()).collect());
    let mut swaying = Rig::new(&Mesh { channels, ..sphere.clone() });
    let moved: Vec<Vec3> = sphere.positions.iter().map(|at| at.cross(Vec3::Y) * 7.0).collect();
    for tier in Tier::ALL {
        let gpu = gpu(tier);
        let shader = Shader::from_wgsl(&gpu.device, "probe", CLUSTERS.source() + PROBE);
        let kernel = Kernel::new(&shader, "probe_poses");
        for pose in rig::poses() {
            let bounds = character.set_pose(&pose);
            check(&gpu, &kernel, &character, bounds);
        }
        for normals in [None, Some(&moved[..])] {
            let bounds = dynamic.set_vertices(&moved, normals);
            check(&gpu, &kernel, &dynamic, bounds);
        }
        let bounds = swaying.set_pose(&rig::Pose::default());
        check(&gpu, &kernel, &swaying, bounds);
    }
}
