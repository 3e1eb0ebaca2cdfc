//! Loading a module's graph, and tying each import to its exporter's cell.
//!
//! The cells exist from the start, so modules can be linked in any order, cycles included.

use super::exports::{Binding, Unresolved};
use super::{ImportRequest, ImportSite, ModuleRecord, Status, field};
use crate::bytecode::{self, CaptureSource, ExportTarget, Function, Import};
use crate::compiler::SyntaxError;
use crate::heap::Code;
use crate::runtime::{Context, Local, Object, Result};
use std::sync::Arc;

impl ModuleRecord {
    /// Loads all that the module imports, however indirectly, and links it. After an error it is
    /// all still unlinked.
    pub fn link(self, cx: &mut Context) -> Result<()> {
        cx.scope(|cx| {
            let graph = self.reach(cx, |cx, module| module.load_dependencies(cx))?;
            // From the leaves, so that an error names the module that is at fault.
            for &module in graph.iter().rev() {
                if let Some(code) = module.unlinked_code(cx) {
                    cx.scope(|cx| module.instantiate(cx, &code))?;
                }
            }
            for module in graph {
                module.set_status(cx, module.status(cx).max(Status::Linked));
            }
            Ok(())
        })
    }

    /// What the module imports, in order.
    pub fn specifiers(self, cx: &Context) -> Vec<String> {
        let requests = self.data(cx).code.iter().flat_map(|code| code.requests.iter());
        requests.map(|request| request.specifier.to_string()).collect()
    }

    /// Gives the module for the next of [`Self::specifiers`], so that the loader is not asked.
    pub fn add_dependency(self, cx: &Context, dependency: Self) -> Result<()> {
        self.list(cx, field::DEPENDENCIES).push(cx, dependency)
    }

    fn unlinked_code(self, cx: &Context) -> Option<Arc<bytecode::Module>> {
        self.data(cx).code.clone().filter(|_| self.status(cx) == Status::Unlinked)
    }

    /// The dependencies of a module that is not linked yet.
    fn load_dependencies(self, cx: &mut Context) -> Result<Vec<Self>> {
        let Some(code) = self.unlinked_code(cx) else { return Ok(Vec::new()) };
        let loaded = self.list(cx, field::DEPENDENCIES);
        for (index, request) in code.requests.iter().enumerate().skip(loaded.len(cx)) {
            let site = ImportSite(code.body.source.clone(), request.location);
            let attributes = request.attributes.iter();
            let request = ImportRequest {
                specifier: request.specifier.to_string(),
                referrer: self.key(cx).to_owned(),
                attributes: attributes
                    .map(|(key, value)| (key.to_string(), value.to_string()))
                    .collect(),
            };
            cx.scope(|cx| {
                let dependency = cx.load_module(&request).inspect_err(|_| cx.blame_import(site))?;
                // The loader may have run a script that got further with this same module.
                if loaded.len(cx) == index { loaded.push(cx, dependency) } else { Ok(()) }
            })?;
        }
        Ok(self.modules_in(cx, field::DEPENDENCIES))
    }

    /// <https://tc39.es/ecma262/#sec-source-text-module-record-initialize-environment>
    fn instantiate(self, cx: &mut Context, code: &bytecode::Module) -> Result<()> {
        for export in &code.exports {
            if let ExportTarget::Reexport(import) = &export.target {
                cx.scope(|cx| self.resolve_import(cx, code, import).map(drop))?;
            }
        }
        let cells = self.list(cx, field::CELLS);
        for (index, variable) in code.variables.iter().enumerate() {
            let Some(import) = &variable.import else { continue };
            cx.scope(|cx| {
                let binding = self.resolve_import(cx, code, import)?;
                if let Binding::Namespace(module) = binding {
                    module.namespace(cx)?;
                }
                binding.supply(cx)?;
                cells.set(cx, index, cx.root(binding.cell(cx)));
                Ok(())
            })?;
        }
        self.0.set_field(cx, field::BODY, self.new_closure(cx, &code.body));
        cx.call(self.new_closure(cx, &code.prologue), Local::UNDEFINED, &[]).map(drop)
    }

    fn resolve_import(
        self,
        cx: &mut Context,
        code: &bytecode::Module,
        import: &Import,
    ) -> Result<Binding> {
        let exporter = self.dependency(cx, import.request);
        let Some(name) = &import.name else { return Ok(Binding::Namespace(exporter)) };
        exporter.resolve_export(cx, name).map_err(|reason| {
            let problem = match reason {
                Unresolved::Missing => "does not provide an export named",
                Unresolved::Ambiguous => "contains conflicting star exports for name",
            };
            let specifier = &code.requests[import.request].specifier;
            let message = format!("The requested module '{specifier}' {problem} '{name}'");
            cx.throw_syntax_error(&code.body.source, SyntaxError::new(message, import.location))
        })
    }

    fn new_closure(self, cx: &Context, function: &Arc<Function>) -> Object {
        let (heap, cells) = (cx.heap(), self.0.object_field(cx, field::CELLS).inside(cx));
        let code = Code::new(heap, heap.realm(), function.clone(), self.0.inside(cx).into());
        cx.root(heap.new_closure(code, |index| {
            let cell = match function.captures[index].source {
                CaptureSource::Module(variable) => cells.dense_element(variable as usize),
                _ => None,
            };
            cell.expect("a module's code captures only its variables")
        }))
    }
}
