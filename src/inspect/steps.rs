//! Following a traced run: where functions are entered and left, and why.

use super::preview::{function_name, preview};
use crate::bytecode::{
    CaptureIndex, CaptureSource, FunctionKind, HandlerKind, Instruction, LocalIndex,
};
use crate::heap::{BoundData, Heap, Value};
use crate::runtime::Context;
use crate::vm::FrameView;

/// The most arguments that an event lists.
const MOST_ARGUMENTS: usize = 6;

/// Something that happens between instructions.
pub struct Event {
    pub kind: Kind,
    /// What it happens to: a call with its arguments, or a value.
    pub subject: String,
    pub this: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Run,
    Call,
    New,
    Getter,
    Setter,
    Resume,
    Builtin,
    Return,
    Yield,
    Await,
    Suspend,
    /// An exception leaves the frame.
    Throw,
    Catch,
    /// An exception passes through a `finally` block, or closes an iterator.
    Cleanup,
    /// An exception ends an async function.
    Reject,
}

impl Kind {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    fn arrow(self) -> char {
        match self {
            Self::Run | Self::Call | Self::New | Self::Getter | Self::Setter | Self::Resume => '→',
            Self::Builtin => '↔',
            Self::Return | Self::Yield | Self::Await | Self::Suspend | Self::Throw => '←',
            Self::Catch | Self::Cleanup | Self::Reject => '↳',
        }
    }
}

impl std::fmt::Display for Event {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} {} {}", self.kind.arrow(), self.kind.name(), self.subject)?;
        self.this.iter().try_for_each(|this| write!(formatter, ", this = {this}"))
    }
}

/// The last instruction of each frame that is under way, outermost first.
#[derive(Default)]
pub struct Steps(Vec<Option<Instruction>>);

impl Steps {
    /// Notes the instruction that is about to run. If it enters the frame, says how.
    pub fn advance(&mut self, cx: &Context, instruction: Instruction) -> Option<Kind> {
        let depth = cx.machine().depth();
        self.0.resize(depth, None);
        let is_leaving = leaving(instruction).is_some();
        let last = std::mem::replace(&mut self.0[depth - 1], (!is_leaving).then_some(instruction));
        let callers = depth.checked_sub(2).and_then(|caller| self.0[caller]);
        last.is_none().then(|| entering(cx.heap(), cx.machine().current_frame(), callers))
    }

    /// Notes that the pending exception has reached the innermost frame.
    pub fn exception(&mut self, cx: &Context) -> Event {
        let (frame, depth) = (cx.machine().current_frame(), cx.machine().depth());
        let (handlers, offset) = (&frame.code.function.handlers, frame.offset());
        let handler = handlers.iter().find(|handler| handler.range.contains(&offset));
        self.0.resize(depth, None);
        self.0[depth - 1] = handler.map(|_| frame.instruction());
        let kind = handler.map_or(Kind::Throw, |handler| match handler.kind {
            HandlerKind::Catch => Kind::Catch,
            HandlerKind::Cleanup => Kind::Cleanup,
            HandlerKind::Reject => Kind::Reject,
        });
        Event { kind, subject: preview(cx.heap(), cx.heap().exception.get()), this: None }
    }

    /// Forgets the frames that a stop has unwound without a word.
    pub fn reset(&mut self) {
        self.0.clear();
    }
}

fn entering<'gc>(heap: &Heap<'gc>, frame: FrameView<'gc>, callers: Option<Instruction>) -> Kind {
    use FunctionKind::{Eval, Module, Script};
    use Instruction::*;
    if frame.offset() > 0 {
        return Kind::Resume;
    } else if matches!(frame.code.function.kind, Script | Eval | Module) {
        return Kind::Run;
    } else if frame.is_construction {
        return Kind::New;
    }
    let name = frame.callee().as_object().map(|it| function_name(heap, it)).unwrap_or_default();
    // Besides an accessor, reading or writing may call a key's conversion or a proxy's trap.
    let converts_key = matches!(&*name, "toString" | "valueOf" | "[Symbol.toPrimitive]");
    match (callers.filter(|_| !converts_key), frame.argument_count()) {
        _ if name.starts_with("get ") => Kind::Getter,
        _ if name.starts_with("set ") => Kind::Setter,
        (Some(GetProperty { .. } | GetMethod { .. } | LoadGlobal { .. }), 0) => Kind::Getter,
        (Some(GetElement | GetElementMethod | SuperProperty | CopyObject), 0) => Kind::Getter,
        (Some(SetProperty { .. } | SetElement { .. }), 1) => Kind::Setter,
        (Some(SetSuperProperty { .. } | StoreGlobal { .. }), 1) => Kind::Setter,
        _ => Kind::Call,
    }
}

pub fn leaving(instruction: Instruction) -> Option<Kind> {
    match instruction {
        Instruction::Return | Instruction::ReturnDerived { .. } => Some(Kind::Return),
        Instruction::Yield | Instruction::YieldResult => Some(Kind::Yield),
        Instruction::Await => Some(Kind::Await),
        Instruction::StartGenerator => Some(Kind::Suspend),
        _ => None,
    }
}

/// The event for a frame that has just been entered.
pub fn entry<'gc>(heap: &Heap<'gc>, frame: FrameView<'gc>, kind: Kind, name: &str) -> Event {
    let subject = match kind {
        Kind::Run => frame.code.function.source.name.clone(),
        Kind::Resume => name.into(),
        _ => {
            let (passed, declared) = (frame.argument_count(), frame.code.function.parameter_count);
            let arguments = (0..declared).take(passed).map(|local| frame.local(LocalIndex(local)));
            format!("{name}({})", argument_list(heap, arguments, passed))
        }
    };
    Event { kind, subject, this: receiver(frame).map(|this| preview(heap, this)) }
}

/// What an instruction that is about to run will bring about, given the operand stack.
pub fn consequence<'gc>(
    heap: &Heap<'gc>,
    frame: FrameView<'gc>,
    instruction: Instruction,
    stack: &[Value<'gc>],
) -> Option<Event> {
    let inputs = &stack[stack.len().saturating_sub(instruction.inputs())..];
    let Some(kind) = leaving(instruction) else { return builtin_call(heap, instruction, inputs) };
    let subject = match inputs.first() {
        None => "until the first next()".into(),
        Some(result) if kind == Kind::Return && frame.is_construction && !result.is_object() => {
            preview(heap, receiver(frame).unwrap_or(*result))
        }
        Some(&result) => preview(heap, result),
    };
    Some(Event { kind, subject, this: None })
}

fn builtin_call<'gc>(
    heap: &Heap<'gc>,
    instruction: Instruction,
    inputs: &[Value<'gc>],
) -> Option<Event> {
    use Instruction::*;
    let (is_construction, is_spread) = match instruction {
        Call { .. } => (false, false),
        CallSpread | CallEval { .. } => (false, true),
        New { .. } | SuperCall { .. } => (true, false),
        NewSpread | SuperCallSpread => (true, true),
        _ => return None,
    };
    let callee = inputs.first()?.as_object()?;
    let targets =
        std::iter::successors(Some(callee), |it| Some(it.payload::<BoundData<'gc>>()?.target));
    targets.last()?.native()?;
    let arguments = match inputs.last()?.as_object().filter(|_| is_spread) {
        Some(array) => argument_list(heap, array.dense_values(), array.dense_len()),
        None => argument_list(heap, inputs.get(2..)?.iter().copied(), inputs.len() - 2),
    };
    let name = Some(function_name(heap, callee)).filter(|name| !name.is_empty());
    let new = if is_construction { "new " } else { "" };
    let this = inputs.get(1).filter(|this| !is_construction && !this.is_undefined());
    Some(Event {
        kind: Kind::Builtin,
        subject: format!("{new}{}({arguments})", name.as_deref().unwrap_or("<anonymous>")),
        this: this.map(|&this| preview(heap, this)),
    })
}

fn argument_list<'gc>(
    heap: &Heap<'gc>,
    arguments: impl Iterator<Item = Value<'gc>>,
    count: usize,
) -> String {
    let mut shown: Vec<_> = arguments.take(MOST_ARGUMENTS).map(|it| preview(heap, it)).collect();
    shown.extend((shown.len() < count).then(|| "…".into()));
    shown.join(", ")
}

/// What `this` means in a frame. An arrow function that never uses it has none.
pub fn receiver(frame: FrameView<'_>) -> Option<Value<'_>> {
    // The assembler's name for a `this` that is a variable.
    let named = || variables(frame).find(|(name, _)| name == "%this").map(|(_, this)| this);
    match frame.code.function.kind {
        FunctionKind::Arrow => named(),
        FunctionKind::DerivedConstructor if frame.offset() == 0 => Some(Value::HOLE),
        FunctionKind::DerivedConstructor => named().or(Some(Value::HOLE)),
        _ => Some(frame.this()),
    }
}

/// The locals that are in scope in a traced frame, then the variables that it has captured.
pub fn variables(frame: FrameView<'_>) -> impl Iterator<Item = (String, Value<'_>)> {
    let (function, offset) = (frame.code.function.clone(), frame.offset());
    let local_count = function.variables.len();
    (0..local_count + function.captures.len()).filter_map(move |index| {
        let (name, source) = match function.variables.get(index) {
            Some(variable) if !variable.range.contains(&offset) => return None,
            Some(variable) => (&variable.name, CaptureSource::Local(variable.local)),
            None => {
                let capture = CaptureIndex((index - local_count) as u32);
                (&function.captures[usize::from(capture)].name, CaptureSource::Capture(capture))
            }
        };
        Some((name.to_string(), super::preview::through_cell(frame.capture(source))))
    })
}

/// The operand stack of the innermost frame, bottom first.
pub fn operands(frame: FrameView<'_>, depth: u32) -> Vec<Value<'_>> {
    (0..depth).map(|depth| frame.operand(depth)).collect()
}
