//! The lazy iterators that `map`, `zip` and their like return, which behave as generators do.
//!
//! <https://tc39.es/ecma262/#sec-iterator-helper-objects>

use super::receiver;
use crate::runtime::*;
use std::cell::Cell;

/// Gives a helper's next value. Once it gives none or throws, it is not called again.
pub(super) type Advance = fn(&mut Context, Helper) -> Result<Option<Local>>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Unstarted,
    Suspended,
    Running,
    Done,
}

struct HelperState {
    advance: Advance,
    status: Cell<Status>,
    count: Cell<u64>,
}

impl State for HelperState {
    const NAME: &'static str = "Iterator Helper";
}

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    iterator_next(step),
    method("return", 0, finish),
    to_string_tag(HelperState::NAME),
])
.inheriting(&super::PROTOTYPE);

/// An iterator that draws on others, its *sources*, each of which is open until it is forgotten.
#[derive(Clone, Copy)]
pub(super) struct Helper(Object);

impl Helper {
    /// The field with a list of each source's iterator and `next` method in turn.
    const SOURCES: usize = 0;
    /// The first of two fields that are the `Advance` function's own.
    const OPERANDS: usize = 1;

    pub(super) fn new(cx: &Context, advance: Advance, count: u64, operands: [Local; 2]) -> Self {
        let state = HelperState { advance, status: Status::Unstarted.into(), count: count.into() };
        let fields = [List::new(cx).into(), operands[0], operands[1]];
        Self(cx.new_stateful(cx.intrinsic(&PROTOTYPE), state, fields))
    }

    #[inline]
    fn state(self, cx: &Context) -> &HelperState {
        self.0.state(cx)
    }

    /// A number that is the `Advance` function's own.
    #[inline]
    pub(super) fn count(self, cx: &Context) -> &Cell<u64> {
        &self.state(cx).count
    }

    #[inline]
    pub(super) fn operand(self, cx: &Context, index: usize) -> Local {
        self.0.field(cx, Self::OPERANDS + index)
    }

    #[inline]
    fn sources(self, cx: &Context) -> List {
        List::from_stored(self.0.field(cx, Self::SOURCES))
    }

    /// How many places for sources there are, whether open or not.
    pub(super) fn source_count(self, cx: &Context) -> usize {
        self.sources(cx).len(cx) / 2
    }

    #[inline]
    pub(super) fn source(self, cx: &Context, index: usize) -> Option<IteratorRecord> {
        let sources = self.sources(cx);
        let iterator = sources.get(cx, 2 * index).as_object()?;
        Some(IteratorRecord { iterator, next: sources.get(cx, 2 * index + 1) })
    }

    /// Puts a source in one of the places, or just after the last.
    pub(super) fn set_source(
        self,
        cx: &Context,
        index: usize,
        source: IteratorRecord,
    ) -> Result<()> {
        let sources = self.sources(cx);
        while sources.len(cx) < 2 * index + 2 {
            sources.push(cx, Local::UNDEFINED)?;
        }
        sources.set(cx, 2 * index, source.iterator);
        sources.set(cx, 2 * index + 1, source.next);
        Ok(())
    }

    fn forget_source(self, cx: &Context, index: usize) {
        self.sources(cx).set(cx, 2 * index, Local::UNDEFINED);
    }

    /// A source's next value. A source that ends or throws is forgotten, as it must not be closed.
    #[inline]
    pub(super) fn pull(self, cx: &mut Context, index: usize) -> Result<Option<Local>> {
        self.draw(cx, index, |cx, source| source.step(cx))
    }

    /// As `pull`, but only says whether there was a value.
    pub(super) fn skip(self, cx: &mut Context, index: usize) -> Result<bool> {
        Ok(self.draw(cx, index, |cx, source| Ok(source.skip(cx)?.then_some(())))?.is_some())
    }

    #[inline]
    fn draw<T>(
        self,
        cx: &mut Context,
        index: usize,
        step: impl FnOnce(&mut Context, IteratorRecord) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let Some(source) = self.source(cx, index) else { return Ok(None) };
        let outcome = step(cx, source);
        if !matches!(outcome, Ok(Some(_))) {
            self.forget_source(cx, index);
        }
        outcome
    }

    /// Closes the open sources, last first. The first exception wins, be it already in `outcome`.
    ///
    /// <https://tc39.es/ecma262/#sec-iteratorcloseall>
    pub(super) fn close_sources(self, cx: &mut Context, mut outcome: Result<()>) -> Result<()> {
        for index in (0..self.source_count(cx)).rev() {
            outcome = cx.scope(|cx| {
                let Some(source) = self.source(cx, index) else { return outcome };
                self.forget_source(cx, index);
                match outcome {
                    Ok(()) => source.iterator.close_iterator(cx),
                    Err(thrown) => Err(source.iterator.abandon_iterator(cx, thrown)),
                }
            });
        }
        outcome
    }

    /// Checks the receiver of `next` or `return`.
    #[inline]
    fn idle(cx: &Context, this: Local, method: &str) -> Result<(Self, Status)> {
        let helper = Self(receiver::<HelperState>(cx, this, method)?);
        match helper.state(cx).status.get() {
            Status::Running => Err(cx.type_error("Generator is already running")),
            status => Ok((helper, status)),
        }
    }

    fn end(self, cx: &mut Context, outcome: Result<()>) -> Result<()> {
        let outcome = self.close_sources(cx, outcome);
        self.state(cx).status.set(Status::Done);
        outcome
    }
}

impl From<Helper> for Local {
    fn from(helper: Helper) -> Self {
        helper.0.into()
    }
}

/// <https://tc39.es/ecma262/#sec-%iteratorhelperprototype%.next>
fn step(cx: &mut Context, this: Local) -> Result<Option<Local>> {
    let (helper, status) = Helper::idle(cx, this, "next")?;
    if status == Status::Done {
        return Ok(None);
    }
    helper.state(cx).status.set(Status::Running);
    match (helper.state(cx).advance)(cx, helper) {
        Ok(Some(value)) => {
            helper.state(cx).status.set(Status::Suspended);
            Ok(Some(value))
        }
        outcome => helper.end(cx, outcome.map(drop)).map(|()| None),
    }
}

/// <https://tc39.es/ecma262/#sec-%iteratorhelperprototype%.return>
fn finish(cx: &mut Context, args: Args) -> Result<Local> {
    let (helper, status) = Helper::idle(cx, args.this(cx), "return")?;
    if status != Status::Done {
        // A source's `return` can tell these apart by calling back.
        let meanwhile = if status == Status::Unstarted { Status::Done } else { Status::Running };
        helper.state(cx).status.set(meanwhile);
        helper.end(cx, Ok(()))?;
    }
    Ok(cx.new_iterator_result(Local::UNDEFINED, true).into())
}
