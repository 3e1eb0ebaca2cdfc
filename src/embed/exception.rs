//! Exceptions on their way to Rust as errors, and errors and panics on their way to a script.

use super::error::{Details, Error, ErrorKind, Position, Step};
use super::{Engine, ledger};
use crate::heap::{Persistent, StaticName, SymbolKind};
use crate::runtime::{
    self, Attributes, ErrorData, ImportSite, Local, State, Stop, Throw, ToKey, name,
};
use std::any::Any;
use std::cell::{OnceCell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Weak};

/// Either form of error. Each becomes the other only if it has to cross the boundary.
#[derive(Debug)]
pub enum Failure {
    Thrown(Throw),
    Error(Error),
}

pub type Attempt<T> = Result<T, Failure>;

impl From<Throw> for Failure {
    #[inline]
    fn from(thrown: Throw) -> Self {
        Self::Thrown(thrown)
    }
}

impl From<Error> for Failure {
    #[inline]
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

/// The values behind errors. An [`Error`] is `Send`, so it cannot hold its own.
#[derive(Default)]
pub(super) struct Exceptions {
    thrown: RefCell<Vec<(Weak<Details>, Persistent)>>,
    /// The message of the panic that the script is being stopped for.
    panic: RefCell<Option<String>>,
    /// The private name under which an exception keeps its [`Origin`].
    origin_name: OnceCell<Persistent>,
}

/// The Rust error that an exception was made from.
struct Origin(Guarded<Arc<dyn std::error::Error + Send + Sync>>);

impl State for Origin {
    const NAME: &'static str = "Origin";
}

fn origin_name(engine: &Engine) -> runtime::Symbol {
    let exceptions = engine.extension::<Exceptions>();
    let make = || engine.persist(engine.new_symbol(None, SymbolKind::Private));
    engine.persisted(exceptions.origin_name.get_or_init(make)).as_symbol().expect("it is a symbol")
}

/// A chain of causes may be endless.
const MOST_CAUSES: usize = 16;

impl Exceptions {
    fn remember(&self, error: &Error, exception: Persistent) {
        let mut thrown = self.thrown.borrow_mut();
        if thrown.len() == thrown.capacity() {
            thrown.retain(|(error, _)| error.strong_count() > 0);
            // Leaves as many errors before the next pass as this one has kept.
            let kept = thrown.len();
            thrown.reserve(kept);
        }
        thrown.push((Arc::downgrade(&error.0), exception));
    }

    /// Lets go of the latest exceptions, as far as their errors have been dropped.
    #[inline]
    pub fn release_unused(&self) {
        let mut thrown = self.thrown.borrow_mut();
        while thrown.pop_if(|(error, _)| error.strong_count() == 0).is_some() {}
    }

    pub fn forget_panic(&self) {
        self.panic.take();
    }
}

impl Failure {
    #[cold]
    pub(super) fn within(self, step: Step) -> Self {
        match self {
            Self::Error(error) => Self::Error(error.within(step)),
            thrown => thrown,
        }
    }

    #[cold]
    pub(super) fn into_error(self, engine: &Engine) -> Error {
        match (engine.stopped(), self) {
            (Some(stop), _) => Error::of_stop(engine, stop),
            (None, Self::Thrown(thrown)) => Error::of_value(engine, engine.take_exception(thrown)),
            (None, Self::Error(error)) => error,
        }
    }

    #[cold]
    pub(super) fn into_throw(self, engine: &Engine) -> Throw {
        match self {
            Self::Thrown(thrown) => thrown,
            Self::Error(error) => engine.throw(error.to_exception(engine)),
        }
    }
}

impl Error {
    /// Describes a thrown value without running a script.
    pub(super) fn of_value(engine: &Engine, exception: Local) -> Self {
        Self::with_causes(engine, exception, MOST_CAUSES)
    }

    fn with_causes(engine: &Engine, exception: Local, most_causes: usize) -> Self {
        let text = |key: &'static StaticName| {
            let (heap, object) = (engine.heap(), exception.inside(engine).as_object()?);
            Some(object.read_data(heap, heap.static_key(key))?.as_string()?.text(heap).to_string())
        };
        let message = text(name!("message"))
            .or_else(|| exception.as_string().map(|string| string.to_utf8(engine)))
            .unwrap_or_else(|| engine.describe(exception));
        let name = text(name!("name")).unwrap_or_default();
        let mut details = Details::new(ErrorKind::Exception, &name, message);
        if let Some(object) = exception.inside(engine).as_object().filter(|it| !it.is_proxy()) {
            let heap = engine.heap();
            let origin = object.get_own(heap, ToKey::inside(origin_name(engine), engine));
            let origin = origin.and_then(|it| it.value.as_object()?.state::<Origin>());
            details.source = origin.map(|origin| origin.0.get().clone()).or_else(|| {
                let cause = engine.root(object.read_data(heap, heap.static_key(name!("cause")))?);
                let is_new = !cause.is_nullish() && !cause.strict_equals(engine, exception);
                let most_causes = most_causes.checked_sub(1).filter(|_| is_new)?;
                Some(Arc::new(Self::with_causes(engine, cause, most_causes)))
            });
        }
        details.attach(engine, exception)
    }

    /// The exception stays pending, for the stop has yet to unwind any script further out.
    fn of_stop(engine: &Engine, stop: Stop) -> Self {
        let kind = match stop {
            Stop::Interrupted => ErrorKind::Interrupted,
            Stop::OutOfTime => ErrorKind::OutOfTime,
            Stop::OutOfFuel => ErrorKind::OutOfFuel,
            Stop::OutOfMemory => ErrorKind::OutOfMemory,
            Stop::Exit(status) => ErrorKind::Exit(status),
        };
        let details = match engine.extension::<Exceptions>().panic.borrow().as_ref() {
            Some(message) => Details::new(ErrorKind::Panic, "", message),
            None => Details::new(kind, "", stop.to_string()),
        };
        details.attach(engine, engine.root(engine.heap().exception.get()))
    }

    /// The value that this error stands for, if it came from this context.
    pub(super) fn original(&self, engine: &Engine) -> Option<Local> {
        let exceptions = engine.extension::<Exceptions>();
        let thrown = exceptions.thrown.borrow();
        let (_, root) = thrown.iter().rfind(|(error, _)| error.as_ptr() == Arc::as_ptr(&self.0))?;
        Some(engine.persisted(root))
    }

    pub(super) fn to_exception(&self, engine: &Engine) -> Local {
        // Only what a script threw or a compiler found has a value, which spares the rest a search.
        let has_value = matches!(self.kind(), ErrorKind::Exception | ErrorKind::Syntax);
        has_value.then(|| self.original(engine)).flatten().unwrap_or_else(|| {
            let kind = match self.name() {
                "RangeError" => runtime::ErrorKind::RangeError,
                "ReferenceError" => runtime::ErrorKind::ReferenceError,
                "SyntaxError" => runtime::ErrorKind::SyntaxError,
                "TypeError" => runtime::ErrorKind::TypeError,
                _ => runtime::ErrorKind::Error,
            };
            let exception = engine.new_error(kind, self.message_with_path());
            if let Some(source) = &self.0.source {
                let origin = engine.new_stateful(None, Origin(Guarded::new(source.clone())), []);
                exception.put(engine, origin_name(engine), origin, Attributes::empty());
            }
            exception.into()
        })
    }
}

impl Details {
    /// Adds what the exception knows of its place, and keeps it for as long as the error lasts.
    pub(super) fn attach(mut self, engine: &Engine, exception: Local) -> Error {
        if let Some(object) = exception.as_stateful::<ErrorData>(engine) {
            let frames = object.state::<ErrorData>(engine).frames.borrow();
            let sites = object.call_sites(engine);
            self.stack = sites.iter().map(ToString::to_string).collect();
            self.position =
                frames.first().map(|frame| Position::of(&frame.function.source, frame.location()));
        }
        if let Some((source, location)) = engine.syntax_error_place(exception) {
            self.kind = ErrorKind::Syntax;
            self.position = Some(Position::of(&source, location));
        }
        if self.position.is_none()
            && let Some(ImportSite(source, location)) = engine.failed_import(exception)
        {
            self.position = Some(Position::of(&source, location));
        }
        let error = self.into_error();
        engine.extension::<Exceptions>().remember(&error, engine.persist(exception));
        error
    }
}

/// Runs the host's code on a script's behalf. An error is thrown, and a panic stops the script,
/// because it must never unwind through the VM.
#[inline]
pub(super) fn guard<T>(
    engine: &mut Engine,
    body: impl FnOnce(&mut Engine) -> Attempt<T>,
) -> runtime::Result<T> {
    let run = || {
        let attempt = body(engine);
        ledger::settle(engine);
        attempt
    };
    let caught = ledger::counting_afresh(|| catch_unwind(AssertUnwindSafe(run)));
    conclude(engine, caught)
}

/// [`guard`] for code of the host's that is given no context.
pub(super) fn guard_plain<T>(engine: &Engine, body: impl FnOnce() -> T) -> runtime::Result<T> {
    conclude(engine, catch_unwind(AssertUnwindSafe(body)).map(Ok))
}

#[inline]
fn conclude<T>(engine: &Engine, caught: std::thread::Result<Attempt<T>>) -> runtime::Result<T> {
    match caught {
        // The host may have ignored the error of a call that was stopped.
        Ok(attempt) => match engine.stopped() {
            Some(stop) => Err(engine.stop(stop)),
            None => attempt.map_err(|failure| failure.into_throw(engine)),
        },
        Err(payload) => Err(stop_for_panic(engine, &*payload)),
    }
}

#[cold]
fn stop_for_panic(engine: &Engine, payload: &(dyn Any + Send)) -> Throw {
    // Unwrapping the error of a stopped call is a consequence, and must not hide the cause.
    if engine.stopped().is_none() {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| payload.downcast_ref::<&str>().copied());
        let message = format!("a Rust function panicked: {}", text.unwrap_or("no message"));
        engine.extension::<Exceptions>().panic.replace(Some(message));
    }
    engine.stop(Stop::Interrupted)
}

/// Something of the host's that the engine may drop at any time, even in the midst of a collection.
pub(super) struct Guarded<T>(Option<T>);

impl<T> Guarded<T> {
    pub fn new(value: T) -> Self {
        Self(Some(value))
    }

    #[inline]
    pub fn get(&self) -> &T {
        self.0.as_ref().expect("only dropping takes the value")
    }
}

impl<T> Drop for Guarded<T> {
    fn drop(&mut self) {
        // The panic hook has reported it, and there is no caller to tell.
        let _ = catch_unwind(AssertUnwindSafe(|| drop(self.0.take())));
    }
}
