//! The pattern that CLDR gives for a set of fields, which ICU4X has only for a few sets and widths.
//!
//! <https://unicode.org/reports/tr35/tr35-dates.html#Matching_Skeletons>

use super::request::Request;
use crate::builtins::intl::cldr::{DATES, Values};
use crate::builtins::intl::options::Word;
use icu::locale::Locale;

/// A field as a pattern spells it: a letter, and how many times that is written.
type Run = (char, usize);

fn runs(text: &str) -> impl Iterator<Item = Run> {
    let mut characters = text.chars().peekable();
    std::iter::from_fn(move || {
        let letter = characters.next()?;
        Some((letter, 1 + std::iter::from_fn(|| characters.next_if_eq(&letter)).count()))
    })
}

/// The letter that a skeleton has for a field of a pattern.
fn family(letter: char) -> char {
    match letter {
        'L' => 'M',
        'c' | 'e' => 'E',
        'K' => 'h',
        'k' => 'H',
        other => other,
    }
}

fn is_text((letter, count): Run) -> bool {
    matches!(letter, 'G' | 'E') || count >= 3
}

fn run(letter: char, width: Option<Word>) -> Option<Run> {
    Some(match width? {
        "2-digit" => (letter, 2),
        "short" if letter == 'M' => (letter, 3),
        "long" => (letter, 4),
        "narrow" => (letter, 5),
        _ => (letter, 1),
    })
}

/// The pattern's text, unless CLDR has none for just these fields.
pub fn pattern(locale: &Locale, request: &Request, has_twelve_hours: bool) -> Option<String> {
    if request.has_style() || request.day_period.is_some() || request.fraction.is_some() {
        return None;
    }
    let values = DATES.of(locale)?;
    let Request { era, year, month, weekday, day, hour, minute, second, zone, .. } = *request;
    let date = [run('G', era), run('y', year), run('M', month), run('E', weekday), run('d', day)];
    let hour = run(if has_twelve_hours { 'h' } else { 'H' }, hour);
    let time = [hour, run('m', minute), run('s', second), zone.map(|_| ('v', 1))];
    let [date, time]: [Vec<Run>; 2] =
        [&date[..], &time].map(|it| it.iter().flatten().copied().collect());
    let nearest = |wanted: &[Run]| nearest(&values, wanted, zone);
    nearest(&[&date[..], &time].concat()).or_else(|| {
        let joint = values.get(match (month, weekday) {
            (Some("long"), Some(_)) => "full",
            (Some("long"), None) => "long",
            (Some("short"), _) => "medium",
            _ => "short",
        })?;
        Some(joint.replace("{1}", &nearest(&date)?).replace("{0}", &nearest(&time)?))
    })
}

/// Of the skeletons with the same fields, takes the one with the nearest widths and adjusts its pattern.
fn nearest(values: &Values, wanted: &[Run], zone: Option<Word>) -> Option<String> {
    let distance = |skeleton: &str| {
        runs(skeleton).map(|run| run.0).eq(wanted.iter().map(|run| run.0)).then_some(())?;
        let gaps = runs(skeleton)
            .zip(wanted)
            .map(|(has, &wants)| (is_text(has) == is_text(wants)).then(|| has.1.abs_diff(wants.1)));
        gaps.sum::<Option<usize>>()
    };
    let candidates = values.entries().filter_map(|(key, _)| Some((distance(key)?, key.len(), key)));
    let (.., skeleton) = candidates.filter(|it| values.get(it.2).is_some()).min()?;
    let (mut text, mut is_quoted) = (String::new(), false);
    for (letter, mut count) in runs(values.get(skeleton)?) {
        is_quoted ^= letter == '\'' && count % 2 == 1;
        let field =
            runs(skeleton).zip(wanted).find(|(has, _)| !is_quoted && has.0 == family(letter));
        match (field, zone) {
            (Some(_), Some(zone)) if letter == 'v' => {
                text += zone_field(zone);
                continue;
            }
            // The locale's own padding stands where the skeleton asks for no other. A month that is a
            // number where a name was asked for has its word in the literal text, as in 1月.
            (Some((has, &wants)), _)
                if has != wants
                    && !matches!(letter, 'm' | 's')
                    && is_text((has.0, count)) == is_text(wants) =>
            {
                count = wants.1;
            }
            _ => {}
        }
        // Words such as "in the evening" are only for those who ask for them.
        text.extend(std::iter::repeat_n(
            if letter == 'B' && !is_quoted { 'a' } else { letter },
            count,
        ));
    }
    Some(text)
}

fn zone_field(style: Word) -> &'static str {
    match style {
        "short" => "z",
        "long" => "zzzz",
        "shortOffset" => "O",
        "longOffset" => "OOOO",
        "shortGeneric" => "v",
        _ => "vvvv",
    }
}
