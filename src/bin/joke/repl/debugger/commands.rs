//! What an input asks of a paused program: code to run in a frame, or a command that starts with a dot.

use super::Session;
use super::showing::{FAR, NEAR};
use crate::repl::editor::is_name;
use crate::repl::say;
use joke::tools::{Catching, Resume};
use joke::{Error, Result};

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

impl Session<'_> {
    /// Says how the program is to carry on, if it is.
    pub(super) fn obey(&mut self, input: &str) -> Result<Option<Resume>> {
        let (word, argument) = input.split_once(char::is_whitespace).unwrap_or((input, ""));
        if !word.strip_prefix('.').is_some_and(is_name) {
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
            (".where", "") => self.show_calls(),
            (".frame", number) => self.choose_frame(number).ok_or_else(misuse)?,
            (".break", "") => self.show_breakpoints(),
            (".break", place) => self.set_breakpoint(place).ok_or_else(misuse)?,
            (".clear", number) => self.clear_breakpoint(number).ok_or_else(misuse)?,
            (".catch", "all") => self.debugger.set_catching(Catching::All),
            (".catch", "caught") => self.debugger.set_catching(Catching::Caught),
            (".catch", "uncaught") => self.debugger.set_catching(Catching::Uncaught),
            (".catch", "none") => self.debugger.set_catching(Catching::None),
            (".help", _) => show_help(),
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

    fn choose_frame(&mut self, number: &str) -> Option<()> {
        self.chosen = number.parse().ok().filter(|&number| number < self.pause.frames.len())?;
        say(&format!("{:?}\n{}", self.frame(), self.listing(NEAR)));
        Some(())
    }

    fn clear_breakpoint(&self, number: &str) -> Option<()> {
        let number = number.parse().ok()?;
        self.debugger.remove_breakpoint(number);
        self.terminal.breakpoints.borrow_mut().remove(&number).map(drop)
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

fn show_help() {
    for (name, short, form, purpose) in COMMANDS {
        say(&format!("{short:3}{:36} {purpose}\n", format!("{name} {form}")));
    }
}
