//! Showing values as Node's `util.inspect` does.

mod options;
mod style;

pub use options::{INSPECT, InspectOptions, custom_symbol};
pub use style::{Style, width};

use crate::runtime::*;

pub fn inspect(cx: &mut Context, value: Local, _: &InspectOptions) -> Result<String> {
    match value.as_stateful::<ErrorData>(cx) {
        Some(error) => Ok(error.get(cx, name!("stack"))?.to_string(cx)?.to_utf8(cx)),
        None => Ok(cx.describe(value)),
    }
}

/// `util.formatWithOptions`
pub fn format(cx: &mut Context, values: &[Local], options: &InspectOptions) -> Result<String> {
    let parts = values.iter().map(|&value| match value.as_string() {
        Some(string) => Ok(string.to_utf8(cx)),
        None => inspect(cx, value, options),
    });
    Ok(parts.collect::<Result<Vec<_>>>()?.join(" "))
}
