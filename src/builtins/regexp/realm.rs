//! What the regexps of a realm share: the last match, and a watch on their prototype.

use super::{FLAG_PROPERTIES, PROTOTYPE};
use crate::builtins::string::substitution::Span;
use crate::heap::{Class, Heap, ObjectRef, PropertyKey, Realm, StringRef, Validity, Value};
use crate::regexp::{Flags, Regex, STEPS_PER_POLL};
use crate::runtime::*;
use std::cell::{Cell, Ref, RefCell};
use std::ops::Range;
use std::rc::Rc;

/// How many of the prototype's properties the direct forms of the methods take for granted: `exec`,
/// three methods that strings hand their work to, `flags` and each flag.
const WATCHED: usize = 5 + FLAG_PROPERTIES.len();
/// A global search lets garbage be collected after this many groups have matched.
const GROUPS_PER_BATCH: usize = 2048;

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
        Ref::map(self.state.last_groups.borrow(), Vec::as_slice)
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

/// Whether an object is a RegExp of this realm, whose `lastIndex` is writable and which inherits
/// the original of each of the first `count` watched properties.
#[inline(always)]
fn inherits_originals(cx: &Context, regexp: Object, count: usize) -> bool {
    let (heap, regexp) = (cx.heap(), regexp.inside(cx));
    let has_initial_shape = heap.fast_paths
        && regexp.state::<RegExp>().is_some()
        && regexp.shape() == RegExp::initial_shape(heap);
    if !has_initial_shape {
        return false;
    }
    let (shared, prototype) = (Shared::current(heap), heap.realm().intrinsic(heap, &PROTOTYPE));
    let is_located = shared.state.layout.borrow().as_ref().is_some_and(|layout| layout.is_valid());
    let (slots, originals) = (&shared.state.slots, &shared.fields[ORIGINALS..][..WATCHED]);
    (is_located || shared.locate_watched(heap, prototype))
        && (0..count).all(|index| prototype.slot(slots[index].get()) == originals[index].get())
}

#[inline(always)]
pub(super) fn has_original_exec(cx: &Context, regexp: Object) -> bool {
    inherits_originals(cx, regexp, 1)
}

/// Whether no script could tell if `match`, `replace` or `search` left out their look-ups.
pub fn is_untouched(cx: &Context, regexp: Object) -> bool {
    inherits_originals(cx, regexp, WATCHED)
}

/// The first match from `start` on, or only there if the pattern is sticky. It becomes the realm's
/// last match.
#[inline(always)]
pub(super) fn find(
    cx: &Context,
    pattern: &Pattern,
    input: JsString,
    start: usize,
) -> Result<Option<Range<usize>>> {
    let (regex, input) = (pattern.regex(cx)?, input.inside(cx));
    let (text, is_sticky) = (input.text(cx.heap()), pattern.flags.contains(Flags::STICKY));
    if regex.fails_at_once(text, start, is_sticky) {
        return Ok(None);
    }
    search(cx, Shared::current(cx.heap()), regex, input, start, is_sticky)
}

/// Visits the groups of one match after another. `visit` says where to search on from, if at all.
/// `between` runs now and then, and may collect.
#[inline]
pub(super) fn find_each<T>(
    cx: &mut Context,
    regexp: Object,
    input: JsString,
    is_sticky: bool,
    results: &mut T,
    mut visit: impl FnMut(&Context, &mut T, &[Span]) -> Result<Option<usize>>,
    mut between: impl FnMut(&mut Context, &mut T) -> Result<()>,
) -> Result<()> {
    let mut start = 0;
    loop {
        let (shared, input) = (Shared::current(cx.heap()), input.inside(cx));
        let regex = RegExp::pattern(cx, regexp).regex(cx)?;
        let mut group_count = 0;
        while group_count < GROUPS_PER_BATCH {
            if search(cx, shared, regex, input, start, is_sticky)?.is_none() {
                return Ok(());
            }
            let Some(next) = visit(cx, results, &shared.last_groups())? else { return Ok(()) };
            (start, group_count) = (next, group_count + regex.group_count());
        }
        between(cx, results)?;
        cx.safepoint()?;
    }
}

#[inline(always)]
fn search<'a>(
    cx: &'a Context,
    shared: Shared<'a>,
    regex: &Regex,
    input: StringRef<'a>,
    start: usize,
    is_sticky: bool,
) -> Result<Option<Range<usize>>> {
    if start > input.len() {
        return Ok(None);
    }
    let mut stop = None;
    let mut poll = || {
        stop = cx.work(STEPS_PER_POLL).err();
        stop.is_some()
    };
    let (heap, mut matcher) = (cx.heap(), cx.matcher());
    let captures = match matcher.find(regex, input.text(heap), start, is_sticky, &mut poll) {
        Ok(Some(captures)) => captures,
        Ok(None) => return Ok(None),
        Err(_) => return Err(stop.unwrap_or_else(|| cx.stack_overflow())),
    };
    let mut groups = shared.state.last_groups.borrow_mut();
    groups.clear();
    groups.extend(captures.iter().map(Span::from));
    shared.object.set_field(heap, SUBJECT, input.into());
    shared.set_input(heap, input);
    Ok(Some(captures.range()))
}
