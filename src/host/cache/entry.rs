//! One file of the cache: a checksum, its own name, and then items of code under their keys.

use crate::bytecode::Source;
use crate::compiler::saved::{self, Bytes, Unit, Unused};
use indexmap::IndexMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use xxhash_rust::xxh3::xxh3_128;

/// Less source than this compiles too quickly to be worth a file.
const LEAST_NEW_TEXT: usize = 32 << 10;
/// A file is written again if this run has compiled a byte of source for this many of the file's,
const BYTES_PER_COMPILED_BYTE: usize = 64;
/// and at least this much.
const LEAST_GROWTH: usize = 4 << 10;
/// Items that this run has not used are kept up to the size of those that it has, or else this.
const UNUSED_BYTES: usize = 256 << 10;

const HASH_BYTES: usize = size_of::<u128>();

#[derive(Default)]
pub struct Entry {
    items: IndexMap<u128, Item, foldhash::fast::RandomState>,
    file_length: usize,
    /// The length of the sources that the file lacks.
    new_text: usize,
}

#[derive(Default)]
struct Item {
    stored: Option<Bytes>,
    running: Option<Running>,
}

struct Running {
    unit: Unit,
    /// Whether its source is not the text that the key comes from, and so is stored too.
    is_translated: bool,
}

impl Running {
    /// How much of its text has been assembled for first calls.
    fn growth(&self) -> usize {
        self.unit.source().assembled_later.load(Ordering::Relaxed)
    }
}

/// Takes a block that has its length before it.
fn take_block<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (length, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    bytes.split_off(..u32::from_le_bytes(*length) as usize)
}

fn put_block(bytes: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    let place = bytes.len();
    bytes.extend(0u32.to_le_bytes());
    let start = bytes.len();
    write(bytes);
    let length = (bytes.len() - start) as u32;
    bytes[place..start].copy_from_slice(&length.to_le_bytes());
}

fn take_hash(bytes: &mut &[u8]) -> Option<u128> {
    Some(u128::from_le_bytes(bytes.split_off(..HASH_BYTES)?.try_into().ok()?))
}

/// An item is the translated source, which is empty if there is none, and then the code.
pub fn decode_item(
    mut item: Bytes,
    text: String,
    source: impl FnOnce(String, bool) -> Source,
) -> Result<Unit, String> {
    let mut code = item.as_slice();
    let (javascript, original) = match take_block(&mut code).map(str::from_utf8) {
        Some(Ok("")) => (text, None),
        Some(Ok(translated)) => (translated.into(), Some(text)),
        _ => return Err(text),
    };
    let source = Arc::new(source(javascript, saved::is_module(code)));
    item.range.start = item.range.end - code.len();
    saved::decode(item, &source).ok_or_else(|| original.unwrap_or_else(|| source.text.clone()))
}

impl Item {
    fn encode(&self, bytes: &mut Vec<u8>) {
        match (&self.stored, &self.running) {
            (stored, Some(running)) if stored.is_none() || running.growth() > 0 => {
                let text = if running.is_translated { &*running.unit.source().text } else { "" };
                put_block(bytes, |bytes| bytes.extend(text.as_bytes()));
                saved::encode(&running.unit, Unused::LeaveAsText, bytes);
            }
            (stored, _) => bytes.extend(stored.as_ref().map_or(&[][..], Bytes::as_slice)),
        }
    }
}

impl Entry {
    /// Absent unless the file is whole and was written under this name, and so by this build.
    pub fn decode(name: u128, file: Vec<u8>) -> Option<Self> {
        let buffer = Arc::new(file);
        let mut rest = buffer.as_slice();
        if take_hash(&mut rest)? != xxh3_128(rest) || take_hash(&mut rest)? != name {
            return None;
        }
        let mut entry = Self { file_length: buffer.len(), ..Self::default() };
        while !rest.is_empty() {
            let (key, length) = (take_hash(&mut rest)?, take_block(&mut rest)?.len());
            let end = buffer.len() - rest.len();
            let stored = Some(Bytes { buffer: buffer.clone(), range: end - length..end });
            entry.items.insert(key, Item { stored, running: None });
        }
        Some(entry)
    }

    pub fn encode(&self, name: u128) -> Vec<u8> {
        // Pages that are never written to cost nothing, unlike a copy.
        let mut bytes = Vec::with_capacity(2 * (self.file_length + self.new_text));
        bytes.extend([0, name].map(u128::to_le_bytes).as_flattened());
        let put = |bytes: &mut Vec<u8>, (key, item): (&u128, &Item)| {
            bytes.extend(key.to_le_bytes());
            put_block(bytes, |bytes| item.encode(bytes));
        };
        let (used, unused): (Vec<_>, Vec<_>) =
            self.items.iter().partition(|(_, item)| item.running.is_some());
        used.into_iter().for_each(|item| put(&mut bytes, item));
        let limit = bytes.len() + bytes.len().max(UNUSED_BYTES);
        for item in unused {
            if bytes.len() < limit {
                put(&mut bytes, item);
            }
        }
        let checksum = xxh3_128(&bytes[HASH_BYTES..]);
        bytes[..HASH_BYTES].copy_from_slice(&checksum.to_le_bytes());
        bytes
    }

    pub fn stored(&self, key: u128) -> Option<Bytes> {
        self.items.get(&key)?.stored.clone()
    }

    pub fn record(&mut self, key: u128, unit: Unit, is_translated: bool) {
        let item = self.items.entry(key).or_default();
        if item.stored.is_none() && item.running.is_none() {
            self.new_text += unit.source().text.len();
        }
        item.running.get_or_insert(Running { unit, is_translated });
    }

    pub fn has_much_new_text(&self) -> bool {
        self.new_text >= LEAST_NEW_TEXT
    }

    pub fn is_worth_writing(&self) -> bool {
        if self.file_length == 0 {
            return self.has_much_new_text();
        }
        let running = self.items.values().filter_map(|item| item.running.as_ref());
        let compiled = self.new_text + running.map(Running::growth).sum::<usize>();
        compiled >= LEAST_GROWTH.max(self.file_length / BYTES_PER_COMPILED_BYTE)
    }
}
