//! From values to bytes. Each object gets a number when it is first met, by which a repeat names it.

use super::{ERRORS, Hooks, Serialized, Tag, refuse};
use crate::base::text::Text;
use crate::builtins::binary::data_view::DataView;
use crate::builtins::binary::{TypedArray, buffer_data};
use crate::builtins::collections::{self, collection, map};
use crate::builtins::date::DateData;
use crate::heap::{Class, ElementKind, Extent};
use crate::host::process::environment;
use crate::host::web::exception::DomException;
use crate::host::web::interface::{enumerable_keys, to_text};
use crate::runtime::*;
use std::rc::Rc;

/// The output is held to the memory limit each time that it has grown by this much.
const BYTES_BETWEEN_CHECKS: usize = 1 << 20;

/// Once the value has been written, the ArrayBuffers in `transferred` are detached.
pub fn write(cx: &mut Context, value: Local, transferred: &[Object]) -> Result<Serialized> {
    let mut writer = Writer {
        output: Serialized::default(),
        numbers: map::create(cx),
        count: 0,
        moved: map::create(cx),
        hooks: cx.extension(),
        next_check: BYTES_BETWEEN_CHECKS,
    };
    for (index, &buffer) in transferred.iter().enumerate() {
        if buffer_data(cx, buffer).max_length().is_none() {
            collections::insert(cx, writer.moved, buffer.into(), index.into())?;
        }
    }
    writer.value(cx, value)?;
    if transferred.iter().any(|&buffer| buffer_data(cx, buffer).is_detached()) {
        return Err(refuse(cx, "An ArrayBuffer is detached and could not be cloned."));
    }
    writer.output.moved = transferred.iter().map(|&it| buffer_data(cx, it).detach()).collect();
    Ok(writer.output)
}

struct Writer {
    output: Serialized,
    /// A Map from each object met so far to its number.
    numbers: Object,
    count: usize,
    /// A Map from each buffer whose memory moves to its place in the list.
    moved: Object,
    hooks: Rc<Hooks>,
    next_check: usize,
}

fn look_up(cx: &Context, table: Object, key: Object) -> Option<f64> {
    collection(cx, table).get(cx.heap(), key.local().inside(cx))?.as_number()
}

#[cold]
fn uncloneable(cx: &mut Context, value: Local) -> Throw {
    let source = value.as_callable(cx).map(|_| to_text(cx, value));
    match source.unwrap_or_else(|| Ok(cx.describe(value))) {
        Ok(shown) => refuse(cx, &format!("{shown} could not be cloned.")),
        Err(thrown) => thrown,
    }
}

impl Writer {
    fn tag(&mut self, tag: Tag) {
        self.output.bytes.push(tag as u8);
    }

    fn number(&mut self, number: f64) {
        self.output.bytes.extend(number.to_le_bytes());
    }

    /// Seven bits to a byte, lowest first.
    fn size(&mut self, mut size: usize) {
        while size >= 0x80 {
            self.output.bytes.push(size as u8 | 0x80);
            size >>= 7;
        }
        self.output.bytes.push(size as u8);
    }

    fn optional_size(&mut self, size: Option<usize>) {
        self.size(size.map_or(0, |size| size + 1));
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.size(bytes.len());
        self.output.bytes.extend_from_slice(bytes);
    }

    fn value(&mut self, cx: &mut Context, value: Local) -> Result<()> {
        if self.output.bytes.len() >= self.next_check {
            self.next_check = self.output.bytes.len() + BYTES_BETWEEN_CHECKS;
            cx.reserve(self.output.bytes.len())?;
        }
        if let Some(object) = value.as_object() {
            return cx.scope(|cx| self.object(cx, object));
        } else if let Some(number) = value.as_number() {
            self.tag(Tag::Number);
            self.number(number);
        } else if let Some(string) = value.as_string() {
            cx.work(string.length(cx) / 64)?;
            self.text(string.text(cx));
        } else if let Some(number) = value.as_bigint() {
            self.tag(Tag::BigInt);
            self.bytes(&number.number(cx).to_signed_bytes_le());
        } else if let Some(truth) = value.as_boolean() {
            self.tag(if truth { Tag::True } else { Tag::False });
        } else if value.is_nullish() {
            self.tag(if value.is_null() { Tag::Null } else { Tag::Undefined });
        } else {
            return Err(uncloneable(cx, value));
        }
        Ok(())
    }

    fn text(&mut self, text: Text<'_>) {
        if let Text::Latin1(bytes) = text {
            self.tag(Tag::Latin1);
            return self.bytes(bytes);
        }
        self.tag(Tag::Utf16);
        self.size(text.len() * 2);
        self.output.bytes.extend(text.units().flat_map(u16::to_le_bytes));
    }

    fn property(&mut self, cx: &mut Context, object: Object, key: &str) -> Result<()> {
        let text = object.get(cx, key)?.to_string(cx)?;
        self.value(cx, text.into())
    }

    fn object(&mut self, cx: &mut Context, object: Object) -> Result<()> {
        let object = cx.root(environment::undisguised(object.inside(cx)));
        if let Some(number) = look_up(cx, self.numbers, object) {
            self.tag(Tag::Repeat);
            self.size(number as usize);
            return Ok(());
        }
        cx.check_stack()?;
        collections::insert(cx, self.numbers, object.into(), self.count.into())?;
        self.count += 1;
        if let Some(stand_in) = self.stand_in(cx, object)? {
            self.tag(Tag::Host);
            return self.value(cx, stand_in);
        }
        let (inside, value) = (object.inside(cx), object.local());
        if let Some(length) = inside.array_length() {
            self.tag(Tag::Array);
            self.size(length as usize);
            self.properties(cx, object)
        } else if let Some(date) = inside.state::<DateData>() {
            self.tag(Tag::Date);
            self.number(date.time.get());
            Ok(())
        } else if inside.state::<RegExp>().is_some() {
            self.tag(Tag::RegExp);
            let plain = cx.construct(cx.core(Core::RegExp), &[value])?;
            ["source", "flags"].into_iter().try_for_each(|key| self.property(cx, plain, key))
        } else if inside.state::<DomException>().is_some() {
            self.tag(Tag::DomException);
            ["name", "message", "stack"]
                .into_iter()
                .try_for_each(|key| self.property(cx, object, key))
        } else if inside.state::<ErrorData>().is_some() {
            self.error(cx, object)
        } else if let Some(&DataView(extent)) = inside.state() {
            self.tag(Tag::DataView);
            self.view(cx, extent, object.object_field(cx, DataView::BUFFER))
        } else if let Some(array) = TypedArray::of(cx, object) {
            self.tag(Tag::TypedArray);
            self.size(ElementKind::ALL.iter().position(|&kind| kind == array.kind).unwrap_or(0));
            self.view(cx, array.data(cx).extent, array.buffer(cx))
        } else {
            match inside.class() {
                Class::Ordinary | Class::Arguments => {
                    self.tag(Tag::Object);
                    self.properties(cx, object)
                }
                Class::Collection => self.entries(cx, object),
                Class::Buffer => self.buffer(cx, object),
                Class::Wrapper | Class::String if value.unwrapped(cx).as_symbol().is_none() => {
                    self.tag(Tag::Wrapper);
                    self.value(cx, value.unwrapped(cx))
                }
                _ => Err(uncloneable(cx, value)),
            }
        }
    }

    fn stand_in(&self, cx: &mut Context, object: Object) -> Result<Option<Local>> {
        let Some(describe) = self.hooks.get(cx, Hooks::DESCRIBE) else { return Ok(None) };
        let plain = [Core::ObjectPrototype, Core::ArrayPrototype].map(|core| cx.core(core));
        let is_plain = plain.iter().any(|it| object.inside(cx).prototype() == Some(it.inside(cx)));
        if is_plain && !self.hooks.sees_plain_objects.get() {
            return Ok(None);
        }
        Ok(cx.call(describe, Local::UNDEFINED, &[object.into()])?.defined())
    }

    fn properties(&mut self, cx: &mut Context, object: Object) -> Result<()> {
        for key in enumerable_keys(cx, object)? {
            cx.scope(|cx| {
                // A getter may have deleted it.
                if key.as_symbol().is_none() && object.has_own_property(cx, key)? {
                    let value = object.get(cx, key)?;
                    self.value(cx, key.as_index().map_or_else(|| key.to_value(cx), Local::from))?;
                    self.value(cx, value)?;
                }
                Ok(())
            })?;
        }
        self.tag(Tag::End);
        Ok(())
    }

    fn entries(&mut self, cx: &mut Context, table: Object) -> Result<()> {
        let is_set = collection(cx, table).is_set;
        let entries = collection(cx, table).entries();
        let entries: Vec<_> = entries.map(|(key, value)| (cx.root(key), cx.root(value))).collect();
        self.tag(if is_set { Tag::Set } else { Tag::Map });
        for (key, value) in entries {
            self.value(cx, key)?;
            if !is_set {
                self.value(cx, value)?;
            }
        }
        self.tag(Tag::End);
        Ok(())
    }

    fn error(&mut self, cx: &mut Context, error: Object) -> Result<()> {
        let name = error.get(cx, name!("name"))?;
        let name = to_text(cx, name)?;
        self.tag(Tag::Error);
        self.size(ERRORS.iter().position(|(known, _)| *known == name).unwrap_or(0));
        let stack = error.get(cx, name!("stack"))?.as_string();
        self.value(cx, stack.map_or(Local::UNDEFINED, Local::from))?;
        for key in [name!("message"), name!("cause")] {
            if let Some(value) = error.get_own_property(cx, key)?.and_then(|it| it.value) {
                self.value(cx, cx.static_string(key).into())?;
                self.value(cx, value)?;
            }
        }
        self.tag(Tag::End);
        Ok(())
    }

    fn view(&mut self, cx: &mut Context, extent: Extent, buffer: Object) -> Result<()> {
        self.size(extent.offset);
        self.optional_size(extent.length);
        self.object(cx, buffer)
    }

    fn buffer(&mut self, cx: &mut Context, buffer: Object) -> Result<()> {
        if let Some(memory) = buffer_data(cx, buffer).shared_memory() {
            self.tag(Tag::SharedBuffer);
            self.size(self.output.shared.len());
            self.output.shared.push(memory.clone());
            return Ok(());
        } else if let Some(index) = look_up(cx, self.moved, buffer) {
            self.tag(Tag::MovedBuffer);
            self.size(index as usize);
            return Ok(());
        }
        cx.reserve(buffer_data(cx, buffer).byte_length())?;
        let data = buffer_data(cx, buffer);
        let Some(bytes) = data.bytes() else {
            return Err(refuse(cx, "An ArrayBuffer is detached and could not be cloned."));
        };
        self.tag(Tag::Buffer);
        self.optional_size(data.max_length());
        self.size(bytes.len());
        let output = &mut self.output.bytes;
        bytes.read(|bytes| output.extend_from_slice(bytes));
        Ok(())
    }
}
