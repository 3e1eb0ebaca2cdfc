//! Putting an object's entries on one line, on a line each, or in columns.
//!
//! The thresholds are those that make lines break where Node breaks them.

use super::Inspector;
use super::options::Compact;
use super::outline::Outline;
use super::style::{length, width};

/// A list of no more entries than this is never set in columns.
const SHORT_LIST: usize = 6;
const MAX_COLUMNS: f64 = 15.0;
/// How many times taller than wide a character is, for making a block of columns look square.
const CHARACTER_ASPECT: f64 = 2.5;
/// A comma and a space.
const SEPARATOR: usize = 2;

impl Inspector {
    /// The object that is innermost of those open.
    pub(super) fn lay_out(
        &self,
        outline: &Outline,
        entries: Vec<String>,
        is_numeric: bool,
    ) -> String {
        let Compact::Levels(levels) = self.options.compact else {
            return self.lay_out_compactly(outline, &entries);
        };
        let (Outline { base, open, .. }, close) = (outline, outline.close());
        let gap = if base.is_empty() { "" } else { " " };
        let is_long_list = levels >= 1.0 && outline.is_list && entries.len() > SHORT_LIST;
        let rows = is_long_list.then(|| self.in_columns(&entries, levels, is_numeric)).flatten();
        let inner_levels = self.latest_level as f64 - self.open.len() as f64;
        let margin = entries.len() + self.indentation + length(open) + base.chars().count() + 10;
        if rows.is_none()
            && levels >= 1.0
            && inner_levels < levels
            && !entries.iter().any(|entry| entry.contains('\n'))
            && self.fits(base, &entries, margin)
        {
            return format!("{base}{gap}{open} {} {close}", entries.join(", "));
        }
        let newline = format!("\n{}", " ".repeat(self.indentation));
        let lines = rows.unwrap_or(entries).join(&format!(",{newline}  "));
        format!("{base}{gap}{open}{newline}  {lines}{newline}{close}")
    }

    fn lay_out_compactly(&self, outline: &Outline, entries: &[String]) -> String {
        let (Outline { base, open, .. }, close) = (outline, outline.close());
        let head = if base.is_empty() { open.clone() } else { format!("{open} {base}") };
        if self.fits(base, entries, 0) {
            return format!("{head} {} {close}", entries.join(", "));
        }
        let newline = format!("\n{}", " ".repeat(self.indentation + 2));
        let gap = if head.len() == 1 { " " } else { &newline };
        format!("{head}{gap}{} {close}", entries.join(&format!(",{newline}")))
    }

    fn fits(&self, base: &str, entries: &[String], margin: usize) -> bool {
        let total: usize = entries.iter().map(|entry| length(entry) + 1).sum();
        (total + margin) as f64 <= self.options.break_length && !base.contains('\n')
    }

    /// Rows of several entries each, if the entries are short and alike enough for that.
    fn in_columns(&self, entries: &[String], levels: f64, is_numeric: bool) -> Option<Vec<String>> {
        // The note of how many more there are gets a row of its own.
        let has_note = entries.len() as f64 > self.options.max_array_length;
        let (cells, note) = entries.split_at(entries.len() - usize::from(has_note));
        let widths: Vec<usize> = cells.iter().map(|cell| width(cell)).collect();
        let count = self.column_count(&widths, entries.len(), levels)?;
        let column_width = |column| widths.iter().skip(column).step_by(count).max().copied();
        let columns: Vec<usize> = (0..count).filter_map(column_width).collect();
        let rows = cells.chunks(count).zip(widths.chunks(count)).map(|(cells, widths)| {
            let mut row = String::new();
            for (column, cell) in cells.iter().enumerate() {
                let padding = " ".repeat(columns[column] - widths[column]);
                let (before, after) = if is_numeric { (&*padding, "") } else { ("", &*padding) };
                row.extend([before, cell]);
                if column + 1 < cells.len() {
                    row.extend([", ", after]);
                }
            }
            row
        });
        Some(rows.chain(note.iter().cloned()).collect())
    }

    fn column_count(&self, widths: &[usize], entry_count: usize, levels: f64) -> Option<usize> {
        let widest = *widths.iter().max()?;
        let cell = (widest + SEPARATOR) as f64;
        let total = widths.iter().map(|width| width + SEPARATOR).sum::<usize>() as f64;
        let room = self.options.break_length - self.indentation as f64;
        let is_even = total / cell > 5.0 || widest <= 6;
        // Entries that are mostly shorter than the widest can take more columns.
        let slack = (cell - total / entry_count as f64).sqrt();
        let typical = (cell - 3.0 - slack).max(1.0);
        let square = (CHARACTER_ASPECT * typical * widths.len() as f64).sqrt() / typical;
        let count = square.round().min((room / cell).floor()).min(levels * 4.0).min(MAX_COLUMNS);
        (is_even && cell * 3.0 < room && count >= 2.0).then_some(count as usize)
    }
}
