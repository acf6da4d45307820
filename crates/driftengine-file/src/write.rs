//! From a model to a file's bytes.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use driftengine_cluster::{
    ClusterMesh, MeshSummary, PageEntry,
    layout::{Block, Group, NO_GROUP},
};
use driftengine_model::{Image, Model, ModelMesh};
use rayon::prelude::*;

use crate::catalogue::{
    Catalogue, Coarse, CoarseGroup, CoarseMesh, StoredImage, StoredMesh, StoredPage,
};
use crate::chunk::{self, HEADER_BYTES, Span};
use crate::{WriteError, image, outline::outlines, page, poses};

/// A mesh's share of the coarse levels is at least this many bytes.
const LEAST_SHARE: u64 = 4 << 10;
/// Block-compressing a texel takes about as long as compressing this many triangles.
const TEXEL_WORK: u64 = 4;

/// How a file is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// Whether every texel is kept as it is. Otherwise large images become BC7 blocks.
    pub exact_images: bool,
    /// The bytes of GPU memory that coarse levels take, which load first and never leave. Meshes
    /// share them by size, but each has its roots, and 4 KiB. The default is 256 KiB.
    pub coarse_bytes: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self { exact_images: false, coarse_bytes: 256 << 10 }
    }
}

/// How far [`bake`] has come: a step, and the share of it that is done, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Progress {
    /// Making clusters and levels of detail.
    Baking(f64),
    /// Compressing pages and images.
    Compressing(f64),
}

/// Adds up work that many threads do, and reports its share of the whole.
struct Tally<'a> {
    done: AtomicU64,
    total: u64,
    report: &'a (dyn Fn(f64) + Sync),
}

impl<'a> Tally<'a> {
    fn new(total: u64, report: &'a (dyn Fn(f64) + Sync)) -> Self {
        Self { done: AtomicU64::new(0), total, report }
    }

    fn add(&self, work: u64) {
        let done = self.done.fetch_add(work, Ordering::Relaxed) + work;
        (self.report)(done as f64 / self.total.max(1) as f64);
    }
}

/// Bakes a model into the bytes of a file, on the current rayon pool. They do not depend on the
/// pool's size. `progress` is called from its threads.
pub fn bake(
    model: &Model,
    options: &Options,
    progress: impl Fn(Progress) + Sync,
) -> Result<Vec<u8>, WriteError> {
    model.validate()?;
    let meshes = ClusterMesh::bake_all(&model.meshes, |share| progress(Progress::Baking(share)))?;
    let records: Vec<_> = meshes.iter().map(poses::record_bytes).collect();

    let compressing = |share| progress(Progress::Compressing(share));
    let clusters: u64 = meshes.iter().map(|mesh| mesh.summary().clusters).sum();
    let texels: u64 = model.images.iter().map(|image| image.texels().len() as u64).sum();
    let tally = Tally::new(128 * clusters + TEXEL_WORK * texels, &compressing);
    let mut file = vec![0; HEADER_BYTES];
    let (meshes, coarse_meshes) = write_meshes(&mut file, meshes, options, &tally);
    let (images, previews) = write_images(&mut file, &model.images, options, &tally);

    let coarse = Coarse { meshes: coarse_meshes, images: previews };
    let coarse = Span::append(&mut file, &chunk::pack(&coarse));
    // Outlining poses the model, so this cannot wait for the whole catalogue.
    let fits = |more: usize| poses::check(model, &records, (file.len() + more) as u64);
    fits(0).or_else(|_| {
        let Model { nodes, skins, animations, .. } = model;
        fits([chunk::pack(nodes), chunk::pack(skins), chunk::pack(animations)].concat().len())
    })?;

    let outlined = |(entry, mesh): (&ModelMesh, _)| ModelMesh {
        name: entry.name.clone(),
        materials: entry.materials.clone(),
        mesh,
    };
    let outline = Model {
        meshes: model.meshes.iter().zip(outlines(model)).map(outlined).collect(),
        materials: model.materials.clone(),
        images: Vec::new(),
        nodes: model.nodes.clone(),
        cameras: model.cameras.clone(),
        lights: model.lights.clone(),
        skins: model.skins.clone(),
        animations: model.animations.clone(),
    };
    let catalogue =
        Catalogue { model: outline, triangles: model.triangles(), meshes, images, coarse };
    let catalogue = Span::append(&mut file, &chunk::pack(&catalogue));
    file[..HEADER_BYTES].copy_from_slice(&chunk::header(catalogue));
    poses::check(model, &records, file.len() as u64)?;
    Ok(file)
}

/// A group's entry, with parents numbered among all groups, and its page.
type Encoded = (PageEntry, Vec<u8>);

fn write_meshes(
    file: &mut Vec<u8>,
    meshes: Vec<ClusterMesh>,
    options: &Options,
    tally: &Tally<'_>,
) -> (Vec<StoredMesh>, Vec<CoarseMesh>) {
    let all_bytes: u64 = meshes.iter().map(ClusterMesh::bytes).sum();
    let encode = |mesh: ClusterMesh| {
        let words = mesh.deformation().map(|deformation| deformation.to_words());
        let deformation = words.map(|words| words.into_iter().map(u32::to_le_bytes).collect());
        (mesh.summary(), deformation, encode_groups(&mesh, tally))
    };
    let encoded: Vec<_> = meshes.into_par_iter().map(encode).collect();
    let store = |(summary, deformation, mut groups): (MeshSummary, _, Vec<_>)| {
        let share = summary.bytes as f64 / all_bytes as f64 * options.coarse_bytes as f64;
        let coarse_groups = coarse_count(&groups, (share as u64).max(LEAST_SHARE));
        let stored = |(mut entry, page): Encoded| {
            entry.parents.retain(|&parent| parent >= coarse_groups);
            entry.parents.iter_mut().for_each(|parent| *parent -= coarse_groups);
            StoredPage { entry, span: Span::append(file, &page) }
        };
        let pages: Vec<_> = groups.drain(coarse_groups as usize..).map(stored).collect();
        let table = (!pages.is_empty()).then(|| Span::append(file, &chunk::pack(&pages)));
        let coarse = |(entry, page): Encoded| CoarseGroup { group: entry.group, page };
        let groups = groups.into_iter().map(coarse).collect();
        (StoredMesh { summary, coarse_groups, table }, CoarseMesh { deformation, groups })
    };
    encoded.into_iter().map(store).unzip()
}

fn encode_groups(mesh: &ClusterMesh, tally: &Tally<'_>) -> Vec<Encoded> {
    let encode = |(index, &group): (usize, &Group)| {
        let blocks = mesh.clusters(index).map(|cluster| cluster.blocks()).sum();
        let page = page::encode(mesh.clusters(index));
        tally.add(128 * u64::from(group.cluster_count()));
        (PageEntry { group, blocks, parents: Vec::new() }, page)
    };
    let mut groups: Vec<Encoded> = mesh.groups().par_iter().enumerate().map(encode).collect();
    for parent in 0..groups.len() {
        let finer = mesh.clusters(parent).map(|cluster| cluster.header.finer_group);
        for finer in finer.filter(|&finer| finer != NO_GROUP) {
            let parents = &mut groups[finer as usize].0.parents;
            if parents.last() != Some(&(parent as u32)) {
                parents.push(parent as u32);
            }
        }
    }
    groups
}

/// How many of the first groups fit in `share` bytes, but at least the roots.
fn coarse_count(groups: &[Encoded], share: u64) -> u32 {
    let mut bytes = 0;
    let fitting = groups.iter().take_while(|(entry, _)| {
        bytes += u64::from(entry.blocks) * size_of::<Block>() as u64;
        bytes <= share
    });
    let last_root = groups.iter().rposition(|(entry, _)| entry.parents.is_empty());
    fitting.count().max(last_root.map_or(0, |last| last + 1)) as u32
}

fn write_images(
    file: &mut Vec<u8>,
    images: &[Arc<Image>],
    options: &Options,
    tally: &Tally<'_>,
) -> (Vec<StoredImage>, Vec<Image>) {
    let advance = |texels: usize| tally.add(TEXEL_WORK * texels as u64);
    let encode = |image: &Image| {
        if image::is_small(image) {
            advance(image.texels().len());
            return (None, image.clone());
        }
        (Some(image::encode(image, options.exact_images, advance)), image::preview(image))
    };
    let encoded: Vec<_> = images.par_iter().map(Arc::as_ref).map(encode).collect();
    let store = |(&Image { width, height, .. }, (chunk, preview)): (_, (Option<Vec<u8>>, _))| {
        (StoredImage { width, height, span: chunk.map(|of| Span::append(file, &of)) }, preview)
    };
    images.iter().map(Arc::as_ref).zip(encoded).map(store).unzip()
}
