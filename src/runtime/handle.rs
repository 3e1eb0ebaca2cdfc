//! Handles: how code that may collect holds on to values.

use super::Context;
use crate::base::text::Text;
use crate::heap::{BigIntRef, Identity, ObjectRef, StringRef, SymbolRef, Tag, Value, encoding};
use num_bigint::BigInt;

/// Any value, valid until the scope that it was made in ends.
///
/// A number, boolean, `null` or `undefined` is held as it is. Anything else keeps its tag, with a
/// position among the heap's handles in place of its address.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Local(u64);

const POSITION_SHIFT: u32 = 3;
const CHECK_SHIFT: u32 = 35;

/// Debug builds keep some bits of its stamp in the handle, to catch one that outlives its scope.
#[inline(always)]
fn check_bits(stamp: u64) -> u64 {
    if cfg!(debug_assertions) { (stamp >> 4 & 0x1FFF) << CHECK_SHIFT } else { 0 }
}

impl Local {
    pub const UNDEFINED: Self = Self(encoding::UNDEFINED);
    pub const NULL: Self = Self(encoding::NULL);
    pub const FALSE: Self = Self(encoding::FALSE);
    pub const TRUE: Self = Self(encoding::TRUE);

    #[inline(always)]
    pub(super) fn at(position: usize, value: Value<'_>) -> Self {
        Self(
            (position as u64) << POSITION_SHIFT
                | value.bits() & encoding::TAG
                | check_bits(value.bits()),
        )
    }

    /// Where the value is kept, unless it is held as it is.
    #[inline(always)]
    pub(super) fn position(self) -> Option<usize> {
        self.immediate().is_none().then_some((self.0 >> POSITION_SHIFT) as u32 as usize)
    }

    #[inline(always)]
    fn immediate<'a>(self) -> Option<Value<'a>> {
        Value::immediate(self.0)
    }

    #[inline(always)]
    fn has_tag(self, tag: Tag) -> bool {
        self.0 & (encoding::NUMBER | encoding::TAG) == tag as u64
    }

    /// The value itself, for as long as nothing can collect.
    #[inline(always)]
    pub fn inside(self, cx: &Context) -> Value<'_> {
        self.immediate().unwrap_or_else(|| self.pointer(cx))
    }

    #[inline(always)]
    fn pointer(self, cx: &Context) -> Value<'_> {
        let position = (self.0 >> POSITION_SHIFT) as u32 as usize;
        let value = cx.heap().handles.get(position);
        debug_assert!(
            check_bits(cx.heap().handles.stamp(position)) == self.0 >> CHECK_SHIFT << CHECK_SHIFT,
            "a handle outlived its scope"
        );
        value
    }

    #[inline(always)]
    pub fn is_undefined(self) -> bool {
        self.0 == encoding::UNDEFINED
    }

    #[inline(always)]
    pub fn is_null(self) -> bool {
        self.0 == encoding::NULL
    }

    #[inline(always)]
    pub fn is_nullish(self) -> bool {
        self.0 & !encoding::SIBLING == encoding::UNDEFINED
    }

    #[inline(always)]
    pub fn is_object(self) -> bool {
        self.has_tag(Tag::Object)
    }

    /// The value, unless it is `undefined`.
    #[inline(always)]
    pub fn defined(self) -> Option<Self> {
        (!self.is_undefined()).then_some(self)
    }

    /// A number that happens to be stored as an int32. An integer may also be stored as a double.
    #[inline(always)]
    pub fn as_int(self) -> Option<i32> {
        self.immediate()?.as_int()
    }

    #[inline(always)]
    pub fn as_number(self) -> Option<f64> {
        self.immediate()?.as_number()
    }

    #[inline(always)]
    pub fn as_boolean(self) -> Option<bool> {
        self.immediate()?.as_boolean()
    }

    #[inline]
    pub fn as_callable(self, cx: &Context) -> Option<Object> {
        self.as_object().filter(|object| object.inside(cx).is_callable())
    }

    pub fn as_constructor(self, cx: &Context) -> Option<Object> {
        self.as_object().filter(|object| object.inside(cx).is_constructor())
    }

    #[inline]
    pub fn to_boolean(self, cx: &Context) -> bool {
        self.as_boolean().unwrap_or_else(|| self.inside(cx).to_boolean())
    }

    #[inline]
    pub fn strict_equals(self, cx: &Context, other: impl Into<Self>) -> bool {
        self.inside(cx).strict_equals(other.into().inside(cx), cx.heap())
    }

    pub fn same_value(self, cx: &Context, other: impl Into<Self>) -> bool {
        self.inside(cx).same_value(other.into().inside(cx), cx.heap())
    }

    pub fn same_value_zero(self, cx: &Context, other: impl Into<Self>) -> bool {
        self.inside(cx).same_value_zero(other.into().inside(cx), cx.heap())
    }
}

/// Something inside the heap that has a kind of handle.
pub trait Handle<'a> {
    type Rooted;

    fn root(self, cx: &'a Context) -> Self::Rooted;
}

impl<'a> Handle<'a> for Value<'a> {
    type Rooted = Local;

    #[inline(always)]
    fn root(self, cx: &'a Context) -> Local {
        match self.is_pointer() {
            true => Local::at(cx.heap().handles.push(self), self),
            false => Local(self.bits()),
        }
    }
}

impl<'a, T: Handle<'a>> Handle<'a> for Option<T> {
    type Rooted = Option<T::Rooted>;

    #[inline(always)]
    fn root(self, cx: &'a Context) -> Self::Rooted {
        self.map(|inside| inside.root(cx))
    }
}

impl Context {
    /// Makes a handle, valid until the current scope ends.
    #[inline(always)]
    pub fn root<'a, T: Handle<'a>>(&'a self, inside: T) -> T::Rooted {
        inside.root(self)
    }
}

macro_rules! typed_handles {
    ($($(#[$doc:meta])* $handle:ident: $tag:ident, $pointer:ident, $accessor:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        #[repr(transparent)]
        pub struct $handle(pub(super) Local);

        impl $handle {
            #[inline(always)]
            pub fn inside(self, cx: &Context) -> $pointer<'_> {
                self.0.pointer(cx).$accessor().expect("a handle outlived its scope")
            }

            #[inline(always)]
            pub fn local(self) -> Local {
                self.0
            }
        }

        impl Local {
            #[inline(always)]
            pub fn $accessor(self) -> Option<$handle> {
                self.has_tag(Tag::$tag).then_some($handle(self))
            }
        }

        impl From<$handle> for Local {
            #[inline(always)]
            fn from(handle: $handle) -> Self {
                handle.0
            }
        }

        impl<'a> Handle<'a> for $pointer<'a> {
            type Rooted = $handle;

            #[inline(always)]
            fn root(self, cx: &'a Context) -> $handle {
                $handle(Local::at(cx.heap().handles.push(self.into()), self.into()))
            }
        }
    )*};
}

typed_handles! {
    /// A handle to an object.
    Object: Object, ObjectRef, as_object;
    /// A handle to a string.
    JsString: String, StringRef, as_string;
    /// A handle to a symbol.
    Symbol: Symbol, SymbolRef, as_symbol;
    /// A handle to a BigInt.
    JsBigInt: BigInt, BigIntRef, as_bigint;
}

impl Object {
    /// What a table can know the object by, since its address changes.
    pub fn identity(self, cx: &Context) -> Identity {
        self.inside(cx).identity(cx.heap())
    }

    /// Whether two handles name one object.
    #[inline]
    pub fn is(self, cx: &Context, other: Self) -> bool {
        self.inside(cx) == other.inside(cx)
    }
}

impl JsString {
    #[inline]
    pub fn text(self, cx: &Context) -> Text<'_> {
        self.inside(cx).text(cx.heap())
    }

    #[inline]
    pub fn length(self, cx: &Context) -> usize {
        self.inside(cx).len()
    }

    /// The text as UTF-8, with U+FFFD for each lone surrogate.
    pub fn to_utf8(self, cx: &Context) -> String {
        cx.heap().memory.note_scan(self.length(cx));
        self.text(cx).to_string()
    }

    #[inline]
    pub fn substring(self, cx: &Context, range: std::ops::Range<usize>) -> Self {
        cx.root(cx.heap().substring(self.inside(cx), range))
    }
}

impl JsBigInt {
    pub fn number(self, cx: &Context) -> &BigInt {
        self.inside(cx).number()
    }
}

macro_rules! immediates {
    ($($source:ty => $convert:expr;)*) => {$(
        impl From<$source> for Local {
            #[inline(always)]
            fn from(source: $source) -> Self {
                Self(Value::bits($convert(source)))
            }
        }
    )*};
}

immediates! {
    bool => Value::boolean;
    i32 => Value::int;
    u32 => Value::from;
    f64 => Value::number;
    i64 => |number: i64| i32::try_from(number).map_or_else(|_| large(number as f64), Value::int);
    u64 => |number: u64| i32::try_from(number).map_or_else(|_| large(number as f64), Value::int);
    usize => |number: usize| i32::try_from(number).map_or_else(|_| large(number as f64), Value::int);
}

#[cold]
fn large<'a>(number: f64) -> Value<'a> {
    Value::double(number)
}

impl From<Option<Object>> for Local {
    /// No object is `null`.
    fn from(object: Option<Object>) -> Self {
        object.map_or(Self::NULL, Self::from)
    }
}
