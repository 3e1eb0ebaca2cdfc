//! What a line of a stack trace calls its function and its receiver. None of this runs a script.

use super::CallSite;
use crate::bytecode::{Function, FunctionKind};
use crate::heap::{Core, ObjectRef, PropertyKey, Value, WellKnown};
use crate::runtime::{Context, name};

/// How much of the source before a function is read for its name.
const MAX_TARGET_LENGTH: usize = 200;
/// How many of a receiver's own and inherited properties are searched for its method.
const MAX_SEARCHED_KEYS: usize = 1000;

fn is_word_part(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

pub(super) fn is_identifier(name: &str) -> bool {
    name.chars().all(is_word_part) && !name.starts_with(|first: char| first.is_ascii_digit())
}

/// The name that a function's source gives it.
pub(super) fn written_name(function: &Function) -> Option<String> {
    let (source, start) = (&function.source, function.location.start as usize);
    if source.origin.is_some() && (function.kind == FunctionKind::Eval || is_dynamic(function)) {
        return Some("eval".into());
    } else if !function.name.is_empty() {
        return Some(function.name.to_string());
    }
    let window = source.text.floor_char_boundary(start.saturating_sub(MAX_TARGET_LENGTH))..start;
    let target = source.text.get(window).and_then(assigned_member);
    target.or_else(|| source.origin.as_ref().map(|_| "eval".into()))
}

/// Whether `Function` or one of its relatives made this.
fn is_dynamic(function: &Function) -> bool {
    function.source.origin.is_some()
        && function.location.start == 0
        && function.name.as_text() == "anonymous"
}

/// The `shop.open` of text that ends in `shop.open =`, without any `this` or `prototype`.
fn assigned_member(before: &str) -> Option<String> {
    let mut rest = before.trim_end().strip_suffix('=')?.trim_end();
    let mut parts = Vec::new();
    loop {
        if let Some(inner) = rest.strip_suffix(']') {
            let key;
            (rest, key) = inner.rsplit_once('[')?;
            match key.strip_prefix(['"', '\'']).and_then(|it| it.strip_suffix(['"', '\''])) {
                Some(text) => parts.push(text),
                None if key.parse::<u32>().is_ok() => {}
                None => parts.push("<computed>"),
            }
            continue;
        }
        let start = rest.trim_end_matches(is_word_part);
        parts.push(&rest[start.len()..]);
        match start.strip_suffix('.') {
            Some(object) => rest = object.trim_end(),
            None => break,
        }
    }
    parts.retain(|part| !matches!(*part, "" | "this" | "prototype"));
    parts.reverse();
    Some(parts.join(".")).filter(|name| !name.is_empty())
}

/// Fills in what the values of a call tell.
pub(super) fn name_call<'a>(
    cx: &'a Context,
    site: &mut CallSite,
    callee: Value<'a>,
    this: Value<'a>,
) {
    let Some(callee) = callee.as_object() else { return };
    let function = site.frame.as_ref().map(|frame| &*frame.function);
    if let Some(name) = cx.name_of(callee).filter(|_| !function.is_some_and(is_dynamic)) {
        site.function_name = Some(name);
    }
    let realm = callee.function_realm().unwrap_or(cx.heap().realm());
    let is_global = this == realm.core(cx.heap(), Core::Global).into();
    let is_eval = function.is_some_and(|function| function.kind == FunctionKind::Eval);
    if site.is_construction || this.is_nullish() || is_global || is_eval {
        return;
    }
    site.type_name = Some(type_name(cx, this));
    site.method_name = match this.as_object().filter(|_| function.is_some()) {
        Some(receiver) => method_name(cx, receiver, callee, site.function_name.as_deref()),
        None => site.function_name.clone().filter(|_| function.is_none()),
    };
}

fn type_name<'a>(cx: &'a Context, this: Value<'a>) -> String {
    let heap = cx.heap();
    let Some(object) = this.as_object() else {
        return match this.type_of().text.split_at(1) {
            ("b", "igint") => "BigInt".into(),
            (first, rest) => first.to_uppercase() + rest,
        };
    };
    if object.is_proxy() {
        return "Proxy".into();
    } else if object.is_callable() {
        return cx.name_of(object).unwrap_or_else(|| "Function".into());
    }
    let class = object.read_data(heap, heap.static_key(name!("constructor")));
    let class = class.and_then(Value::as_object).and_then(|class| cx.name_of(class));
    let tag = || {
        let tag = object.read_data(heap, heap.symbol_key(WellKnown::ToStringTag))?.as_string()?;
        Some(cx.excerpt(Some(tag.text(heap))))
    };
    class.filter(|name| name != "Object").or_else(tag).unwrap_or_else(|| "Object".into())
}

/// The function's own name if the receiver has it under that, or else the only key that holds it.
fn method_name<'a>(
    cx: &'a Context,
    receiver: ObjectRef<'a>,
    callee: ObjectRef<'a>,
    own_name: Option<&str>,
) -> Option<String> {
    let heap = cx.heap();
    let holds_callee = |holder: ObjectRef<'a>, key: PropertyKey<'a>| {
        holder.get_own(heap, key).is_some_and(|own| match own.value.as_accessor() {
            Some(pair) => pair.getter == callee.into() || pair.setter == callee.into(),
            None => own.value == callee.into(),
        })
    };
    let chain =
        || receiver.chain(heap).take_while(|link| link.is_ordinary()).take(MAX_SEARCHED_KEYS);
    if let Some(name) = own_name {
        let name = name.strip_prefix("get ").or(name.strip_prefix("set ")).unwrap_or(name);
        if chain().any(|link| holds_callee(link, heap.key_for_str(name))) {
            return Some(name.into());
        }
    }
    let keys =
        chain().flat_map(|link| link.shape().properties().map(move |(_, key, _)| (link, key)));
    let mut matches = keys.take(MAX_SEARCHED_KEYS).filter(|&(link, key)| holds_callee(link, key));
    let (_, key) = matches.next()?;
    let name = key.as_string().filter(|_| matches.all(|(_, other)| other == key))?;
    Some(cx.excerpt(Some(name.text(heap))))
}
