//! Showing a pause: its cause, its source, its calls and its variables.

use super::Session;
use crate::repl::say;
use joke::tools::PauseReason;
use joke::{Error, Result, Value};

/// How many lines are shown on each side of the current one: at a pause, and by `.list`.
pub const NEAR: u32 = 1;
pub const FAR: u32 = 5;
const WIDEST_LINE: usize = 200;

impl Session<'_> {
    pub(super) fn announce(&mut self) -> Result<()> {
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

    pub(super) fn listing(&self, reach: u32) -> String {
        let frame = self.frame();
        let current = frame.position().line;
        let lines = (current.saturating_sub(reach)..=current + reach).filter_map(|line| {
            let marker = if line == current { '>' } else { ' ' };
            let text: String = frame.source_line(line)?.chars().take(WIDEST_LINE).collect();
            Some(format!("{marker} {line:4}  {text}").trim_end().to_owned() + "\n")
        });
        lines.collect()
    }

    pub(super) fn show_stack(&self) -> Result<()> {
        let absent = || Error::new("No instruction is about to run: an exception is on its way");
        let instruction = self.pause.instruction.as_ref().ok_or_else(absent)?;
        say(&format!("{instruction}  [{}]\n", self.pause.operands.join(", ")));
        Ok(())
    }

    /// The variables of the functions around this one are too many to spell out.
    pub(super) fn show_variables(&mut self) -> Result<()> {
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

    pub(super) fn show_calls(&self) {
        for (number, frame) in self.pause.frames.iter().enumerate() {
            let marker = if number == self.chosen { '>' } else { ' ' };
            say(&format!("{marker} {number}  {frame:?}\n"));
        }
    }

    pub(super) fn show_breakpoints(&self) {
        self.terminal.breakpoints.borrow().values().for_each(|line| say(line));
    }
}
