//! Assembly listings: each function's frame, then its code with the source interleaved.

mod excerpts;
mod operands;
mod reference;
#[cfg(test)]
mod tests;

pub use excerpts::Excerpts;
pub use operands::{InstructionFormatter, format_instruction, function_name};
pub use reference::instruction_reference;

use super::dump::{DumpFormat, json_strings, or_null, quote};
use super::verifier::{Step, VerifyError, stack_depths};
use super::{Capture, CaptureSource, Function, Handler, LineColumn, LocalIndex, Location};
use std::fmt::{self, Write};
use std::ops::Range;

/// Lists a function and all those nested in it. Invalid code is listed too, with its fault.
pub fn disassemble(function: &Function, format: DumpFormat) -> String {
    let mut output = String::new();
    let mut pending = vec![(function, None)];
    let mut next_id = 0;
    while let Some((function, parent)) = pending.pop() {
        let listing = Listing::new(function);
        // Writing to a string cannot fail.
        _ = match format {
            DumpFormat::Text => listing.write_text(&mut output),
            DumpFormat::Json => listing.write_json(&mut output, next_id, parent),
        };
        pending.extend(function.functions.iter().rev().map(|nested| (&**nested, Some(next_id))));
        next_id += 1;
    }
    output
}

struct Listing<'a> {
    function: &'a Function,
    formatter: InstructionFormatter<'a>,
    position: LineColumn,
    rows: Vec<Row>,
    fault: Option<VerifyError>,
}

struct Row {
    step: Step,
    labels: Vec<String>,
    location: Location,
    position: LineColumn,
}

impl<'a> Listing<'a> {
    fn new(function: &'a Function) -> Self {
        let unmeasured = |(offset, instruction)| Step { offset, instruction, depth: None };
        let (steps, fault) = match stack_depths(function) {
            Ok(steps) => (steps, None),
            Err(fault) => (function.instructions().map(unmeasured).collect(), Some(fault)),
        };
        let position = function.source.line_column(function.location.start);
        let mut changes = function.locations.entries().peekable();
        let mut location = function.location;
        let mut rows = Vec::with_capacity(steps.len());
        for step in steps {
            while let Some((_, next)) = changes.next_if(|&(from, _)| from <= step.offset) {
                location = next;
            }
            rows.push(Row {
                step,
                labels: Vec::new(),
                location,
                position: function.source.line_column(location.point),
            });
        }
        for (number, label) in function.labels.iter().enumerate() {
            if let Ok(index) = rows.binary_search_by_key(&label.offset, |row| row.step.offset) {
                rows[index].labels.push(format!("L{number}"));
            }
        }
        Self { function, formatter: InstructionFormatter::new(function), position, rows, fault }
    }

    /// The function's kind, then its flags.
    fn traits(&self) -> Vec<String> {
        let flags = self.function.flags.iter_names().map(|(name, _)| name.to_lowercase());
        let kind = format!("{:?}", self.function.kind).replace("Constructor", " constructor");
        std::iter::once(kind.to_lowercase())
            .chain(flags.map(|flag| flag.replace('_', " ")))
            .collect()
    }

    /// The parts of the frame, under their headings.
    fn frame(&self) -> [(&'static str, Vec<String>); 3] {
        let function = self.function;
        let locals = |range: Range<u32>| {
            range.map(|local| self.formatter.local_summary(LocalIndex(local))).collect()
        };
        [
            ("parameters", locals(0..function.parameter_count)),
            ("locals", locals(function.parameter_count..function.local_count)),
            ("captures", function.captures.iter().map(describe_capture).collect()),
        ]
    }

    fn write_text(&self, output: &mut String) -> fmt::Result {
        let function = self.function;
        if !output.is_empty() {
            writeln!(output)?;
        }
        let (name, file) = (function_name(function), &function.source.name);
        let LineColumn { line, column } = self.position;
        writeln!(output, "{name} ({}) at {file}:{line}:{column}", self.traits().join(", "))?;
        for (heading, items) in self.frame().iter().filter(|(_, items)| !items.is_empty()) {
            writeln!(output, "  {heading:12} {}", items.join(", "))?;
        }
        writeln!(output, "  {:12} {}", "temporaries", function.temporary_count)?;
        for Handler { range, target, .. } in &function.handlers {
            writeln!(output, "  {:12} {range:?} -> L{}", "handler", target.0)?;
        }
        if let Some(fault) = &self.fault {
            writeln!(output, "  {fault}")?;
        }
        self.write_code(output)
    }

    fn write_code(&self, output: &mut String) -> fmt::Result {
        let mut excerpts = Excerpts::new(&self.function.source);
        for Row { step, labels, location, .. } in &self.rows {
            if let Some(comment) = excerpts.comment_for(location.point) {
                writeln!(output, "  {comment}")?;
            }
            if !labels.is_empty() {
                writeln!(output, "  {}:", labels.join(", "))?;
            }
            let depth = step.depth.map_or("[-]".into(), |depth| format!("[{depth}]"));
            let instruction = self.formatter.format(step.offset, step.instruction);
            writeln!(output, "  {:6} {depth:>4}  {instruction}", step.offset)?;
        }
        Ok(())
    }

    fn write_json(&self, output: &mut String, id: usize, parent: Option<usize>) -> fmt::Result {
        let function = self.function;
        let (name, file) = (quote(&function_name(function)), quote(&function.source.name));
        let LineColumn { line, column } = self.position;
        write!(output, r#"{{"type":"function","id":{id},"parent":{},"#, or_null(parent))?;
        write!(output, r#""name":{name},"file":{file},"line":{line},"column":{column},"#)?;
        for (heading, items) in [("traits", self.traits())].iter().chain(&self.frame()) {
            write!(output, r#""{heading}":{},"#, json_strings(items))?;
        }
        let handlers = function.handlers.iter().map(|Handler { range, target, .. }| {
            format!(r#"{{"start":{},"end":{},"target":"L{}"}}"#, range.start, range.end, target.0)
        });
        write!(output, r#""temporaries":{},"#, function.temporary_count)?;
        write!(output, r#""handlers":[{}],"#, handlers.collect::<Vec<_>>().join(","))?;
        let fault = self.fault.as_ref().map(|fault| quote(&fault.to_string()));
        writeln!(output, r#""fault":{}}}"#, or_null(fault))?;
        for Row { step, labels, position: LineColumn { line, column }, .. } in &self.rows {
            let Step { offset, instruction, depth } = *step;
            let mnemonic = instruction.description().mnemonic();
            let operands = json_strings(&self.formatter.operands(offset, instruction));
            write!(output, r#"{{"type":"instruction","function":{id},"offset":{offset},"#)?;
            write!(output, r#""labels":{},"depth":{},"#, json_strings(labels), or_null(depth))?;
            write!(output, r#""mnemonic":"{mnemonic}","operands":{operands},"#)?;
            writeln!(output, r#""line":{line},"column":{column}}}"#)?;
        }
        Ok(())
    }
}

fn describe_capture(capture: &Capture) -> String {
    let origin = match capture.source {
        CaptureSource::Local(local) => format!("outer %{}", local.0),
        CaptureSource::Capture(index) => format!("outer capture {}", index.0),
        CaptureSource::This => "outer this".into(),
        CaptureSource::Callee => "outer function".into(),
        CaptureSource::Module(index) => format!("module variable {index}"),
    };
    format!("{} ({origin})", operands::bare(&capture.name))
}
