//! The files through which tests report to `cargo xtask parity`.
//!
//! Each holds lines of tab-separated fields, and its extension says what they are.

use std::{
    fs,
    path::PathBuf,
    sync::atomic::{AtomicU32, Ordering},
};

/// The environment variable that names the folder for records. Unset, none are written.
pub const FOLDER_VARIABLE: &str = "DRIFT_PARITY_RECORDS";

/// Adds a file of `lines` to the folder, if there is one.
pub fn write(extension: &str, lines: impl IntoIterator<Item = String>) {
    let Some(folder) = std::env::var_os(FOLDER_VARIABLE) else { return };
    let path = PathBuf::from(folder).join(format!("{}.{extension}", unique_name()));
    let text: String = lines.into_iter().map(|line| line + "\n").collect();
    fs::write(&path, text).unwrap_or_else(|error| panic!("writing {}: {error}", path.display()));
}

/// A name that no other test thread or process is using.
pub(crate) fn unique_name() -> String {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    format!("{}-{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed))
}
