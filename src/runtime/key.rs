//! Property keys as handles, and the Rust values that can stand for one.

use super::{Context, Handle, JsString, Local, Symbol};
use crate::heap::{PropertyKey, StaticName, Value, WellKnown};

/// A handle to an array index, a name or a symbol.
#[derive(Clone, Copy, Debug)]
pub struct Key(pub(super) Local);

impl Key {
    #[inline]
    pub fn as_index(self) -> Option<u32> {
        self.0.as_int().map(i32::cast_unsigned)
    }

    /// The name, unless this is an index or a symbol.
    #[inline]
    pub fn as_name(self) -> Option<JsString> {
        self.0.as_string()
    }

    #[inline]
    pub fn as_symbol(self) -> Option<Symbol> {
        self.0.as_symbol()
    }

    /// The string or symbol that scripts see.
    pub fn to_value(self, cx: &Context) -> Local {
        match self.as_index() {
            Some(_) => cx.root(self.inside(cx).to_value(cx.heap())),
            None => self.0,
        }
    }

    pub fn is(self, cx: &Context, other: impl ToKey) -> bool {
        self.inside(cx) == other.inside(cx)
    }

    /// The key as error messages spell it.
    pub fn describe(self, cx: &Context) -> String {
        match self.to_value(cx).as_string() {
            Some(name) => name.to_utf8(cx),
            None => cx.describe(self.0),
        }
    }
}

impl<'a> Handle<'a> for PropertyKey<'a> {
    type Rooted = Key;

    #[inline]
    fn root(self, cx: &'a Context) -> Key {
        Key(cx.root(match self.as_index() {
            Some(index) => Value::int(index.cast_signed()),
            None => self.to_value(cx.heap()),
        }))
    }
}

/// A [`Key`], a `name!("…")`, a well-known symbol, an integer, or any text.
pub trait ToKey: Copy {
    fn inside(self, cx: &Context) -> PropertyKey<'_>;

    #[inline]
    fn to_key(self, cx: &Context) -> Key {
        cx.root(self.inside(cx))
    }
}

macro_rules! keys {
    ($($source:ty => |$key:ident, $cx:ident| $convert:expr;)*) => {$(
        impl ToKey for $source {
            #[inline(always)]
            fn inside(self, $cx: &Context) -> PropertyKey<'_> {
                let $key = self;
                $convert
            }
        }
    )*};
}

keys! {
    Key => |key, cx| match key.as_index() {
        Some(index) => index.into(),
        None => PropertyKey::exactly(key.0.inside(cx)).expect("a handle outlived its scope"),
    };
    &'static StaticName => |name, cx| cx.heap().static_key(name);
    WellKnown => |symbol, cx| cx.heap().symbol_key(symbol);
    Symbol => |symbol, cx| Symbol::inside(symbol, cx).into();
    JsString => |string, cx| JsString::inside(string, cx).to_key(cx.heap());
    &str => |text, cx| cx.heap().key_for_str(text);
    u32 => |index, cx| u64::from(index).inside(cx);
    usize => |index, cx| (index as u64).inside(cx);
    u64 => |index, cx| match u32::try_from(index) {
        Ok(index) if index != u32::MAX => index.into(),
        _ => cx.heap().number_to_string(index as f64).to_key(cx.heap()),
    };
}
