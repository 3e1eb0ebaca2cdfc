//! The descriptors that a script may name: those that it opened, and those that the process inherited.
//!
//! Work on another thread shares its file, so closing a descriptor can never redirect that work.

use crate::host::reactor::lock;
use crate::runtime::{Args, Context};
use filedescriptor::FileDescriptor;
use foldhash::HashMap;
use nix::errno::Errno;
use std::cell::RefCell;
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, IntoRawFd, OwnedFd, RawFd};
use std::sync::{Arc, Mutex, Weak};

const STANDARD: std::ops::RangeInclusive<RawFd> = 0..=2;

/// A standard descriptor that was closed has no file.
type Table = Mutex<HashMap<RawFd, Option<Arc<File>>>>;

/// A context shares its table with its workers.
#[derive(Clone, Default)]
pub struct Descriptors(Arc<Table>, Option<Arc<Opened>>);

/// What a worker has opened, which is closed when it has gone.
struct Opened(Arc<Table>, Mutex<HashMap<RawFd, Weak<File>>>);

impl Drop for Opened {
    fn drop(&mut self) {
        // A file that is gone was closed, and its number may now be another's.
        let opened = lock(&self.1);
        let is_ours = |number: &RawFd| opened.get(number).is_some_and(|it| it.strong_count() > 0);
        lock(&self.0).retain(|number, _| !is_ours(number));
    }
}

#[derive(Default)]
struct Installed(RefCell<Descriptors>);

impl Descriptors {
    pub fn of(cx: &Context) -> Self {
        cx.extension::<Installed>().0.borrow().clone()
    }

    pub fn for_worker(&self, closes_what_it_opens: bool) -> Self {
        let opened = || Arc::new(Opened(self.0.clone(), Mutex::default()));
        Self(self.0.clone(), closes_what_it_opens.then(opened))
    }

    pub fn install(self, cx: &Context) {
        cx.extension::<Installed>().0.replace(self);
    }

    pub fn register(&self, descriptor: impl Into<OwnedFd>) -> RawFd {
        let file = Arc::new(File::from(descriptor.into()));
        let number = file.as_raw_fd();
        if let Some(opened) = &self.1 {
            lock(&opened.1).insert(number, Arc::downgrade(&file));
        }
        lock(&self.0).insert(number, Some(file));
        number
    }

    pub fn get(&self, number: RawFd) -> io::Result<Arc<File>> {
        let mut files = lock(&self.0);
        if let Some(file) = files.get(&number) {
            return Ok(file.clone().ok_or(Errno::EBADF)?);
        }
        let file = Arc::new(copy_inherited(number)?);
        files.insert(number, Some(file.clone()));
        Ok(file)
    }

    /// Whether this is a standard descriptor that the script has not closed.
    pub fn is_standard(&self, number: RawFd) -> bool {
        STANDARD.contains(&number) && lock(&self.0).get(&number).is_none_or(Option::is_some)
    }

    /// Takes a file out of the table, and closes the original if it is a copy of an inherited one.
    pub fn take(&self, number: RawFd) -> io::Result<Arc<File>> {
        let file = self.get(number)?;
        if STANDARD.contains(&number) {
            lock(&self.0).insert(number, None);
            // Left free, the number would go to the next file opened, and the console with it.
            let nothing = File::options().read(true).write(true).open("/dev/null")?;
            match number {
                0 => nix::unistd::dup2_stdin(nothing),
                1 => nix::unistd::dup2_stdout(nothing),
                _ => nix::unistd::dup2_stderr(nothing),
            }?;
        } else if lock(&self.0).remove(&number).is_some() && file.as_raw_fd() != number {
            nix::unistd::close(number)?;
        }
        Ok(file)
    }
}

/// Closing can be the first news that a write failed.
pub fn close(file: Arc<File>) -> io::Result<()> {
    Arc::into_inner(file).map_or(Ok(()), |file| Ok(nix::unistd::close(file.into_raw_fd())?))
}

/// The file that an argument names.
pub fn file(cx: &Context, args: Args, index: usize) -> io::Result<Arc<File>> {
    Descriptors::of(cx).get(super::integer(cx, args, index) as RawFd)
}

fn copy_inherited(number: RawFd) -> io::Result<File> {
    if !STANDARD.contains(&number) && !is_inherited(number) {
        return Err(Errno::EBADF.into());
    }
    let copy = FileDescriptor::dup(&number).map_err(|_| Errno::EBADF)?;
    Ok(copy.as_fd().try_clone_to_owned()?.into())
}

/// Whatever joke opens for itself is marked to close on `exec`, and nothing inherited can be.
#[cfg(target_os = "linux")]
fn is_inherited(number: RawFd) -> bool {
    let details = std::fs::read_to_string(format!("/proc/self/fdinfo/{number}"));
    let details = details.unwrap_or_default();
    let digits = details.lines().find_map(|line| line.strip_prefix("flags:"));
    let flags = digits.and_then(|digits| i32::from_str_radix(digits.trim(), 8).ok());
    flags.is_some_and(|flags| flags & nix::libc::O_CLOEXEC == 0)
}

#[cfg(not(target_os = "linux"))]
fn is_inherited(_: RawFd) -> bool {
    false
}
