//! What the tracer reports, and that it changes nothing.

use crate::{EXAMPLES, json_lines, printed};
use joke::internals::bytecode::{Source, verifier};
use joke::internals::runtime::{Context, Observation, Settings};
use std::cell::Cell;
use std::rc::Rc;

fn events(program: &str) -> Vec<String> {
    let lines = json_lines(&printed(&["-T", "--dump-format", "json"], program));
    let events = lines.iter().filter(|line| line["type"] == "event" && line["depth"] != 0);
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    events.map(|line| text(&line["event"]) + " " + &text(&line["subject"])).collect()
}

#[test]
fn the_traced_depth_is_the_verifiers_at_every_step() {
    for path in EXAMPLES {
        let cx = &mut Context::new(Settings {
            recipes: joke::internals::builtins::recipe,
            fast_paths: true,
            collect_at_every_safepoint: true,
            jit: None,
        });
        cx.evaluate(Source::new("", "var console = { log() {} }")).ok().unwrap();
        let steps = Rc::new(Cell::new(0));
        let counter = steps.clone();
        cx.set_observer(Some(Rc::new(move |cx, observation| {
            if let Observation::Instruction { depth } = observation {
                let frame = cx.machine().current_frame();
                let verified = verifier::stack_depths(&frame.code.function).unwrap();
                let step = verified.iter().find(|step| step.offset == frame.offset()).unwrap();
                assert_eq!(step.depth, Some(depth), "{path}: {:?}", step.instruction);
                counter.update(|count| count + 1);
            }
            Ok(())
        })));
        assert!(cx.evaluate(Source::new(path, std::fs::read_to_string(path).unwrap())).is_ok());
        assert!(steps.get() > 200);
    }
}

#[test]
fn the_examples_print_what_they_say_traced_or_not() {
    for path in EXAMPLES {
        let text = std::fs::read_to_string(path).unwrap();
        let expected = text.lines().filter_map(|line| Some(line.split_once("// prints: ")?.1));
        let expected: Vec<_> = expected.collect();
        assert_eq!(printed(&[path], "").lines().collect::<Vec<_>>(), expected);
        let traced = printed(&["-T", "--dump-format", "json", path], "");
        let own_lines = traced.lines().filter(|line| !line.starts_with(r#"{"type":"#));
        assert_eq!(own_lines.collect::<Vec<_>>(), expected);
    }
}

#[test]
fn showing_a_value_runs_no_script() {
    let program = "
        let touches = 0;
        const touch = () => { touches++; };
        const proxy = new Proxy(() => {}, new Proxy({}, { get: touch }));
        const keys = ['constructor', 'name', 'message', 'toString', Symbol.toStringTag];
        const values = [{}, [], new Error, class {}, Object.create(proxy), new Map];
        for (const value of values) {
          for (const key of keys) Object.defineProperty(value, key, { get: touch, enumerable: true });
          [value, proxy, Object.create(value), { value }];
        }
        console.log('touches', touches);";
    assert!(printed(&["-T"], program).contains("\ntouches 0\n"));
}

#[test]
fn suspending_and_resuming_are_events() {
    let program =
        "function* count() { yield 1; } [...count()]; (async function wait() { await 2; })()";
    let expected = [
        "call count()",
        "suspend until the first next()",
        "resume count",
        "yield 1",
        "resume count",
        "return undefined",
        "call wait()",
        "await 2",
    ];
    assert_eq!(events(program), expected);
}

#[test]
fn a_function_that_threw_to_a_builtin_is_entered_afresh() {
    let program =
        "function fail() { throw 1; } for (const _ of 'ab') new Promise(fail).catch(Date)";
    assert_eq!(events(program), ["call fail(…)", "throw 1", "call fail(…)", "throw 1"]);
}

#[test]
fn accessors_are_told_from_conversions() {
    let program = "const o = Object.defineProperty({}, 'x', { get() {}, set(to) {} });
        o[{ toString: () => 'x' }]; o.x = 1";
    let entries: Vec<_> = events(program).into_iter().filter(|it| it.ends_with(')')).collect();
    assert_eq!(entries, ["call toString()", "getter get()", "setter set(1)"]);
}

#[test]
fn a_name_narrows_the_trace() {
    let arguments = ["--trace-fn", "inner", "--dump-format", "json"];
    let lines =
        json_lines(&printed(&arguments, "const inner = () => 1, outer = () => inner(); outer()"));
    assert!(!lines.is_empty() && lines.iter().all(|line| line["function"] == "inner"));
}

#[test]
fn tracing_starts_and_stops_for_functions_that_are_hot() {
    let input = "function twice(n) { return n * 2; }
        function* sums() { for (let sum = 0;; yield sum) for (let i = 0; i < 9999; i++) sum += twice(1); }
        const all = sums(); all.next().value
        .trace on\ntwice(21)\n.trace off\ntwice(4)\nall.next().value\n.trace on\ntwice(5)\n";
    let output = printed(&["-i"], input);
    let calls: Vec<_> =
        output.lines().filter(|line| line.contains("→ call")).map(str::trim).collect();
    assert_eq!(calls, ["→ call twice(21), this = undefined", "→ call twice(5), this = undefined"]);
    assert!(output.contains("\n42\n8\n39996\n"), "{output}");
}

#[test]
fn a_function_without_a_name_goes_by_the_property_that_it_is_assigned_to() {
    let program = "const o = {}; o.run = function () {}; o.run(); [() => {}][0]()";
    let calls: Vec<_> = events(program).into_iter().filter(|it| it.ends_with(')')).collect();
    assert_eq!(calls, ["call o.run()", "call <anonymous>()"]);
}
