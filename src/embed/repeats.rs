//! Small scripts that the host runs again and again, as it does a rule or a formula.
//!
//! Linking and lowering such a script take far longer than running it, so its closure is kept. Its
//! caches keep alive what it has called, so all are forgotten at each collection.

use super::Engine;
use crate::bytecode::{Constant, Function};
use crate::heap::Persistent;
use crate::runtime::{Local, Result};
use foldhash::HashMap;
use std::cell::RefCell;
use std::sync::Arc;

const MOST_KEPT: usize = 256;
const LONGEST_SOURCE: usize = 4096;

/// Each closure keeps its function alive, so an address names only one.
#[derive(Default)]
struct Closures(RefCell<HashMap<*const Function, Persistent>>);

/// Runs a script that is likely to be run again.
pub(super) fn run(engine: &mut Engine, script: &Arc<Function>) -> Result<Local> {
    // A kept closure may have been lowered before the trace began.
    if engine.machine().is_tracing.get() || !is_worth_keeping(script) {
        return engine.run_script(script.clone());
    }
    engine.call(closure_of(engine, script), engine.global(), &[])
}

pub(super) fn forget(engine: &Engine) {
    engine.extension::<Closures>().0.take();
}

/// Each run must make its own template objects, and so must any function in it.
fn is_worth_keeping(script: &Function) -> bool {
    script.source.text.len() <= LONGEST_SOURCE
        && script.functions.is_empty()
        && !script.constants.iter().any(|constant| matches!(constant, Constant::Template(_)))
}

fn closure_of(engine: &Engine, script: &Arc<Function>) -> Local {
    let closures = engine.extension::<Closures>();
    let mut closures = closures.0.borrow_mut();
    if let Some(kept) = closures.get(&Arc::as_ptr(script)) {
        return engine.persisted(kept);
    }
    let closure = engine.instantiate(script.clone());
    if closures.len() < MOST_KEPT {
        closures.insert(Arc::as_ptr(script), engine.persist(closure));
    }
    closure.into()
}
