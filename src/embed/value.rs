//! Owned handles to values of any type.

use super::exception::Attempt;
use super::reader::Reader;
use super::{Context, Engine, Error, FromJs, IntoJs, Result};
use crate::heap::{Persistent, Unpacked};
use crate::runtime::Local;
use std::fmt;
use std::rc::Rc;

/// Any JavaScript value, which stays alive for as long as this or a clone of it does.
///
/// Numbers, booleans, `null` and `undefined` suit any context. Using anything else with a context
/// other than its own is an error, also once its own has been dropped.
#[derive(Clone)]
pub struct Value(Holding);

#[derive(Clone)]
enum Holding {
    /// A handle that holds its value as it is, and so needs no scope.
    Immediate(Local, Type),
    Rooted(Rc<Persistent>, Type),
}

/// The type of a [`Value`]: what `typeof` tells apart, and `null`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// `undefined`
    Undefined,
    /// `null`
    Null,
    /// `true` or `false`
    Boolean,
    /// A number.
    Number,
    /// A BigInt.
    BigInt,
    /// A string.
    String,
    /// A symbol.
    Symbol,
    /// An object that cannot be called.
    Object,
    /// An object that can be called.
    Function,
}

impl Value {
    /// `undefined`
    pub const UNDEFINED: Self = Self(Holding::Immediate(Local::UNDEFINED, Type::Undefined));
    /// `null`
    pub const NULL: Self = Self(Holding::Immediate(Local::NULL, Type::Null));

    pub(super) fn new(engine: &Engine, local: Local) -> Self {
        let rooted = |kind| Holding::Rooted(Rc::new(engine.persist(local)), kind);
        Self(match local.inside(engine).unpack() {
            Unpacked::Undefined => Holding::Immediate(local, Type::Undefined),
            Unpacked::Null => Holding::Immediate(local, Type::Null),
            Unpacked::Boolean(_) => Holding::Immediate(local, Type::Boolean),
            Unpacked::Number(_) => Holding::Immediate(local, Type::Number),
            Unpacked::BigInt(_) => rooted(Type::BigInt),
            Unpacked::String(_) => rooted(Type::String),
            Unpacked::Symbol(_) => rooted(Type::Symbol),
            Unpacked::Object(object) if object.is_callable() => rooted(Type::Function),
            Unpacked::Object(_) => rooted(Type::Object),
        })
    }

    #[inline]
    pub(super) fn local(&self, engine: &Engine) -> Attempt<Local> {
        match &self.0 {
            Holding::Immediate(local, _) => Ok(*local),
            Holding::Rooted(root, _) => match engine.root(engine.heap().persisted(root)) {
                Some(local) if !local.is_undefined() => Ok(local),
                Some(_) => {
                    Err(Error::misuse("the handle was freed with the instance that reported it")
                        .into())
                }
                None => Err(Error::misuse("the handle belongs to another context").into()),
            },
        }
    }

    pub(super) fn root(&self) -> Option<&Rc<Persistent>> {
        let Holding::Rooted(root, _) = &self.0 else { return None };
        Some(root)
    }

    /// Converts a Rust value.
    pub fn from_rust(cx: &mut Context, value: impl IntoJs) -> Result<Self> {
        cx.enter(|engine| value.into_local(engine).map(|local| Self::new(engine, local)))
    }

    /// Converts to a Rust type, or to a narrower handle such as a [`Function`](crate::Function).
    pub fn to<T: FromJs>(&self, cx: &mut Context) -> Result<T> {
        cx.enter(|engine| {
            let local = self.local(engine)?;
            Reader::new(engine).read(local)
        })
    }

    /// The text that `` `${value}` `` gives, which may run the value's `toString`.
    pub fn to_text(&self, cx: &mut Context) -> Result<String> {
        cx.enter(|engine| Ok(self.local(engine)?.to_string(engine)?.to_utf8(engine)))
    }

    /// `this === other`
    pub fn strict_equals(&self, cx: &mut Context, other: &Self) -> Result<bool> {
        cx.enter(|engine| Ok(self.local(engine)?.strict_equals(engine, other.local(engine)?)))
    }

    /// The value's type.
    pub fn type_of(&self) -> Type {
        let (Holding::Immediate(_, kind) | Holding::Rooted(_, kind)) = self.0;
        kind
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Holding::Immediate(local, _) = self.0 {
            if let Some(number) = local.as_number() {
                return number.fmt(formatter);
            } else if let Some(truth) = local.as_boolean() {
                return truth.fmt(formatter);
            }
        }
        self.type_of().fmt(formatter)
    }
}

/// Lets a handle that wraps a more general one stand for it, and be passed to scripts.
macro_rules! narrows {
    ($handle:ident $(<$parameter:ident>)? => $general:ty) => {
        impl$(<$parameter>)? std::ops::Deref for $handle$(<$parameter>)? {
            type Target = $general;

            fn deref(&self) -> &$general {
                &self.0
            }
        }

        impl$(<$parameter>)? From<$handle$(<$parameter>)?> for $crate::Value {
            fn from(handle: $handle$(<$parameter>)?) -> Self {
                handle.0.into()
            }
        }

        $crate::embed::convert::into_js! {
            [$($parameter)?] $handle$(<$parameter>)? => |handle, engine| handle.local(engine);
            [$($parameter)?] &$handle$(<$parameter>)? => |handle, engine| handle.local(engine);
        }
    };
}
pub(super) use narrows;
