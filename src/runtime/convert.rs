//! The language's type conversions: <https://tc39.es/ecma262/#sec-type-conversion>

use super::{
    Context, JsBigInt, JsString, Key, Local, Object, Result, Throw, ToKey, WellKnown, name,
};
use crate::base::number;
use crate::heap::{Attributes, Class, PropertyKey, Unpacked, WrapperData};

pub const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hint {
    Default,
    Number,
    String,
}

#[derive(Clone, Copy)]
pub enum Numeric {
    Number(f64),
    BigInt(JsBigInt),
}

impl From<Numeric> for Local {
    fn from(numeric: Numeric) -> Self {
        match numeric {
            Numeric::Number(number) => number.into(),
            Numeric::BigInt(bigint) => bigint.into(),
        }
    }
}

impl Local {
    #[inline]
    pub fn to_primitive(self, cx: &mut Context, hint: Hint) -> Result<Local> {
        match self.as_object() {
            Some(object) => object.to_primitive(cx, hint),
            None => Ok(self),
        }
    }

    #[inline]
    pub fn to_number(self, cx: &mut Context) -> Result<f64> {
        self.as_number().map_or_else(|| self.convert_to_number(cx), Ok)
    }

    fn convert_to_number(self, cx: &mut Context) -> Result<f64> {
        match self.to_primitive(cx, Hint::Number)?.inside(cx).unpack() {
            Unpacked::Number(number) => Ok(number),
            Unpacked::Null => Ok(0.0),
            Unpacked::Boolean(truth) => Ok(truth.into()),
            Unpacked::String(string) => Ok(number::from_text(string.scanned_text(cx.heap()))),
            Unpacked::Symbol(_) => Err(cx.type_error("Cannot convert a Symbol value to a number")),
            Unpacked::BigInt(_) => Err(cx.type_error("Cannot convert a BigInt value to a number")),
            Unpacked::Undefined | Unpacked::Object(_) => Ok(f64::NAN),
        }
    }

    pub fn to_numeric(self, cx: &mut Context) -> Result<Numeric> {
        let primitive = self.to_primitive(cx, Hint::Number)?;
        match primitive.as_bigint() {
            Some(bigint) => Ok(Numeric::BigInt(bigint)),
            None => primitive.to_number(cx).map(Numeric::Number),
        }
    }

    #[inline]
    pub fn to_integer_or_infinity(self, cx: &mut Context) -> Result<f64> {
        if let Some(integer) = self.as_int() {
            return Ok(integer.into());
        }
        let number = self.to_number(cx)?;
        // Adding zero turns -0 into 0.
        Ok(if number.is_nan() { 0.0 } else { number.trunc() + 0.0 })
    }

    #[inline]
    pub fn to_int32(self, cx: &mut Context) -> Result<i32> {
        self.as_int().map_or_else(|| self.to_number(cx).map(number::to_int32), Ok)
    }

    #[inline]
    pub fn to_uint32(self, cx: &mut Context) -> Result<u32> {
        self.to_int32(cx).map(i32::cast_unsigned)
    }

    #[inline]
    pub fn to_length(self, cx: &mut Context) -> Result<u64> {
        Ok((self.to_clamped_integer(cx)?.max(0) as u64).min(MAX_SAFE_INTEGER))
    }

    /// `to_integer_or_infinity`, where the infinities become the ends of the range.
    #[inline(always)]
    pub fn to_clamped_integer(self, cx: &mut Context) -> Result<i64> {
        match self.as_int() {
            Some(integer) => Ok(integer.into()),
            None => self.to_number(cx).map(|number| number as i64),
        }
    }

    /// `what` names the quantity in the RangeError, as in "Invalid array buffer length".
    pub fn to_index(self, cx: &mut Context, what: &str) -> Result<u64> {
        match self.to_integer_or_infinity(cx)? {
            index if (0.0..=MAX_SAFE_INTEGER as f64).contains(&index) => Ok(index as u64),
            _ => Err(cx.range_error(format!("Invalid {what}: {}", cx.describe(self)))),
        }
    }

    /// A position in `0..=length`, where a negative number counts from the end, as `slice` takes.
    #[inline]
    pub fn to_relative_position(
        self,
        cx: &mut Context,
        length: u64,
        if_undefined: u64,
    ) -> Result<u64> {
        if self.is_undefined() {
            return Ok(if_undefined);
        }
        Ok(match self.to_clamped_integer(cx)? {
            offset @ ..0 => length.saturating_sub(offset.unsigned_abs()),
            offset => length.min(offset as u64),
        })
    }

    /// An index in `0..length`, where a negative number counts from the end, as `at` takes.
    #[inline]
    pub fn to_relative_index(self, cx: &mut Context, length: u64) -> Result<Option<u64>> {
        Ok(match self.to_clamped_integer(cx)? {
            offset @ ..0 => length.checked_sub(offset.unsigned_abs()),
            offset => Some(offset as u64).filter(|&index| index < length),
        })
    }

    pub fn to_bigint(self, cx: &mut Context) -> Result<JsBigInt> {
        let primitive = self.to_primitive(cx, Hint::Number)?;
        let complaint = |shown: String| format!("Cannot convert {shown} to a BigInt");
        match primitive.inside(cx).unpack() {
            Unpacked::BigInt(bigint) => Ok(cx.root(bigint)),
            Unpacked::Boolean(truth) => Ok(cx.new_bigint(u8::from(truth))),
            Unpacked::String(text) => {
                let text = cx.root(text);
                match cx.parse_bigint(text)? {
                    Some(number) => Ok(cx.new_bigint(number)),
                    None => Err(cx.syntax_error(complaint(cx.excerpt(Some(text.text(cx)))))),
                }
            }
            _ => Err(cx.type_error(complaint(cx.describe(primitive)))),
        }
    }

    #[inline]
    pub fn to_string(self, cx: &mut Context) -> Result<JsString> {
        self.as_string().map_or_else(|| self.convert_to_string(cx), Ok)
    }

    fn convert_to_string(self, cx: &mut Context) -> Result<JsString> {
        let primitive = self.to_primitive(cx, Hint::String)?;
        if let Some(number) = primitive.as_bigint() {
            let digits = number.to_digits(cx, 10)?;
            return cx.new_string(digits);
        }
        cx.root(cx.heap().primitive_to_string(primitive.inside(cx)))
            .ok_or_else(|| cx.type_error("Cannot convert a Symbol value to a string"))
    }

    #[inline]
    pub fn to_property_key(self, cx: &mut Context) -> Result<Key> {
        match PropertyKey::exactly(self.inside(cx)) {
            Some(_) => Ok(Key(self)),
            None => self.convert_to_key(cx),
        }
    }

    fn convert_to_key(self, cx: &mut Context) -> Result<Key> {
        let mut primitive = self.to_primitive(cx, Hint::String)?;
        if primitive.as_bigint().is_some() {
            primitive = primitive.convert_to_string(cx)?.into();
        }
        let primitive = primitive.inside(cx);
        Ok(cx.root(
            PropertyKey::from_primitive(primitive, cx.heap()).expect("every primitive is a key"),
        ))
    }

    #[inline]
    pub fn to_object(self, cx: &Context) -> Result<Object> {
        self.as_object().map_or_else(|| self.wrap(cx), Ok)
    }

    fn wrap(self, cx: &Context) -> Result<Object> {
        match cx.heap().realm().prototype_of_primitive(cx.heap(), self.inside(cx)) {
            Some(prototype) => Ok(cx.new_wrapper(cx.root(prototype), self)),
            None => Err(cx.not_coercible()),
        }
    }

    #[inline]
    pub fn require_object_coercible(self, cx: &Context) -> Result<Local> {
        if self.is_nullish() { Err(cx.not_coercible()) } else { Ok(self) }
    }

    /// `what` starts the TypeError's message, as in "Reflect.get's target".
    #[inline]
    pub fn require_object(self, cx: &Context, what: &str) -> Result<Object> {
        self.as_object().ok_or_else(|| {
            cx.type_error(format!("{what} must be an object, got {}", cx.describe(self)))
        })
    }

    /// The primitive inside a wrapper object, or else the value itself.
    #[inline]
    pub fn unwrapped(self, cx: &Context) -> Local {
        let wrapper =
            self.as_object().and_then(|object| object.inside(cx).payload::<WrapperData<'_>>());
        wrapper.map_or(self, |wrapper| cx.root(wrapper.0))
    }
}

impl Object {
    fn to_primitive(self, cx: &mut Context, hint: Hint) -> Result<Local> {
        let Some(convert) = self.local().get_method(cx, WellKnown::ToPrimitive)? else {
            return self.ordinary_to_primitive(cx, hint);
        };
        let hint = cx.static_string(match hint {
            Hint::Default => name!("default"),
            Hint::Number => name!("number"),
            Hint::String => name!("string"),
        });
        let result = cx.call(convert, self, &[hint.into()])?;
        if result.is_object() { Err(cx.no_primitive()) } else { Ok(result) }
    }

    pub fn ordinary_to_primitive(self, cx: &mut Context, hint: Hint) -> Result<Local> {
        let mut names = [name!("valueOf"), name!("toString")];
        if hint == Hint::String {
            names.reverse();
        }
        for name in names {
            if let Some(convert) = self.get(cx, name)?.as_callable(cx) {
                let result = cx.call(convert, self, &[])?;
                if !result.is_object() {
                    return Ok(result);
                }
            }
        }
        Err(cx.no_primitive())
    }
}

impl Context {
    /// Boxes a primitive, as `new String(…)` and its like do.
    pub fn new_wrapper(&self, prototype: Object, primitive: Local) -> Object {
        let (heap, primitive) = (self.heap(), primitive.inside(self));
        let class = if primitive.as_string().is_some() { Class::String } else { Class::Wrapper };
        let wrapper =
            heap.new_object_with(Some(prototype.inside(self)), class, WrapperData(primitive));
        if let Some(string) = primitive.as_string() {
            let length = (string.len() as u32).into();
            wrapper.add_property(heap, name!("length").inside(self), length, Attributes::empty());
        }
        self.root(wrapper)
    }

    #[cold]
    fn not_coercible(&self) -> Throw {
        self.type_error("Cannot convert undefined or null to object")
    }

    #[cold]
    fn no_primitive(&self) -> Throw {
        self.type_error("Cannot convert object to primitive value")
    }
}
