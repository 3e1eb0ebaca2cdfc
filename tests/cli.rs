//! The `joke` command, run as a user runs it.

#![cfg(feature = "cli")]

#[cfg(unix)]
#[path = "cli/cache.rs"]
mod cache;

use std::io::Write;
use std::process::{Command, Stdio};

#[derive(Debug)]
struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

/// Runs in a new folder that holds these files.
fn joke_with(files: &[(&str, &str)], arguments: &[&str], input: &str) -> Run {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let mut child = Command::new(env!("CARGO_BIN_EXE_joke"))
        .args(arguments)
        .current_dir(&folder)
        .env_remove("FORCE_COLOR")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    let status = output.status.code().expect("no signal ends joke");
    Run { status, stdout: text(output.stdout), stderr: text(output.stderr) }
}

fn joke(arguments: &[&str]) -> Run {
    joke_with(&[], arguments, "")
}

impl Run {
    #[track_caller]
    fn prints(&self, expected: &str) {
        assert_eq!((self.status, &*self.stdout, &*self.stderr), (0, expected, ""));
    }

    #[track_caller]
    fn fails(&self, status: i32, parts: &[&str]) {
        let has_parts = parts.iter().all(|part| self.stderr.contains(part));
        assert!(self.status == status && has_parts, "{self:#?}");
    }
}

#[test]
fn options_after_the_file_are_the_scripts() {
    let script =
        "#!/usr/bin/env joke\nconsole.log(process.argv.slice(2), process.argv[1] == __filename)";
    joke_with(&[("a.js", script)], &["a.js", "-e", "--help"], "")
        .prints("[ '-e', '--help' ] true\n");
    joke(&["-p", "process.argv.slice(1)", "--", "-x", "y"]).prints("[ '-x', 'y' ]\n");
}

#[test]
fn code_comes_from_an_option_or_standard_input() {
    joke(&["-e", "console.log(1 + 1)"]).prints("2\n");
    joke(&["-p", "-1"]).prints("-1\n");
    joke(&["-p", "setTimeout(() => console.log('first')); 'last'"]).prints("first\nlast\n");
    joke_with(&[], &[], "console.log('piped')").prints("piped\n");
    joke_with(&[], &["-", "a"], "console.log(process.argv.slice(1))").prints("[ '-', 'a' ]\n");
}

#[test]
fn the_kind_of_program_can_be_forced() {
    let source = "console.log(typeof this)";
    joke(&["-e", source]).prints("object\n");
    joke(&["--module", "-e", source]).prints("undefined\n");
    joke(&["-e", "export {}"]).prints("");
    joke(&["--script", "-e", "export {}"]).fails(1, &["SyntaxError"]);
}

#[test]
fn a_files_declarations_are_globals_only_in_a_classic_script() {
    let files = [("a.js", "var mine; console.log('mine' in globalThis)")];
    joke_with(&files, &["a.js"], "").prints("false\n");
    for option in ["--script", "--sandbox", "-i"] {
        joke_with(&files, &[option, "a.js"], "").prints("true\n");
    }
}

#[test]
fn check_runs_nothing() {
    joke_with(&[("a.js", "console.log(1)")], &["--check", "a.js"], "").prints("");
    joke_with(&[("a.js", "\nlet = = 1")], &["--check", "a.js"], "")
        .fails(1, &["a.js:2:7", "SyntaxError"]);
}

#[test]
fn exit_statuses_are_nodes() {
    joke(&["-e", "process.exit(7)"]).fails(7, &[]);
    joke(&["-e", "process.exitCode = 3"]).fails(3, &[]);
    joke(&["-e", "setTimeout(() => null.x)"]).fails(1, &["TypeError"]);
    joke(&["-e", "Promise.reject(new Error('lost'))"]).fails(1, &["Error: lost"]);
    joke(&["-e", "await new Promise(() => {})"]).fails(13, &["unsettled top-level await"]);
    let run = joke_with(&[("a.js", "print(1); print(2);\nthrow new Error('no')")], &["a.js"], "");
    run.fails(1, &["a.js:2:7", "Error: no"]);
    assert_eq!(run.stdout, "1\n2\n");
}

#[test]
fn mistakes_get_one_line() {
    for (arguments, status, part) in [
        (&["missing.js"][..], 1, "missing.js"),
        (&["--bogus"], 2, "'--bogus'"),
        (&["-e"], 2, "--eval"),
        (&["--timeout", "soon"], 2, "such as 500ms"),
        (&["--max-memory", "lots"], 2, "such as 64M"),
        (&["--module", "--script"], 2, "--script"),
    ] {
        let run = joke(arguments);
        run.fails(status, &[part]);
        assert_eq!(run.stderr.lines().count(), 1, "{run:#?}");
    }
}

#[test]
fn limits_stop_the_program_and_say_where() {
    let spin = "function spin() { for (;;) try { for (;;); } finally { continue } } spin()";
    joke(&["--timeout", "300ms", "-e", spin]).fails(1, &["time limit", "[eval]:1"]);
    joke(&["--timeout", "50ms", "-e", "setInterval(() => {}, 1e6)"]).fails(1, &["time limit"]);
    let bomb = "for (var list;;) list = [list]";
    joke(&["--max-memory", "8M", "--no-jit", "-e", bomb]).fails(1, &["memory limit", "[eval]:1"]);
}

#[test]
fn deep_native_recursion_is_a_range_error() {
    joke(&["-e", "(function down() { [0].forEach(down) })()"]).fails(1, &["RangeError"]);
}

#[test]
fn the_sandbox_has_no_files_or_process() {
    joke(&["--sandbox", "-p", "typeof process + ' ' + typeof setTimeout"])
        .prints("undefined function\n");
    let files = [("a.mjs", "import './b.mjs'"), ("b.mjs", "console.log('read')")];
    joke_with(&files, &["a.mjs"], "").prints("read\n");
    let run = joke_with(&files, &["--sandbox", "a.mjs"], "");
    assert_eq!((run.status, &*run.stdout), (1, ""));
}

#[test]
fn the_repl_follows_the_program() {
    let run = joke_with(&[], &["-i", "-e", "var base = 40"], "null.x\n[base +\n2]\n");
    run.fails(0, &["TypeError"]);
    assert!(run.stdout.contains("[ 42 ]\n"), "{run:#?}");
}

#[test]
fn help_and_version_go_to_standard_output() {
    joke(&["--version"]).prints(concat!("joke ", env!("CARGO_PKG_VERSION"), "\n"));
    assert!(joke(&["--help"]).stdout.contains("--max-memory <SIZE>"));
}
