//! `console.table`.

use crate::heap::Collection;
use crate::host::inspect::{self, InspectOptions, width};
use crate::host::{LogLevel, errors};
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

pub(super) fn table(cx: &mut Context, args: Args) -> Result<Local> {
    let chosen = match args.get(cx, 1).defined().map(Local::as_object) {
        None => None,
        Some(Some(names)) if names.is_array(cx)? => {
            let names = names.to_arguments(cx)?.into_iter().map(|name| name.to_property_key(cx));
            Some(names.collect::<Result<Vec<_>>>()?)
        }
        Some(_) => {
            return Err(errors::invalid_type(
                cx,
                "properties",
                "an instance of Array",
                args.get(cx, 1),
            ));
        }
    };
    let Some(data) = args.get(cx, 0).as_object().filter(|data| !data.inside(cx).is_callable())
    else {
        return super::print_values(cx, LogLevel::Log, &[args.get(cx, 0)]);
    };
    let columns = match data.inside(cx).payload::<Collection<'_>>() {
        Some(table) => {
            let entries = table.entries().map(|(key, value)| [cx.root(key), cx.root(value)]);
            collection_columns(cx, entries.collect(), table.is_set)?
        }
        None => object_columns(cx, data, chosen.as_deref())?,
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

fn cell(cx: &mut Context, value: Local) -> Result<String> {
    let is_large = match value.as_object() {
        Some(object) => !object.is_array(cx)? && enumerable_keys(cx, object)?.len() > 2,
        None => false,
    };
    let options = InspectOptions {
        depth: if is_large { -1.0 } else { 0.0 },
        max_array_length: 3.0,
        break_length: f64::INFINITY,
        ..super::options(cx, LogLevel::Log)?
    };
    inspect::inspect(cx, value, &options)
}

fn collection_columns(
    cx: &mut Context,
    entries: Vec<[Local; 2]>,
    is_set: bool,
) -> Result<Vec<Column>> {
    let mut columns = Vec::from(["(iteration index)", "Key", "Values"].map(Column::new));
    for (row, [key, value]) in entries.into_iter().enumerate() {
        for (column, value) in columns.iter_mut().zip([row.into(), key, value]) {
            column.set(row, cx.scope(|cx| cell(cx, value))?);
        }
    }
    if is_set {
        columns.remove(1);
    }
    Ok(columns)
}

fn object_columns(cx: &mut Context, data: Object, chosen: Option<&[Key]>) -> Result<Vec<Column>> {
    let (mut index, mut values) = (Column::new("(index)"), Column::new("Values"));
    let mut named = IndexMap::<String, Column>::new();
    for (row, key) in enumerable_keys(cx, data)?.into_iter().enumerate() {
        cx.scope(|cx| {
            index.set(row, key.describe(cx));
            let item = data.get(cx, key)?;
            let keys = match (chosen, item.as_object()) {
                (Some(chosen), _) => chosen.to_vec(),
                (None, Some(item)) => enumerable_keys(cx, item)?,
                (None, None) => return cell(cx, item).map(|text| values.set(row, text)),
            };
            for key in keys {
                let column = named.entry(key.describe(cx)).or_insert_with_key(|it| Column::new(it));
                if let Some(item) = item.as_object()
                    && item.has_own_property(cx, key)?
                {
                    let value = item.get(cx, key)?;
                    column.set(row, cell(cx, value)?);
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
    cx.check_string_length(widths.iter().sum())?;
    let rule = |cx: &mut Context, [left, middle, right]: [&str; 3]| {
        let parts: Vec<_> = widths.iter().map(|width| "─".repeat(width + 2)).collect();
        super::print(cx, LogLevel::Log, &[left, &parts.join(middle), right].concat())
    };
    let row = |cx: &mut Context, cell: &dyn Fn(&Column) -> &str| {
        let cells = columns.iter().map(cell).zip(&widths);
        let cells =
            cells.map(|(cell, room)| format!("│ {cell}{} ", " ".repeat(room - width(cell))));
        let line = cells.collect::<String>() + "│";
        cx.work(line.len() / 16)?;
        super::print(cx, LogLevel::Log, &line)
    };
    rule(cx, ["┌", "┬", "┐"])?;
    row(cx, &|column| &column.heading)?;
    rule(cx, ["├", "┼", "┤"])?;
    for index in 0..columns[0].cells.len() {
        row(cx, &|column| column.cells.get(index).map_or("", String::as_str))?;
    }
    rule(cx, ["└", "┴", "┘"])
}
