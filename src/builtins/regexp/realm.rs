//! What the regexps of a realm share: the last match, and a watch on their prototype.

use super::FLAG_PROPERTIES;
use crate::heap::{Class, Heap, ObjectRef, PropertyKey, Realm, StringRef, Validity, Value};
use crate::regexp::{Flags, Query, Regex, STEPS_PER_POLL, Span};
use crate::runtime::*;
use std::cell::{Cell, Ref, RefCell};
use std::ops::Range;
use std::rc::Rc;

/// How many of the prototype's methods the direct forms take for granted: `exec`, and three that
/// strings hand their work to.
const METHODS: usize = 4;
/// Those, `flags`, and each flag.
const WATCHED: usize = METHODS + 1 + FLAG_PROPERTIES.len();
/// A global search lets garbage be collected after about this many groups have matched.
const GROUPS_PER_BATCH: usize = 512;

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
    /// The groups of the latest batch of matches, the last of which has `group_count`.
    found: RefCell<Vec<Span>>,
    group_count: Cell<usize>,
    /// The slot of each watched method, for as long as `layout` is valid.
    slots: [Cell<u32>; METHODS],
    /// Unlike a method, a getter cannot be replaced without making `layout` invalid.
    has_original_getters: Cell<bool>,
    layout: RefCell<Option<Rc<Validity>>>,
}

impl State for SharedState {
    const NAME: &'static str = "RegExp";
}

#[derive(Clone, Copy)]
pub(super) struct Shared<'gc> {
    state: &'gc SharedState,
    object: ObjectRef<'gc>,
    fields: &'gc [crate::heap::Field<'gc>],
}

impl<'gc> Shared<'gc> {
    #[inline(always)]
    pub(super) fn current(heap: &Heap<'gc>) -> Self {
        Self::of(heap, heap.realm())
    }

    #[inline(always)]
    fn of(heap: &Heap<'gc>, realm: Realm<'gc>) -> Self {
        let object = realm.intrinsic(heap, &SHARED);
        Self {
            state: object.state().expect("it was made with this state"),
            object,
            fields: object.fields(),
        }
    }

    /// The groups of the last match, of which there are none before the first.
    #[inline]
    pub(super) fn last_groups(self) -> Ref<'gc, [Span]> {
        let count = self.state.group_count.get();
        Ref::map(self.state.found.borrow(), |found| &found[found.len() - count..])
    }

    pub(super) fn last_subject(self) -> StringRef<'gc> {
        self.fields[SUBJECT].get().as_string().expect("the field holds a string")
    }

    pub(super) fn input(self) -> Value<'gc> {
        self.fields[INPUT].get()
    }

    #[inline]
    pub(super) fn set_input(self, heap: &Heap<'gc>, input: StringRef<'gc>) {
        self.object.set_field(heap, INPUT, input.into());
    }

    /// Finds the watched properties again after the prototype's layout has changed.
    #[cold]
    fn locate_watched(self, heap: &Heap<'gc>, prototype: ObjectRef<'gc>) -> bool {
        self.state.has_original_getters.set(true);
        for (index, key) in watched_keys(heap).enumerate() {
            let Some((slot, _)) = prototype.find_slot(heap, key) else { return false };
            if index < METHODS {
                self.state.slots[index].set(slot);
            } else if prototype.slot(slot) != self.fields[ORIGINALS + index].get() {
                self.state.has_original_getters.set(false);
            }
        }
        self.state.layout.replace(Some(RegExp::initial_shape(heap).chain_validity(heap)));
        true
    }

    /// Whether a RegExp of the initial shape inherits the first `count` watched methods as they were.
    #[inline(always)]
    fn has_original_methods(self, heap: &Heap<'gc>, regexp: ObjectRef<'gc>, count: usize) -> bool {
        let Some(prototype) = regexp.prototype() else { return false };
        let is_located = self.state.layout.borrow().as_ref().is_some_and(|it| it.is_valid());
        let (slots, originals) = (&self.state.slots, &self.fields[ORIGINALS..][..METHODS]);
        (is_located || self.locate_watched(heap, prototype))
            && (0..count).all(|index| prototype.slot(slots[index].get()) == originals[index].get())
    }

    #[inline(always)]
    pub(super) fn has_original_exec(self, heap: &Heap<'gc>, regexp: ObjectRef<'gc>) -> bool {
        self.has_original_methods(heap, regexp, 1)
    }

    #[inline(always)]
    pub(super) fn is_untouched(self, heap: &Heap<'gc>, regexp: ObjectRef<'gc>) -> bool {
        self.has_original_methods(heap, regexp, METHODS) && self.state.has_original_getters.get()
    }
}

fn watched_keys<'gc>(heap: &Heap<'gc>) -> impl Iterator<Item = PropertyKey<'gc>> {
    let names = FLAG_PROPERTIES.iter().map(|&(name, _, _)| name);
    let getters = names.chain([name!("flags")]).map(|name| heap.static_key(name));
    let symbols = [WellKnown::Match, WellKnown::Replace, WellKnown::Search];
    let symbols = symbols.map(|symbol| heap.symbol_key(symbol));
    [heap.static_key(name!("exec"))].into_iter().chain(symbols).chain(getters)
}

pub(super) fn remember_originals<'gc>(
    heap: &Heap<'gc>,
    realm: Realm<'gc>,
    prototype: ObjectRef<'gc>,
) {
    for (key, field) in watched_keys(heap).zip(ORIGINALS..) {
        let original = prototype.get_own(heap, key).expect("the prototype has each one").value;
        Shared::of(heap, realm).object.set_field(heap, field, original);
    }
}

/// Whether an object is a RegExp for which no script could tell if a method left out its look-ups.
pub(super) fn is_untouched(cx: &Context, regexp: Object) -> bool {
    let (heap, regexp) = (cx.heap(), regexp.inside(cx));
    heap.fast_paths
        && regexp.state::<RegExp>().is_some()
        && regexp.shape() == RegExp::initial_shape(heap)
        && Shared::current(heap).is_untouched(heap, regexp)
}

/// The first match from `start` on, or only there if the pattern is sticky. It becomes the realm's
/// last match.
#[inline(always)]
pub(super) fn find<'a>(
    cx: &'a Context,
    pattern: &Pattern,
    input: StringRef<'a>,
    start: usize,
) -> Result<Option<Range<usize>>> {
    let (regex, is_sticky) = (pattern.regex(cx)?, pattern.flags.contains(Flags::STICKY));
    if regex.fails_at_once(input.text(cx.heap()), start, is_sticky) {
        return Ok(None);
    }
    let shared = Shared::current(cx.heap());
    let next = search(cx, shared, regex, input, Query { start, is_sticky, limit: 1 })?;
    Ok(next.map(|_| Span::whole(&shared.state.found.borrow())))
}

/// The matches of a global search, a batch at a time, so that garbage can be collected in between.
pub(super) struct Batches {
    regexp: Object,
    input: JsString,
    query: Query,
    /// How many groups each match has.
    pub group_count: usize,
}

impl Batches {
    #[inline]
    pub(super) fn new(cx: &Context, regexp: Object, input: JsString) -> Result<Self> {
        let pattern = RegExp::pattern(cx, regexp);
        let group_count = pattern.regex(cx)?.group_count();
        let limit = 1 + (GROUPS_PER_BATCH >> group_count.ilog2());
        let query = Query { start: 0, is_sticky: pattern.flags.contains(Flags::STICKY), limit };
        Ok(Self { regexp, input, query, group_count })
    }

    /// For `split`, which is never sticky, and does not search past its limit if it has one.
    pub(super) fn for_split(mut self, has_limit: bool) -> Self {
        self.query.is_sticky = false;
        self.query.limit = if has_limit { 1 } else { self.query.limit };
        self
    }

    /// The groups of each of the next matches, the last of which becomes the realm's last match.
    #[inline]
    pub(super) fn next<'a>(&mut self, cx: &'a Context) -> Result<Option<Ref<'a, Vec<Span>>>> {
        let (shared, input) = (Shared::current(cx.heap()), self.input.inside(cx));
        let regex = RegExp::pattern(cx, self.regexp).regex(cx)?;
        let next = search(cx, shared, regex, input, self.query)?;
        self.query.start = next.unwrap_or(usize::MAX);
        Ok(next.map(|_| shared.state.found.borrow()))
    }

    #[inline]
    pub(super) fn is_done(&self, cx: &Context) -> bool {
        self.query.start > self.input.length(cx)
    }
}

#[inline(always)]
fn search<'a>(
    cx: &'a Context,
    shared: Shared<'a>,
    regex: &Regex,
    input: StringRef<'a>,
    query: Query,
) -> Result<Option<usize>> {
    let mut stop = None;
    let mut poll = || {
        stop = cx.work(STEPS_PER_POLL).err();
        stop.is_some()
    };
    let (heap, mut found) = (cx.heap(), shared.state.found.borrow_mut());
    let Ok(next) = cx.matcher().find(regex, input.text(heap), query, &mut found, &mut poll) else {
        // What was found before that is not in the last subject.
        shared.state.group_count.set(0);
        return Err(stop.unwrap_or_else(|| cx.stack_overflow()));
    };
    if next.is_some() {
        shared.state.group_count.set(regex.group_count());
        shared.object.set_field(heap, SUBJECT, input.into());
        shared.set_input(heap, input);
    }
    Ok(next)
}
