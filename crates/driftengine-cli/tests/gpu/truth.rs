//! Pictures against a path tracer. See `truth/README.md`.

use std::fs;

use glam::Vec3;
use image::{DynamicImage, Rgb32FImage};

use crate::folder::Folder;

const SCENES: [&str; 11] = [
    "cornell",
    "window",
    "sealed",
    "courtyard",
    "corridor",
    "skylight",
    "hall",
    "thin",
    "distant",
    "mirror",
    "brushed",
];

/// The side of a block, in pixels.
const BLOCK: u32 = 5;

fn truth(scene: &str, ending: &str) -> String {
    format!("{}/../../truth/{scene}.{ending}", env!("CARGO_MANIFEST_DIR"))
}

/// At the references' size.
fn render(folder: &Folder, scene: &str, options: &str) -> DynamicImage {
    folder.write("scene.glb", fs::read(truth(scene, "glb")).unwrap());
    folder.render(&format!("scene.glb --size 160x90 {options}"), "out.exr")
}

/// Each channel's mean in each of 32x18 blocks.
fn blocks(picture: &Rgb32FImage) -> Vec<f32> {
    let mut means = vec![0.0; 32 * 18 * 3];
    for (x, y, pixel) in picture.enumerate_pixels() {
        let block = &mut means[3 * (y / BLOCK * 32 + x / BLOCK) as usize..];
        block
            .iter_mut()
            .zip(pixel.0)
            .for_each(|(mean, value)| *mean += value / (BLOCK * BLOCK) as f32);
    }
    means
}

fn error(scene: &str, options: &str) -> f32 {
    let (folder, sky) = (Folder::new(), fs::read(truth(scene, "sky.hdr")).ok());
    let env = sky.map(|sky| folder.write("sky.hdr", sky)).map_or("none", |_| "sky.hdr");
    let ours = blocks(&render(&folder, scene, &format!("--env {env} {options}")).into_rgb32f());
    let reference = blocks(&image::open(truth(scene, "total.exr")).unwrap().into_rgb32f());

    let mut sorted = reference.clone();
    sorted.sort_by(f32::total_cmp);
    let floor = 0.1 * sorted[sorted.len() / 2];
    let errors = ours
        .iter()
        .zip(&reference)
        .map(|(ours, truth)| ((ours - truth).abs() / (truth + floor)).min(1.0));
    errors.sum::<f32>() / reference.len() as f32
}

#[test]
fn every_scene_matches_the_path_tracer() {
    let errors = SCENES.map(|scene| (scene, error(scene, "")));
    let mean = errors.iter().map(|(_, error)| error).sum::<f32>() / errors.len() as f32;
    println!("{errors:.3?}, {mean:.3} on average");
    assert!(errors.iter().all(|(_, error)| *error <= 0.1) && mean <= 0.05, "{errors:.3?}");
    assert!(error("window", "--no-gi --frames 1") > 0.3);
}

/// Compares the means of 5x5 blocks in which no sky is seen. Gives the mean over blocks and
/// channels of `min(1, |ours - reference| / (reference + 0.1 * mean(reference)))`, and the ratio of
/// all the light. The reference's median would not do as a scale: most of it is black.
fn direct_error(scene: &str, options: &str) -> (f32, f32) {
    let options = format!("--no-gi --env none --background transparent {options}");
    let ours = render(&Folder::new(), scene, &options).into_rgba32f();
    let reference = image::open(truth(scene, "direct.exr")).unwrap().into_rgba32f();

    let block = |index: u32| {
        let at = move |within| {
            (index % 32 * BLOCK + within % BLOCK, index / 32 * BLOCK + within / BLOCK)
        };
        let pixels = (0..BLOCK * BLOCK).map(at);
        let sum =
            |of: &image::Rgba32FImage| pixels.clone().map(|at| Vec3::from_slice(&of[at].0)).sum();
        pixels.clone().all(|at| ours[at][3] > 0.999).then(|| (sum(&ours), sum(&reference)))
    };
    let blocks: Vec<(Vec3, Vec3)> = (0..32 * 18).filter_map(block).collect();
    assert!(blocks.len() > 400, "the sky is in all but {} blocks", blocks.len());
    let mean = |of: &dyn Fn(Vec3, Vec3) -> Vec3| {
        blocks.iter().map(|&(a, b)| of(a, b).element_sum()).sum::<f32>() / (3 * blocks.len()) as f32
    };
    let level = mean(&|_, reference| reference);
    let error = mean(&|ours, reference| {
        ((ours - reference).abs() / (reference + 0.1 * level)).min(Vec3::ONE)
    });
    let ratio = mean(&|ours, _| ours) / level;
    println!("{scene} {options}: error {error:.4}, light {ratio:.4}, in {} blocks", blocks.len());
    (error, ratio)
}

#[test]
fn sunlit_scenes_match_a_path_tracers_direct_light() {
    for scene in ["courtyard", "window"] {
        let (error, ratio) = direct_error(scene, "");
        assert!(error < 0.01 && (ratio - 1.0).abs() < 0.01, "{scene}: {error}, {ratio}");
        assert!(direct_error(scene, "--no-shadows --frames 1").0 > 0.1, "{scene}");
    }
}
