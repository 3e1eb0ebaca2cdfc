//! `console.table`.

use crate::heap::Collection;
use crate::host::inspect::{self, InspectOptions, width};
use crate::runtime::*;
use indexmap::IndexMap;

struct Column {
    heading: String,
    /// The rows past the end are blank.
    cells: Vec<String>,
}

impl Column {
    fn new(heading: impl Into<String>) -> Self {
        Self { heading: heading.into(), cells: Vec::new() }
    }

    fn set(&mut self, row: usize, cell: String) {
        self.cells.resize(row, String::new());
        self.cells.push(cell);
    }
}

/// Given the data, perhaps the names of the columns, and the inspector's options.
pub(super) fn draw_table(cx: &mut Context, args: Args) -> Result<Local> {
    let names = args.get(cx, 1).as_object().map(|names| names.to_arguments(cx)).transpose()?;
    let keys = names.map(|names| names.into_iter().map(|name| name.to_property_key(cx)).collect());
    let chosen: Option<Vec<Key>> = keys.transpose()?;
    let (data, options) =
        (args.get(cx, 0).to_object(cx)?, &InspectOptions::given(cx, args.get(cx, 2))?);
    let columns = match data.inside(cx).payload::<Collection<'_>>() {
        Some(table) => {
            let entries = table.entries().map(|(key, value)| [cx.root(key), cx.root(value)]);
            collection_columns(cx, entries.collect(), table.is_set, options)?
        }
        None => object_columns(cx, data, chosen.as_deref(), options)?,
    };
    draw(cx, &columns)
}

fn enumerable_keys(cx: &mut Context, object: Object) -> Result<Vec<Key>> {
    let mut keys = Vec::new();
    for key in object.own_keys(cx)? {
        if key.as_symbol().is_none() && object.has_enumerable_property(cx, key)? {
            keys.push(key);
        }
    }
    Ok(keys)
}

fn cell(cx: &mut Context, value: Local, options: &InspectOptions) -> Result<String> {
    let is_large = match value.as_object() {
        Some(object) => !object.is_array(cx)? && enumerable_keys(cx, object)?.len() > 2,
        None => false,
    };
    let options = InspectOptions {
        depth: if is_large { -1.0 } else { 0.0 },
        max_array_length: 3.0,
        break_length: f64::INFINITY,
        ..*options
    };
    inspect::inspect(cx, value, &options)
}

fn collection_columns(
    cx: &mut Context,
    entries: Vec<[Local; 2]>,
    is_set: bool,
    options: &InspectOptions,
) -> Result<Vec<Column>> {
    let mut columns = Vec::from(["(iteration index)", "Key", "Values"].map(Column::new));
    for (row, [key, value]) in entries.into_iter().enumerate() {
        for (column, value) in columns.iter_mut().zip([row.into(), key, value]) {
            column.set(row, cx.scope(|cx| cell(cx, value, options))?);
        }
    }
    if is_set {
        columns.remove(1);
    }
    Ok(columns)
}

fn object_columns(
    cx: &mut Context,
    data: Object,
    chosen: Option<&[Key]>,
    options: &InspectOptions,
) -> Result<Vec<Column>> {
    let (mut index, mut values) = (Column::new("(index)"), Column::new("Values"));
    let mut named = IndexMap::<String, Column>::new();
    for (row, key) in enumerable_keys(cx, data)?.into_iter().enumerate() {
        cx.scope(|cx| {
            index.set(row, key.describe(cx));
            let item = data.get(cx, key)?;
            let keys = match (chosen, item.as_object()) {
                (Some(chosen), _) => chosen.to_vec(),
                (None, Some(item)) => enumerable_keys(cx, item)?,
                (None, None) => return cell(cx, item, options).map(|text| values.set(row, text)),
            };
            for key in keys {
                let column = named.entry(key.describe(cx)).or_insert_with_key(|it| Column::new(it));
                if let Some(item) = item.as_object()
                    && item.has_own_property(cx, key)?
                {
                    let value = item.get(cx, key)?;
                    column.set(row, cell(cx, value, options)?);
                }
            }
            // Rows with keys of their own make the table grow with the square of their number.
            cx.check_string_length(row * named.len() * size_of::<String>())
        })?;
    }
    // As the keys of an object, indexes come first and in order.
    named.sort_by_key(|name, _| name.parse::<u32>().map_or(u64::MAX, u64::from));
    let values = Some(values).filter(|values| !values.cells.is_empty());
    Ok([index].into_iter().chain(named.into_values()).chain(values).collect())
}

fn draw(cx: &mut Context, columns: &[Column]) -> Result<Local> {
    let widest = |it: &Column| it.cells.iter().chain([&it.heading]).map(|cell| width(cell)).max();
    let widths: Vec<usize> = columns.iter().filter_map(widest).collect();
    let row_count = columns[0].cells.len();
    let length = widths.iter().map(|width| width + 3).sum::<usize>().saturating_mul(row_count + 4);
    cx.check_string_length(length)?;
    cx.reserve(length * 3)?;
    cx.work(length / 16)?;
    let rule = |[left, middle, right]: [&str; 3]| {
        let parts: Vec<_> = widths.iter().map(|width| "─".repeat(width + 2)).collect();
        [left, &parts.join(middle), right].concat()
    };
    let row = |cell: &dyn Fn(&Column) -> &str| {
        let cells = columns.iter().map(cell).zip(&widths);
        let cells =
            cells.map(|(cell, room)| format!("│ {cell}{} ", " ".repeat(room - width(cell))));
        cells.collect::<String>() + "│"
    };
    let mut lines = vec![rule(["┌", "┬", "┐"]), row(&|it| &it.heading), rule(["├", "┼", "┤"])];
    lines.extend(
        (0..row_count).map(|index| row(&|it| it.cells.get(index).map_or("", String::as_str))),
    );
    lines.push(rule(["└", "┴", "┘"]));
    cx.new_string(lines.join("\n")).map(Local::from)
}
