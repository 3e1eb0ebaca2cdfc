//! A regexp finds the same groups in narrow and in wide text, and they lie inside it.
//!
//! The input is three lines: the flags, the pattern and the text.
#![no_main]

use joke::internals::base::stack::StackLimit;
use joke::internals::base::text::{Text, TextBuffer};
use joke::internals::regexp::{Flags, Matcher, Native, Query, Regex, Span};
use std::ops::Range;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let lines: Vec<_> = input.splitn(3, '\n').map(TextBuffer::from).collect();
    let [flags, pattern, text] = &lines[..] else { return };
    let Some(flags) = Flags::parse(flags.as_text()) else { return };
    let Ok(regex) = Regex::new(pattern.as_text(), flags, StackLimit::current()) else { return };
    let wide: Vec<u16> = text.as_text().units().collect();
    for start in [0, wide.len() / 2] {
        let both = [text.as_text(), Text::Utf16(&wide)].map(|text| find(&regex, text, start));
        if let [Some(groups), Some(wide_groups)] = both {
            assert_eq!(groups, wide_groups);
            assert!(groups.iter().flatten().all(|it| it.start <= it.end && it.end <= wide.len()));
        }
    }
});

/// The groups, which are none if there is no match. A search that takes long is given up.
fn find(regex: &Regex, text: Text<'_>, start: usize) -> Option<Vec<Option<Range<usize>>>> {
    let (query, mut found) = (Query { start, is_sticky: false, limit: 1 }, Vec::new());
    Matcher::new(Native::AtFirstUse).find(regex, text, query, &mut found, &mut || true).ok()?;
    Some(found.into_iter().map(Span::range).collect())
}
