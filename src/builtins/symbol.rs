//! `Symbol`: <https://tc39.es/ecma262/#sec-symbol-objects>

use super::wrapper::this_primitive;
use crate::heap::SymbolKind;
use crate::runtime::*;

macro_rules! well_known {
    ($name:literal, $symbol:ident) => {
        computed($name, |heap, _| heap.well_known(WellKnown::$symbol).into())
            .attributes(Attributes::empty())
    };
}

pub static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "Symbol",
    0,
    construct,
    Some(&PROTOTYPE),
    &[
        method("for", 1, registered),
        method("keyFor", 1, key_for),
        well_known!("asyncIterator", AsyncIterator),
        well_known!("hasInstance", HasInstance),
        well_known!("isConcatSpreadable", IsConcatSpreadable),
        well_known!("iterator", Iterator),
        well_known!("match", Match),
        well_known!("matchAll", MatchAll),
        well_known!("replace", Replace),
        well_known!("search", Search),
        well_known!("species", Species),
        well_known!("split", Split),
        well_known!("toPrimitive", ToPrimitive),
        well_known!("toStringTag", ToStringTag),
        well_known!("unscopables", Unscopables),
        well_known!("dispose", Dispose),
        well_known!("asyncDispose", AsyncDispose),
    ],
);

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &CONSTRUCTOR),
    method("toString", 0, |cx, args| Ok(descriptive_string(cx, this_symbol(cx, args)?)?.into())),
    method("valueOf", 0, value_of),
    getter("description", |cx, args| Ok(description(cx, this_symbol(cx, args)?))),
    to_string_tag("Symbol"),
    symbol_method(WellKnown::ToPrimitive, 1, value_of).attributes(Attributes::CONFIGURABLE),
]);

/// <https://tc39.es/ecma262/#sec-symbol-description>
fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    if args.new_target().is_some() {
        return Err(cx.type_error("Symbol is not a constructor"));
    }
    let description = args.get(cx, 0).defined().map(|text| text.to_string(cx)).transpose()?;
    Ok(cx.new_symbol(description, SymbolKind::Unique).into())
}

/// <https://tc39.es/ecma262/#sec-symbol.for>
fn registered(cx: &mut Context, args: Args) -> Result<Local> {
    let key = args.get(cx, 0).to_string(cx)?;
    Ok(cx.root(cx.heap().registered_symbol(key.inside(cx))).into())
}

/// <https://tc39.es/ecma262/#sec-symbol.keyfor>
fn key_for(cx: &mut Context, args: Args) -> Result<Local> {
    let value = args.get(cx, 0);
    match value.as_symbol() {
        Some(symbol) if symbol.inside(cx).kind == SymbolKind::Registered => {
            Ok(description(cx, symbol))
        }
        Some(_) => Ok(Local::UNDEFINED),
        None => Err(cx.type_error(format!("{} is not a symbol", cx.describe(value)))),
    }
}

fn this_symbol(cx: &Context, args: Args) -> Result<Symbol> {
    this_primitive(cx, args, "Symbol", Local::as_symbol)
}

fn value_of(cx: &mut Context, args: Args) -> Result<Local> {
    Ok(this_symbol(cx, args)?.into())
}

fn description(cx: &Context, symbol: Symbol) -> Local {
    cx.root(symbol.inside(cx).description).map_or(Local::UNDEFINED, Local::from)
}

/// <https://tc39.es/ecma262/#sec-symboldescriptivestring>
pub fn descriptive_string(cx: &Context, symbol: Symbol) -> Result<JsString> {
    let mut text = cx.static_string(name!("Symbol("));
    if let Some(description) = description(cx, symbol).as_string() {
        text = cx.concatenate(text, description)?;
    }
    cx.concatenate(text, cx.static_string(name!(")")))
}
