//! What listings look like.

use super::*;
use crate::bytecode::Instruction::*;
use crate::bytecode::fixture::{function, name};
use crate::bytecode::*;
use std::sync::Arc;

fn at(point: u32) -> Location {
    Location { start: point, end: point, point }
}

fn sample() -> Function {
    let code = [
        LoadLocal { local: LocalIndex(0) },
        GetProperty { name: ConstantIndex(0) },
        Return,
        StoreLocal { local: LocalIndex(1) },
        Push { constant: ConstantIndex(0) },
        Return,
    ];
    let text = "function sample(point) {\n  try { return point.x; }\n  catch { return 'x'; }\n}";
    let mut sample = function(&code, &[(3, 1)]);
    sample.flags = FunctionFlags::STRICT;
    sample.handlers = Box::new([Handler {
        range: 0..5,
        target: Label(0),
        kind: crate::bytecode::HandlerKind::Catch,
    }]);
    sample.captures = Box::new([Capture { name: name("total"), source: CaptureSource::Module(2) }]);
    sample.variables =
        Box::new([Variable { name: name("point"), local: LocalIndex(0), range: 0..10 }]);
    sample.locations = LocationTable::new(&[(0, at(40)), (2, at(46)), (5, at(53))]);
    sample.source = Arc::new(Source::new("sample.js", text));
    sample
}

#[test]
fn text_shows_the_frame_the_source_and_the_depths() {
    let expected = "\
sample (ordinary, strict) at sample.js:1:1
  parameters   %0 point
  locals       %1
  captures     total (module variable 2)
  temporaries  2
  handler      0..5 -> L0
  ; 2: try { return point.x; }
       0  [0]  LOAD_LOCAL           point
       2  [1]  GET_PROPERTY         x
       4  [1]  RETURN
  ; 3: catch { return 'x'; }
  L0:
       5  [1]  STORE_LOCAL          %1
       7  [0]  PUSH                 \"x\"
       9  [1]  RETURN
";
    assert_eq!(disassemble(&sample(), DumpFormat::Text), expected);
}

#[test]
fn json_has_a_line_for_each_function_and_instruction() {
    let mut outer = sample();
    outer.functions = Box::new([Arc::new(function(&[], &[]))]);
    let listing = disassemble(&outer, DumpFormat::Json);
    let lines: Vec<serde_json::Value> =
        listing.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(lines[0]["handlers"], serde_json::json!([{ "start": 0, "end": 5, "target": "L0" }]));
    let expected = serde_json::json!({
        "type": "instruction", "function": 0, "offset": 5, "labels": ["L0"], "depth": 1,
        "mnemonic": "STORE_LOCAL", "operands": ["%1"], "line": 3, "column": 3,
    });
    assert_eq!(lines[4], expected);
    assert_eq!(lines[7]["parent"], 0);
    assert_eq!(lines[7]["fault"], "invalid bytecode in 'sample': execution can run past the end");
}

#[test]
fn a_long_line_is_shown_through_a_window() {
    let text = format!("{}here{}", "é".repeat(500), "b".repeat(500));
    assert_eq!(
        excerpts::window(&text, 1000).1,
        format!("…{}here{}…", "é".repeat(15), "b".repeat(66))
    );
}

#[test]
fn an_operand_out_of_range_is_shown_as_such() {
    let shown = format_instruction(&sample(), 0, Push { constant: ConstantIndex(9) });
    assert!(shown.ends_with("<invalid Constant(ConstantIndex(9))>"), "{shown}");
}
