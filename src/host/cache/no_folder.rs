//! Where joke cannot tell that a folder is private to its user, it keeps nothing.

use std::io::{ErrorKind, Result};

pub struct Folder;

impl Folder {
    pub fn new(_: std::path::PathBuf) -> Self {
        Self
    }

    pub fn read(&self, _: u128) -> Result<Vec<u8>> {
        Err(ErrorKind::Unsupported.into())
    }

    pub fn write(&self, _: u128, _: &[u8]) -> Result<()> {
        Err(ErrorKind::Unsupported.into())
    }

    pub fn trim(&self) -> Result<()> {
        Err(ErrorKind::Unsupported.into())
    }
}
