//! The values that the TypeScript engine computes.

use driftengine_lighting::weights::*;
use glam::Vec3;
use serde_json::Value;

fn rows(name: &str) -> Vec<Value> {
    let file: Value = serde_json::from_str(include_str!("../lighting.json")).unwrap();
    let rows = file[name].as_array().unwrap().clone();
    assert!(!rows.is_empty());
    rows
}

fn number(row: &Value, name: &str) -> f32 {
    row[name].as_f64().unwrap() as f32
}

#[track_caller]
fn assert_matches(found: f32, row: &Value, name: &str) {
    assert!((found - number(row, name)).abs() < 1e-6, "{name} is {found} for {row}");
}

#[test]
fn f0_matches() {
    for row in rows("surface_f0") {
        assert_matches(surface_f0(number(&row, "metalness")), &row, "f0");
    }
}

#[test]
fn the_fit_and_its_energy_match() {
    for row in rows("analytic_split_sum") {
        let split = analytic_split_sum(number(&row, "n_dot_v"), number(&row, "roughness"));
        assert_matches(split.x, &row, "scale");
        assert_matches(split.y, &row, "bias");
        for f0 in ["0.04", "0.5", "1"] {
            let albedo = specular_albedo(Vec3::splat(f0.parse().unwrap()), split);
            assert_matches(albedo.x, &row["energy_at_f0"], f0);
        }
    }
}

#[test]
fn both_environment_weights_match() {
    for row in rows("environment_weight") {
        let [cos_view, roughness, reflectivity, metalness] =
            ["n_dot_v", "roughness", "reflectivity", "metalness"].map(|name| number(&row, name));
        let unfiltered = unfiltered_weight(cos_view, roughness, reflectivity, metalness);
        assert_matches(unfiltered, &row, "unfiltered");
        let split = analytic_split_sum(cos_view, roughness);
        assert_matches(prefiltered_weight(split, reflectivity, metalness), &row, "prefiltered");
    }
}
