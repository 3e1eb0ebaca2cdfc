//! Completing names for a REPL. It follows only plain data, so no getter or trap runs.

use super::preview::prototypes;
use crate::heap::{Heap, ObjectRef, PropertyKey, Value};

/// The names that may follow `path`, which is a global variable and then its properties. With no
/// path they are the global variables. They are sorted, and all start with `prefix`.
pub fn complete(heap: &Heap<'_>, path: &[&str], prefix: &str) -> Vec<String> {
    let realm = heap.realm();
    let keys = match path.split_first() {
        None => [realm.lexical_names(heap), keys_of(heap, realm.global(heap))].concat(),
        Some((variable, properties)) => {
            let object = follow(heap, variable, properties).and_then(|it| holder(heap, it));
            object.map(|object| keys_of(heap, object)).unwrap_or_default()
        }
    };
    let names = keys.into_iter().filter_map(|key| Some(key.as_string()?.text(heap).to_string()));
    let mut names: Vec<_> = names.filter(|name| name.starts_with(prefix)).collect();
    names.sort_unstable();
    names.dedup();
    names
}

fn follow<'gc>(heap: &Heap<'gc>, variable: &str, properties: &[&str]) -> Option<Value<'gc>> {
    let (realm, variable) = (heap.realm(), heap.key_for_str(variable));
    let start = match realm.lexical(variable) {
        Some(lexical) => lexical.cell.get().present()?,
        None => realm.global(heap).read_data(heap, variable)?,
    };
    let read = |value, name: &&str| holder(heap, value)?.read_data(heap, heap.key_for_str(name));
    properties.iter().try_fold(start, read)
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
