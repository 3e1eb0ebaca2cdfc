//! Handles to symbols.

use super::convert::from_js;
use super::value::narrows;
use super::{Context, Error, Result, Value};
use crate::builtins::symbol;
use crate::heap::SymbolKind;

/// A handle to a symbol, which can be the key of a property.
///
/// ```
/// let mut cx = joke::Context::new();
/// let (list, tag) = (joke::Object::new(&mut cx)?, joke::Symbol::well_known(&mut cx, "toStringTag")?);
/// list.set(&mut cx, &tag, "List")?;
/// assert_eq!(list.to_text(&mut cx)?, "[object List]");
/// # Ok::<(), joke::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Symbol(Value);

narrows!(Symbol => Value);

from_js! {
    [] Symbol => |value, reader| match value.as_symbol() {
        Some(_) => Ok(Symbol(Value::new(reader.engine, value))),
        None => Err(reader.mismatch("a symbol", value)),
    };
}

impl Symbol {
    /// `Symbol(description)`
    pub fn new(cx: &mut Context, description: &str) -> Result<Self> {
        cx.enter(|engine| {
            let symbol =
                engine.new_symbol(Some(engine.new_string(description)?), SymbolKind::Unique);
            Ok(Self(Value::new(engine, symbol.into())))
        })
    }

    /// `Symbol.for(key)`
    pub fn registered(cx: &mut Context, key: &str) -> Result<Self> {
        cx.enter(|engine| {
            let symbol = engine.heap().registered_symbol(engine.new_string(key)?.inside(engine));
            Ok(Self(Value::new(engine, engine.root(symbol).into())))
        })
    }

    /// One of the language's own symbols: `"iterator"` gives `Symbol.iterator`.
    pub fn well_known(cx: &mut Context, name: &str) -> Result<Self> {
        cx.enter(|engine| {
            // No script can change these properties.
            let symbol = engine.intrinsic(&symbol::CONSTRUCTOR).get(engine, name)?.as_symbol();
            let symbol =
                symbol.ok_or_else(|| Error::misuse(&format!("there is no Symbol.{name}")))?;
            Ok(Self(Value::new(engine, symbol.into())))
        })
    }

    /// The text that the symbol was made with, if any.
    pub fn description(&self, cx: &mut Context) -> Result<Option<String>> {
        cx.enter(|engine| {
            let symbol =
                self.local(engine)?.as_symbol().expect("the handle was made from a symbol");
            Ok(engine.root(symbol.inside(engine).description).map(|text| text.to_utf8(engine)))
        })
    }
}
