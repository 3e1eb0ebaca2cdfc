//! `-P`, `-A` and `-T`, as they are printed.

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
