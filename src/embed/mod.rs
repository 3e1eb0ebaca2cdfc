//! The public API. It owns its roots and checks every use of them, so it has no `unsafe`.

#![deny(unsafe_code)]

mod alarm;
mod async_context;
mod builder;
mod bytes;
mod callback;
mod class;
mod collections;
mod context;
mod convert;
mod descriptor;
mod entry;
mod error;
mod event_loop;
mod exception;
mod function;
#[cfg(feature = "host")]
mod host;
mod instance;
mod interrupt;
mod iterator;
mod ledger;
mod loaders;
mod loan;
mod method;
mod modules;
mod object;
mod promise;
mod reader;
mod reclaim;
mod repeats;
#[cfg(feature = "host")]
mod repl;
mod saved;
mod script;
#[cfg(feature = "serde")]
mod serde;
mod symbol;
mod tasks;
#[cfg(feature = "host")]
pub mod tools;
mod value;
mod weak;

#[cfg(feature = "serde")]
pub use self::serde::Serde;
#[cfg(feature = "host")]
pub use crate::host::LogLevel;
pub use async_context::AsyncContext;
pub use builder::Builder;
pub use bytes::Bytes;
pub use callback::{Callback, Parameter, Rest, This};
pub use class::{Class, Constructed};
pub use collections::Map;
pub use context::Context;
pub use convert::{FromJs, IntoJs};
pub use descriptor::Descriptor;
pub use error::{Error, ErrorKind, Position, Result};
pub use function::{Arguments, Function};
#[cfg(feature = "host")]
pub use host::Program;
pub use instance::Instance;
pub use interrupt::InterruptHandle;
pub use iterator::{Iter, Iterable};
pub use method::{AsyncMethod, Method};
pub use modules::{FileLoader, MemoryLoader, Module, ModuleLoader};
pub use object::Object;
pub use promise::{Promise, Resolver};
pub use reclaim::Tracer;
#[cfg(feature = "host")]
pub use repl::Repl;
pub use script::{CompiledModule, Script, SharedLoader};
pub use symbol::Symbol;
pub use value::{Type, Value};
pub use weak::WeakHandle;

/// The runtime's context, which a [`Context`] wraps.
type Engine = crate::runtime::Context;
