//! The WGSL of every DriftEngine pass.
//!
//! A [`Program`] is a list of files joined end to end. Files that several programs share declare
//! their own bindings, so each of their resources has one name and one number in all of them.
//!
//! ```
//! for program in driftengine_shaders::programs() {
//!     assert!(program.source().contains("fn "), "{}", program.name);
//! }
//! ```

/// The text of a file in this crate's folder.
macro_rules! wgsl {
    ($path:literal) => {
        include_str!(concat!("../", $path, ".wgsl"))
    };
}

pub mod cull;
pub mod depth;
pub mod gi;
pub mod lighting;
pub mod material;
pub mod post;
pub mod raster;
pub mod scene;
pub mod shade;

/// Indirect arguments, for any kernel that writes or is launched by them.
pub const INDIRECT: &str = wgsl!("pass/indirect");

const COVER: &str = wgsl!("pass/cover");

/// One shader module.
#[derive(Clone, Copy, Debug)]
pub struct Program {
    /// Variants that differ only by tier or output format share a name.
    pub name: &'static str,
    /// The files' texts.
    pub files: &'static [&'static str],
}

impl Program {
    /// The module's WGSL.
    pub fn source(&self) -> String {
        self.files.concat()
    }
}

/// Every program, in every variant.
pub fn programs() -> impl Iterator<Item = Program> {
    let geometry = [depth::PROGRAMS, cull::PROGRAMS, scene::PROGRAMS];
    let color =
        [lighting::PROGRAMS, material::PROGRAMS, gi::PROGRAMS, shade::PROGRAMS, post::PROGRAMS];
    [geometry.concat(), color.concat()].into_iter().flatten().chain(raster::programs())
}
