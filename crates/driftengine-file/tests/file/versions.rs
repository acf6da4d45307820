//! Files that earlier releases wrote. They are never written again.

use driftengine_cluster::layout::NO_GROUP;
use driftengine_file::{DriftFile, VERSION};
use glam::Vec3;
use pollster::block_on;

use crate::models::{bare, everything, likeness};

/// [`everything`], in each version of the format.
pub const FILES: [&[u8]; VERSION as usize] = [include_bytes!("version-1.drift")];

#[test]
fn a_file_of_each_version_opens_whole() {
    let model = everything();
    for bytes in FILES {
        let file = block_on(DriftFile::open(bytes.to_vec())).unwrap();
        assert_eq!((bare(file.model()), file.triangles()), (bare(&model), model.triangles()));
        let (bounds, expected) = (file.model().bounds().unwrap(), model.bounds().unwrap());
        assert!(
            bounds.min.abs_diff_eq(expected.min, 1e-5)
                && bounds.max.abs_diff_eq(expected.max, 1e-5)
        );

        let coarse = block_on(file.read_coarse()).unwrap();
        assert!(!coarse.meshes()[0].is_whole());
        let photograph = block_on(file.read_image(0)).unwrap();
        assert!((36.0..f64::INFINITY).contains(&likeness(&photograph, &model.images[0])));
        assert!(coarse.images()[1] == model.images[1]);

        for (index, source) in model.meshes.iter().map(|entry| &entry.mesh).enumerate() {
            let mesh = block_on(file.read_mesh(index)).unwrap();
            let clusters = (0..mesh.groups().len()).flat_map(|group| mesh.clusters(group));
            let mut found = Vec::new();
            for cluster in clusters.filter(|cluster| cluster.header.finer_group == NO_GROUP) {
                let in_source = |corner: u32| {
                    let is_same = |&at: &usize| {
                        let [first, second] =
                            source.uvs.each_ref().map(|set| set.as_ref().map(|set| set[at]));
                        let uvs = (first.unwrap(), second.unwrap_or_default()).into();
                        let color =
                            source.colors.as_ref().map_or(Vec3::ONE, |of| of[at].truncate());
                        let sway = source.channels.as_ref().map_or(0.0, |of| of[at].x);
                        cluster.position(corner).abs_diff_eq(source.positions[at], 1e-5)
                            && cluster.uvs(corner).abs_diff_eq(uvs, 1e-4)
                            && cluster.color(corner).truncate().abs_diff_eq(color, 0.005)
                            && (cluster.sway(corner) - sway).abs() < 1e-3
                    };
                    (0..source.positions.len()).find(is_same).unwrap() as u32
                };
                let triangles = (0..cluster.header.triangles()).map(|at| cluster.triangle(at));
                found.extend(triangles.map(|corners| corners.map(in_source)));
            }
            let mut expected = source.indices.as_chunks().0.to_vec();
            found.sort();
            expected.sort();
            assert_eq!(found, expected, "mesh {index}");
            let moves = mesh.deformation().map(|of| (of.joint_count(), of.morph_count()));
            assert_eq!(
                moves.unwrap_or_default(),
                (source.joint_count(), source.morph_targets.len())
            );
        }
    }
}
