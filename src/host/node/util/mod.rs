//! `node:util`: <https://nodejs.org/api/util.html>

pub mod equality;
pub mod types;

use crate::host::embedded::lazy_export;
use crate::host::errors;
use crate::host::inspect::{self, InspectOptions};
use crate::host::web::interface::{enumerable, new_record, new_text, option};
use crate::host::web::text;
use crate::runtime::*;
use equality::Strictness;

const BUILTIN_FRAMES: usize = 32;
const MOST_CALL_SITES: i64 = 200;

pub static MODULE: Intrinsic = Intrinsic::object(&enumerable([
    method("format", 0, |cx, args| {
        let options = InspectOptions::current(cx)?;
        let text = inspect::format(cx, &args.rest(cx, 0), &options)?;
        new_text(cx, text)
    }),
    method("formatWithOptions", 1, inspect::format_with_options),
    method("getCallSites", 0, get_call_sites),
    intrinsic("inspect", &inspect::INSPECT),
    method("isDeepStrictEqual", 2, |cx, args| {
        let skips_prototypes = args.get(cx, 2).to_boolean(cx);
        let how = if skips_prototypes { Strictness::AnyPrototype } else { Strictness::Strict };
        equality::are_equal(cx, args.get(cx, 0), args.get(cx, 1), how).map(Local::from)
    }),
    intrinsic("TextDecoder", &text::DECODER),
    intrinsic("TextEncoder", &text::ENCODER),
    intrinsic("types", &types::MODULE),
    lazy_export!("_extend", "util/functions.js"),
    lazy_export!("aborted", "util/functions.js"),
    lazy_export!("callbackify", "util/functions.js"),
    lazy_export!("convertProcessSignalToExitCode", "util/functions.js"),
    lazy_export!("debug", "util/functions.js"),
    lazy_export!("debuglog", "util/functions.js"),
    lazy_export!("deprecate", "util/functions.js"),
    lazy_export!("getSystemErrorMap", "util/system_errors.js"),
    lazy_export!("getSystemErrorMessage", "util/system_errors.js"),
    lazy_export!("getSystemErrorName", "util/system_errors.js"),
    lazy_export!("inherits", "util/functions.js"),
    lazy_export!("isArray", "util/functions.js"),
    lazy_export!("promisify", "util/functions.js"),
    lazy_export!("toUSVString", "util/functions.js"),
    lazy_export!("MIMEParams", "util/mime.js"),
    lazy_export!("MIMEType", "util/mime.js"),
    lazy_export!("parseArgs", "util/parse_args.js"),
    lazy_export!("parseEnv", "util/parse_env.js"),
    lazy_export!("stripVTControlCharacters", "util/styles.js"),
    lazy_export!("styleText", "util/styles.js"),
]));

fn get_call_sites(cx: &mut Context, args: Args) -> Result<Local> {
    let (count, options) = match args.get(cx, 0) {
        options if options.is_object() => (Local::UNDEFINED, options),
        count => (count, args.get(cx, 1)),
    };
    let count = match count.defined() {
        Some(count) => errors::require_integer(cx, "frameCount", count, 1..=MOST_CALL_SITES)?,
        None => 10,
    };
    let follows_maps = option(cx, options, "sourceMap")?.as_boolean() != Some(false);
    let sites = List::new(cx);
    // The limit counts the frames of builtins too, which are then left out.
    for frame in cx.stack_frames(count as usize + BUILTIN_FRAMES).into_iter().take(count as usize) {
        let source = &frame.function.source;
        let original = cx.original_place(source, frame.location().point).filter(|_| follows_maps);
        let (file, position) = match original {
            Some(place) => (place.file, place.position),
            None => (source.name.clone(), frame.position()),
        };
        let fields = [
            ("functionName", new_text(cx, frame.function.name.to_string())?),
            ("scriptName", new_text(cx, file)?),
            ("lineNumber", position.line.into()),
            ("column", position.column.into()),
            ("columnNumber", position.column.into()),
        ];
        sites.push(cx, new_record(cx, &fields))?;
    }
    Ok(sites.into())
}
