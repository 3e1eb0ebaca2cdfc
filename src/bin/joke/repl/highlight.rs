//! Colouring input as it is typed. It is seldom valid yet, so this only tells tokens apart.

use super::editor::is_name_part;

const KEYWORD: &str = "35";
const LITERAL: &str = "33";
const STRING: &str = "32";
const REGEXP: &str = "31";
const COMMENT: &str = "90";

const KEYWORDS: &str = "async await break case catch class const continue debugger default delete \
    do else export extends finally for function if import in instanceof let new of return static \
    super switch this throw try typeof using var void while with yield";
const LITERALS: &str = "false Infinity NaN null true undefined";

/// What the token before says about this one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Previous {
    /// A slash divides.
    Value,
    /// A keyword is a property's name.
    Dot,
    Other,
}

impl Previous {
    fn of(token: &str, colour: Option<&str>) -> Self {
        match (token, colour) {
            (".", _) => Self::Dot,
            (")" | "]" | "}" | "this", _) | (_, Some(LITERAL | STRING | REGEXP)) => Self::Value,
            (_, None) if token.ends_with(is_name_part) => Self::Value,
            _ => Self::Other,
        }
    }
}

pub fn highlight(input: &str) -> String {
    let (mut coloured, mut rest, mut previous) = (String::new(), input, Previous::Other);
    while let Some(first) = rest.chars().next() {
        let (length, colour) = token(rest, first, previous);
        let (text, after) = rest.split_at(length);
        match colour {
            Some(colour) => coloured.extend(["\x1b[", colour, "m", text, "\x1b[0m"]),
            None => coloured += text,
        }
        if !first.is_whitespace() && colour != Some(COMMENT) {
            previous = Previous::of(text, colour);
        }
        rest = after;
    }
    coloured
}

/// The length and the colour of the token that `text` starts with.
fn token(text: &str, first: char, previous: Previous) -> (usize, Option<&'static str>) {
    let until = |end: Option<usize>| end.unwrap_or(text.len());
    match first {
        '/' if text.starts_with("//") => (until(text.find('\n')), Some(COMMENT)),
        '/' if text.starts_with("/*") => {
            (until(text[2..].find("*/").map(|at| at + 4)), Some(COMMENT))
        }
        '/' if previous != Previous::Value => (until(closing(text, first)), Some(REGEXP)),
        '"' | '\'' | '`' => (until(closing(text, first)), Some(STRING)),
        '0'..='9' => (until(text.find(|it| !is_name_part(it) && it != '.')), Some(LITERAL)),
        _ if is_name_part(first) => {
            let word = &text[..until(text.find(|it| !is_name_part(it)))];
            let classes = [(KEYWORDS, KEYWORD), (LITERALS, LITERAL)].into_iter();
            let mut classes =
                classes.filter(|(words, _)| previous != Previous::Dot && is_among(word, words));
            (word.len(), classes.next().map(|(_, colour)| colour))
        }
        _ => (first.len_utf8(), None),
    }
}

fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

/// Just past the delimiter that closes a string or a regexp.
fn closing(text: &str, delimiter: char) -> Option<usize> {
    let (mut characters, mut is_in_class) = (text.char_indices().skip(1), false);
    loop {
        match characters.next()? {
            (_, '\\') => _ = characters.next(),
            (at, '\n') if delimiter != '`' => return Some(at),
            (_, bracket @ ('[' | ']')) if delimiter == '/' => is_in_class = bracket == '[',
            (at, character) if character == delimiter && !is_in_class => return Some(at + 1),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_get_their_colours() {
        let marked = |input| highlight(input).replace("\x1b[0m", ">").replace("\x1b[", "<");
        assert_eq!(marked("let é = a.new / 1.5 // no"), "<35mlet> é = a.new / <33m1.5> <90m// no>");
        assert_eq!(marked(r#"f(/[/]/, 'a\'', "b"#), r#"f(<31m/[/]/>, <32m'a\''>, <32m"b>"#);
    }
}
