//! `Symbol.matchAll` and its iterator: <https://tc39.es/ecma262/#sec-regexp-string-iterator-objects>

use super::exec::{last_index, regexp_exec, set_last_index, step_past};
use super::{CONSTRUCTOR, read_letters, realm, this_object};
use crate::builtins::iterator;
use crate::regexp::Flags;
use crate::runtime::*;

static PROTOTYPE: Intrinsic =
    Intrinsic::object(&[iterator_next(step), to_string_tag(MatchIterator::NAME)])
        .inheriting(&iterator::PROTOTYPE);

struct MatchIterator {
    flags: Flags,
}

impl State for MatchIterator {
    const NAME: &'static str = "RegExp String Iterator";
}

/// The field with the iterator's own regexp, or `undefined` once it is done.
const REGEXP: usize = 0;
const INPUT: usize = 1;

/// <https://tc39.es/ecma262/#sec-regexp-prototype-%symbol.matchall%>
pub(super) fn match_all(cx: &mut Context, args: Args) -> Result<Local> {
    let regexp = this_object(cx, args)?;
    let input = args.get(cx, 0).to_string(cx)?;
    let species = regexp.species_constructor(cx, &CONSTRUCTOR)?;
    let (copy, flags) = if cx.is_intrinsic(species, &CONSTRUCTOR) && realm::is_untouched(cx, regexp)
    {
        (cx.copy_regexp(regexp), RegExp::flags(cx, regexp))
    } else {
        let (letters, flags) = read_letters(cx, regexp)?;
        (cx.construct(species, &[regexp.into(), letters.into()])?, flags)
    };
    let start = last_index(cx, regexp)?.to_length(cx)?;
    set_last_index(cx, copy, start)?;
    let fields = [copy.into(), input.into()];
    Ok(cx.new_stateful(cx.intrinsic(&PROTOTYPE), MatchIterator { flags }, fields).into())
}

fn step(cx: &mut Context, this: Local) -> Result<Option<Local>> {
    let iterator = this.as_stateful::<MatchIterator>(cx).ok_or_else(|| {
        cx.type_error(format!("next method called on incompatible receiver {}", cx.describe(this)))
    })?;
    let Some(regexp) = iterator.field(cx, REGEXP).as_object() else { return Ok(None) };
    let input = iterator.field(cx, INPUT).as_string().expect("the field holds a string");
    let flags = iterator.state::<MatchIterator>(cx).flags;
    let result = regexp_exec(cx, regexp, input)?;
    match result {
        Some(result) if flags.contains(Flags::GLOBAL) => {
            step_past(cx, regexp, input, result, flags)?;
        }
        _ => iterator.set_field(cx, REGEXP, Local::UNDEFINED),
    }
    Ok(result.map(Local::from))
}
