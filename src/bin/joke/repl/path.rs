//! Reading backward from the cursor, to find what a name is being completed on.

use super::editor::{is_name, is_name_part};

/// What to complete: a global variable and its properties, and the start of one more.
#[derive(Debug, PartialEq)]
pub struct Path<'a> {
    pub names: Vec<String>,
    pub prefix: &'a str,
    /// The quote that the last name follows, as in `object["na`.
    pub quote: Option<char>,
}

/// Anything that would have to be run gives none.
pub fn path_before(text: &str) -> Option<Path<'_>> {
    if let Some(start) = text.rfind(['"', '\''])
        && let Some(object) = text[..start].strip_suffix('[').filter(|it| ends_with_value(it))
        && let Some(names) = names_of(object)
    {
        return Some(Path {
            names,
            prefix: &text[start + 1..],
            quote: text[start..].chars().next(),
        });
    }
    let rest = text.trim_end_matches(is_name_part);
    let names = before_dot(rest).map_or(Some(Vec::new()), names_of)?;
    Some(Path { names, prefix: &text[rest.len()..], quote: None })
}

fn before_dot(text: &str) -> Option<&str> {
    let object = text.strip_suffix('.').filter(|_| !text.ends_with("..."))?;
    Some(object.strip_suffix('?').unwrap_or(object))
}

/// The names that lead to the value at the end of `text`. A literal goes by its class's prototype.
fn names_of(mut text: &str) -> Option<Vec<String>> {
    let mut names = Vec::new();
    loop {
        let class = match text.chars().next_back()? {
            '"' | '\'' | '`' => "String",
            '/' => "RegExp",
            '}' => "Object",
            ')' => parenthesised_class(text)?,
            ']' => {
                let open = opening(text, '[', ']')?;
                if ends_with_value(&text[..open]) {
                    names.insert(0, literal_key(&text[open + 1..text.len() - 1])?);
                    text = text[..open].strip_suffix("?.").unwrap_or(&text[..open]);
                    continue;
                }
                "Array"
            }
            _ => {
                let rest = text.trim_end_matches(is_name_part);
                let name = &text[rest.len()..];
                if rest.ends_with('/')
                    && rest.matches('/').count() > 1
                    && name.chars().all(|it| "dgimsuvy".contains(it))
                {
                    "RegExp"
                } else {
                    names.insert(0, Some(name).filter(|name| is_name(name))?.to_owned());
                    let Some(object) = before_dot(rest) else { return Some(names) };
                    text = object;
                    continue;
                }
            }
        };
        return Some([vec![class.into(), "prototype".into()], names].concat());
    }
}

fn ends_with_value(text: &str) -> bool {
    text.ends_with(|last| is_name_part(last) || ")]\"'`".contains(last)) || text.ends_with("?.")
}

/// Where the bracket that ends `text` was opened.
fn opening(text: &str, open: char, close: char) -> Option<usize> {
    let mut depth = 0;
    let mut brackets = text.rmatch_indices([open, close]);
    let closes_all = |&(_, bracket): &(usize, &str)| {
        depth += if bracket.starts_with(close) { 1 } else { -1 };
        depth == 0
    };
    Some(brackets.find(closes_all)?.0)
}

/// The class of `(1.5)` or `({})`.
fn parenthesised_class(text: &str) -> Option<&'static str> {
    let open = opening(text, '(', ')').filter(|&open| !ends_with_value(&text[..open]))?;
    let inner = text[open + 1..text.len() - 1].trim();
    match inner {
        _ if inner.starts_with('{') && inner.ends_with('}') => Some("Object"),
        _ if inner.starts_with(|first: char| !first.is_alphabetic()) => {
            inner.parse::<f64>().ok().map(|_| "Number")
        }
        _ => None,
    }
}

/// The name that `0` or `"name"` stands for between brackets.
fn literal_key(text: &str) -> Option<String> {
    let text = text.trim();
    let quoted =
        ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote));
    let name = quoted.filter(|name| !name.contains(['"', '\'', '\\']));
    name.or(text.parse::<u32>().is_ok().then_some(text)).map(String::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_names_literals_and_plain_keys() {
        for (text, expected) in [
            ("1 + Ma", Some("|Ma")),
            ("f(a.b?.é", Some("a b|é")),
            ("[...list.", Some("list|")),
            ("'abc'.toU", Some("String prototype|toU")),
            ("x = [[1], 2].fl", Some("Array prototype|fl")),
            ("/a/g.te", Some("RegExp prototype|te")),
            ("(1.5).to", Some("Number prototype|to")),
            ("a[0]['b c'].d", Some("a 0 b c|d")),
            ("a.b[\"two w", Some("a b|two w")),
            ("a['x'] + b.c", Some("b|c")),
            ("a[i].b", None),
            ("launch().to", None),
            ("1.5", None),
        ] {
            let found = path_before(text).map(|it| format!("{}|{}", it.names.join(" "), it.prefix));
            assert_eq!(found.as_deref(), expected, "{text}");
        }
    }
}
