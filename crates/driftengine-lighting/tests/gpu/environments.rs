//! What the GPU makes of hard environments, against closed forms and brute force.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use driftengine_lighting::{
    DEFAULT_SUN, EnvironmentSettings, GpuEnvironment, Panorama, Reflectance,
    brdf::ggx_distribution,
    cube::{Cube, cube_point},
    filter::FilterStep,
    panorama_direction,
};
use driftengine_testkit::{Tier, gpu, gpu_with};
use glam::{DVec3, Quat, UVec2, Vec3, uvec2, vec3};

use crate::{
    direction,
    harness::{Query, filtered, lit, looked_up, read_maps, spotted},
    sphere,
};

/// The direction and power of each of a panorama's texels.
fn beams(panorama: &Panorama) -> impl Iterator<Item = (Vec3, Vec3)> {
    let size = panorama.size();
    (0..).zip(panorama.texels()).map(move |(index, &radiance)| {
        let uv = (uvec2(index % size.x, index / size.x).as_vec2() + 0.5) / size.as_vec2();
        let band = 2.0 * (uv.y * PI).sin() * (FRAC_PI_2 / size.y as f32).sin();
        (panorama_direction(uv), radiance * band * TAU / size.x as f32)
    })
}

fn mean(panorama: &Panorama) -> Vec3 {
    beams(panorama).map(|(_, power)| power.as_dvec3()).sum::<DVec3>().as_vec3() / (4.0 * PI)
}

/// Asserts that every map is finite, is nowhere below `least`, and keeps the mean to 2%.
#[track_caller]
fn assert_energy_kept(panorama: &Panorama, maps: &[(u32, Vec<Vec3>)], least: f32) {
    for (size, texels) in maps {
        let mut sum = glam::DVec4::ZERO;
        for (at, &texel) in Cube::coordinates(*size).zip(texels) {
            let radiance = texel * panorama.unit();
            assert!(radiance.is_finite() && radiance.min_element() >= least, "{radiance} at {at}");
            sum += (radiance.extend(1.0) / cube_point(at, *size).length().powi(3)).as_dvec4();
        }
        let ratio = (sum.truncate() / sum.w).as_vec3() / mean(panorama);
        assert!(ratio.abs_diff_eq(Vec3::ONE, 0.02), "faces of {size} hold {ratio} of the energy");
    }
}

/// GGX with the eye on the normal, normalised over the sphere.
fn lobe(alpha: f32) -> impl Fn(Vec3, Vec3) -> f32 {
    let weight = move |normal: Vec3, to: Vec3| {
        let halfway = (normal + to).normalize_or(normal);
        ggx_distribution(normal, halfway, alpha) * normal.dot(to).max(0.0)
    };
    let ring = |step: u16| {
        let (sin, cos) = ((f32::from(step) + 0.5) * FRAC_PI_2 / 4000.0).sin_cos();
        weight(Vec3::Z, vec3(sin, 0.0, cos)) * sin * TAU * FRAC_PI_2 / 4000.0
    };
    let total: f32 = (0..4000).map(ring).sum();
    move |normal, to| weight(normal, to) / total
}

#[test]
fn white_surfaces_vanish_in_a_furnace() {
    let gpu = gpu(Tier::Portable);
    let mut queries = Vec::new();
    for metalness in [0.0, 0.5, 1.0] {
        for roughness in (0..=20u8).map(|step| f32::from(step) / 20.0) {
            let surface = Reflectance::new(Vec3::ONE, metalness, roughness);
            queries.extend(sphere(200).iter().map(|&to| Query::new(surface, [to, Vec3::Z, to])));
        }
    }
    for (size, level) in [(uvec2(16, 8), 3.0), (UVec2::ONE, 1e-6), (uvec2(300, 7), 1e12)] {
        let answers = lit(&gpu, &filtered(&gpu, &spotted(size, level, &[])), &queries);
        for (query, [diffuse, specular, background]) in queries.iter().zip(answers) {
            let ratios = [diffuse + specular, background].map(|seen| seen / level);
            assert!(ratios.iter().all(|r| r.abs_diff_eq(Vec3::ONE, 0.01)), "{ratios:?}: {query:?}");
        }
    }
}

#[test]
fn a_small_sun_keeps_its_energy_and_does_not_sparkle() {
    let gpu = gpu(Tier::Portable);
    let spots = [[700, 150], [701, 150], [700, 151], [701, 151]].map(|at| (at, 1e5));
    let panorama = spotted(uvec2(1024, 512), 1.0, &spots);
    let maps = read_maps(&gpu, &filtered(&gpu, &panorama));
    assert_energy_kept(&panorama, &maps, 0.99);

    let sun: Vec<_> =
        beams(&spotted(panorama.size(), 0.0, &spots)).filter(|b| b.1.x > 0.0).collect();
    for (stage, (size, texels)) in FilterStep::specular(&panorama).iter().zip(&maps).skip(1) {
        let lobe = lobe(stage.alpha);
        for (at, texel) in Cube::coordinates(*size).zip(texels) {
            let normal = cube_point(at, *size).normalize();
            let expected =
                1.0 + sun.iter().map(|&(to, power)| power.x * lobe(normal, to)).sum::<f32>();
            let found = texel.x * panorama.unit();
            // The sharpest level's own blur widens the narrowest lobe a little.
            let tolerance = if *size == 128 { 0.1 } else { 0.03 };
            let error = (found - expected).abs() / expected.max(2.0);
            assert!(error < tolerance, "{found}, not {expected}, at {at} of {size}");
        }
    }
}

#[test]
fn a_texel_beyond_half_floats_keeps_its_energy_wherever_it_is() {
    let gpu = gpu(Tier::Portable);
    // A face's centre, the panorama's seam, a cube's edge and corner, and both poles.
    for at in [[128, 64], [0, 50], [160, 64], [160, 39], [17, 0], [200, 127]] {
        let panorama = spotted(uvec2(256, 128), 1.0, &[(at, 1e6)]);
        let environment = filtered(&gpu, &panorama);
        assert_energy_kept(&panorama, &read_maps(&gpu, &environment), 0.99);
        let sun = panorama_direction((UVec2::from(at).as_vec2() + 0.5) / panorama.size().as_vec2());
        let seen = looked_up(&gpu, &environment, 0.0, &[sun, -sun]);
        assert!((seen[0][2].x / 1e6 - 1.0).abs() < 0.01 && seen[1][2] == Vec3::ONE, "{seen:?}");
    }
}

#[test]
fn bad_texels_do_not_spread() {
    let gpu = gpu(Tier::Portable);
    let bad = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];
    let mut spots: Vec<_> = [[0, 0], [90, 64], [91, 64], [255, 127]].into_iter().zip(bad).collect();
    assert_eq!(spotted(uvec2(256, 128), 1.0, &spots), spotted(uvec2(256, 128), 1.0, &[]));

    spots.push(([128, 64], -1e9));
    let panorama = spotted(uvec2(256, 128), 1.0, &spots);
    let environment = filtered(&gpu, &panorama);
    assert_energy_kept(&panorama, &read_maps(&gpu, &environment), 0.0);
    let away: Vec<_> = sphere(5000).into_iter().filter(|to| to.x < 0.99).collect();
    for seen in looked_up(&gpu, &environment, 0.0, &away).as_flattened() {
        assert!(seen.abs_diff_eq(Vec3::ONE, 2e-3), "{seen}");
    }

    for level in [f32::NAN, 0.0, f32::MIN_POSITIVE, f32::MAX] {
        let environment = filtered(&gpu, &spotted(uvec2(3, 2), level, &[]));
        for seen in looked_up(&gpu, &environment, 0.5, &sphere(50)).as_flattened() {
            assert!(seen.is_finite() && seen.min_element() >= 0.0, "{seen} from {level}");
        }
    }
}

#[test]
fn irradiance_from_a_sun_is_a_clamped_cosine() {
    let gpu = gpu(Tier::Portable);
    let panorama = spotted(uvec2(256, 128), 0.0, &[([77, 41], 1e4)]);
    let (sun, power) = beams(&panorama).find(|(_, power)| power.x > 0.0).unwrap();
    let normals = sphere(20_000);
    let seen = looked_up(&gpu, &filtered(&gpu, &panorama), 1.0, &normals);
    for (normal, [diffuse, ..]) in normals.iter().zip(seen) {
        let (found, cosine) = (diffuse.x * PI / power.x, normal.dot(sun));
        // Interpolation rounds off the terminator, over one texel.
        let tolerance = if cosine.abs() < 0.1 { 0.02 } else { 0.01 };
        assert!(found >= 0.0 && (found - cosine.max(0.0)).abs() < tolerance, "{found}, {cosine}");
        assert!(cosine > -0.12 || found == 0.0, "{found} on the far side, at {cosine}");
    }
}

#[test]
fn lookups_match_brute_force_at_each_levels_roughness() {
    let gpu = gpu(Tier::Portable);
    let (sky, normals) = (Panorama::sky(), sphere(60));
    let environment = filtered(&gpu, &sky);
    for stage in &FilterStep::specular(&sky)[1..] {
        let seen = looked_up(&gpu, &environment, stage.alpha.sqrt(), &normals);
        let lobe = lobe(stage.alpha);
        for (&normal, [_, specular, _]) in normals.iter().zip(seen) {
            let expected: Vec3 = beams(&sky).map(|(to, power)| power * lobe(normal, to)).sum();
            assert!(specular.abs_diff_eq(expected, 0.015), "{specular}, not {expected}: {stage:?}");
        }
    }
}

#[test]
fn nothing_jumps_at_a_seam() {
    let gpu = gpu(Tier::Portable);
    let environment = filtered(&gpu, &Panorama::sky());
    // The equator crosses the panorama's seam; the tilted circles cross edges and corners.
    for axis in [Vec3::Y, vec3(1.0, 0.0, -1.0), vec3(0.3, 1.0, 0.8)] {
        let tilt = Quat::from_rotation_arc(Vec3::Z, axis.normalize());
        let circle: Vec<_> =
            (0..=20_000u16).map(|step| tilt * direction(0.0, f32::from(step) / 2e4)).collect();
        for roughness in [0.0, 0.4, 1.0] {
            for pair in looked_up(&gpu, &environment, roughness, &circle).windows(2) {
                assert!((0..3).all(|i| pair[0][i].abs_diff_eq(pair[1][i], 3e-3)), "{pair:?}");
            }
        }
    }
}

#[test]
fn the_middle_is_plus_x_until_it_is_turned() {
    let gpu = gpu(Tier::Portable);
    let spots = [([4, 2], 1.0), ([3, 2], 1.0), ([5, 2], 2.0), ([6, 2], 2.0)];
    let top = (0..8).map(|x| ([x, 0], 4.0));
    let environment =
        filtered(&gpu, &spotted(uvec2(8, 5), 0.0, &top.chain(spots).collect::<Vec<_>>()));
    let axes = [Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z];
    let check = |expected: [f32; 6]| {
        for ([_, mirror, background], expected) in
            looked_up(&gpu, &environment, 0.0, &axes).into_iter().zip(expected)
        {
            assert!((background.x - expected).abs() < 0.01, "{background}, not {expected}");
            assert!((mirror.x - expected).abs() <= 0.05 * expected, "{mirror}, not {expected}");
        }
    };
    check([1.0, 4.0, 2.0, 0.0, 0.0, 0.0]);
    let rotation = Quat::from_rotation_y(FRAC_PI_2);
    environment.set(&gpu.queue, EnvironmentSettings { intensity: 3.0, rotation });
    check([6.0, 12.0, 0.0, 0.0, 0.0, 3.0]);
    environment.set(&gpu.queue, EnvironmentSettings { intensity: f32::NAN, rotation: Quat::NAN });
    check([0.0; 6]);
}

#[test]
fn the_background_is_sharper_than_the_maps() {
    let gpu = gpu(Tier::Portable);
    let stripes: Vec<_> = (0..4096).step_by(2).map(|x| ([x, 0], 1.0)).collect();
    let panorama = spotted(uvec2(4096, 1), 0.0, &stripes);
    let centres: Vec<_> = beams(&panorama).map(|(to, _)| to).collect();
    let seen = looked_up(&gpu, &filtered(&gpu, &panorama), 0.0, &centres);
    for (texel, [.., background]) in panorama.texels().iter().zip(seen) {
        assert!(background.abs_diff_eq(*texel, 0.05), "{background}, not {texel}");
    }
}

#[test]
fn a_panorama_over_the_devices_limit_keeps_its_energy() {
    let limits = wgpu::Limits { max_texture_dimension_2d: 128, ..Default::default() };
    let gpu = gpu_with(Tier::Portable, limits);
    let panorama = spotted(uvec2(211, 139), 1.0, &[([100, 50], 1e5)]);
    let environment = filtered(&gpu, &panorama);
    assert_energy_kept(&panorama, &read_maps(&gpu, &environment), 0.99);
    let seen = looked_up(&gpu, &environment, 0.0, &sphere(400_000));
    let background = seen.iter().map(|seen| f64::from(seen[2].x)).sum::<f64>() / 4e5;
    assert!((background as f32 / mean(&panorama).x - 1.0).abs() < 0.02, "{background}");
}

#[test]
fn no_environment_is_black() {
    let gpu = gpu(Tier::Portable);
    let surface = Reflectance::new(Vec3::ONE, 0.5, 0.5);
    let queries: Vec<_> = sphere(50).iter().map(|&to| Query::new(surface, [to; 3])).collect();
    let answers = lit(&gpu, &GpuEnvironment::black(&gpu.device, &gpu.queue), &queries);
    assert_eq!(answers, [[Vec3::ZERO; 3]; 50]);
}

#[test]
fn the_built_in_day_has_its_stated_brightness() {
    let luminance = |color: Vec3| color.dot(vec3(0.2126, 0.7152, 0.0722));
    let white: Vec3 = beams(&Panorama::sky()).map(|(to, power)| power * to.y.max(0.0) / PI).sum();
    assert!((luminance(white) - 0.5).abs() < 0.01, "{white}");
    assert!(white.max_element() < 1.25 * white.min_element(), "{white}");
    assert!((luminance(DEFAULT_SUN.intensity) - 2.5).abs() < 0.01);
    assert!(DEFAULT_SUN.direction.is_normalized());
}

#[test]
fn texels_must_fill_the_size() {
    for (size, count) in [(uvec2(2, 2), 3), (uvec2(0, 5), 0), (UVec2::MAX, 1)] {
        let error = Panorama::new(size, &vec![[1.0; 3]; count]).unwrap_err();
        assert_eq!((error.size, error.texels), (size, count));
    }
}
