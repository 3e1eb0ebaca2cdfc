//! The walk over a tree, in its order of evaluation: its scopes, its functions and the uses of names.

use super::shape::{Body, Shape};
use super::*;
use crate::base::stack::StackLimit;
use crate::bytecode::{FunctionFlags, Location, Source};
use crate::compiler::outline::Outline;
use crate::compiler::{SyntaxError, parse};

/// Each tick leaves room for the functions that a scope makes as it is entered.
pub(super) const TICK: Moment = 1 << 32;
/// How many scopes the names in a source may be looked for in: this many, and more for each byte.
const BASE_STEPS: usize = 1 << 24;
const STEPS_PER_BYTE: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    Write,
    /// Reads the length or an element of `arguments`.
    Peek,
    /// Passes `arguments` to a call that is the last thing that its function does.
    HandOver,
}

pub(super) struct Use {
    pub name: Atom,
    pub scope: ScopeId,
    pub moment: Moment,
    pub access: Access,
}

pub(super) struct Walker<'a> {
    pub scopes: Scopes,
    pub scope: ScopeId,
    pub is_strict: bool,
    /// Resolved at the end, when all declarations are known.
    pub uses: Vec<Use>,
    /// The scope of each direct `eval`.
    pub evals: Vec<ScopeId>,
    /// The name, node and scope of each plain function in a sloppy block.
    pub block_functions: Vec<(Atom, usize, ScopeId)>,
    pub source: &'a Source,
    outlines: Option<&'a Outlines>,
    /// How many `try` statements are around this place.
    pub open_tries: u32,
    now: Moment,
    stack: StackLimit,
    overflowed: bool,
}

/// Analyses a script, module, `eval` or function, but not the bodies in it that have outlines.
pub fn analyze(
    root: &Shape,
    source: &Source,
    outside: Outside,
    outlines: Option<Arc<Outlines>>,
    stack: StackLimit,
) -> Result<Scopes, SyntaxError> {
    let mut scopes = Scopes { is_module: root.kind == FunctionKind::Module, ..Scopes::default() };
    scopes.detail = match outside {
        // What a deferred function captures is settled.
        Outside::Captures { .. } => Detail::of(source).min(Detail::Watched),
        _ => Detail::of(source),
    };
    let (outer, is_strict) = match outside {
        Outside::Nothing => (None, scopes.is_module),
        Outside::Eval(around) => (scopes.add_surroundings(around), around.is_strict),
        Outside::Captures { function, captured, is_in_module } => {
            scopes.is_module = is_in_module;
            let is_strict = function.flags.contains(FunctionFlags::STRICT);
            (scopes.add_captures(&function.captures, captured), is_strict)
        }
    };
    let mut walker = Walker {
        scopes,
        scope: ScopeId(0),
        is_strict,
        uses: Vec::new(),
        evals: Vec::new(),
        block_functions: Vec::new(),
        source,
        outlines: outlines.as_deref(),
        open_tries: 0,
        now: 0,
        stack,
        overflowed: false,
    };
    let function = walker.function_in(root, outer, None);
    let Walker { mut scopes, uses, evals, block_functions, overflowed, .. } = walker;
    if overflowed {
        return Err(SyntaxError::too_deep(Location::default()));
    }
    if let Some(outer) = outer {
        if root.kind == FunctionKind::Method {
            scopes[function].home = scopes[outer].get(&hidden::HOME.into());
        }
        let mut names = scopes.outward.variables.iter().chain(&scopes.outward.functions);
        if let Some((name, &span)) = names.find(|(name, _)| scopes.blocks_variable(name, outer)) {
            let message = format!("Identifier '{name}' has already been declared");
            return Err(SyntaxError::new(message, parse::location(span)));
        }
    }
    for (name, node, scope) in block_functions {
        scopes.hoist_block_function(&name, node, scope);
    }
    let max_steps = BASE_STEPS.saturating_add(source.text.len().saturating_mul(STEPS_PER_BYTE));
    scopes.settle(function, &uses, &evals, max_steps)?;
    (scopes.root, scopes.outlines) = (function, outlines);
    Ok(scopes)
}

impl FunctionScopes {
    pub(super) fn new(kind: FunctionKind, parent: Option<FunctionId>, top: ScopeId) -> Self {
        Self {
            kind,
            parent,
            created: 0,
            name_scope: None,
            top,
            body: top,
            is_strict: false,
            has_simple_parameters: true,
            has_await: false,
            can_suspend: false,
            home: None,
            fields: None,
            deferred: None,
        }
    }
}

impl Walker<'_> {
    pub fn is_too_deep(&mut self) -> bool {
        self.overflowed |= self.stack.is_reached();
        self.overflowed
    }

    pub fn tick(&mut self) -> Moment {
        self.now += TICK;
        self.now
    }

    pub fn note(&mut self, name: impl Into<Atom>, access: Access) {
        self.uses.push(Use { name: name.into(), scope: self.scope, moment: self.now, access });
    }

    pub fn note_await(&mut self) {
        let function = self.scopes[self.scope].function;
        self.scopes[function].has_await = true;
    }

    pub fn declare(&mut self, name: impl Into<Atom>, kind: BindingKind) -> BindingId {
        self.scopes.declare(self.scope, &name.into(), kind)
    }

    /// Notes that the binding has its value from here on.
    pub fn initialize(&mut self, binding: BindingId) {
        self.scopes[binding].ready.start = self.tick();
    }

    pub fn define(&mut self, name: impl Into<Atom>, kind: BindingKind) -> BindingId {
        let binding = self.declare(name, kind);
        self.initialize(binding);
        binding
    }

    fn enter(&mut self, kind: ScopeKind, parent: Option<ScopeId>, owner: FunctionId) -> ScopeId {
        let scope = self.scopes.add_scope(kind, parent, owner);
        self.scopes[scope].entered = self.tick();
        self.scopes[scope].is_exposed = self.scopes.detail == Detail::Debugged;
        self.tick();
        self.scope = scope;
        scope
    }

    pub fn scoped<Node: ?Sized>(
        &mut self,
        node: &Node,
        kind: ScopeKind,
        walk: impl FnOnce(&mut Self),
    ) {
        let outer = self.scope;
        let scope = self.enter(kind, Some(outer), self.scopes[outer].function);
        self.scopes.scope_of_node.insert((address(node), kind), scope);
        walk(self);
        self.scope = outer;
    }

    pub fn function(&mut self, shape: &Shape) -> FunctionId {
        let (scope, is_strict) = (self.scope, self.is_strict);
        let outlines = self.outlines.zip(shape.closing_brace);
        let outline = outlines.and_then(|(outlines, end)| outlines.ending_at(parse::offset(end)));
        let function = self.function_in(shape, Some(scope), outline);
        self.scopes.function_of_node.insert(shape.node, function);
        (self.scope, self.is_strict) = (scope, is_strict);
        function
    }

    fn function_in(
        &mut self,
        shape: &Shape,
        outer: Option<ScopeId>,
        outline: Option<&Outline>,
    ) -> FunctionId {
        let id = FunctionId(self.scopes.functions.len() as u32);
        let created = self.now;
        self.is_strict |= outline.map_or_else(|| shape.has_use_strict(), |it| it.is_strict);
        let name_scope = shape.own_name.map(|name| {
            let scope = self.enter(ScopeKind::Name, outer, id);
            self.define(name.sym.clone(), BindingKind::FunctionName);
            scope
        });
        let has_simple_parameters = shape.parameters.iter().all(|pattern| pattern.is_ident());
        let kind = match shape.kind {
            FunctionKind::Script => ScopeKind::Outward,
            FunctionKind::Eval if !self.is_strict => ScopeKind::Outward,
            _ if has_simple_parameters => ScopeKind::Body,
            _ => ScopeKind::Parameters,
        };
        let top = self.enter(kind, name_scope.or(outer), id);
        self.scopes[top].binds_this = match shape.kind {
            FunctionKind::Arrow => false,
            FunctionKind::Eval => outer.is_none(),
            _ => true,
        };
        self.scopes[top].is_field_initializer = matches!(shape.body, Body::Fields { .. });
        let parent = outer.map(|scope| self.scopes[scope].function);
        self.scopes.functions.push(FunctionScopes {
            created,
            name_scope,
            has_simple_parameters,
            is_strict: self.is_strict,
            can_suspend: !shape.flags.is_empty(),
            ..FunctionScopes::new(shape.kind, parent, top)
        });
        if let Some((outlines, outline)) = self.outlines.zip(outline) {
            self.outlined_body(outlines, outline);
            return id;
        }
        if self.scopes.detail == Detail::Debugged {
            self.provide_for_eval();
        }
        if let Some(class) = shape.class {
            self.constructor_prologue(class, shape.body);
        }
        for parameter in &shape.parameters {
            self.pattern(parameter, Some(BindingKind::Parameter));
        }
        if has_simple_parameters {
            self.scopes[top].entered = self.tick();
            self.tick();
        } else {
            self.scopes[id].body = self.enter(ScopeKind::Body, Some(top), id);
        }
        match shape.body {
            Body::Statements(statements) => self.body(statements),
            Body::Module(items) => items.iter().for_each(|item| self.module_item(item)),
            Body::Expression(expression) => self.expression(expression),
            Body::Fields { class, is_static } => self.fields(class, is_static),
            Body::DefaultConstructor => {}
        }
        id
    }
}
