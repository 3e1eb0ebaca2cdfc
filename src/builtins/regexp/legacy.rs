//! `RegExp.$1` and the other properties that describe a realm's last match.
//!
//! <https://github.com/tc39/proposal-regexp-legacy-features>

use super::CONSTRUCTOR;
use super::realm::Shared;
use crate::regexp::Span;
use crate::runtime::*;
use std::ops::Range;

pub(super) const STATICS: &[Member] = &[
    accessor("input", input, set_input),
    accessor("$_", input, set_input),
    getter("lastMatch", group::<0>),
    getter("$&", group::<0>),
    getter("lastParen", last_paren),
    getter("$+", last_paren),
    getter("leftContext", left_context),
    getter("$`", left_context),
    getter("rightContext", right_context),
    getter("$'", right_context),
    getter("$1", group::<1>),
    getter("$2", group::<2>),
    getter("$3", group::<3>),
    getter("$4", group::<4>),
    getter("$5", group::<5>),
    getter("$6", group::<6>),
    getter("$7", group::<7>),
    getter("$8", group::<8>),
    getter("$9", group::<9>),
];

fn require_constructor(cx: &Context, args: Args) -> Result<()> {
    if cx.is_intrinsic(args.this(cx), &CONSTRUCTOR) {
        return Ok(());
    }
    let receiver = cx.describe(args.this(cx));
    Err(cx.type_error(format!("The last match is a property of RegExp alone, not of {receiver}")))
}

fn input(cx: &mut Context, args: Args) -> Result<Local> {
    require_constructor(cx, args)?;
    Ok(cx.root(Shared::current(cx.heap()).input()))
}

fn set_input(cx: &mut Context, args: Args) -> Result<Local> {
    require_constructor(cx, args)?;
    let input = args.get(cx, 0).to_string(cx)?;
    Shared::current(cx.heap()).set_input(cx.heap(), input.inside(cx));
    Ok(Local::UNDEFINED)
}

/// The part of the last subject that `choose` picks, given the groups and the subject's length.
fn part(
    cx: &Context,
    args: Args,
    choose: impl FnOnce(&[Span], usize) -> Option<Range<usize>>,
) -> Result<Local> {
    require_constructor(cx, args)?;
    let shared = Shared::current(cx.heap());
    let range = choose(&shared.last_groups(), shared.last_subject().len()).unwrap_or_default();
    Ok(cx.root(cx.heap().substring(shared.last_subject(), range)).into())
}

fn group<const GROUP: usize>(cx: &mut Context, args: Args) -> Result<Local> {
    part(cx, args, |groups, _| groups.get(GROUP)?.range())
}

fn last_paren(cx: &mut Context, args: Args) -> Result<Local> {
    part(cx, args, |groups, _| groups.get(1..)?.last()?.range())
}

fn left_context(cx: &mut Context, args: Args) -> Result<Local> {
    part(cx, args, |groups, _| Some(0..groups.first()?.range()?.start))
}

fn right_context(cx: &mut Context, args: Args) -> Result<Local> {
    part(cx, args, |groups, length| Some(groups.first()?.range()?.end..length))
}
