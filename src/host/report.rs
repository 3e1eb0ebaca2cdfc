//! The report of an uncaught exception: where it arose, then the exception itself.

use super::inspect::{self, Style};
use crate::bytecode::Source;
use crate::runtime::*;
use std::ops::Range;

/// A longer line, as in minified code, is shown only around the fault.
const WINDOW: usize = 120;

/// The text for an uncaught exception, without a final newline. After a stop, clear that first.
pub fn report(cx: &mut Context, exception: Local, colours: bool) -> String {
    let place = place(cx, exception, colours);
    let description = inspect::inspect_uncaught(cx, exception, colours).unwrap_or_else(|thrown| {
        cx.take_exception(thrown);
        cx.describe(exception)
    });
    let is_error = exception.as_object().is_some_and(|object| inspect::is_error(cx, object));
    let description = if is_error { description } else { format!("Uncaught {description}") };
    match place {
        Some(place) => format!("{place}\n\n{description}"),
        None => description,
    }
}

/// The file and line that an error came from, and that line's text.
pub(super) fn line_of(cx: &Context, error: Local) -> Option<String> {
    let Some((source, location)) = cx.syntax_error_place(error) else {
        return place(cx, error, false);
    };
    let line = source.shown_position(location.point).line;
    let excerpt = excerpt(&source, location.point..location.end, false);
    Some(format!("{}:{line}\n{excerpt}", source.shown_name()))
}

fn place(cx: &Context, exception: Local, colours: bool) -> Option<String> {
    if let Some((source, location)) = cx.syntax_error_place(exception) {
        return Some(place_with_column(&source, location.point..location.end, colours));
    }
    let Some(error) = exception.as_stateful::<ErrorData>(cx) else {
        // No stack follows to give the column.
        let (code, offset) = cx.machine().where_thrown(exception.inside(cx))?;
        let (source, point) = (&code.function.source, code.function.locations.at(offset).point);
        return (!source.is_host).then(|| place_with_column(source, point..point, colours));
    };
    let frame = error.state::<ErrorData>(cx).frames.borrow().first()?.clone();
    let (source, point) = (&frame.function.source, frame.location().point);
    let original = super::loader::source_map::original(cx, source, point);
    let (source, point) = original.as_ref().map_or((&**source, point), |(it, point)| (it, *point));
    let excerpt = excerpt(source, point..point, colours);
    Some(format!("{}:{}\n{excerpt}", source.shown_name(), source.shown_position(point).line))
}

fn place_with_column(source: &Source, range: Range<u32>, colours: bool) -> String {
    let position = source.line_column(range.start);
    format!(
        "{}:{}:{}\n{}",
        source.shown_name(),
        position.line,
        position.column,
        excerpt(source, range, colours)
    )
}

/// The line that a range starts on, with carets beneath the range.
fn excerpt(source: &Source, range: Range<u32>, colours: bool) -> String {
    let line = source.line(source.line_column(range.start).line);
    let line_start = line.as_ptr().addr() - source.text.as_ptr().addr();
    let within =
        |offset: u32| line.floor_char_boundary((offset as usize).saturating_sub(line_start));
    let (start, end) = (within(range.start), within(range.end.max(range.start)));
    let shown = match line.len() > WINDOW {
        true => line.floor_char_boundary(start.saturating_sub(WINDOW / 2)),
        false => 0,
    };
    let shown = shown..line.floor_char_boundary(shown + WINDOW);
    let ellipsis = |is_cut| if is_cut { "..." } else { "" };
    let before = [ellipsis(shown.start > 0), &line[shown.start..start]].concat();
    // Tabs stay tabs, so that the caret lines up however wide the terminal makes them.
    let gaps: Vec<_> = before.split('\t').map(|part| " ".repeat(inspect::width(part))).collect();
    let carets = "^".repeat(inspect::width(&line[start..end.min(shown.end)]).max(1));
    format!(
        "{before}{}{}\n{}{}",
        &line[start..shown.end],
        ellipsis(shown.end < line.len()),
        gaps.join("\t"),
        Style::Fault.paint(carets, colours)
    )
}
