//! Iterating over a string's code points: <https://tc39.es/ecma262/#sec-string-iterator-objects>

use super::this_string;
use crate::builtins::iterator;
use crate::runtime::*;
use std::cell::Cell;

static PROTOTYPE: Intrinsic =
    Intrinsic::object(&[iterator_next(step), to_string_tag(StringIterator::NAME)])
        .inheriting(&iterator::PROTOTYPE);

struct StringIterator {
    position: Cell<usize>,
}

impl State for StringIterator {
    const NAME: &'static str = "String Iterator";
}

const STRING: usize = 0;

pub(super) fn iterate(cx: &mut Context, args: Args) -> Result<Local> {
    let string = this_string(cx, args)?;
    let state = StringIterator { position: Cell::new(0) };
    Ok(cx.new_stateful(cx.intrinsic(&PROTOTYPE), state, [string.into()]).into())
}

fn step(cx: &mut Context, this: Local) -> Result<Option<Local>> {
    let iterator = this.as_stateful::<StringIterator>(cx).ok_or_else(|| {
        cx.type_error(format!("next method called on incompatible receiver {}", cx.describe(this)))
    })?;
    let string = iterator.inside(cx).fields()[STRING].get().as_string();
    let text = string.expect("the field holds a string").text(cx.heap());
    let position = &iterator.state::<StringIterator>(cx).position;
    let start = position.get();
    let Some((_, length)) = text.code_point_at(start) else { return Ok(None) };
    position.set(start + length);
    Ok(Some(cx.new_string(text.slice(start..start + length))?.into()))
}
