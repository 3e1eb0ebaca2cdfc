//! `node:module`.

use super::MODULES;
use crate::host::{errors, loader};
use crate::runtime::*;

static MODULE: Intrinsic = Intrinsic::object(&[
    intrinsic("Module", &MODULE).enumerable(),
    method("createRequire", 1, create_require).enumerable(),
    method("isBuiltin", 1, is_builtin).enumerable(),
]);

pub(super) fn exports(cx: &mut Context) -> Result<Object> {
    let names = List::new(cx);
    for (name, ..) in MODULES.iter().filter(|(_, piece, _)| piece.is_installed(cx)) {
        names.push(cx, cx.new_string(*name)?)?;
    }
    let exports = cx.intrinsic(&MODULE);
    exports.put(cx, name!("builtinModules"), names, Attributes::PLAIN);
    Ok(exports)
}

fn create_require(cx: &mut Context, args: Args) -> Result<Local> {
    let filename = args.get(cx, 0).to_string(cx)?.to_utf8(cx);
    let Some(mut path) = loader::absolute_path(&filename) else {
        let message = format!(
            "The argument 'filename' must be a file URL object, file URL string, or absolute path \
             string. Received '{filename}'"
        );
        return Err(errors::coded(cx, ErrorKind::TypeError, "ERR_INVALID_ARG_VALUE", message));
    };
    if filename.ends_with(std::path::is_separator) {
        path.push("noop.js");
    }
    let module = loader::commonjs::new_module(cx, &path)?;
    loader::commonjs::new_require(cx, module, &path).map(Local::from)
}

fn is_builtin(cx: &mut Context, args: Args) -> Result<Local> {
    let name = args.get(cx, 0).as_string().map(|name| name.to_utf8(cx));
    Ok(name.is_some_and(|name| super::builtin_name(&name).is_some()).into())
}
