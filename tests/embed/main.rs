//! The embedding API, as a host uses it.

mod classes;
mod collection;
mod errors;
#[cfg(feature = "host")]
mod event_loop;
mod functions;
mod futures;
#[cfg(feature = "host")]
mod host;
mod limits;
mod memory;
mod modules;
#[cfg(feature = "host")]
mod packages;
mod policy;
mod reflection;
mod saved;
#[cfg(feature = "serde")]
mod serde_data;
mod values;

use joke::{Context, Error, FromJs};

/// Collects at every safepoint, so that a value that the API forgets to root shows at once.
fn strict_context() -> Context {
    Context::builder().collect_at_every_safepoint(true).build()
}

#[track_caller]
fn failure<T: FromJs>(cx: &mut Context, source: &str) -> Error {
    cx.eval::<T>(source).err().unwrap_or_else(|| panic!("{source} succeeded"))
}

/// What a script sees when it catches the exception of `source`.
#[track_caller]
fn caught(cx: &mut Context, source: &str) -> String {
    cx.eval(&format!("try {{ {source}; 'nothing' }} catch (error) {{ String(error) }}")).unwrap()
}
