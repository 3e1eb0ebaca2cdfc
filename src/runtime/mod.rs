//! The context, handles and the language's operations.
//!
//! This is the *outside* layer. With `&Context` a function can allocate and can look inside the
//! heap, but nothing else happens meanwhile. With `&mut Context` it may run scripts and collect, so
//! any object may have changed once it returns, and only handles survive it.

mod array_iterator;
mod async_context;
mod bigint;
mod call;
mod context;
mod convert;
mod coroutine;
mod define;
mod descriptor;
mod dispose;
mod driver;
mod error;
mod error_object;
mod handle;
mod intrinsic;
mod iterate;
mod jobs;
mod key;
mod limits;
mod list;
mod module;
mod object;
mod operations;
mod perform;
mod policy;
mod pressure;
mod promise;
mod proxy;
mod regexp;
mod scope;
mod script;
mod script_cache;
mod shared_limit;
mod trace;
mod values;
mod watch;

pub use array_iterator::{ArrayIterator, IterationKind};
pub use call::{Args, NativeFn, StepFn};
pub use context::{Context, Settings};
pub use convert::{Hint, MAX_SAFE_INTEGER, Numeric};
pub use coroutine::IteratorMethod;
pub use descriptor::Descriptor;
pub use driver::Resumed;
pub use error::{Result, Throw};
pub use error_object::ErrorData;
pub use handle::{Handle, JsBigInt, JsString, Local, Object, Symbol};
pub use intrinsic::*;
pub use iterate::IteratorRecord;
pub use jobs::{Continuation, Outcome, Progress};
pub use key::{Key, ToKey};
pub use limits::{Aftermath, Interrupt, Stop};
pub use list::List;
pub use module::{
    ImportRequest, ImportSite, ModuleLoader, ModuleRecord, ModuleSource, SyntheticBody,
};
pub use perform::loosely_equal;
pub use pressure::MemoryPressure;
pub use promise::{Capability, PROMISE_SPECIES, PROMISE_THEN, Promise};
pub use regexp::{Pattern, RegExp};
pub use scope::{Escape, Variable};
pub use shared_limit::Share;
pub use trace::{CallSite, OriginalPlace, PlaceMapper, StackFrame};
pub use watch::{Collections, Observation, Observer, Sampler};

pub use crate::bytecode::{ErrorKind, ResumeMode};
pub use crate::heap::{Attributes, Core, Identity, Integrity, Leaf, State, Stress, WellKnown};
pub use crate::name;
pub use crate::vm::TierMode;
pub use script_cache::Origin;
