//! What a tree needs of the system: stack to be made and dropped on, memory, and a thread to free it.

use crate::bytecode::Location;
use crate::compiler::SyntaxError;
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use swc_ecma_ast::Program;

/// swc reads `a + a + …` in a loop, but drops it by recursion that nothing can interrupt. This much
/// stack for each byte of source is enough for the longest chain that the source could hold.
const CHAIN_STACK_PER_BYTE: usize = if cfg!(debug_assertions) { 192 } else { 64 };
/// The stack for nested brackets that makes it worth trying to parse without a new one.
const SHALLOW_NESTING_STACK: usize = 512 << 10;
/// The stack for nested brackets on a new stack: several thousand levels.
const DEEP_NESTING_STACK: usize = 32 << 20;

/// Freeing the tree of a source this long takes far longer than starting a thread.
const LONG_SOURCE: usize = 256 << 10;
/// swc's table of atoms never lets go of one, so it is emptied after this much source.
const SOURCE_PER_ATOM_TABLE: usize = 1 << 20;

static MAY_START_THREADS: AtomicBool = AtomicBool::new(false);

thread_local! {
    static PARSED_SINCE_EMPTYING: Cell<usize> = const { Cell::new(0) };
}

/// Lets large trees be freed on other threads, for a program that owns its process.
pub fn allow_threads() {
    MAY_START_THREADS.store(true, Ordering::Relaxed);
}

pub(super) fn free(program: Program, text_length: usize) {
    if text_length >= LONG_SOURCE && MAY_START_THREADS.load(Ordering::Relaxed) {
        // If there is no thread to be had, the closure is dropped here.
        let thread = std::thread::Builder::new().stack_size(whole_stack(text_length));
        let _ = thread.spawn(move || drop(program));
    }
}

fn whole_stack(text_length: usize) -> usize {
    text_length.saturating_mul(CHAIN_STACK_PER_BYTE).saturating_add(2 * DEEP_NESTING_STACK)
}

/// Runs `attempt`, which is told how much stack it may nest in, and `then` with what it gives.
pub(super) fn on_enough_stack<Tree, T>(
    text_length: usize,
    attempt: impl Fn(usize) -> Result<Tree, SyntaxError>,
    then: impl FnOnce(Tree) -> Result<T, SyntaxError>,
) -> Result<T, SyntaxError> {
    PARSED_SINCE_EMPTYING.set(PARSED_SINCE_EMPTYING.get() + text_length);
    if PARSED_SINCE_EMPTYING.get() > SOURCE_PER_ATOM_TABLE {
        PARSED_SINCE_EMPTYING.set(0);
        swc_atoms::hstr::drop_global_atom_store();
    }
    let chain_stack = text_length.saturating_mul(CHAIN_STACK_PER_BYTE);
    let spare_stack = crate::base::stack::remaining().unwrap_or(0).saturating_sub(chain_stack);
    if spare_stack >= SHALLOW_NESTING_STACK {
        // Half is held back for `then`, which cannot be tried a second time.
        match attempt(DEEP_NESTING_STACK.min(spare_stack / 2)) {
            Ok(tree) => return then(tree),
            Err(error) if error.is_too_deep() => {}
            Err(error) => return Err(error),
        }
    }
    on_new_stack(whole_stack(text_length), || then(attempt(DEEP_NESTING_STACK)?))
}

fn on_new_stack<T>(
    bytes: usize,
    body: impl FnOnce() -> Result<T, SyntaxError>,
) -> Result<T, SyntaxError> {
    if cfg!(target_family = "wasm") {
        return body();
    }
    // stacker panics if the system refuses the memory, so ask for as much first in a way that can
    // fail. None of it is touched.
    let mut trial = Vec::<u8>::new();
    if trial.try_reserve_exact(bytes).is_err() {
        let message = "Source text is too long for the memory that is available";
        return Err(SyntaxError::new(message, Location::default()));
    }
    drop(std::hint::black_box(trial));
    crate::base::stack::grow(bytes, body)
}
