//! The messages for text that is not JSON, worded as Node's, which programs match on.

use crate::base::text::Text;
use crate::runtime::{Context, Throw};
use std::cell::Cell;

/// How many units are quoted on each side of an unexpected one.
const CONTEXT: usize = 10;

#[derive(Default)]
struct LatestFault(Cell<usize>);

/// How many units of its text came before the latest fault.
pub fn latest_fault(cx: &Context) -> usize {
    cx.extension::<LatestFault>().0.get()
}

/// A fault that has a description, such as "Unterminated string in JSON".
#[cold]
pub(super) fn located(cx: &Context, source: Text<'_>, position: usize, what: &str) -> Throw {
    cx.extension::<LatestFault>().0.set(position);
    let (mut line, mut line_start) = (1, 0);
    for (index, unit) in source.units().take(position).enumerate() {
        let is_lone_return =
            unit == u16::from(b'\r') && source.get(index + 1) != Some(u16::from(b'\n'));
        if unit == u16::from(b'\n') || is_lone_return {
            (line, line_start) = (line + 1, index + 1);
        }
    }
    let column = position - line_start + 1;
    cx.syntax_error(format!("{what} at position {position} (line {line} column {column})"))
}

#[cold]
pub(super) fn unexpected(cx: &Context, source: Text<'_>, position: usize) -> Throw {
    cx.extension::<LatestFault>().0.set(position);
    if position >= source.len() {
        return cx.syntax_error("Unexpected end of JSON input");
    }
    // These come from passing something other than a string.
    if ["undefined", "NaN", "Infinity", "[object Object]"].iter().any(|text| source == *text) {
        return cx.syntax_error(format!("\"{source}\" is not valid JSON"));
    }
    let is_long = source.len() > 2 * CONTEXT;
    let (start, before) =
        if is_long && position >= CONTEXT { (position - CONTEXT, "...") } else { (0, "") };
    let (end, after) = match position + CONTEXT {
        end if is_long && end < source.len() => (end, "..."),
        _ => (source.len(), ""),
    };
    let (token, excerpt) = (source.slice(position..position + 1), source.slice(start..end));
    cx.syntax_error(format!(
        "Unexpected token '{token}', {before}\"{excerpt}\"{after} is not valid JSON"
    ))
}
