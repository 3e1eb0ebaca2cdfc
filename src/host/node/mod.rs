//! The `node:` modules: one row each, made when it is first imported or required.

pub mod absent;
mod assert;
pub mod buffer;
pub mod module;
mod path;
mod shorthand;
mod url;
pub mod util;

pub use shorthand::{expose_modules, load_exposed};

use super::{Piece, console, embedded, errors, performance, process, timers};
use crate::heap::Persistent;
use crate::runtime::*;
use foldhash::HashMap;
use std::cell::RefCell;

/// Makes a module's exports. Their enumerable properties are also its named exports.
type MakeExports = fn(&mut Context) -> Result<Object>;

static MODULES: &[(&str, Piece, MakeExports)] = &[
    ("assert", Piece::Web, |cx| Ok(cx.intrinsic(&assert::MODULE))),
    ("assert/strict", Piece::Web, |cx| Ok(cx.intrinsic(&assert::STRICT))),
    ("async_hooks", Piece::Web, |cx| embedded::default_export(cx, "async_hooks.js")),
    ("buffer", Piece::Web, |cx| Ok(cx.intrinsic(&buffer::MODULE))),
    ("child_process", Piece::Process, |cx| embedded::default_export(cx, "child_process/index.js")),
    ("cluster", Piece::Web, |cx| embedded::default_export(cx, "absent/cluster.js")),
    ("console", Piece::Console, |cx| Ok(cx.intrinsic(&console::CONSOLE))),
    ("crypto", Piece::Web, |cx| embedded::default_export(cx, "crypto/index.js")),
    ("constants", Piece::Process, |cx| embedded::default_export(cx, "constants.js")),
    ("dgram", Piece::Web, absent::nothing),
    ("diagnostics_channel", Piece::Web, |cx| {
        embedded::default_export(cx, "diagnostics_channel.js")
    }),
    ("dns", Piece::Web, absent::nothing),
    ("dns/promises", Piece::Web, absent::nothing),
    ("domain", Piece::Process, |cx| embedded::default_export(cx, "domain.js")),
    ("events", Piece::Web, |cx| embedded::default_export(cx, "events/index.js")),
    ("ffi", Piece::Web, absent::nothing),
    ("fs", Piece::Files, |cx| embedded::default_export(cx, "fs/index.js")),
    ("fs/promises", Piece::Files, |cx| embedded::default_export(cx, "fs/promises.js")),
    ("http", Piece::Web, |cx| embedded::default_export(cx, "absent/http.js")),
    ("http2", Piece::Web, absent::nothing),
    ("https", Piece::Web, |cx| embedded::default_export(cx, "absent/https.js")),
    ("inspector", Piece::Web, |cx| embedded::default_export(cx, "absent/inspector.js")),
    ("inspector/promises", Piece::Web, absent::nothing),
    ("module", Piece::Web, module::exports),
    ("net", Piece::Web, |cx| embedded::default_export(cx, "absent/net.js")),
    ("os", Piece::Process, |cx| embedded::default_export(cx, "os.js")),
    ("path", Piece::Web, |cx| match cfg!(windows) {
        true => exports(cx, "path/win32"),
        false => Ok(cx.intrinsic(&path::MODULE)),
    }),
    ("path/posix", Piece::Web, |cx| Ok(cx.intrinsic(&path::MODULE))),
    ("path/win32", Piece::Web, |cx| embedded::default_export(cx, "path_win32.js")),
    ("perf_hooks", Piece::Timers, |cx| Ok(cx.intrinsic(&performance::MODULE))),
    ("process", Piece::Process, process::object),
    ("punycode", Piece::Web, |cx| embedded::default_export(cx, "punycode.js")),
    ("querystring", Piece::Web, |cx| embedded::default_export(cx, "querystring.js")),
    ("readline", Piece::Web, |cx| embedded::default_export(cx, "readline/index.js")),
    ("readline/promises", Piece::Web, |cx| embedded::default_export(cx, "readline/promises.js")),
    ("repl", Piece::Web, absent::nothing),
    ("sea", Piece::Web, absent::nothing),
    ("sqlite", Piece::Web, absent::nothing),
    ("stream", Piece::Web, |cx| embedded::default_export(cx, "stream/index.js")),
    ("stream/consumers", Piece::Web, |cx| embedded::default_export(cx, "stream/consumers.js")),
    ("stream/promises", Piece::Web, |cx| embedded::default_export(cx, "stream/promises.js")),
    ("stream/web", Piece::Web, |cx| embedded::default_export(cx, "web/streams/index.js")),
    ("string_decoder", Piece::Web, |cx| embedded::default_export(cx, "string_decoder.js")),
    ("sys", Piece::Web, |cx| exports(cx, "util")),
    ("test", Piece::Process, |cx| embedded::default_export(cx, "test/index.js")),
    ("test/reporters", Piece::Process, |cx| embedded::default_export(cx, "test/reporters.js")),
    ("timers", Piece::Timers, |cx| Ok(cx.intrinsic(&TIMERS))),
    ("timers/promises", Piece::Timers, |cx| embedded::default_export(cx, "timers_promises.js")),
    ("tls", Piece::Web, absent::nothing),
    ("trace_events", Piece::Web, absent::nothing),
    ("tty", Piece::Process, |cx| embedded::default_export(cx, "tty.js")),
    ("url", Piece::Web, |cx| Ok(cx.intrinsic(&url::MODULE))),
    ("util", Piece::Web, |cx| Ok(cx.intrinsic(&util::MODULE))),
    ("util/types", Piece::Web, |cx| Ok(cx.intrinsic(&util::types::MODULE))),
    ("vm", Piece::Web, |cx| embedded::default_export(cx, "vm/index.js")),
    ("v8", Piece::Web, |cx| embedded::default_export(cx, "v8.js")),
    ("wasi", Piece::Web, absent::nothing),
    ("worker_threads", Piece::Process, |cx| {
        embedded::default_export(cx, "worker_threads/index.js")
    }),
    ("zlib", Piece::Web, |cx| embedded::default_export(cx, "zlib/index.js")),
];

static TIMERS: Intrinsic = Intrinsic::object(&[
    intrinsic("setTimeout", &timers::SET_TIMEOUT).enumerable(),
    intrinsic("clearTimeout", &timers::CLEAR_TIMEOUT).enumerable(),
    intrinsic("setImmediate", &timers::SET_IMMEDIATE).enumerable(),
    intrinsic("clearImmediate", &timers::CLEAR_IMMEDIATE).enumerable(),
    intrinsic("setInterval", &timers::SET_INTERVAL).enumerable(),
    intrinsic("clearInterval", &timers::CLEAR_INTERVAL).enumerable(),
    embedded::lazy_export!("promises", "timers_promises.js").enumerable(),
]);

/// The modules that need `node:`. Node keeps the other names for itself, so that no package can take them.
const ONLY_PREFIXED: [&str; 5] = ["ffi", "sea", "sqlite", "test", "test/reporters"];

fn reserved_names() -> impl Iterator<Item = &'static str> {
    MODULES.iter().map(|row| row.0).filter(|name| !ONLY_PREFIXED.contains(name))
}

#[derive(Default)]
struct Loaded(RefCell<HashMap<&'static str, Persistent>>);

/// The name without `node:`, if a specifier names one of Node's modules, supported or not.
pub fn builtin_name(specifier: &str) -> Option<&str> {
    let is_reserved =
        || MODULES.iter().any(|row| row.0 == specifier) && !ONLY_PREFIXED.contains(&specifier);
    specifier.strip_prefix("node:").or_else(|| is_reserved().then_some(specifier))
}

fn row(specifier: &str) -> Option<&'static (&'static str, Piece, MakeExports)> {
    let wanted = builtin_name(specifier)?;
    MODULES.iter().find(|(name, ..)| *name == wanted)
}

/// Whether a specifier names a module that Node has.
pub fn is_builtin(specifier: &str) -> bool {
    row(specifier).is_some() || builtin_name(specifier).and_then(builtin_name).is_some()
}

pub fn is_available(cx: &Context, specifier: &str) -> bool {
    row(specifier).is_some_and(|(_, piece, _)| piece.is_installed(cx))
}

/// The exports of a module, named with or without `node:`.
pub fn exports(cx: &mut Context, specifier: &str) -> Result<Object> {
    let shown = builtin_name(specifier).unwrap_or(specifier);
    let Some(&(name, piece, make)) = row(specifier) else {
        let message = format!("The module node:{shown} is not supported by joke");
        return Err(errors::coded(cx, ErrorKind::Error, "ERR_UNKNOWN_BUILTIN_MODULE", message));
    };
    if !piece.is_installed(cx) {
        let message = format!("The module node:{shown} is not available in this sandbox");
        return Err(errors::coded(cx, ErrorKind::Error, "ERR_ACCESS_DENIED", message));
    }
    let loaded = cx.extension::<Loaded>();
    let known = loaded.0.borrow().get(name).and_then(|root| cx.persisted(root).as_object());
    if let Some(exports) = known {
        return Ok(exports);
    }
    let exports = make(cx)?;
    absent::add_stand_ins(cx, name, exports)?;
    loaded.0.borrow_mut().insert(name, cx.persist(exports));
    Ok(exports)
}
