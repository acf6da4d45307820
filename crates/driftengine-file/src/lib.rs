//! Writes and reads `.drift` files: baked scenes in pages that load on their own.
//!
//! [`bake`] turns a model into a file's bytes. [`DriftFile`] reads them through a [`PageSource`]:
//! the catalogue when it opens, then a [`CoarseModel`] that can be drawn at once, and then any
//! page of detail. Each part has a checksum, which is tested when that part is read.
//!
//! ```
//! use driftengine_file::{DriftFile, Options, bake};
//! use driftengine_model::{Material, Model, shapes};
//!
//! let model = Model::from_mesh("ball", shapes::sphere(5), Material::default());
//! let bytes = bake(&model, &Options::default(), |_| {})?;
//!
//! pollster::block_on(async {
//!     let file = DriftFile::open(bytes).await?;
//!     assert_eq!((file.triangles(), file.model().bounds()), (20_480, model.bounds()));
//!     let ball = file.read_mesh(0).await?;
//!     assert_eq!(ball.triangles(), 20_480);
//!     Ok::<(), driftengine_file::FileError>(())
//! })?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod catalogue;
mod chunk;
#[cfg(feature = "fs")]
mod disk;
mod error;
#[cfg(all(test, feature = "bake"))]
mod forged;
mod image;
mod outline;
mod page;
mod poses;
mod read;
mod records;
mod source;
mod wire;
mod write;

pub use chunk::{MAGIC, VERSION};
#[cfg(feature = "fs")]
pub use disk::{Destination, DiskSource};
pub use driftengine_model as model;
pub use error::{FileError, Part, WriteError};
pub use poses::PosesTooLarge;
pub use read::{CoarseModel, DriftFile, Page, PageTable};
pub use source::{PageSource, Reply};
pub use write::{Options, Progress, bake};
