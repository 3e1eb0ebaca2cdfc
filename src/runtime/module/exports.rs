//! Following an exported name to its cell, and making namespaces.

use super::{ModuleRecord, field};
use crate::bytecode::Name;
use crate::heap::{Attributes, Class, Value, VariableCell};
use crate::runtime::{Context, Local, Object, Result, WellKnown, name};
use foldhash::{HashMap, HashSet};

pub(super) enum Export {
    Cell(Local),
    /// Another module's export or, without a name, its namespace.
    From(ModuleRecord, Option<Name>),
}

/// What an exported name comes to in the end.
#[derive(Clone, Copy)]
pub(super) enum Binding {
    /// A variable, and the module that declares it.
    Cell(Local, ModuleRecord),
    Namespace(ModuleRecord),
}

pub(super) enum Unresolved {
    Missing,
    /// Several `export *` lead to different bindings.
    Ambiguous,
}

impl Binding {
    /// A namespace's cell is empty until [`ModuleRecord::namespace`] has been asked.
    pub(super) fn cell(self, cx: &Context) -> Value<'_> {
        match self {
            Self::Cell(cell, _) => cell.inside(cx),
            Self::Namespace(module) => module.namespace_cell(cx).into(),
        }
    }

    /// Makes the value, if it is an export that was deferred.
    pub(super) fn supply(self, cx: &mut Context) -> Result<()> {
        let Self::Cell(cell, module) = self else { return Ok(()) };
        let is_empty = cell.inside(cx).as_cell().is_some_and(|cell| cell.get().is_hole());
        let Some(supplier) = module.data(cx).supplier.get().filter(|_| is_empty) else {
            return Ok(());
        };
        let cells = module.list(cx, field::CELLS);
        let mut exports = module.data(cx).exports.iter();
        let found = exports.find(|&(_, &place)| cells.get(cx, place).inside(cx) == cell.inside(cx));
        let name = found.expect("the module declares it").0.to_string();
        let value = supplier(cx, module, &name)?;
        module.set_export(cx, &name, value);
        Ok(())
    }
}

impl ModuleRecord {
    /// <https://tc39.es/ecma262/#sec-resolveexport>
    pub(super) fn resolve_export(
        self,
        cx: &Context,
        name: &Name,
    ) -> std::result::Result<Binding, Unresolved> {
        let mut found: Option<Binding> = None;
        let (mut waiting, mut seen) = (vec![(self, name.clone())], HashSet::default());
        while let Some((module, name)) = waiting.pop() {
            let (binding, successors) = match module.own_export(cx, &name) {
                Some(Export::Cell(cell)) => (Some(Binding::Cell(cell, module)), None),
                Some(Export::From(other, None)) => (Some(Binding::Namespace(other)), None),
                Some(Export::From(other, Some(name))) => (None, Some((vec![other], name))),
                None if name.as_text() == "default" => continue,
                None => (None, Some((module.star_sources(cx), name.clone()))),
            };
            if let Some(binding) = binding
                && found.get_or_insert(binding).cell(cx) != binding.cell(cx)
            {
                return Err(Unresolved::Ambiguous);
            }
            if let Some((modules, wanted)) = successors
                && !modules.is_empty()
                && seen.insert((module.identity(cx), name))
            {
                waiting.extend(modules.into_iter().map(|module| (module, wanted.clone())));
            }
        }
        found.ok_or(Unresolved::Missing)
    }

    /// The modules that this one has an `export *` from.
    fn star_sources(self, cx: &Context) -> Vec<Self> {
        let requests = self.data(cx).code.iter().flat_map(|code| &code.star_exports);
        requests.map(|&request| self.dependency(cx, request)).collect()
    }

    /// Each name that may be exported, in order, with the module to resolve it from.
    fn exported_names(self, cx: &mut Context) -> Result<Vec<(Name, Self)>> {
        let mut names = HashMap::default();
        for module in self.reach(cx, |cx, module| Ok(module.star_sources(cx)))? {
            let is_starred = !module.0.is(cx, self.0);
            for name in module.data(cx).exports.keys() {
                if !(is_starred && name.as_text() == "default") {
                    // A name with only one declaration needs no search through every `export *`.
                    names.entry(name.clone()).and_modify(|start| *start = self).or_insert(module);
                }
            }
        }
        let mut names: Vec<_> = names.into_iter().collect();
        names.sort_unstable_by(|(left, _), (right, _)| left.as_text().cmp(&right.as_text()));
        Ok(names)
    }

    fn namespace_cell(self, cx: &Context) -> VariableCell<'_> {
        let cell = self.0.inside(cx).fields()[field::NAMESPACE].get().as_cell();
        cell.expect("a record is made with the cell")
    }

    /// The namespace of a module that has been linked.
    ///
    /// <https://tc39.es/ecma262/#sec-getmodulenamespace>
    pub fn namespace(self, cx: &mut Context) -> Result<Object> {
        // Namespaces may hold one another, so none is published until all have been made.
        let mut made = Vec::new();
        self.reach(cx, |cx, module| {
            let mut nested = Vec::new();
            if module.namespace_cell(cx).get().is_hole() {
                made.push((module, module.new_namespace(cx, &mut nested)?));
            }
            Ok(nested)
        })?;
        for (module, namespace) in made {
            module.namespace_cell(cx).set(cx.heap(), namespace.local().inside(cx));
        }
        Ok(cx.root(self.namespace_cell(cx).get().as_object()).expect("the namespace was made"))
    }

    /// Adds to `nested` the modules whose namespaces this one exports.
    fn new_namespace(self, cx: &mut Context, nested: &mut Vec<Self>) -> Result<Object> {
        let namespace = cx.root(cx.heap().new_object_with(None, Class::Namespace, ()));
        for (name, start) in self.exported_names(cx)? {
            let module = cx.scope(|cx| {
                let Ok(binding) = start.resolve_export(cx, &name) else { return Ok(None) };
                binding.supply(cx)?;
                let key = cx.heap().key_for_text(name.as_text());
                let attributes = Attributes::WRITABLE | Attributes::ENUMERABLE | Attributes::CELL;
                namespace.inside(cx).put_own(cx.heap(), key, binding.cell(cx), attributes);
                Ok(if let Binding::Namespace(module) = binding { Some(module) } else { None })
            })?;
            nested.extend(module);
        }
        let tag = cx.static_string(name!("Module"));
        namespace.put(cx, WellKnown::ToStringTag, tag, Attributes::empty());
        namespace.try_prevent_extensions(cx)?;
        Ok(namespace)
    }
}
