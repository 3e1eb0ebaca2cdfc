//! The legacy methods that wrap a string in an HTML tag.

use super::{Builder, this_string};
use crate::base::search;
use crate::base::text::Text;
use crate::runtime::*;

pub(super) const METHODS: &[Member] = &[
    method("anchor", 1, |cx, args| create_html(cx, args, "a", Some("name"))),
    method("big", 0, |cx, args| create_html(cx, args, "big", None)),
    method("blink", 0, |cx, args| create_html(cx, args, "blink", None)),
    method("bold", 0, |cx, args| create_html(cx, args, "b", None)),
    method("fixed", 0, |cx, args| create_html(cx, args, "tt", None)),
    method("fontcolor", 1, |cx, args| create_html(cx, args, "font", Some("color"))),
    method("fontsize", 1, |cx, args| create_html(cx, args, "font", Some("size"))),
    method("italics", 0, |cx, args| create_html(cx, args, "i", None)),
    method("link", 1, |cx, args| create_html(cx, args, "a", Some("href"))),
    method("small", 0, |cx, args| create_html(cx, args, "small", None)),
    method("strike", 0, |cx, args| create_html(cx, args, "strike", None)),
    method("sub", 0, |cx, args| create_html(cx, args, "sub", None)),
    method("sup", 0, |cx, args| create_html(cx, args, "sup", None)),
];

/// <https://tc39.es/ecma262/#sec-createhtml>
fn create_html(cx: &mut Context, args: Args, tag: &str, attribute: Option<&str>) -> Result<Local> {
    let content = this_string(cx, args)?;
    let mut html = Builder::default();
    html.push_ascii(cx, &format!("<{tag}"))?;
    if let Some(attribute) = attribute {
        let value = args.get(cx, 0).to_string(cx)?;
        html.push_ascii(cx, &format!(" {attribute}=\""))?;
        let (mut position, length) = (0, value.length(cx));
        while let Some(quote) = search::find(value.text(cx), Text::Latin1(b"\""), position) {
            html.push_slice(cx, value, position..quote)?;
            html.push_ascii(cx, "&quot;")?;
            position = quote + 1;
        }
        html.push_slice(cx, value, position..length)?;
        html.push_ascii(cx, "\"")?;
    }
    html.push_ascii(cx, ">")?;
    html.push(cx, content)?;
    html.push_ascii(cx, &format!("</{tag}>"))?;
    Ok(html.finish(cx)?.into())
}
