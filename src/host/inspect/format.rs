//! `util.format`: `%s` and its relatives, then the remaining values with spaces between.

use super::naming::own_constructor;
use super::{InspectOptions, inspect, proxy_target};
use crate::base::number;
use crate::builtins::json;
use crate::runtime::*;

/// The classes whose instances `%s` inspects, since their `toString` is the language's own.
const STANDARD_CLASSES: [&str; 9] =
    ["Object", "Array", "Error", "Date", "RegExp", "Number", "String", "Boolean", "Symbol"];

/// `util.formatWithOptions`
pub fn format(cx: &mut Context, values: &[Local], options: &InspectOptions) -> Result<String> {
    let Some((&first, mut rest)) = values.split_first() else { return Ok(String::new()) };
    let mut text = plain(cx, first, options)?;
    if first.as_string().is_some() && !rest.is_empty() && text.contains('%') {
        text = substitute(cx, &text, &mut rest, options)?;
    }
    for &value in rest {
        text.push(' ');
        append(cx, &mut text, |cx| plain(cx, value, options))?;
    }
    Ok(text)
}

/// The same as a builtin, whose first argument is the options.
pub fn format_with_options(cx: &mut Context, args: Args) -> Result<Local> {
    let given = args.get(cx, 0);
    if !given.is_object() {
        return Err(crate::host::errors::invalid_type(
            cx,
            "inspectOptions",
            "of type object",
            given,
        ));
    }
    let options = InspectOptions::given(cx, given)?;
    let text = format(cx, &args.rest(cx, 1), &options)?;
    cx.new_string(text).map(Local::from)
}

fn append(
    cx: &mut Context,
    text: &mut String,
    make: impl FnOnce(&mut Context) -> Result<String>,
) -> Result<()> {
    let part = cx.scope(make)?;
    cx.check_string_length(text.len() + part.len())?;
    cx.reserve(text.len() + part.len())?;
    text.push_str(&part);
    Ok(())
}

/// A string as it is, and anything else inspected.
fn plain(cx: &mut Context, value: Local, options: &InspectOptions) -> Result<String> {
    match value.as_string().map(|string| string.text(cx)) {
        Some(text) => Ok(text.as_ascii().map_or_else(|| text.to_string(), String::from)),
        None => inspect(cx, value, options),
    }
}

/// Fills a template's placeholders, taking values from the front of `values`.
fn substitute(
    cx: &mut Context,
    mut template: &str,
    values: &mut &[Local],
    options: &InspectOptions,
) -> Result<String> {
    let mut text = String::new();
    while let Some((before, after)) = template.split_once('%') {
        text.push_str(before);
        match (after.chars().next(), values.split_first()) {
            (Some(letter), Some((&value, rest))) if "sdifjoOc".contains(letter) => {
                append(cx, &mut text, |cx| convert(cx, letter, value, options))?;
                (template, *values) = (&after[1..], rest);
            }
            _ => {
                text.push('%');
                template = after.strip_prefix('%').unwrap_or(after);
            }
        }
    }
    Ok(text + template)
}

fn convert(
    cx: &mut Context,
    letter: char,
    value: Local,
    options: &InspectOptions,
) -> Result<String> {
    let colourless = InspectOptions { colours: false, ..*options };
    let number = match letter {
        'c' => return Ok(String::new()),
        'j' => return to_json(cx, value),
        'O' => return inspect(cx, value, options),
        'o' => {
            let all =
                InspectOptions { show_hidden: true, show_proxy: true, depth: 4.0, ..*options };
            return inspect(cx, value, &all);
        }
        's' => {
            let has_own_text = value.as_object().is_some_and(|it| has_own_text(cx, it));
            let value = if has_own_text { value.to_string(cx)?.into() } else { value };
            return plain(cx, value, &InspectOptions { depth: 0.0, ..colourless });
        }
        'd' | 'i' if value.as_bigint().is_some() => value,
        _ if value.as_symbol().is_some() => f64::NAN.into(),
        'd' => value.to_number(cx)?.into(),
        'i' => number::parse_int(value.to_string(cx)?.text(cx), 0).into(),
        _ => number::parse_float(value.to_string(cx)?.text(cx)).into(),
    };
    inspect(cx, number, &colourless)
}

/// Whether an object is a function, or says for itself how it becomes a string.
fn has_own_text(cx: &Context, object: Object) -> bool {
    let Some(object) = proxy_target(cx, object).0.map(|it| it.inside(cx)) else { return false };
    let keys = [name!("toString").inside(cx), WellKnown::ToPrimitive.inside(cx)];
    let holder = std::iter::successors(Some(object), |link| link.prototype()).find(|link| {
        let methods =
            keys.iter().filter_map(|&key| link.get_own(cx.heap(), key)?.value.as_object());
        methods.into_iter().any(|method| method.is_callable())
    });
    let is_standard = |holder| {
        let class = own_constructor(cx, holder).and_then(|class| cx.name_of(class.inside(cx)));
        class.is_some_and(|class| class == "TypedArray" || STANDARD_CLASSES.contains(&&*class))
    };
    object.is_callable() || holder.is_some_and(|it| it == object || !is_standard(cx.root(it)))
}

fn to_json(cx: &mut Context, value: Local) -> Result<String> {
    let text = cx.intrinsic(&json::JSON).local().invoke(cx, name!("stringify"), &[value]);
    let exception = match cx.outcome(text)? {
        Ok(text) => return Ok(text.to_string(cx)?.to_utf8(cx)),
        Err(exception) => exception,
    };
    match exception.to_string(cx)?.to_utf8(cx).starts_with("TypeError: Converting circular") {
        true => Ok("[Circular]".into()),
        false => Err(cx.throw(exception)),
    }
}
