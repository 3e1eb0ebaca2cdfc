//! serde in both directions.

use crate::{failure, strict_context};
use joke::*;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Shape {
    Dot,
    Circle(f64),
    Line(i32, i32),
    Frame { width: u8 },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Drawing {
    title: Option<String>,
    shapes: Vec<Shape>,
    layers: BTreeMap<i32, (char, bool)>,
    #[serde(rename = "0")]
    first: (),
}

#[test]
fn data_has_the_shape_of_its_json() -> Result<()> {
    let drawing = Drawing {
        title: Some("né".into()),
        shapes: vec![Shape::Dot, Shape::Circle(0.5), Shape::Line(1, -1), Shape::Frame { width: 2 }],
        layers: BTreeMap::from([(-1, ('😀', true)), (4, ('a', false))]),
        first: (),
    };
    let (cx, drawings) = (&mut strict_context(), vec![drawing; 3]);
    cx.set_global("drawings", Serde(&drawings))?;
    let text: String = cx.eval("JSON.stringify(drawings)")?;
    assert_eq!(serde_json::from_str::<Json>(&text).unwrap(), json!(drawings));
    assert_eq!(cx.global::<Serde<Vec<Drawing>>>("drawings")?.0, drawings);
    Ok(())
}

fn random_json(random: &mut fastrand::Rng, depth: u32) -> Json {
    let text = |random: &mut fastrand::Rng| ["", "a", "7", "é", "__proto__"][random.usize(..5)];
    let length = random.usize(..4);
    match random.u8(..if depth == 0 { 5 } else { 7 }) {
        0 => Json::Null,
        1 => json!(random.bool()),
        2 => json!(random.i64(..) >> random.u32(..64)),
        3 => json!(f64::from(random.i32(..)) + 0.5),
        4 => json!(text(random)),
        5 => (0..length).map(|_| random_json(random, depth - 1)).collect(),
        _ => (0..length).map(|_| (text(random), random_json(random, depth - 1))).collect(),
    }
}

#[test]
fn any_json_survives_the_round_trip() -> Result<()> {
    let (cx, mut random) = (&mut strict_context(), fastrand::Rng::with_seed(8));
    for _ in 0..300 {
        let data = random_json(&mut random, 4);
        assert_eq!(Value::from_rust(cx, Serde(&data))?.to::<Serde<Json>>(cx)?.0, data);
    }
    Ok(())
}

#[test]
fn errors_give_the_path() {
    let cx = &mut strict_context();
    for (source, expected) in [
        (
            "({ shapes: ['Dot', { Frame: { width: 300 } }] })",
            "shapes[1].Frame.width: expected an integer that fits u8, got 300",
        ),
        ("({ shapes: [{ Frame: {} }] })", "shapes[0].Frame: missing field `width`"),
        ("({ shapes: [0] })", "shapes[0]: expected a string, got 0"),
        (
            "({ layers: { 3: ['a', true, 1] } })",
            "layers.3: invalid length 3, expected fewer elements",
        ),
        ("({ title() {} })", "title: expected data, got function title"),
    ] {
        assert_eq!(
            failure::<Serde<Drawing>>(cx, source).to_string(),
            format!("TypeError: {expected}")
        );
    }
    let unwritable = BTreeMap::from([("outer", [BTreeMap::from([([1], 1)])])]);
    assert_eq!(cx.set_global("it", Serde(unwritable)).unwrap_err().path().unwrap(), "outer[0]");
}

#[test]
fn builtin_objects_read_as_data() -> Result<()> {
    let cx = &mut strict_context();
    let source = "[new Date(0), new Set([1]), new Map([['a', 1]]), Uint8Array.of(1), 2n ** 63n,
        { get lazy() { return [1] }, gone: undefined }]";
    let expected =
        json!(["1970-01-01T00:00:00.000Z", [1], { "a": 1 }, [1], 1u64 << 63, { "lazy": [1] }]);
    assert_eq!(cx.eval::<Serde<Json>>(source)?.0, expected);
    assert_eq!(failure::<Serde<Json>>(cx, "({ get a() { throw 'no' } })").to_string(), "no");
    Ok(())
}

#[test]
fn bytes_are_a_uint8_array() -> Result<()> {
    let (cx, bytes) = (&mut strict_context(), c"ab".to_owned());
    cx.set_global("bytes", Serde(&bytes))?;
    assert!(cx.eval::<bool>("bytes instanceof Uint8Array")?);
    assert_eq!(cx.eval::<Serde<std::ffi::CString>>("bytes.buffer")?.0, bytes);
    Ok(())
}

#[test]
fn cyclic_and_exploding_values_are_errors() {
    let cx = &mut Context::builder().memory_limit(4 << 20).build();
    let error = failure::<Serde<Json>>(cx, "var ring = {}; ring.next = ring");
    assert_eq!(error.message(), "the value is cyclic or nested too deeply");
    let error =
        failure::<Serde<Json>>(cx, "var it; for (let i = 0; i < 60; i++) it = [it, it]; it");
    assert_eq!(error.message(), "the value is too large to copy within the limits");
}
