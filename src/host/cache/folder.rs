//! The cache's folder: private to its user, bounded in size, and safe to share between processes.
//!
//! The VM trusts the code in it, so nothing is read that another user could have written.

use nix::sys::resource::{Resource, getrlimit};
use std::fs::{self, DirBuilder, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

const MAX_BYTES: u64 = 256 << 20;
/// Each write looks at every file, so there may not be many.
const MAX_FILES: usize = 500;
/// A file's time says when it was last used, to within this.
const USE_PRECISION: Duration = Duration::from_secs(3600);
/// A file's name starts with this many hexadecimal digits.
const NAME_LENGTH: usize = 32;

pub struct Folder(PathBuf);

fn require(holds: bool, otherwise: ErrorKind) -> io::Result<()> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

/// It must be this user's, and no other may write to it.
fn require_own(metadata: &Metadata) -> io::Result<()> {
    let is_own = metadata.uid() == nix::unistd::geteuid().as_raw();
    require(is_own && metadata.mode() & 0o022 == 0, ErrorKind::PermissionDenied)
}

impl Folder {
    pub fn new(path: PathBuf) -> Self {
        Self(path)
    }

    fn path_of(&self, name: u128) -> PathBuf {
        self.0.join(format!("{name:0NAME_LENGTH$x}"))
    }

    pub fn read(&self, name: u128) -> io::Result<Vec<u8>> {
        // Opening a pipe would otherwise wait for a writer.
        let flags = nix::libc::O_NONBLOCK | nix::libc::O_NOFOLLOW;
        let mut file =
            OpenOptions::new().read(true).custom_flags(flags).open(self.path_of(name))?;
        let metadata = file.metadata()?;
        require_own(&metadata)?;
        require(metadata.is_file() && metadata.len() <= MAX_BYTES, ErrorKind::InvalidData)?;
        if metadata.modified()?.elapsed().is_ok_and(|age| age > USE_PRECISION) {
            let _ = file.set_modified(SystemTime::now());
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map(|_| bytes)
    }

    /// Other processes see the old file or the new one, never a part.
    pub fn write(&self, name: u128, bytes: &[u8]) -> io::Result<()> {
        // Passing the process's own limit would raise a signal that ends it.
        let (limit, _) = getrlimit(Resource::RLIMIT_FSIZE)?;
        require(bytes.len() as u64 <= limit.min(MAX_BYTES / 2), ErrorKind::FileTooLarge)?;
        // Under `sudo`, a folder made in another user's home would be in that user's way.
        let existing = self.0.ancestors().find_map(|folder| fs::metadata(folder).ok());
        let is_shared = |folder: &Metadata| folder.mode() & 0o002 != 0;
        let is_own = |folder: &Metadata| folder.uid() == nix::unistd::geteuid().as_raw();
        require(existing.is_some_and(|it| is_own(&it) || is_shared(&it)), ErrorKind::NotFound)?;
        DirBuilder::new().recursive(true).mode(0o700).create(&self.0)?;
        require_own(&fs::metadata(&self.0)?)?;
        let path = self.path_of(name);
        let draft =
            path.with_extension(format!("{:x}", getrandom::u64().map_err(|_| ErrorKind::Other)?));
        let mut file = File::options().write(true).create_new(true).mode(0o600).open(&draft)?;
        let written = file.write_all(bytes).and_then(|()| fs::rename(&draft, &path));
        written.inspect_err(|_| drop(fs::remove_file(&draft)))
    }

    /// Removes the files that have gone unused for longest, until the rest fit.
    pub fn trim(&self) -> io::Result<()> {
        let is_ours = |file: &fs::DirEntry| {
            let name = file.file_name();
            let digits = name.as_encoded_bytes().get(..NAME_LENGTH);
            digits.is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit))
        };
        let files = fs::read_dir(&self.0)?.flatten().filter(is_ours);
        let mut files: Vec<_> = files.filter_map(|it| Some((it.metadata().ok()?, it))).collect();
        files.sort_by_key(|(metadata, _)| std::cmp::Reverse(metadata.modified().ok()));
        let mut total = 0;
        for (count, (metadata, file)) in files.into_iter().enumerate() {
            total += metadata.len();
            if total > MAX_BYTES || count >= MAX_FILES {
                let _ = fs::remove_file(file.path());
            }
        }
        Ok(())
    }
}
