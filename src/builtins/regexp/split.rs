//! `Symbol.split`.

use super::exec::{last_index, regexp_exec, set_last_index, step_at};
use super::realm::{self, Batches};
use super::{CONSTRUCTOR, read_letters, this_object};
use crate::builtins::string::Pieces;
use crate::regexp::{Flags, Span};
use crate::runtime::*;

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.split%>
pub(super) fn split(cx: &mut Context, args: Args) -> Result<Local> {
    let regexp = this_object(cx, args)?;
    let (input, limit) = (args.get(cx, 0).to_string(cx)?, args.get(cx, 1));
    let species = regexp.species_constructor(cx, &CONSTRUCTOR)?;
    // Converting an object could run a script, and so touch the regexp after the check.
    if !limit.is_object()
        && cx.is_intrinsic(species, &CONSTRUCTOR)
        && realm::is_untouched(cx, regexp)
    {
        let mut pieces = Pieces::new(cx, input, limit)?;
        split_directly(cx, regexp, input, &mut pieces)?;
        return Ok(pieces.finish());
    }
    let (mut letters, flags) = read_letters(cx, regexp)?;
    if !flags.contains(Flags::STICKY) {
        letters = cx.concatenate(letters, cx.static_string(name!("y")))?;
    }
    let splitter = cx.construct(species, &[regexp.into(), letters.into()])?;
    let mut pieces = Pieces::new(cx, input, limit)?;
    split_by_exec(cx, splitter, flags, input, &mut pieces)?;
    Ok(pieces.finish())
}

/// A global search finds the positions at which a sticky copy of the pattern would match.
fn split_directly(
    cx: &mut Context,
    regexp: Object,
    input: JsString,
    pieces: &mut Pieces,
) -> Result<()> {
    let length = input.length(cx);
    if pieces.room() == 0 {
        return Ok(());
    } else if length == 0 {
        let found = realm::find(cx, RegExp::pattern(cx, regexp), input.inside(cx), 0)?;
        return if found.is_some() { Ok(()) } else { pieces.push(cx, Some(0..0)) };
    }
    let mut batches = Batches::new(cx, regexp, input)?.for_split(pieces.room() <= length);
    let mut start = 0;
    while !batches.is_done(cx) && pieces.room() > 0 {
        cx.safepoint()?;
        let Some(spans) = batches.next(cx)? else { break };
        for groups in spans.chunks_exact(batches.group_count) {
            let found = Span::whole(groups);
            if found.start < length && found.end != start {
                pieces.push(cx, Some(start..found.start))?;
                groups[1..].iter().try_for_each(|group| pieces.push(cx, group.range()))?;
                start = found.end;
            }
        }
    }
    pieces.push(cx, Some(start..length))
}

fn split_by_exec(
    cx: &mut Context,
    splitter: Object,
    flags: Flags,
    input: JsString,
    pieces: &mut Pieces,
) -> Result<()> {
    let length = input.length(cx);
    if length == 0 && pieces.room() > 0 && regexp_exec(cx, splitter, input)?.is_some() {
        return Ok(());
    }
    let (mut start, mut position) = (0, 0);
    while position < length && pieces.room() > 0 {
        let end = cx.scope(|cx| {
            set_last_index(cx, splitter, position)?;
            let Some(result) = regexp_exec(cx, splitter, input)? else { return Ok(start) };
            let end = last_index(cx, splitter)?.to_length(cx)?.min(length as u64) as usize;
            if end != start {
                pieces.push(cx, Some(start..position))?;
                push_captures(cx, result, pieces)?;
            }
            Ok(end)
        })?;
        position = if end == start { position + step_at(cx, input, position, flags) } else { end };
        start = end;
    }
    pieces.push(cx, Some(start..length))
}

fn push_captures(cx: &mut Context, result: Object, pieces: &mut Pieces) -> Result<()> {
    if pieces.room() == 0 {
        return Ok(());
    }
    let end = result.length_of_array_like(cx)?.min(pieces.room() as u64 + 1);
    cx.for_each_index(1..end, |cx, group| {
        let capture = result.get(cx, group)?;
        pieces.push_value(cx, capture)
    })
}
