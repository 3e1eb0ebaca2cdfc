//! Aligning rows of text in columns.

use unicode_width::UnicodeWidthStr;

/// Indented lines, whose first `numeric` columns are set to the right.
pub fn align<const COLUMNS: usize>(rows: &[[String; COLUMNS]], numeric: usize) -> String {
    let widths: [usize; COLUMNS] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0));
    let mut text = String::new();
    for row in rows {
        let mut line = String::new();
        for (column, cell) in row.iter().enumerate() {
            let padding = " ".repeat(widths[column] - cell.width());
            line.extend(if column < numeric {
                ["  ", &padding, cell]
            } else {
                ["  ", cell, &padding]
            });
        }
        text.extend([line.trim_end(), "\n"]);
    }
    text
}
