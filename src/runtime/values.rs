//! Making values, and reaching the internal state of builtins' objects.

use super::{
    Context, Intrinsic, JsBigInt, JsString, Local, Object, Result, State, Symbol, Throw, WellKnown,
};
use crate::base::text::{MAX_LENGTH, Text, TextBuffer};
use crate::heap::{
    Attributes, Class, Heap, Persistent, Position, StaticName, StringRef, SymbolKind, Value,
};
use crate::name;
use num_bigint::BigInt;

/// Text that can become a string.
pub trait IntoString {
    /// `None` past the length limit.
    fn allocate<'gc>(self, heap: &Heap<'gc>) -> Option<StringRef<'gc>>;
}

impl IntoString for Text<'_> {
    #[inline]
    fn allocate<'gc>(self, heap: &Heap<'gc>) -> Option<StringRef<'gc>> {
        (self.len() <= MAX_LENGTH).then(|| heap.new_string(self))
    }
}

impl IntoString for TextBuffer {
    fn allocate<'gc>(self, heap: &Heap<'gc>) -> Option<StringRef<'gc>> {
        (self.len() <= MAX_LENGTH).then(|| heap.adopt_string(self))
    }
}

impl IntoString for &str {
    fn allocate<'gc>(self, heap: &Heap<'gc>) -> Option<StringRef<'gc>> {
        match self.is_ascii() {
            true => Text::Latin1(self.as_bytes()).allocate(heap),
            false => TextBuffer::from(self).allocate(heap),
        }
    }
}

impl IntoString for String {
    fn allocate<'gc>(self, heap: &Heap<'gc>) -> Option<StringRef<'gc>> {
        match self.is_ascii() {
            true => TextBuffer::Latin1(self.into_bytes()).allocate(heap),
            false => self.as_str().allocate(heap),
        }
    }
}

impl Context {
    /// A string from a `&str`, `String`, `Text` or `TextBuffer`.
    #[inline]
    pub fn new_string(&self, text: impl IntoString) -> Result<JsString> {
        self.root(text.allocate(self.heap())).ok_or_else(|| self.string_too_long())
    }

    #[inline]
    pub fn static_string(&self, name: &'static StaticName) -> JsString {
        self.root(self.heap().static_string(name))
    }

    pub fn concatenate(&self, left: JsString, right: JsString) -> Result<JsString> {
        let joined = self.heap().concatenate(left.inside(self), right.inside(self));
        self.root(joined).ok_or_else(|| self.string_too_long())
    }

    /// Call this as text grows, so that it is refused before it is all built.
    #[inline]
    pub fn check_string_length(&self, length: usize) -> Result<()> {
        if length > MAX_LENGTH { Err(self.string_too_long()) } else { Ok(()) }
    }

    #[cold]
    pub fn string_too_long(&self) -> Throw {
        self.range_error("Invalid string length")
    }

    pub fn new_symbol(&self, description: Option<JsString>, kind: SymbolKind) -> Symbol {
        self.root(self.heap().new_symbol(description.map(|text| text.inside(self)), kind))
    }

    pub fn well_known(&self, symbol: WellKnown) -> Symbol {
        self.root(self.heap().well_known(symbol))
    }

    pub fn new_bigint(&self, number: impl Into<BigInt>) -> JsBigInt {
        self.root(self.heap().new_bigint(number.into()))
    }

    /// `{}`
    pub fn new_object(&self) -> Object {
        self.root(self.heap().new_object(self.heap().realm().object_shape(self.heap()), 4))
    }

    /// `Object.create(prototype)`
    pub fn new_object_inheriting(&self, prototype: Option<Object>) -> Object {
        let root =
            self.heap().root_shape(prototype.map(|object| object.inside(self)), Class::Ordinary);
        self.root(self.heap().new_object(root, root.expected_slots()))
    }

    #[inline]
    pub fn new_array(&self, values: &[Local]) -> Object {
        self.root(self.heap().array_of(values.iter().map(|value| value.inside(self))))
    }

    /// `{ value, done }`
    #[inline]
    pub fn new_iterator_result(&self, value: impl Into<Local>, done: bool) -> Object {
        static SHAPE: Position = Position::new();
        let heap = self.heap();
        let shape = heap.realm().cached_shape(&SHAPE, || {
            let keys = [name!("value"), name!("done")].map(|name| heap.static_key(name));
            let root = heap.realm().object_shape(heap);
            keys.into_iter()
                .fold(root, |shape, key| shape.with_property(heap, key, Attributes::PLAIN))
        });
        self.root(heap.new_filled_object(shape, &[value.into().inside(self), Value::boolean(done)]))
    }

    /// An object with internal slots: Rust state, and fields that hold values.
    #[inline]
    pub fn new_stateful<S: State, const FIELDS: usize>(
        &self,
        prototype: impl Into<Option<Object>>,
        state: S,
        fields: [Local; FIELDS],
    ) -> Object {
        let prototype = prototype.into().map(|object| object.inside(self));
        let shape = self.heap().root_shape(prototype, Class::Stateful);
        self.root(self.heap().new_stateful(
            shape,
            state,
            fields.map(|field| field.inside(self)),
            [],
        ))
    }

    /// A root that lasts until it is dropped. Stored inside the heap it would never be released.
    pub fn persist(&self, value: impl Into<Local>) -> Persistent {
        self.heap().persist(value.into().inside(self))
    }

    /// The value of a root that this context made.
    pub fn persisted(&self, root: &Persistent) -> Local {
        self.root(self.heap().persisted(root).expect("the root is this context's"))
    }

    /// Whether a value is that intrinsic of the current realm.
    pub fn is_intrinsic(&self, value: impl Into<Local>, intrinsic: &'static Intrinsic) -> bool {
        value.into().inside(self) == self.heap().realm().intrinsic(self.heap(), intrinsic).into()
    }
}

impl Local {
    /// The object, if it has this state.
    #[inline]
    pub fn as_stateful<S: State>(self, cx: &Context) -> Option<Object> {
        self.as_object().filter(|object| object.inside(cx).state::<S>().is_some())
    }
}

impl Object {
    /// The state of an object that is known to have it.
    #[inline]
    pub fn state<S: State>(self, cx: &Context) -> &S {
        self.inside(cx).state().expect("the object was checked to have this state")
    }

    #[inline]
    pub fn field(self, cx: &Context, index: usize) -> Local {
        cx.root(self.inside(cx).fields()[index].get())
    }

    /// A field that is known to hold an object.
    #[inline]
    pub fn object_field(self, cx: &Context, index: usize) -> Object {
        self.field(cx, index).as_object().expect("the field holds an object")
    }

    #[inline]
    pub fn set_field(self, cx: &Context, index: usize, value: impl Into<Local>) {
        self.inside(cx).set_field(cx.heap(), index, value.into().inside(cx));
    }
}
