//! Scaled, stretched, mirrored and far-flung instances.

use driftengine_gpu::{
    Camera, Projection, Show, Tier,
    model::{Mesh, shapes},
};
use glam::{DAffine3, DQuat, DVec2, DVec3};

use crate::{
    cast::{Caster, ROUNDING_PIXELS},
    stage::{SIZE, Stage, knot, looking, pixels, placed, scaled, showing},
};

const EYE: DVec3 = DVec3::new(0.9, 0.7, 2.4);
/// Rounding may carry this many of a picture's pixel centres across an edge.
const EDGE_PIXELS: usize = 8;

#[test]
fn a_mesh_and_camera_scaled_alike_draw_the_same_clusters() {
    let mut stage = Stage::new(Tier::Native);
    let instance = stage.add(&placed(knot(), [DAffine3::IDENTITY])).instances[0];
    for distance in [0.7, 1.5, 4.0] {
        let [small, unit, large] = [0.01, 1.0, 100.0].map(|scale| {
            let transform = scaled(DVec3::splat(scale), DVec3::ZERO);
            stage.renderer.scene_mut().set_transform(instance, transform).unwrap();
            let lens = Projection::perspective(0.8, 0.01 * scale);
            let camera = Camera::looking_at(EYE * distance * scale, DVec3::ZERO, lens);
            stage.still(showing(Show::Clusters, 1.0), &camera, SIZE)
        });
        assert!(unit.stats.clusters > 1);
        for other in [small, large] {
            assert_eq!(other.stats, unit.stats, "at {distance}");
            assert!(other.differences(&unit, 0.0) <= EDGE_PIXELS, "at {distance}");
        }
    }
}

/// Each stretch, and cameras that see it from the side and nearly end on.
fn stretches() -> impl Iterator<Item = (DAffine3, Camera)> {
    let turn = DQuat::from_rotation_z(0.3);
    [
        (DVec3::new(50.0, 1.0, 1.0), [DVec3::new(5.0, 3.0, 25.0), DVec3::new(60.0, 2.0, 3.0)]),
        (DVec3::new(1.0, 1.0, 0.02), [EYE, DVec3::new(2.5, 0.3, 0.5)]),
    ]
    .into_iter()
    .flat_map(move |(scale, eyes)| {
        let transform = DAffine3::from_scale_rotation_translation(scale, turn, DVec3::ZERO);
        eyes.map(|eye| (transform, looking(turn * eye, DVec3::ZERO)))
    })
}

#[test]
fn stretched_copies_stay_within_the_pixel_error() {
    let mut stage = Stage::new(Tier::Native);
    for (transform, camera) in stretches() {
        let model = placed(knot(), [transform]);
        let added = stage.add(&model);
        let depth = stage.still(showing(Show::Depth, 1.0), &camera, SIZE);
        Caster::new(&model, &camera, SIZE).assert_within(
            1.0,
            &depth,
            &format!("from {}", camera.position),
        );
        stage.remove(added);
    }
}

#[test]
fn a_stretched_sphere_has_the_normals_of_an_ellipsoid() {
    let mut stage = Stage::new(Tier::Native);
    for (transform, camera) in stretches() {
        let model = placed(shapes::sphere(5), [transform]);
        let added = stage.add(&model);
        let (caster, inverse) = (Caster::new(&model, &camera, SIZE), transform.matrix3.inverse());
        let distances = caster.distances(DVec2::ZERO);
        for (lod_error, most_degrees) in [(0.0, 1.0), (1.0, 3.0)] {
            let normals = stage.still(showing(Show::Normal, lod_error), &camera, SIZE);
            let hits = pixels(SIZE)
                .zip(&distances)
                .filter(|(at, far)| far.is_finite() && normals.at(*at).w > 0.0);
            let degrees = |(pixel, &distance)| {
                let gradient = inverse.transpose() * inverse * caster.point(pixel, distance);
                gradient.angle_between(normals.at(pixel).truncate().into()).to_degrees()
            };
            let errors: Vec<f64> = hits.map(degrees).collect();
            let mean = errors.iter().sum::<f64>() / errors.len() as f64;
            assert!(
                mean < most_degrees,
                "{mean} degrees off, from {} at {lod_error}",
                camera.position
            );
        }
        stage.remove(added);
    }
}

pub fn mirrored(mut mesh: Mesh, scale: DVec3) -> Mesh {
    mesh.positions.iter_mut().for_each(|point| *point *= scale.as_vec3());
    if scale.element_product() < 0.0 {
        mesh.indices.chunks_mut(3).for_each(<[u32]>::reverse);
    }
    mesh
}

#[test]
fn a_mirrored_instance_matches_a_mirrored_mesh() {
    let mut stage = Stage::new(Tier::Native);
    let scales = [DVec3::new(-1.0, 1.0, 1.0), DVec3::new(-1.0, -1.0, 1.0), DVec3::NEG_ONE];
    for (scale, two_sided) in scales.into_iter().flat_map(|scale| [(scale, false), (scale, true)]) {
        let mut models = [
            placed(knot(), [scaled(scale, DVec3::ZERO)]),
            placed(mirrored(knot(), scale), [DAffine3::IDENTITY]),
        ];
        models.iter_mut().for_each(|model| model.materials[0].two_sided = two_sided);
        let cameras = [0.6, 6.0].map(|distance| looking(EYE * distance, DVec3::ZERO));
        let what = format!("{scale}, two-sided: {two_sided}");
        let [instance, mesh] = models.each_ref().map(|model| {
            let added = stage.add(model);
            let normals = cameras.map(|camera| {
                let depth = stage.still(showing(Show::Depth, 1.0), &camera, SIZE);
                Caster::new(&models[1], &camera, SIZE).assert_within(1.0, &depth, &what);
                stage.still(showing(Show::Normal, 0.0), &camera, SIZE)
            });
            stage.remove(added);
            normals
        });
        for (instance, mesh) in instance.iter().zip(&mesh) {
            // A normal is stored to about 1/250.
            assert!(instance.differences(mesh, 0.01) <= EDGE_PIXELS, "{what}");
        }
    }
}

#[test]
fn ten_million_metres_out_the_picture_is_the_same() {
    let metre_wide = |place| scaled(DVec3::splat(0.5), place);
    let model = placed(knot(), [metre_wide(DVec3::ZERO)]);
    let mut stage = Stage::new(Tier::Native);
    let instance = stage.add(&model).instances[0];
    let camera = |place| looking(place + EYE / 2.0, place);
    let caster = Caster::new(&model, &camera(DVec3::ZERO), SIZE);
    let at_origin = stage.still(showing(Show::Shaded, 1.0), &camera(DVec3::ZERO), SIZE);
    // The last has a border of the world's grid between the object and the camera.
    for place in [
        DVec3::X * 1e7,
        DVec3::new(-5_773_502.69, 5_773_502.13, -5_773_502.77),
        DVec3::Z * (1e7 + 7.5),
    ] {
        stage.renderer.scene_mut().set_transform(instance, metre_wide(place)).unwrap();
        let depth = stage.still(showing(Show::Depth, 0.0), &camera(place), SIZE);
        caster.assert_within(ROUNDING_PIXELS, &depth, &format!("at {place}"));
        let shaded = stage.still(showing(Show::Shaded, 1.0), &camera(place), SIZE);
        assert!(shaded.differences(&at_origin, 0.01) <= EDGE_PIXELS, "at {place}");
    }
}
