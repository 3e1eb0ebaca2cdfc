//! `Symbol.match` and `Symbol.search`.

use super::exec::{after, last_index, regexp_exec, set_last_index, step_past};
use super::{read_letters, realm, this_object};
use crate::builtins::string::Pieces;
use crate::regexp::Flags;
use crate::runtime::*;

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.match%>
pub(super) fn find_matches(cx: &mut Context, args: Args) -> Result<Local> {
    let regexp = this_object(cx, args)?;
    let input = args.get(cx, 0).to_string(cx)?;
    let is_untouched = realm::is_untouched(cx, regexp);
    let flags =
        if is_untouched { regexp.state::<RegExp>(cx).flags() } else { read_letters(cx, regexp)?.1 };
    if !flags.contains(Flags::GLOBAL) {
        return Ok(regexp_exec(cx, regexp, input)?.into());
    }
    set_last_index(cx, regexp, 0)?;
    let mut pieces = Pieces::new(cx, input, Local::UNDEFINED)?;
    if is_untouched {
        let (pattern, mut start) = (regexp.state::<RegExp>(cx).pattern(), 0);
        while let Some(found) = realm::find(cx, &pattern, input, start)? {
            start = after(cx, input, &found, flags);
            pieces.push(cx, Some(found))?;
        }
    } else {
        cx.repeat(|cx| {
            let Some(result) = regexp_exec(cx, regexp, input)? else { return Ok(Some(())) };
            let matched = step_past(cx, regexp, input, result, flags)?;
            pieces.push_value(cx, matched.into()).map(|()| None)
        })?;
    }
    Ok(pieces.finish_or_null(cx))
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.search%>
pub(super) fn search(cx: &mut Context, args: Args) -> Result<Local> {
    let regexp = this_object(cx, args)?;
    let input = args.get(cx, 0).to_string(cx)?;
    if realm::is_untouched(cx, regexp) {
        let found = realm::find(cx, &regexp.state::<RegExp>(cx).pattern(), input, 0)?;
        return Ok(found.map_or((-1).into(), |found| found.start.into()));
    }
    let previous = last_index(cx, regexp)?;
    if !previous.same_value(cx, 0) {
        set_last_index(cx, regexp, 0)?;
    }
    let result = regexp_exec(cx, regexp, input)?;
    if !last_index(cx, regexp)?.same_value(cx, previous) {
        set_last_index(cx, regexp, previous)?;
    }
    result.map_or(Ok((-1).into()), |result| result.get(cx, name!("index")))
}
