//! The line editor: history, completion, colour, and reading on until an input is complete.

use super::commands::{COMMANDS, Command};
use super::highlight::highlight;
use super::reader::{Message, Outbox};
use super::terminal::Interrupter;
use rustyline::completion::{Completer, FilenameCompleter};
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{
    Cmd, CompletionType, ConditionalEventHandler, Config, Event, EventContext, EventHandler,
    KeyEvent, RepeatCount,
};
use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

const HISTORY_SIZE: usize = 1000;
/// How long completion waits for a session that is busy with a timer.
const COMPLETION_PATIENCE: Duration = Duration::from_secs(2);

pub struct Editor {
    lines: rustyline::Editor<Helper, FileHistory>,
    history_file: Option<PathBuf>,
    /// Whether the last Ctrl-C had neither text to drop nor code to stop.
    was_empty: Arc<AtomicBool>,
}

impl Editor {
    pub fn new(outbox: Outbox, interrupter: Interrupter) -> rustyline::Result<Self> {
        let config = Config::builder().max_history_size(HISTORY_SIZE)?;
        let config = config.completion_type(CompletionType::List).build();
        let mut lines = rustyline::Editor::with_config(config)?;
        let has_colours = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        lines.set_helper(Some(Helper { outbox, has_colours }));
        let was_empty = Arc::<AtomicBool>::default();
        let cancel = Cancel { interrupter, was_empty: was_empty.clone() };
        lines.bind_sequence(KeyEvent::ctrl('C'), EventHandler::Conditional(Box::new(cancel)));
        let history_file = history_file();
        if let Some(file) = &history_file {
            // There is none on the first run.
            let _ = lines.load_history(file);
        }
        Ok(Self { lines, history_file, was_empty })
    }

    pub fn read(&mut self) -> Message {
        match self.lines.readline("> ") {
            Ok(input) => {
                let is_new = self.lines.add_history_entry(&input).unwrap_or(false);
                if let Some(file) = self.history_file.as_ref().filter(|_| is_new) {
                    // A home that cannot be written to is no reason to spoil the session.
                    let _ = self.lines.append_history(file);
                }
                Message::Input(input)
            }
            Err(ReadlineError::Interrupted) => {
                Message::Cancelled { was_empty: self.was_empty.load(Ordering::Relaxed) }
            }
            Err(_) => Message::End,
        }
    }
}

/// `JOKE_REPL_HISTORY` names another file, or none if it is empty.
fn history_file() -> Option<PathBuf> {
    match std::env::var_os("JOKE_REPL_HISTORY") {
        Some(path) => (!path.is_empty()).then(|| path.into()),
        None => Some(std::env::home_dir()?.join(".joke_history")),
    }
}

/// At the prompt Ctrl-C is a key and not a signal, yet it must still stop a timer that is running.
struct Cancel {
    interrupter: Interrupter,
    was_empty: Arc<AtomicBool>,
}

impl ConditionalEventHandler for Cancel {
    fn handle(&self, _: &Event, _: RepeatCount, _: bool, editing: &EventContext) -> Option<Cmd> {
        let was_empty = editing.line().is_empty() && !self.interrupter.interrupt();
        self.was_empty.store(was_empty, Ordering::Relaxed);
        Some(Cmd::Interrupt)
    }
}

struct Helper {
    outbox: Outbox,
    has_colours: bool,
}

impl rustyline::Helper for Helper {}

impl rustyline::hint::Hinter for Helper {
    type Hint = String;
}

impl Validator for Helper {
    fn validate(&self, editing: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        Ok(match Command::parse(editing.input()).is_incomplete() {
            true => ValidationResult::Incomplete,
            false => ValidationResult::Valid(None),
        })
    }
}

impl Highlighter for Helper {
    fn highlight<'a>(&self, input: &'a str, _: usize) -> Cow<'a, str> {
        if self.has_colours { highlight(input).into() } else { input.into() }
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        self.has_colours && kind != CmdKind::MoveCursor
    }
}

impl Completer for Helper {
    type Candidate = String;

    fn complete(
        &self,
        input: &str,
        cursor: usize,
        _: &rustyline::Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let before = &input[..cursor];
        if before.starts_with(".load ") || before.starts_with(".save ") {
            let (start, files) = FilenameCompleter::new().complete_path(input, cursor)?;
            return Ok((start, files.into_iter().map(|file| file.replacement).collect()));
        } else if before.strip_prefix('.').is_some_and(|word| word.chars().all(is_name_part)) {
            let names = COMMANDS.iter().map(|(name, ..)| name.to_string());
            return Ok((0, names.filter(|name| name.starts_with(before)).collect()));
        }
        let Some((path, prefix)) = path_before(before) else { return Ok((cursor, Vec::new())) };
        let (reply, answer) = mpsc::channel();
        self.outbox.send(Message::Complete { path, prefix: prefix.into(), reply });
        let mut names = answer.recv_timeout(COMPLETION_PATIENCE).unwrap_or_default();
        names.retain(|name| is_name(name));
        Ok((cursor - prefix.len(), names))
    }
}

/// The names at the end of `text` that dots join, and the last one apart, which may be unfinished.
/// Anything else before a dot would have to be run, and so gives none.
fn path_before(text: &str) -> Option<(Vec<String>, &str)> {
    let mut rest = text.trim_end_matches(is_name_part);
    let (prefix, mut path) = (&text[rest.len()..], Vec::new());
    while let Some(object) = rest.strip_suffix('.').filter(|_| !rest.ends_with("...")) {
        let object = object.strip_suffix('?').unwrap_or(object);
        rest = object.trim_end_matches(is_name_part);
        path.insert(0, Some(&object[rest.len()..]).filter(|name| is_name(name))?.to_owned());
    }
    Some((path, prefix))
}

pub fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_numeric()) && text.chars().all(is_name_part)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_only_names() {
        let joined = |text| path_before(text).map(|(path, prefix)| (path.join(" "), prefix));
        assert_eq!(joined("1 + Ma"), Some((String::new(), "Ma")));
        assert_eq!(joined("f(a.b?.é"), Some(("a b".into(), "é")));
        assert_eq!(joined("[...list."), Some(("list".into(), "")));
        assert_eq!(joined("launch().to"), None);
        assert_eq!(joined("1.5"), None);
    }
}
