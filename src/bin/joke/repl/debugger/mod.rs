//! `--break`: the REPL inside a paused program.

mod commands;
mod showing;

use super::reader::{Message, Reader};
use super::terminal::{self, Interrupter};
use super::{complain, say};
use joke::tools::{Catching, Debugger, Frame, Pause, Resume};
use joke::{Context, ErrorKind, Repl, Result, Value};
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::io::IsTerminal;

const PROMPT: &str = "debug> ";

/// What lasts from pause to pause.
struct Terminal {
    interrupter: Interrupter,
    /// Standard input is the program's until it first pauses.
    reader: OnceCell<Reader>,
    breakpoints: RefCell<BTreeMap<usize, String>>,
    is_stepping_instructions: Cell<bool>,
}

struct Session<'a> {
    cx: &'a mut Context,
    terminal: &'a Terminal,
    debugger: &'a Debugger,
    pause: Pause,
    chosen: usize,
}

/// Has the program pause at `debugger;`, at uncaught errors and at Ctrl-C.
pub fn start(cx: &mut Context) -> Result<Debugger> {
    let interrupter = Interrupter::new(cx.interrupt_handle());
    let terminal = Terminal {
        interrupter,
        reader: OnceCell::new(),
        breakpoints: RefCell::default(),
        is_stepping_instructions: Cell::new(false),
    };
    let debugger = cx.tools().start_debugger(move |cx, debugger, pause| {
        Session { cx, terminal: &terminal, debugger, pause, chosen: 0 }.run()
    });
    debugger.set_catching(Catching::Uncaught);
    if is_terminal() {
        let (pauser, stopper) = (debugger.pause_handle(), cx.interrupt_handle());
        // A program that is only waiting never reaches a statement, so a second Ctrl-C ends it.
        terminal::on_ctrl_c(move || {
            if !pauser.pause() {
                stopper.interrupt();
            }
        })?;
    }
    Ok(debugger)
}

fn is_terminal() -> bool {
    std::io::stdin().is_terminal() && std::io::stdout().is_terminal()
}

impl Session<'_> {
    fn run(mut self) -> Result<Resume> {
        let is_first = self.terminal.reader.get().is_none();
        let reader = match self.terminal.reader.get() {
            Some(reader) => reader,
            None => {
                let reader = Reader::start(is_terminal(), self.terminal.interrupter.clone())?;
                self.terminal.reader.get_or_init(|| reader)
            }
        };
        self.announce()?;
        if is_first && is_terminal() {
            say("Type .help for help. Anything but a command runs in the frame.\n");
        }
        loop {
            let input = match self.next_message(reader)? {
                Message::Input(input) => input,
                Message::End => return Ok(Resume::Continue),
                _ => continue,
            };
            match self.obey(input.trim()) {
                Ok(Some(resume)) => return Ok(resume),
                Ok(None) => {}
                Err(error) => match error.kind() {
                    ErrorKind::Host => complain(error.message()),
                    ErrorKind::Exception | ErrorKind::Syntax => {
                        complain(&format!("Uncaught {error}"))
                    }
                    _ => return Err(error),
                },
            }
        }
    }

    fn next_message(&mut self, reader: &Reader) -> Result<Message> {
        reader.prompt(PROMPT);
        loop {
            match reader.receive() {
                Some(Message::Complete { path, prefix, reply }) => {
                    // The editor may have given up waiting.
                    let _ = reply.send(self.complete(&path, &prefix)?);
                }
                Some(message) => return Ok(message),
                None => std::thread::park(),
            }
        }
    }

    fn complete(&mut self, path: &[String], prefix: &str) -> Result<Vec<String>> {
        let path: Vec<_> = path.iter().map(String::as_str).collect();
        let variables = self.frame().variables(self.cx)?;
        let Some((first, rest)) = path.split_first() else {
            let own =
                variables.into_iter().map(|it| it.name).filter(|name| name.starts_with(prefix));
            return Ok(own.chain(Repl::complete(self.cx, &[], prefix)).collect());
        };
        match variables.iter().find(|variable| variable.name == *first) {
            Some(variable) => Repl::complete_in(
                self.cx,
                variable.value.as_ref().unwrap_or(&Value::NULL),
                rest,
                prefix,
            ),
            None => Ok(Repl::complete(self.cx, &path, prefix)),
        }
    }

    fn frame(&self) -> Frame {
        self.pause.frames[self.chosen].clone()
    }
}
