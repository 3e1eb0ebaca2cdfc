//! The read–eval–print loop. Input is read on a thread of its own, so that timers fire meanwhile.

mod commands;
pub mod debugger;
mod editor;
mod highlight;
mod path;
mod reader;
pub mod terminal;

use commands::Command;
use joke::{Context, ErrorKind, Repl, Result};
use reader::{Message, Reader};
use std::io::{IsTerminal, Write};
use std::ops::ControlFlow::{self, Break, Continue};
use std::time::Instant;
use terminal::Interrupter;

const GREETING: &str = concat!("joke ", env!("CARGO_PKG_VERSION"), ". Type .help for help.\n");
const HOW_TO_EXIT: &str = "(To exit, press Ctrl-C again or Ctrl-D, or type .exit)\n";

struct Session<'a> {
    cx: &'a mut Context,
    repl: Repl,
    interrupter: Interrupter,
    /// All that has been evaluated, for `.save`.
    inputs: Vec<String>,
}

/// Runs until the input ends, and gives the status to exit with.
pub fn run(cx: &mut Context) -> Result<i32> {
    let is_terminal = std::io::stdin().is_terminal() && std::io::stdout().is_terminal();
    let interrupter = Interrupter::new(cx.interrupt_handle());
    // A timer may end the process while the editor has the terminal.
    let _modes = is_terminal.then(terminal::Modes::save);
    if is_terminal {
        let interrupter = interrupter.clone();
        terminal::on_ctrl_c(move || _ = interrupter.interrupt())?;
        say(GREETING);
    }
    let reader = Reader::start(is_terminal, interrupter.clone())?;
    let mut session = Session { repl: Repl::new(cx)?, cx, interrupter, inputs: Vec::new() };
    let mut is_warned = false;
    loop {
        let was_warned = std::mem::take(&mut is_warned);
        match session.next_message(&reader)? {
            Message::Input(input) if session.obey(&input)?.is_break() => break,
            Message::Cancelled { was_empty: true } if was_warned => break,
            Message::Cancelled { was_empty: true } => {
                say(HOW_TO_EXIT);
                is_warned = true;
            }
            // Piped input is a program, whose timers run to their end.
            Message::End if !is_terminal => return session.cx.run_event_loop(),
            Message::End => break,
            _ => {}
        }
    }
    session.repl.finish(session.cx)
}

impl Session<'_> {
    /// Prompts, and runs timers and answers requests for completion until there is something else.
    fn next_message(&mut self, reader: &Reader) -> Result<Message> {
        let mut due = self.run_due()?;
        reader.prompt("> ");
        loop {
            match reader.receive() {
                Some(Message::Complete { path, prefix, reply }) => {
                    let path: Vec<_> = path.iter().map(String::as_str).collect();
                    if let Some(variable) = path.first() {
                        self.attempt(|session| Repl::prepare_to_complete(session.cx, variable))?;
                    }
                    // The editor may have given up waiting.
                    let _ = reply.send(Repl::complete(self.cx, &path, &prefix));
                }
                Some(message) => return Ok(message),
                None => {
                    match due.map(|time| time.saturating_duration_since(Instant::now())) {
                        Some(wait) => std::thread::park_timeout(wait),
                        None => std::thread::park(),
                    }
                    due = self.run_due()?;
                }
            }
        }
    }

    fn run_due(&mut self) -> Result<Option<Instant>> {
        let due = self.attempt(|session| session.repl.run_due(session.cx))?;
        // After an exception, other work may still be due.
        Ok(due.unwrap_or_else(|| Some(Instant::now())))
    }

    fn obey(&mut self, input: &str) -> Result<ControlFlow<()>> {
        match Command::parse(input) {
            Command::Exit => Ok(Break(())),
            command => self.attempt(|session| session.perform(command)).map(|_| Continue(())),
        }
    }

    /// Does work that Ctrl-C can stop, and reports its error. Only `process.exit` gets further.
    fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        match self.interrupter.clone().during(|| work(self)) {
            Ok(result) => return Ok(Some(result)),
            Err(error) => match error.kind() {
                ErrorKind::Exit(_) => return Err(error),
                ErrorKind::Interrupted => complain("\nInterrupted"),
                ErrorKind::Host | ErrorKind::Stalled => complain(&error.to_string()),
                _ => self.cx.print_error(&error),
            },
        }
        Ok(None)
    }
}

/// A closed output needs no report here: printing the next value ends the session.
pub fn say(text: &str) {
    let _ = std::io::stdout().write_all(text.as_bytes());
}

fn complain(line: &str) {
    let _ = writeln!(std::io::stderr(), "{line}");
}
