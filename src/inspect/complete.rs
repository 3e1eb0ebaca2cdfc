//! Completing names for a REPL. It follows only plain data, so no getter or trap runs.

use super::preview::prototypes;
use crate::heap::{Heap, ObjectRef, PropertyKey, Value};

/// The names that may follow `path`, which is a global variable and then its properties. With no
/// path they are the global variables. They are sorted, and all start with `prefix`.
pub fn complete(heap: &Heap<'_>, path: &[&str], prefix: &str) -> Vec<String> {
    let realm = heap.realm();
    let Some((variable, properties)) = path.split_first() else {
        return names(
            heap,
            [realm.lexical_names(heap), keys_of(heap, realm.global(heap))].concat(),
            prefix,
        );
    };
    let variable = heap.key_for_str(variable);
    let start = match realm.lexical(variable) {
        Some(lexical) => lexical.cell.get().present(),
        None => realm.global(heap).read_data(heap, variable),
    };
    start.map(|start| members(heap, start, properties, prefix)).unwrap_or_default()
}

/// The same for a path that starts from a value.
pub fn members<'gc>(
    heap: &Heap<'gc>,
    start: Value<'gc>,
    path: &[&str],
    prefix: &str,
) -> Vec<String> {
    let read = |value, name: &&str| holder(heap, value)?.read_data(heap, heap.key_for_str(name));
    let object = path.iter().try_fold(start, read).and_then(|value| holder(heap, value));
    names(heap, object.map(|object| keys_of(heap, object)).unwrap_or_default(), prefix)
}

fn names<'gc>(heap: &Heap<'gc>, keys: Vec<PropertyKey<'gc>>, prefix: &str) -> Vec<String> {
    let names = keys.into_iter().filter_map(|key| Some(key.as_string()?.text(heap).to_string()));
    let mut names: Vec<_> = names.filter(|name| name.starts_with(prefix)).collect();
    names.sort_unstable();
    names.dedup();
    names
}

/// The object where a search for a value's properties starts.
fn holder<'gc>(heap: &Heap<'gc>, value: Value<'gc>) -> Option<ObjectRef<'gc>> {
    value.as_object().or_else(|| heap.realm().prototype_of_primitive(heap, value))
}

/// Without elements, which cannot follow a dot.
fn keys_of<'gc>(heap: &Heap<'gc>, object: ObjectRef<'gc>) -> Vec<PropertyKey<'gc>> {
    let chain = std::iter::once(object).chain(prototypes(object)).filter(|it| !it.is_proxy());
    let keys = chain.flat_map(|holder| {
        holder.materialize(heap);
        let length = holder.array_length().map(|_| heap.length_key());
        holder.shape().properties().map(|(_, key, _)| key).chain(length)
    });
    keys.collect()
}
