//! Finds clashing declarations, in constant time each however deep the scopes nest.
//!
//! Scopes are numbered as they open, so those inside an open scope are exactly those with a number
//! at least as high. A name then needs only the numbers of its latest declarations.

use super::outliner::{ARGUMENTS, Outliner};
use crate::compiler::outline::Needs;
use foldhash::HashMap;
use swc_atoms::Atom;

/// The number of a scope. Zero is no scope.
type ScopeNumber = u32;

#[derive(Clone, Copy)]
pub enum ScopeKind<'a> {
    /// Holds `var`s and treats functions like them: also a script or a static block.
    Function,
    /// Holds `var`s, but its functions are lexical.
    Module,
    Block,
    /// The block of `catch (name)`, where a `var` may share that name but nothing else may.
    Catch(&'a Atom),
}

#[derive(Clone, Copy, Default)]
pub struct Lexical {
    pub scope: ScopeNumber,
    /// A plain function in a sloppy block, which another such may repeat.
    is_repeatable: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Declarations {
    /// The innermost in an open scope.
    pub lexical: Lexical,
    /// Where the latest `var` or parameter of an open function was written.
    pub variable: ScopeNumber,
    /// Where a pending use of the name was last put.
    pub pending_at: u32,
}

#[derive(Clone, Copy, Default)]
pub struct Scope<'a> {
    pub number: ScopeNumber,
    /// The scope that `var`s belong to.
    pub function: ScopeNumber,
    hoists_functions: bool,
    pub catch_parameter: Option<&'a Atom>,
    /// The lengths of the two logs when the scope opened.
    lexical_mark: usize,
    variable_mark: usize,
    /// The first pending use that its declarations may resolve.
    pub pending_mark: usize,
}

#[derive(Default)]
pub struct Scopes<'a> {
    pub(super) indexes: HashMap<Atom, usize>,
    pub(super) declarations: Vec<Declarations>,
    /// What to restore when scopes and functions close.
    lexical_log: Vec<(usize, Lexical)>,
    variable_log: Vec<(usize, ScopeNumber)>,
    pub(super) current: Scope<'a>,
    opened: ScopeNumber,
    pub(super) outliner: Outliner,
}

impl<'a> Scopes<'a> {
    /// Opens a scope, and returns the outer one for `leave`.
    pub fn enter(&mut self, kind: ScopeKind<'a>) -> Scope<'a> {
        self.opened += 1;
        let holds_variables = matches!(kind, ScopeKind::Function | ScopeKind::Module);
        let scope = Scope {
            number: self.opened,
            function: if holds_variables { self.opened } else { self.current.function },
            hoists_functions: matches!(kind, ScopeKind::Function),
            catch_parameter: if let ScopeKind::Catch(name) = kind { Some(name) } else { None },
            lexical_mark: self.lexical_log.len(),
            variable_mark: self.variable_log.len(),
            pending_mark: self.outliner.pending.len(),
        };
        std::mem::replace(&mut self.current, scope)
    }

    pub fn leave(&mut self, outer: Scope<'a>) {
        let declares = self.lexical_log.len() > self.current.lexical_mark
            || self.current.number == self.current.function
            || self.current.catch_parameter.is_some();
        if declares {
            self.resolve_uses();
        }
        let scope = std::mem::replace(&mut self.current, outer);
        for (index, lexical) in self.lexical_log.drain(scope.lexical_mark..).rev() {
            self.declarations[index].lexical = lexical;
        }
        if scope.number == scope.function {
            for (index, variable) in self.variable_log.drain(scope.variable_mark..).rev() {
                self.declarations[index].variable = variable;
            }
        }
    }

    /// Whether a function declared here counts as a `var`.
    pub fn hoists_functions(&self) -> bool {
        self.current.hoists_functions
    }

    /// Returns whether the declaration is free of clashes.
    pub fn declare_lexical(&mut self, name: &Atom, is_repeatable: bool) -> bool {
        let scope = self.current.number;
        let index = self.index(name);
        let Declarations { lexical, variable, .. } = self.declarations[index];
        self.lexical_log.push((index, lexical));
        self.declarations[index].lexical = Lexical { scope, is_repeatable };
        (lexical.scope != scope || (is_repeatable && lexical.is_repeatable))
            && variable < scope
            && self.current.catch_parameter != Some(name)
    }

    /// Returns whether the declaration is free of clashes.
    pub fn declare_variable(&mut self, name: &Atom) -> bool {
        self.record_variable(name).lexical.scope < self.current.function
    }

    /// Returns whether this is the first parameter of that name.
    pub fn declare_parameter(&mut self, name: &Atom) -> bool {
        self.record_variable(name).variable < self.current.function
    }

    /// Whether any open scope declares `name`.
    pub fn is_declared(&self, name: &Atom) -> bool {
        self.indexes.get(name).is_some_and(|&index| {
            let Declarations { lexical, variable, .. } = self.declarations[index];
            lexical.scope != 0 || variable != 0
        })
    }

    /// Returns what was known of the name before.
    fn record_variable(&mut self, name: &Atom) -> Declarations {
        let index = self.index(name);
        if index == ARGUMENTS {
            self.outliner.needs |= Needs::ARGUMENTS;
        }
        let before = self.declarations[index];
        self.variable_log.push((index, before.variable));
        self.declarations[index].variable = before.variable.max(self.current.number);
        before
    }

    #[inline]
    pub(super) fn index(&mut self, name: &Atom) -> usize {
        if let Some(&index) = self.indexes.get(name) {
            return index;
        }
        self.indexes.insert(name.clone(), self.declarations.len());
        self.declarations.push(Declarations::default());
        self.declarations.len() - 1
    }
}
