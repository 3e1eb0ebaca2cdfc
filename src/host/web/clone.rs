//! `structuredClone`: <https://html.spec.whatwg.org/multipage/structured-data.html>

use super::exception::{self, DomException};
use super::interface::{enumerable_keys, option, require_arguments, to_text};
use crate::builtins::binary::data_view::{self, DataView};
use crate::builtins::binary::{TypedArray, array_buffer, buffer_data, bytes_of, typed_array};
use crate::builtins::collections::{self, collection, map, set};
use crate::builtins::date::{self, DateData};
use crate::heap::{BufferData, Class};
use crate::host::process::environment;
use crate::runtime::*;

pub fn structured_clone(cx: &mut Context, args: Args) -> Result<Local> {
    require_arguments(cx, args, &["value"])?;
    let transferred = transfer_list(cx, args.get(cx, 1))?;
    let copy = Cloner { copies: map::create(cx) }.value(cx, args.get(cx, 0))?;
    transferred.into_iter().try_for_each(|buffer| array_buffer::detach(cx, buffer))?;
    Ok(copy)
}

fn transfer_list(cx: &mut Context, options: Local) -> Result<Vec<Local>> {
    let Some(list) = option(cx, options, "transfer")?.defined() else { return Ok(Vec::new()) };
    let buffers = IteratorRecord::open(cx, list)?.to_list(cx)?.to_vec(cx);
    let is_transferable = |value: &Local| {
        let buffer = value.inside(cx).as_object().and_then(|it| it.payload::<BufferData<'_>>());
        buffer.is_some_and(|buffer| !buffer.is_shared() && !buffer.is_detached())
    };
    match buffers.iter().all(is_transferable) {
        true => Ok(buffers),
        false => Err(refuse(cx, "Found invalid object in transferList.")),
    }
}

#[cold]
fn refuse(cx: &mut Context, message: &str) -> Throw {
    exception::throw(cx, "DataCloneError", message)
}

#[cold]
fn uncloneable(cx: &mut Context, value: Local) -> Throw {
    let source = value.as_callable(cx).map(|_| to_text(cx, value));
    match source.unwrap_or_else(|| Ok(cx.describe(value))) {
        Ok(shown) => refuse(cx, &format!("{shown} could not be cloned.")),
        Err(thrown) => thrown,
    }
}

#[derive(Clone, Copy)]
struct Cloner {
    /// A Map from each object met so far to its copy.
    copies: Object,
}

impl Cloner {
    fn value(self, cx: &mut Context, value: Local) -> Result<Local> {
        match value.as_object() {
            Some(object) => cx.scope(|cx| self.object(cx, object)).map(Local::from),
            None if value.as_symbol().is_some() => Err(uncloneable(cx, value)),
            None => Ok(value),
        }
    }

    fn object(self, cx: &mut Context, original: Object) -> Result<Object> {
        let original = cx.root(environment::undisguised(original.inside(cx)));
        let known = collection(cx, self.copies).get(cx.heap(), original.local().inside(cx));
        if let Some(copy) = cx.root(known).and_then(Local::as_object) {
            return Ok(copy);
        }
        cx.check_stack()?;
        let copy = self.shell(cx, original)?;
        collections::insert(cx, self.copies, original.into(), copy.into())?;
        match original.inside(cx).class() {
            Class::Ordinary | Class::Array | Class::Arguments => {
                self.properties(cx, original, copy)?
            }
            Class::Collection => self.entries(cx, original, copy)?,
            _ if original.inside(cx).state::<ErrorData>().is_some() => {
                self.error_details(cx, original, copy)?;
            }
            _ => {}
        }
        Ok(copy)
    }

    /// The copy, without anything that could refer back to the original.
    fn shell(self, cx: &mut Context, original: Object) -> Result<Object> {
        let (inside, value) = (original.inside(cx), original.local());
        if let Some(length) = inside.array_length() {
            let array = cx.new_array(&[]);
            array.set(cx, name!("length"), length)?;
            Ok(array)
        } else if let Some(date) = inside.state::<DateData>() {
            Ok(date::new_date(cx, date.time.get()))
        } else if inside.state::<RegExp>().is_some() {
            cx.construct(cx.core(Core::RegExp), &[value])
        } else if inside.state::<ErrorData>().is_some() {
            new_error_like(cx, original)
        } else if inside.state::<DomException>().is_some() {
            exception::copy(cx, original)
        } else if let Some(&DataView(extent)) = inside.state() {
            let buffer = self.object(cx, original.object_field(cx, DataView::BUFFER))?;
            Ok(data_view::create(cx, cx.intrinsic(&data_view::PROTOTYPE), buffer, extent))
        } else if let Some(array) = TypedArray::of(cx, original) {
            let (extent, buffer) = (array.data(cx).extent, self.object(cx, array.buffer(cx))?);
            let prototype = cx.intrinsic(typed_array::prototype(array.kind));
            Ok(TypedArray::over(cx, prototype, array.kind, buffer, extent).object)
        } else {
            match inside.class() {
                Class::Ordinary | Class::Arguments => Ok(cx.new_object()),
                Class::Collection if collection(cx, original).is_set => Ok(set::create(cx)),
                Class::Collection => Ok(map::create(cx)),
                Class::Buffer => copy_buffer(cx, original),
                Class::Wrapper | Class::String if value.unwrapped(cx).as_symbol().is_none() => {
                    value.unwrapped(cx).to_object(cx)
                }
                _ => Err(uncloneable(cx, value)),
            }
        }
    }

    fn properties(self, cx: &mut Context, original: Object, copy: Object) -> Result<()> {
        for key in enumerable_keys(cx, original)? {
            cx.scope(|cx| {
                // A getter may have deleted it.
                if key.as_symbol().is_none() && original.has_own_property(cx, key)? {
                    let value = original.get(cx, key)?;
                    let value = self.value(cx, value)?;
                    copy.create_data_property(cx, key, value)?;
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    fn entries(self, cx: &mut Context, original: Object, copy: Object) -> Result<()> {
        let entries = collection(cx, original).entries();
        let entries: Vec<_> = entries.map(|(key, value)| (cx.root(key), cx.root(value))).collect();
        entries.into_iter().try_for_each(|(key, value)| {
            cx.scope(|cx| {
                let (key, value) = (self.value(cx, key)?, self.value(cx, value)?);
                collections::insert(cx, copy, key, value)
            })
        })
    }

    fn error_details(self, cx: &mut Context, original: Object, copy: Object) -> Result<()> {
        let stack = original.get(cx, name!("stack"))?.as_string();
        copy.set(cx, name!("stack"), stack.map_or(Local::UNDEFINED, Local::from))?;
        for key in [name!("message"), name!("cause")] {
            if let Some(value) = original.get_own_property(cx, key)?.and_then(|it| it.value) {
                let value = self.value(cx, value)?;
                copy.put(cx, key, value, Attributes::HIDDEN);
            }
        }
        Ok(())
    }
}

fn new_error_like(cx: &mut Context, original: Object) -> Result<Object> {
    let name = original.get(cx, name!("name"))?;
    let prototype = match to_text(cx, name)?.as_str() {
        "EvalError" => Core::EvalErrorPrototype,
        "RangeError" => Core::RangeErrorPrototype,
        "ReferenceError" => Core::ReferenceErrorPrototype,
        "SyntaxError" => Core::SyntaxErrorPrototype,
        "TypeError" => Core::TypeErrorPrototype,
        "URIError" => Core::UriErrorPrototype,
        _ => Core::ErrorPrototype,
    };
    Ok(cx.new_error_object(cx.core(prototype), Local::UNDEFINED))
}

fn copy_buffer(cx: &mut Context, original: Object) -> Result<Object> {
    let data = buffer_data(cx, original);
    if let (Some(memory), Some(prototype)) = (data.shared_memory(), original.inside(cx).prototype())
    {
        return Ok(cx.root(cx.heap().new_buffer(prototype, BufferData::sharing(memory.clone()))));
    } else if data.is_detached() {
        return Err(refuse(cx, "An ArrayBuffer is detached and could not be cloned."));
    }
    let (length, options) = (data.byte_length(), cx.new_object_inheriting(None));
    if let Some(most) = data.max_length() {
        options.put(cx, name!("maxByteLength"), most, Attributes::PLAIN);
    }
    let class = cx.intrinsic(&array_buffer::CONSTRUCTOR);
    let copy = cx.construct(class, &[length.into(), options.into()])?;
    if let Some((target, source)) = bytes_of(cx, copy).zip(bytes_of(cx, original)) {
        target.copy_from(source);
    }
    Ok(copy)
}
