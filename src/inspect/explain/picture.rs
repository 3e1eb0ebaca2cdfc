//! The objects that are in view at one step, with their fields and prototypes.

use super::Pool;
use super::lookup::Lookup;
use crate::bytecode::dump::{json_array, or_null, quote};
use crate::heap::{Class, Collection, ObjectRef, PropertyKey, Value, WellKnown};
use crate::inspect::numbering::Numbering;
use crate::inspect::preview::{key_name, label, preview, prototypes, through_cell};
use crate::name;
use crate::runtime::{Context, Object};
use indexmap::IndexSet;

/// The most objects that a step shows, besides their prototypes.
const MOST_OBJECTS: usize = 6;
const MOST_PROTOTYPES: usize = 5;
const MOST_FIELDS: usize = 8;
/// How many slots are searched for those fields.
const MOST_SLOTS: usize = 64;

pub struct Picture {
    numbering: Numbering,
    /// The objects that this step has named. Their handles last until the observer returns.
    in_view: Vec<Object>,
}

impl Picture {
    pub fn new(numbering: Numbering) -> Self {
        Self { numbering, in_view: Vec::new() }
    }

    /// Adds a value to the pool, and brings it into view if it is an object.
    pub fn value<'a>(&mut self, cx: &'a Context, pool: &mut Pool, value: Value<'a>) -> usize {
        let object = drawable(cx, value).filter(|&object| {
            self.in_view.len() < MOST_OBJECTS
                && !self.in_view.iter().any(|known| known.inside(cx) == object)
        });
        self.in_view.extend(cx.root(object));
        self.add_value(cx, pool, preview(cx.heap(), value), value)
    }

    /// Adds the objects in view and those of a lookup to the pool, and clears the view.
    pub fn draw<'a>(
        &mut self,
        cx: &'a Context,
        pool: &mut Pool,
        lookup: Option<&Lookup<'a>>,
    ) -> usize {
        // The view grows meanwhile, with the objects that fields refer to.
        let mut next = 0;
        while let Some(object) = self.in_view.get(next).map(|object| object.inside(cx)) {
            for (_, value) in fields(cx, object, None) {
                self.value(cx, pool, value);
            }
            next += 1;
        }
        let mut objects = lookup.map_or(Vec::new(), |lookup| lookup.path.clone());
        for object in std::mem::take(&mut self.in_view) {
            let object = object.inside(cx);
            // What all functions inherit says nothing about a class.
            let is_telling = |it: &ObjectRef<'a>| !object.is_callable() || it.closure().is_some();
            objects.push(object);
            objects.extend(prototypes(object).take(MOST_PROTOTYPES).take_while(is_telling));
        }
        let mut drawn = IndexSet::new();
        let mut entries = Vec::new();
        for object in objects {
            if drawn.insert(self.numbering.of(cx, object)) {
                let holds_key = |it: &&Lookup<'a>| it.is_found && it.path.last() == Some(&object);
                let sought = lookup.filter(holds_key).map(|lookup| lookup.key);
                entries.push(self.add_object(cx, pool, object, sought));
            }
        }
        pool.add(json_array(entries))
    }

    pub fn add_lookup<'a>(
        &mut self,
        cx: &'a Context,
        pool: &mut Pool,
        lookup: &Lookup<'a>,
    ) -> usize {
        let path = json_array(lookup.path.iter().map(|&object| self.numbering.of(cx, object)));
        let (key, is_found) = (quote(&key_name(cx.heap(), lookup.key)), lookup.is_found);
        pool.add(format!(r#"{{"key":{key},"path":{path},"isFound":{is_found}}}"#))
    }

    fn add_value<'a>(
        &mut self,
        cx: &'a Context,
        pool: &mut Pool,
        text: String,
        value: Value<'a>,
    ) -> usize {
        let object = or_null(drawable(cx, value).map(|object| self.numbering.of(cx, object)));
        pool.add(format!(r#"{{"text":{},"object":{object}}}"#, quote(&text)))
    }

    fn add_object<'a>(
        &mut self,
        cx: &'a Context,
        pool: &mut Pool,
        object: ObjectRef<'a>,
        sought: Option<PropertyKey<'a>>,
    ) -> usize {
        let title = match label(cx.heap(), object.into()) {
            plain if plain == "{…}" => "Object".into(),
            title => title,
        };
        let mut all = fields(cx, object, sought);
        let has_more = all.len() > MOST_FIELDS;
        all.truncate(MOST_FIELDS);
        let fields = json_array(all.into_iter().map(|(name, value)| {
            format!(
                "[{},{}]",
                quote(&name),
                self.add_value(cx, pool, label(cx.heap(), value), value)
            )
        }));
        let (id, title) = (self.numbering.of(cx, object), quote(&title));
        let prototype = or_null(prototypes(object).next().map(|it| self.numbering.of(cx, it)));
        let identity = format!(r#""id":{id},"title":{title},"prototype":{prototype}"#);
        pool.add(format!(r#"{{{identity},"fields":{fields},"hasMore":{has_more}}}"#))
    }
}

/// Functions and the global object are everywhere, and would crowd out all else. A function is drawn
/// only if a script has given it members.
fn drawable<'a>(cx: &'a Context, value: Value<'a>) -> Option<ObjectRef<'a>> {
    let object = through_cell(value).as_object()?;
    let is_drawn = match object.is_callable() {
        true => object.closure().is_some() && !fields(cx, object, None).is_empty(),
        false => object.class() != Class::Global,
    };
    is_drawn.then_some(object)
}

/// One more than is shown, if there are that many. The methods of builtins are left out, and what every
/// function or prototype has, unless that is the property being sought.
fn fields<'a>(
    cx: &'a Context,
    object: ObjectRef<'a>,
    sought: Option<PropertyKey<'a>>,
) -> Vec<(String, Value<'a>)> {
    let heap = cx.heap();
    let is_builtin = |value: Value<'a>| {
        let function = value.as_accessor().map_or(value, |accessor| accessor.getter);
        function.as_object().is_some_and(|function| function.native().is_some())
    };
    let usual = match object.is_callable() {
        true => &[
            name!("length"),
            name!("name"),
            name!("prototype"),
            name!("arguments"),
            name!("caller"),
        ][..],
        false => &[name!("constructor")],
    };
    // The title has the tag already.
    let tag = heap.symbol_key(WellKnown::ToStringTag);
    let is_usual = |key| key == tag || usual.iter().any(|&name| heap.static_key(name) == key);
    let elements = object.dense_values().take(MOST_SLOTS).enumerate();
    let elements = elements.filter_map(|(index, it)| Some((index.to_string(), it.present()?)));
    let named = object.shape().properties().take(MOST_SLOTS).filter_map(|(slot, key, _)| {
        let value = object.slot_value(slot);
        (!is_usual(key) && !is_builtin(value)).then(|| (key_name(heap, key), value))
    });
    let all = contents(cx, object).into_iter().chain(elements).chain(named);
    let mut all: Vec<_> = all.take(MOST_FIELDS + 1).collect();
    if let Some((key, property)) = sought.and_then(|key| Some((key, object.get_own(heap, key)?))) {
        let name = key_name(heap, key);
        if !all.iter().take(MOST_FIELDS).any(|(shown, _)| *shown == name) {
            all.insert(0, (name, property.value));
        }
    }
    all
}

/// What a builtin's object keeps outside its properties.
fn contents<'a>(cx: &'a Context, object: ObjectRef<'a>) -> Vec<(String, Value<'a>)> {
    let heap = cx.heap();
    if let Some(table) = object.payload::<Collection<'a>>() {
        let name =
            |key| if table.is_set { "has".into() } else { format!("{} ⇒", label(heap, key)) };
        return table.entries().take(MOST_FIELDS + 1).map(|(key, it)| (name(key), it)).collect();
    } else if object.class() == Class::TypedArray {
        let element = |index: usize| {
            let key = PropertyKey::from_primitive(Value::int(index as i32), heap)?;
            Some((index.to_string(), object.get_own(heap, key)?.value))
        };
        return (0..=MOST_FIELDS).map_while(element).collect();
    }
    let Some(promise) = cx.root(object).local().as_promise(cx) else { return Vec::new() };
    vec![match promise.outcome(cx) {
        Some(Ok(value)) => ("fulfilled".into(), value.inside(cx)),
        Some(Err(reason)) => ("rejected".into(), reason.inside(cx)),
        None => ("state".into(), heap.new_str("pending").into()),
    }]
}
