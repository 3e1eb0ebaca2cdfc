//! The objects that are in view at one step, with their fields and prototypes.

use super::Pool;
use crate::bytecode::dump::{json_array, or_null, quote};
use crate::heap::{Class, Heap, ObjectRef, Value};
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

#[derive(Default)]
pub struct Picture {
    /// An object's number is its position here. A new object may get that of one that has died.
    identities: IndexSet<crate::heap::Identity>,
    /// The objects that this step has named. Their handles last until the observer returns.
    in_view: Vec<Object>,
}

impl Picture {
    /// Adds a value to the pool, and brings it into view if it is an object.
    pub fn value<'a>(&mut self, cx: &'a Context, pool: &mut Pool, value: Value<'a>) -> usize {
        let object = drawable(value).filter(|&object| {
            self.in_view.len() < MOST_OBJECTS
                && !self.in_view.iter().any(|known| known.inside(cx) == object)
        });
        self.in_view.extend(cx.root(object));
        self.add_value(cx.heap(), pool, preview(cx.heap(), value), value)
    }

    /// Adds the objects in view to the pool, and clears the view for the next step.
    pub fn draw(&mut self, cx: &Context, pool: &mut Pool) -> usize {
        // The view grows meanwhile, with the objects that fields refer to.
        let mut next = 0;
        while let Some(object) = self.in_view.get(next).map(|object| object.inside(cx)) {
            for (_, value) in fields(cx.heap(), object) {
                self.value(cx, pool, value);
            }
            next += 1;
        }
        let mut objects = IndexSet::new();
        for object in std::mem::take(&mut self.in_view) {
            let object = object.inside(cx);
            for object in std::iter::once(object).chain(prototypes(object).take(MOST_PROTOTYPES)) {
                objects.insert(self.add_object(cx.heap(), pool, object));
            }
        }
        pool.add(json_array(objects))
    }

    fn number(&mut self, heap: &Heap<'_>, object: ObjectRef<'_>) -> usize {
        self.identities.insert_full(object.identity(heap)).0 + 1
    }

    fn add_value(
        &mut self,
        heap: &Heap<'_>,
        pool: &mut Pool,
        text: String,
        value: Value<'_>,
    ) -> usize {
        let object = or_null(drawable(value).map(|object| self.number(heap, object)));
        pool.add(format!(r#"{{"text":{},"object":{object}}}"#, quote(&text)))
    }

    fn add_object<'gc>(
        &mut self,
        heap: &Heap<'gc>,
        pool: &mut Pool,
        object: ObjectRef<'gc>,
    ) -> usize {
        let title = match label(heap, object.into()) {
            plain if plain == "{…}" => "Object".into(),
            title => title,
        };
        let mut all = fields(heap, object);
        let has_more = all.len() > MOST_FIELDS;
        all.truncate(MOST_FIELDS);
        let fields = json_array(all.into_iter().map(|(name, value)| {
            format!("[{},{}]", quote(&name), self.add_value(heap, pool, label(heap, value), value))
        }));
        let (id, title) = (self.number(heap, object), quote(&title));
        let prototype = or_null(prototypes(object).next().map(|it| self.number(heap, it)));
        let identity = format!(r#""id":{id},"title":{title},"prototype":{prototype}"#);
        pool.add(format!(r#"{{{identity},"fields":{fields},"hasMore":{has_more}}}"#))
    }
}

/// Functions and the global object are everywhere, and would crowd out all else.
fn drawable(value: Value<'_>) -> Option<ObjectRef<'_>> {
    let object = through_cell(value).as_object()?;
    (!object.is_callable() && object.class() != Class::Global).then_some(object)
}

/// One more than is shown, if there are that many. The methods of builtins are left out.
fn fields<'gc>(heap: &Heap<'gc>, object: ObjectRef<'gc>) -> Vec<(String, Value<'gc>)> {
    let is_builtin = |value: Value<'gc>| {
        let function = value.as_accessor().map_or(value, |accessor| accessor.getter);
        function.as_object().is_some_and(|function| function.native().is_some())
    };
    let constructor = heap.static_key(name!("constructor"));
    let elements = object.dense_values().take(MOST_SLOTS).enumerate();
    let elements = elements.filter_map(|(index, it)| Some((index.to_string(), it.present()?)));
    let named = object.shape().properties().take(MOST_SLOTS).filter_map(|(slot, key, _)| {
        let value = object.slot_value(slot);
        (key != constructor && !is_builtin(value)).then(|| (key_name(heap, key), value))
    });
    elements.chain(named).take(MOST_FIELDS + 1).collect()
}
