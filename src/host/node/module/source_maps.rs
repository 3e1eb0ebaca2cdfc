//! `SourceMap`, and the functions of `node:module` that find maps and switch them on.

use crate::builtins::json;
use crate::bytecode::Source;
use crate::host::errors::{self, put_text};
use crate::host::loader::source_map::{self, Mapping, Point, SourceMap, Support};
use crate::runtime::*;

impl State for SourceMap {
    const NAME: &'static str = "SourceMap";

    fn owned_bytes(&self) -> usize {
        self.footprint()
    }
}

/// The field with the payload, as JSON.
const PAYLOAD: usize = 0;
const LINE_LENGTHS: usize = 1;

pub static CONSTRUCTOR: Intrinsic =
    Intrinsic::constructor("SourceMap", 1, construct, Some(&PROTOTYPE), &[]);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &CONSTRUCTOR),
    getter("payload", |cx, args| {
        let text = args.this_stateful::<SourceMap>(cx)?.field(cx, PAYLOAD).to_string(cx)?;
        json::parse_text(cx, text.text(cx))
    }),
    getter("lineLengths", |cx, args| {
        Ok(args.this_stateful::<SourceMap>(cx)?.field(cx, LINE_LENGTHS))
    }),
    method("findEntry", 2, find_entry),
    method("findOrigin", 2, find_origin),
]);

fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    let prototype = args.require_new(cx)?.prototype_for_instance(cx, &PROTOTYPE)?;
    let payload = args.get(cx, 0);
    if !payload.is_object() {
        return Err(errors::invalid_type(cx, "payload", "of type object", payload));
    }
    let text =
        cx.intrinsic(&json::JSON).local().invoke(cx, "stringify", &[payload])?.to_string(cx)?;
    cx.reserve(text.length(cx) * size_of::<Mapping>() / 2)?;
    let map = SourceMap::new(&serde_json::from_str(&text.to_utf8(cx)).unwrap_or_default(), None);
    let lengths = args.get(cx, 1).as_object().map(|it| it.get(cx, "lineLengths")).transpose()?;
    Ok(cx.new_stateful(prototype, map, [text.into(), lengths.unwrap_or(Local::UNDEFINED)]).into())
}

pub fn find(cx: &mut Context, args: Args) -> Result<Local> {
    let name = errors::require_string(cx, "path", args.get(cx, 0))?;
    let text = Support::of(cx).is_on.then(|| source_map::read_quietly(cx, &name)).flatten();
    let source = Source::new(name, text.unwrap_or_default());
    let Some((payload, base)) = source_map::payload_of(cx, &source) else {
        return Ok(Local::UNDEFINED);
    };
    let lengths: Vec<Local> =
        source.text.split('\n').map(|it| it.encode_utf16().count().into()).collect();
    let fields = [cx.new_string(payload.to_string())?.into(), cx.new_array(&lengths).into()];
    let map = SourceMap::new(&payload, Some(&base));
    Ok(cx.new_stateful(cx.intrinsic(&PROTOTYPE), map, fields).into())
}

/// What a map says of the point in the arguments, which count from `first`.
struct Entry {
    asked: Point,
    generated: Point,
    original: Point,
    source: String,
    name: Option<String>,
}

fn look_up(cx: &mut Context, args: Args, first: u32) -> Result<Option<Entry>> {
    let (line, column) = (args.get(cx, 0).to_uint32(cx)?, args.get(cx, 1).to_uint32(cx)?);
    let map = args.this_stateful::<SourceMap>(cx)?.state::<SourceMap>(cx);
    Ok(line.checked_sub(first).zip(column.checked_sub(first)).and_then(|asked| {
        let &Mapping { generated, original, name } = map.find(asked)?;
        let (source, original) = original?;
        let name = name.and_then(|index| map.names.get(index)).cloned();
        Some(Entry { asked, generated, original, source: map.sources.get(source)?.0.clone(), name })
    }))
}

fn put_name(cx: &Context, result: Object, name: Option<String>) -> Result<()> {
    let name = name.map(|name| cx.new_string(name)).transpose()?;
    result.put(cx, name!("name"), name.map_or(Local::UNDEFINED, Local::from), Attributes::PLAIN);
    Ok(())
}

fn find_entry(cx: &mut Context, args: Args) -> Result<Local> {
    let result = cx.new_object();
    if let Some(Entry { generated, original, source, name, .. }) = look_up(cx, args, 0)? {
        result.put(cx, "generatedLine", generated.0, Attributes::PLAIN);
        result.put(cx, "generatedColumn", generated.1, Attributes::PLAIN);
        put_text(cx, result, "originalSource", &source)?;
        result.put(cx, "originalLine", original.0, Attributes::PLAIN);
        result.put(cx, "originalColumn", original.1, Attributes::PLAIN);
        put_name(cx, result, name)?;
    }
    Ok(result.into())
}

fn find_origin(cx: &mut Context, args: Args) -> Result<Local> {
    let result = cx.new_object();
    if let Some(Entry { asked, generated, original, source, name }) = look_up(cx, args, 1)? {
        let moved =
            |to: u32, asked: u32, from: u32| i64::from(to) + i64::from(asked) - i64::from(from) + 1;
        put_name(cx, result, name)?;
        put_text(cx, result, "fileName", &source)?;
        result.put(cx, "lineNumber", moved(original.0, asked.0, generated.0), Attributes::PLAIN);
        result.put(cx, "columnNumber", moved(original.1, asked.1, generated.1), Attributes::PLAIN);
    }
    Ok(result.into())
}

pub fn get_support(cx: &mut Context, _: Args) -> Result<Local> {
    let (Support { is_on, in_packages, in_evaluated_code }, result) =
        (Support::of(cx), cx.new_object_inheriting(None));
    for (key, value) in
        [("enabled", is_on), ("nodeModules", in_packages), ("generatedCode", in_evaluated_code)]
    {
        result.put(cx, key, value, Attributes::ENUMERABLE);
    }
    Ok(result.into())
}

pub fn set_support(cx: &mut Context, args: Args) -> Result<Local> {
    let flag = |cx: &mut Context, name: &str, value: Local| {
        value.as_boolean().ok_or_else(|| errors::invalid_type(cx, name, "of type boolean", value))
    };
    let is_on = flag(cx, "enabled", args.get(cx, 0))?;
    let options =
        args.get(cx, 1).defined().unwrap_or_else(|| cx.new_object_inheriting(None).into());
    let mut option = |key: &str| {
        let value = options.get(cx, key)?.defined().unwrap_or(Local::FALSE);
        flag(cx, &format!("options.{key}"), value)
    };
    let (in_packages, in_evaluated_code) = (option("nodeModules")?, option("generatedCode")?);
    Support { is_on, in_packages, in_evaluated_code }.apply(cx);
    Ok(Local::UNDEFINED)
}
