//! WebAssembly has no files, and there the `url` crate leaves out its conversions for them.

use std::path::{Path, PathBuf};
use url::Url;

/// The same conversions, for which no path and no URL is that of a file.
pub trait FilePaths {
    fn from_file_path(_: impl AsRef<Path>) -> Result<Url, ()> {
        Err(())
    }

    fn from_directory_path(_: impl AsRef<Path>) -> Result<Url, ()> {
        Err(())
    }

    fn to_file_path(&self) -> Result<PathBuf, ()> {
        Err(())
    }
}

impl FilePaths for Url {}
