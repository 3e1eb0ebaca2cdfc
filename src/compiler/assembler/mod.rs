//! The assembler: writes stack bytecode for a tree whose scopes have been analysed.
//!
//! Comments show the operand stack in brackets, top last. It is empty between statements.

mod assignment;
mod binding;
mod call;
mod class;
mod code;
mod constants;
mod control;
mod debug;
mod declaration;
mod deferred;
mod expression;
mod fold;
mod function;
mod host;
mod literal;
mod loops;
mod module;
mod pattern;
mod statement;
mod suspend;

use super::parse::{self, location};
use super::scope::shape::Shape;
use super::scope::{BindingId, FunctionId, FunctionScopes, OuterScope, ScopeId, Scopes};
use super::{Detail, SyntaxError};
use crate::base::stack::StackLimit;
use crate::base::text::{Text, TextBuffer};
use crate::bytecode::Instruction::*;
use crate::bytecode::*;
use code::Code;
use control::Control;
use foldhash::HashMap;
use std::sync::Arc;
use swc_atoms::{Atom, Wtf8Atom};
use swc_common::{BytePos, Span};

/// Nested `with` statements, closures and `finally` blocks can multiply what each use of a name or
/// each exit costs. A source may have this many instructions and captures, and more for each byte.
const BASE_BUDGET: usize = 1 << 20;
const BUDGET_PER_BYTE: usize = 8;
/// For a debugger, functions capture variables that they do not use.
const DEBUGGED_FACTOR: usize = 8;

/// One function, while it is assembled.
struct Builder {
    id: FunctionId,
    kind: FunctionKind,
    flags: FunctionFlags,
    /// Also true within a sloppy function's classes.
    is_strict: bool,
    scope: ScopeId,
    code: Box<Code>,
    captures: Vec<Capture>,
    capture_indexes: HashMap<BindingId, CaptureIndex>,
    functions: Vec<Arc<Function>>,
    eval_sites: Vec<EvalSite>,
    /// The scopes already described for an `eval`.
    described: HashMap<ScopeId, Arc<OuterScope>>,
    variables: Vec<Variable>,
    notes: debug::Notes,
    /// What a `break`, `continue` or `return` may have to pass, innermost last.
    controls: Vec<Control>,
    /// Where a script or `eval` keeps the value of its last statement.
    completion: Option<LocalIndex>,
    /// The `using` declarations still to come in the blocks that are open, next one last.
    resources: Vec<declaration::Resource>,
}

pub struct Assembler<'a> {
    scopes: &'a Scopes,
    source: &'a Arc<Source>,
    current: Builder,
    /// The functions around the current one, outermost first.
    enclosing: Vec<Builder>,
    /// The local of each binding that has one.
    slots: Vec<LocalIndex>,
    names: HashMap<Wtf8Atom, Name>,
    source_stops: debug::SourceStops,
    stack: StackLimit,
    /// How many more instructions and captures there may be.
    budget: usize,
    /// Once this is set nothing more is written, and the callers unwind as past unreachable code.
    failure: Option<SyntaxError>,
}

impl Builder {
    fn new(shape: &Shape, id: FunctionId, scopes: &Scopes) -> Self {
        let mut flags = shape.flags;
        flags.set(FunctionFlags::STRICT, scopes[id].is_strict);
        if scopes[id].has_await {
            flags.insert(FunctionFlags::ASYNC);
        }
        Self {
            id,
            kind: shape.kind,
            flags,
            is_strict: scopes[id].is_strict,
            scope: scopes[id].top,
            code: Code::spare(),
            captures: Vec::new(),
            capture_indexes: HashMap::default(),
            functions: Vec::new(),
            eval_sites: Vec::new(),
            described: HashMap::default(),
            variables: Vec::new(),
            notes: debug::Notes::default(),
            controls: Vec::new(),
            completion: None,
            resources: Vec::new(),
        }
    }
}

impl<'a> Assembler<'a> {
    pub fn new(
        root: &Shape,
        scopes: &'a Scopes,
        source: &'a Arc<Source>,
        stack: StackLimit,
    ) -> Self {
        Self {
            scopes,
            source,
            current: Builder::new(root, scopes.root, scopes),
            enclosing: Vec::new(),
            slots: vec![LocalIndex(0); scopes.binding_count()],
            names: HashMap::default(),
            source_stops: debug::SourceStops::default(),
            stack,
            budget: BASE_BUDGET
                .saturating_add(source.text.len().saturating_mul(BUDGET_PER_BYTE))
                .saturating_mul(if scopes.detail == Detail::Debugged {
                    DEBUGGED_FACTOR
                } else {
                    1
                }),
            failure: None,
        }
    }

    /// Assembles a script, `eval` or dynamic function.
    pub fn assemble(mut self, root: &Shape, name: &str) -> Result<Arc<Function>, SyntaxError> {
        let function = self.function(root, &name.into());
        self.unless_failed(function)
    }

    fn unless_failed<T>(mut self, assembled: T) -> Result<T, SyntaxError> {
        self.source_stops.publish();
        self.current.code.recycle();
        self.failure.map_or(Ok(assembled), Err)
    }

    /// Whether to give up, because the stack or the budget has run out.
    fn must_stop(&mut self) -> bool {
        if self.stack.is_reached() {
            self.failure.get_or_insert_with(|| SyntaxError::too_deep(Location::default()));
        }
        if self.failure.is_some() {
            self.current.code.cut_off();
        }
        self.failure.is_some()
    }

    /// Takes from the budget, and says whether there was enough.
    #[inline]
    fn spend(&mut self, amount: usize) -> bool {
        self.budget = self.budget.saturating_sub(amount);
        if self.budget == 0 {
            self.fail_as_too_complex();
        }
        self.budget > 0
    }

    #[cold]
    fn fail_as_too_complex(&mut self) {
        self.failure.get_or_insert_with(|| SyntaxError::too_complex(self.current.code.location));
        self.current.code.cut_off();
    }

    fn emit(&mut self, instruction: Instruction) {
        if self.spend(1) {
            self.current.code.emit(instruction);
        }
    }

    fn emit_all<const COUNT: usize>(&mut self, instructions: [Instruction; COUNT]) {
        for instruction in instructions {
            self.emit(instruction);
        }
    }

    fn new_label(&mut self) -> Label {
        self.current.code.new_label()
    }

    fn bind(&mut self, label: Label) {
        self.current.code.bind(label);
    }

    fn jump(&mut self, to: Label) {
        self.emit(Jump { to });
    }

    fn new_local(&mut self) -> LocalIndex {
        self.current.code.new_local()
    }

    fn new_pair(&mut self) -> LocalPair {
        let first = self.new_local();
        self.new_local();
        LocalPair(first.0)
    }

    /// Moves the top value to a new local: [value] -> []
    fn stash(&mut self) -> LocalIndex {
        let local = self.new_local();
        self.emit(StoreLocal { local });
        local
    }

    fn get(&mut self, local: LocalIndex) {
        self.emit(LoadLocal { local });
    }

    fn set_to(&mut self, local: LocalIndex, push: Instruction) {
        self.emit_all([push, StoreLocal { local }]);
    }

    /// Frees the locals that `assemble` takes.
    fn with_locals(&mut self, assemble: impl FnOnce(&mut Self)) {
        let first = self.current.code.next_local;
        assemble(self);
        self.current.code.next_local = first;
    }

    fn at(&mut self, span: Span) {
        self.at_point(span, span.lo);
    }

    fn at_point(&mut self, span: Span, point: BytePos) {
        self.current.code.location = Location { point: parse::offset(point), ..location(span) };
    }

    /// Points at the operator that follows `left`.
    fn at_operator(&mut self, span: Span, left: Span) {
        let rest = self.source.text.as_bytes().get(parse::offset(left.hi) as usize..);
        let gap = rest.unwrap_or_default().iter().take_while(|it| it.is_ascii_whitespace()).count();
        self.at_point(span, left.hi + BytePos(gap as u32));
    }

    fn strictness(&self) -> Strictness {
        if self.current.is_strict { Strictness::Strict } else { Strictness::Sloppy }
    }

    fn is_async(&self) -> bool {
        self.current.flags.contains(FunctionFlags::ASYNC)
    }

    fn is_generator(&self) -> bool {
        self.current.flags.contains(FunctionFlags::GENERATOR)
    }

    fn intern(&mut self, text: &Wtf8Atom) -> Name {
        thread_local!(static EMPTY: Name = Name::default());
        match text.is_empty() {
            true => EMPTY.try_with(Name::clone).unwrap_or_default(),
            false => with_interned(&mut self.names, text, Name::clone),
        }
    }

    fn intern_atom(&mut self, name: &Atom) -> Name {
        self.intern(std::borrow::Borrow::borrow(name))
    }

    fn add_constant(&mut self, constant: Constant) -> ConstantIndex {
        self.current.code.constants.add(constant)
    }

    fn string(&mut self, text: impl Into<Wtf8Atom>) -> ConstantIndex {
        with_interned(&mut self.names, &text.into(), |name| {
            self.current.code.constants.string(name)
        })
    }

    fn name(&mut self, name: &Atom) -> ConstantIndex {
        let text = std::borrow::Borrow::borrow(name);
        with_interned(&mut self.names, text, |name| self.current.code.constants.string(name))
    }

    fn push_string(&mut self, text: impl Into<Wtf8Atom>) {
        let constant = self.string(text);
        self.emit(Push { constant });
    }

    fn push_number(&mut self, number: f64) {
        let instruction = match fold::as_integer(number) {
            Some(value) => PushInteger { value },
            None => Push { constant: self.current.code.constants.number(number) },
        };
        self.emit(instruction);
    }

    /// [object] -> [value]
    fn get_property(&mut self, name: &str) {
        let name = self.string(name);
        self.emit(GetProperty { name });
    }

    fn throw_error(&mut self, kind: ErrorKind, message: &str) {
        let message = self.string(message);
        self.emit(ThrowError { kind, message });
    }
}

fn with_interned<T>(
    names: &mut HashMap<Wtf8Atom, Name>,
    text: &Wtf8Atom,
    then: impl FnOnce(&Name) -> T,
) -> T {
    if let Some(name) = names.get(text) {
        return then(name);
    }
    let name = Arc::new(match text.as_str() {
        Some(text) => TextBuffer::from(text),
        None => Text::Utf16(&text.to_ill_formed_utf16().collect::<Vec<_>>()).into(),
    });
    let result = then(&name);
    names.insert(text.clone(), name);
    result
}

fn count(number: usize) -> Count {
    Count(u32::try_from(number).unwrap_or(u32::MAX))
}
