//! The descriptors that a script may name: those that it opened, and those that the process inherited.
//!
//! Work on another thread shares its file, so closing a descriptor can never redirect that work.

use super::os::descriptors as os;
use super::os::errors::Errno;
use crate::host::reactor::lock;
use crate::runtime::{Args, Context};
use foldhash::HashMap;
use std::cell::RefCell;
use std::fs::File;
use std::io;
use std::sync::{Arc, Mutex, Weak};

pub const STANDARD: std::ops::RangeInclusive<i32> = 0..=2;

/// A standard descriptor that was closed has no file.
type Table = Mutex<HashMap<i32, Option<Arc<File>>>>;

/// A context shares its table with its workers.
#[derive(Clone, Default)]
pub struct Descriptors(Arc<Table>, Option<Arc<Opened>>);

/// What a worker has opened, which is closed when it has gone.
struct Opened(Arc<Table>, Mutex<HashMap<i32, Weak<File>>>);

impl Drop for Opened {
    fn drop(&mut self) {
        // A file that is gone was closed, and its number may now be another's.
        let opened = lock(&self.1);
        let is_ours = |number: &i32| opened.get(number).is_some_and(|it| it.strong_count() > 0);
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

    pub fn register(&self, file: File) -> i32 {
        let (file, mut files) = (Arc::new(file), lock(&self.0));
        let number = os::number_for(&file, |number| files.contains_key(&number));
        files.insert(number, Some(file.clone()));
        drop(files);
        if let Some(opened) = &self.1 {
            lock(&opened.1).insert(number, Arc::downgrade(&file));
        }
        number
    }

    pub fn get(&self, number: i32) -> io::Result<Arc<File>> {
        let mut files = lock(&self.0);
        if let Some(file) = files.get(&number) {
            return Ok(file.clone().ok_or(Errno::EBADF)?);
        }
        let file = Arc::new(os::copy_inherited(number)?);
        files.insert(number, Some(file.clone()));
        Ok(file)
    }

    /// Whether this is a standard descriptor that the script has not closed.
    pub fn is_standard(&self, number: i32) -> bool {
        STANDARD.contains(&number) && lock(&self.0).get(&number).is_none_or(Option::is_some)
    }

    /// Takes a file out of the table, and closes the original if it is a copy of an inherited one.
    pub fn take(&self, number: i32) -> io::Result<Arc<File>> {
        let file = self.get(number)?;
        if STANDARD.contains(&number) {
            lock(&self.0).insert(number, None);
            os::close_standard(number)?;
        } else if lock(&self.0).remove(&number).is_some() {
            os::close_original(number, &file)?;
        }
        Ok(file)
    }
}

/// Closing can be the first news that a write failed.
pub fn close(file: Arc<File>) -> io::Result<()> {
    Arc::into_inner(file).map_or(Ok(()), os::close)
}

/// The file that an argument names.
pub fn file(cx: &Context, args: Args, index: usize) -> io::Result<Arc<File>> {
    Descriptors::of(cx).get(super::integer(cx, args, index) as i32)
}
