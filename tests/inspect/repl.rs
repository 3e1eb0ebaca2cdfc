//! The REPL, with piped input.

use crate::{printed, run};

#[track_caller]
fn session(input: &str, expected: &str) {
    assert_eq!(printed(&["-i"], input), expected);
}

#[test]
fn piped_input_gives_plain_output() {
    session("1 +\n1\n\n'a'\n.5\n`x\ny`", "2\n'a'\n0.5\n'x\\ny'\n");
}

#[test]
fn braces_are_an_object_if_they_can_be() {
    session(
        "{a: 1}\n{a: 1, b: 2,\nc: 3}\n{ let a = 4; a }\n{a: 5};",
        "{ a: 1 }\n{ a: 1, b: 2, c: 3 }\n4\n5\n",
    );
}

#[test]
fn names_can_be_declared_again() {
    let input = "const a = 1; class B {}; const get = () => a; get()\nlet a = 2; class B {}; get()";
    session(input, "1\n2\n");
}

#[test]
fn await_works_at_the_top_level() {
    let input =
        "const a = await new Promise(done => setTimeout(done, 1, 7))\na\nPromise.resolve(a)";
    session(input, "undefined\n7\nPromise { 7 }\n");
    let run =
        run(&["-i"], "await Promise.reject(new RangeError('no'))\nawait new Promise(() => {})\n1");
    assert_eq!(
        (run.stderr.matches("RangeError: no").count(), &*run.stdout),
        (1, "1\n"),
        "{run:#?}"
    );
}

#[test]
fn imports_bind_names() {
    let input =
        "import * as all from 'node:module'; import {\ncreateRequire as make } from 'node:module'
        [make === all.createRequire, typeof require]";
    session(input, "undefined\n[ true, 'function' ]\n");
    assert!(run(&["-i"], "import { absent } from 'node:module'").stderr.contains("SyntaxError"));
}

#[test]
fn the_last_value_and_error_are_kept_until_a_script_takes_the_name() {
    session("6\n_ * 7\n_ = 'mine'\n0\n_", "6\n42\n'mine'\n0\n'mine'\n");
    assert_eq!(run(&["-i"], "throw 'oops'\n_error").stdout, "'oops'\n");
}

#[test]
fn an_error_in_a_timer_does_not_end_a_wait() {
    let input =
        "setTimeout(() => { throw 'early' }); await new Promise(done => setTimeout(done, 5, 1))";
    let run = run(&["-i"], input);
    assert!(run.stdout == "1\n" && run.stderr.contains("early"), "{run:#?}");
}

#[test]
fn a_session_is_saved_and_loaded() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("my session.js").display().to_string();
    run(&["-i"], &format!("const a = 20\nnull.x\na + 1\n.save {file}"));
    session(&format!(".load {file}\na"), "21\n20\n");
}

#[test]
fn commands_show_code_without_running_it() {
    let output = printed(
        &["-i"],
        ".ast f(\n1)\n.asm f(1)\nconst o = { m(x) {} }\n.asm o.m\n.asm Date\n.layout o",
    );
    for part in ["CallExpression", "CALL", "parameters   %0 x", "is built in", "dispatch table"] {
        assert!(output.contains(part), "{part}:\n{output}");
    }
}

#[test]
fn mistaken_commands_say_what_is_wrong() {
    let run = run(&["-i"], ".trace maybe\n.nonsense\n.load absent.js\n.ast )\n.help\n.exit\n1 + 1");
    for part in [".trace on|off", "no command .nonsense", "Cannot read absent.js", "SyntaxError"] {
        assert!(run.stderr.contains(part), "{part}: {run:#?}");
    }
    assert!(run.stdout.contains(".layout EXPR") && !run.stdout.contains('2'), "{run:#?}");
}

#[test]
fn process_exit_ends_the_session() {
    assert_eq!(run(&["-i"], "process.exit(4)\n").status, Some(4));
}

#[test]
fn an_input_may_be_typescript() {
    let inputs = "interface P {\n x: number\n}\nenum E { A = 2 }\nconst f = (p: P): number =>\n p.x * E.A\nf({ x: 4 } as P)\n";
    assert_eq!(printed(&["-i"], inputs).lines().last(), Some("8"));
}

#[test]
fn the_available_modules_are_globals() {
    assert_eq!(printed(&["-i"], "path.sep\nvar os = 1; os\nlet fs = 2; fs\n"), "'/'\n1\n2\n");
    assert_eq!(printed(&["-p", "fs === require('fs')"], ""), "true\n");
    assert_eq!(printed(&["--sandbox", "-i"], "typeof fs + typeof util"), "'undefinedobject'\n");
}

#[test]
fn angle_brackets_are_comparisons_until_an_input_has_had_types() {
    let inputs = "var f = () => 'call', string = 1; f<string>(0)\nlet n: number\nf<string>(0)";
    assert_eq!(printed(&["-i"], inputs), "false\nundefined\n'call'\n");
}

#[test]
fn code_from_an_option_may_be_typescript() {
    assert_eq!(printed(&["-p", "enum E { A = 3 }; const n: number = E.A; n"], ""), "3\n");
    assert!(
        run(&["--input-type=commonjs", "-e", "let n: number"], "").stderr.contains("SyntaxError")
    );
}
