//! The tracer: a line for each instruction, with the operand stack that it is about to work on.

use super::listing::{Listing, Listings, Row};
use super::preview::{function_name, preview};
use super::steps::{self, Event, Steps};
use crate::bytecode::dump::{DumpFormat, json_strings, or_null, quote, shorten};
use crate::host::{self, Stream};
use crate::runtime::{Context, Observation, Result};
use std::cell::RefCell;
use std::fmt::{self, Write};
use std::rc::Rc;

/// The widths of the columns for the indented function, and for the instruction.
const FUNCTION_WIDTH: usize = 24;
const INSTRUCTION_WIDTH: usize = 36;
/// Deeper calls give their depth as a number, which keeps the columns aligned.
const DEEPEST_INDENT: usize = 6;

#[derive(Default)]
struct Tracer {
    format: DumpFormat,
    /// The names of the functions to show. All are shown if there are none.
    only: Vec<String>,
    steps: Steps,
    listings: Listings,
}

/// Traces to standard output.
pub fn start(cx: &Context, format: DumpFormat, only: Vec<String>) {
    start_with(cx, format, only, |cx, lines| host::write(cx, Stream::Output, lines.as_bytes()));
}

/// Traces to `sink`, which is given whole lines.
pub fn start_with(
    cx: &Context,
    format: DumpFormat,
    only: Vec<String>,
    sink: impl Fn(&Context, &str) -> Result<()> + 'static,
) {
    let tracer = cx.extension::<RefCell<Tracer>>();
    tracer.replace(Tracer { format, only, ..Tracer::default() });
    cx.set_observer(Some(Rc::new(move |cx, observation| {
        let mut lines = String::new();
        // Writing to a string cannot fail.
        _ = tracer.borrow_mut().observe(cx, observation, &mut lines);
        if lines.is_empty() { Ok(()) } else { sink(cx, &lines) }
    })));
}

/// Tells the tracer that no script is running, which it cannot see after a stop.
pub fn forget_frames(cx: &Context) {
    cx.extension::<RefCell<Tracer>>().borrow_mut().steps.reset();
}

impl Tracer {
    fn observe(&mut self, cx: &Context, observation: Observation, out: &mut String) -> fmt::Result {
        let (heap, frame) = (cx.heap(), cx.machine().current_frame());
        let listing = self.listings.of(&frame.code.function);
        let row = &listing.rows[listing.index_of(frame.offset())];
        let place = Place { listing: &listing, row, depth: cx.machine().depth() - 1 };
        let is_shown = self.only.is_empty()
            || self.only.contains(&listing.name)
            || (frame.callee().as_object())
                .is_some_and(|callee| self.only.contains(&function_name(heap, callee)));
        let Observation::Instruction { depth } = observation else {
            let event = self.steps.exception(cx);
            return if is_shown { place.write_event(&event, self.format, out) } else { Ok(()) };
        };
        let entering = self.steps.advance(cx, row.instruction);
        if !is_shown {
            return Ok(());
        }
        if let Some(kind) = entering {
            place.write_event(&steps::entry(heap, frame, kind, &listing.name), self.format, out)?;
        }
        let stack = steps::operands(frame, depth);
        let shown: Vec<_> = stack.iter().map(|&value| preview(heap, value)).collect();
        place.write_step(&shown, self.format, out)?;
        let consequence = steps::consequence(heap, frame, row.instruction, &stack);
        consequence.map_or(Ok(()), |event| place.write_event(&event, self.format, out))
    }
}

/// The instruction that a line is about.
struct Place<'a> {
    listing: &'a Listing,
    row: &'a Row,
    /// How many frames lie beneath.
    depth: usize,
}

impl Place<'_> {
    fn indent(&self) -> String {
        match self.depth {
            depth @ 0..=DEEPEST_INDENT => "  ".repeat(depth),
            depth => format!("{:>1$} ", format!("({depth})"), 2 * DEEPEST_INDENT + 1),
        }
    }

    fn open_json(&self, kind: &str, out: &mut String) -> fmt::Result {
        let (depth, name, offset) = (self.depth, quote(&self.listing.name), self.row.offset);
        write!(out, r#"{{"type":"{kind}","depth":{depth},"function":{name},"offset":{offset},"#)
    }

    fn write_step(&self, stack: &[String], format: DumpFormat, out: &mut String) -> fmt::Result {
        let Row { offset, instruction, text, operands, location } = self.row;
        if format == DumpFormat::Text {
            let function = fit(self.indent() + &self.listing.name, FUNCTION_WIDTH);
            let text = fit(text.clone(), INSTRUCTION_WIDTH);
            return writeln!(out, "{function} {offset:4}  {text}  [{}]", stack.join(", "));
        }
        let source = &self.listing.function.source;
        let position = source.line_column(location.point);
        self.open_json("step", out)?;
        write!(out, r#""mnemonic":"{}","#, instruction.description().mnemonic())?;
        write!(out, r#""operands":{},"stack":{},"#, json_strings(operands), json_strings(stack))?;
        write!(out, r#""file":{},"#, quote(&source.name))?;
        writeln!(out, r#""line":{},"column":{}}}"#, position.line, position.column)
    }

    fn write_event(&self, event: &Event, format: DumpFormat, out: &mut String) -> fmt::Result {
        if format == DumpFormat::Text {
            return writeln!(out, "{}{event}", self.indent());
        }
        self.open_json("event", out)?;
        write!(out, r#""event":"{}","subject":{},"#, event.kind.name(), quote(&event.subject))?;
        writeln!(out, r#""this":{}}}"#, or_null(event.this.as_deref().map(quote)))
    }
}

/// Pads or cuts text to a width.
fn fit(text: String, width: usize) -> String {
    if text.chars().count() > width { shorten(text, width - 1) } else { format!("{text:width$}") }
}
