//! The scope pass: finds what each name means, and decides where each variable lives.
//!
//! There is no scope chain at run time. Whatever the specification keeps in environments and
//! function objects, such as `this`, home objects and private names, is a hidden binding here.

mod class;
mod deferred;
mod expression;
mod names;
mod outer;
mod resolve;
pub mod shape;
mod statement;
mod walk;

pub use deferred::{Captured, Deferred, atom_of};
pub use outer::{OuterBinding, OuterScope, Outside, ScopeTraits, Surroundings};
pub use walk::analyze;

use crate::bytecode::{CaptureSource, FunctionKind};
use crate::compiler::Detail;
use crate::compiler::outline::Outlines;
use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};
use names::Names;
use smallvec::SmallVec;
use std::ops::{Index, IndexMut, Range};
use std::sync::Arc;
use swc_atoms::Atom;
use swc_common::Span;

/// The names of hidden bindings. No identifier starts with `%`.
pub mod hidden {
    // Each function but an arrow provides these, on first use.
    pub const THIS: &str = "%this";
    pub const NEW_TARGET: &str = "%target";
    pub const CALLEE: &str = "%callee";
    pub const HOME: &str = "%home";
    pub const FIELDS: &str = "%fields";
    // These belong to a class, an object literal or a `with`.
    pub const OBJECT: &str = "%object";
    pub const CLASS: &str = "%class";
    pub const INITIALIZER: &str = "%init";
    /// The variables that a sloppy direct `eval` declares.
    pub const VARIABLES: &str = "%vars";
    /// A module's anonymous default export.
    pub const DEFAULT: &str = "%default";

    pub fn brand(is_static: bool) -> &'static str {
        if is_static { "%static" } else { "%brand" }
    }

    /// The computed key of the class member at `index`.
    pub fn key(index: usize) -> swc_atoms::Atom {
        format!("%key{index}").into()
    }

    pub fn private(name: &str) -> swc_atoms::Atom {
        ["#", name].concat().into()
    }

    /// A private accessor's own binding holds its getter, and this one its setter.
    pub fn setter(private: &str) -> swc_atoms::Atom {
        ["%set", private].concat().into()
    }
}

/// A point in a function's order of evaluation.
type Moment = u64;
const ALWAYS: Range<Moment> = 0..Moment::MAX;
const NEVER: Range<Moment> = Moment::MAX..Moment::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ScopeKind {
    /// The top of a script or sloppy `eval`, whose `var`s and functions belong further out.
    Outward,
    /// Holds `var`s, and the parameters too if they are simple.
    Body,
    Parameters,
    /// Holds the name of a function or class expression.
    Name,
    Block,
    Loop,
    Switch,
    Catch,
    With,
    /// Holds the hidden bindings of a class or an object literal.
    Members,
}

pub struct Scope {
    pub kind: ScopeKind,
    pub parent: Option<ScopeId>,
    pub function: FunctionId,
    names: Names,
    /// The object to search for names that are not declared here.
    pub object: Option<BindingId>,
    /// Whether `this` and its like stop here.
    pub binds_this: bool,
    pub is_field_initializer: bool,
    /// Whether a direct `eval` can see it.
    is_exposed: bool,
    entered: Moment,
}

impl Scope {
    pub fn get(&self, name: &Atom) -> Option<BindingId> {
        self.names.get(name)
    }

    /// Includes a method's aliases for bindings of its class.
    pub fn names(&self) -> impl Iterator<Item = (&Atom, BindingId)> {
        self.names.in_order().iter().map(|(name, binding)| (name, *binding))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BindingKind {
    Var,
    Function,
    Parameter,
    /// A catch clause's plain identifier, which a `var` may repeat.
    CatchParameter,
    Let,
    Const,
    /// A function expression's own name.
    FunctionName,
    Arguments,
    This,
    DerivedThis,
    NewTarget,
    Callee,
    Variables,
    /// Any other hidden binding.
    Hidden,
    PrivateField,
    PrivateMethod {
        is_static: bool,
    },
    PrivateAccessor {
        is_static: bool,
        has_getter: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// A hidden binding that nothing needs.
    Unused,
    /// A local, which closures copy.
    Local,
    /// A cell in a local, which closures share.
    Cell,
    /// The frame's own `this`.
    This,
    /// The running closure.
    Callee,
    /// An `arguments` object that is made only if some use needs it.
    LazyArguments,
    /// A cell that belongs to the module, or to the caller of `eval`.
    Outer(CaptureSource),
    Global,
}

pub struct Binding {
    pub name: Atom,
    pub kind: BindingKind,
    pub scope: ScopeId,
    pub storage: Storage,
    /// Whether some use may come before its initialisation.
    pub is_used_early: bool,
    /// When it is certain to be initialised.
    ready: Range<Moment>,
    is_used: bool,
    is_assigned: bool,
    is_captured: bool,
    is_captured_early: bool,
    /// For `arguments`: used other than to read its length or an element, or to hand it over.
    escapes: bool,
    is_handed_over: bool,
}

impl Binding {
    /// Whether a script declared it, and it has no value at first.
    pub fn is_lexical(&self) -> bool {
        use BindingKind::*;
        matches!(self.kind, Let | Const | Function | Parameter | CatchParameter | DerivedThis)
    }

    /// Whether, as a local, it must be checked before each use.
    pub fn needs_check(&self) -> bool {
        use BindingKind::*;
        self.is_used_early && matches!(self.kind, Let | Const | Parameter | DerivedThis)
    }
}

pub struct FunctionScopes {
    pub kind: FunctionKind,
    parent: Option<FunctionId>,
    /// When the parent makes the closure.
    created: Moment,
    pub name_scope: Option<ScopeId>,
    /// The scope of the parameters and of the function's hidden bindings.
    pub top: ScopeId,
    /// The same as `top` if the parameters are simple.
    pub body: ScopeId,
    pub is_strict: bool,
    pub has_simple_parameters: bool,
    pub has_await: bool,
    can_suspend: bool,
    pub home: Option<BindingId>,
    /// For a constructor, the function that adds its class's fields.
    fields: Option<BindingId>,
    pub deferred: Option<Deferred>,
}

/// The `var`s and functions that a script or sloppy `eval` declares outside itself.
#[derive(Default)]
pub struct OutwardNames {
    pub functions: IndexMap<Atom, Span, RandomState>,
    pub variables: IndexMap<Atom, Span, RandomState>,
    pub block_functions: IndexSet<Atom, RandomState>,
}

/// What a name means at some place.
#[derive(Clone)]
pub struct Resolution {
    /// The scopes whose objects may provide the name first, innermost first.
    pub objects: SmallVec<[ScopeId; 2]>,
    /// Absent for a global.
    pub binding: Option<BindingId>,
}

/// All that the scope pass found. Nodes of the tree are known by their addresses.
#[derive(Default)]
pub struct Scopes {
    scopes: Vec<Scope>,
    bindings: Vec<Binding>,
    functions: Vec<FunctionScopes>,
    scope_of_node: HashMap<(usize, ScopeKind), ScopeId>,
    /// All but the function that is analysed, which is `root`.
    function_of_node: HashMap<usize, FunctionId>,
    pub root: FunctionId,
    /// The functions in sloppy blocks that also assign a `var`.
    hoisted_block_functions: HashSet<usize>,
    pub outward: OutwardNames,
    pub outlines: Option<Arc<Outlines>>,
    /// Whether the source is a module, even if only one of its functions is analysed here.
    pub is_module: bool,
    pub detail: Detail,
}

macro_rules! tables {
    ($($id:ident indexes $field:ident: $entry:ty;)*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $id(pub u32);

        impl Index<$id> for Scopes {
            type Output = $entry;

            fn index(&self, id: $id) -> &$entry {
                &self.$field[id.0 as usize]
            }
        }

        impl IndexMut<$id> for Scopes {
            fn index_mut(&mut self, id: $id) -> &mut $entry {
                &mut self.$field[id.0 as usize]
            }
        }
    )*};
}

tables! {
    ScopeId indexes scopes: Scope;
    BindingId indexes bindings: Binding;
    FunctionId indexes functions: FunctionScopes;
}

pub fn address<Node: ?Sized>(node: &Node) -> usize {
    std::ptr::from_ref(node).addr()
}

impl Scopes {
    pub fn binding_count(&self) -> usize {
        self.bindings.len()
    }

    /// A node that declares nothing has no scope.
    pub fn scope_of<Node: ?Sized>(&self, node: &Node, kind: ScopeKind) -> Option<ScopeId> {
        self.scope_of_node.get(&(address(node), kind)).copied()
    }

    pub fn function_of(&self, shape: &shape::Shape) -> FunctionId {
        self.function_of_node[&shape.node]
    }

    pub fn is_hoisted_from_block(&self, declaration: &swc_ecma_ast::FnDecl) -> bool {
        self.hoisted_block_functions.contains(&address(declaration))
    }

    pub fn owner(&self, binding: BindingId) -> FunctionId {
        self[self[binding].scope].function
    }

    /// The bindings that a scope itself declares, in order.
    pub fn declared(&self, scope: ScopeId) -> impl Iterator<Item = BindingId> {
        self[scope]
            .names()
            .map(|(_, binding)| binding)
            .filter(move |&binding| self[binding].scope == scope)
    }

    /// The binding of this name in `scope` itself, if anything needs it.
    pub fn needed(&self, scope: ScopeId, name: impl Into<Atom>) -> Option<BindingId> {
        self[scope].get(&name.into()).filter(|&binding| self[binding].storage != Storage::Unused)
    }

    /// `scope` and those around it, innermost first.
    pub fn chain(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self[scope].parent)
    }

    /// Where a `var` written in `scope` goes. Absent for the global scope.
    pub fn variable_scope(&self, scope: ScopeId) -> Option<ScopeId> {
        let holds_variables = |kind| matches!(kind, ScopeKind::Body | ScopeKind::Parameters);
        self.chain(scope).find(|&scope| holds_variables(self[scope].kind))
    }

    pub fn resolve(&self, name: &Atom, from: ScopeId) -> Resolution {
        let mut objects = SmallVec::new();
        for id in self.chain(from) {
            let scope = &self[id];
            if let Some(binding) = scope.get(name) {
                return Resolution { objects, binding: Some(binding) };
            }
            if scope.binds_this && name.starts_with('%') {
                break;
            }
            if scope.object.is_some() && !name.starts_with(['%', '#']) {
                objects.push(id);
            }
        }
        Resolution { objects, binding: None }
    }

    fn add_scope(
        &mut self,
        kind: ScopeKind,
        parent: Option<ScopeId>,
        owner: FunctionId,
    ) -> ScopeId {
        self.scopes.push(Scope {
            kind,
            parent,
            function: owner,
            names: Names::default(),
            object: None,
            binds_this: false,
            is_field_initializer: false,
            is_exposed: false,
            entered: 0,
        });
        ScopeId(self.scopes.len() as u32 - 1)
    }

    /// Adds a binding, unless the scope has one of this name.
    fn declare(&mut self, scope: ScopeId, name: &Atom, kind: BindingKind) -> BindingId {
        if let Some(known) = self[scope].get(name) {
            return known;
        }
        let binding = BindingId(self.bindings.len() as u32);
        self[scope].names.add(name, binding);
        self.bindings.push(Binding {
            name: name.clone(),
            kind,
            scope,
            storage: Storage::Unused,
            is_used_early: false,
            ready: NEVER,
            is_used: false,
            is_assigned: false,
            is_captured: false,
            is_captured_early: false,
            escapes: false,
            is_handed_over: false,
        });
        binding
    }

    /// Adds a binding that gets its value as the scope is entered.
    fn declare_ready(&mut self, scope: ScopeId, name: &Atom, kind: BindingKind) -> BindingId {
        let binding = self.declare(scope, name, kind);
        self[binding].ready = ALWAYS;
        binding
    }
}
