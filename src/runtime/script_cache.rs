//! Remembers small sources that were compiled lately, since the same text is often evaluated again.

use super::Context;
use crate::bytecode::{Function, Source};
use foldhash::fast::FixedState;
use std::any::Any;
use std::cell::RefCell;
use std::hash::BuildHasher;
use std::sync::Arc;

/// These two keep what the cache holds small enough to leave out of the memory limit.
const SLOTS: usize = 64;
const MAX_SOURCE_LENGTH: usize = 1024;

/// What a source is compiled as.
#[derive(Clone)]
pub enum Origin {
    Script,
    /// A direct `eval` has the description of the scopes around it.
    Eval(Option<Arc<dyn Any + Send + Sync>>),
}

impl PartialEq for Origin {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Script, Self::Script) | (Self::Eval(None), Self::Eval(None)) => true,
            (Self::Eval(Some(left)), Self::Eval(Some(right))) => Arc::ptr_eq(left, right),
            _ => false,
        }
    }
}

#[derive(Clone)]
struct Entry {
    origin: Origin,
    function: Arc<Function>,
}

#[derive(Default)]
struct Cache(RefCell<Vec<Option<Entry>>>);

impl Context {
    /// The code that `compile` gives for this source, or gave for an equal one. Bytecode holds nothing
    /// of the heap's, so running it again is the same as compiling it again.
    pub fn compile_once<E>(
        &mut self,
        source: Source,
        origin: Origin,
        compile: impl FnOnce(&mut Self, Arc<Source>) -> Result<Arc<Function>, E>,
    ) -> Result<Arc<Function>, E> {
        if source.text.len() > MAX_SOURCE_LENGTH || !self.heap().fast_paths {
            return compile(self, Arc::new(source));
        }
        let cache = self.extension::<Cache>();
        // A collision costs only a miss, so this needs no seed.
        let slot = FixedState::default().hash_one(&source.text) as usize % SLOTS;
        if let Some(Some(entry)) = cache.0.borrow().get(slot)
            && entry.origin == origin
            && *entry.function.source == source
        {
            return Ok(entry.function.clone());
        }
        let function = compile(self, Arc::new(source))?;
        let mut entries = cache.0.borrow_mut();
        entries.resize(SLOTS, None);
        entries[slot] = Some(Entry { origin, function: function.clone() });
        Ok(function)
    }
}
