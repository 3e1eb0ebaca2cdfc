//! Compiling for tools, and telling them which variables a place can see.

use super::scope::{ScopeKind, Surroundings, hidden};
use crate::bytecode::{CaptureSource, DebugScope, Source};
use std::cell::Cell;

/// How much the code must let a tool see.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    #[default]
    Plain,
    /// A scope clears its locals as it is entered, and literals have locations of their own.
    Watched,
    /// Each function also has its [`DebugInfo`](crate::bytecode::DebugInfo), and none is deferred.
    Debugged,
}

thread_local! {
    static DETAIL: Cell<Detail> = const { Cell::new(Detail::Plain) };
    /// How many demands there are for each level.
    static DEMANDS: Cell<[usize; 3]> = const { Cell::new([0; 3]) };
}

impl Detail {
    /// Code that is not plain must neither come from a cache nor go into one.
    pub fn is_plain() -> bool {
        DETAIL.get() == Self::Plain
    }

    pub fn of(source: &Source) -> Self {
        if source.is_host { Self::Plain } else { DETAIL.get() }
    }

    /// Applies to the sources that this thread compiles from now on. Gives the earlier choice.
    pub fn choose(self) -> Self {
        DETAIL.replace(self)
    }

    /// Chooses at least this much until the demand is dropped.
    pub fn demand(self) -> Demand {
        self.count_demand(1);
        Demand(self)
    }

    fn count_demand(self, change: isize) {
        let mut demands = DEMANDS.get();
        demands[self as usize] = demands[self as usize].wrapping_add_signed(change);
        DEMANDS.set(demands);
        let mut levels = [Self::Debugged, Self::Watched].into_iter();
        levels.find(|&level| demands[level as usize] > 0).unwrap_or_default().choose();
    }
}

/// A tool keeps this, so that the thread's other contexts are not slowed once the tool has gone.
pub struct Demand(Detail);

impl Drop for Demand {
    fn drop(&mut self) {
        self.0.count_demand(-1);
    }
}

/// The sort of scope that a debugger calls something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeRole {
    Block,
    Catch,
    /// Its one variable is the object.
    With,
    Local,
    Closure,
    Module,
}

pub struct VisibleScope {
    pub role: ScopeRole,
    /// Each name, with where the frame has its cell.
    pub variables: Vec<(String, CaptureSource)>,
}

impl DebugScope {
    fn surroundings(&self) -> &Surroundings {
        self.site.scope.downcast_ref().expect("the assembler describes a site")
    }

    /// The scopes that hold a script's own variables, innermost first.
    pub fn visible(&self, is_in_module: bool) -> Vec<VisibleScope> {
        let mut visible: Vec<VisibleScope> = Vec::new();
        for (depth, scope) in self.surroundings().scopes.iter().enumerate().rev() {
            let role = match scope.traits.kind {
                ScopeKind::With => ScopeRole::With,
                _ if depth == 0 && is_in_module => ScopeRole::Module,
                _ if depth < self.outer_count => ScopeRole::Closure,
                ScopeKind::Body | ScopeKind::Parameters => ScopeRole::Local,
                ScopeKind::Catch => ScopeRole::Catch,
                _ => ScopeRole::Block,
            };
            let is_shown = |name: &str| {
                role == ScopeRole::With || !(name.starts_with(['%', '#']) || name == "arguments")
            };
            let shown = scope.bindings.iter().filter(|binding| is_shown(&binding.name));
            let mut variables: Vec<_> = shown.map(|it| (it.name.to_string(), it.source)).collect();
            // A function's parameters and its body are one scope to its reader.
            if scope.traits.kind == ScopeKind::Parameters
                && let Some(body) = visible.pop_if(|inner| inner.role == ScopeRole::Local)
            {
                variables.retain(|(name, _)| body.variables.iter().all(|(own, _)| own != name));
                variables.extend(body.variables);
            }
            if role == ScopeRole::Local || !variables.is_empty() {
                visible.push(VisibleScope { role, variables });
            }
        }
        visible
    }

    /// Where the frame has the cell of `this`.
    pub fn receiver(&self) -> Option<CaptureSource> {
        let function = self.surroundings().scopes.iter().rfind(|scope| scope.traits.binds_this)?;
        Some(function.bindings.iter().find(|binding| binding.name == hidden::THIS)?.source)
    }
}
