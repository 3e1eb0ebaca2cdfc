//! An assembled module: its code, and what it imports and exports.

use super::{Function, Location, Name};
use std::sync::Arc;

#[derive(Debug)]
pub struct Module {
    /// Runs when the module is linked, so that a cycle finds its functions and `var`s ready.
    pub prologue: Arc<Function>,
    /// An async function if the module has a top-level `await`.
    pub body: Arc<Function>,
    /// The modules that this one names, in order and without repeats.
    pub requests: Box<[ModuleRequest]>,
    /// The top-level variables, each a cell that the two functions capture.
    pub variables: Box<[ModuleVariable]>,
    pub exports: Box<[Export]>,
    /// The requests of `export * from`.
    pub star_exports: Box<[usize]>,
}

#[derive(Clone, Debug)]
pub struct ModuleRequest {
    pub specifier: Name,
    /// `with { type: "json" }`, sorted by key.
    pub attributes: Box<[(Name, Name)]>,
    pub location: Location,
}

#[derive(Debug)]
pub struct ModuleVariable {
    pub name: Name,
    /// An import shares the exporter's cell. Any other variable gets a new, uninitialised one.
    pub import: Option<Import>,
}

#[derive(Clone, Debug)]
pub struct Import {
    pub request: usize,
    /// Absent for the whole namespace.
    pub name: Option<Name>,
    pub location: Location,
}

#[derive(Debug)]
pub struct Export {
    pub name: Name,
    pub target: ExportTarget,
}

#[derive(Debug)]
pub enum ExportTarget {
    /// One of `Module::variables` that is not an import.
    Variable(usize),
    Reexport(Import),
}
