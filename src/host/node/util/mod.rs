//! `node:util`: <https://nodejs.org/api/util.html>

pub mod equality;
pub mod types;

use crate::heap::{Heap, SymbolRef};
use crate::host::inspect::{self, InspectOptions};
use crate::host::web::interface::{enumerable, new_text};
use crate::host::web::text;
use crate::host::{errors, event_loop};
use crate::runtime::*;
use equality::Strictness;

pub static MODULE: Intrinsic = Intrinsic::object(&enumerable([
    method("callbackify", 1, |cx, args| wrap(cx, args, call_with_callback).map(Local::from)),
    method("deprecate", 3, |cx, args| {
        errors::require_function(cx, "fn", args.get(cx, 0)).map(Local::from)
    }),
    method("format", 0, |cx, args| format(cx, Local::UNDEFINED, &args.rest(cx, 0))),
    method("formatWithOptions", 1, |cx, args| format(cx, args.get(cx, 0), &args.rest(cx, 1))),
    method("inherits", 2, inherits),
    intrinsic("inspect", &inspect::INSPECT),
    method("isDeepStrictEqual", 2, |cx, args| {
        equality::are_equal(cx, args.get(cx, 0), args.get(cx, 1), Strictness::Strict)
            .map(Local::from)
    }),
    intrinsic("promisify", &PROMISIFY),
    intrinsic("TextDecoder", &text::DECODER),
    intrinsic("TextEncoder", &text::ENCODER),
    intrinsic("types", &types::MODULE),
]));

static PROMISIFY: Intrinsic =
    Intrinsic::function("promisify", 1, promisify)
        .with(&[&[computed("custom", |heap, _| custom_symbol(heap).into()).enumerable()]]);

fn custom_symbol<'gc>(heap: &Heap<'gc>) -> SymbolRef<'gc> {
    heap.registered_symbol(heap.static_string(name!("nodejs.util.promisify.custom")))
}

fn format(cx: &mut Context, given: Local, values: &[Local]) -> Result<Local> {
    let mut options = InspectOptions::current(cx)?;
    if let Some(given) = given.as_object() {
        options.read(cx, given)?;
    }
    let text = inspect::format(cx, values, &options)?;
    new_text(cx, text)
}

fn inherits(cx: &mut Context, args: Args) -> Result<Local> {
    let child = errors::require_function(cx, "ctor", args.get(cx, 0))?;
    let parent = errors::require_function(cx, "superCtor", args.get(cx, 1))?;
    let inherited = parent.get(cx, name!("prototype"))?;
    if !inherited.is_object() {
        return Err(errors::invalid_type(cx, "superCtor.prototype", "of type object", inherited));
    }
    child.define(cx, name!("super_"), Descriptor::data(parent, Attributes::HIDDEN))?;
    let prototype = child.get(cx, name!("prototype"))?.require_object(cx, "ctor.prototype")?;
    match prototype.try_set_prototype(cx, inherited.as_object())? {
        true => Ok(Local::UNDEFINED),
        false => Err(cx.type_error("Cannot change what ctor.prototype inherits from")),
    }
}

/// A function with the name of the first argument, which it captures.
fn wrap(cx: &mut Context, args: Args, body: NativeFn) -> Result<Object> {
    let original = errors::require_function(cx, "original", args.get(cx, 0))?;
    let name = cx.new_string(cx.name_of(original.inside(cx)).unwrap_or_default())?;
    Ok(cx.new_named_function(name, 0, body, &[original.into()], false))
}

fn promisify(cx: &mut Context, args: Args) -> Result<Local> {
    let (wrapper, key) = (wrap(cx, args, call_with_promise)?, cx.root(custom_symbol(cx.heap())));
    wrapper.put(cx, key, wrapper, Attributes::CONFIGURABLE);
    Ok(args.get(cx, 0).get_method(cx, key)?.unwrap_or(wrapper).into())
}

fn call_with_promise(cx: &mut Context, args: Args) -> Result<Local> {
    fn execute(cx: &mut Context, args: Args) -> Result<Local> {
        let [original, this, arguments] = [0, 1, 2].map(|index| args.captured(cx, index));
        let mut arguments = List::from_stored(arguments).to_vec(cx);
        arguments.push(cx.new_function(name!(""), 2, settle, &args.rest(cx, 0)).into());
        cx.call(original, this, &arguments)
    }
    fn settle(cx: &mut Context, args: Args) -> Result<Local> {
        let [resolve, reject] = [0, 1].map(|index| args.captured(cx, index));
        match args.get(cx, 0) {
            error if error.to_boolean(cx) => cx.call(reject, Local::UNDEFINED, &[error]),
            _ => cx.call(resolve, Local::UNDEFINED, &[args.get(cx, 1)]),
        }
    }
    let call = [args.captured(cx, 0), args.this(cx), cx.new_array(&args.rest(cx, 0)).into()];
    let executor = cx.new_function(name!(""), 2, execute, &call);
    cx.construct(cx.core(Core::Promise), &[executor.into()]).map(Local::from)
}

fn call_with_callback(cx: &mut Context, args: Args) -> Result<Local> {
    fn report(cx: &mut Context, outcome: Outcome, [callback, ..]: [Local; 3]) -> Result<()> {
        let arguments = match outcome {
            Ok(value) => vec![Local::NULL, value],
            Err(reason) if reason.to_boolean(cx) => vec![reason],
            Err(_) => {
                let (code, message) =
                    ("ERR_FALSY_VALUE_REJECTION", "Promise was rejected with falsy value");
                vec![errors::new_coded(cx, ErrorKind::Error, code, message)?.into()]
            }
        };
        event_loop::next_tick(cx, callback.require_callable(cx)?, &arguments)
    }
    let mut arguments = args.rest(cx, 0);
    let last = arguments.pop().unwrap_or(Local::UNDEFINED);
    let callback = errors::require_function(cx, "last argument", last)?;
    let promise = cx.call(args.captured(cx, 0), args.this(cx), &arguments)?;
    cx.after(promise, report, [callback.into(); 3]).map(|()| Local::UNDEFINED)
}
