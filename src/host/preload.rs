//! What Node's flags ask for before the entry runs, and the modules that `-e` has as globals.

use super::{Installed, Piece, embedded, event_loop, node, process};
use crate::runtime::*;

/// How the flags start that `js/process/flags.js` must act on before the script does anything.
const EARLY_FLAGS: [&str; 5] = ["-r", "--require", "--import", "--env-file", "--unhandled-rej"];

const GLOBAL_MODULES: &str = "assert buffer child_process events fs os path perf_hooks \
    querystring readline stream string_decoder timers tty url util vm worker_threads zlib";

fn is_needed(cx: &Context) -> bool {
    let installed = cx.extension::<Installed>();
    let options = installed.0.borrow();
    let is_early = |flag: &String| EARLY_FLAGS.iter().any(|start| flag.starts_with(start));
    let is_set = |name| options.owns_process && std::env::var_os(name).is_some();
    // A parent's channel must be taken over even by a child that never names `process`.
    options.process
        && (options.flags.iter().any(is_early)
            || is_set("NODE_OPTIONS")
            || is_set("NODE_CHANNEL_FD"))
}

/// Says whether the entry may run, which it may not if an import can never finish.
pub(super) fn run(cx: &mut Context) -> Result<bool> {
    if !is_needed(cx) {
        return Ok(true);
    }
    process::object(cx)?;
    let imports = embedded::call(cx, "process/flags.js", "preload", &[])?;
    for specifier in IteratorRecord::open(cx, imports)?.to_list(cx)?.to_vec(cx) {
        let import =
            cx.import_dynamically(Local::UNDEFINED, "[preload]", specifier, Local::UNDEFINED);
        let import = Promise::from_stored(import?);
        import.mark_handled(cx);
        match event_loop::run_until_settled(cx, import)? {
            Some(outcome) => outcome.map(drop).map_err(|reason| cx.throw(reason))?,
            None => {
                event_loop::await_main_module(cx, cx.describe(specifier), import);
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// Each is loaded when it is first read, and gives way to a variable of its name.
pub(super) fn expose_modules(cx: &mut Context) -> Result<()> {
    fn access(cx: &mut Context, args: Args) -> Result<Local> {
        let name = args.captured(cx, 0).to_string(cx)?.to_utf8(cx);
        if args.is_empty() {
            return node::exports(cx, &name).map(Local::from);
        }
        let variable = Descriptor::data(args.get(cx, 0), Attributes::PLAIN);
        cx.global().define(cx, name.as_str(), variable).map(|()| Local::UNDEFINED)
    }
    if !Piece::Process.is_installed(cx) || !cx.extension::<Installed>().0.borrow().owns_process {
        return Ok(());
    }
    for name in GLOBAL_MODULES.split(' ') {
        let access =
            Some(cx.new_function(name!(""), 0, access, &[cx.new_string(name)?.into()]).into());
        let property = Descriptor {
            get: access,
            set: access,
            ..Descriptor::generic(Attributes::CONFIGURABLE)
        };
        cx.global().define(cx, name, Descriptor { writable: None, ..property })?;
    }
    Ok(())
}
