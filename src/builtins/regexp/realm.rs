//! What the regexps of a realm share: a matcher, the last match, and a watch on their prototype.

use super::{FLAG_PROPERTIES, PROTOTYPE};
use crate::builtins::string::substitution::Span;
use crate::heap::{Class, Heap, ObjectRef, PropertyKey, Realm, StringRef, Validity, Value};
use crate::regexp::{Flags, Matcher, STEPS_PER_POLL, Stop};
use crate::runtime::*;
use std::cell::{Cell, Ref, RefCell};
use std::ops::Range;
use std::rc::Rc;

/// How many of the prototype's properties the direct forms of the methods take for granted.
const WATCHED: usize = 3 + FLAG_PROPERTIES.len();

/// The field with the string that last matched.
const SUBJECT: usize = 0;
/// The field with `RegExp.input`, which is the same until a script assigns to it.
const INPUT: usize = 1;
/// The first of the fields with the original value of each watched property.
const ORIGINALS: usize = 2;

/// No script ever sees this object.
static SHARED: Intrinsic = Intrinsic::custom(
    |heap, _, _| {
        let fields = [heap.empty_string().into(); ORIGINALS + WATCHED];
        let shape = heap.root_shape(None, Class::Stateful);
        let object = heap.new_stateful(shape, SharedState::default(), fields, []);
        object.make_unique(heap);
        object
    },
    &[],
);

#[derive(Default)]
struct SharedState {
    matcher: RefCell<Matcher>,
    last_groups: RefCell<Vec<Span>>,
    /// The slot of each watched property, for as long as `layout` is valid.
    slots: [Cell<u32>; WATCHED],
    layout: RefCell<Option<Rc<Validity>>>,
}

impl State for SharedState {
    const NAME: &'static str = "RegExp";
}

#[derive(Clone, Copy)]
pub(super) struct Shared<'gc> {
    state: &'gc SharedState,
    fields: &'gc [Cell<Value<'gc>>],
}

impl<'gc> Shared<'gc> {
    #[inline]
    pub(super) fn current(heap: &Heap<'gc>) -> Self {
        Self::of(heap, heap.realm())
    }

    #[inline]
    fn of(heap: &Heap<'gc>, realm: Realm<'gc>) -> Self {
        let object = realm.intrinsic(heap, &SHARED);
        Self {
            state: object.state().expect("it was made with this state"),
            fields: object.fields(),
        }
    }

    /// The groups of the last match, of which there are none before the first.
    #[inline]
    pub(super) fn last_groups(self) -> Ref<'gc, [Span]> {
        Ref::map(self.state.last_groups.borrow(), Vec::as_slice)
    }

    pub(super) fn last_subject(self) -> StringRef<'gc> {
        self.fields[SUBJECT].get().as_string().expect("the field holds a string")
    }

    pub(super) fn input(self) -> &'gc Cell<Value<'gc>> {
        &self.fields[INPUT]
    }

    /// Finds the watched properties again after the prototype's layout has changed.
    #[cold]
    fn locate_watched(self, heap: &Heap<'gc>, prototype: ObjectRef<'gc>) -> bool {
        for (key, slot) in watched_keys(heap).zip(&self.state.slots) {
            let Some((found, _)) = prototype.find_slot(heap, key) else { return false };
            slot.set(found);
        }
        self.state.layout.replace(Some(RegExp::initial_shape(heap).chain_validity(heap)));
        true
    }
}

fn watched_keys<'gc>(heap: &Heap<'gc>) -> impl Iterator<Item = PropertyKey<'gc>> {
    let names = FLAG_PROPERTIES.iter().map(|&(name, _, _)| name);
    let names = names.chain([name!("exec"), name!("flags")]);
    names.map(|name| heap.static_key(name)).chain([heap.symbol_key(WellKnown::Match)])
}

pub(super) fn remember_originals<'gc>(
    heap: &Heap<'gc>,
    realm: Realm<'gc>,
    prototype: ObjectRef<'gc>,
) {
    for (key, original) in watched_keys(heap).zip(&Shared::of(heap, realm).fields[ORIGINALS..]) {
        original.set(prototype.get_own(heap, key).expect("the prototype has each one").value);
    }
}

/// Whether an object is a RegExp of this realm whose `exec` and flags are the original ones, and
/// whose `lastIndex` is writable.
#[inline]
pub(super) fn is_untouched(cx: &Context, regexp: Object) -> bool {
    let (heap, regexp) = (cx.heap(), regexp.inside(cx));
    let has_initial_shape = heap.fast_paths
        && regexp.state::<RegExp>().is_some()
        && regexp.shape() == RegExp::initial_shape(heap);
    if !has_initial_shape {
        return false;
    }
    let (shared, prototype) = (Shared::current(heap), heap.realm().intrinsic(heap, &PROTOTYPE));
    let is_located = shared.state.layout.borrow().as_ref().is_some_and(|layout| layout.is_valid());
    let mut watched = shared.state.slots.iter().zip(&shared.fields[ORIGINALS..]);
    (is_located || shared.locate_watched(heap, prototype))
        && watched.all(|(slot, original)| prototype.slot(slot.get()) == original.get())
}

/// The first match from `start` on, or only there if the pattern is sticky.
#[inline]
pub(super) fn find(
    cx: &Context,
    pattern: &Pattern,
    input: JsString,
    start: usize,
) -> Result<Option<Range<usize>>> {
    search(cx, pattern, input, start, pattern.flags.contains(Flags::STICKY))
}

/// Runs the matcher. What it finds becomes the realm's last match.
pub(super) fn search(
    cx: &Context,
    pattern: &Pattern,
    input: JsString,
    start: usize,
    is_sticky: bool,
) -> Result<Option<Range<usize>>> {
    let (heap, input) = (cx.heap(), input.inside(cx));
    if start > input.len() {
        return Ok(None);
    }
    let (regex, shared) = (pattern.regex(cx)?, Shared::current(heap));
    let mut stop = None;
    let mut poll = || {
        stop = cx.work(STEPS_PER_POLL).err();
        stop.is_some()
    };
    let mut matcher = shared.state.matcher.borrow_mut();
    matcher.byte_limit = Some(heap.memory.leeway());
    let captures = match matcher.find(regex, input.text(heap), start, is_sticky, &mut poll) {
        Ok(Some(captures)) => captures,
        Ok(None) => return Ok(None),
        Err(Stop::Interrupted | Stop::TooComplex) => {
            return Err(stop.unwrap_or_else(|| cx.stack_overflow()));
        }
    };
    let mut groups = shared.state.last_groups.borrow_mut();
    groups.clear();
    groups.extend(captures.iter().map(Span::from));
    shared.fields[SUBJECT].set(input.into());
    shared.input().set(input.into());
    Ok(Some(captures.range()))
}
