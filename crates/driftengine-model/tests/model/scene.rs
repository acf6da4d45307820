use driftengine_model::{
    Bounds, Camera, Material, Mesh, Model, ModelError, Node, Projection, shapes,
};
use glam::{DAffine3, DVec3, Vec3};
use proptest::prelude::*;

fn model(mesh: Mesh) -> Model {
    Model::from_mesh("test", mesh, Material::default())
}

fn cube() -> Model {
    model(shapes::cuboid(Vec3::splat(2.0)))
}

fn shift(x: f64) -> DAffine3 {
    DAffine3::from_translation(DVec3::X * x)
}

#[test]
fn a_deep_chain_is_placed_without_recursion() {
    let mut model = cube();
    let link =
        |index: usize| Node { parent: Some(index + 1), transform: shift(1.0), ..Node::default() };
    model.nodes = (0..200_000).map(link).chain([Node::default()]).collect();
    model.nodes[0].mesh = Some(0);
    assert_eq!(model.validate(), Ok(()));
    assert_eq!(model.instances()[0].transform, shift(200_000.0));
}

#[test]
fn cycles_and_dangling_indices_are_errors_and_are_not_drawn() {
    for (parent, mesh, message) in [
        (Some(0), 0, "the ancestors of node 0 form a cycle"),
        (Some(3), 0, "node 0 refers to parent 3, which does not exist"),
        (None, 1, "node 0 refers to mesh 1, which does not exist"),
    ] {
        let nodes = vec![Node { parent, mesh: Some(mesh), ..Node::default() }];
        let model = Model { nodes, ..cube() };
        assert_eq!(model.validate().unwrap_err().to_string(), message);
        assert_eq!((model.instances(), model.triangles(), model.bounds()), (vec![], 0, None));
    }
}

#[test]
fn every_slot_needs_a_material() {
    let mut model = cube();
    model.meshes[0].mesh.material_slots = Some(vec![1; 12]);
    assert_eq!(model.validate(), Err(ModelError::UnfilledSlot { mesh: 0, length: 1, slots: 2 }));
    model.meshes[0].materials.push(1);
    assert!(matches!(model.validate(), Err(ModelError::Dangling { target: "material", .. })));
}

#[test]
fn instancing_applies_before_the_node_and_not_to_its_children() {
    let mut model = cube();
    model.nodes[0].transform = DAffine3::from_scale(DVec3::splat(2.0));
    model.nodes[0].instances = Some(vec![shift(5.0), shift(-1.0)]);
    model.nodes.push(Node { parent: Some(0), mesh: Some(0), ..Node::default() });
    let placed: Vec<_> = model.instances().iter().map(|at| at.transform.translation.x).collect();
    assert_eq!(placed, [10.0, -2.0, 0.0]);
    assert_eq!(model.triangles(), 36);
}

#[test]
fn cameras_come_in_their_own_order() {
    let projection = Projection::Perspective { fov_y: 1.0, near: 0.1, far: None };
    let hold = |camera, parent| Node { camera, parent, transform: shift(1.0), ..Node::default() };
    let model = Model {
        cameras: vec![Camera { name: String::new(), projection }; 3],
        nodes: vec![hold(Some(2), None), hold(Some(0), Some(0))],
        ..Model::default()
    };
    let placed: Vec<_> = model.placed_cameras().iter().map(|c| (c.camera, c.transform)).collect();
    assert_eq!(placed, [(0, shift(2.0)), (2, shift(1.0))]);
}

#[test]
fn bounds_ignore_what_is_not_drawn() {
    let mut model = cube();
    let mesh = &mut model.meshes[0].mesh;
    mesh.positions.extend([Vec3::NAN, Vec3::splat(1e38), Vec3::splat(50.0), Vec3::splat(60.0)]);
    mesh.indices.extend([0, 1, 8, 0, 9, 10]);
    model.nodes[0].instances = Some(vec![shift(f64::NAN), shift(0.0), shift(1e30)]);
    assert_eq!(model.bounds(), Some(Bounds { min: DVec3::NEG_ONE, max: DVec3::ONE }));
}

#[test]
fn bounds_are_tight_for_few_instances_and_use_boxes_for_many() {
    let turn = DAffine3::from_rotation_z(std::f64::consts::FRAC_PI_4);
    let mut model = model(shapes::sphere(5));
    for (count, reach) in [(10, 1.0), (100_000, std::f64::consts::SQRT_2)] {
        model.nodes[0].instances = Some(vec![turn; count]);
        assert!((model.bounds().unwrap().max.x - reach).abs() < 1e-3);
    }
}

proptest! {
    #![proptest_config(driftengine_testkit::seeded(64))]

    #[test]
    fn placement_matches_a_walk_up_the_parents(
        links in prop::collection::vec((prop::option::of(0..8usize), -3.0..3.0f64), 8)
    ) {
        let node = |&(parent, amount): &(Option<usize>, f64)| Node {
            parent,
            mesh: Some(0),
            transform: shift(amount) * DAffine3::from_rotation_y(amount),
            ..Node::default()
        };
        let model = Model { nodes: links.iter().map(node).collect(), ..cube() };
        let placed = model.instances();
        for index in 0..8 {
            let chain: Vec<_> = std::iter::successors(Some(index), |&at| links[at].0).take(9).collect();
            let world = chain.iter().rev().map(|&at| model.nodes[at].transform).reduce(|a, b| a * b);
            let actual = placed.iter().find(|copy| copy.node == index).map(|copy| copy.transform);
            prop_assert_eq!(actual, world.filter(|_| chain.len() < 9));
        }
        prop_assert_eq!(model.validate().is_ok(), placed.len() == 8);
    }
}
