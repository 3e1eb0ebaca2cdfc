//! Rust's way to `EventEmitter`, which `js/events/emitter.js` defines.

use super::embedded;
use crate::runtime::*;

/// `EventEmitter.prototype`
pub fn prototype(cx: &mut Context) -> Result<Object> {
    let class = embedded::export(cx, "events/emitter.js", "EventEmitter")?;
    class.get(cx, name!("prototype"))?.to_object(cx)
}

/// Calls `emitter.emit`, and says whether anything listened.
pub fn emit(cx: &mut Context, emitter: Object, event: &str, arguments: &[Local]) -> Result<bool> {
    let arguments = [&[cx.new_string(event)?.into()], arguments].concat();
    Ok(emitter.local().invoke(cx, name!("emit"), &arguments)?.to_boolean(cx))
}
