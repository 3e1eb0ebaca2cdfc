//! The `require` function that each module gets.

use super::commonjs::{self, call_static};
use super::lookup;
use crate::host::errors;
use crate::runtime::*;

pub fn new_require(cx: &mut Context, module: Object) -> Result<Object> {
    let function = |name, length, body| cx.new_function(name, length, body, &[module.into()]);
    let require = function(name!("require"), 1, require);
    let resolve = function(name!("resolve"), 2, resolve);
    resolve.put(cx, name!("paths"), function(name!("paths"), 1, paths), Attributes::PLAIN);
    let class = commonjs::class(cx);
    for (key, value) in [
        (name!("resolve"), resolve.into()),
        (name!("main"), commonjs::main_module(cx)),
        (name!("extensions"), class.get(cx, name!("_extensions"))?),
        (name!("cache"), class.get(cx, name!("_cache"))?),
    ] {
        require.put(cx, key, value, Attributes::PLAIN);
    }
    Ok(require)
}

fn require(cx: &mut Context, args: Args) -> Result<Local> {
    args.captured(cx, 0).invoke(cx, name!("require"), &[args.get(cx, 0)])
}

fn resolve(cx: &mut Context, args: Args) -> Result<Local> {
    let arguments = [args.get(cx, 0), args.captured(cx, 0), Local::FALSE, args.get(cx, 1)];
    call_static(cx, "_resolveFilename", &arguments)
}

fn paths(cx: &mut Context, args: Args) -> Result<Local> {
    let request = errors::require_string(cx, "request", args.get(cx, 0))?;
    lookup::lookup_paths(cx, &request, args.captured(cx, 0))
}
