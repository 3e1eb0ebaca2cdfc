//! The entries of arrays, collections, buffers and promises.

use super::outline::{Contents, Outline};
use super::primitive::{counted, more};
use super::{Inspector, Style};
use crate::builtins::collections::iterator::{COLLECTION, CollectionIterator};
use crate::heap::{BufferData, Collection, Cursor, ObjectFlags, StaticName, TypedArrayData};
use crate::runtime::*;

/// Whether a list's first `count` elements are all numbers, which line up on the right.
pub(super) fn starts_with_numbers(cx: &Context, list: Object, count: usize) -> bool {
    let list = list.inside(cx);
    match list.payload::<TypedArrayData<'_>>() {
        Some(typed) => count <= typed.len(),
        None => (0..count).all(|index| {
            list.dense_element(index).is_some_and(|it| it.is_number() || it.as_bigint().is_some())
        }),
    }
}

/// A Map's or Set's entries from a cursor on: the first `limit` of them, and how many are left.
fn read_entries(
    cx: &Context,
    table: Local,
    mut cursor: Cursor,
    limit: usize,
) -> (Vec<(Local, Local)>, usize) {
    let table = table.inside(cx).as_object().and_then(|table| table.payload::<Collection<'_>>());
    let mut entries = std::iter::from_fn(|| table?.next(&mut cursor)).fuse();
    let shown = entries.by_ref().take(limit).map(|(key, value)| (cx.root(key), cx.root(value)));
    (shown.collect(), entries.count())
}

impl Inspector {
    pub(super) fn contents(
        &mut self,
        cx: &mut Context,
        object: Object,
        contents: Contents,
    ) -> Result<Vec<String>> {
        match contents {
            Contents::Nothing => Ok(Vec::new()),
            Contents::Array => self.array(cx, object),
            Contents::TypedArray => self.typed_array(cx, object),
            Contents::Collection => self.collection(cx, object),
            Contents::Iterator => self.iterator(cx, object),
            Contents::Buffer => self.buffer(cx, object),
            Contents::DataView => {
                self.slots(cx, object, &[name!("byteLength"), name!("byteOffset"), name!("buffer")])
            }
            Contents::Promise => Ok(vec![self.promise(cx, object)?]),
            Contents::Weak => Ok(vec![self.paint(Style::Special, "<items unknown>")]),
        }
    }

    fn limit(&self) -> usize {
        self.options.max_array_length as usize
    }

    fn array(&mut self, cx: &mut Context, array: Object) -> Result<Vec<String>> {
        let inside = array.inside(cx);
        let length = inside.array_length().unwrap_or_default() as usize;
        let indexes: Vec<usize> = match inside.has_flag(ObjectFlags::SPARSE) {
            true => {
                let keys = inside.own_keys(cx.heap()).into_iter().filter_map(|key| key.as_index());
                keys.map(|index| index as usize).take(self.limit()).collect()
            }
            false => {
                let is_present = |&index: &usize| inside.dense_element(index).is_some();
                (0..inside.dense_len()).filter(is_present).take(self.limit()).collect()
            }
        };
        let (mut entries, mut next) = (Vec::new(), 0);
        for index in indexes.into_iter().chain([length]) {
            if next < index && entries.len() < self.limit() {
                let gap = counted(index - next, "empty item");
                entries.push(self.paint(Style::Undefined, format!("<{gap}>")));
                next = index;
            }
            if index < length && entries.len() < self.limit() {
                entries.push(cx.scope(|cx| self.property_value(cx, array, index, array, 2))?);
                next = index + 1;
            }
        }
        entries.extend(more(length - next, "item"));
        Ok(entries)
    }

    fn typed_array(&mut self, cx: &mut Context, array: Object) -> Result<Vec<String>> {
        let (length, mut entries) = (array.inside(cx).virtual_element_count(), Vec::new());
        cx.for_each_index(0..length.min(self.limit()) as u64, |cx, index| {
            let element = array.get(cx, index)?;
            self.value(cx, element).map(|entry| entries.push(entry))
        })?;
        entries.extend(more(length - entries.len(), "item"));
        if self.options.show_hidden {
            let sizes = [name!("BYTES_PER_ELEMENT"), name!("length"), name!("byteLength")];
            entries.extend(self.slots(cx, array, &sizes)?);
            self.is_in_typed_array = true;
            let place = self.slots(cx, array, &[name!("byteOffset"), name!("buffer")]);
            self.is_in_typed_array = false;
            entries.extend(place?);
        }
        Ok(entries)
    }

    /// `[name]: value`, for getters that stand for internal slots.
    fn slots(
        &mut self,
        cx: &mut Context,
        object: Object,
        names: &[&'static StaticName],
    ) -> Result<Vec<String>> {
        let mut entries = Vec::new();
        for &name in names {
            let value = object.get(cx, name);
            let value = cx.outcome(value)?.unwrap_or(Local::UNDEFINED);
            let label = self.paint(Style::String, format!("[{}]", name.text));
            entries.push(format!("{label}: {}", self.nested(cx, value, 2)?));
        }
        Ok(entries)
    }

    fn buffer(&mut self, cx: &mut Context, buffer: Object) -> Result<Vec<String>> {
        let length = self.slots(cx, buffer, &[name!("byteLength")])?;
        let bytes = buffer.inside(cx).payload::<BufferData<'_>>().and_then(BufferData::bytes);
        let Some(bytes) = bytes else {
            return Ok([vec![self.paint(Style::Special, "(detached)")], length].concat());
        };
        // The typed array that holds this buffer has shown its bytes already.
        if self.is_in_typed_array {
            return Ok(length);
        }
        let shown = bytes.len().min(self.limit());
        cx.check_string_length(shown.saturating_mul(3))?;
        let digits = bytes.slice(0..shown).to_vec().into_iter().map(|byte| format!("{byte:02x} "));
        let digits: String = digits.chain(more(bytes.len() - shown, "byte")).collect();
        let label = self.paint(Style::Special, "[Uint8Contents]");
        Ok([vec![format!("{label}: <{}>", digits.trim_end())], length].concat())
    }

    fn collection(&mut self, cx: &mut Context, object: Object) -> Result<Vec<String>> {
        let is_set = object.inside(cx).payload::<Collection<'_>>().is_some_and(|it| it.is_set);
        let (shown, left) = read_entries(cx, object.into(), Cursor::default(), self.limit());
        let mut entries = Vec::new();
        for (key, value) in shown {
            let key = self.nested(cx, key, 2)?;
            entries.push(if is_set { key } else { key + " => " + &self.nested(cx, value, 2)? });
        }
        entries.extend(more(left, "item"));
        Ok(entries)
    }

    fn iterator(&mut self, cx: &mut Context, iterator: Object) -> Result<Vec<String>> {
        let (kind, cursor) = match iterator.inside(cx).state::<CollectionIterator<true>>() {
            Some(state) => (state.kind, state.cursor.get()),
            None => {
                let state = iterator.state::<CollectionIterator<false>>(cx);
                (state.kind, state.cursor.get())
            }
        };
        let (shown, left) = read_entries(cx, iterator.field(cx, COLLECTION), cursor, self.limit());
        let mut entries = Vec::new();
        for (key, value) in shown {
            entries.push(match kind {
                IterationKind::Keys => self.nested(cx, key, 2)?,
                IterationKind::Values => self.nested(cx, value, 2)?,
                IterationKind::Entries => {
                    let pair = vec![self.nested(cx, key, 2)?, self.nested(cx, value, 2)?];
                    self.indentation += 2;
                    let text = self.lay_out(&Outline::list("", Contents::Nothing), pair, false);
                    self.indentation -= 2;
                    text
                }
            });
        }
        entries.extend(more(left, "item"));
        Ok(entries)
    }

    fn promise(&mut self, cx: &mut Context, promise: Object) -> Result<String> {
        match Promise::from_stored(promise.into()).outcome(cx) {
            None => Ok(self.paint(Style::Special, "<pending>")),
            Some(Ok(value)) => self.nested(cx, value, 2),
            Some(Err(reason)) => {
                Ok(self.paint(Style::Special, "<rejected>") + " " + &self.nested(cx, reason, 2)?)
            }
        }
    }
}
