//! Rust's way to `EventEmitter`, which `js/events/emitter.js` defines.

use crate::runtime::*;

/// Calls `emitter.emit`, and says whether anything listened.
pub fn emit(cx: &mut Context, emitter: Object, event: &str, arguments: &[Local]) -> Result<bool> {
    let arguments = [&[cx.new_string(event)?.into()], arguments].concat();
    Ok(emitter.local().invoke(cx, name!("emit"), &arguments)?.to_boolean(cx))
}
