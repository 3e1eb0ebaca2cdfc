//! Throwing and catching, and the words for values in messages.

use super::{Context, Core, ErrorKind, Local, Object, name};
use crate::heap::{Class, ObjectRef, Unpacked, Value};

/// Proof that an exception is pending in the context.
#[derive(Debug)]
#[must_use]
pub struct Throw(());

pub type Result<T> = std::result::Result<T, Throw>;

impl Throw {
    /// For when the exception has already been stored.
    pub(super) fn pending() -> Self {
        Self(())
    }
}

/// A string is cut short after this many units when a message quotes it.
const MAX_QUOTED_LENGTH: usize = 100;

impl Context {
    pub fn throw(&self, exception: impl Into<Local>) -> Throw {
        if self.stopped().is_none() {
            self.heap().exception.set(exception.into().inside(self));
        }
        Throw(())
    }

    /// Takes the pending exception. A stop cannot be caught, and carries on.
    pub fn catch(&self, thrown: Throw) -> Result<Local> {
        if self.stopped().is_some() { Err(thrown) } else { Ok(self.take_exception(thrown)) }
    }

    /// Takes the pending exception even if it is a stop's: for the host, once all has unwound.
    pub fn take_exception(&self, _: Throw) -> Local {
        self.root(self.heap().exception.replace(Value::UNDEFINED))
    }

    pub fn new_error(&self, kind: ErrorKind, message: impl AsRef<str>) -> Object {
        let prototype = self.core(match kind {
            ErrorKind::Error => Core::ErrorPrototype,
            ErrorKind::EvalError => Core::EvalErrorPrototype,
            ErrorKind::RangeError => Core::RangeErrorPrototype,
            ErrorKind::ReferenceError => Core::ReferenceErrorPrototype,
            ErrorKind::SyntaxError => Core::SyntaxErrorPrototype,
            ErrorKind::TypeError => Core::TypeErrorPrototype,
            ErrorKind::UriError => Core::UriErrorPrototype,
        });
        let message = message.as_ref();
        let message = &message[..message.floor_char_boundary(crate::base::text::MAX_LENGTH)];
        self.new_error_object(prototype, self.root(self.heap().new_str(message)).into())
    }

    #[cold]
    pub fn error(&self, kind: ErrorKind, message: impl AsRef<str>) -> Throw {
        self.throw(self.new_error(kind, message.as_ref()))
    }

    #[cold]
    pub fn type_error(&self, message: impl AsRef<str>) -> Throw {
        self.error(ErrorKind::TypeError, message.as_ref())
    }

    #[cold]
    pub fn range_error(&self, message: impl AsRef<str>) -> Throw {
        self.error(ErrorKind::RangeError, message.as_ref())
    }

    #[cold]
    pub fn reference_error(&self, message: impl AsRef<str>) -> Throw {
        self.error(ErrorKind::ReferenceError, message.as_ref())
    }

    #[cold]
    pub fn syntax_error(&self, message: impl AsRef<str>) -> Throw {
        self.error(ErrorKind::SyntaxError, message.as_ref())
    }

    #[cold]
    pub fn stack_overflow(&self) -> Throw {
        self.range_error("Maximum call stack size exceeded")
    }

    /// A few words for a value in an error message. This never runs a script.
    pub fn describe(&self, value: impl Into<Local>) -> String {
        let heap = self.heap();
        let value = value.into().inside(self);
        let text = |string: crate::heap::StringRef<'_>| self.excerpt(string.flat_text());
        match value.unpack() {
            Unpacked::String(string) => format!("\"{}\"", self.excerpt(Some(string.text(heap)))),
            Unpacked::Symbol(symbol) => {
                let description = self.excerpt(symbol.description.map(|text| text.text(heap)));
                match symbol.kind {
                    crate::heap::SymbolKind::Private => description,
                    _ => format!("Symbol({description})"),
                }
            }
            Unpacked::Object(object) if object.class() == Class::Array => "[object Array]".into(),
            Unpacked::Object(object) if object.is_callable() => {
                format!("function {}", self.name_of(object).unwrap_or_else(|| "(anonymous)".into()))
            }
            Unpacked::Object(object) => {
                let constructor = object.read_data(heap, heap.static_key(name!("constructor")));
                let name =
                    constructor.and_then(Value::as_object).and_then(|class| self.name_of(class));
                format!("#<{}>", name.as_deref().unwrap_or("Object"))
            }
            _ => heap.primitive_to_string(value).map_or_else(|| "a very large BigInt".into(), text),
        }
    }

    pub(super) fn excerpt(&self, text: Option<crate::base::text::Text<'_>>) -> String {
        match text {
            Some(text) if text.len() > MAX_QUOTED_LENGTH => {
                format!("{}...", text.slice(0..MAX_QUOTED_LENGTH))
            }
            _ => text.map(|text| text.to_string()).unwrap_or_default(),
        }
    }

    /// A function's `name`, if it is plain data and not empty.
    pub fn name_of<'a>(&'a self, function: ObjectRef<'a>) -> Option<String> {
        let name =
            function.read_data(self.heap(), self.heap().static_key(name!("name")))?.as_string()?;
        (!name.is_empty()).then(|| self.excerpt(Some(name.text(self.heap()))))
    }
}
