//! Finding the files that a model names.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::error::Cause;
use crate::input::Input;

/// Finds files by the names that a model gives them.
pub(crate) struct Finder<'a> {
    /// The model's folder. One in memory has none.
    folder: Option<&'a Path>,
    /// Each folder that has been listed, with its entries by their names in lower case. Listing it
    /// again for every name would be quadratic.
    listings: RefCell<HashMap<PathBuf, HashMap<String, PathBuf>>>,
}

impl<'a> Finder<'a> {
    pub fn new(folder: Option<&'a Path>) -> Self {
        Self { folder, listings: RefCell::default() }
    }

    /// The file at this path, in any letter case. Every name of a file gives the same result.
    pub fn find(&self, name: &str) -> Result<PathBuf, Cause> {
        locate(self.folder, name, |folder, parts| self.descend(folder, parts))
    }

    /// Like [`Finder::find`], but it also tries each tail of the path, and a `textures` folder.
    /// Exporters write paths that only held on the author's machine.
    pub fn search(&self, name: &str) -> Result<PathBuf, Cause> {
        locate(self.folder, name, |folder, parts| self.guess(folder, parts))
    }

    /// Like [`Finder::search`], from another folder than the model's.
    pub fn search_in(&self, folder: &Path, name: &str) -> Result<PathBuf, Cause> {
        locate(Some(folder), name, |folder, parts| self.guess(folder, parts))
    }

    fn guess(&self, folder: &Path, parts: &[&str]) -> Option<PathBuf> {
        let mut tails = (0..parts.len()).map(|start| &parts[start..]);
        (tails.find_map(|tail| self.descend(folder, tail)))
            .or_else(|| self.descend(folder, &["textures", parts.last()?]))
    }

    /// Follows a relative path as a file system that ignores case would.
    fn descend(&self, folder: &Path, parts: &[&str]) -> Option<PathBuf> {
        parts.iter().try_fold(folder.to_owned(), |folder, part| {
            let exact = folder.join(part);
            if exact.exists() {
                return Some(exact);
            }
            let mut listings = self.listings.borrow_mut();
            let entries = listings.entry(folder).or_insert_with_key(|folder| list(folder));
            entries.get(&part.to_lowercase()).cloned()
        })
    }
}

/// `guess` looks below the folder, for a file that is not just where its name says.
fn locate(
    folder: Option<&Path>,
    name: &str,
    guess: impl Fn(&Path, &[&str]) -> Option<PathBuf>,
) -> Result<PathBuf, Cause> {
    let locate = || {
        let Some(folder) = folder else {
            return Err(io::Error::other("a model in memory cannot refer to other files"));
        };
        let relative = name.replace('\\', "/");
        let guess = || guess(&Path::new(".").join(folder), &parts(&relative));
        let path = match folder.join(&relative) {
            _ if is_url(&relative) => guess().ok_or(io::Error::other("URLs are never opened"))?,
            path if path.exists() => path,
            path => guess().unwrap_or(path),
        };
        Input::open(&path)?;
        path.canonicalize()
    };
    locate().map_err(|error| Cause::Companion { name: name.into(), error })
}

/// The steps of a path. As in a URI, `..` undoes the step before it, which need not exist.
fn parts(path: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|&last| last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts
}

/// Of entries that differ only in case, the first in order is kept.
fn list(folder: &Path) -> HashMap<String, PathBuf> {
    let mut entries: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().collect();
    entries.sort_by_cached_key(fs::DirEntry::file_name);
    let lower = |entry: &fs::DirEntry| entry.file_name().to_string_lossy().to_lowercase();
    entries.iter().rev().map(|entry| (lower(entry), entry.path())).collect()
}

/// Where an image file, or a glTF buffer, is.
#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Source<'a> {
    File(PathBuf),
    Memory(Cow<'a, [u8]>),
}

impl<'a> Source<'a> {
    pub fn read(self) -> Result<Cow<'a, [u8]>, Cause> {
        match self {
            Self::File(path) => read(&path).map(Cow::Owned),
            Self::Memory(bytes) => Ok(bytes),
        }
    }
}

/// Reads a file that [`Finder`] found.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Cause> {
    Input::open(path).and_then(Input::whole).map(Cow::into_owned).map_err(|error| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Cause::Companion { name, error }
    })
}

/// Windows would fetch `//host/share` over the network, so that counts too.
fn is_url(name: &str) -> bool {
    name.starts_with("//") || name.contains("://")
}
