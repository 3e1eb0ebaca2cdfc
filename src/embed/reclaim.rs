//! Freeing what only dead Rust values hold.
//!
//! A handle is a root, so the collector takes what a Rust value holds to be live until that value is
//! dropped. Now and then the handles that classes report are lent to their instances' objects for the
//! length of one whole collection, which then frees chains and cycles like any others. Those that are
//! not reported are freed a link at a time, by collecting again.

use super::{Engine, Value, repeats};
use crate::base::time::Instant;
use crate::builtins::collections::weak_ref;
use crate::heap::{self, Persistent};
use crate::runtime::{Aftermath, Local, Object};
use foldhash::HashMap;
use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::{Rc, Weak};
use std::sync::atomic::Ordering;

/// The field of an instance's object that has what its value holds, during such a collection.
const LENT_HANDLES: usize = 0;
/// A whole collection is due once the heap has grown by half since the last, and by this much.
const LEAST_GROWTH: usize = 1 << 20;
/// Unless memory is short, collecting again must free one part in this many to be worth it.
const WORTHWHILE_SHARE: usize = 256;

/// Hears of the handles in a Rust value, for [`Class::trace`](crate::Class::trace).
#[derive(Default)]
pub struct Tracer(Vec<Rc<Persistent>>);

impl Tracer {
    /// Reports one handle, of any type.
    pub fn visit(&mut self, handle: &Value) {
        self.0.extend(handle.root().cloned());
    }
}

impl std::fmt::Debug for Tracer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Tracer").finish_non_exhaustive()
    }
}

/// A Rust value that can say what it holds.
pub(super) trait Holder {
    fn trace(&self, tracer: &mut Tracer);
}

#[derive(Default)]
struct Holders {
    /// Each with a weak reference to its object.
    all: RefCell<Vec<(Weak<dyn Holder>, Persistent)>>,
    /// Whether a collection has dropped a root since the last whole one, and so may have left a chain.
    has_released_roots: Cell<bool>,
    /// What was live after the last whole one.
    settled_bytes: Cell<usize>,
}

pub(super) fn register(engine: &Engine, holder: Weak<dyn Holder>, object: Object) {
    let holders = engine.extension::<Holders>();
    let mut all = holders.all.borrow_mut();
    if all.len() == all.capacity() {
        all.retain(|(holder, _)| holder.strong_count() > 0);
        // Leaves as many instances before the next pass as this one has kept.
        let kept = all.len();
        all.reserve(kept);
    }
    all.push((holder, weaken(engine, object.into())));
}

fn weaken(engine: &Engine, target: Local) -> Persistent {
    engine.persist(weak_ref::create(engine, None, target, Local::UNDEFINED))
}

fn target(engine: &Engine, reference: &Persistent) -> Local {
    engine
        .persisted(reference)
        .as_object()
        .map_or(Local::UNDEFINED, |it| weak_ref::target(engine, it))
}

pub(super) fn after_collection(
    engine: &mut Engine,
    Aftermath { has_released_roots, allowed }: Aftermath,
) {
    repeats::forget(engine);
    let (holders, live) =
        (engine.extension::<Holders>(), |engine: &Engine| engine.heap().memory.live());
    holders.has_released_roots.update(|earlier| earlier || has_released_roots);
    let settled = holders.settled_bytes.get().min(live(engine));
    holders.settled_bytes.set(settled);
    let is_due = live(engine) > allowed.min(settled + (settled / 2).max(LEAST_GROWTH));
    if !is_due || (holders.all.borrow().is_empty() && !holders.has_released_roots.get()) {
        return;
    }
    loop {
        let before = live(engine);
        let may_have_more = collect(engine, &holders);
        let has_paid = before.saturating_sub(live(engine)) > before / WORTHWHILE_SHARE;
        let is_late = engine.interrupt().load(Ordering::Relaxed)
            || engine.deadline().is_some_and(|it| it <= Instant::now());
        if !may_have_more || is_late || !(has_paid || live(engine) > allowed) {
            break;
        }
    }
    holders.has_released_roots.set(false);
    holders.settled_bytes.set(live(engine));
}

/// Says whether that dropped any root, so that collecting again could free more.
fn collect(engine: &mut Engine, holders: &Holders) -> bool {
    let height = engine.heap().handles.height();
    let lent = lend_handles(engine, holders);
    engine.heap().handles.truncate(height);
    let released = engine.heap().released_root_count();
    engine.collect();
    let has_released_roots = engine.heap().released_root_count() > released;
    for (root, reference) in &lent {
        engine.heap().replace_persisted(root, target(engine, reference).inside(engine));
    }
    let mut all = holders.all.borrow_mut();
    let count = all.len();
    all.retain(|(_, object)| {
        let object = target(engine, object).as_object();
        object.inspect(|it| it.set_field(engine, LENT_HANDLES, Local::UNDEFINED)).is_some()
    });
    engine.heap().handles.truncate(height);
    has_released_roots || all.len() < count
}

/// Empties each root that only reported handles share, and gives it with a weak reference to its value.
fn lend_handles(engine: &Engine, holders: &Holders) -> Vec<(Rc<Persistent>, Persistent)> {
    let all = holders.all.take();
    let reports = all.iter().filter_map(|(holder, object)| {
        let (holder, mut tracer) = (holder.upgrade()?, Tracer::default());
        catch_unwind(AssertUnwindSafe(|| holder.trace(&mut tracer))).ok()?;
        Some((target(engine, object).as_object()?, tracer.0))
    });
    let reports: Vec<_> = reports.collect();
    holders.all.replace(all);

    let mut visits = HashMap::<*const Persistent, (&Rc<Persistent>, usize)>::default();
    for (object, roots) in &reports {
        let values: Vec<_> =
            roots.iter().filter_map(|it| engine.root(engine.heap().persisted(it))).collect();
        object.set_field(engine, LENT_HANDLES, engine.new_array(&values));
        roots.iter().for_each(|root| visits.entry(Rc::as_ptr(root)).or_insert((root, 0)).1 += 1);
    }
    // Each visit has made a clone of its own.
    let internal =
        visits.into_values().filter(|&(root, count)| Rc::strong_count(root) == 2 * count);
    let lent = internal.filter_map(|(root, _)| {
        // Nothing else can be part of a cycle.
        let object = engine.root(engine.heap().persisted(root)?.as_object()?);
        let reference = weaken(engine, object.into());
        engine.heap().replace_persisted(root, heap::Value::UNDEFINED);
        Some((root.clone(), reference))
    });
    lent.collect()
}
