//! `--break`: the REPL inside a paused program.

use super::reader::{Message, Reader};
use super::terminal::{self, Interrupter};
use super::{complain, say};
use joke::tools::{Catching, Debugger, Frame, Pause, PauseReason, Resume};
use joke::{Context, Error, ErrorKind, Repl, Result, Value};
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::io::IsTerminal;

const PROMPT: &str = "debug> ";
/// How many lines are shown on each side of the current one: at a pause, and by `.list`.
const NEAR: u32 = 1;
const FAR: u32 = 5;
const WIDEST_LINE: usize = 200;

/// Each command, its short form, what follows it, and what it does.
const COMMANDS: [(&str, &str, &str, &str); 15] = [
    (".continue", ".c", "", "Run on"),
    (".next", ".n", "", "Run to the next statement of this function"),
    (".step", ".s", "", "Run to the next statement, going into calls"),
    (".out", ".o", "", "Run until this function has ended"),
    (".instruction", ".i", "", "Run one instruction"),
    (".stack", "", "", "Show the next instruction and the operand stack"),
    (".vars", ".v", "", "Show the frame's variables"),
    (".list", ".l", "", "Show the source around the frame's line"),
    (".where", ".w", "", "Show the calls that are under way"),
    (".frame", ".f", "NUMBER", "Choose one of those calls"),
    (".break", ".b", "[[FILE:]LINE [if CONDITION]]", "Set a breakpoint, or list them"),
    (".clear", "", "NUMBER", "Remove a breakpoint"),
    (".catch", "", "all|caught|uncaught|none", "Choose which exceptions pause"),
    (".exit", "", "", "End the program"),
    (".help", "", "", "Show this"),
];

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

    fn announce(&mut self) -> Result<()> {
        let cause = match self.pause.reason.clone() {
            PauseReason::Breakpoints(numbers) => format!(" at breakpoint {}", numbers[0]),
            PauseReason::Exception(value) => format!(" on {}", self.summary(&value)?),
            PauseReason::Uncaught(value) => format!(" on uncaught {}", self.summary(&value)?),
            _ => String::new(),
        };
        say(&format!("Paused{cause} in {:?}\n{}", self.frame(), self.listing(NEAR)));
        if self.terminal.is_stepping_instructions.take() && self.pause.instruction.is_some() {
            self.show_stack()?;
        }
        Ok(())
    }

    /// A value on one line. An error is shown without its stack.
    fn summary(&mut self, value: &Value) -> Result<String> {
        let text = self.cx.inspect(value)?;
        let lines = text.lines().map(str::trim).take_while(|line| !line.starts_with("at "));
        Ok(lines.collect::<Vec<_>>().join(" "))
    }

    fn listing(&self, reach: u32) -> String {
        let frame = self.frame();
        let current = frame.position().line;
        let lines = (current.saturating_sub(reach)..=current + reach).filter_map(|line| {
            let marker = if line == current { '>' } else { ' ' };
            let text: String = frame.source_line(line)?.chars().take(WIDEST_LINE).collect();
            Some(format!("{marker} {line:4}  {text}").trim_end().to_owned() + "\n")
        });
        lines.collect()
    }

    fn show_stack(&self) -> Result<()> {
        let absent = || Error::new("No instruction is about to run: an exception is on its way");
        let instruction = self.pause.instruction.as_ref().ok_or_else(absent)?;
        say(&format!("{instruction}  [{}]\n", self.pause.operands.join(", ")));
        Ok(())
    }

    fn obey(&mut self, input: &str) -> Result<Option<Resume>> {
        let (word, argument) = input.split_once(char::is_whitespace).unwrap_or((input, ""));
        if !word.strip_prefix('.').is_some_and(super::editor::is_name) {
            return self.evaluate(input).map(|()| None);
        }
        let command = COMMANDS.iter().find(|&&(name, short, ..)| word == name || word == short);
        let (name, _, form, _) =
            command.ok_or_else(|| Error::new(format!("There is no command {word}: see .help")))?;
        let misuse = || Error::new(format!("Write it as {name} {form}").trim_end());
        match (*name, argument.trim()) {
            (".continue", "") => return Ok(Some(Resume::Continue)),
            (".next", "") => return Ok(Some(Resume::StepOver)),
            (".step", "") => return Ok(Some(Resume::StepInto)),
            (".out", "") => return Ok(Some(Resume::StepOut)),
            (".exit", "") => return Ok(Some(Resume::Quit)),
            (".instruction", "") => {
                self.terminal.is_stepping_instructions.set(true);
                return Ok(Some(Resume::StepInstruction));
            }
            (".stack", "") => self.show_stack()?,
            (".vars", "") => self.show_variables()?,
            (".list", "") => say(&self.listing(FAR)),
            (".where", "") => {
                for (number, frame) in self.pause.frames.iter().enumerate() {
                    say(&format!(
                        "{} {number}  {frame:?}\n",
                        if number == self.chosen { '>' } else { ' ' }
                    ));
                }
            }
            (".frame", number) => {
                self.chosen = number
                    .parse()
                    .ok()
                    .filter(|&it| it < self.pause.frames.len())
                    .ok_or_else(misuse)?;
                say(&format!("{:?}\n{}", self.frame(), self.listing(NEAR)));
            }
            (".break", "") => {
                self.terminal.breakpoints.borrow().values().for_each(|line| say(line))
            }
            (".break", place) => self.set_breakpoint(place).ok_or_else(misuse)?,
            (".clear", number) => {
                let number = number.parse().ok().filter(|&it| self.debugger.remove_breakpoint(it));
                self.terminal.breakpoints.borrow_mut().remove(&number.ok_or_else(misuse)?);
            }
            (".catch", "all") => self.debugger.set_catching(Catching::All),
            (".catch", "caught") => self.debugger.set_catching(Catching::Caught),
            (".catch", "uncaught") => self.debugger.set_catching(Catching::Uncaught),
            (".catch", "none") => self.debugger.set_catching(Catching::None),
            (".help", _) => {
                for (name, short, form, purpose) in COMMANDS {
                    say(&format!("{short:3}{:36} {purpose}\n", format!("{name} {form}")));
                }
            }
            _ => return Err(misuse()),
        }
        Ok(None)
    }

    fn evaluate(&mut self, code: &str) -> Result<()> {
        if !code.is_empty() {
            let is_object = code.starts_with('{') && code.ends_with('}');
            let code = if is_object { &format!("({code})") } else { code };
            let value = self.frame().evaluate(self.cx, code)?;
            say(&(self.cx.inspect(&value)? + "\n"));
        }
        Ok(())
    }

    /// The variables of the functions around this one are too many to spell out.
    fn show_variables(&mut self) -> Result<()> {
        let mut outer = Vec::new();
        for variable in self.frame().variables(self.cx)? {
            match &variable.value {
                _ if !variable.is_local => outer.push(variable.name),
                Some(value) => say(&format!("{} = {}\n", variable.name, self.summary(value)?)),
                None => say(&format!("{} is not initialised\n", variable.name)),
            }
        }
        if !outer.is_empty() {
            say(&format!("Also in scope: {}\n", outer.join(", ")));
        }
        Ok(())
    }

    fn set_breakpoint(&self, text: &str) -> Option<()> {
        let (place, condition) =
            text.split_once(" if ").map_or((text, None), |(place, it)| (place, Some(it)));
        let own_file = self.frame().position().file;
        let (file, line) = place.trim().rsplit_once(':').unwrap_or((&own_file, place.trim()));
        let (number, places) = self.debugger.set_breakpoint(file, line.parse().ok()?, condition);
        let places: Vec<_> = places.iter().map(ToString::to_string).collect();
        let place = if places.is_empty() {
            format!("{file}:{line}, where no statement has loaded yet")
        } else {
            places.join(", ")
        };
        let condition = condition.map(|condition| format!(" if {condition}")).unwrap_or_default();
        let line = format!("Breakpoint {number} at {place}{condition}\n");
        say(&line);
        self.terminal.breakpoints.borrow_mut().insert(number, line);
        Some(())
    }
}
