//! Node's modules as global variables, for the REPL and for code on the command line.

use super::{exports, is_available, reserved_names};
use crate::runtime::*;

/// Adds a global for each available module whose name is free. It is loaded when it is first read.
pub fn expose_modules(cx: &mut Context) -> Result<()> {
    for name in reserved_names().filter(|name| !name.contains('/')) {
        if !is_available(cx, name) || cx.global().has_own_property(cx, name)? {
            continue;
        }
        let captures = [cx.new_string(name)?.into()];
        let accessors = Descriptor {
            get: Some(cx.new_function(name!("get"), 0, load, &captures).into()),
            set: Some(cx.new_function(name!("set"), 1, replace, &captures).into()),
            ..Descriptor::generic(Attributes::CONFIGURABLE)
        };
        cx.global().try_define(cx, name, accessors)?;
    }
    Ok(())
}

fn load(cx: &mut Context, args: Args) -> Result<Local> {
    let name = args.captured(cx, 0).to_string(cx)?.to_utf8(cx);
    exports(cx, &name).map(Local::from)
}

fn replace(cx: &mut Context, args: Args) -> Result<Local> {
    let name = args.captured(cx, 0).to_property_key(cx)?;
    cx.global().define(cx, name, Descriptor::data(args.get(cx, 0), Attributes::PLAIN))?;
    Ok(Local::UNDEFINED)
}

/// Turns such a global into its module, so that its members can be completed without a getter.
pub fn load_exposed(cx: &mut Context, name: &str) -> Result<()> {
    let getter = cx.global().get_own_property(cx, name)?.and_then(|it| it.get?.as_object());
    let is_native = getter.is_some_and(|getter| getter.inside(cx).native().is_some());
    if is_native && is_available(cx, name) && !matches!(name, "console" | "crypto" | "process") {
        let module = exports(cx, name)?;
        cx.global().try_define(cx, name, Descriptor::data(module, Attributes::HIDDEN))?;
    }
    Ok(())
}
