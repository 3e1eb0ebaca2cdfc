//! The read–eval–print loop.

use joke::{Context, Error, ErrorKind, Script, Value};
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

const SOURCE_NAME: &str = "REPL";

/// Runs until the input ends, and gives the status to exit with.
pub fn run(cx: &mut Context) -> joke::Result<i32> {
    let mut editor = DefaultEditor::new().map_err(Error::external)?;
    while let Some(source) = read(&mut editor)? {
        match cx.eval_named::<Value>(SOURCE_NAME, &source).and_then(|value| cx.print(&value)) {
            Ok(()) => {}
            Err(error) if matches!(error.kind(), ErrorKind::Exit(_)) => return Err(error),
            Err(error) => cx.print_error(&error),
        }
    }
    cx.run_event_loop()
}

/// Reads lines until they make a whole script, or one that no more lines could mend.
fn read(editor: &mut DefaultEditor) -> joke::Result<Option<String>> {
    let mut source = String::new();
    loop {
        match editor.readline(if source.is_empty() { "> " } else { "... " }) {
            Ok(line) if source.is_empty() && line.trim().is_empty() => continue,
            Ok(line) => source.extend([&line, "\n"]),
            Err(ReadlineError::Interrupted) => source.clear(),
            Err(ReadlineError::Eof) => return Ok(Some(source).filter(|source| !source.is_empty())),
            Err(error) => return Err(Error::external(error)),
        }
        let compiled = Script::compile(SOURCE_NAME, &source);
        if !source.is_empty() && !compiled.is_err_and(|error| error.is_incomplete_input()) {
            editor.add_history_entry(source.trim_end()).map_err(Error::external)?;
            return Ok(Some(source));
        }
    }
}
