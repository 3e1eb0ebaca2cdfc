//! The line editor: history, completion, colour, and reading on until an input is complete.

use super::commands::{COMMANDS, Command};
use super::highlight::highlight;
use super::path::{Path, path_before};
use super::reader::{Message, Outbox};
use super::terminal::Interrupter;
use rustyline::completion::{Completer, FilenameCompleter};
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::history::FileHistory;
use rustyline::{
    Cmd, CompletionType, ConditionalEventHandler, Config, Event, EventContext, EventHandler,
    KeyCode, KeyEvent, Modifiers, Movement, RepeatCount,
};
use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

const HISTORY_SIZE: usize = 1000;
/// How long completion waits for a session that is busy with a timer.
const COMPLETION_PATIENCE: Duration = Duration::from_secs(2);
/// The editor has one prompt for all of an input's lines, so later lines carry theirs as text. Its
/// space does not break, which tells it from a spread.
const CONTINUATION: &str = "\n...\u{a0}";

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
        for key in [KeyEvent(KeyCode::Enter, Modifiers::NONE), KeyEvent::ctrl('J')] {
            lines.bind_sequence(key, EventHandler::Conditional(Box::new(Enter)));
        }
        let backspace = KeyEvent(KeyCode::Backspace, Modifiers::NONE);
        lines.bind_sequence(backspace, EventHandler::Conditional(Box::new(Backspace)));
        let history_file = history_file();
        if let Some(file) = &history_file {
            // There is none on the first run.
            let _ = lines.load_history(file);
        }
        Ok(Self { lines, history_file, was_empty })
    }

    pub fn read(&mut self, prompt: &str) -> Message {
        match self.lines.readline(prompt) {
            Ok(input) => {
                let input = without_prompts(&input);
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

fn without_prompts(input: &str) -> String {
    input.replace(CONTINUATION, "\n")
}

/// Starts another line if the input is not complete.
struct Enter;

impl ConditionalEventHandler for Enter {
    fn handle(&self, _: &Event, _: RepeatCount, _: bool, editing: &EventContext) -> Option<Cmd> {
        let is_incomplete = Command::parse(&without_prompts(editing.line())).is_incomplete();
        Some(if is_incomplete { Cmd::Insert(1, CONTINUATION.into()) } else { Cmd::AcceptLine })
    }
}

/// Takes a line's prompt away whole.
struct Backspace;

impl ConditionalEventHandler for Backspace {
    fn handle(&self, _: &Event, _: RepeatCount, _: bool, editing: &EventContext) -> Option<Cmd> {
        let follows_prompt = editing.line()[..editing.pos()].ends_with(CONTINUATION);
        follows_prompt.then_some(Cmd::Kill(Movement::BeginningOfLine))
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

impl rustyline::validate::Validator for Helper {}

impl Highlighter for Helper {
    fn highlight<'a>(&self, input: &'a str, _: usize) -> Cow<'a, str> {
        let code = without_prompts(input);
        let painted = if self.has_colours { highlight(&code) } else { code };
        // A line that was pasted or recalled has no prompt.
        let lines = painted.split('\n').zip(input.split('\n')).map(|(painted, typed)| {
            [if typed.starts_with(&CONTINUATION[1..]) { "... " } else { "" }, painted].concat()
        });
        lines.collect::<Vec<_>>().join("\n").into()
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
        let Some(Path { names: path, prefix, quote }) = path_before(before) else {
            return Ok((cursor, Vec::new()));
        };
        let (reply, answer) = mpsc::channel();
        self.outbox.send(Message::Complete { path, prefix: prefix.into(), reply });
        let mut names = answer.recv_timeout(COMPLETION_PATIENCE).unwrap_or_default();
        match quote {
            Some(quote) => {
                names.retain(|name| {
                    !name.contains([quote, '\\']) && !name.contains(char::is_control)
                });
                names.iter_mut().for_each(|name| name.extend([quote, ']']));
            }
            None => names.retain(|name| is_name(name)),
        }
        Ok((cursor - prefix.len(), names))
    }
}

pub fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_numeric()) && text.chars().all(is_name_part)
}
