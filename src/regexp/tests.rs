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

type Groups = Vec<Option<Range<usize>>>;

/// The groups of each match, one after another.
fn search(
    matcher: &mut Matcher,
    regex: &Regex,
    text: Text<'_>,
    query: Query,
    mut poll: impl FnMut() -> bool,
) -> Result<Groups, Stop> {
    let mut found = Vec::new();
    matcher.find(regex, text, query, &mut found, &mut poll)?;
    Ok(found.into_iter().map(Span::range).collect())
}

const FIRST: Query = Query { start: 0, is_sticky: false, limit: 1 };

fn find(regex: &Regex, text: Text<'_>, query: Query) -> Groups {
    search(&mut Matcher::new(Native::Never), regex, text, query, || false).unwrap()
}

fn random_query(rng: &mut Rng) -> Query {
    Query { start: rng.usize(..3), is_sticky: rng.u32(..4) == 0, limit: rng.usize(1..4) }
}

/// The groups of the first match, joined by commas, with `-` for those that are unset.
fn groups(pattern: &str, letters: &str, text: &str) -> Option<String> {
    let regex = compile(pattern, letters, Mode::Optimized).unwrap();
    let text = TextBuffer::from(text);
    let show = |range| text.as_text().slice(range).to_string();
    let found = find(&regex, text.as_text(), FIRST).into_iter();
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

const ENGINES: [Native; 2] = [Native::Never, Native::AtFirstUse];

#[test]
fn long_searches_can_be_interrupted() {
    let text = vec![b'x'; 1 << 20];
    let choices = "(?:x|x)".repeat(40) + "y";
    for pattern in ["(x+x+)+y", "y", "yz", "^x*", "^.*?y", "[a-m]", r"^(x{9})\1*$", &choices] {
        for native in ENGINES {
            let regex = compile(pattern, "", Mode::Optimized).unwrap();
            let mut matcher = Matcher::new(native);
            let stop = search(&mut matcher, &regex, Text::Latin1(&text), FIRST, || true).err();
            assert_eq!(stop, Some(Stop::Interrupted), "{pattern}");
        }
    }
}

#[test]
fn the_backtrack_stack_is_bounded() {
    for native in ENGINES {
        let regex = compile("(x|){1000000000}", "", Mode::Optimized).unwrap();
        let mut matcher = Matcher::new(native);
        matcher.byte_limit = (native != Native::Never).then_some(8 << 20);
        let stop = search(&mut matcher, &regex, Text::Latin1(b""), FIRST, || false).err();
        assert_eq!(stop, Some(Stop::TooComplex));
    }
}

#[test]
fn finds_a_landmark_across_the_chunks_of_a_scan() {
    let regex = compile("needle", "", Mode::Optimized).unwrap();
    for start in 4 * STEPS_PER_POLL - 6..4 * STEPS_PER_POLL + 3 {
        let text = " ".repeat(start) + "needle";
        assert_eq!(find(&regex, Text::Latin1(text.as_bytes()), FIRST), [Some(start..start + 6)]);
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
        4 => {
            pick(rng, r"abca aab [ac] [^] [^\n] \S \p{L} \P{Ll} [😀-😎σ] [^Σ] é k \ude00 \2").into()
        }
        _ => pick(rng, r"a a b ab c . [ab] [^a] \w \W \s \n σ 😀 \ud83d \1").into(),
    };
    if rng.bool() {
        atom
    } else {
        atom + pick(rng, "* + ? {2} {0,2} {2,} {0} {1,50}") + pick(rng, "  ?")
    }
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
            let query = random_query(&mut rng);
            let expected = find(&plain, text.as_text(), query);
            let actual = find(&optimized, text.as_text(), query);
            assert_eq!(actual, expected, "/{pattern}/{letters} on {source:?} for {query:?}");
            matches += usize::from(!actual.is_empty());
        }
    }
    assert!(matches > 5000);
}

#[test]
fn long_scans_pass_over_no_match() {
    let mut rng = Rng::with_seed(5);
    let mut far_matches = 0;
    for _ in 0..600 {
        let terms = [(); 3].map(|()| pick(&mut rng, r"  ^ [abc] [aσ😀] (?:ab|c|ba) \w{1,3} b?"));
        let pattern = format!("{}(?:{})", terms.concat(), random_pattern(&mut rng, 0));
        let letters = pick(&mut rng, " i m u");
        let Ok(plain) = compile(&pattern, letters, Mode::Plain) else { continue };
        let optimized = compile(&pattern, letters, Mode::Optimized).unwrap();
        let alphabet = if rng.bool() { "a a b c - \n" } else { "a a b \n σ 😀" };
        let mut source = String::new();
        for _ in 0..8 {
            source += &"-".repeat(rng.usize(..150));
            source.extend((0..rng.usize(..12)).map(|_| pick(&mut rng, alphabet)));
        }
        let (text, query) = (TextBuffer::from(source.as_str()), Query { limit: 20, ..FIRST });
        let expected = find(&plain, text.as_text(), query);
        let actual = find(&optimized, text.as_text(), query);
        assert_eq!(actual, expected, "/{pattern}/{letters} on {source:?}");
        far_matches += usize::from(actual.into_iter().flatten().any(|found| found.start > 200));
    }
    assert!(far_matches > 150);
}

/// Stretches of one character, which are long now and then, in text of either width.
#[cfg(native_tier)]
fn random_text(rng: &mut Rng) -> Vec<u16> {
    let narrow = [0x61, 0x61, 0x61, 0x62, 0x62, 0x63, 0x41, 0x20, 0x0A, 0xE9];
    let wide = [0x3C3, 0x3A3, 0x2028, 0x212A, 0x4E00, 0xD83D, 0xDE00];
    let is_wide = rng.bool();
    let mut units = Vec::new();
    for _ in 0..rng.usize(..10) {
        let character: &[u16] = match rng.u32(..8) {
            0 if is_wide => &[0xD83D, 0xDE00],
            1 | 2 if is_wide => &[rng.choice(wide).unwrap()],
            _ => &[rng.choice(narrow).unwrap()],
        };
        units.extend(character.repeat(if rng.u32(..16) == 0 { rng.usize(..70) } else { 1 }));
    }
    units
}

/// All that can be seen of a search: its result, how often it polled, and the work since then.
#[cfg(native_tier)]
fn observe(
    matcher: &mut Matcher,
    regex: &Regex,
    text: Text<'_>,
    query: Query,
) -> Result<(Groups, u32, isize), Stop> {
    let mut polls = 0;
    let poll = || {
        polls += 1;
        polls > 2
    };
    let groups = search(matcher, regex, text, query, poll)?;
    Ok((groups, polls, matcher.work_left()))
}

#[cfg(native_tier)]
#[test]
fn machine_code_agrees_with_the_interpreter_on_results_and_work() {
    let rounds = std::env::var("JOKE_REGEXP_ROUNDS").map_or(2500, |text| text.parse().unwrap());
    let mut rng = Rng::with_seed(11);
    let mut matchers = ENGINES.map(Matcher::new);
    let (mut matches, mut compilations) = (0, 0);
    for _ in 0..rounds {
        let (pattern, letters) = (random_pattern(&mut rng, 2), pick(&mut rng, "  i m s u iu v"));
        let mode = if rng.u32(..8) == 0 { Mode::Plain } else { Mode::Optimized };
        let [Ok(interpreted), Ok(compiled)] = [(); 2].map(|()| compile(&pattern, letters, mode))
        else {
            continue;
        };
        for _ in 0..12 {
            let units = random_text(&mut rng);
            let buffer = TextBuffer::from(Text::Utf16(&units));
            let text = if rng.u32(..4) == 0 { Text::Utf16(&units) } else { buffer.as_text() };
            let from = random_query(&mut rng);
            let expected = observe(&mut matchers[0], &interpreted, text, from);
            let actual = observe(&mut matchers[1], &compiled, text, from);
            assert_eq!(actual, expected, "/{pattern}/{letters} on {text:x?} from {from:?}");
            matches += usize::from(actual.is_ok_and(|(groups, ..)| !groups.is_empty()));
        }
        assert_eq!(interpreted.code_size(), 0);
        compilations += usize::from(compiled.code_size() > 0);
    }
    assert!(matches > 4 * rounds && compilations > rounds / 2);
}

#[cfg(native_tier)]
#[test]
fn machine_code_agrees_on_long_texts_and_on_the_bound_of_the_stack() {
    let text = "ab".repeat(20_000) + "c";
    for pattern in [r"^(?:(a)|b|ab)*c", r"\w+c", r"(?=(\w)+)\w*?c", r"^(\w{300,})\1c", r"[^d]*b"] {
        for byte_limit in [None, Some(1 << 10), Some(640_000), Some(1 << 20)] {
            let [expected, actual] = ENGINES.map(|native| {
                let regex = compile(pattern, "", Mode::Optimized).unwrap();
                let mut matcher = Matcher::new(native);
                matcher.byte_limit = byte_limit;
                let seen = observe(&mut matcher, &regex, Text::Latin1(text.as_bytes()), FIRST);
                assert_eq!(regex.code_size() > 0, native != Native::Never);
                seen
            });
            assert_eq!(actual, expected, "/{pattern}/ within {byte_limit:?}");
        }
    }
}

#[cfg(native_tier)]
#[test]
fn only_a_hot_pattern_is_compiled() {
    let regex = compile(r"\d+", "", Mode::Optimized).unwrap();
    let mut matcher = Matcher::new(Native::WhenHot);
    for (searches, is_compiled) in [(10, false), (1000, true)] {
        for _ in 0..searches {
            observe(&mut matcher, &regex, Text::Latin1(b"a 42"), FIRST).unwrap();
        }
        assert_eq!(regex.code_size() > 0, is_compiled);
    }
}
