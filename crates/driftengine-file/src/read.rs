//! Reading a file, a part at a time.

use std::{
    fmt, io,
    ops::Range,
    sync::{Arc, OnceLock},
};

use driftengine_cluster::{
    ClusterMesh, Deformation, Malformed, MeshSummary, PageEntry, Unpacked,
    layout::{Block, Group},
};
use driftengine_model::{Image, Model, texel_count};
use futures_channel::oneshot;
use rayon::prelude::*;

use crate::catalogue::{Catalogue, Coarse, CoarseGroup, CoarseMesh, StoredImage, StoredPage};
use crate::chunk::{self, HEADER_BYTES, Span};
use crate::{FileError, PageSource, Part, Reply, image, page, poses};

/// An open `.drift` file. Clones share it.
#[derive(Clone)]
pub struct DriftFile {
    source: Arc<dyn PageSource>,
    catalogue: Arc<Catalogue>,
    /// For reading meshes and images one by one. Streaming leaves it empty.
    coarse: Arc<OnceLock<Coarse>>,
}

/// All of a file that a first picture needs.
#[derive(Clone, Debug)]
pub struct CoarseModel {
    file: DriftFile,
    meshes: Vec<Arc<ClusterMesh>>,
    images: Vec<Arc<Image>>,
}

impl CoarseModel {
    /// Where the rest is.
    pub fn file(&self) -> &DriftFile {
        &self.file
    }

    /// The coarsest groups of each mesh. Small ones are [whole](ClusterMesh::is_whole).
    pub fn meshes(&self) -> &[Arc<ClusterMesh>] {
        &self.meshes
    }

    /// Each small image, and a [preview](DriftFile::has_preview) of each other.
    pub fn images(&self) -> &[Arc<Image>] {
        &self.images
    }
}

/// The groups of a mesh that follow its coarse ones. Each has a page.
#[derive(Clone, Debug, Default)]
pub struct PageTable {
    /// What a pool needs to know of each.
    pub entries: Vec<PageEntry>,
    /// Where each is.
    pub pages: Vec<Page>,
}

/// Where one group's clusters are in a file.
#[derive(Clone, Copy, Debug)]
pub struct Page {
    mesh: usize,
    group: u32,
    clusters: u32,
    blocks: u32,
    span: Span,
}

impl Page {
    fn part(&self) -> Part {
        Part::Page { mesh: self.mesh, group: self.group }
    }
}

impl fmt::Debug for DriftFile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "DriftFile({} bytes)", self.length())
    }
}

type Done<T> = Box<dyn FnOnce(Result<T, FileError>) + Send>;

/// Starts something that ends in a call, and gives a future of its result.
fn started<T: Send + 'static, S: FnOnce(Done<T>)>(
    part: Part,
    start: S,
) -> impl Future<Output = Result<T, FileError>> + use<T, S> {
    let (sender, receiver) = oneshot::channel();
    // The receiver is gone only if its result is no longer wanted.
    start(Box::new(move |result| drop(sender.send(result))));
    async move { receiver.await.unwrap_or_else(|lost| Err(part.unread(io::Error::other(lost)))) }
}

fn read_range(source: &dyn PageSource, part: Part, range: Range<u64>, done: Done<Vec<u8>>) {
    source.read(range, Reply::new(move |bytes| done(bytes.map_err(|cause| part.unread(cause)))));
}

/// Reads a chunk, and checks and decodes it on the thread that answers.
fn read_chunk<T: 'static>(
    source: &dyn PageSource,
    (part, span): (Part, Span),
    decode: impl FnOnce(&[u8]) -> Result<T, Malformed> + Send + 'static,
    done: Done<T>,
) {
    let decode = move |chunk: Vec<u8>| {
        span.check(&chunk).and_then(|()| decode(&chunk)).map_err(|cause| part.damaged(cause))
    };
    match span.range(source.length()) {
        Ok(range) => read_range(source, part, range, Box::new(|of| done(of.and_then(decode)))),
        Err(cause) => done(Err(part.damaged(cause))),
    }
}

impl DriftFile {
    /// Reads the header and the catalogue, whose size does not depend on the meshes' or images'.
    pub async fn open(source: impl PageSource) -> Result<Self, FileError> {
        let (length, part) = (source.length(), Part::Catalogue);
        let head = 0..length.min(HEADER_BYTES as u64);
        let head = started(Part::Header, |done| read_range(&source, Part::Header, head, done));
        let span = chunk::read_header(&head.await?, length)?;
        let read = started(part, |done| read_chunk(&source, (part, span), chunk::unpack, done));
        let mut catalogue: Catalogue = read.await?;
        let white = Arc::new(Image::from_fn(1, 1, |_, _| [255; 4]));
        catalogue.model.images = vec![white; catalogue.images.len()];
        catalogue.model.validate().map_err(|cause| part.damaged(cause))?;
        check(&catalogue, length).map_err(|cause| part.damaged(cause))?;
        poses::check(&catalogue.model, &[], length)?;
        Ok(Self {
            source: Arc::new(source),
            catalogue: Arc::new(catalogue),
            coarse: Arc::default(),
        })
    }

    /// The scene, to list, pose and measure. Each image is one white texel, and each mesh is only
    /// the triangles that decide the bounds. Those equal the source's at rest, and nearly do in
    /// its animations.
    pub fn model(&self) -> &Model {
        &self.catalogue.model
    }

    /// The source's triangles, instances included.
    pub fn triangles(&self) -> u64 {
        self.catalogue.triangles
    }

    /// The figures of each mesh.
    pub fn summaries(&self) -> impl ExactSizeIterator<Item = &MeshSummary> {
        self.catalogue.meshes.iter().map(|mesh| &mesh.summary)
    }

    /// Its length in bytes.
    pub fn length(&self) -> u64 {
        self.source.length()
    }

    /// Whether the coarse levels have only a preview of an image, at most 32 texels a side.
    pub fn has_preview(&self, image: usize) -> bool {
        self.catalogue.images.get(image).is_some_and(|stored| stored.span.is_some())
    }

    /// Reads the coarse levels of every mesh and image. Decoding uses the current rayon pool.
    pub async fn read_coarse(&self) -> Result<CoarseModel, FileError> {
        let Coarse { meshes, images } = self.read_coarse_record().await?;
        let assemble = |(mesh, coarse)| self.assemble(mesh, coarse, Vec::new()).map(Arc::new);
        let meshes: Vec<_> =
            meshes.into_par_iter().enumerate().map(assemble).collect::<Result<_, _>>()?;
        let records: Vec<_> = meshes.iter().map(|mesh| poses::record_bytes(mesh)).collect();
        poses::check(self.model(), &records, self.length())?;
        let images = images.into_iter().map(Arc::new).collect();
        Ok(CoarseModel { file: self.clone(), meshes, images })
    }

    /// Reads an image at its full size.
    pub async fn read_image(&self, image: usize) -> Result<Image, FileError> {
        if image < self.catalogue.images.len() && !self.has_preview(image) {
            return Ok(self.kept_coarse_record().await?.images[image].clone());
        }
        started(Part::Image(image), |done| self.read_previewed(image, done)).await
    }

    /// Reads every level of a mesh. The first call also reads all coarse levels, which the file keeps.
    pub async fn read_mesh(&self, mesh: usize) -> Result<ClusterMesh, FileError> {
        let table = started(Part::Table(mesh), |done| self.read_table(mesh, done)).await?;
        let start = |page: &Page| {
            let (part, count) = (page.part(), page.clusters);
            let decode = move |chunk: &[u8]| page::decode(chunk, count);
            let span = page.span;
            started(part, move |done| read_chunk(&*self.source, (part, span), decode, done))
        };
        let reads: Vec<_> = table.pages.par_iter().map(start).collect();
        let mut finer = Vec::new();
        for (entry, read) in table.entries.iter().zip(reads) {
            finer.push((entry.group, read.await?));
        }
        self.assemble(mesh, self.kept_coarse_record().await?.meshes[mesh].clone(), finer)
    }

    /// Reads and checks every part, and keeps none.
    pub async fn check(&self) -> Result<(), FileError> {
        let coarse = self.read_coarse().await?;
        for image in (0..self.catalogue.images.len()).filter(|&image| self.has_preview(image)) {
            self.read_image(image).await?;
        }
        for (mesh, coarse) in coarse.meshes().iter().enumerate() {
            let table = started(Part::Table(mesh), |done| self.read_table(mesh, done)).await?;
            let seam = coarse.groups().last().zip(table.entries.first());
            if seam.is_some_and(|(last, first)| first.group.error > last.error) {
                return Err(Part::Table(mesh).damaged("it is coarser than the coarse level"));
            }
            let start = |&page: &Page| {
                started(page.part(), move |done| self.read_page(page, |of| done(of.map(drop))))
            };
            for read in table.pages.par_iter().map(start).collect::<Vec<_>>() {
                read.await?;
            }
        }
        Ok(())
    }

    /// Reads a mesh's table of pages, which may be empty. `done` is called once, on the thread that
    /// the source answers on.
    pub fn read_table(
        &self,
        mesh: usize,
        done: impl FnOnce(Result<PageTable, FileError>) + Send + 'static,
    ) {
        let Some(stored) = self.catalogue.meshes.get(mesh) else {
            return done(Err(FileError::NoMesh(mesh)));
        };
        let Some(span) = stored.table else { return done(Ok(PageTable::default())) };
        let (groups, length) = (stored.coarse_groups..stored.summary.groups, self.length());
        let decode = move |chunk: &[u8]| {
            let stored: Vec<StoredPage> = chunk::unpack(chunk)?;
            Malformed::unless(stored.len() == groups.len(), "it has the wrong number of pages")?;
            let fit = Span::all_fit(stored.iter().map(|page| page.span), length);
            Malformed::unless(fit, "its pages add up to more than the file")?;
            let split = |(StoredPage { entry, span }, group)| {
                let (clusters, blocks) = (entry.group.cluster_count(), entry.blocks);
                (entry, Page { mesh, group, clusters, blocks, span })
            };
            let (entries, pages): (Vec<_>, _) = stored.into_iter().zip(groups).map(split).unzip();
            PageEntry::check_all(&entries).map(|()| PageTable { entries, pages })
        };
        read_chunk(&*self.source, (Part::Table(mesh), span), decode, Box::new(done));
    }

    /// Reads a page as the GPU holds it. `done` is called as in [`DriftFile::read_table`].
    pub fn read_page(
        &self,
        page: Page,
        done: impl FnOnce(Result<Vec<Block>, FileError>) + Send + 'static,
    ) {
        let Some(&summary) = self.catalogue.meshes.get(page.mesh).map(|of| &of.summary) else {
            return done(Err(FileError::NoMesh(page.mesh)));
        };
        let decode = move |chunk: &[u8]| {
            let blocks = summary.pack(page.group, &page::decode(chunk, page.clusters)?)?;
            let fits = blocks.len() <= page.blocks as usize;
            Malformed::unless(fits, "it is larger than its table says").map(|()| blocks)
        };
        read_chunk(&*self.source, (page.part(), page.span), decode, Box::new(done));
    }

    /// Reads an image that has a preview. `done` is called as in [`DriftFile::read_table`].
    pub fn read_previewed(
        &self,
        image: usize,
        done: impl FnOnce(Result<Image, FileError>) + Send + 'static,
    ) {
        let Some(&StoredImage { width, height, span: Some(span) }) =
            self.catalogue.images.get(image)
        else {
            return done(Err(FileError::NoImage(image)));
        };
        let decode = move |chunk: &[u8]| image::decode(chunk, width, height);
        read_chunk(&*self.source, (Part::Image(image), span), decode, Box::new(done));
    }

    async fn kept_coarse_record(&self) -> Result<&Coarse, FileError> {
        if let Some(coarse) = self.coarse.get() {
            return Ok(coarse);
        }
        let read = self.read_coarse_record().await?;
        Ok(self.coarse.get_or_init(|| read))
    }

    async fn read_coarse_record(&self) -> Result<Coarse, FileError> {
        let (part, Catalogue { coarse, meshes, images, .. }) =
            (Part::CoarseLevels, &*self.catalogue);
        let read = |done| read_chunk(&*self.source, (part, *coarse), chunk::unpack, done);
        let read: Coarse = started(part, read).await?;
        let counts = meshes.iter().map(|mesh| mesh.coarse_groups as usize);
        if !read.meshes.iter().map(|mesh| mesh.groups.len()).eq(counts)
            || read.images.len() != images.len()
        {
            return Err(part.damaged("it has the wrong number of groups or images"));
        }
        read.images.iter().try_for_each(Image::validate).map_err(|cause| part.damaged(cause))?;
        Ok(read)
    }

    fn assemble(
        &self,
        mesh: usize,
        CoarseMesh { deformation, groups }: CoarseMesh,
        finer: Vec<(Group, Vec<Unpacked>)>,
    ) -> Result<ClusterMesh, FileError> {
        let words =
            deformation.map(|of| of.into_iter().map(u32::from_le_bytes).collect::<Vec<_>>());
        let decode = |CoarseGroup { group, page }| Ok((group, page::decode(&page, group.counts)?));
        let groups = groups.into_iter().map(decode).chain(finer.into_iter().map(Ok));
        let summary = &self.catalogue.meshes[mesh].summary;
        (words.as_deref().map(Deformation::from_words).transpose())
            .and_then(|deformation| ClusterMesh::assemble(summary, deformation, groups))
            .map_err(|cause| Part::CoarseLevels.damaged(cause))
    }
}

/// Checks what the other parts are read by, so that no false count allocates much.
fn check(
    Catalogue { model, meshes, images, .. }: &Catalogue,
    length: u64,
) -> Result<(), Malformed> {
    Malformed::unless(meshes.len() == model.meshes.len(), "it has the wrong number of meshes")?;
    // Each page is a chunk of its own, so there are fewer than the file has bytes.
    let mut all_pages = 0;
    for (mesh, entry) in meshes.iter().zip(&model.meshes) {
        let pages = mesh.summary.groups.checked_sub(mesh.coarse_groups);
        all_pages += u64::from(pages.unwrap_or(0));
        let sound = pages.is_some_and(|pages| pages == 0 || mesh.table.is_some())
            && all_pages < length
            && mesh.summary.material_slots as usize <= entry.materials.len();
        Malformed::unless(sound, "a mesh's counts are out of range")?;
    }
    let fit = Span::all_fit(images.iter().filter_map(|image| image.span), length);
    Malformed::unless(fit, "its images add up to more than the file")?;
    let are_sized = images.iter().all(|image| texel_count(image.width, image.height).is_ok());
    Malformed::unless(are_sized, "an image's size is out of range")
}
