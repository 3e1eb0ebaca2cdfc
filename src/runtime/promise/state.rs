//! A promise's state and reactions, as far as they can change without running a script.

use super::{PROMISE_SPECIES, follow};
use crate::heap::{Class, Field, ObjectRef, Position, Premise, Read, Shape, Value};
use crate::runtime::{Context, Continuation, Core, State, WellKnown, name};
use std::cell::Cell;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(u32)]
pub(super) enum Status {
    #[default]
    Pending,
    Fulfilled,
    Rejected,
}

/// Laid out so that a new one is written in whole words.
#[derive(Default)]
#[repr(C)]
pub(super) struct PromiseData {
    /// Most promises get one reaction, which they hold themselves.
    first_reaction: Cell<Option<Continuation>>,
    status: Cell<Status>,
    is_handled: Cell<bool>,
    /// Whether the host has been told that its rejection has no handler.
    is_reported: Cell<bool>,
    _padding: u16,
}

impl State for PromiseData {
    const NAME: &'static str = "Promise";
}

/// A reaction after the first. Its fields are laid out as a promise's are.
struct Reaction(Continuation);

impl State for Reaction {
    const NAME: &'static str = "Reaction";
}

/// The field that links the later reactions, newest first, until it holds the promise's result.
const LINK: usize = 0;
const RESULT: usize = LINK;
/// The first of the three fields with the values that a reaction keeps.
const KEPT: usize = 1;

#[inline(always)]
fn take_kept<'a>(fields: &[Field<'a>]) -> [Value<'a>; 3] {
    [fields[KEPT].take(), fields[KEPT + 1].take(), fields[KEPT + 2].take()]
}

/// What a resolution would find as a value's `then`, unless looking could run a script.
#[inline(always)]
pub(super) fn quiet_then<'a>(cx: &'a Context, value: Value<'a>) -> Option<Value<'a>> {
    match value.as_object() {
        Some(object) => object.read_data(cx.heap(), cx.heap().static_key(name!("then"))),
        None => Some(Value::UNDEFINED),
    }
}

/// Turns a list of reactions around, and gives its new head.
fn reverse<'a>(cx: &'a Context, mut rest: Value<'a>) -> Value<'a> {
    let mut reversed = Value::UNDEFINED;
    while let Some(reaction) = rest.as_object() {
        rest = reaction.fields()[LINK].get();
        reaction.set_field(cx.heap(), LINK, reversed);
        reversed = reaction.into();
    }
    reversed
}

/// A promise without a handle.
#[derive(Clone, Copy)]
pub(in crate::runtime) struct PromiseRef<'a> {
    pub object: ObjectRef<'a>,
    data: &'a PromiseData,
    fields: &'a [Field<'a>; 4],
}

impl<'a> PromiseRef<'a> {
    #[inline(always)]
    pub fn of(value: Value<'a>) -> Option<Self> {
        let object = value.as_object()?;
        Some(Self { object, data: object.state()?, fields: object.fields().try_into().ok()? })
    }

    #[inline(always)]
    pub fn from_stored(stored: Value<'a>) -> Self {
        Self::of(stored).expect("a promise was stored")
    }

    /// Makes a pending promise.
    #[inline(always)]
    pub fn create(cx: &'a Context) -> ObjectRef<'a> {
        static SHAPE: Position = Position::new();
        let (heap, realm) = (cx.heap(), cx.heap().realm());
        let shape = realm.cached_shape(&SHAPE, || {
            heap.root_shape(Some(realm.core(heap, Core::PromisePrototype)), Class::Stateful)
        });
        Self::create_with_shape(cx, shape)
    }

    #[inline(always)]
    pub(super) fn create_with_shape(cx: &'a Context, shape: Shape<'a>) -> ObjectRef<'a> {
        cx.heap().new_stateful(shape, PromiseData::default(), [Value::UNDEFINED; 4], [])
    }

    pub(super) fn outcome(self) -> Option<Result<Value<'a>, Value<'a>>> {
        match self.data.status.get() {
            Status::Pending => None,
            Status::Fulfilled => Some(Ok(self.fields[RESULT].get())),
            Status::Rejected => Some(Err(self.fields[RESULT].get())),
        }
    }

    /// The values kept by the first to ask for a pending promise's outcome. A reaction that settles
    /// another promise keeps that last.
    pub fn first_reaction(self) -> Option<[Value<'a>; 3]> {
        self.data.first_reaction.get()?;
        Some(std::array::from_fn(|index| self.fields[KEPT + index].get()))
    }

    pub fn is_handled(self) -> bool {
        self.data.is_handled.get()
    }

    pub(super) fn mark_handled(self) {
        self.data.is_handled.set(true);
    }

    pub(super) fn mark_reported(self) {
        self.data.is_reported.set(true);
    }

    #[inline(always)]
    pub(super) fn finish(self, cx: &'a Context, status: Status, result: Value<'a>) {
        let Self { object, data, fields } = self;
        if data.status.get() != Status::Pending {
            return;
        }
        data.status.set(status);
        let (later, is_failure) = (fields[LINK].get(), status == Status::Rejected);
        object.set_field(cx.heap(), RESULT, result);
        if let Some(continuation) = data.first_reaction.take() {
            cx.enqueue_inside(continuation, is_failure, result, take_kept(fields));
        }
        if later.is_object() {
            trigger_later_reactions(cx, later, is_failure, result);
        }
        if is_failure && !data.is_handled.get() {
            cx.note_rejection(object);
        }
    }

    /// Resolves the promise and says so, unless looking for a `then` could run a script or throw.
    #[inline(always)]
    pub fn try_resolve(self, cx: &'a Context, value: Value<'a>) -> bool {
        let then = quiet_then(cx, value).filter(|_| value != self.object.into());
        then.map(|then| self.resolve_given_then(cx, value, then)).is_some()
    }

    #[inline(always)]
    pub(super) fn resolve_given_then(self, cx: &'a Context, value: Value<'a>, then: Value<'a>) {
        if then.as_object().is_some_and(|then| then.is_callable()) {
            cx.enqueue_value(follow, Value::UNDEFINED, [self.object.into(), value, then]);
        } else {
            self.finish(cx, Status::Fulfilled, value);
        }
    }

    /// Has `continuation` run as a job, with `kept`, once the promise has settled.
    #[inline(always)]
    pub fn subscribe(self, cx: &'a Context, continuation: Continuation, kept: [Value<'a>; 3]) {
        let (continuation, kept) = cx.carry_async_context(continuation, kept);
        let (heap, Self { object, data, fields }) = (cx.heap(), self);
        data.is_handled.set(true);
        if data.status.get() != Status::Pending {
            if data.is_reported.take() {
                cx.note_late_handling(object);
            }
            let is_failure = data.status.get() == Status::Rejected;
            cx.enqueue_inside(continuation, is_failure, fields[RESULT].get(), kept);
        } else if data.first_reaction.get().is_none() {
            data.first_reaction.set(Some(continuation));
            (KEPT..).zip(kept).for_each(|(field, value)| object.set_field(heap, field, value));
        } else {
            self.add_later_reaction(cx, continuation, kept);
        }
    }

    #[inline(never)]
    fn add_later_reaction(self, cx: &'a Context, continuation: Continuation, kept: [Value<'a>; 3]) {
        let heap = cx.heap();
        let shape = heap.root_shape(None, Class::Stateful);
        let values = [self.fields[LINK].get(), kept[0], kept[1], kept[2]];
        let reaction = heap.new_stateful(shape, Reaction(continuation), values, []);
        self.object.set_field(heap, LINK, reaction.into());
    }

    /// Whether the species is `Promise` itself, and asking for it would run no script.
    #[inline(always)]
    pub fn has_plain_species(self, cx: &'a Context) -> bool {
        let (heap, realm, promise) = (cx.heap(), cx.heap().realm(), self.object);
        promise.upholds(heap, realm, Premise::PromiseSpecies, |evidence| {
            let constructor = realm.core(heap, Core::Promise);
            evidence.object(promise, heap.static_key(name!("constructor"))) == Some(constructor)
                && matches!(
                    evidence.read(constructor, heap.symbol_key(WellKnown::Species)),
                    Read::Getter(getter) if getter == realm.intrinsic(heap, &PROMISE_SPECIES).into()
                )
        })
    }
}

#[inline(never)]
fn trigger_later_reactions<'a>(
    cx: &'a Context,
    newest: Value<'a>,
    is_failure: bool,
    result: Value<'a>,
) {
    let mut rest = reverse(cx, newest);
    while let Some(reaction) = rest.as_object() {
        let Reaction(continuation) = reaction.state().expect("only reactions are linked");
        cx.enqueue_inside(*continuation, is_failure, result, take_kept(reaction.fields()));
        rest = reaction.fields()[LINK].get();
    }
}
