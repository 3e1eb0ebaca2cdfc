//! What Node's flags ask for before the entry runs, and the modules that `-e` has as globals.

use super::{Installed, Piece, embedded, event_loop, node, process};
use crate::runtime::*;

/// How the flags start that `js/process/flags.js` must act on before the script does anything.
const EARLY_FLAGS: &str = "-r --require --import --env-file --unhandled-rej -C --conditions \
    --preserve-symlinks --expose --stack-trace --title --loader --experimental-loader";

fn is_needed(cx: &Context) -> bool {
    let installed = cx.extension::<Installed>();
    let options = installed.0.borrow();
    let is_early = |flag: &String| EARLY_FLAGS.split(' ').any(|start| flag.starts_with(start));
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

pub(super) fn expose_modules(cx: &mut Context) -> Result<()> {
    let owns_process = cx.extension::<Installed>().0.borrow().owns_process;
    if owns_process && Piece::Process.is_installed(cx) { node::expose_modules(cx) } else { Ok(()) }
}
