//! `JSON.stringify`: walking values in the order that scripts can observe.

use super::RawJson;
use super::writer::Writer;
use crate::base::text::TextBuffer;
use crate::heap::{ObjectRef, Unpacked};
use crate::runtime::*;
use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use std::fmt::Write;

const MAX_GAP: usize = 10;

/// <https://tc39.es/ecma262/#sec-json.stringify>
pub(super) fn stringify(cx: &mut Context, args: Args) -> Result<Local> {
    let (value, given) = (args.get(cx, 0), args.get(cx, 1));
    let replacer = given.as_callable(cx);
    let names = match given.as_object() {
        Some(list) if list.is_array(cx)? => Some(listed_names(cx, list)?),
        _ => None,
    };
    let writer = Writer::new(gap(cx, args.get(cx, 2))?);
    let mut serializer =
        Serializer { writer, replacer, names: names.as_deref(), ancestors: IndexMap::default() };

    // Only a replacer can see the holder.
    let key = name!("").to_key(cx);
    let holder = replacer.map(|_| cx.new_object());
    holder.inspect(|holder| holder.put(cx, key, value, Attributes::PLAIN));
    let Some(value) = serializer.resolve(cx, holder.into(), key, value)? else {
        return Ok(Local::UNDEFINED);
    };
    serializer.write(cx, key, value)?;
    serializer.writer.check_limits(cx)?;
    Ok(cx.new_string(serializer.writer.text)?.into())
}

/// The keys that an array given as the replacer lists, without repeats.
fn listed_names(cx: &mut Context, list: Object) -> Result<Vec<Key>> {
    let (mut names, mut seen) = (Vec::new(), HashSet::default());
    for index in 0..list.length_of_array_like(cx)? {
        names.extend(cx.scope(|cx| {
            let item = list.get(cx, index)?;
            let primitive = item.unwrapped(cx);
            if primitive.as_string().is_none() && primitive.as_number().is_none() {
                return Ok(None);
            }
            let key = item.to_string(cx)?.to_key(cx);
            Ok(seen.insert(key.inside(cx).bits()).then_some(key))
        })?);
    }
    Ok(names)
}

fn gap(cx: &mut Context, given: Local) -> Result<TextBuffer> {
    let given = unbox(cx, given)?;
    Ok(match (given.as_string(), given.as_number()) {
        (Some(text), _) => text.text(cx).slice(0..text.length(cx).min(MAX_GAP)).into(),
        (_, Some(count)) => TextBuffer::Latin1(vec![b' '; (count as usize).min(MAX_GAP)]),
        _ => TextBuffer::default(),
    })
}

/// The primitive for a boxed value. Numbers and strings are converted, which a script can override.
fn unbox(cx: &mut Context, value: Local) -> Result<Local> {
    let primitive = value.unwrapped(cx);
    match primitive.inside(cx).unpack() {
        Unpacked::Number(_) => value.to_number(cx).map(Local::from),
        Unpacked::String(_) => value.to_string(cx).map(Local::from),
        Unpacked::Symbol(_) => Ok(value),
        _ => Ok(primitive),
    }
}

/// <https://tc39.es/ecma262/#sec-enumerableownproperties>, for keys.
pub(super) fn enumerable_names(cx: &mut Context, object: Object) -> Result<Vec<Key>> {
    if let Some(list) = object.inside(cx).simple_keys(cx.heap()) {
        return Ok(list.keys.iter().map(|&(key, _)| cx.root(key)).collect());
    }
    let mut names = Vec::new();
    for key in object.own_keys(cx)? {
        if key.as_symbol().is_none() && cx.scope(|cx| object.has_enumerable_property(cx, key))? {
            names.push(key);
        }
    }
    Ok(names)
}

struct Serializer<'a> {
    writer: Writer,
    replacer: Option<Object>,
    /// The only keys to write, if the caller listed them.
    names: Option<&'a [Key]>,
    /// The containers being written, outermost first, each with the key that led to it.
    ancestors: IndexMap<Identity, (Key, Object), RandomState>,
}

impl Serializer<'_> {
    /// What stands for a value once `toJSON` and the replacer have had their say, if anything does.
    ///
    /// <https://tc39.es/ecma262/#sec-serializejsonproperty>
    fn resolve(
        &self,
        cx: &mut Context,
        holder: Local,
        key: Key,
        mut value: Local,
    ) -> Result<Option<Local>> {
        if (value.is_object() || value.as_bigint().is_some())
            && let Some(convert) = value.get(cx, name!("toJSON"))?.as_callable(cx)
        {
            value = cx.call(convert, value, &[key.to_value(cx)])?;
        }
        if let Some(replacer) = self.replacer {
            value = cx.call(replacer, holder, &[key.to_value(cx), value])?;
        }
        if value.is_object() {
            value = unbox(cx, value)?;
        }
        if value.as_bigint().is_some() {
            return Err(cx.type_error("Do not know how to serialize a BigInt"));
        }
        let has_no_text = value.as_symbol().is_some() || value.as_callable(cx).is_some();
        Ok(value.defined().filter(|_| !has_no_text))
    }

    fn resolve_member(&self, cx: &mut Context, holder: Object, key: Key) -> Result<Option<Local>> {
        let value = holder.get(cx, key)?;
        self.resolve(cx, holder.into(), key, value)
    }

    fn write(&mut self, cx: &mut Context, key: Key, value: Local) -> Result<()> {
        let Some(object) = value.as_object() else {
            return self.writer.primitive(cx, value.inside(cx));
        };
        if value.as_stateful::<RawJson>(cx).is_some() {
            let raw = object.get(cx, name!("rawJSON"))?.to_string(cx)?;
            self.writer.text.push_text(raw.text(cx));
            return Ok(());
        }
        let is_ancestor = |object: ObjectRef<'_>| {
            object
                .known_identity(cx.heap())
                .is_some_and(|known| self.ancestors.contains_key(&known))
        };
        if is_ancestor(object.inside(cx)) {
            return Err(self.circular(cx, key, object));
        } else if self.replacer.is_none()
            && self.names.is_none()
            && self.writer.try_plain(cx, object.inside(cx), &is_ancestor)?
        {
            return Ok(());
        }
        cx.check_stack()?;
        self.ancestors.insert(object.identity(cx), (key, object));
        match object.is_array(cx)? {
            true => self.write_array(cx, object)?,
            false => self.write_object(cx, object)?,
        }
        self.ancestors.pop();
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-serializejsonarray>
    fn write_array(&mut self, cx: &mut Context, array: Object) -> Result<()> {
        let length = array.length_of_array_like(cx)?;
        self.writer.open(b'[');
        cx.for_each_index(0..length, |cx, index| {
            let key = index.to_key(cx);
            let value = self.resolve_member(cx, array, key)?;
            self.writer.begin_member(cx, index == 0)?;
            self.write(cx, key, value.unwrap_or(Local::NULL))
        })?;
        self.writer.close(b']', length == 0);
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-serializejsonobject>
    fn write_object(&mut self, cx: &mut Context, object: Object) -> Result<()> {
        let own_names = if self.names.is_none() { enumerable_names(cx, object)? } else { vec![] };
        let mut is_empty = true;
        self.writer.open(b'{');
        for &key in self.names.unwrap_or(&own_names) {
            cx.scope(|cx| {
                let Some(value) = self.resolve_member(cx, object, key)? else { return Ok(()) };
                let name = key.to_value(cx).inside(cx);
                self.writer.begin_property(cx, std::mem::take(&mut is_empty), name)?;
                self.write(cx, key, value)
            })?;
        }
        self.writer.close(b'}', is_empty);
        Ok(())
    }

    /// Shows the path from an ancestor back to itself, leaving out the middle of a long one.
    #[cold]
    fn circular(&self, cx: &Context, closing_key: Key, ancestor: Object) -> Throw {
        let step = |key: Key| match key.as_index() {
            Some(index) => format!("index {index}"),
            None => format!("property '{}'", key.describe(cx)),
        };
        let described = |object: Object| {
            let class = object.inside(cx).read_data(cx.heap(), name!("constructor").inside(cx));
            let name = class.and_then(|class| cx.name_of(class.as_object()?));
            format!("object with constructor '{}'", name.as_deref().unwrap_or("Object"))
        };
        let mut message = String::from("Converting circular structure to JSON");
        let _ = write!(message, "\n    --> starting at {}", described(ancestor));
        let path = self.ancestors.values().skip_while(|(_, object)| !object.is(cx, ancestor));
        let path: Vec<_> = path.skip(1).collect();
        for (position, &&(key, object)) in path.iter().enumerate() {
            if position < 2 || position == path.len() - 1 {
                let _ = write!(message, "\n    |     {} -> {}", step(key), described(object));
            } else if position == 2 {
                message.push_str("\n    |     ...");
            }
        }
        cx.type_error(format!("{message}\n    --- {} closes the circle", step(closing_key)))
    }
}
