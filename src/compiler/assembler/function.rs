//! Functions: prologues, parameters and bodies.

use super::literal::Naming;
use super::pattern::Mode;
use super::*;
use crate::bytecode;
use crate::compiler::scope::shape::{Body, Target};
use crate::compiler::scope::{BindingKind, Storage, hidden};
use std::mem::take;
use swc_common::Spanned;
use swc_ecma_ast::{Pat, Stmt};

impl Assembler<'_> {
    /// [] -> [function]
    pub(super) fn closure(&mut self, shape: &Shape, name: &Wtf8Atom) {
        if self.must_stop() || !self.current.code.is_reachable() {
            return;
        }
        let id = self.scopes.function_of(shape);
        let nested = match &self.scopes[id].deferred {
            Some(deferred) => self.deferred_function(shape, name, id, deferred),
            None => self.nested_function(shape, name, id),
        };
        let function = FunctionIndex(self.current.functions.len() as u32);
        self.current.functions.push(nested);
        self.emit(MakeFunction { function });
    }

    fn nested_function(&mut self, shape: &Shape, name: &Wtf8Atom, id: FunctionId) -> Arc<Function> {
        let builder = Builder::new(shape, id, self.scopes);
        self.enclosing.push(std::mem::replace(&mut self.current, builder));
        let assembled = self.function(shape, name);
        if let Some(outer) = self.enclosing.pop() {
            std::mem::replace(&mut self.current, outer).code.recycle();
        }
        assembled
    }

    pub(super) fn function(&mut self, shape: &Shape, name: &Wtf8Atom) -> Arc<Function> {
        self.function_code(shape);
        self.finish(shape, name)
    }

    /// Fills the current builder.
    pub(super) fn function_code(&mut self, shape: &Shape) {
        self.at(shape.span);
        let is_async_function = self.is_async() && !self.is_generator();
        if is_async_function {
            self.emit(StartAsync);
        }
        let start = self.current.code.mark();
        self.prologue_and_body(shape);
        if is_async_function {
            let handler = self.current.code.protect(start, HandlerKind::Reject);
            self.bind(handler);
            self.emit_all([RejectAsync, Return]);
        }
    }

    pub(super) fn finish(&mut self, shape: &Shape, name: &Wtf8Atom) -> Arc<Function> {
        let (body, captures) = (self.finish_body(), take(&mut self.current.captures));
        self.new_function(shape, name, self.current.flags, captures.into(), body.into())
    }

    pub(super) fn finish_body(&mut self) -> bytecode::Body {
        let debug = self.debug_info();
        let builder = &mut self.current;
        let code = &mut builder.code;
        let body = bytecode::Body {
            local_count: code.local_count,
            temporary_count: code.deepest,
            code: code.bytes.as_slice().into(),
            locations: LocationTable::from_bytes(&code.locations.bytes),
            constants: code.constants.take(),
            labels: code.labels.as_slice().into(),
            handlers: code.handlers.as_slice().into(),
            switches: take(&mut code.switches).into(),
            functions: take(&mut builder.functions).into(),
            eval_sites: take(&mut builder.eval_sites).into(),
            variables: take(&mut builder.variables).into(),
            debug,
            is_stand_in: false,
        };
        code.reset();
        body
    }

    pub(super) fn new_function(
        &mut self,
        shape: &Shape,
        name: &Wtf8Atom,
        flags: FunctionFlags,
        captures: Box<[Capture]>,
        body: LazyBody,
    ) -> Arc<Function> {
        let required = shape.parameters.iter().take_while(|it| !it.is_assign() && !it.is_rest());
        let function = Function {
            name: self.intern(name),
            kind: shape.kind,
            flags,
            length: required.count() as u32,
            parameter_count: parameter_count(shape),
            captures,
            source: self.source.clone(),
            location: location(shape.span),
            footprint: 0,
            body,
        };
        Arc::new(function.measured())
    }

    fn prologue_and_body(&mut self, shape: &Shape) {
        let function = &self.scopes[self.current.id];
        let code = &mut self.current.code;
        (code.next_local, code.local_count) = (parameter_count(shape), parameter_count(shape));
        match shape.kind {
            FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor => {
                self.emit(RequireNew)
            }
            FunctionKind::Ordinary | FunctionKind::Method
                if !function.is_strict
                    && self.scopes.needed(function.top, hidden::THIS).is_some() =>
            {
                self.emit(BindThis);
            }
            _ => {}
        }
        match function.name_scope {
            Some(scope) => self.within(scope, |this| this.parameters_and_body(shape)),
            None => self.parameters_and_body(shape),
        }
    }

    fn parameters_and_body(&mut self, shape: &Shape) {
        let function = &self.scopes[self.current.id];
        self.current.scope = function.top;
        self.enter_top_scope(shape);
        self.arguments_object(shape);
        let prepared = self.current.code.offset();
        if let Some(class) = shape.class.filter(|class| class.super_class.is_none()) {
            self.initialize_instance(class);
        }
        if function.has_simple_parameters {
            self.body(shape);
        } else {
            (0..).zip(&shape.parameters).for_each(|(index, it)| self.parameter(index, it));
            self.within(function.body, |this| {
                this.copy_parameters_to_variables();
                this.body(shape);
            });
        }
        self.record_variables(function.top, 0);
        self.note_scope(function.top, prepared);
    }

    /// The binding of a parameter that can stay in the local where its argument arrives.
    fn parameter_in_place(&self, parameter: &Pat) -> Option<BindingId> {
        let function = &self.scopes[self.current.id];
        let Target::Variable(name) = Target::of_pattern(parameter) else { return None };
        let binding = self.scopes[function.top].get(&name.sym)?;
        let has_dead_zone = !function.has_simple_parameters && self.scopes[binding].is_used_early;
        (!parameter.is_rest() && !has_dead_zone).then_some(binding)
    }

    fn enter_top_scope(&mut self, shape: &Shape) {
        const UNPLACED: LocalIndex = LocalIndex(u32::MAX);
        let (scopes, top) = (self.scopes, self.current.scope);
        scopes.declared(top).for_each(|binding| self.slots[binding.0 as usize] = UNPLACED);
        // Of parameters that share a name, the last wins.
        for (index, parameter) in (0..).zip(&shape.parameters) {
            if let Some(binding) = self.parameter_in_place(parameter) {
                self.slots[binding.0 as usize] = LocalIndex(index);
            }
        }
        for binding in scopes.declared(top) {
            if self.slot(binding) == UNPLACED {
                self.allocate(binding);
                self.prepare(binding);
            } else if scopes[binding].storage == Storage::Cell {
                self.emit(BoxLocal { local: self.slot(binding) });
            }
        }
    }

    fn arguments_object(&mut self, shape: &Shape) {
        let function = &self.scopes[self.current.id];
        let binding = self.scopes.needed(function.top, "arguments");
        let Some(binding) = binding.filter(|&it| self.scopes[it].kind == BindingKind::Arguments)
        else {
            return;
        };
        let is_mapped = !function.is_strict && function.has_simple_parameters;
        self.current.flags.insert(FunctionFlags::VARIADIC);
        self.current.flags.set(FunctionFlags::SLOPPY_ARGUMENTS, is_mapped);
        if self.scopes[binding].storage == Storage::LazyArguments {
            return;
        }
        let cache = self.current.code.fresh_local();
        self.emit(LoadArguments { cache });
        for (index, pattern) in (0..).zip(&shape.parameters).filter(|_| is_mapped) {
            let parameter = LocalIndex(index);
            if self.parameter_in_place(pattern).is_some_and(|it| self.slot(it) == parameter) {
                self.emit(MapArgument { parameter });
            }
        }
        self.initialize(binding);
    }

    fn parameter(&mut self, index: u32, parameter: &Pat) {
        self.at(parameter.span());
        match (self.parameter_in_place(parameter), parameter) {
            (Some(binding), Pat::Assign(default)) => {
                let passed = self.new_label();
                self.load(binding);
                self.emit_all([PushUndefined, StrictEqual, JumpUnless { to: passed }]);
                self.named(&default.right, Naming::after(&self.scopes[binding].name));
                self.initialize(binding);
                self.bind(passed);
            }
            (Some(_), _) => {}
            (None, Pat::Rest(_)) => {
                self.current.flags.insert(FunctionFlags::VARIADIC);
                let rest = MakeRest { skip: Count(index) };
                self.element(parameter, Mode::Initialize, |this| this.emit(rest));
            }
            (None, _) => self.element(parameter, Mode::Initialize, |it| it.get(LocalIndex(index))),
        }
    }

    /// A `var` that repeats a parameter's name starts with its value.
    fn copy_parameters_to_variables(&mut self) {
        let (scopes, function) = (self.scopes, &self.scopes[self.current.id]);
        for variable in scopes.declared(function.body) {
            if scopes[variable].kind == BindingKind::Var
                && let Some(parameter) = scopes[function.top].get(&scopes[variable].name)
            {
                self.load(parameter);
                self.initialize(variable);
            }
        }
    }

    fn body(&mut self, shape: &Shape) {
        match shape.body {
            Body::Statements(statements) => self.statement_body(statements),
            Body::Module(items) => self.module_body(items),
            Body::Expression(expression) => {
                self.at(expression.span());
                self.stop_here();
                self.expression(expression);
                self.leave();
            }
            Body::Fields { class, is_static } => self.fields(class, is_static),
            Body::DefaultConstructor if shape.kind == FunctionKind::DerivedConstructor => {
                self.default_super_call();
            }
            Body::DefaultConstructor => {}
        }
        let last = BytePos(shape.span.hi.0.saturating_sub(1)).max(shape.span.lo);
        self.at(shape.span.with_lo(last));
        if matches!(shape.body, Body::Statements(_))
            && self.current.completion.is_none()
            && shape.closing_brace.is_some()
        {
            self.stop_here();
        }
        self.emit(self.current.completion.map_or(PushUndefined, |local| LoadLocal { local }));
        self.leave();
    }

    fn statement_body(&mut self, statements: &[Stmt]) {
        if matches!(self.current.kind, FunctionKind::Script | FunctionKind::Eval) {
            self.current.completion = Some(self.current.code.fresh_local());
            self.declare_outward();
        }
        self.hoist_functions(statements);
        if self.is_generator() {
            self.emit(StartGenerator);
        }
        self.statements(statements);
    }

    /// Returns, when nothing is left to clean up: [value] -> no more
    pub(super) fn leave(&mut self) {
        let this = self.scopes[self.scopes[self.current.id].top].get(&hidden::THIS.into());
        match this {
            Some(this) if self.current.kind == FunctionKind::DerivedConstructor => {
                self.emit(ReturnDerived { this: self.slot(this) });
            }
            _ if self.is_async() && !self.is_generator() => self.emit_all([ResolveAsync, Return]),
            _ => self.emit(Return),
        }
    }
}

fn parameter_count(shape: &Shape) -> u32 {
    shape.parameters.iter().filter(|parameter| !parameter.is_rest()).count() as u32
}
