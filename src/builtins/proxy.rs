//! `Proxy`, whose traps the runtime calls: <https://tc39.es/ecma262/#sec-proxy-objects>

use crate::heap::ProxyData;
use crate::runtime::*;

pub static CONSTRUCTOR: Intrinsic =
    Intrinsic::constructor("Proxy", 2, construct, None, &[method("revocable", 2, revocable)]);

fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    args.require_new(cx)?;
    Ok(create(cx, args)?.into())
}

/// <https://tc39.es/ecma262/#sec-proxycreate>
fn create(cx: &Context, args: Args) -> Result<Object> {
    match (args.get(cx, 0).as_object(), args.get(cx, 1).as_object()) {
        (Some(target), Some(handler)) => Ok(cx.new_proxy(target, handler)),
        _ => Err(cx.type_error("Cannot create proxy with a non-object as target or handler")),
    }
}

/// <https://tc39.es/ecma262/#sec-proxy.revocable>
fn revocable(cx: &mut Context, args: Args) -> Result<Local> {
    let (proxy, result) = (create(cx, args)?, cx.new_object());
    let revoke = cx.new_function(name!(""), 0, revoke, &[proxy.into()]);
    result.put(cx, name!("proxy"), proxy, Attributes::PLAIN);
    result.put(cx, name!("revoke"), revoke, Attributes::PLAIN);
    Ok(result.into())
}

fn revoke(cx: &mut Context, args: Args) -> Result<Local> {
    let proxy = args.captured(cx, 0).inside(cx).as_object();
    if let Some(data) = proxy.and_then(|proxy| proxy.payload::<ProxyData<'_>>()) {
        data.revoke();
    }
    args.set_captured(cx, 0, Local::NULL);
    Ok(Local::UNDEFINED)
}
