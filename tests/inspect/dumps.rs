//! `-P`, `-A`, `-T`, `-L` and `--native`, as they are printed.

use crate::{json_lines, printed};
use insta::assert_snapshot;

const PROGRAM: &str = "class Box {
  constructor(item) { this.item = item; }
  get size() { return Math.abs(this.item); }
}
try { throw new Box(-2).size; } catch {}";

#[test]
fn tree() {
    assert_snapshot!(printed(&["-P"], PROGRAM));
}

#[test]
fn assembly() {
    assert_snapshot!(printed(&["-A"], PROGRAM));
}

#[test]
fn trace() {
    assert_snapshot!(printed(&["-T"], PROGRAM));
}

#[test]
fn debug_is_all_three() {
    let apart = ["-P", "-A", "-T"].map(|flag| printed(&[flag], PROGRAM));
    assert_eq!(printed(&["-d"], PROGRAM), apart.concat());
}

#[test]
fn json_has_an_object_on_each_line() {
    let lines = json_lines(&printed(&["-d", "--dump-format", "json"], PROGRAM));
    for kind in ["node", "function", "instruction", "step", "event"] {
        assert!(lines.iter().any(|line| line["type"] == kind), "no {kind}");
    }
}

#[test]
fn checking_dumps_without_running() {
    let dump = printed(&["--check", "-A"], "console.log(6 * 'seven'.length)");
    assert!(dump.contains("GET_METHOD") && !dump.lines().any(|line| line == "30"), "{dump}");
}

const SHAPES: &str = "class Shape { describe() { return this.area; } }
class Square extends Shape {
  constructor(side) { super(); this.side = side; }
  get area() { return this.side * this.side; }
}
function total(shapes) {
  let sum = 0;
  for (let index = 0; index < shapes.length; index++) sum += shapes[index].describe();
  return sum;
}
total([new Square(1.5), { area: 2, describe: Shape.prototype.describe }]);";

#[test]
fn lowered() {
    assert_snapshot!(printed(&["-L"], SHAPES));
}

#[test]
fn lowered_functions_are_chosen_by_name_and_can_be_json() {
    let lines =
        json_lines(&printed(&["--lowered-fn", "describe", "--dump-format", "json"], SHAPES));
    assert_eq!(lines.iter().filter(|line| line["type"] == "lowered").count(), 1);
    let read = lines.iter().find(|line| line["opcode"] == "GetPolymorphic").unwrap();
    assert_eq!(read["cache"].as_array().unwrap().len(), 2, "{read}");
}

#[test]
fn every_operation_of_the_examples_can_be_listed() {
    for example in crate::EXAMPLES {
        assert!(printed(&["-L", example], "").contains(" = Call "), "{example}");
    }
}

#[test]
#[cfg(native_tier)]
fn native_code_tells_what_it_inlined_and_why_it_was_left() {
    let program = "const half = number => number / 2 | 0;
        function outer(number) { return half(number) + 1; }
        for (let round = 0; round < 3000; round++) outer(round);
        for (let round = 0; round < 3000; round++) outer('8');";
    let report = crate::run(&["--native"], program).stderr;
    let is_told = |start: &str, part: &str| {
        report.lines().any(|line| line.starts_with(start) && line.contains(part))
    };
    assert!(is_told("compiled outer", "inlining half"), "{report}");
    assert!(is_told("discarded outer", "Divide at [stdin]:1:"), "{report}");
    assert!(crate::run(&["--native-graphs"], program).stderr.len() > 2 * report.len());
}
