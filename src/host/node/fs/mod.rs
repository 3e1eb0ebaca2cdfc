//! `node:fs` and `node:fs/promises`: <https://nodejs.org/api/fs.html>
//!
//! Each operation is written once, in its synchronous form. The other two forms do the work at
//! once, and report on the next turn of the event loop.

mod arguments;
mod descriptors;
mod entries;
mod failure;
mod files;
mod stats;

use crate::host::web::interface::{enumerable, option};
use crate::host::{errors, timers};
use crate::runtime::*;

type Operation = (&'static str, NativeFn);

/// These have all three forms.
const ON_PATHS: &[Operation] = &[
    ("access", entries::access),
    ("appendFile", |cx, args| files::write_file(cx, args, "a")),
    ("chmod", entries::chmod),
    ("copyFile", entries::copy_file),
    ("lstat", |cx, args| stats::of_path(cx, args, "lstat", |path| path.symlink_metadata())),
    ("mkdir", entries::make_directory),
    ("mkdtemp", entries::make_temporary_directory),
    ("readdir", entries::read_directory),
    ("readFile", files::read_file),
    ("readlink", |cx, args| entries::follow(cx, args, "readlink", |path| path.read_link())),
    ("realpath", |cx, args| entries::follow(cx, args, "lstat", |path| path.canonicalize())),
    ("rename", entries::rename),
    ("rm", entries::remove),
    ("rmdir", |cx, args| entries::change(cx, args, "rmdir", |path| std::fs::remove_dir(path))),
    ("stat", |cx, args| stats::of_path(cx, args, "stat", |path| path.metadata())),
    ("symlink", entries::symlink),
    ("unlink", |cx, args| entries::change(cx, args, "unlink", |path| std::fs::remove_file(path))),
    ("writeFile", |cx, args| files::write_file(cx, args, "w")),
];

/// These have no form with a promise.
const ON_DESCRIPTORS: &[Operation] = &[
    ("close", files::close),
    ("fstat", stats::of_descriptor),
    ("open", files::open),
    ("read", files::read),
    ("write", files::write),
];

static MODULE: Intrinsic = Intrinsic::object(&enumerable([
    method("existsSync", 1, entries::exists),
    intrinsic("Dirent", &stats::DIRENT),
    intrinsic("Stats", &stats::STATS),
    intrinsic("constants", &CONSTANTS),
]));

static CONSTANTS: Intrinsic = Intrinsic::object(&enumerable([
    constant("F_OK", 0.0),
    constant("R_OK", 4.0),
    constant("W_OK", 2.0),
    constant("X_OK", 1.0),
    constant("COPYFILE_EXCL", 1.0),
]))
.without_prototype();

pub fn exports(cx: &mut Context) -> Result<Object> {
    let exports = cx.intrinsic(&MODULE);
    for &(name, operation) in ON_PATHS.iter().chain(ON_DESCRIPTORS) {
        let blocking = add(cx, exports, &format!("{name}Sync"), operation, &[])?;
        let passes_data = matches!(name, "read" | "write");
        add(cx, exports, name, with_callback, &[blocking, passes_data.into()])?;
    }
    let promises = super::exports(cx, "fs/promises")?;
    exports.put(cx, name!("promises"), promises, Attributes::PLAIN);
    Ok(exports)
}

pub fn promise_exports(cx: &mut Context) -> Result<Object> {
    let exports = cx.new_object();
    for &(name, operation) in ON_PATHS {
        let blocking = cx.new_function(name!(""), 0, operation, &[]);
        add(cx, exports, name, with_promise, &[blocking.into()])?;
    }
    exports.put(cx, name!("constants"), cx.intrinsic(&CONSTANTS), Attributes::PLAIN);
    Ok(exports)
}

fn add(cx: &Context, exports: Object, name: &str, body: NativeFn, kept: &[Local]) -> Result<Local> {
    let function = cx.new_named_function(cx.new_string(name)?, 1, body, kept, false);
    exports.put(cx, name, function, Attributes::PLAIN);
    Ok(function.into())
}

fn perform(cx: &mut Context, args: Args, arguments: &[Local]) -> Result<Outcome> {
    let result = cx.call(args.captured(cx, 0), Local::UNDEFINED, arguments);
    cx.outcome(result)
}

fn report_later(cx: &Context, callback: Object, arguments: &[Local]) {
    timers::start(cx, timers::Kind::Immediate, 0.0, callback, arguments);
}

fn with_callback(cx: &mut Context, args: Args) -> Result<Local> {
    let mut arguments = args.rest(cx, 0);
    let callback = errors::require_function(cx, "cb", arguments.pop().unwrap_or(Local::UNDEFINED))?;
    let report = match perform(cx, args, &arguments)? {
        Ok(value) if value.is_undefined() => vec![Local::NULL],
        Ok(count) if args.captured(cx, 1).to_boolean(cx) => {
            vec![Local::NULL, count, args.get(cx, 1)]
        }
        Ok(value) => vec![Local::NULL, value],
        // The system's refusals go to the callback, and bad arguments are thrown.
        Err(error) if option(cx, error, "syscall")?.is_undefined() => return Err(cx.throw(error)),
        Err(error) => vec![error],
    };
    report_later(cx, callback, &report);
    Ok(Local::UNDEFINED)
}

fn with_promise(cx: &mut Context, args: Args) -> Result<Local> {
    fn settle(cx: &mut Context, args: Args) -> Result<Local> {
        let (promise, value) = (Promise::from_stored(args.get(cx, 0)), args.get(cx, 2));
        promise.settle(cx, if args.get(cx, 1).to_boolean(cx) { Ok(value) } else { Err(value) })?;
        Ok(Local::UNDEFINED)
    }
    let (promise, outcome) = (Promise::new(cx).into(), perform(cx, args, &args.rest(cx, 0))?);
    let (Ok(value) | Err(value)) = outcome;
    let callback = cx.new_function(name!(""), 3, settle, &[]);
    report_later(cx, callback, &[promise, outcome.is_ok().into(), value]);
    Ok(promise)
}
