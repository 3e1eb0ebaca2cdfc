//! Checks that bytecode keeps the promises on which the VM relies, and finds its stack depths.

use super::{
    CaptureSource, Constant, Count, Flow, Function, Instruction, Label, LabelTarget, Operand,
};
use std::collections::BTreeSet;
use std::fmt;

/// A broken promise, which is a bug in whatever wrote the code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyError {
    pub function: String,
    /// The instruction at fault, or `None` for a fault in the function's tables.
    pub offset: Option<u32>,
    pub problem: String,
}

impl fmt::Display for VerifyError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "invalid bytecode in '{}'", self.function)?;
        if let Some(offset) = self.offset {
            write!(formatter, " at {offset}")?;
        }
        write!(formatter, ": {}", self.problem)
    }
}

impl std::error::Error for VerifyError {}

/// An instruction in its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub offset: u32,
    pub instruction: Instruction,
    /// The depth of the operand stack before it. `None` where neither a label nor the previous
    /// instruction leads here.
    pub depth: Option<u32>,
}

/// Checks a function and all those nested in it, making the bodies that are deferred.
pub fn verify(function: &Function) -> Result<(), VerifyError> {
    verify_where(function, |_| true)
}

/// Like [`verify`], but passes over the bodies that have not been made.
pub fn verify_made(function: &Function) -> Result<(), VerifyError> {
    verify_where(function, |function| function.body.get().is_some())
}

fn verify_where(function: &Function, is_wanted: fn(&Function) -> bool) -> Result<(), VerifyError> {
    let mut pending = vec![function];
    while let Some(function) = pending.pop() {
        if is_wanted(function) {
            stack_depths(function)?;
            pending.extend(function.functions.iter().map(|nested| &**nested));
        }
    }
    Ok(())
}

/// Checks one function, and gives the stack depth before each of its instructions.
pub fn stack_depths(function: &Function) -> Result<Vec<Step>, VerifyError> {
    let error =
        |offset, problem| VerifyError { function: function.name.to_string(), offset, problem };
    let in_tables = |problem| error(None, problem);
    let mut steps = decode(function).map_err(|at| error(Some(at), "cannot be decoded".into()))?;
    check_frame(function).map_err(in_tables)?;
    place_labels(function, &mut steps).map_err(in_tables)?;
    let mut arriving = Some(0);
    for step in &mut steps {
        arriving = advance(function, step, arriving).map_err(|problem| {
            let mnemonic = step.instruction.description().mnemonic();
            error(Some(step.offset), format!("{mnemonic} {problem}"))
        })?;
    }
    if arriving.is_some() {
        return Err(in_tables("execution can run past the end".into()));
    }
    check_handlers(function, &steps).map_err(in_tables)?;
    Ok(steps)
}

/// Gives up with a description of the problem unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($problem:tt)*) => {
        if !$condition {
            return Err(format!($($problem)*));
        }
    };
}

/// Fails with the offset of the first bytes that are not an instruction.
fn decode(function: &Function) -> Result<Vec<Step>, u32> {
    let mut rest = &*function.code;
    let mut steps = Vec::new();
    while !rest.is_empty() {
        let offset = u32::try_from(function.code.len() - rest.len()).map_err(|_| u32::MAX)?;
        let instruction = Instruction::decode(&mut rest).ok_or(offset)?;
        steps.push(Step { offset, instruction, depth: None });
    }
    Ok(steps)
}

/// The index of the instruction at `offset`. The end of the code counts as one past the last.
fn boundary(function: &Function, steps: &[Step], offset: u32) -> Option<usize> {
    let found = steps.binary_search_by_key(&offset, |step| step.offset).ok();
    found.or((offset as usize == function.code.len()).then_some(steps.len()))
}

fn check_frame(function: &Function) -> Result<(), String> {
    ensure!(function.parameter_count <= function.local_count, "has more parameters than locals");
    for variable in &function.variables {
        ensure!(variable.local.0 < function.local_count, "'{}' is in no local", variable.name);
    }
    for capture in function.functions.iter().flat_map(|nested| &nested.captures) {
        let exists = match capture.source {
            CaptureSource::Local(local) => local.0 < function.local_count,
            CaptureSource::Capture(outer) => usize::from(outer) < function.captures.len(),
            CaptureSource::This | CaptureSource::Callee => true,
            // Only linking supplies these, to a module's two outermost functions.
            CaptureSource::Module(_) => false,
        };
        ensure!(exists, "a nested function captures '{}' from nowhere", capture.name);
    }
    Ok(())
}

fn place_labels(function: &Function, steps: &mut [Step]) -> Result<(), String> {
    for (number, label) in function.labels.iter().enumerate() {
        let Some(index) = boundary(function, steps, label.offset) else {
            return Err(format!("L{number} is not at the start of an instruction"));
        };
        ensure!(label.depth <= function.temporary_count, "L{number} needs more temporaries");
        if let Some(step) = steps.get_mut(index) {
            let agrees = *step.depth.get_or_insert(label.depth) == label.depth;
            ensure!(agrees, "L{number} disagrees with another label about the depth");
        }
    }
    Ok(())
}

/// Checks one instruction, given the depth that the one before it leaves, and returns its own.
fn advance(
    function: &Function,
    step: &mut Step,
    arriving: Option<u32>,
) -> Result<Option<u32>, String> {
    if let (Some(labelled), Some(arriving)) = (step.depth, arriving) {
        ensure!(labelled == arriving, "is reached at depth {arriving}, but labelled {labelled}");
    }
    step.depth = step.depth.or(arriving);
    let instruction = step.instruction;
    let after = step.depth.map(|depth| depth_after(function, instruction, depth)).transpose()?;
    let description = instruction.description();
    let mut roles = description.operands.iter();
    let mut result = Ok(());
    instruction.for_each_operand(|operand| {
        if let (Ok(()), Some(role)) = (&result, roles.next()) {
            result = check_operand(function, role, operand, after);
        }
    });
    result.map(|()| after.filter(|_| description.flow == Flow::Continues))
}

fn depth_after(function: &Function, instruction: Instruction, depth: u32) -> Result<u32, String> {
    if let Instruction::Pick { depth: Count(beneath) } = instruction {
        ensure!(beneath < depth, "reaches below the stack");
    }
    let inputs = instruction.inputs();
    ensure!(inputs <= depth as usize, "takes {inputs} from a stack of {depth}");
    let after = depth as usize - inputs + instruction.outputs();
    ensure!(after <= function.temporary_count as usize, "needs more temporaries");
    Ok(after as u32)
}

/// `role` is the operand's name in the instruction table, and `depth` is what a jump arrives with.
fn check_operand(
    function: &Function,
    role: &str,
    operand: Operand,
    depth: Option<u32>,
) -> Result<(), String> {
    let is_valid = match operand {
        Operand::Integer(_) | Operand::Count(_) | Operand::Choice(_) => true,
        Operand::Constant(index) => {
            function.constants.get(usize::from(index)).is_some_and(|found| suits(found, role))
        }
        Operand::Local(local) => local.0 < function.local_count,
        Operand::Locals(pair) => pair.0.saturating_add(1) < function.local_count,
        Operand::Capture(index) => usize::from(index) < function.captures.len(),
        Operand::Function(index) => usize::from(index) < function.functions.len(),
        Operand::EvalSite(index) => usize::from(index) < function.eval_sites.len(),
        Operand::Label(label) => return check_jump(function, label, depth),
        Operand::Switch(index) => match function.switches.get(usize::from(index)) {
            Some(table) => {
                let mut targets = table.targets.iter().chain([&table.otherwise]);
                return targets.try_for_each(|&label| check_jump(function, label, depth));
            }
            None => false,
        },
    };
    ensure!(is_valid, "has an invalid `{role}`");
    Ok(())
}

fn suits(constant: &Constant, role: &str) -> bool {
    match constant {
        Constant::Number(_) | Constant::BigInt(_) => role == "constant",
        Constant::String(_) => !matches!(role, "literal" | "template" | "declarations"),
        Constant::Regexp { .. } => role == "literal",
        Constant::Template(_) => role == "template",
        Constant::Declarations(_) => role == "declarations",
    }
}

fn check_jump(function: &Function, label: Label, depth: Option<u32>) -> Result<(), String> {
    // Code that never runs may jump to the very end.
    let Some(depth) = depth else {
        ensure!(usize::from(label) < function.labels.len(), "leads to a missing label");
        return Ok(());
    };
    let labelled = destination(function, label)?.depth;
    ensure!(labelled == depth, "reaches L{} at depth {depth}, not {labelled}", label.0);
    Ok(())
}

fn destination(function: &Function, label: Label) -> Result<LabelTarget, String> {
    match function.labels.get(usize::from(label)) {
        Some(&target) if (target.offset as usize) < function.code.len() => Ok(target),
        Some(_) => Err(format!("leads past the end, to L{}", label.0)),
        None => Err("leads to a missing label".into()),
    }
}

fn check_handlers(function: &Function, steps: &[Step]) -> Result<(), String> {
    if function.handlers.is_empty() {
        return Ok(());
    }
    let is_ordered = function.handlers.is_sorted_by_key(|handler| handler.range.end);
    ensure!(is_ordered, "the handlers are not in the order in which they end");
    // Each instruction answers only to the first handler that covers it.
    let mut uncovered: BTreeSet<usize> = (0..steps.len()).collect();
    for (number, handler) in function.handlers.iter().enumerate() {
        let start = boundary(function, steps, handler.range.start);
        let end = boundary(function, steps, handler.range.end);
        let Some((start, end)) = start.zip(end).filter(|(start, end)| start <= end) else {
            return Err(format!("handler {number} does not cover whole instructions"));
        };
        let target = destination(function, handler.target)
            .map_err(|problem| format!("handler {number} {problem}"))?;
        ensure!(target.depth > 0, "handler {number} leaves no room for the exception");
        for index in uncovered.extract_if(start..end, |_| true) {
            let Step { offset, depth, .. } = steps[index];
            let is_deep_enough = depth.is_none_or(|depth| depth >= target.depth - 1);
            ensure!(is_deep_enough, "handler {number} keeps values that are gone at {offset}");
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bytecode::Instruction::*;
    use crate::bytecode::fixture::{function, name};
    use crate::bytecode::*;
    use std::sync::Arc;

    fn problem(function: &Function) -> String {
        verify(function).unwrap_err().problem
    }

    #[test]
    fn depths_follow_jumps_and_skip_dead_code() {
        let code = [PushNull, Dup, JumpIf { to: Label(0) }, Throw, Pop, Return];
        let steps = stack_depths(&function(&code, &[(5, 1)])).unwrap();
        let depths: Vec<_> = steps.iter().map(|step| step.depth).collect();
        assert_eq!(depths, [Some(0), Some(1), Some(2), Some(1), None, Some(1)]);
    }

    #[test]
    fn faulty_instructions_are_named() {
        let to = Label(0);
        type Case<'a> = (&'a [Instruction], &'a [(usize, u32)], &'a str);
        let cases: &[Case<'_>] = &[
            (&[], &[], "execution can run past the end"),
            (&[PushNull], &[], "execution can run past the end"),
            (&[Return], &[], "RETURN takes 1 from a stack of 0"),
            (&[PushNull, Dup, Dup], &[], "DUP needs more temporaries"),
            (&[PushNull, Pick { depth: Count(1) }], &[], "PICK reaches below the stack"),
            (&[PushNull, Call { arguments: Count(1) }], &[], "CALL takes 3 from a stack of 1"),
            (&[LoadLocal { local: LocalIndex(2) }], &[], "LOAD_LOCAL has an invalid `local`"),
            (&[SkipIterator { state: LocalPair(1) }], &[], "SKIP_ITERATOR has an invalid `state`"),
            (&[Push { constant: ConstantIndex(1) }], &[], "PUSH has an invalid `constant`"),
            (
                &[MakeRegexp { literal: ConstantIndex(0) }],
                &[],
                "MAKE_REGEXP has an invalid `literal`",
            ),
            (&[PushNull, Switch { table: SwitchIndex(0) }], &[], "SWITCH has an invalid `table`"),
            (&[Jump { to }], &[], "JUMP leads to a missing label"),
            (&[Jump { to }], &[(1, 0)], "JUMP leads past the end, to L0"),
            (&[Jump { to }, Return], &[(1, 1)], "JUMP reaches L0 at depth 0, not 1"),
            (&[PushNull, Return], &[(1, 2)], "RETURN is reached at depth 1, but labelled 2"),
        ];
        for (code, labels, expected) in cases {
            assert_eq!(problem(&function(code, labels)), *expected);
        }
    }

    #[test]
    fn bytes_must_be_whole_instructions() {
        let mut sample = function(&[PushInteger { value: 1 }, Return], &[(1, 1)]);
        sample.labels[0].offset = 1;
        assert_eq!(problem(&sample), "L0 is not at the start of an instruction");
        sample.code = sample.code[..1].into();
        assert_eq!(problem(&sample), "cannot be decoded");
    }

    #[test]
    fn a_handler_keeps_only_values_that_stay_on_the_stack() {
        let mut sample = function(&[PushNull, Throw, Return], &[(2, 2)]);
        sample.handlers = Box::new([Handler {
            range: 1..2,
            target: Label(0),
            kind: crate::bytecode::HandlerKind::Catch,
        }]);
        assert_eq!(verify(&sample), Ok(()));
        sample.handlers[0].range = 0..2;
        assert_eq!(problem(&sample), "handler 0 keeps values that are gone at 0");
        sample.handlers[0].range = 0..9;
        assert_eq!(problem(&sample), "handler 0 does not cover whole instructions");
    }

    #[test]
    fn nested_functions_and_their_captures_are_checked() {
        let outer = |local, code| {
            let mut inner = function(code, &[]);
            let source = CaptureSource::Local(LocalIndex(local));
            inner.captures = Box::new([Capture { name: name("total"), source }]);
            let mut outer = function(&[PushNull, Return], &[]);
            outer.functions = Box::new([Arc::new(inner)]);
            outer
        };
        assert_eq!(problem(&outer(1, &[Return])), "RETURN takes 1 from a stack of 0");
        assert_eq!(
            problem(&outer(2, &[Return])),
            "a nested function captures 'total' from nowhere"
        );
    }
}
