//! What a failed assertion says.

use super::error::Failure;
use crate::host::inspect::{self, Compact, InspectOptions};
use crate::runtime::*;
use similar::{Algorithm, DiffTag};

/// Two values shorter than this together share a line.
const SHORT_LENGTH: usize = 12;
const LINE_WIDTH: usize = 80;
/// A diff takes quadratic time at worst, so only this many lines of each value are compared.
const MAX_COMPARED_LINES: usize = 2000;

/// A value in full, with one entry on each line.
pub fn show(cx: &mut Context, value: Local) -> Result<String> {
    let options = InspectOptions {
        compact: Compact::Levels(0.0),
        custom_inspect: false,
        max_array_length: f64::INFINITY,
        sorted: true,
        getters: true,
        ..InspectOptions::to_depth(1000.0)
    };
    inspect::inspect_without_frames(cx, value, &options)
}

pub fn show_briefly(cx: &mut Context, value: Local) -> Result<String> {
    inspect::inspect(cx, value, &InspectOptions::default())
}

/// The first line of the source of the call that is running.
pub fn calling_line(cx: &Context) -> Option<String> {
    let error = cx.new_error(ErrorKind::Error, "");
    let frames = error.state::<ErrorData>(cx).frames.borrow();
    let (frame, location) = frames.first().map(|frame| (frame, frame.location()))?;
    let rest = frame.function.source.text.get(location.start as usize..)?.lines().next()?;
    let mut depth = 0;
    let end = rest.find(|character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == ')' && depth == 0
    });
    Some(end.map_or(rest, |end| &rest[..=end]).into())
}

pub fn about_match(cx: &mut Context, input: Local, pattern: Local, should: bool) -> Result<String> {
    let fault = if should { "did not match" } else { "was expected to not match" };
    let (pattern, input) = (show_briefly(cx, pattern)?, show_briefly(cx, input)?);
    Ok(format!("The input {fault} the regular expression {pattern}. Input:\n\n{input}\n"))
}

/// The script's own message replaces all but a diff.
pub fn compare(cx: &mut Context, failure: Failure<'_>, custom: Option<String>) -> Result<String> {
    let Failure { operator, .. } = failure;
    let has_diff = matches!(
        operator,
        "strictEqual" | "deepStrictEqual" | "partialDeepStrictEqual" | "throws" | "rejects"
    );
    if !has_diff && let Some(custom) = custom {
        return Ok(custom);
    }
    let (actual, expected) = (show(cx, failure.actual)?, show(cx, failure.expected)?);
    let unequal = |heading: &str| match actual.lines().count() {
        1 if actual.len() <= 5 => format!("Expected \"actual\" {heading} {actual}"),
        1 => format!("Expected \"actual\" {heading}\n\n{actual}"),
        _ => format!("Expected \"actual\" {heading}\n\n{actual}\n"),
    };
    Ok(match operator {
        _ if has_diff => difference(failure, custom, &actual, &expected),
        "notStrictEqual" if failure.actual.is_object() => {
            unequal("not to be reference-equal to \"expected\":")
        }
        "notStrictEqual" => unequal("to be strictly unequal to:"),
        "notDeepStrictEqual" => unequal("not to be strictly deep-equal to:"),
        "notDeepEqual" => {
            format!("Expected \"actual\" not to be loosely deep-equal to:\n\n{actual}")
        }
        "deepEqual" => format!(
            "Expected values to be loosely deep-equal:\n\n{actual}\n\nshould loosely deep-equal\n\n\
             {expected}"
        ),
        _ => format!("{actual} {operator} {expected}"),
    })
}

fn difference(
    failure: Failure<'_>,
    custom: Option<String>,
    actual: &str,
    expected: &str,
) -> String {
    let are_objects = failure.actual.is_object() && failure.expected.is_object();
    let is_same_text = are_objects && actual == expected;
    let heading = custom.as_deref().unwrap_or(match failure.operator {
        _ if is_same_text => "Values have same structure but are not reference-equal:",
        "strictEqual" if are_objects => {
            "Expected \"actual\" to be reference-equal to \"expected\":"
        }
        "strictEqual" => "Expected values to be strictly equal:",
        "partialDeepStrictEqual" => "Expected values to be partially and strictly deep-equal:",
        _ => "Expected values to be strictly deep-equal:",
    });
    let strings = [failure.actual, failure.expected].iter().filter_map(|it| it.as_string()).count();
    let length = actual.len() + expected.len();
    let body = if is_same_text {
        format!("{actual}\n")
    } else if are_objects || actual.contains('\n') || expected.contains('\n') {
        differing_lines(actual, expected)
    } else if length - 2 * strings <= SHORT_LENGTH {
        return format!("{heading}\n\n{actual} !== {expected}\n");
    } else {
        let shared = actual.chars().zip(expected.chars()).position(|(ours, theirs)| ours != theirs);
        let shared = shared.filter(|&shared| shared > 2 && strings == 2 && length <= LINE_WIDTH);
        let caret = shared.map(|shared| format!("  {}^\n", " ".repeat(shared)));
        format!("+ {actual}\n- {expected}\n{}", caret.unwrap_or_default())
    };
    format!("{heading}\n{}\n{body}", if is_same_text { "" } else { "+ actual - expected\n" })
}

/// Lines that differ only in a final comma count as the same.
fn differing_lines(actual: &str, expected: &str) -> String {
    let [actual, expected] =
        [actual, expected].map(|text| text.lines().take(MAX_COMPARED_LINES).collect::<Vec<_>>());
    let [ours, theirs] = [&actual, &expected]
        .map(|lines| lines.iter().map(|line| line.trim_end_matches(',')).collect::<Vec<_>>());
    let mut text = String::new();
    let mut add =
        |mark: &str, lines: &[&str]| text.extend(lines.iter().flat_map(|it| [mark, it, "\n"]));
    for change in similar::capture_diff_slices(Algorithm::Myers, &ours, &theirs) {
        let (tag, in_actual, in_expected) = change.as_tag_tuple();
        if tag == DiffTag::Equal {
            let lines = actual[in_actual].iter().zip(&expected[in_expected]);
            lines.for_each(|(&ours, &theirs)| add("  ", &[ours.max(theirs)]));
        } else {
            add("+ ", &actual[in_actual]);
            add("- ", &expected[in_expected]);
        }
    }
    text
}
