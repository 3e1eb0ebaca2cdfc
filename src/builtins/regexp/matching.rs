//! `Symbol.match` and `Symbol.search`.

use super::exec::{after, builtin_exec, last_index, regexp_exec, set_last_index, step_past};
use super::{read_letters, realm, this_object};
use crate::builtins::string::Pieces;
use crate::builtins::string::substitution::Span;
use crate::regexp::Flags;
use crate::runtime::*;

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.match%>
pub(super) fn find_matches(cx: &mut Context, args: Args) -> Result<Local> {
    let regexp = this_object(cx, args)?;
    let input = args.get(cx, 0).to_string(cx)?;
    if realm::is_untouched(cx, regexp) {
        return match_directly(cx, regexp, input);
    }
    let (_, flags) = read_letters(cx, regexp)?;
    if !flags.contains(Flags::GLOBAL) {
        return Ok(regexp_exec(cx, regexp, input)?.into());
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

/// For a regexp that is untouched.
#[inline]
pub fn match_directly(cx: &mut Context, regexp: Object, input: JsString) -> Result<Local> {
    let flags = RegExp::flags(cx, regexp);
    if !flags.contains(Flags::GLOBAL) {
        return Ok(builtin_exec(cx, regexp, input)?.into());
    }
    set_last_index(cx, regexp, 0)?;
    let mut pieces = Pieces::new(cx, input, Local::UNDEFINED)?;
    let visit = |cx: &Context, pieces: &mut Pieces, groups: &[Span]| {
        let found = Span::whole(groups);
        pieces.push(cx, Some(found.clone()))?;
        Ok(Some(after(cx, input, &found, flags)))
    };
    let is_sticky = flags.contains(Flags::STICKY);
    realm::find_each(cx, regexp, input, is_sticky, &mut pieces, visit, |_, _| Ok(()))?;
    Ok(pieces.finish_or_null(cx))
}

/// For a regexp that is untouched.
pub fn search_directly(cx: &Context, regexp: Object, input: JsString) -> Result<Local> {
    let found = realm::find(cx, RegExp::pattern(cx, regexp), input, 0)?;
    Ok(found.map_or((-1).into(), |found| found.start.into()))
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.search%>
pub(super) fn search(cx: &mut Context, args: Args) -> Result<Local> {
    let regexp = this_object(cx, args)?;
    let input = args.get(cx, 0).to_string(cx)?;
    if realm::is_untouched(cx, regexp) {
        return search_directly(cx, regexp, input);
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
