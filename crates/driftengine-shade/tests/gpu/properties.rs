use driftengine_model::{Light, LightKind};
use driftengine_scene::SceneLight;
use driftengine_shade::{
    inspect::{distinct_color, heat_color},
    punctual::{LightsError, MAX_LIGHTS, punctual_lights},
};
use glam::{DVec3, Vec3};
use proptest::{array::uniform3, prelude::*};

#[test]
fn heat_runs_from_blue_to_red() {
    let strongest = [-1.0, 0.0, 0.5, 1.0, 9.0].map(|heat| heat_color(heat).max_position());
    assert_eq!(strongest, [2, 2, 1, 0, 0]);
}

#[test]
fn neighbouring_numbers_mostly_look_different() {
    let alike = |&number: &u32| distinct_color(number).distance(distinct_color(number + 1)) < 0.1;
    assert!((0..10_000).filter(alike).count() < 100);
}

fn lamp(position: DVec3) -> SceneLight {
    SceneLight { light: Light::new(LightKind::Point, 1.0), position, direction: Vec3::Y }
}

#[test]
fn too_many_lights_are_refused() {
    let lamps = vec![lamp(DVec3::ZERO); MAX_LIGHTS as usize + 1];
    assert!(matches!(punctual_lights(&lamps, DVec3::ZERO, &[]), Err(LightsError::TooMany(_))));
    assert!(punctual_lights(&lamps[1..], DVec3::ZERO, &[]).is_ok());
}

proptest! {
    #![proptest_config(driftengine_testkit::seeded(256))]

    #[test]
    fn lights_keep_their_precision_far_out(eye in uniform3(-1e7..1e7), offset in uniform3(0.01..1.0)) {
        let (eye, offset) = (DVec3::from(eye), DVec3::from(offset));
        let arriving = punctual_lights(&[lamp(eye + offset)], eye, &[]).unwrap()[0].incoming(Vec3::ZERO);
        prop_assert!((f64::from(arriving.irradiance.x) * offset.length_squared() - 1.0).abs() < 1e-5);
    }
}
