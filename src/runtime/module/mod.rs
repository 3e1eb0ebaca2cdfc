//! Modules: their records, and how they are loaded, linked and evaluated.
//!
//! Every top-level variable is a cell, made with its record. An import is the exporter's own cell.

mod evaluate;
mod exports;
mod import;
mod link;
mod loader;

pub use loader::{ImportRequest, ImportSite, ModuleLoader, ModuleSource, SyntheticBody};

use super::{Context, Escape, List, Local, Object, Result, State};
use crate::base::text::TextBuffer;
use crate::bytecode::{self, ExportTarget, FunctionFlags, Name, Source};
use crate::compiler;
use crate::heap::Value;
use foldhash::{HashMap, HashSet};
use std::cell::Cell;
use std::sync::Arc;

/// A handle to a module.
#[derive(Clone, Copy, Debug)]
pub struct ModuleRecord(Object);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    #[default]
    Unlinked,
    Linked,
    Evaluating,
    /// Waiting on a top-level `await`: its own, or a dependency's.
    EvaluatingAsync,
    Evaluated,
    Failed,
}

/// Gives the value of the export with this name.
type Supplier = fn(&mut Context, ModuleRecord, &str) -> Result<Local>;

#[derive(Default)]
struct ModuleData {
    key: String,
    /// A synthetic module has none.
    code: Option<Arc<bytecode::Module>>,
    synthetic_body: Cell<Option<SyntheticBody>>,
    /// Makes the exports that were [deferred](ModuleRecord::defer_export).
    supplier: Cell<Option<Supplier>>,
    /// Each name's place among the code's exports, or a synthetic module's cells.
    exports: HashMap<Name, usize>,
    status: Cell<Status>,
    progress: evaluate::Progress,
}

impl State for ModuleData {
    const NAME: &'static str = "Module";
}

/// The fields of a record.
mod field {
    /// A list of the variables' cells. An import's place is filled by linking.
    pub const CELLS: usize = 0;
    /// A list of the module for each request, as far as they have been loaded.
    pub const DEPENDENCIES: usize = 1;
    /// The cell that all imports of the namespace share, with a hole until one is made.
    pub const NAMESPACE: usize = 2;
    pub const META: usize = 3;
    /// The closure of the module's body, from linking until it has been called.
    pub const BODY: usize = 4;
    pub const ERROR: usize = 5;
    /// The promise of an evaluation that started here.
    pub const PROMISE: usize = 6;
    /// The module by which evaluation entered this one's cycle.
    pub const CYCLE_ROOT: usize = 7;
    /// A list of the modules that wait for this one to finish.
    pub const ASYNC_PARENTS: usize = 8;
    pub const COUNT: usize = 9;
}

impl ModuleRecord {
    /// Compiles a module that no import can name. Its source's name is its key.
    pub fn parse(cx: &mut Context, source: Arc<Source>) -> Result<Self> {
        let key = source.name.clone();
        Self::compile(cx, key, source)
    }

    fn compile(cx: &mut Context, key: String, source: Arc<Source>) -> Result<Self> {
        match compiler::compile_module(source.clone()) {
            Ok(code) => Ok(Self::from_code(cx, key, code.into())),
            Err(error) => Err(cx.throw_syntax_error(&source, error)),
        }
    }

    pub fn from_code(cx: &Context, key: String, code: Arc<bytecode::Module>) -> Self {
        let heap = cx.heap();
        let cells = code.variables.iter().map(|variable| match variable.import {
            Some(_) => Value::UNDEFINED,
            None => heap.new_cell(Value::HOLE).into(),
        });
        let cells = cx.root(heap.array_of(cells));
        let exports = code.exports.iter().map(|export| export.name.clone()).zip(0..).collect();
        Self::new(cx, ModuleData { key, code: Some(code), exports, ..Default::default() }, cells)
    }

    /// A module whose exports are `undefined` until they are [set](Self::set_export).
    pub fn synthetic(
        cx: &Context,
        key: String,
        names: &[&str],
        body: Option<SyntheticBody>,
    ) -> Self {
        let heap = cx.heap();
        let cells = heap.array_of(names.iter().map(|_| heap.new_cell(Value::UNDEFINED).into()));
        let exports = names.iter().map(|&name| Arc::new(name.into())).zip(0..).collect();
        let data = ModuleData { key, synthetic_body: body.into(), exports, ..Default::default() };
        Self::new(cx, data, cx.root(cells))
    }

    fn new(cx: &Context, data: ModuleData, cells: Object) -> Self {
        let record = cx.new_stateful(None, data, [Local::UNDEFINED; field::COUNT]);
        record.set_field(cx, field::CELLS, cells);
        record.set_field(cx, field::DEPENDENCIES, List::new(cx));
        record.set_field(cx, field::ASYNC_PARENTS, List::new(cx));
        record.set_field(cx, field::CYCLE_ROOT, record);
        record.inside(cx).set_field(
            cx.heap(),
            field::NAMESPACE,
            cx.heap().new_cell(Value::HOLE).into(),
        );
        Self(record)
    }

    /// A record again, after it was kept in a field, a root or a job.
    pub fn from_stored(stored: Local) -> Self {
        Self(stored.as_object().expect("a module was stored"))
    }

    pub fn key(self, cx: &Context) -> &str {
        &self.data(cx).key
    }

    /// Assigns an export, if the module declares it itself.
    pub fn set_export(self, cx: &Context, name: &str, value: impl Into<Local>) {
        let export = self.own_export(cx, &TextBuffer::from(name));
        if let Some(exports::Export::Cell(cell)) = export {
            cell.inside(cx)
                .as_cell()
                .expect("a variable is a cell")
                .set(cx.heap(), value.into().inside(cx));
        }
    }

    /// Leaves an export of a synthetic module unmade, until an import or a namespace needs it.
    pub fn defer_export(self, cx: &Context, name: &str, supplier: Supplier) {
        self.data(cx).supplier.set(Some(supplier));
        self.set_export(cx, name, cx.root(Value::HOLE));
    }

    /// What the module itself says about an export, leaving `export *` aside.
    fn own_export(self, cx: &Context, name: &TextBuffer) -> Option<exports::Export> {
        let data = self.data(cx);
        let &place = data.exports.get(name)?;
        let cell = |index| exports::Export::Cell(self.list(cx, field::CELLS).get(cx, index));
        Some(match data.code.as_ref().map(|code| &code.exports[place].target) {
            None => cell(place),
            Some(&ExportTarget::Variable(index)) => cell(index),
            Some(ExportTarget::Reexport(import)) => {
                exports::Export::From(self.dependency(cx, import.request), import.name.clone())
            }
        })
    }

    fn data(self, cx: &Context) -> &ModuleData {
        self.0.state(cx)
    }

    fn status(self, cx: &Context) -> Status {
        self.data(cx).status.get()
    }

    fn set_status(self, cx: &Context, status: Status) {
        self.data(cx).status.set(status);
    }

    fn has_top_level_await(self, cx: &Context) -> bool {
        let code = self.data(cx).code.as_ref();
        code.is_some_and(|code| code.body.flags.contains(FunctionFlags::ASYNC))
    }

    /// Tells one record from another.
    fn identity(self, cx: &Context) -> crate::heap::Identity {
        self.0.identity(cx)
    }

    fn list(self, cx: &Context, field: usize) -> List {
        List::from_stored(self.0.field(cx, field))
    }

    fn modules_in(self, cx: &Context, field: usize) -> Vec<Self> {
        self.list(cx, field).to_vec(cx).into_iter().map(Self::from_stored).collect()
    }

    fn dependency(self, cx: &Context, request: usize) -> Self {
        Self::from_stored(self.list(cx, field::DEPENDENCIES).get(cx, request))
    }

    /// This module and those that it reaches, each once, where `follow` gives a module's successors.
    fn reach(
        self,
        cx: &mut Context,
        mut follow: impl FnMut(&mut Context, Self) -> Result<Vec<Self>>,
    ) -> Result<Vec<Self>> {
        let (mut found, mut seen) = (Vec::new(), HashSet::default());
        let mut waiting = vec![self];
        while let Some(module) = waiting.pop() {
            cx.work(1)?;
            if seen.insert(module.identity(cx)) {
                found.push(module);
                waiting.extend(follow(cx, module)?.into_iter().rev());
            }
        }
        Ok(found)
    }
}

impl From<ModuleRecord> for Local {
    fn from(module: ModuleRecord) -> Self {
        module.0.into()
    }
}

impl Escape for ModuleRecord {
    fn for_each_handle(&mut self, visit: &mut impl FnMut(&mut Local)) {
        self.0.for_each_handle(visit);
    }
}
