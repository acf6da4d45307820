//! Records that claim more than the file could hold, or contradict one another.

use std::fmt;

use driftengine_model::{Image, Material, Model, shapes};
use glam::DAffine3;
use pollster::block_on;

use super::{reseal, reseal_table};
use crate::catalogue::{Catalogue, StoredImage, StoredPage};
use crate::chunk::Span;
use crate::{DriftFile, FileError, Options, bake};

/// A file whose catalogue has been changed, and sealed again.
fn open_changed(model: &Model, change: fn(&mut Catalogue)) -> Result<DriftFile, FileError> {
    let sound = bake(model, &Options::default(), |_| {}).unwrap();
    let mut bytes = sound.clone();
    reseal(&sound, &mut bytes, change);
    block_on(DriftFile::open(bytes))
}

fn assert_refused<T: fmt::Debug>(result: Result<T, impl fmt::Display>, cause: &str) {
    let message = result.map_err(|error| error.to_string()).unwrap_err();
    assert!(message.contains(cause), "{message}");
}

/// A scene would make room for every group before the table is read.
#[test]
fn a_catalogue_cannot_claim_more_pages_than_the_file_could_hold() {
    let model = Model::from_mesh("ball", shapes::sphere(1), Material::default());
    let opened = open_changed(&model, |catalogue| {
        catalogue.meshes[0].summary.groups = 10_000_000;
        catalogue.meshes[0].table = Some(Span { length: 1 << 40, ..Span::default() });
    });
    assert_refused(opened, "a mesh's counts are out of range");
}

#[test]
fn images_cannot_repeat_to_more_than_the_file() {
    let image = Image::from_fn(100, 100, |x, y| [x as u8, y as u8, 0, 255]);
    let model = Model { images: vec![image.into()], ..Model::default() };
    let opened = open_changed(&model, |catalogue| {
        let StoredImage { width, height, span } = catalogue.images[0];
        catalogue.images.extend((0..1000).map(|_| StoredImage { width, height, span }));
    });
    assert_refused(opened, "its images add up to more than the file");
}

#[test]
fn a_small_file_cannot_have_many_instances_of_many_joints() {
    fn crowd(model: &mut Model) {
        model.nodes[0].instances = Some(vec![DAffine3::IDENTITY; 5000]);
    }
    const TOO_LARGE: &str = "the joints and morph weights of its instances take";
    let mut model = shapes::character(0);
    open_changed(&model, |catalogue| crowd(&mut catalogue.model)).unwrap();
    let long_skin = open_changed(&model, |Catalogue { model, .. }| {
        crowd(model);
        model.skins[0].joints.resize(2000, 0);
        model.skins[0].inverse_binds.resize(2000, DAffine3::IDENTITY);
    });
    assert_refused(long_skin, TOO_LARGE);

    // Only the coarse level tells what a pose of this mesh takes on the GPU.
    model.meshes[0].mesh.joints.as_mut().unwrap()[1][3] = u16::MAX;
    model.nodes[0].skin = None;
    let file = open_changed(&model, |catalogue| crowd(&mut catalogue.model)).unwrap();
    assert_refused(block_on(file.read_coarse()).map(drop), TOO_LARGE);
    crowd(&mut model);
    assert_refused(bake(&model, &Options::default(), |_| {}).map(drop), TOO_LARGE);
}

/// Why a file fails its check once its table has been changed and sealed again.
fn fault_after(change: fn(&mut [StoredPage])) -> String {
    let model = Model::from_mesh("ball", shapes::sphere(4), Material::default());
    let options = Options { coarse_bytes: 0, ..Options::default() };
    let sound = bake(&model, &options, |_| {}).unwrap();
    let mut bytes = sound.clone();
    reseal_table(&sound, &mut bytes, change);
    let file = block_on(DriftFile::open(bytes)).unwrap();
    assert!(block_on(file.read_mesh(0)).is_err());
    block_on(file.check()).unwrap_err().to_string()
}

#[test]
fn a_table_cannot_be_coarser_than_the_coarse_level() {
    let fault = fault_after(|pages| pages[0].entry.group.error = f32::MAX);
    assert!(fault.ends_with("it is coarser than the coarse level"), "{fault}");
}

#[test]
fn pages_cannot_repeat_to_more_than_the_file() {
    let fault = fault_after(|pages| {
        let largest = pages.iter().map(|page| page.span).max_by_key(|span| span.length);
        pages.iter_mut().for_each(|page| page.span = largest.unwrap());
    });
    assert!(fault.ends_with("its pages add up to more than the file"), "{fault}");
}
