//! Listings of what normally runs: a function's lowered operations, with what their caches hold.

mod caches;
mod operands;

use super::dumps::listing_of;
use super::listing::display_name;
use super::naming::is_file_body;
use crate::bytecode::LineColumn;
use crate::bytecode::disassembler::Excerpts;
use crate::bytecode::dump::{DumpFormat, json_strings, quote};
use crate::heap::{Code, Heap};
use crate::runtime::{Context, Local};
use crate::vm::lowered::Lowered;
use operands::Namer;
use std::fmt::{self, Write};

/// Dead functions have caches to report too, so this many are kept. `eval` can make any number.
const KEPT_FUNCTIONS: usize = 100_000;
/// The column at which caches start, unless the operation is unusually long.
const OPERATION_WIDTH: usize = 44;

pub fn keep_functions(cx: &Context) {
    cx.heap().linked_code.start_listing(KEPT_FUNCTIONS);
}

/// The listing of a function value, or why it has none. Other values give nothing.
pub fn of_value(cx: &Context, value: Local) -> Option<String> {
    listing_of(cx, value, |code| match Listing::new(cx.heap(), code) {
        Some(listing) => listing.render(DumpFormat::Text),
        None => format!("{} is lowered on its first call, and has not run yet\n", name_of(code)),
    })
}

/// The scripts' own functions that have run: those with these names, or all if there are none.
pub fn of_kept_functions(cx: &Context, format: DumpFormat, names: &[String]) -> String {
    let is_wanted = |&code: &Code<'_>| {
        !code.function.source.is_host && (names.is_empty() || names.contains(&name_of(code)))
    };
    let wanted = cx.heap().linked_code.all().into_iter().filter(is_wanted);
    let listings = wanted.filter_map(|code| Listing::new(cx.heap(), code));
    let texts: Vec<_> = listings.map(|listing| listing.render(format)).collect();
    texts.join(if format == DumpFormat::Text { "\n" } else { "" })
}

fn name_of(code: Code<'_>) -> String {
    if is_file_body(&code.function) { "<script>".into() } else { display_name(&code.function) }
}

struct Listing<'gc> {
    code: Code<'gc>,
    lowered: &'gc Lowered<'gc>,
    rows: Vec<Row>,
}

struct Row {
    index: usize,
    /// Of the instruction that the operation stands for.
    offset: u32,
    opcode: String,
    results: Vec<String>,
    operands: Vec<String>,
    cache: Vec<String>,
}

impl<'gc> Listing<'gc> {
    /// Gives none for a function that has not run.
    fn new(heap: &Heap<'gc>, code: Code<'gc>) -> Option<Self> {
        let lowered = Lowered::of(code)?;
        let namer = Namer::new(heap, &code, lowered);
        let rows = (lowered.index_of(lowered.entry())..lowered.operations.len()).map(|index| {
            let operation = &lowered.operations[index];
            Row {
                index,
                offset: lowered.offsets[index],
                opcode: format!("{:?}", operation.opcode.get()),
                results: namer.results(index),
                operands: namer.operands(index),
                cache: caches::describe(heap, operation),
            }
        });
        Some(Self { code, lowered, rows: rows.collect() })
    }

    fn render(&self, format: DumpFormat) -> String {
        let mut output = String::new();
        // Writing to a string cannot fail.
        _ = match format {
            DumpFormat::Text => self.write_text(&mut output),
            DumpFormat::Json => self.write_json(&mut output),
        };
        output
    }

    fn is_native(&self) -> bool {
        !self.code.native_entry.get().is_null()
    }

    fn write_text(&self, output: &mut String) -> fmt::Result {
        let function = &self.code.function;
        let (name, file) = (name_of(self.code), &function.source.name);
        let LineColumn { line, column } = function.source.line_column(function.location.start);
        let tier = if self.is_native() { "machine code" } else { "interpreted" };
        writeln!(output, "{name} ({tier}) at {file}:{line}:{column}")?;
        for catch in &self.lowered.catches {
            writeln!(output, "  handler {:?} -> @{}", catch.operations, catch.target)?;
        }
        let mut excerpts = Excerpts::new(&function.source);
        for row in &self.rows {
            if let Some(comment) = excerpts.comment_for(function.locations.at(row.offset).point) {
                writeln!(output, "  {comment}")?;
            }
            row.write_text(output)?;
        }
        Ok(())
    }

    fn write_json(&self, output: &mut String) -> fmt::Result {
        let function = &self.code.function;
        let (name, file) = (quote(&name_of(self.code)), quote(&function.source.name));
        let place = |position| {
            let LineColumn { line, column } = function.source.line_column(position);
            format!(r#""line":{line},"column":{column}"#)
        };
        write!(output, r#"{{"type":"lowered","name":{name},"file":{file},"#)?;
        writeln!(output, r#"{},"native":{}}}"#, place(function.location.start), self.is_native())?;
        for Row { index, offset, opcode, results, operands, cache } in &self.rows {
            write!(output, r#"{{"type":"operation","index":{index},"offset":{offset},"#)?;
            write!(output, r#""opcode":"{opcode}","results":{},"#, json_strings(results))?;
            write!(output, r#""operands":{},"#, json_strings(operands))?;
            write!(output, r#""cache":{},"#, json_strings(cache))?;
            writeln!(output, "{}}}", place(function.locations.at(*offset).point))?;
        }
        Ok(())
    }
}

impl Row {
    /// Each further entry of the cache has a line of its own.
    fn write_text(&self, output: &mut String) -> fmt::Result {
        let equals = if self.results.is_empty() { "" } else { " = " };
        let (results, operands) = (self.results.join(", "), self.operands.join(", "));
        let operation = format!("{results}{equals}{} {operands}", self.opcode);
        let mut entries = self.cache.iter().map(String::as_str);
        let first_entry = entries.next().unwrap_or_default();
        let line = format!("  {:6}  {operation:OPERATION_WIDTH$} {first_entry}", self.index);
        writeln!(output, "{}", line.trim_end())?;
        entries.try_for_each(|entry| writeln!(output, "  {0:6}  {0:OPERATION_WIDTH$} {entry}", ""))
    }
}
