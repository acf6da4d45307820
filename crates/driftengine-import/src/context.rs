//! What a reader needs besides the file's bytes.

use std::collections::HashSet;
use std::path::Path;
use std::{fs, io};

use crate::error::{Cause, one_line};

pub(crate) struct Context<'a> {
    /// The file's name without its extension, for formats that do not name their mesh.
    pub name: String,
    /// Where the files that it names are, if it came from the disk.
    directory: Option<&'a Path>,
    warnings: Vec<String>,
}

impl<'a> Context<'a> {
    pub fn new(path: &Path, directory: Option<&'a Path>) -> Self {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Self { name, directory, warnings: Vec::new() }
    }

    pub fn warn(&mut self, message: impl AsRef<str>) {
        self.warnings.push(one_line(message.as_ref()));
    }

    /// Warns that `things`, a plural, will not be in the picture.
    pub fn leave_out(&mut self, things: &str) {
        self.warn(format!("{things} are left out"));
    }

    /// Each warning once, in the order they were first given.
    pub fn into_warnings(mut self) -> Vec<String> {
        let mut seen = HashSet::new();
        self.warnings.retain(|warning| seen.insert(warning.clone()));
        self.warnings
    }

    /// Reads a file that the model names.
    pub fn read_companion(&self, name: &str) -> Result<Vec<u8>, Cause> {
        let read = || {
            let relative = name.replace('\\', "/");
            if is_url(&relative) {
                return Err(io::Error::other("URLs are never opened"));
            }
            let Some(directory) = self.directory else {
                return Err(io::Error::other("a model in memory cannot refer to other files"));
            };
            let path = directory.join(relative);
            // A pipe or a device may never end.
            if !fs::metadata(&path)?.is_file() {
                return Err(io::Error::other("not a regular file"));
            }
            fs::read(path)
        };
        read().map_err(|error| Cause::Companion { name: name.into(), error })
    }
}

/// Windows would fetch `//host/share` over the network, so that counts too.
fn is_url(name: &str) -> bool {
    name.starts_with("//") || name.contains("://")
}
