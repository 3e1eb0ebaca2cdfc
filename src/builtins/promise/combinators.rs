//! `Promise.all`, `allSettled`, `any` and `race`.
//!
//! <https://tc39.es/ecma262/#sec-promise.all>

use super::{CONSTRUCTOR, RESOLVE};
use crate::builtins::error::AGGREGATE_ERROR_PROTOTYPE;
use crate::runtime::*;
use std::cell::Cell;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    All,
    AllSettled,
    Any,
    Race,
}

impl Kind {
    /// Whether such an outcome joins the results. Otherwise it settles the whole at once.
    fn collects(self, is_fulfilled: bool) -> bool {
        match self {
            Self::All => is_fulfilled,
            Self::AllSettled => true,
            Self::Any => !is_fulfilled,
            Self::Race => false,
        }
    }
}

struct Tally {
    kind: Kind,
    /// The inputs that have no result yet, plus one until the iterator is done.
    remaining: Cell<usize>,
}

impl State for Tally {
    const NAME: &'static str = "Combination";
}

/// One call of a combinator. Among its results, it stands in itself for those still to come.
#[derive(Clone, Copy)]
struct Combination(Object);

pub(super) fn all(cx: &mut Context, args: Args) -> Result<Local> {
    combine(cx, args, Kind::All)
}

pub(super) fn all_settled(cx: &mut Context, args: Args) -> Result<Local> {
    combine(cx, args, Kind::AllSettled)
}

pub(super) fn any(cx: &mut Context, args: Args) -> Result<Local> {
    combine(cx, args, Kind::Any)
}

pub(super) fn race(cx: &mut Context, args: Args) -> Result<Local> {
    combine(cx, args, Kind::Race)
}

fn combine(cx: &mut Context, args: Args, kind: Kind) -> Result<Local> {
    let constructor = args.this(cx).require_constructor(cx)?;
    let mut capability = Capability::new(cx, constructor.into())?;
    let [resolve, reject] = capability.functions(cx);
    let tally = Tally { kind, remaining: Cell::new(1) };
    let shown = if kind == Kind::Race { Local::UNDEFINED } else { args.callee(cx).into() };
    let fields = [shown, List::new(cx).into(), resolve, reject, capability.promise.into()];
    let combination = Combination(cx.new_stateful(None, tally, fields));
    if let Err(thrown) = combination.watch_all(cx, constructor, args.get(cx, 0)) {
        capability.settle(cx, Err(cx.catch(thrown)?))?;
    }
    Ok(capability.promise.into())
}

impl Combination {
    // The first field is the function that stack traces show, if any.
    const RESULTS: usize = 1;
    const RESOLVE: usize = 2;
    const REJECT: usize = 3;
    const PROMISE: usize = 4;

    fn from_stored(stored: Local) -> Self {
        Self(stored.as_object().expect("a combination was stored"))
    }

    fn tally(self, cx: &Context) -> &Tally {
        self.0.state(cx)
    }

    fn results(self, cx: &Context) -> List {
        List::from_stored(self.0.field(cx, Self::RESULTS))
    }

    fn watch_all(self, cx: &mut Context, constructor: Object, iterable: Local) -> Result<()> {
        let resolve = constructor.get(cx, name!("resolve"))?.require_callable(cx)?;
        let is_plain = cx.is_intrinsic(constructor, &CONSTRUCTOR)
            && cx.is_intrinsic(resolve, &RESOLVE)
            && cx.heap().fast_paths;
        IteratorRecord::open(cx, iterable)?.for_each(cx, |cx, input| {
            let promise = match is_plain {
                true => cx.promise_resolve(constructor, input)?.into(),
                false => cx.call(resolve, constructor, &[input])?,
            };
            self.watch(cx, promise, is_plain)
        })?;
        match self.count_down(cx) {
            Some(Ok(results)) => self.settle(cx, Ok(results)).map(drop),
            Some(Err(error)) => Err(cx.throw(error)),
            None => Ok(()),
        }
    }

    fn watch(self, cx: &mut Context, input: Local, is_plain: bool) -> Result<()> {
        let results = self.results(cx);
        let index = results.len(cx).into();
        if self.tally(cx).kind != Kind::Race {
            results.push(cx, self.0)?;
        }
        self.tally(cx).remaining.update(|count| count + 1);
        let then = input.get(cx, name!("then"))?;
        if let Some(promise) = input.as_promise(cx)
            && is_plain
            && cx.is_intrinsic(then, &PROMISE_THEN)
            && promise.has_plain_species(cx)
        {
            let whole = self.0.field(cx, Self::PROMISE);
            promise.subscribe(cx, input_settled, [self.0.into(), index, whole]);
            return Ok(());
        }
        let handlers = [true, false].map(|is_fulfilled| self.handler(cx, index, is_fulfilled));
        cx.call(then, input, &handlers).map(drop)
    }

    fn handler(self, cx: &Context, index: Local, is_fulfilled: bool) -> Local {
        if !self.tally(cx).kind.collects(is_fulfilled) {
            return self.0.field(cx, if is_fulfilled { Self::RESOLVE } else { Self::REJECT });
        }
        let captures = [self.0.into(), index, is_fulfilled.into()];
        cx.new_function(name!(""), 1, element_function, &captures).into()
    }

    fn receive(self, cx: &mut Context, index: Local, outcome: Outcome) -> Result<Local> {
        let Tally { kind, remaining } = self.tally(cx);
        if !kind.collects(outcome.is_ok()) {
            return self.settle(cx, outcome);
        }
        let index = index.as_number().expect("an index was stored") as usize;
        let results = self.results(cx);
        // A thenable may call back twice, even after the results have gone to the script.
        if remaining.get() == 0 || !results.get(cx, index).strict_equals(cx, self.0) {
            return Ok(Local::UNDEFINED);
        }
        let result = match (*kind, outcome) {
            (Kind::AllSettled, _) => describe_outcome(cx, outcome).into(),
            (_, Ok(value) | Err(value)) => value,
        };
        results.set(cx, index, result);
        self.count_down(cx).map_or(Ok(Local::UNDEFINED), |outcome| self.settle(cx, outcome))
    }

    /// The outcome of the whole, if this was the last that it waited for.
    fn count_down(self, cx: &Context) -> Option<Outcome> {
        let Tally { kind, remaining } = self.tally(cx);
        remaining.update(|count| count - 1);
        let results = self.results(cx).into_array();
        match kind {
            _ if remaining.get() > 0 => None,
            Kind::All | Kind::AllSettled => Some(Ok(results.into())),
            Kind::Any => Some(Err(all_rejected(cx, results).into())),
            Kind::Race => None,
        }
    }

    fn settle(self, cx: &mut Context, outcome: Outcome) -> Result<Local> {
        let (field, argument) = match outcome {
            Ok(value) => (Self::RESOLVE, value),
            Err(reason) => (Self::REJECT, reason),
        };
        cx.call(self.0.field(cx, field), Local::UNDEFINED, &[argument])
    }
}

fn input_settled(
    cx: &mut Context,
    outcome: Outcome,
    [combination, index, _]: [Local; 3],
) -> Result<()> {
    Combination::from_stored(combination).receive(cx, index, outcome).map(drop)
}

fn element_function(cx: &mut Context, args: Args) -> Result<Local> {
    let [combination, index, is_fulfilled] = [0, 1, 2].map(|place| args.captured(cx, place));
    let value = args.get(cx, 0);
    let outcome = if is_fulfilled.to_boolean(cx) { Ok(value) } else { Err(value) };
    Combination::from_stored(combination).receive(cx, index, outcome)
}

/// `{ status, value }` or `{ status, reason }`
fn describe_outcome(cx: &Context, outcome: Outcome) -> Object {
    let (status, key, value) = match outcome {
        Ok(value) => (name!("fulfilled"), name!("value"), value),
        Err(reason) => (name!("rejected"), name!("reason"), reason),
    };
    let description = cx.new_object();
    description.put(cx, name!("status"), cx.static_string(status), Attributes::PLAIN);
    description.put(cx, key, value, Attributes::PLAIN);
    description
}

fn all_rejected(cx: &Context, errors: Object) -> Object {
    let message = cx.static_string(name!("All promises were rejected"));
    let error = cx.new_error_object(cx.intrinsic(&AGGREGATE_ERROR_PROTOTYPE), message.into());
    error.put(cx, name!("errors"), errors, Attributes::HIDDEN);
    error
}
