//! Which names inside an enum or a namespace mean one of its members, and so need its object.
//!
//! Declarations hoist, and blocks of one name merge, so a use is settled only when the walk has ended.

use foldhash::{HashMap, HashSet};
use swc_atoms::Atom;
use swc_common::BytePos;
use swc_ecma_ast::Ident;

/// Numbers a scope, or the object that the blocks of one enum or namespace share.
type Identity = usize;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Block,
    Function,
}

/// One block of an enum or a namespace.
#[derive(Clone)]
pub struct Container {
    object: Identity,
    /// The parameter that holds the object in the generated function.
    pub parameter: String,
}

struct Scope {
    identity: Identity,
    reach: Reach,
    container: Option<Container>,
    declared: HashSet<Atom>,
    uses: Vec<Use>,
}

struct Use {
    name: Atom,
    position: BytePos,
    is_shorthand: bool,
    /// The containers between the use and its variable, innermost first.
    containers: Vec<Container>,
}

#[derive(Default)]
pub struct Names {
    /// Those within the program's own.
    scopes: Vec<Scope>,
    top_level: HashSet<Atom>,
    container_depth: usize,
    last_identity: Identity,
    /// Each object, by what it is declared in and its name.
    objects: HashMap<(Identity, Atom), Identity>,
    members: HashSet<(Identity, Atom)>,
    finished: Vec<Use>,
}

impl Names {
    fn new_identity(&mut self) -> Identity {
        self.last_identity += 1;
        self.last_identity
    }

    pub fn is_top_level(&self) -> bool {
        self.scopes.is_empty()
    }

    /// The enum or namespace whose body this is.
    pub fn container(&self) -> Option<&Container> {
        self.scopes.last()?.container.as_ref()
    }

    pub fn enter(&mut self, reach: Reach) {
        self.enter_with(reach, None);
    }

    fn enter_with(&mut self, reach: Reach, container: Option<Container>) {
        let (identity, declared) = (self.new_identity(), HashSet::default());
        self.scopes.push(Scope { identity, reach, container, declared, uses: Vec::new() });
    }

    /// Enters a block of an enum or a namespace, and gives its parameter.
    pub fn enter_container(&mut self, name: &Atom, is_exported: bool) -> String {
        let owner = match self.container().filter(|_| is_exported) {
            Some(container) => container.object,
            None => self.scopes.last().map_or(0, |scope| scope.identity),
        };
        let fresh = self.new_identity();
        let object = *self.objects.entry((owner, name.clone())).or_insert(fresh);
        self.container_depth += 1;
        let parameter = format!("${name}${}", self.container_depth);
        self.enter_with(Reach::Function, Some(Container { object, parameter: parameter.clone() }));
        parameter
    }

    pub fn leave(&mut self) {
        let Some(scope) = self.scopes.pop() else { return };
        self.container_depth -= usize::from(scope.container.is_some());
        for mut found in scope.uses {
            let is_declared = scope.declared.contains(&found.name);
            found.containers.extend(scope.container.clone().filter(|_| !is_declared));
            match self.scopes.last_mut().filter(|_| !is_declared && self.container_depth > 0) {
                Some(outer) => outer.uses.push(found),
                None => self.finished.push(found),
            }
        }
    }

    /// Declares a variable, and says whether its scope had none of that name.
    pub fn declare(&mut self, name: &Atom, reach: Reach) -> bool {
        let holds = |scope: &&mut Scope| reach == Reach::Block || scope.reach == Reach::Function;
        let scope = self.scopes.iter_mut().rev().find(holds);
        scope.map_or(&mut self.top_level, |scope| &mut scope.declared).insert(name.clone())
    }

    /// Adds a member to the enum or namespace whose body this is.
    pub fn add_member(&mut self, name: &Atom) {
        if let Some(object) = self.container().map(|container| container.object) {
            self.members.insert((object, name.clone()));
        }
    }

    pub fn note_use(&mut self, name: &Ident, is_shorthand: bool) {
        if let Some(scope) = self.scopes.last_mut().filter(|_| self.container_depth > 0) {
            let (name, position) = (name.sym.clone(), name.span.lo);
            scope.uses.push(Use { name, position, is_shorthand, containers: Vec::new() });
        }
    }

    /// What to write before each name that means a member.
    pub fn into_prefixes(self) -> impl Iterator<Item = (BytePos, String)> {
        self.finished.into_iter().filter_map(
            move |Use { name, position, is_shorthand, containers }| {
                let has_it = |it: &&Container| self.members.contains(&(it.object, name.clone()));
                let parameter = &containers.iter().find(has_it)?.parameter;
                let key = if is_shorthand { format!("{name}: ") } else { String::new() };
                Some((position, format!("{key}{parameter}.")))
            },
        )
    }
}
