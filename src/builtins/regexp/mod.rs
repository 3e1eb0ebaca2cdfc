//! `RegExp`: <https://tc39.es/ecma262/#sec-regexp-regular-expression-objects>
//!
//! The methods are defined in terms of `exec` and the flags' getters, which scripts may replace.
//! Each has a general form that calls those, and a direct one for a regexp that is untouched.

mod direct;
mod escape;
mod exec;
mod iterator;
mod legacy;
mod matching;
mod realm;
mod replace;
mod split;

pub(super) use direct::Direct;
pub(super) use matching::match_globally;
pub(super) use replace::replace_directly;

use crate::regexp::Flags;
use crate::runtime::*;

pub static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "RegExp",
    2,
    construct,
    Some(&PROTOTYPE),
    &[method("escape", 1, escape::escape), species()],
)
.with(&[legacy::STATICS]);

pub static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &CONSTRUCTOR),
    intrinsic("exec", &exec::EXEC),
    getter("dotAll", |cx, args| flag(cx, args, Flags::DOT_ALL)),
    getter("flags", flags),
    getter("global", |cx, args| flag(cx, args, Flags::GLOBAL)),
    getter("hasIndices", |cx, args| flag(cx, args, Flags::HAS_INDICES)),
    getter("ignoreCase", |cx, args| flag(cx, args, Flags::IGNORE_CASE)),
    getter("multiline", |cx, args| flag(cx, args, Flags::MULTILINE)),
    getter("source", source),
    getter("sticky", |cx, args| flag(cx, args, Flags::STICKY)),
    getter("unicode", |cx, args| flag(cx, args, Flags::UNICODE)),
    method("compile", 2, compile),
    method("toString", 0, to_string),
    method("test", 1, exec::test),
    getter("unicodeSets", |cx, args| flag(cx, args, Flags::UNICODE_SETS)),
    symbol_method(WellKnown::Match, 1, matching::find_matches),
    symbol_method(WellKnown::MatchAll, 1, iterator::match_all),
    symbol_method(WellKnown::Replace, 2, replace::replace),
    symbol_method(WellKnown::Search, 1, matching::search),
    symbol_method(WellKnown::Split, 2, split::split),
])
.once_filled(realm::remember_originals);

/// Each flag's property, letter and bit, in the order that `flags` reads them.
static FLAG_PROPERTIES: [(&crate::heap::StaticName, u8, Flags); 8] = [
    (name!("hasIndices"), b'd', Flags::HAS_INDICES),
    (name!("global"), b'g', Flags::GLOBAL),
    (name!("ignoreCase"), b'i', Flags::IGNORE_CASE),
    (name!("multiline"), b'm', Flags::MULTILINE),
    (name!("dotAll"), b's', Flags::DOT_ALL),
    (name!("unicode"), b'u', Flags::UNICODE),
    (name!("unicodeSets"), b'v', Flags::UNICODE_SETS),
    (name!("sticky"), b'y', Flags::STICKY),
];

/// <https://tc39.es/ecma262/#sec-regexp-pattern-flags>
fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    let (mut source, mut letters) = (args.get(cx, 0), args.get(cx, 1).defined());
    let model = source.is_regexp(cx)?.then_some(source);
    if let (Some(model), None, None) = (model, letters, args.new_target())
        && model.get(cx, name!("constructor"))?.same_value(cx, args.callee(cx))
    {
        return Ok(model);
    }
    if let Some(regexp) = source.as_stateful::<RegExp>(cx) {
        source = regexp.field(cx, RegExp::SOURCE);
        letters = letters.or(Some(own_letters(cx, regexp)?.into()));
    } else if let Some(model) = model {
        source = model.get(cx, name!("source"))?;
        letters = Some(letters.map_or_else(|| model.get(cx, name!("flags")), Ok)?);
    }
    let subclass = args.new_target().filter(|&target| !cx.is_intrinsic(target, &CONSTRUCTOR));
    let prototype =
        subclass.map(|class| class.prototype_for_instance(cx, &PROTOTYPE)).transpose()?;
    let source = string_or_empty(cx, source)?;
    let letters = string_or_empty(cx, letters.unwrap_or(Local::UNDEFINED))?;
    match prototype {
        Some(prototype) => cx.new_regexp_inheriting(prototype, source, letters),
        None => cx.new_regexp(source, letters),
    }
    .map(Local::from)
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype.compile>
fn compile(cx: &mut Context, args: Args) -> Result<Local> {
    let regexp = args.this_stateful::<RegExp>(cx)?;
    if !cx.is_intrinsic(regexp.field(cx, RegExp::MAKER), &CONSTRUCTOR) {
        return Err(cx.type_error("Cannot compile a RegExp of a subclass or of another realm"));
    }
    let (source, letters) = (args.get(cx, 0), args.get(cx, 1));
    let (source, letters) = match source.as_stateful::<RegExp>(cx) {
        Some(_) if !letters.is_undefined() => {
            return Err(cx.type_error("Cannot supply flags when compiling one RegExp from another"));
        }
        Some(model) => (own_source(cx, model), own_letters(cx, model)?),
        None => (string_or_empty(cx, source)?, string_or_empty(cx, letters)?),
    };
    cx.recompile_regexp(regexp, source, letters)?;
    exec::set_last_index(cx, regexp, 0)?;
    Ok(regexp.into())
}

/// A pattern or its flags, for which `undefined` stands for nothing.
pub(super) fn string_or_empty(cx: &mut Context, value: Local) -> Result<JsString> {
    if value.is_undefined() { Ok(cx.static_string(name!(""))) } else { value.to_string(cx) }
}

fn own_source(cx: &Context, regexp: Object) -> JsString {
    regexp.field(cx, RegExp::SOURCE).as_string().expect("a regexp's source is a string")
}

fn own_letters(cx: &Context, regexp: Object) -> Result<JsString> {
    cx.new_string(RegExp::flags(cx, regexp).to_string())
}

/// A RegExp object as a literal would spell it. This never runs a script.
pub fn to_literal(cx: &mut Context, regexp: Object) -> Result<JsString> {
    let source = escape::escape_pattern(cx, own_source(cx, regexp))?;
    between_slashes(cx, source, own_letters(cx, regexp)?)
}

fn between_slashes(cx: &Context, source: JsString, letters: JsString) -> Result<JsString> {
    let slash = cx.static_string(name!("/"));
    [source, slash, letters].into_iter().try_fold(slash, |text, part| cx.concatenate(text, part))
}

/// `this`, for a method that works on any object.
#[inline]
fn this_object(cx: &Context, args: Args) -> Result<Object> {
    args.this(cx).as_object().ok_or_else(|| args.incompatible_receiver(cx, RegExp::NAME))
}

/// `this` for a getter, or none for the prototype, on which the getters have defaults.
fn this_unless_prototype(cx: &Context, args: Args) -> Result<Option<Object>> {
    match args.this(cx).as_stateful::<RegExp>(cx) {
        None if !cx.is_intrinsic(args.this(cx), &PROTOTYPE) => {
            Err(args.incompatible_receiver(cx, RegExp::NAME))
        }
        regexp => Ok(regexp),
    }
}

/// <https://tc39.es/ecma262/#sec-regexphasflag>
fn flag(cx: &Context, args: Args, flag: Flags) -> Result<Local> {
    let flags = this_unless_prototype(cx, args)?.map(|regexp| RegExp::flags(cx, regexp));
    Ok(flags.map_or(Local::UNDEFINED, |flags| flags.contains(flag).into()))
}

/// <https://tc39.es/ecma262/#sec-get-regexp.prototype.flags>
fn flags(cx: &mut Context, args: Args) -> Result<Local> {
    let regexp = this_object(cx, args)?;
    if realm::is_untouched(cx, regexp) {
        return Ok(own_letters(cx, regexp)?.into());
    }
    let mut flags = Flags::empty();
    for &(name, _, flag) in &FLAG_PROPERTIES {
        flags.set(flag, regexp.get(cx, name)?.to_boolean(cx));
    }
    Ok(cx.new_string(flags.to_string())?.into())
}

/// The flags whose letters are in an object's `flags` property.
pub(super) fn read_flags(cx: &mut Context, regexp: Object) -> Result<Flags> {
    if realm::is_untouched(cx, regexp) {
        return Ok(RegExp::flags(cx, regexp));
    }
    read_letters(cx, regexp).map(|(_, flags)| flags)
}

/// An object's `flags` property, and the flags whose letters are in it.
fn read_letters(cx: &mut Context, regexp: Object) -> Result<(JsString, Flags)> {
    let letters = regexp.get(cx, name!("flags"))?.to_string(cx)?;
    cx.work(letters.length(cx))?;
    let has = |letter: u8| letters.text(cx).units().any(|unit| unit == u16::from(letter));
    let present = FLAG_PROPERTIES.iter().filter(|(_, letter, _)| has(*letter));
    Ok((letters, present.map(|&(_, _, flag)| flag).collect()))
}

/// <https://tc39.es/ecma262/#sec-get-regexp.prototype.source>
fn source(cx: &mut Context, args: Args) -> Result<Local> {
    let source = match this_unless_prototype(cx, args)? {
        Some(regexp) => own_source(cx, regexp),
        None => cx.static_string(name!("")),
    };
    Ok(escape::escape_pattern(cx, source)?.into())
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype.tostring>
fn to_string(cx: &mut Context, args: Args) -> Result<Local> {
    let regexp = this_object(cx, args)?;
    let source = regexp.get(cx, name!("source"))?.to_string(cx)?;
    let letters = regexp.get(cx, name!("flags"))?.to_string(cx)?;
    Ok(between_slashes(cx, source, letters)?.into())
}
