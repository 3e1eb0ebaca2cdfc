//! `DisposableStack` and `AsyncDisposableStack`
//!
//! <https://tc39.es/ecma262/#sec-disposablestack-objects>

use crate::heap::Value;
use crate::runtime::*;

pub static CONSTRUCTOR: Intrinsic =
    Intrinsic::constructor("DisposableStack", 0, construct::<false>, Some(&PROTOTYPE), &[]);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &CONSTRUCTOR),
    method("use", 1, use_value::<false>),
    method("dispose", 0, dispose),
    method("adopt", 2, adopt::<false>),
    method("defer", 1, defer::<false>),
    method("move", 0, move_resources::<false>),
    getter("disposed", disposed::<false>),
    symbol_alias(WellKnown::Dispose, "dispose"),
    to_string_tag("DisposableStack"),
]);

pub static ASYNC_CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
    "AsyncDisposableStack",
    0,
    construct::<true>,
    Some(&ASYNC_PROTOTYPE),
    &[],
);

static ASYNC_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &ASYNC_CONSTRUCTOR),
    method("use", 1, use_value::<true>),
    method("disposeAsync", 0, dispose_async),
    method("adopt", 2, adopt::<true>),
    method("defer", 1, defer::<true>),
    method("move", 0, move_resources::<true>),
    getter("disposed", disposed::<true>),
    symbol_alias(WellKnown::AsyncDispose, "disposeAsync"),
    to_string_tag("AsyncDisposableStack"),
]);

struct Stack<const ASYNC: bool>;

/// The field with a list of each resource and its disposer, or `undefined` once disposed.
const RESOURCES: usize = 0;

impl<const ASYNC: bool> State for Stack<ASYNC> {
    const NAME: &'static str = if ASYNC { "AsyncDisposableStack" } else { "DisposableStack" };
}

impl<const ASYNC: bool> Stack<ASYNC> {
    fn prototype() -> &'static Intrinsic {
        if ASYNC { &ASYNC_PROTOTYPE } else { &PROTOTYPE }
    }

    /// The resources of `this`, which must not have been disposed.
    fn resources(cx: &Context, args: Args) -> Result<List> {
        let resources = args.this_stateful::<Self>(cx)?.field(cx, RESOURCES).defined();
        resources.map(List::from_stored).ok_or_else(|| {
            let method = cx.name_of(args.callee(cx).inside(cx)).unwrap_or_default();
            let class = Self::NAME;
            cx.reference_error(format!(
                "Cannot call {class}.prototype.{method} on an already-disposed DisposableStack"
            ))
        })
    }

    /// Leaves `this` disposed, and gives the resources that it had.
    fn take_resources(cx: &Context, args: Args) -> Result<List> {
        let stack = args.this_stateful::<Self>(cx)?;
        let resources = stack.field(cx, RESOURCES).defined();
        stack.set_field(cx, RESOURCES, Local::UNDEFINED);
        Ok(resources.map_or_else(|| List::new(cx), List::from_stored))
    }
}

fn construct<const ASYNC: bool>(cx: &mut Context, args: Args) -> Result<Local> {
    let prototype =
        args.require_new(cx)?.prototype_for_instance(cx, Stack::<ASYNC>::prototype())?;
    Ok(cx.new_stateful(prototype, Stack::<ASYNC>, [List::new(cx).into()]).into())
}

fn add(cx: &Context, resources: List, resource: Local, disposer: Local) -> Result<()> {
    resources.push(cx, resource)?;
    resources.push(cx, disposer)
}

fn use_value<const ASYNC: bool>(cx: &mut Context, args: Args) -> Result<Local> {
    let (resources, value) = (Stack::<ASYNC>::resources(cx, args)?, args.get(cx, 0));
    let disposer = cx.get_disposer(value, ASYNC)?;
    add(cx, resources, value, disposer).map(|()| value)
}

fn adopt<const ASYNC: bool>(cx: &mut Context, args: Args) -> Result<Local> {
    let (resources, value) = (Stack::<ASYNC>::resources(cx, args)?, args.get(cx, 0));
    let callback = args.callable(cx, 1)?;
    let pass_value: NativeFn =
        |cx, args| cx.call(args.captured(cx, 0), Local::UNDEFINED, &[args.this(cx)]);
    let disposer = cx.new_function(name!(""), 0, pass_value, &[callback.into()]);
    add(cx, resources, value, disposer.into()).map(|()| value)
}

fn defer<const ASYNC: bool>(cx: &mut Context, args: Args) -> Result<Local> {
    let resources = Stack::<ASYNC>::resources(cx, args)?;
    add(cx, resources, Local::UNDEFINED, args.callable(cx, 0)?.into()).map(|()| Local::UNDEFINED)
}

fn move_resources<const ASYNC: bool>(cx: &mut Context, args: Args) -> Result<Local> {
    Stack::<ASYNC>::resources(cx, args)?;
    let resources = Stack::<ASYNC>::take_resources(cx, args)?;
    let prototype = cx.intrinsic(Stack::<ASYNC>::prototype());
    Ok(cx.new_stateful(prototype, Stack::<ASYNC>, [resources.into()]).into())
}

fn disposed<const ASYNC: bool>(cx: &mut Context, args: Args) -> Result<Local> {
    Ok(args.this_stateful::<Stack<ASYNC>>(cx)?.field(cx, RESOURCES).is_undefined().into())
}

/// The work of disposing of a stack's resources, last first.
///
/// <https://tc39.es/ecma262/#sec-disposeresources>
#[derive(Clone, Copy)]
struct Disposal {
    resources: List,
    /// Empty, or the one error that stands for all so far.
    failure: List,
}

impl Disposal {
    fn new(cx: &Context, resources: List) -> Self {
        Self { resources, failure: List::new(cx) }
    }

    /// Calls the next disposer, if any is left, and gives what it returned.
    fn call_next(self, cx: &mut Context) -> Option<Result<Local>> {
        loop {
            let (disposer, resource) = (self.resources.pop(cx)?, self.resources.pop(cx)?);
            if !disposer.is_undefined() {
                return Some(cx.call(disposer, resource, &[]));
            }
        }
    }

    fn note_error(self, cx: &Context, error: Local) -> Result<()> {
        let earlier = self.failure.pop(cx);
        self.failure.push(cx, earlier.map_or(error, |earlier| cx.suppress_error(error, earlier)))
    }

    fn outcome(self, cx: &Context) -> Outcome {
        self.failure.pop(cx).map_or(Ok(Local::UNDEFINED), Err)
    }

    /// Carries on to the next `await`. `owes_await` asks for one even if no disposer gives cause.
    fn advance(self, cx: &mut Context, promise: Promise, owes_await: bool) -> Result<()> {
        let kept = [self.resources.into(), self.failure.into(), promise.into()];
        cx.repeat(|cx| {
            let Some(result) = self.call_next(cx) else {
                return match owes_await {
                    true => cx.after(Local::UNDEFINED, disposer_settled, kept).map(Some),
                    false => promise.settle(cx, self.outcome(cx)).map(Some),
                };
            };
            match result.and_then(|result| cx.after(result, disposer_settled, kept)) {
                Ok(()) => Ok(Some(())),
                Err(thrown) => self.note_error(cx, cx.catch(thrown)?).map(|()| None),
            }
        })
    }
}

fn disposer_settled(
    cx: &mut Context,
    outcome: Outcome,
    [resources, failure, promise]: [Local; 3],
) -> Result<()> {
    let [resources, failure] = [resources, failure].map(List::from_stored);
    let disposal = Disposal { resources, failure };
    if let Err(error) = outcome {
        disposal.note_error(cx, error)?;
    }
    disposal.advance(cx, Promise::from_stored(promise), false)
}

fn dispose(cx: &mut Context, args: Args) -> Result<Local> {
    let disposal = Disposal::new(cx, Stack::<false>::take_resources(cx, args)?);
    cx.repeat(|cx| match disposal.call_next(cx) {
        Some(Ok(_)) => Ok(None),
        Some(Err(thrown)) => disposal.note_error(cx, cx.catch(thrown)?).map(|()| None),
        None => Ok(Some(())),
    })?;
    disposal.outcome(cx).map_err(|error| cx.throw(error))
}

fn dispose_async(cx: &mut Context, args: Args) -> Result<Local> {
    let promise = Promise::attempt(cx, |cx, promise| {
        let resources = Stack::<true>::take_resources(cx, args)?;
        let entries = resources.into_array().inside(cx);
        let has_nullish_resource =
            entries.dense_values().skip(1).step_by(2).any(Value::is_undefined);
        Disposal::new(cx, resources).advance(cx, promise, has_nullish_resource)
    });
    promise.map(Local::from)
}
