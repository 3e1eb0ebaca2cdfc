//! What the host's JavaScript imports as `joke:NAME`: one row for each table of Rust functions.
//!
//! `src/host/js/types` declares each for the type checker.

use crate::host::node::util::types;
use crate::host::web::interface::to_text;
use crate::host::{Piece, errors, event_loop, inspect, node, web};
use crate::runtime::*;

/// A binding that needs a piece cannot be imported without it, which is what seals the sandbox.
static BINDINGS: &[(&str, Option<Piece>, &Intrinsic)] = &[
    ("compression", None, &crate::host::compression::BINDING),
    ("console", Some(Piece::Console), &crate::host::console::BINDING),
    ("engine", None, &crate::host::engine::BINDING),
    ("errors", None, &errors::BINDING),
    #[cfg(any(unix, windows))]
    ("files", Some(Piece::Files), &crate::host::system::FILES),
    ("hashing", None, &crate::host::hashing::BINDING),
    ("host", None, &HOST),
    ("ports", None, &crate::host::threads::ports::BINDING),
    ("realms", None, &crate::host::realms::BINDING),
    #[cfg(any(unix, windows))]
    ("system", Some(Piece::Process), &crate::host::system::PROCESSES),
    ("threads", Some(Piece::Process), &crate::host::threads::BINDING),
    ("types", None, &types::MODULE),
    ("web", None, &web::BINDING),
];

static HOST: Intrinsic = Intrinsic::object(&[
    method("load", 1, |cx, args| {
        let path = to_text(cx, args.get(cx, 0))?;
        super::namespace(cx, &path).map(Local::from)
    }),
    method("builtin", 1, |cx, args| {
        let name = to_text(cx, args.get(cx, 0))?;
        node::exports(cx, &name).map(Local::from)
    }),
    method("nextTick", 1, |cx, args| {
        let callback = args.callable(cx, 0)?;
        event_loop::next_tick(cx, callback, &args.rest(cx, 1)).map(|()| Local::UNDEFINED)
    }),
    method("isWindows", 0, |_, _| Ok(cfg!(windows).into())),
    intrinsic("functionMethods", &super::originals::FUNCTION_METHODS),
    intrinsic("inspect", &inspect::INSPECT),
    method("stringWidth", 1, |cx, args| Ok(inspect::width(&to_text(cx, args.get(cx, 0))?).into())),
    method("getAsyncContext", 0, |cx, _| Ok(cx.async_context())),
    method("setAsyncContext", 1, |cx, args| {
        cx.set_async_context(args.get(cx, 0));
        Ok(Local::UNDEFINED)
    }),
    method("bindAsyncContext", 1, |cx, args| {
        Ok(cx.bind_async_context(args.callable(cx, 0)?).into())
    }),
]);

/// A module that exports each member of a binding's table.
pub(super) fn module(cx: &mut Context, name: &str) -> Result<ModuleRecord> {
    let Some(&(_, piece, table)) = BINDINGS.iter().find(|(known, ..)| *known == name) else {
        let message = format!("Access to {name} is not supported by joke on this system");
        return Err(errors::coded(cx, ErrorKind::Error, "ERR_NOT_SUPPORTED", message));
    };
    if piece.is_some_and(|piece| !piece.is_installed(cx)) {
        let message = format!("Access to {name} is not available in this sandbox");
        return Err(errors::coded(cx, ErrorKind::Error, "ERR_ACCESS_DENIED", message));
    }
    // A copy, since scripts can reach some of the tables.
    let members = cx.new_object_inheriting(None);
    table.install_members(cx.heap(), cx.heap().realm(), members.inside(cx));
    let names: Vec<_> = members.own_keys(cx)?.into_iter().map(|key| key.describe(cx)).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let module = ModuleRecord::synthetic(cx, name.to_owned(), &names, None);
    for name in names {
        let value = members.get(cx, name)?;
        module.set_export(cx, name, value);
    }
    Ok(module)
}
