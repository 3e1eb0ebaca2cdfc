//! `Symbol.match` and `Symbol.search`.

use super::exec::{last_index, regexp_exec, set_last_index, step_past};
use super::realm::{self, Batches};
use super::{Direct, read_letters, this_object};
use crate::builtins::string::Pieces;
use crate::regexp::{Flags, Span};
use crate::runtime::*;

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.match%>
pub(super) fn find_matches(cx: &mut Context, args: Args) -> Result<Local> {
    let regexp = this_object(cx, args)?;
    let input = args.get(cx, 0).to_string(cx)?;
    let is_untouched = realm::is_untouched(cx, regexp);
    let flags = if is_untouched { RegExp::flags(cx, regexp) } else { read_letters(cx, regexp)?.1 };
    if !flags.contains(Flags::GLOBAL) {
        return Ok(regexp_exec(cx, regexp, input)?.into());
    } else if is_untouched {
        return match_globally(cx, regexp, input);
    }
    set_last_index(cx, regexp, 0)?;
    let mut pieces = Pieces::new(cx, input, Local::UNDEFINED)?;
    cx.repeat(|cx| {
        let Some(result) = regexp_exec(cx, regexp, input)? else { return Ok(Some(())) };
        let matched = step_past(cx, regexp, input, result, flags)?;
        pieces.push_value(cx, matched.into()).map(|()| None)
    })?;
    Ok(pieces.finish_or_null(cx))
}

/// For a global regexp that is untouched.
pub fn match_globally(cx: &mut Context, regexp: Object, input: JsString) -> Result<Local> {
    set_last_index(cx, regexp, 0)?;
    let mut pieces = Pieces::new(cx, input, Local::UNDEFINED)?;
    let mut batches = Batches::new(cx, regexp, input)?;
    while !batches.is_done(cx) {
        cx.safepoint()?;
        let Some(spans) = batches.next(cx)? else { break };
        let matches = spans.chunks_exact(batches.group_count);
        pieces.extend(cx, matches.map(Span::whole))?;
    }
    Ok(pieces.finish_or_null(cx))
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.search%>
pub(super) fn search(cx: &mut Context, args: Args) -> Result<Local> {
    let regexp = this_object(cx, args)?;
    let input = args.get(cx, 0).to_string(cx)?;
    let direct = Direct::new(cx, regexp.inside(cx).into(), input.inside(cx).into());
    if let Some(direct) = direct.filter(Direct::is_untouched) {
        return direct.search();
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
