//! What an input asks for: code, or one of the commands that start with a dot.

use super::editor::is_name;
use super::{Session, say};
use joke::tools::{DumpFormat, Dumps};
use joke::{Error, Repl, Result, Type};

/// Each command, what follows it, and what it does.
pub const COMMANDS: [(&str, &str, &str); 9] = [
    (".asm", "EXPR", "Show the assembly of a function value, or of code"),
    (".ast", "CODE", "Show the syntax tree of code"),
    (".exit", "", "Leave"),
    (".help", "", "Show this"),
    (".layout", "EXPR", "Show an object's header, fields, shapes, prototypes and dispatch table"),
    (".load", "FILE", "Run a file in this session"),
    (".lowered", "EXPR", "Show the operations that a function runs as, with their caches"),
    (".save", "FILE", "Write this session's inputs to a file"),
    (".trace", "on|off", "Show each instruction as it runs"),
];

const KEYS: &str = "\n_ is the last value and _error the last exception. Tab completes a name.
Ctrl-C stops running code or drops the input. Ctrl-D leaves.\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command<'a> {
    Nothing,
    Evaluate(&'a str),
    Assembly(&'a str),
    Tree(&'a str),
    Layout(&'a str),
    Lowered(&'a str),
    Trace(bool),
    Load(&'a str),
    Save(&'a str),
    Help,
    Exit,
    /// The word, which may be a command that lacks its argument.
    Invalid(&'a str),
}

impl<'a> Command<'a> {
    pub fn parse(input: &'a str) -> Self {
        let trimmed = input.trim();
        let (word, argument) = trimmed.split_once(char::is_whitespace).unwrap_or((trimmed, ""));
        // `.5` is a number.
        let is_command = word.strip_prefix('.').is_some_and(is_name);
        match (word, argument.trim_start()) {
            ("", _) => Self::Nothing,
            _ if !is_command => Self::Evaluate(input),
            (".help", _) => Self::Help,
            (".exit", _) => Self::Exit,
            (_, "") => Self::Invalid(word),
            (".asm", code) => Self::Assembly(code),
            (".ast", code) => Self::Tree(code),
            (".layout", code) => Self::Layout(code),
            (".lowered", code) => Self::Lowered(code),
            (".trace", state @ ("on" | "off")) => Self::Trace(state == "on"),
            (".load", file) => Self::Load(file),
            (".save", file) => Self::Save(file),
            _ => Self::Invalid(word),
        }
    }

    /// Whether another line should be read before this is obeyed.
    pub fn is_incomplete(self) -> bool {
        match self {
            Self::Evaluate(code)
            | Self::Assembly(code)
            | Self::Tree(code)
            | Self::Layout(code)
            | Self::Lowered(code) => Repl::is_incomplete(code),
            _ => false,
        }
    }
}

impl Session<'_> {
    pub(super) fn perform(&mut self, command: Command<'_>) -> Result<()> {
        match command {
            Command::Nothing | Command::Exit => {}
            Command::Evaluate(code) => self.evaluate(code)?,
            Command::Assembly(code) => say(&self.assembly(code)?),
            Command::Tree(code) => {
                say(&Repl::dump(self.cx, code, Dumps { tree: true, ..Dumps::default() })?);
            }
            Command::Layout(code) => {
                let value = self.repl.evaluate(self.cx, code)?;
                say(&self.cx.tools().layout(&value)?);
            }
            Command::Lowered(code) => {
                let value = self.repl.evaluate(self.cx, code)?;
                let listing = self.cx.tools().lowered(&value)?;
                say(&listing.ok_or_else(|| Error::new(format!("{code} is not a function")))?);
            }
            Command::Trace(true) => self.cx.tools().start_trace(DumpFormat::Text, &[]),
            Command::Trace(false) => self.cx.tools().stop_trace(),
            Command::Load(file) => {
                let bytes = std::fs::read(file)
                    .map_err(|error| Error::new(format!("Cannot read {file}: {error}")))?;
                let code = self.cx.decode_source(file, &bytes)?;
                self.evaluate(&code)?;
            }
            Command::Save(file) => {
                std::fs::write(file, self.inputs.concat())
                    .map_err(|error| Error::new(format!("Cannot write {file}: {error}")))?;
                say(&format!("Saved the session to {file}\n"));
            }
            Command::Help => say(&help()),
            Command::Invalid(word) => return Err(misuse(word)),
        }
        Ok(())
    }

    fn evaluate(&mut self, code: &str) -> Result<()> {
        let value = self.repl.evaluate(self.cx, code)?;
        self.inputs.push(format!("{}\n", code.trim_end()));
        self.cx.print(&value)
    }

    /// Only a name, or a path such as `Point.prototype.move`, is evaluated. Other code never runs.
    fn assembly(&mut self, code: &str) -> Result<String> {
        if code.split('.').all(is_name)
            && let Ok(value) = self.repl.evaluate(self.cx, code)
            && value.type_of() == Type::Function
        {
            return Ok(self.cx.tools().assembly(&value)?.unwrap_or_default());
        }
        Repl::dump(self.cx, code, Dumps { assembly: true, ..Dumps::default() })
    }
}

fn help() -> String {
    let rows = COMMANDS.iter().map(|(name, argument, purpose)| {
        format!("{:15} {purpose}\n", format!("{name} {argument}"))
    });
    rows.collect::<String>() + KEYS
}

fn misuse(word: &str) -> Error {
    Error::new(match COMMANDS.iter().find(|(name, ..)| *name == word) {
        Some((name, argument, _)) => format!("Write it as {name} {argument}"),
        None => format!("There is no command {word}: see .help"),
    })
}
