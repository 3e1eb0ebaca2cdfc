//! Edge cases of the primitives. Expected values are Node's.

use num_bigint::BigInt;

use super::text::{Text, TextBuffer};
use super::{bigint, date, number, search, unicode, uri};

fn ascii(text: &str) -> Text<'_> {
    Text::Latin1(text.as_bytes())
}

#[test]
fn operators_wrap_round_and_keep_signs() {
    let wrapped =
        [-1.9, 4294967297.0, 2f64.powi(63) + 2048.0, 1e300, f64::NAN].map(number::to_int32);
    assert_eq!(wrapped, [-1, 1, 2048, 0, 0]);
    assert_eq!([0.5, 1.5, 300.0, -1.0].map(number::to_uint8_clamp), [0, 2, 255, 0]);
    assert_eq!([0.49999999999999994, 2.5, -2.5].map(number::round), [0.0, 3.0, -2.0]);
    assert!(number::round(-0.5).is_sign_negative());
    assert!(number::remainder(-4.0, 2.0).is_sign_negative());
    assert_eq!(number::remainder(2f64.powi(63), 10.0), 8.0);
    assert!(number::exponentiate(1.0, f64::INFINITY).is_nan());
}

#[test]
fn float16_rounds_once() {
    for bits in 0..0x7BFF {
        let middle = number::from_float16_bits(bits).midpoint(number::from_float16_bits(bits + 1));
        let rounded = [middle.next_down(), middle, middle.next_up()].map(number::to_float16_bits);
        assert_eq!(rounded, [bits, bits + bits % 2, bits + 1]);
    }
    assert_eq!([65520.0, f64::MAX, f64::INFINITY].map(number::to_float16_bits), [0x7C00; 3]);
}

#[test]
fn sums_round_once() {
    let total = |terms: &[f64]| {
        let mut sum = number::ExactSum::default();
        terms.iter().for_each(|&term| sum.add(term));
        sum.total()
    };
    assert_eq!(total(&[1e308, 1e308, 0.1, -1e308, -1e308]), 0.1);
    assert_eq!(total(&[5e-324, 5e-324]), 1e-323);
    assert!(total(&[-0.0]).is_sign_negative() && total(&[1.0, -1.0]).is_sign_positive());
    assert!(total(&[f64::INFINITY, f64::NEG_INFINITY]).is_nan());
}

#[test]
fn printed_ties_go_up() {
    assert_eq!(number::to_fixed(2.5, 0), "3");
    assert_eq!(number::to_fixed(1.005, 2), "1.00");
    assert_eq!(number::to_exponential(25.0, Some(0)), "3e+1");
    assert_eq!(number::to_exponential(0.00012, None), "1.2e-4");
    assert_eq!(number::to_precision(99.5, 2), "1.0e+2");
    assert_eq!(number::to_radix(-255.5, 16), "-ff.8");
}

#[test]
fn numbers_parse_by_the_javascript_grammar() {
    assert_eq!([" 0x1F ", "", "-.5e1"].map(ascii).map(number::from_text), [31.0, 0.0, -5.0]);
    assert!(
        ["inf", "1e", "-0x1", "."].map(ascii).map(number::from_text).iter().all(|n| n.is_nan())
    );
    assert_eq!(number::parse_float(ascii("1.5e+px")), 1.5);
    assert_eq!(number::parse_int(ascii("-0x10g"), 0), -16.0);
    assert_eq!(["1.5", "1.50"].map(ascii).map(number::canonical_numeric), [Some(1.5), None]);
}

#[test]
fn bigints_convert_exactly_and_refuse_huge_results() {
    let [two, huge] = [2, u64::MAX].map(BigInt::from);
    assert_eq!(bigint::exponentiate(&two, &bigint::MAX_BITS.into()), Err(bigint::Error::TooBig));
    assert_eq!(bigint::shift_left(&two, &huge), Err(bigint::Error::TooBig));
    assert_eq!(bigint::shift_right(&-&two, &huge), Ok((-1).into()));
    assert_eq!(bigint::as_int_n(64, &huge), (-1).into());
    assert_eq!(bigint::as_uint_n(65, &-two), Ok(&huge * 2));
    assert_eq!(bigint::compare_to_f64(&huge, 2f64.powi(64)), Some(std::cmp::Ordering::Less));
    let above_tie = (BigInt::from((1u64 << 53) + 1) << 200) + 1;
    assert_eq!(bigint::to_f64(&above_tie), 2f64.powi(253).next_up());
    let long = BigInt::from(7).pow(30_000);
    assert_eq!(bigint::from_text(ascii(&long.to_string())), Some(long));
}

#[test]
fn case_mapping_keeps_lone_surrogates_and_finds_final_sigma() {
    let lower = unicode::to_lower(Text::Utf16(&[0x391, 0x3A3, 0xD800, 0x3A3]));
    assert_eq!(lower, TextBuffer::Utf16(vec![0x3B1, 0x3C2, 0xD800, 0x3C3]));
    assert_eq!(unicode::to_upper(Text::Latin1(b"\xDF\xFF")), "SSŸ".into());
    assert_eq!(unicode::normalize(Text::Latin1(b"\xE9"), unicode::Form::Nfd), "e\u{301}".into());
    assert_eq!(unicode::to_well_formed(Text::Utf16(&[0xDC00])), "\u{FFFD}".into());
}

#[test]
fn searches_agree_with_trying_every_position() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let bytes: Vec<u8> = (0..120).map(|_| u8::from(random.u8(..8) == 0)).collect();
        let wide: Vec<u16> = bytes.iter().copied().map(u16::from).collect();
        let (length, from) = (random.usize(..30), random.usize(..100));
        let matches = |&start: &usize| bytes[start..90].starts_with(&bytes[90..90 + length]);
        let texts = [Text::Latin1(&bytes), Text::Utf16(&wide)];
        let haystack = texts[random.usize(..2)].slice(0..90);
        let needle = texts[random.usize(..2)].slice(90..90 + length);
        assert_eq!(search::find(haystack, needle, from), (from..=90).find(matches));
        assert_eq!(search::find_last(haystack, needle, from), (0..=from.min(90)).rfind(matches));
    }
}

#[test]
fn percent_encoding_checks_its_utf8() {
    assert_eq!(uri::encode_uri(Text::Latin1(b"/\xE9 ")), Ok("/%C3%A9%20".into()));
    assert_eq!(uri::decode_uri(ascii("%2f%F0%9F%98%80")), Ok("%2f😀".into()));
    for malformed in ["%", "%80", "%C0%80", "%ED%A0%80", "%FF"] {
        assert_eq!(uri::decode_uri_component(ascii(malformed)), Err(uri::Error::Malformed));
    }
    assert_eq!(uri::escape(Text::Utf16(&[0x100, 0x20])), Ok("%u0100%20".into()));
    assert_eq!(uri::unescape(ascii("%u0100%41%u1")), "ĀA%u1".into());
}

#[test]
fn dates_print_and_parse_over_the_whole_range() {
    assert_eq!(date::to_iso_string(-8.64e15).unwrap(), "-271821-04-20T00:00:00.000Z");
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let time = random.i64(-8_640_000_000_000_000..=8_640_000_000_000_000) as f64;
        assert_eq!(date::parse(ascii(&date::to_iso_string(time).unwrap())), time);
    }
    for text in
        ["Tue, 05 Mar 2024 13:45:00 EST", "March 5, 2024 6:45 PM UTC", "3/5/24 19:45 +01:00"]
    {
        assert_eq!(date::to_utc_string(date::parse(ascii(text))), "Tue, 05 Mar 2024 18:45:00 GMT");
    }
}
