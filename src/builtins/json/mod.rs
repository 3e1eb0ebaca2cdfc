//! `JSON`: <https://tc39.es/ecma262/#sec-json-object>

mod fault;
mod parse;
mod revive;
mod scan;
mod stringify;
mod writer;

pub use fault::latest_fault;
pub use parse::parse_text;

use crate::heap::Class;
use crate::runtime::*;

pub static JSON: Intrinsic = Intrinsic::object(&[
    method("parse", 2, parse),
    method("stringify", 3, stringify::stringify),
    method("rawJSON", 1, raw_json),
    method("isRawJSON", 1, |cx, args| {
        Ok(args.get(cx, 0).as_stateful::<RawJson>(cx).is_some().into())
    }),
    to_string_tag("JSON"),
]);

/// <https://tc39.es/ecma262/#sec-json.parse>
fn parse(cx: &mut Context, args: Args) -> Result<Local> {
    let source = args.get(cx, 0).to_string(cx)?;
    cx.reserve(source.length(cx))?;
    match args.get(cx, 1).as_callable(cx) {
        Some(reviver) => revive::parse_and_revive(cx, source, reviver),
        None => parse_text(cx, source.text(cx)),
    }
}

/// Marks a frozen object whose one property is the text of a primitive.
struct RawJson;

impl State for RawJson {
    const NAME: &'static str = "RawJSON";
}

/// <https://tc39.es/ecma262/#sec-json.rawjson>
fn raw_json(cx: &mut Context, args: Args) -> Result<Local> {
    let source = args.get(cx, 0).to_string(cx)?;
    let (heap, text) = (cx.heap(), source.text(cx));
    let mut ends = text.units().take(1).chain(text.units().next_back());
    if text.is_empty() || ends.any(scan::is_space) || parse_text(cx, text)?.is_object() {
        return Err(cx.syntax_error("Invalid value for JSON.rawJSON"));
    }
    let root = heap.root_shape(None, Class::Stateful);
    let shape = root.with_property(heap, name!("rawJSON").inside(cx), Attributes::PLAIN);
    let raw = heap.new_stateful(shape, RawJson, [], [source.inside(cx).into()]);
    raw.restrict(heap, Integrity::Frozen);
    Ok(cx.root(raw).into())
}
