//! How an object lies in memory, and where its methods come from.

use super::preview::{key_name, label, preview, prototypes};
use super::table::align;
use crate::heap::{
    Attributes, Core, Heap, ObjectData, ObjectFlags, ObjectRef, PropertyKey, Shape, Value,
};
use crate::name;
use indexmap::IndexMap;

/// The most entries that each section lists.
const MOST_ENTRIES: usize = 100;

/// The header, fields, shape chain, prototype chain and dispatch table of an object.
pub fn layout<'gc>(heap: &Heap<'gc>, value: Value<'gc>) -> String {
    let title = preview(heap, value);
    let Some(object) = value.as_object() else {
        return format!("{title} is a primitive: it has no header, fields or prototype\n");
    };
    if object.is_proxy() {
        return "A proxy has no layout to show: its handler answers for every property\n".into();
    }
    std::iter::once(object).chain(prototypes(object)).for_each(|it| it.materialize(heap));
    let sections = [
        ("header", header(heap, object)),
        ("fields", fields(heap, object)),
        ("shape chain", shape_chain(heap, object.shape())),
        ("prototype chain", prototype_chain(heap, object)),
        ("dispatch table", dispatch_table(heap, object)),
    ];
    let sections = sections.into_iter().filter(|(_, body)| !body.is_empty());
    sections.fold(title + "\n", |text, (heading, body)| text + heading + "\n" + &body)
}

fn header<'gc>(heap: &Heap<'gc>, object: ObjectRef<'gc>) -> String {
    let shape = object.shape();
    let sharing = if shape.is_unique() { "unique" } else { "shared" };
    let closed = if shape.is_extensible() { "" } else { ", not extensible" };
    let prototype = label(heap, shape.prototype.into());
    let (used, capacity) = (shape.slot_count(), object.slot_capacity());
    let storage = if has_inline_slots(object) { "inline" } else { "stored apart" };
    let elements = match (object.dense_len(), object.has_flag(ObjectFlags::SPARSE)) {
        (0, false) => "none".into(),
        (count, false) => format!("{count} dense"),
        (count, true) => format!("{count} dense, and sparse ones among the fields"),
    };
    let rows = [
        (ObjectData::SHAPE_OFFSET, "shape", format!("{sharing}{closed}, inherits {prototype}")),
        (ObjectData::SLOTS_OFFSET, "slots", format!("{used} in use of {capacity}, {storage}")),
        (ObjectData::ELEMENTS_OFFSET, "elements", elements),
        (ObjectData::CLASS_OFFSET, "class tag", format!("{:?}", object.class())),
    ];
    align(&rows.map(|(offset, name, value)| [format!("+{offset}"), name.into(), value]), 1)
}

fn has_inline_slots(object: ObjectRef<'_>) -> bool {
    object.shape().slot_count() == 0 || object.slot_offset(0).is_some()
}

fn fields<'gc>(heap: &Heap<'gc>, object: ObjectRef<'gc>) -> String {
    let rows = object.shape().properties().map(|(slot, key, attributes)| {
        let offset = match object.slot_offset(slot) {
            Some(offset) => format!("+{offset}"),
            None => format!("slots+{}", slot as usize * size_of::<Value<'gc>>()),
        };
        let value = preview(heap, object.slot_value(slot));
        [slot.to_string(), offset, key_name(heap, key), value, peculiarities(key, attributes)]
    });
    table(["slot", "offset", "name", "value", ""], rows, 2)
}

/// How a property differs from one that was made by assignment.
fn peculiarities(key: PropertyKey<'_>, attributes: Attributes) -> String {
    if key.is_private() {
        return "private".into();
    }
    let words = [
        (Attributes::WRITABLE | Attributes::ACCESSOR, "read-only"),
        (Attributes::ENUMERABLE, "not enumerable"),
        (Attributes::CONFIGURABLE, "not configurable"),
    ];
    let lacking = words.into_iter().filter(|&(usual, _)| !attributes.intersects(usual));
    lacking.map(|(_, word)| word).collect::<Vec<_>>().join(", ")
}

/// The transitions that led from the constructor's empty object to this shape.
fn shape_chain<'gc>(heap: &Heap<'gc>, shape: Shape<'gc>) -> String {
    if shape.is_unique() {
        return "  none: this object has a shape to itself, which changes in place\n".into();
    }
    let chain: Vec<_> = std::iter::successors(Some(shape), |it| it.parent()).collect();
    let steps = chain.iter().rev().map(|shape| match (shape.parent(), shape.properties().last()) {
        (None, _) => format!("root of {}", label(heap, shape.prototype.into())),
        (Some(parent), Some((_, key, _))) if parent.slot_count() < shape.slot_count() => {
            format!("add {}", key_name(heap, key))
        }
        _ => "restrict".into(),
    });
    arrows(steps)
}

fn prototype_chain<'gc>(heap: &Heap<'gc>, object: ObjectRef<'gc>) -> String {
    let ends_in_null = !prototypes(object).any(|prototype| prototype.is_proxy());
    let names = prototypes(object).map(|prototype| label(heap, prototype.into()));
    arrows(names.chain(ends_in_null.then(|| "null".into())))
}

/// Each inherited method and accessor. As in a C++ table, a parent's entries come first, and one
/// that is overridden keeps its place.
fn dispatch_table<'gc>(heap: &Heap<'gc>, object: ObjectRef<'gc>) -> String {
    let base = heap.realm().core(heap, Core::ObjectPrototype);
    let constructor = heap.static_key(name!("constructor"));
    let chain: Vec<_> = std::iter::once(object).chain(prototypes(object)).collect();
    let mut entries = IndexMap::<_, Vec<_>>::new();
    for &holder in chain.iter().rev() {
        for (slot, key, _) in holder.shape().properties().filter(|it| it.1 != constructor) {
            let value = holder.slot_value(slot);
            let is_method = value.as_accessor().is_some()
                || value.as_object().is_some_and(|value| value.is_callable());
            if is_method || entries.contains_key(&key) {
                entries.entry(key).or_default().push((holder, value));
            }
        }
    }
    let owner = |holder: ObjectRef<'gc>| match holder == object {
        true => "this object".into(),
        false => label(heap, holder.into()).trim_end_matches(".prototype").to_owned(),
    };
    let rows = entries.iter().filter_map(|(&key, definitions)| {
        let (&(holder, value), earlier) = definitions.split_last()?;
        // Nearly every object has all of these, so they would only be noise.
        if holder == base && object != base {
            return None;
        }
        let is_function = value.as_object().is_some_and(|value| value.is_callable());
        let suffix = if is_function { "()".into() } else { format!(" {}", label(heap, value)) };
        let overridden: Vec<_> = earlier.iter().rev().map(|&(holder, _)| owner(holder)).collect();
        Some([key_name(heap, key) + &suffix, owner(holder), overridden.join(", ")])
    });
    table(["method", "from", "overrides"], rows, 0)
}

/// Empty if there are no rows.
fn table<const COLUMNS: usize>(
    headings: [&str; COLUMNS],
    mut rows: impl Iterator<Item = [String; COLUMNS]>,
    numeric: usize,
) -> String {
    let mut shown = vec![headings.map(String::from)];
    shown.extend(rows.by_ref().take(MOST_ENTRIES));
    let more = if rows.next().is_some() { "  …\n" } else { "" };
    if shown.len() == 1 { String::new() } else { align(&shown, numeric) + more }
}

fn arrows(mut steps: impl Iterator<Item = String>) -> String {
    let mut shown: Vec<_> = steps.by_ref().take(MOST_ENTRIES).collect();
    shown.extend(steps.next().map(|_| "…".into()));
    format!("  {}\n", shown.join(" → "))
}
