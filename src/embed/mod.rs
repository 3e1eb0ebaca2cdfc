//! The public API. It owns its roots and checks every use of them, so it has no `unsafe`.

#![deny(unsafe_code)]

mod builder;
mod bytes;
mod callback;
mod class;
mod context;
mod convert;
mod entry;
mod error;
mod exception;
mod function;
#[cfg(feature = "host")]
mod host;
#[cfg(feature = "host")]
mod inspect;
mod interrupt;
mod modules;
mod object;
mod promise;
#[cfg(feature = "host")]
mod repl;
mod script;
#[cfg(feature = "serde")]
mod serde;
mod tasks;
mod value;

#[cfg(feature = "serde")]
pub use self::serde::Serde;
pub use builder::Builder;
pub use bytes::Bytes;
pub use callback::{Callback, Parameter, Rest, This};
pub use class::{Class, Constructed, Instance, Method};
pub use context::Context;
pub use convert::{FromJs, IntoJs};
pub use error::{Error, ErrorKind, Position, Result};
pub use function::{Arguments, Function};
#[cfg(feature = "host")]
pub use host::Program;
#[cfg(feature = "host")]
pub use inspect::{DumpFormat, Dumps, Profile, Statistics};
pub use interrupt::InterruptHandle;
pub use modules::{FileLoader, MemoryLoader, Module, ModuleLoader};
pub use object::Object;
pub use promise::Promise;
#[cfg(feature = "host")]
pub use repl::Repl;
pub use script::Script;
pub use value::{Type, Value};

/// The runtime's context, which a [`Context`] wraps.
type Engine = crate::runtime::Context;
