//! Stack traces, as V8 writes them: <https://v8.dev/docs/stack-trace-api>
//!
//! Making an error only copies what is on the stack. Names are worked out when someone asks.

mod awaiting;
mod capture;
mod naming;
mod objects;

pub(super) use capture::{BuiltinCall, Capture};

use super::Context;
use crate::bytecode::{Function, LineColumn, Location, Source};
use crate::heap::{Claim, Code};
use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

/// A place in a script that was running, or awaiting, when an error was made.
#[derive(Clone)]
pub struct StackFrame {
    pub function: Arc<Function>,
    /// The instruction that was running.
    pub offset: u32,
    pub is_construction: bool,
    /// It is not running, but awaits the frames before it.
    pub is_async: bool,
    /// An error can be all that keeps the function.
    _claim: Rc<Claim>,
}

impl StackFrame {
    fn new(code: Code<'_>, offset: u32, is_construction: bool, is_async: bool) -> Self {
        let (function, _claim) = (code.function.clone(), code.claim.clone());
        Self { function, offset, is_construction, is_async, _claim }
    }

    pub fn location(&self) -> Location {
        self.function.locations.at(self.offset)
    }

    pub fn position(&self) -> LineColumn {
        self.function.source.shown_position(self.location().point)
    }
}

/// Without what only its receiver could tell.
impl fmt::Display for StackFrame {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        CallSite::of_frame(self.clone()).fmt(formatter)
    }
}

/// One line of a stack trace.
#[derive(Clone, Default)]
pub struct CallSite {
    /// A builtin has none.
    pub frame: Option<StackFrame>,
    function_name: Option<String>,
    /// The class of `this`, for a call of a method.
    type_name: Option<String>,
    /// The key under which `this` has the function.
    method_name: Option<String>,
    is_construction: bool,
    /// Which of its inputs `Promise.all` or a relative was waiting for.
    promise_index: Option<u32>,
    /// Where a source map says that the frame is.
    original: Option<OriginalPlace>,
}

/// A place in the source that a script was generated from.
#[derive(Clone)]
pub struct OriginalPlace {
    pub file: String,
    pub position: LineColumn,
    /// The name that was written there.
    pub name: Option<String>,
}

pub type PlaceMapper = fn(&Context, &Arc<Source>, LineColumn) -> Option<OriginalPlace>;

#[derive(Default)]
struct Mapper(RefCell<Option<PlaceMapper>>);

impl Context {
    /// The innermost frames of the running scripts, then their async callers: at most `limit`.
    pub fn stack_frames(&self, limit: usize) -> Vec<StackFrame> {
        Capture::of(self, limit, None).frames
    }

    /// Has the text of stack traces give the places that `mapper` finds.
    pub fn set_place_mapper(&self, mapper: Option<PlaceMapper>) {
        self.extension::<Mapper>().0.replace(mapper);
    }

    pub fn original_place(&self, source: &Arc<Source>, offset: u32) -> Option<OriginalPlace> {
        let mapper = (*self.extension::<Mapper>().0.borrow())?;
        mapper(self, source, source.line_column(offset))
    }

    pub(super) fn map_call_sites(&self, sites: &mut [CallSite]) {
        // The name at a call is that of the function in the line above.
        let mut called = None;
        for site in sites.iter_mut().rev() {
            site.original = site.frame.as_ref().and_then(|frame| {
                self.original_place(&frame.function.source, frame.location().point)
            });
            let next = site.original.as_ref().and_then(|place| place.name.clone());
            if let Some(name) = std::mem::replace(&mut called, next)
                && site.original.is_some()
            {
                site.function_name = Some(name);
                site.method_name = None;
            }
        }
    }
}

impl CallSite {
    pub(super) fn of_frame(frame: StackFrame) -> Self {
        Self {
            function_name: naming::written_name(&frame.function),
            is_construction: frame.is_construction,
            frame: Some(frame),
            ..Self::default()
        }
    }

    fn is_async(&self) -> bool {
        self.promise_index.is_some() || self.frame.as_ref().is_some_and(|frame| frame.is_async)
    }

    /// What comes before the place, unless the function is anonymous and called plainly.
    fn title(&self) -> Option<String> {
        let [function, method] = [&self.function_name, &self.method_name].map(Option::as_deref);
        if self.is_construction {
            return Some(format!("new {}", function.unwrap_or("<anonymous>")));
        }
        let Some(class) = self.type_name.as_deref() else { return self.function_name.clone() };
        let Some(function) = function else {
            return Some(format!("{class}.{}", method.unwrap_or("<anonymous>")));
        };
        let mut title = match naming::is_identifier(function) && function != class {
            true => format!("{class}.{function}"),
            false => function.to_owned(),
        };
        let is_told = |method: &&str| {
            function
                .strip_suffix(method)
                .is_some_and(|it| it.is_empty() || it.ends_with(['.', ' ']))
        };
        if let Some(method) = method.filter(|method| !is_told(method)) {
            title += &format!(" [as {method}]");
        }
        Some(title)
    }

    fn place(&self) -> String {
        let spell = |file: &str, LineColumn { line, column }| format!("{file}:{line}:{column}");
        match (&self.original, &self.frame, self.promise_index) {
            (Some(original), ..) => spell(&original.file, original.position),
            (_, Some(frame), _) => {
                let source = &frame.function.source;
                let place = spell(source.shown_name(), frame.position());
                match source.origin.as_ref().filter(|_| source.url().is_none()) {
                    Some(origin) => format!("{origin}, {place}"),
                    None => place,
                }
            }
            (.., Some(index)) => format!("index {index}"),
            _ => "<anonymous>".into(),
        }
    }
}

impl fmt::Display for CallSite {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = if self.is_async() { "async " } else { "" };
        match self.title() {
            Some(title) => write!(formatter, "{prefix}{title} ({})", self.place()),
            None => write!(formatter, "{prefix}{}", self.place()),
        }
    }
}
