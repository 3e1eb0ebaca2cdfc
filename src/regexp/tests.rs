//! Tests of matching, of syntax errors, of limits, and that the optimisations change no result.

use std::ops::Range;

use fastrand::Rng;

use super::compile::Mode;
use super::*;
use crate::base::text::TextBuffer;

fn flags(letters: &str) -> Flags {
    Flags::parse(Text::Latin1(letters.as_bytes())).unwrap()
}

fn compile(pattern: &str, letters: &str, mode: Mode) -> Result<Regex, SyntaxError> {
    let pattern = TextBuffer::from(pattern);
    Regex::with_mode(pattern.as_text(), flags(letters), StackLimit::current(), mode)
}

fn find(regex: &Regex, text: Text<'_>, start: usize, sticky: bool) -> Vec<Option<Range<usize>>> {
    let mut matcher = Matcher::new();
    let captures = matcher.find(regex, text, start, sticky, &mut || false).unwrap();
    captures.into_iter().flat_map(Captures::iter).collect()
}

/// The groups of the first match, joined by commas, with `-` for those that are unset.
fn groups(pattern: &str, letters: &str, text: &str) -> Option<String> {
    let regex = compile(pattern, letters, Mode::Optimized).unwrap();
    let text = TextBuffer::from(text);
    let show = |range| text.as_text().slice(range).to_string();
    let found = find(&regex, text.as_text(), 0, false).into_iter();
    let found: Vec<_> = found.map(|group| group.map_or("-".into(), show)).collect();
    (!found.is_empty()).then(|| found.join(","))
}

#[test]
fn flags_are_distinct_and_print_in_order() {
    assert_eq!(flags("ymgd").to_string(), "dgmy");
    for letters in ["gg", "uv", "x", "G"] {
        assert_eq!(Flags::parse(Text::Latin1(letters.as_bytes())), None);
    }
}

#[test]
fn finds_the_preferred_match() {
    for (pattern, letters, text, expected) in [
        (r"(\w+)@(\w+?)\b", "", "to: ada@home.org", Some("ada@home,ada,home")),
        (r"(?:(x)|(y))+", "", "xy", Some("xy,-,y")),
        (r"(x*)*y", "", "y", Some("y,-")),
        (r"(x*)+y", "", "y", Some("y,")),
        (r"(?:xy){2,3}?z", "", "xyxyxyxyz", Some("xyxyxyz")),
        (r"(?<=(\d+)(\d+))$", "", "2468", Some(",2,468")),
        (r"(?<=\1(x))y", "", "xy xxy", Some("y,x")),
        (r"(?!(x)y)x(.)", "", "xyxz", Some("xz,-,z")),
        (r"(?:(?<n>x)|(?<n>y))\k<n>", "", "xyy", Some("yy,-,y")),
        (r"x(?i:y(?-i:z))", "", "xYZ xYz", Some("xYz")),
        (r"^y$", "m", "x\ny\nz", Some("y")),
        (r"\101\8\c{]", "", r"A8\c{]", Some(r"A8\c{]")),
        (r"[\d-x]+", "", "w1-x", Some("1-x")),
        ("k", "i", "\u{212A}", None),
        ("k", "iu", "\u{212A}", Some("\u{212A}")),
        (r"(σ)\1", "i", "Σς", Some("Σς,Σ")),
        (r"\P{Ll}", "iu", "x", Some("x")),
        (r"\P{Ll}", "iv", "x", None),
        (r"\ud83d", "u", "😀", None),
        (r"^.{2}$", "u", "😀😀", Some("😀😀")),
        (r"[\p{sc=Greek}--[α-γ]]", "v", "aβδ", Some("δ")),
        (r"[\q{xy|xyz|}x]", "iv", "XYZ", Some("XYZ")),
        (r"^\p{RGI_Emoji}$", "v", "👩🏽‍🚀", Some("👩🏽‍🚀")),
        (r"x{1000000000}", "", "xxx", None),
        (r"(){1000000000}", "", "", Some(",")),
    ] {
        assert_eq!(groups(pattern, letters, text).as_deref(), expected, "/{pattern}/{letters}");
    }
}

#[test]
fn lists_names_in_order_of_declaration() {
    let regex = compile(r"\k<b>(?<a>.)(?<b>.)|(?<a>.)", "", Mode::Optimized).unwrap();
    let names: Vec<_> = regex.group_names().iter().map(|n| (&*n.name, &*n.groups)).collect();
    assert_eq!(names, [("a", &[1, 3][..]), ("b", &[2])]);
    assert_eq!(regex.group_count(), 4);
}

#[test]
fn refuses_bad_patterns() {
    for (pattern, letters, expected) in [
        ("(x", "", SyntaxError::UnterminatedGroup),
        ("x)", "", SyntaxError::UnmatchedParenthesis),
        ("x**", "", SyntaxError::NothingToRepeat),
        ("x{2,1}", "", SyntaxError::QuantifierOutOfOrder),
        ("[z-a]", "", SyntaxError::RangeOutOfOrder),
        ("(?:(?<n>.)|x)(?<n>.)", "", SyntaxError::DuplicateGroupName),
        (r"(?<n>.)\k<m>", "", SyntaxError::UnknownGroupName),
        ("(?i-i:x)", "", SyntaxError::RepeatedFlag),
        (r"\p{letter}", "u", SyntaxError::InvalidPropertyName),
        (r"\p{RGI_Emoji}", "u", SyntaxError::InvalidPropertyName),
        (r"[^\q{xy}]", "v", SyntaxError::NegatedClassWithStrings),
        ("[x&&y--z]", "v", SyntaxError::InvalidSetOperation),
        (&"(?:".repeat(1 << 18), "", SyntaxError::TooDeep),
        (&"[".repeat(1 << 18), "v", SyntaxError::TooDeep),
    ] {
        let text = Text::Latin1(pattern.as_bytes());
        assert_eq!(validate(text, flags(letters), StackLimit::current()), Err(expected));
        assert_eq!(compile(pattern, letters, Mode::Optimized).err(), Some(expected));
    }
}

#[test]
fn long_searches_can_be_interrupted() {
    let text = vec![b'x'; 1 << 20];
    for pattern in ["(x+x+)+y", "y", "yz", "^x*", "^.*?y"] {
        let regex = compile(pattern, "", Mode::Optimized).unwrap();
        let stop = Matcher::new().find(&regex, Text::Latin1(&text), 0, false, &mut || true).err();
        assert_eq!(stop, Some(Stop::Interrupted), "{pattern}");
    }
}

#[test]
fn the_backtrack_stack_is_bounded() {
    let regex = compile("(x|){1000000000}", "", Mode::Optimized).unwrap();
    let stop = Matcher::new().find(&regex, Text::Latin1(b""), 0, false, &mut || false).err();
    assert_eq!(stop, Some(Stop::TooComplex));
}

#[test]
fn finds_a_landmark_across_the_chunks_of_a_scan() {
    let regex = compile("needle", "", Mode::Optimized).unwrap();
    for start in 4 * STEPS_PER_POLL - 6..4 * STEPS_PER_POLL + 3 {
        let text = " ".repeat(start) + "needle";
        assert_eq!(find(&regex, Text::Latin1(text.as_bytes()), 0, false), [Some(start..start + 6)]);
    }
}

fn pick<'a>(rng: &mut Rng, choices: &'a str) -> &'a str {
    rng.choice(choices.split(' ').collect::<Vec<_>>()).unwrap()
}

fn random_pattern(rng: &mut Rng, depth: u32) -> String {
    let branches = if rng.bool() { 1 } else { rng.usize(1..=4) };
    let branch = |_| (0..rng.usize(..4)).map(|_| random_term(rng, depth)).collect::<String>();
    (0..branches).map(branch).collect::<Vec<_>>().join("|")
}

fn random_term(rng: &mut Rng, depth: u32) -> String {
    let atom = match rng.u32(..10) {
        0 => return pick(rng, r"^ $ \b \B").into(),
        1 if depth > 0 => {
            return format!("({}{})", pick(rng, "?= ?! ?<= ?<!"), random_pattern(rng, depth - 1));
        }
        2 | 3 if depth > 0 => format!("({}{})", pick(rng, " ?:"), random_pattern(rng, depth - 1)),
        _ => pick(rng, r"a a b ab c . [ab] [^a] \w \W \s \n σ 😀 \ud83d \1").into(),
    };
    if rng.bool() { atom } else { atom + pick(rng, "* + ? {2} {0,2} {2,} {0}") + pick(rng, "  ?") }
}

#[test]
fn optimisations_change_no_result() {
    let mut rng = Rng::with_seed(7);
    let mut matches = 0;
    for _ in 0..4000 {
        let (pattern, letters) = (random_pattern(&mut rng, 2), pick(&mut rng, "  i m s u iu v"));
        let Ok(plain) = compile(&pattern, letters, Mode::Plain) else { continue };
        let optimized = compile(&pattern, letters, Mode::Optimized).unwrap();
        for _ in 0..8 {
            let alphabet = if rng.bool() { "a a b c A - \n" } else { "a a b \n Σ 😀" };
            let source: String = (0..rng.usize(..8)).map(|_| pick(&mut rng, alphabet)).collect();
            let text = TextBuffer::from(source.as_str());
            let (start, sticky) = (rng.usize(..3), rng.u32(..4) == 0);
            let expected = find(&plain, text.as_text(), start, sticky);
            let actual = find(&optimized, text.as_text(), start, sticky);
            assert_eq!(actual, expected, "/{pattern}/{letters} on {source:?} from {start}");
            matches += usize::from(!actual.is_empty());
        }
    }
    assert!(matches > 5000);
}
