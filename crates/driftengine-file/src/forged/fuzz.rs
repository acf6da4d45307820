//! Seeded damage in every kind of part.

use std::time::Duration;

use driftengine_cluster::Wish;
use driftengine_model::{Image, Material, Model, Texture, shapes};
use driftengine_scene::{CpuScene, Outlook, Scene};
use driftengine_testkit::damaged;
use miniz_oxide::deflate::compress_to_vec;
use pollster::block_on;

use super::{catalogue, catalogue_span, chunk_at, point_header, reseal, reseal_table, table};
use crate::chunk::{self, Span};
use crate::{Options, bake};

const ROUNDS: u32 = 300;

/// A textured, animated figure with a table, pages and a previewed image.
fn figure() -> Vec<u8> {
    let mut model: Model = shapes::character(3000);
    model.images = vec![Image::from_fn(72, 68, |x, y| [x as u8, y as u8, 0, 255]).into()];
    model.materials[0] =
        Material { base_color_texture: Some(Texture::new(0)), ..Material::default() };
    bake(&model, &Options { coarse_bytes: 0, ..Options::default() }, |_| {}).unwrap()
}

/// Streams all of a file into a scene. `None` if anything refuses it.
fn stream(bytes: Vec<u8>) -> Option<()> {
    // A scene takes the types of the library, and this is another build of it.
    let file = block_on(driftengine_file::DriftFile::open(bytes)).ok()?;
    file.model().bounds_of(&file.model().pose(Some((0, 0.2))));
    let whole = block_on(file.read_mesh(0)).map(|mesh| mesh.to_mesh()).and(block_on(file.check()));
    let (mut scene, mut arrays) = (Scene::new(1 << 27), CpuScene::default());
    scene.add_file(&block_on(file.read_coarse()).ok()?).ok()?;
    let watcher = scene.watcher();
    for _ in 0..2 {
        let wishes = (0..scene.page_numbers()).map(|page| Wish { page, urgency: 1 });
        watcher.expect(Outlook::default()).send(wishes.collect());
        while scene.is_loading() {
            scene.wait_for_reads(Duration::from_secs(1));
            arrays.sync(&mut scene);
        }
    }
    (whole.is_ok() && scene.streaming_failure().is_none()).then_some(())
}

/// Damages the chunk at `span`, inflated if it `is_record`. `point` makes the file use the new one.
fn fuzz(sound: &[u8], span: Span, is_record: bool, point: impl Fn(&mut Vec<u8>, Span)) {
    let chunk = chunk_at(sound, span);
    let contents = if is_record { chunk::inflate(chunk, 1 << 20).unwrap() } else { chunk.to_vec() };
    let is_taken = |contents: &Vec<u8>| {
        let mut file = sound.to_vec();
        let chunk = if is_record { &compress_to_vec(contents, 0) } else { contents };
        let span = Span::append(&mut file, chunk);
        point(&mut file, span);
        stream(file).is_some()
    };
    assert!(is_taken(&contents));
    let refused = damaged(&contents, ROUNDS).filter(|contents| !is_taken(contents)).count();
    assert!(refused > ROUNDS as usize / 10, "only {refused} were refused");
}

#[test]
fn the_catalogue() {
    let sound = &figure();
    fuzz(sound, catalogue_span(sound), true, |file, span| point_header(file, span));
}

#[test]
fn the_coarse_levels() {
    let sound = &figure();
    fuzz(sound, catalogue(sound).coarse, true, |file, span| {
        reseal(sound, file, |catalogue| catalogue.coarse = span);
    });
}

#[test]
fn a_table() {
    let sound = &figure();
    fuzz(sound, catalogue(sound).meshes[0].table.unwrap(), true, |file, span| {
        reseal(sound, file, |catalogue| catalogue.meshes[0].table = Some(span));
    });
}

#[test]
fn a_page() {
    let sound = &figure();
    fuzz(sound, table(sound)[0].span, false, |file, span| {
        reseal_table(sound, file, |pages| pages[0].span = span);
    });
}

#[test]
fn an_image() {
    let sound = &figure();
    fuzz(sound, catalogue(sound).images[0].span.unwrap(), false, |file, span| {
        reseal(sound, file, |catalogue| catalogue.images[0].span = Some(span));
    });
}
