//! The methods that take a pattern, which is either a string or an object that does the work.

use super::search::find_until;
use super::substitution::{Matches, Replacement};
use super::{Pieces, method_name, this_coercible};
use crate::builtins::regexp::{self, Direct};
use crate::regexp::{Flags, Span};
use crate::runtime::*;

pub(super) const METHODS: &[Member] = &[
    method("match", 1, find_matches),
    method("matchAll", 1, match_all),
    method("replace", 2, |cx, args| replace(cx, args, Flags::empty())),
    method("replaceAll", 2, replace_all),
    method("search", 1, search),
    method("split", 2, split),
];

/// Searches for a string let garbage be collected after this many matches.
const MATCHES_PER_BATCH: usize = 2048;

/// The pattern and `this`, if they are an untouched regexp and a string.
#[inline(always)]
fn direct(cx: &Context, args: Args) -> Option<Direct<'_>> {
    let direct = Direct::new(cx, args.inside(cx, 0), args.this_inside(cx))?;
    direct.is_untouched().then_some(direct)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.match>
fn find_matches(cx: &mut Context, args: Args) -> Result<Local> {
    match direct(cx, args) {
        Some(direct) if !direct.flags().contains(Flags::GLOBAL) => direct.exec(),
        Some(direct) => {
            let (regexp, input) = direct.handles();
            regexp::match_globally(cx, regexp, input)
        }
        None => use_regexp(cx, args, WellKnown::Match, Flags::empty()),
    }
}

/// <https://tc39.es/ecma262/#sec-string.prototype.search>
fn search(cx: &mut Context, args: Args) -> Result<Local> {
    match direct(cx, args) {
        Some(direct) => direct.search(),
        None => use_regexp(cx, args, WellKnown::Search, Flags::empty()),
    }
}

/// Hands the call to the pattern's own method, if it is an object that has one.
#[inline]
fn delegate(
    cx: &mut Context,
    pattern: Local,
    symbol: WellKnown,
    arguments: &[Local],
) -> Result<Option<Local>> {
    if !pattern.is_object() {
        return Ok(None);
    }
    pattern.get_method(cx, symbol)?.map(|method| cx.call(method, pattern, arguments)).transpose()
}

/// The general form of `match`, `matchAll` and `search`.
fn use_regexp(cx: &mut Context, args: Args, symbol: WellKnown, flags: Flags) -> Result<Local> {
    let (this, pattern) = (this_coercible(cx, args)?, args.get(cx, 0));
    if let Some(result) = delegate(cx, pattern, symbol, &[this])? {
        return Ok(result);
    }
    let string = this.to_string(cx)?;
    let source = regexp::string_or_empty(cx, pattern)?;
    let regexp = cx.new_regexp(source, cx.new_string(flags.to_string())?)?;
    regexp.local().invoke(cx, symbol, &[string.into()])
}

/// <https://tc39.es/ecma262/#sec-string.prototype.matchall>
fn match_all(cx: &mut Context, args: Args) -> Result<Local> {
    require_global(cx, args)?;
    use_regexp(cx, args, WellKnown::MatchAll, Flags::GLOBAL)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.replaceall>
fn replace_all(cx: &mut Context, args: Args) -> Result<Local> {
    require_global(cx, args)?;
    replace(cx, args, Flags::GLOBAL)
}

fn require_global(cx: &mut Context, args: Args) -> Result<()> {
    this_coercible(cx, args)?;
    let Some(pattern) = args.get(cx, 0).as_object() else { return Ok(()) };
    if pattern.local().is_regexp(cx)? && !regexp::read_flags(cx, pattern)?.contains(Flags::GLOBAL) {
        let method = method_name(cx, args);
        return Err(cx.type_error(format!("{method} called with a non-global RegExp argument")));
    }
    Ok(())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.replace>
fn replace(cx: &mut Context, args: Args, flags: Flags) -> Result<Local> {
    let (this, pattern) = (this_coercible(cx, args)?, args.get(cx, 0));
    let replacement = args.get(cx, 1);
    // Converting an object could run a script, and so touch the regexp after the check.
    if (!replacement.is_object() || replacement.as_callable(cx).is_some())
        && let Some((regexp, input)) = direct(cx, args).map(Direct::handles)
    {
        let replacement = Replacement::new(cx, replacement)?;
        return Ok(regexp::replace_directly(cx, regexp, input, replacement)?.into());
    }
    if let Some(result) = delegate(cx, pattern, WellKnown::Replace, &[this, replacement])? {
        return Ok(result);
    }
    let string = this.to_string(cx)?;
    let needle = pattern.to_string(cx)?;
    let replacement = Replacement::new(cx, replacement)?;
    let (mut matches, mut from) = (Matches::default(), 0);
    let (length, is_global) = (needle.length(cx), flags.contains(Flags::GLOBAL));
    loop {
        let mut count = 0;
        let last = find_until(cx, string, needle, from, |start| {
            matches.extend(&[Span::new(start..start + length)], 1);
            count += 1;
            Ok(!is_global || count == MATCHES_PER_BATCH)
        })?;
        match last {
            Some(start) if is_global => from = start + length.max(1),
            _ => break,
        }
        matches.make_room(cx)?;
    }
    Ok(matches.replace(cx, string, &[], replacement)?.into())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.split>
fn split(cx: &mut Context, args: Args) -> Result<Local> {
    let (this, pattern, limit) = (this_coercible(cx, args)?, args.get(cx, 0), args.get(cx, 1));
    if let Some(result) = delegate(cx, pattern, WellKnown::Split, &[this, limit])? {
        return Ok(result);
    }
    let string = this.to_string(cx)?;
    let mut pieces = Pieces::new(cx, string, limit)?;
    let separator = pattern.to_string(cx)?;
    let (length, gap) = (string.length(cx), separator.length(cx));
    if pattern.is_undefined() {
        pieces.push(cx, Some(0..length))?;
    } else if gap == 0 {
        for index in 0..length.min(pieces.room()) {
            pieces.push(cx, Some(index..index + 1))?;
            cx.safepoint()?;
        }
    } else {
        let mut start = 0;
        while pieces.room() > 0 {
            let last = find_until(cx, string, separator, start, |end| {
                pieces.push(cx, Some(start..end))?;
                start = end + gap;
                Ok(pieces.room().is_multiple_of(MATCHES_PER_BATCH))
            })?;
            if last.is_none() {
                break;
            }
            cx.safepoint()?;
        }
        pieces.push(cx, Some(start..length))?;
    }
    Ok(pieces.finish())
}
