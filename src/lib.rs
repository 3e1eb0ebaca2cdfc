//! A fast, safe and readable JavaScript engine.
//!
//! ```
//! let mut cx = joke::Context::builder().memory_limit(64 << 20).build();
//! cx.set_global("sides", vec![3.0, 4.0])?;
//! cx.define_function("hypot", |x: f64, y: f64| x.hypot(y))?;
//! assert_eq!(cx.eval::<f64>("hypot(...sides)")?, 5.0);
//! # Ok::<(), joke::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Run code | [`Context`], [`Script`], [`ModuleLoader`] |
//! | Limit or stop it | [`Builder`], [`InterruptHandle`] |
//! | Pass data | [`IntoJs`], [`FromJs`], `Serde`, [`Bytes`] |
//! | Hold on to values | [`Value`], [`Object`], [`Function`], [`Promise`], [`WeakHandle`] |
//! | Offer Rust to scripts | [`Callback`], [`Class`], [`Context::define_async_function`] |
//! | Run asynchronously | [`Context::run_event_loop_async`], [`Promise::wait_async`], [`AsyncContext`] |
//! | Handle failure | [`Error`] |
//!
//! The default features build the `joke` command. A library should turn them off, and choose from
//! `serde`, `jit`, `host`, `inspector`, `intl` and `temporal`. The guide is `docs/embedding.md`.

// The engine has parts that only the tests, or only some features, use.
#![cfg_attr(not(feature = "internals"), allow(dead_code, unused_imports))]

mod base;
mod builtins;
mod bytecode;
mod compiler;
#[deny(missing_docs)]
mod embed;
mod heap;
#[cfg(feature = "host")]
// Without a system beneath it, what serves only files and processes is left unused.
#[cfg_attr(target_family = "wasm", allow(dead_code, unused_imports, unused_variables))]
mod host;
#[cfg(feature = "host")]
mod inspect;
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;
#[cfg(not(feature = "internals"))]
mod internals;
#[cfg(native_tier)]
mod machine_code;
#[cfg(native_tier)]
mod native;
mod regexp;
mod runtime;
mod vm;

pub use embed::*;

#[cfg(all(doctest, feature = "serde"))]
#[doc = include_str!("../docs/embedding.md")]
struct Guide;
