//! Any text reads as a valid time or as NaN, and as the same one whether it is narrow or wide.
#![no_main]

use joke::internals::base::date;
use joke::internals::base::text::{Text, TextBuffer};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let text = TextBuffer::from(input);
    let wide: Vec<u16> = input.encode_utf16().collect();
    let [time, wide_time] = [text.as_text(), Text::Utf16(&wide)].map(date::parse);
    assert!(time == wide_time || (time.is_nan() && wide_time.is_nan()));
    assert!(time.is_nan() || time == date::time_clip(time));
});
