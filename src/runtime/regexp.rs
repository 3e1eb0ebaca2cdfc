//! RegExp objects, and the compiled patterns that they share.

use super::{
    Attributes, Context, Core, JsString, Local, Object, Result, Settings, State, Throw, name,
};
use crate::base::text::{Text, TextBuffer};
use crate::heap::{Class, Heap, ObjectRef, Position, Shape, Value};
use crate::regexp::{self, Flags, Matcher, Native, Regex, SyntaxError};
use crate::vm::TierMode;
use hashbrown::HashTable;
use std::cell::{Cell, OnceCell, RefCell, RefMut};
use std::rc::Rc;

const MAX_CACHED_PATTERNS: usize = 512;
/// A pattern that takes more than this, as text or compiled, is left to its objects to keep.
const MAX_CACHED_PATTERN_BYTES: usize = 128 << 10;
/// An error message quotes this much of a pattern.
const MAX_QUOTED_LENGTH: usize = 1000;

/// A matcher that compiles patterns to machine code whenever functions are.
pub(super) fn new_matcher(settings: &Settings) -> Matcher {
    Matcher::new(match settings.jit.filter(|_| settings.fast_paths) {
        None => Native::Never,
        Some(TierMode::Normal) => Native::WhenHot,
        Some(_) => Native::AtFirstUse,
    })
}

/// A valid pattern with its flags. It is compiled when it is first matched.
pub struct Pattern {
    source: TextBuffer,
    pub flags: Flags,
    regex: OnceCell<Box<Regex>>,
    bytes: Cell<usize>,
}

impl std::fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "/{}/{}", self.source, self.flags)
    }
}

impl Pattern {
    #[inline(always)]
    pub fn regex(&self, cx: &Context) -> Result<&Regex> {
        self.regex.get().map_or_else(|| self.compile(cx), |regex| Ok(regex))
    }

    #[cold]
    fn compile(&self, cx: &Context) -> Result<&Regex> {
        let source = self.source.as_text();
        let regex = Regex::new(source, self.flags, cx.stack_limit())
            .map_err(|error| cx.invalid_pattern(source, self.flags, error))?;
        let regex = self.regex.get_or_init(|| Box::new(regex));
        cx.heap().memory.charge(regex.memory_size());
        self.bytes.update(|bytes| bytes + regex.memory_size());
        if self.bytes.get() > MAX_CACHED_PATTERN_BYTES {
            let cache = cx.extension::<PatternCache>();
            cache.0.borrow_mut().retain(|(_, cached)| !std::ptr::eq(&**cached, self));
        }
        cx.work(source.len() + regex.memory_size() / 8)?;
        Ok(regex)
    }
}

/// Recent patterns with their hashes, so that `new RegExp` in a loop parses and compiles once.
#[derive(Default)]
struct PatternCache(RefCell<HashTable<(u64, Rc<Pattern>)>>);

/// A pattern's place on the heap, which all the copies of a literal share. They own nothing
/// themselves, and so cost nothing to drop. No script ever sees this object.
struct PatternOwner(Rc<Pattern>);

impl PatternOwner {
    const GROUPS_MODEL: usize = 0;
}

impl State for PatternOwner {
    const NAME: &'static str = "Pattern";

    /// The owners of a pattern each count their share of it.
    fn owned_bytes(&self) -> usize {
        let code = self.0.regex.get().map_or(0, |regex| regex.code_size());
        (self.0.bytes.get() + code) / Rc::strong_count(&self.0)
    }
}

/// The state of a RegExp object, all of which is in its fields.
pub struct RegExp;

impl State for RegExp {
    const NAME: &'static str = "RegExp";
}

impl RegExp {
    /// The field that holds the pattern as it was written.
    pub const SOURCE: usize = 0;
    /// The field that holds the realm's `RegExp` if that, and not a subclass, made the object.
    pub const MAKER: usize = 1;
    const OWNER: usize = 2;
    /// `lastIndex` is the first property and cannot be deleted, so it never moves.
    pub const LAST_INDEX_SLOT: u32 = 0;

    /// The pattern of an object, if it is a RegExp. A script could give it another.
    #[inline(always)]
    pub fn pattern_of(object: ObjectRef<'_>) -> Option<&Rc<Pattern>> {
        // Nothing but a RegExp has an owner in a field.
        let owner = object.fields().get(Self::OWNER)?.get().as_object()?;
        Some(&owner.state::<PatternOwner>()?.0)
    }

    #[inline(always)]
    pub fn pattern(cx: &Context, regexp: Object) -> &Rc<Pattern> {
        Self::pattern_of(regexp.inside(cx)).expect("the object was checked to be a RegExp")
    }

    /// An object like the `groups` of a RegExp's matches, which is made once for a literal.
    pub fn groups_model<'gc>(
        heap: &Heap<'gc>,
        regexp: ObjectRef<'gc>,
        make: impl FnOnce() -> Value<'gc>,
    ) -> Value<'gc> {
        let owner = regexp.fields()[Self::OWNER].get().as_object().expect("a RegExp has an owner");
        let model = || owner.fields()[PatternOwner::GROUPS_MODEL].get();
        if model().is_undefined() {
            owner.set_field(heap, PatternOwner::GROUPS_MODEL, make());
        }
        model()
    }

    #[inline]
    pub fn flags(cx: &Context, regexp: Object) -> Flags {
        Self::pattern(cx, regexp).flags
    }

    /// The shape that a literal starts with in the current realm.
    #[inline(always)]
    pub fn initial_shape<'gc>(heap: &Heap<'gc>) -> Shape<'gc> {
        static SHAPE: Position = Position::new();
        heap.realm().cached_shape(&SHAPE, || {
            let constructor = heap.realm().core(heap, Core::RegExp);
            let prototype = constructor.read_data(heap, heap.static_key(name!("prototype")));
            Self::shape(heap, prototype.and_then(Value::as_object))
        })
    }

    fn shape<'gc>(heap: &Heap<'gc>, prototype: Option<ObjectRef<'gc>>) -> Shape<'gc> {
        let root = heap.root_shape(prototype, Class::Stateful);
        root.with_property(heap, heap.static_key(name!("lastIndex")), Attributes::WRITABLE)
    }

    #[inline]
    fn allocate<'gc>(
        heap: &Heap<'gc>,
        shape: Shape<'gc>,
        fields: [Value<'gc>; 3],
    ) -> ObjectRef<'gc> {
        heap.new_stateful(shape, Self, fields, [Value::int(0)])
    }
}

impl Context {
    /// The working memory of every search. No script may run while it is borrowed.
    #[inline(always)]
    pub fn matcher(&self) -> RefMut<'_, Matcher> {
        let mut matcher = self.matcher.borrow_mut();
        matcher.byte_limit = Some(self.heap().memory.leeway());
        matcher
    }

    /// A RegExp of the current realm, as a literal makes.
    pub fn new_regexp(&self, pattern: JsString, flags: JsString) -> Result<Object> {
        let (heap, owner) = (self.heap(), self.pattern_owner(pattern, flags)?);
        let maker = heap.realm().core(heap, Core::RegExp);
        let fields = [pattern.inside(self).into(), maker.into(), owner];
        Ok(self.root(RegExp::allocate(heap, RegExp::initial_shape(heap), fields)))
    }

    /// A RegExp that a subclass, or another realm's `RegExp`, is constructing.
    pub fn new_regexp_inheriting(
        &self,
        prototype: Object,
        pattern: JsString,
        flags: JsString,
    ) -> Result<Object> {
        let shape = RegExp::shape(self.heap(), Some(prototype.inside(self)));
        let owner = self.pattern_owner(pattern, flags)?;
        let fields = [pattern.inside(self).into(), Value::UNDEFINED, owner];
        Ok(self.root(RegExp::allocate(self.heap(), shape, fields)))
    }

    /// A new RegExp like one whose shape no script has changed.
    #[inline]
    pub fn copy_regexp(&self, original: Object) -> Object {
        self.root(self.heap().copy_stateful(original.inside(self)))
    }

    /// Gives a RegExp another pattern, and leaves its `lastIndex` alone.
    pub fn recompile_regexp(
        &self,
        regexp: Object,
        source: JsString,
        flags: JsString,
    ) -> Result<()> {
        regexp.set_field(self, RegExp::OWNER, self.root(self.pattern_owner(source, flags)?));
        regexp.set_field(self, RegExp::SOURCE, source);
        Ok(())
    }

    fn pattern_owner(&self, source: JsString, letters: JsString) -> Result<Value<'_>> {
        let (heap, owner) = (self.heap(), PatternOwner(self.pattern(source, letters)?));
        Ok(heap
            .new_stateful(heap.root_shape(None, Class::Stateful), owner, [Value::UNDEFINED], [])
            .into())
    }

    fn pattern(&self, source: JsString, letters: JsString) -> Result<Rc<Pattern>> {
        let flags = Flags::parse(letters.text(self)).ok_or_else(|| {
            let letters = quoted(letters.text(self));
            self.syntax_error(format!("Invalid flags supplied to RegExp constructor '{letters}'"))
        })?;
        let text = source.text(self);
        self.work(text.len())?;
        // The table reads both ends of a hash.
        let hash = u64::from(source.inside(self).hash(self.heap()) ^ u32::from(flags.bits()));
        let hash = hash << 35 | hash;
        let cache = self.extension::<PatternCache>();
        let mut cache = cache.0.borrow_mut();
        let is_same = |known: &Pattern| known.flags == flags && known.source.as_text() == text;
        if let Some((_, known)) = cache.find(hash, |(_, known)| is_same(known)) {
            return Ok(known.clone());
        }
        regexp::validate(text, flags, self.stack_limit())
            .map_err(|error| self.invalid_pattern(text, flags, error))?;
        let bytes = Cell::new(size_of::<Pattern>() + text.len() * 2);
        let pattern =
            Rc::new(Pattern { source: text.into(), flags, regex: OnceCell::new(), bytes });
        if cache.len() == MAX_CACHED_PATTERNS {
            cache.clear();
        }
        if pattern.bytes.get() <= MAX_CACHED_PATTERN_BYTES {
            cache.insert_unique(hash, (hash, pattern.clone()), |&(hash, _)| hash);
        }
        Ok(pattern)
    }

    #[cold]
    fn invalid_pattern(&self, source: Text<'_>, flags: Flags, error: SyntaxError) -> Throw {
        let source = quoted(source);
        self.syntax_error(format!("Invalid regular expression: /{source}/{flags}: {error}"))
    }
}

fn quoted(text: Text<'_>) -> Text<'_> {
    text.slice(0..text.len().min(MAX_QUOTED_LENGTH))
}

impl Local {
    /// <https://tc39.es/ecma262/#sec-isregexp>
    #[inline]
    pub fn is_regexp(self, cx: &mut Context) -> Result<bool> {
        let Some(object) = self.as_object() else { return Ok(false) };
        Ok(match object.get(cx, super::WellKnown::Match)?.defined() {
            Some(matcher) => matcher.to_boolean(cx),
            None => self.as_stateful::<RegExp>(cx).is_some(),
        })
    }
}
