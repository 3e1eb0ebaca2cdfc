//! Where a source came from: the `eval` that made it, and what its `//# name=value` comments say.

use super::source::is_line_terminator;
use super::{Function, Name, Source};
use std::fmt;
use std::sync::Arc;

/// Evaluated code may evaluate more without end, so only so many of its makers are remembered.
const MAX_CALLERS: usize = 16;

/// The call of `eval` or `Function` that made a source.
#[derive(Clone, Debug)]
pub struct EvalOrigin {
    /// The function that made the call. If it was evaluated too, then its maker, and so on.
    callers: Vec<Name>,
    /// The source of the last of those, and the offset of its call.
    source: Arc<Source>,
    offset: u32,
}

impl EvalOrigin {
    pub fn new(caller: &Function, offset: u32) -> Self {
        let outermost = || Self { callers: Vec::new(), source: caller.source.clone(), offset };
        let mut origin = caller.source.origin.clone().unwrap_or_else(outermost);
        if origin.callers.len() == MAX_CALLERS {
            origin.callers.remove(0);
        }
        origin.callers.insert(0, caller.name.clone());
        origin
    }

    /// The name of the file that it all began in.
    pub fn file(&self) -> &str {
        &self.source.name
    }
}

impl PartialEq for EvalOrigin {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.source, &other.source)
            && (self.offset, &self.callers) == (other.offset, &other.callers)
    }
}

impl std::hash::Hash for EvalOrigin {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (Arc::as_ptr(&self.source), self.offset).hash(state);
    }
}

/// `eval at outer (main.js:1:2)`
impl fmt::Display for EvalOrigin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for name in &self.callers {
            match name.is_empty() {
                true => formatter.write_str("eval at <anonymous> (")?,
                false => write!(formatter, "eval at {name} (")?,
            }
        }
        let position = self.source.line_column(self.offset);
        let (name, brackets) = (self.source.shown_name(), ")".repeat(self.callers.len()));
        write!(formatter, "{name}:{}:{}{brackets}", position.line, position.column)
    }
}

impl Source {
    /// Marks this as evaluated code. It takes its maker's name, which tells `import()` where to start.
    pub fn made_by(mut self, origin: Option<EvalOrigin>) -> Self {
        self.name = origin.as_ref().map_or("<anonymous>", EvalOrigin::file).to_owned();
        self.origin = origin;
        self
    }

    /// What stack traces and reports call it.
    pub fn shown_name(&self) -> &str {
        self.url().unwrap_or(if self.origin.is_some() { "<anonymous>" } else { &self.name })
    }

    /// The name that the text gives itself with `//# sourceURL=name`.
    pub fn url(&self) -> Option<&str> {
        self.url.get_or_init(|| self.annotation("sourceURL").map(String::from)).as_deref()
    }

    /// The value of the last comment of the form `//# name=value`. One that has a quote after it on its
    /// line is taken to be in a string.
    pub fn annotation(&self, name: &str) -> Option<&str> {
        let (text, opening) = (&*self.text, format!(" {name}="));
        // Most sources have none, which a search finds out many times faster going forward.
        memchr::memmem::find(text.as_bytes(), opening.as_bytes())?;
        let mut end = text.len();
        // Only the last on a line can count, and so no line is read twice.
        while let Some(start) = memchr::memmem::rfind(&text.as_bytes()[..end], opening.as_bytes()) {
            let value = text[start + opening.len()..].split(is_line_terminator).next()?.trim();
            let is_comment = text[..start].ends_with("//#") || text[..start].ends_with("//@");
            let is_stray = |it: char| it.is_whitespace() || matches!(it, '"' | '\'' | '`');
            if is_comment && !value.is_empty() && !value.contains(is_stray) {
                return Some(value);
            }
            end = memchr::memrchr(b'\n', &text.as_bytes()[..start])?;
        }
        None
    }
}
