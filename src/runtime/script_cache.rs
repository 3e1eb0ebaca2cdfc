//! Remembers the sources that have been compiled, since the same text is often evaluated again.
//!
//! Code is found here for as long as any function from it lives. Beyond that, only the latest source
//! and those that have come more than once are kept, within a budget.

use super::Context;
use crate::bytecode::{Function, Source};
use foldhash::HashMap;
use std::any::Any;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::sync::{Arc, Weak};

/// The most that is kept of code that nothing else reaches. The memory limit does not count it.
const MAX_KEPT_BYTES: usize = 64 << 20;
/// Nor is it more than the limit divided by this.
const LIMIT_DIVISOR: usize = 16;
/// About how many texts are recognised after their code has gone.
const REMEMBERED: usize = 2048;

/// What a source is compiled as.
#[derive(Clone)]
pub enum Origin {
    Script,
    /// A direct `eval` has the description of the scopes around it.
    Eval(Option<Arc<dyn Any + Send + Sync>>),
    /// `new Function`, with where its body opens.
    Function {
        brace: usize,
    },
}

impl Origin {
    /// Equal only for equal origins, as long as both are held.
    fn identity(&self) -> (u8, usize) {
        match self {
            Self::Script => (0, 0),
            Self::Eval(site) => (1, site.as_ref().map_or(0, |site| Arc::as_ptr(site).addr())),
            Self::Function { brace } => (2, *brace),
        }
    }
}

struct Entry {
    function: Weak<Function>,
    /// Unlike the site itself, this keeps only its address from being reused.
    _site: Option<Weak<dyn Any + Send + Sync>>,
    origin: (u8, usize),
    is_kept: bool,
}

#[derive(Default)]
struct Table {
    /// By the hash of source and origin.
    entries: HashMap<u64, Entry>,
    /// How many entries were left by the last sweep.
    survivors: usize,
    latest: Option<Arc<Function>>,
    /// With their hashes, oldest first.
    kept: VecDeque<(u64, Arc<Function>)>,
    kept_bytes: usize,
}

#[derive(Default)]
struct Cache(RefCell<Table>);

fn size_of_code(function: &Function) -> usize {
    function.source.footprint() + function.footprint
}

impl Table {
    fn find(&mut self, hash: u64, source: &Source, origin: &Origin) -> Option<Arc<Function>> {
        let entry = self.entries.get(&hash).filter(|entry| entry.origin == origin.identity())?;
        entry.function.upgrade().filter(|function| *function.source == *source)
    }

    /// Says whether the text has been seen before.
    fn insert(&mut self, hash: u64, function: &Arc<Function>, origin: &Origin) -> bool {
        if self.entries.len() >= 2 * self.survivors + REMEMBERED {
            self.entries.retain(|_, entry| entry.function.strong_count() > 0);
            self.survivors = self.entries.len();
        }
        let site = if let Origin::Eval(site) = origin { site.as_ref() } else { None };
        let entry = Entry {
            function: Arc::downgrade(function),
            _site: site.map(Arc::downgrade),
            origin: origin.identity(),
            is_kept: false,
        };
        self.entries.insert(hash, entry).is_some()
    }

    fn keep(&mut self, hash: u64, function: &Arc<Function>, budget: usize) {
        let Some(entry) = self.entries.get_mut(&hash).filter(|entry| !entry.is_kept) else {
            return;
        };
        if size_of_code(function) > budget {
            return;
        }
        entry.is_kept = true;
        self.kept_bytes += size_of_code(function);
        self.kept.push_back((hash, function.clone()));
        while self.kept_bytes > budget
            && let Some((hash, oldest)) = self.kept.pop_front()
        {
            self.kept_bytes -= size_of_code(&oldest);
            self.entries.entry(hash).and_modify(|entry| entry.is_kept = false);
        }
    }
}

impl Context {
    /// The code that `compile` gives for this source, or gave for an equal one. Bytecode holds nothing
    /// of the heap's, so running it again is the same as compiling it again.
    pub fn compile_once<E>(
        &mut self,
        source: Source,
        origin: Origin,
        compile: impl FnOnce(&mut Self, Arc<Source>) -> Result<Arc<Function>, E>,
    ) -> Result<Arc<Function>, E> {
        if !self.heap().fast_paths || !crate::compiler::Detail::is_plain() {
            return compile(self, Arc::new(source));
        }
        let budget = MAX_KEPT_BYTES.min(self.heap().memory.limit.get() / LIMIT_DIVISOR);
        let cache = self.extension::<Cache>();
        let mut table = cache.0.borrow_mut();
        let hash = table.entries.hasher().hash_one((
            &source.text,
            &source.name,
            &source.origin,
            origin.identity(),
        ));
        if let Some(function) = table.find(hash, &source, &origin) {
            table.keep(hash, &function, budget);
            return Ok(function);
        }
        drop(table);
        let function = compile(self, Arc::new(source))?;
        let mut table = cache.0.borrow_mut();
        if table.insert(hash, &function, &origin) {
            table.keep(hash, &function, budget);
        }
        table.latest = (size_of_code(&function) <= budget).then(|| function.clone());
        Ok(function)
    }
}
