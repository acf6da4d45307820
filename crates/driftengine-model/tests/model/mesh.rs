use driftengine_model::{MAX_COORDINATE, Mesh, MeshError, is_drawable, shapes};
use glam::{Vec3, Vec4};
use proptest::prelude::*;

#[test]
fn errors_name_the_array_and_both_lengths() {
    let cube = || shapes::cuboid(Vec3::ONE);
    let message = |mesh: Mesh| mesh.validate().unwrap_err().to_string();
    assert_eq!(
        message(Mesh { normals: Some(vec![Vec3::Y; 7]), ..cube() }),
        "`normals` has length 7, but should have length 8"
    );
    assert_eq!(
        message(Mesh { colors: Some(vec![Vec4::ONE; 9]), ..cube() }),
        "`colors` has length 9, but should have length 8"
    );
    assert_eq!(
        message(Mesh { material_slots: Some(vec![0; 8]), ..cube() }),
        "`material_slots` has length 8, but should have length 12"
    );
    assert_eq!(
        message(Mesh { indices: vec![0; 4], ..cube() }),
        "`indices` has length 4, but should have a multiple of 3"
    );
}

#[test]
fn every_shading_attribute_needs_one_value_for_each_vertex() {
    let cube = || shapes::cuboid(Vec3::ONE);
    for (array, mesh) in [
        ("uvs[0]", Mesh { uvs: [Some(vec![]), None], ..cube() }),
        ("uvs[1]", Mesh { uvs: [None, Some(vec![])], ..cube() }),
        ("tangents", Mesh { tangents: Some(vec![]), ..cube() }),
        ("emissive", Mesh { emissive: Some(vec![]), ..cube() }),
        ("emissive_colors", Mesh { emissive_colors: Some(vec![]), ..cube() }),
        ("specular", Mesh { specular: Some(vec![]), ..cube() }),
        ("roughness", Mesh { roughness: Some(vec![]), ..cube() }),
        ("grain", Mesh { grain: Some(vec![]), ..cube() }),
        ("relief", Mesh { relief: Some(vec![]), ..cube() }),
        ("channels", Mesh { channels: Some(vec![]), ..cube() }),
    ] {
        assert_eq!(mesh.validate(), Err(MeshError::Length { array, length: 0, expected: 8 }));
    }
}

#[test]
fn bad_positions_and_degenerate_triangles_are_valid() {
    assert_eq!(Mesh::new(vec![Vec3::NAN, Vec3::INFINITY], vec![0, 0, 1]).validate(), Ok(()));
    assert_eq!(Mesh::default().validate(), Ok(()));
}

#[test]
fn drawable_positions_end_at_the_limit() {
    assert!(is_drawable(Vec3::splat(-MAX_COORDINATE)));
    for bad in [f32::NAN, f32::INFINITY, -1e38, MAX_COORDINATE.next_up()] {
        assert!(!is_drawable(Vec3::new(0.0, bad, 0.0)), "{bad}");
    }
}

proptest! {
    #![proptest_config(driftengine_testkit::seeded(64))]

    #[test]
    fn an_index_is_refused_just_when_it_is_out_of_range(at in 0..36usize, index in 0..16u32) {
        let mut mesh = shapes::cuboid(Vec3::ONE);
        mesh.indices[at] = index;
        let error = MeshError::IndexOutOfRange { triangle: at / 3, index, vertices: 8 };
        prop_assert_eq!(mesh.validate().err(), (index >= 8).then_some(error));
    }
}
