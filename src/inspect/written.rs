//! Showing TypeScript as it was written, although what runs has its types blanked.

use crate::bytecode::Source;
use crate::runtime::Context;
use std::sync::Arc;

/// The source to show, in which every position means what it does in this one. So a line for which
/// code was generated, as an `enum`'s is, shows that code.
pub fn as_written(cx: &Context, source: &Arc<Source>) -> Arc<Source> {
    let Some(typescript) = cx.typescript_of(&source.text) else { return source.clone() };
    let mut written_lines = typescript.split_inclusive('\n');
    let lines = source.text.split_inclusive('\n').map(|running| {
        written_lines.next().filter(|written| written.len() == running.len()).unwrap_or(running)
    });
    Arc::new(Source::new(&source.name, lines.collect::<String>()))
}
