//! The cache on disk: the code of the files that a process loads, kept for its next run.
//!
//! Code is found by a hash of its source, so it is never stale. A large source has a file of its own.
//! A program's small ones share a file, since opening one for each would cost what it saves. Only the
//! functions that have been called are assembled, so a file is written again once many more have been.

mod entry;
#[cfg_attr(not(unix), path = "no_folder.rs")]
mod folder;

use crate::bytecode::Source;
use crate::compiler::saved::{BUILD, Bytes, Unit};
use entry::Entry;
use folder::Folder;
use indexmap::IndexMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

/// From this length on, a source has a file of its own, which all programs share.
const LARGE_SOURCE: usize = 128 << 10;
/// A process that runs for longer saves its code then. It may never exit of its own accord, and the
/// cache is not to keep code alive for good.
const LONGEST_WAIT: Duration = Duration::from_secs(10);
/// Enough to drop the most deeply nested code.
const TIMER_STACK: usize = 16 << 20;

static CACHE: Mutex<Option<Cache>> = Mutex::new(None);

struct Cache {
    folder: Folder,
    /// The name of the entry for small sources, which comes from the first file to be loaded.
    program: Option<u128>,
    entries: IndexMap<u128, Entry>,
    has_timer: bool,
    /// From then on it is only read.
    is_saved: bool,
}

/// Where the code of one text is, or would be.
#[derive(Clone, Copy)]
pub struct Place {
    entry: u128,
    key: u128,
}

/// After a panic on any thread there is no cache.
fn lock() -> Option<MutexGuard<'static, Option<Cache>>> {
    CACHE.lock().ok()
}

/// Has every context of this process keep the code of the files that it loads in `folder`.
pub fn open(folder: PathBuf) {
    if let Some(mut cache) = lock() {
        let (folder, entries) = (Folder::new(folder), IndexMap::new());
        *cache = Some(Cache { folder, program: None, entries, has_timer: false, is_saved: false });
    }
}

/// Writes what is worth keeping, once.
pub fn save() {
    let Some(mut cache) = lock() else { return };
    let Some(cache) = cache.as_mut().filter(|cache| !cache.is_saved) else { return };
    cache.is_saved = true;
    let mut has_grown = false;
    for (&name, entry) in cache.entries.iter().filter(|(_, entry)| entry.is_worth_writing()) {
        has_grown |= cache.folder.write(name, &entry.encode(name)).is_ok();
    }
    if has_grown {
        let _ = cache.folder.trim();
    }
}

fn save_later() {
    std::thread::sleep(LONGEST_WAIT);
    save();
    let entries = lock().and_then(|mut cache| Some(std::mem::take(&mut cache.as_mut()?.entries)));
    drop(entries);
}

fn digest(parts: &[&[u8]]) -> u128 {
    let mut hasher = Xxh3::new();
    hasher.update(BUILD.as_bytes());
    parts.iter().for_each(|part| hasher.update(part));
    hasher.digest128()
}

/// `manner` is all else that decides what the text compiles to. Absent if there is no cache.
pub fn place_of(file: &Path, text: &str, manner: &[u8]) -> Option<Place> {
    if !crate::compiler::Detail::is_plain() {
        return None;
    }
    let program = *lock()?.as_mut()?.program.get_or_insert_with(|| {
        let file = std::path::absolute(file).unwrap_or_default();
        digest(&[b"program", file.as_os_str().as_encoded_bytes()])
    });
    let key = digest(&[b"source", &xxh3_128(text.as_bytes()).to_le_bytes(), manner]);
    Some(Place { entry: if text.len() >= LARGE_SOURCE { key } else { program }, key })
}

impl Cache {
    fn entry(&mut self, name: u128) -> &mut Entry {
        self.entries.entry(name).or_insert_with(|| {
            let file = self.folder.read(name).ok();
            file.and_then(|file| Entry::decode(name, file)).unwrap_or_default()
        })
    }
}

impl Place {
    /// The code that is kept for `text`, or else the text again. `source` is given the JavaScript, and
    /// told whether it is a module.
    pub fn find(
        self,
        text: String,
        source: impl FnOnce(String, bool) -> Source,
    ) -> Result<Unit, String> {
        match self.stored() {
            Some(item) => entry::decode_item(item, text, source),
            None => Err(text),
        }
    }

    fn stored(self) -> Option<Bytes> {
        let mut cache = lock()?;
        let cache = cache.as_mut()?;
        let stored = cache.entry(self.entry).stored(self.key);
        if cache.is_saved && self.entry == self.key {
            cache.entries.swap_remove(&self.entry);
        }
        stored
    }

    /// Notes the code that runs for this text, whether it was found or has just been compiled.
    pub fn record(self, unit: Unit, is_translated: bool) {
        let Some(mut cache) = lock() else { return };
        let Some(cache) = cache.as_mut().filter(|cache| !cache.is_saved) else { return };
        let entry = cache.entry(self.entry);
        entry.record(self.key, unit, is_translated);
        if entry.has_much_new_text() && !std::mem::replace(&mut cache.has_timer, true) {
            let _ = std::thread::Builder::new().stack_size(TIMER_STACK).spawn(save_later);
        }
    }
}
