//! The general meaning of each instruction: whatever the VM's handlers leave to the runtime.

mod class;
mod iteration;
mod literal;
mod operator;
mod property;
mod variable;

pub use operator::loosely_equal;

use super::Observation;
use super::{Context, ErrorKind, JsString, Key, Local, Object, Result, Throw, ToKey};
use crate::bytecode::{ConstantIndex, Instruction};
use crate::vm::Task;

/// An instruction's inputs, lowest first, then `undefined`.
type Inputs = [Local; 4];

/// A callee is named by its source text only up to this many bytes.
const MAX_QUOTED_SOURCE: usize = 100;

#[inline]
pub(super) fn perform(cx: &mut Context, task: Task, inputs: &Inputs) -> Result<Local> {
    match task {
        Task::Instruction(instruction) => execute(cx, instruction, inputs),
        // How often these two happen depends on the tier, which fuel must not.
        Task::Poll => {
            cx.poll()?;
            cx.heap().memory.refund_safepoint();
            Ok(Local::UNDEFINED)
        }
        Task::EmptyNursery => {
            cx.empty_nursery();
            cx.heap().memory.refund_safepoint();
            Ok(Local::UNDEFINED)
        }
        Task::Trace { depth } => cx.observe(Observation::Instruction { depth }),
        Task::TraceException => cx.observe(Observation::Exception),
        Task::Step => iteration::step(cx, inputs),
        Task::ReadResult => iteration::read_result(cx, inputs[0]),
        Task::ReadExotic => property::get_exotic(cx, inputs),
        Task::StackOverflow => Err(cx.stack_overflow()),
        Task::NotCallable => Err(culprit_error(cx, inputs[0], "is not a function")),
        Task::NotConstructor => Err(culprit_error(cx, inputs[0], "is not a constructor")),
    }
}

fn execute(cx: &mut Context, instruction: Instruction, inputs: &Inputs) -> Result<Local> {
    use Instruction::*;
    let [first, second, third, _] = *inputs;
    let nothing = |()| Local::UNDEFINED;
    match instruction {
        Add | Subtract | Multiply | Divide | Remainder | Exponentiate | BitAnd | BitOr | BitXor
        | ShiftLeft | ShiftRight | ShiftRightUnsigned => {
            operator::arithmetic(cx, instruction, first, second)
        }
        Negate | BitNot | Increment | Decrement => operator::unary(cx, instruction, first),
        Less | LessOrEqual | Greater | GreaterOrEqual => {
            operator::order(cx, instruction, first, second).map(Local::from)
        }
        Equal | NotEqual => {
            Ok((operator::loosely_equal(cx, first, second)? == (instruction == Equal)).into())
        }
        StrictEqual | StrictNotEqual => {
            Ok((first.strict_equals(cx, second) == (instruction == StrictEqual)).into())
        }
        InstanceOf => first.instance_of(cx, second).map(Local::from),
        In => property::has(cx, first, second).map(Local::from),
        Not => Ok((!first.to_boolean(cx)).into()),
        JumpIf { .. } | JumpUnless { .. } => Ok(first.to_boolean(cx).into()),
        TypeOf => Ok(cx.static_string(first.inside(cx).type_of()).into()),
        ToNumber => first.to_number(cx).map(Local::from),
        ToNumeric => first.to_numeric(cx).map(Local::from),
        ToString => first.to_string(cx).map(Local::from),
        ToObject => first.to_object(cx).map(Local::from),
        ToPropertyKey => first.to_primitive(cx, super::Hint::String),
        PrepareElement => property::prepare(cx, first, second),
        CheckCoercible if first.is_nullish() => Err(property::not_destructurable(cx, first)),
        CheckCoercible => Ok(first),
        ThrowError { kind, message } => Err(cx.error(kind, text(cx, message).to_utf8(cx))),

        GetElement | GetElementMethod => property::get(cx, first, second),
        SetElement { strictness } => property::set(cx, first, second, third, strictness),
        SetProperty { name, strictness } => {
            property::set(cx, first, text(cx, name).into(), second, strictness)
        }
        DeleteProperty { strictness } => {
            property::delete(cx, first, second, strictness).map(Local::from)
        }
        DefineProperty { name } => property::define(cx, first, text(cx, name).into(), second),
        DefineElement => property::define(cx, first, second, third),
        SuperProperty => property::get_super(cx, inputs),
        SetSuperProperty { strictness } => property::set_super(cx, inputs, strictness),

        DefineMethod { role, visibility } => literal::define_method(cx, inputs, role, visibility),
        NameFunction { role } => literal::name_function(cx, first, second, role),
        SetPrototype => literal::set_prototype(cx, first, second),
        CopyObject => object(first).copy_data_properties(cx, second, &[]).map(|()| first),
        CopyObjectExcept => literal::copy_except(cx, first, second),
        AddElement => Err(cx.range_error("Invalid array length")),
        CopyArray => iteration::spread(cx, first, second),
        MakeRegexp { literal } => literal::regexp(cx, literal),
        PushTemplate { template } => literal::template(cx, template),
        MapArgument { parameter } => Ok(literal::map_argument(cx, first, parameter)),
        CallEval { site } => cx.direct_eval(site, super::List::from_stored(third).get(cx, 0)),

        RequireNew
        | SetSuperClass
        | CheckUnbound { .. }
        | CheckCapturedUnbound { .. }
        | ReturnDerived { .. }
        | MakePrivateName { .. }
        | DefinePrivate
        | GetPrivate
        | SetPrivate
        | HasPrivate
        | CheckBrand { .. } => class::execute(cx, instruction, inputs),

        OpenIterator { state } => iteration::open(cx, state, first).map(nothing),
        SkipIterator { state } => iteration::skip(cx, state).map(nothing),
        CloseIterator { .. } => iteration::close(cx, first, second).map(nothing),
        AbandonIterator { .. } => {
            iteration::close(cx, first, second).map(nothing).or_else(|thrown| cx.catch(thrown))
        }
        GetIterator { protocol } => iteration::get_iterator(cx, first, protocol),
        CheckIteratorResult => first.require_iterator_result(cx).map(Local::from),
        OpenKeys { .. } => iteration::open_keys(cx, first),
        StepKeys { .. } => iteration::confirm_key(cx, first, second),
        GetDisposer { protocol } => {
            cx.get_disposer(first, protocol == crate::bytecode::Protocol::Async)
        }
        SuppressError => Ok(cx.suppress_error(first, second)),

        RejectAsync => cx.reject_async(object(second), first),
        Import => {
            let code = cx.machine().current_frame().code;
            let (module, source) = (cx.root(code.module), code.function.source.clone());
            match &source.import_refusal {
                Some(code) => cx.refuse_import(code),
                None => cx.import_dynamically(module, &source.name, first, second),
            }
        }
        ImportMeta => {
            let module = cx.root(cx.machine().current_frame().code.module);
            cx.import_meta(module)
        }

        _ => variable::execute(cx, instruction, inputs),
    }
}

/// An input that the assembler guarantees to be an object.
fn object(input: Local) -> Object {
    input.as_object().expect("the assembler supplies an object")
}

/// One of the running function's string constants.
fn text(cx: &Context, index: ConstantIndex) -> JsString {
    cx.root(
        cx.machine()
            .current_frame()
            .constant(index)
            .as_string()
            .expect("the verifier checks for a string"),
    )
}

fn name(cx: &Context, index: ConstantIndex) -> Key {
    text(cx, index).to_key(cx)
}

/// The source of the running instruction's subject, if it is short enough to quote.
fn culprit(cx: &Context) -> Option<String> {
    let frame = cx.machine().current_frame();
    let function = &frame.code.function;
    let source = function.source.excerpt(function.locations.at(frame.offset()));
    let is_quotable = !source.is_empty() && source.len() <= MAX_QUOTED_SOURCE;
    // A chain of calls may be spread over lines.
    is_quotable.then(|| source.lines().map(str::trim).collect())
}

/// A TypeError that names a value as the source does.
#[cold]
fn culprit_error(cx: &Context, value: Local, complaint: &str) -> Throw {
    let subject = culprit(cx).unwrap_or_else(|| cx.describe(value));
    cx.error(ErrorKind::TypeError, format!("{subject} {complaint}"))
}
