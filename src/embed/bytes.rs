//! Bytes that Rust and scripts share without a copy.

use super::convert::from_js;
use super::exception::Attempt;
use super::value::narrows;
use super::{Context, Engine, Error, Object, Result, ledger};
use crate::builtins::binary::{self, TypedArray};
use crate::heap;
use crate::runtime::Local;

/// A handle to an `ArrayBuffer`, a typed array or a `DataView`, for the bytes that it covers.
///
/// ```
/// let mut cx = joke::Context::new();
/// let pixels = joke::Bytes::new(&mut cx, vec![1, 2, 3])?;
/// cx.set_global("pixels", &pixels)?;
/// cx.eval::<()>("pixels.reverse()")?;
/// assert_eq!(pixels.read(&mut cx, |bytes| bytes[0])?, 3);
/// # Ok::<(), joke::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Bytes(Object);

narrows!(Bytes => Object);

from_js! {
    [] Bytes => |value, reader| match value.as_object() {
        Some(object) if binary::bytes_of(reader.engine, object).is_some() => {
            Ok(Bytes(Object::of(reader.engine, object)))
        }
        _ => Err(reader.mismatch("an ArrayBuffer or a view of one", value)),
    };
}

impl Bytes {
    /// A `Uint8Array` that takes over the vector's memory.
    pub fn new(cx: &mut Context, bytes: Vec<u8>) -> Result<Self> {
        cx.enter(|engine| {
            engine.reserve(bytes.capacity())?;
            let array = Local::from(TypedArray::adopt(engine, bytes)?);
            Ok(Self(Object(super::Value::new(engine, array))))
        })
    }

    /// Lends the bytes to `reader`. Only those of a `SharedArrayBuffer` are copied.
    ///
    /// The closure is `Send` so that it cannot hold a handle, and so cannot run a script.
    pub fn read<T>(&self, cx: &mut Context, reader: impl FnOnce(&[u8]) -> T + Send) -> Result<T> {
        cx.enter(|engine| Ok(self.bytes(engine)?.read(reader)))
    }

    /// Lends the bytes to `writer`, as [`read`](Self::read) does.
    pub fn modify<T>(
        &self,
        cx: &mut Context,
        writer: impl FnOnce(&mut [u8]) -> T + Send,
    ) -> Result<T> {
        cx.enter(|engine| Ok(self.bytes(engine)?.modify(writer)))
    }

    /// A copy of the bytes.
    pub fn to_vec(&self, cx: &mut Context) -> Result<Vec<u8>> {
        cx.enter(|engine| Ok(self.bytes(engine)?.to_vec()))
            .inspect(|copy| ledger::note_copy(copy.len()))
    }

    fn bytes<'a>(&self, engine: &'a Engine) -> Attempt<heap::Bytes<'a>> {
        binary::bytes_of(engine, self.local(engine)?)
            .ok_or_else(|| Error::conversion("the buffer is detached or has shrunk").into())
    }
}
