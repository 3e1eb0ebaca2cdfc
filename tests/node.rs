//! The web's globals and the `node:` modules. Each script in tests/node must print what Node
//! printed for it, which `record.sh` there keeps in the `.txt` file of the same name.
#![cfg(feature = "cli")]

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

fn in_package(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// What a script prints when it runs in an empty directory.
fn output_of(script: &Path, input: &Path) -> String {
    let directory = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_joke"));
    command.arg(script).current_dir(&directory).stdin(File::open(input).unwrap());
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

macro_rules! scripts {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            let script = in_package(concat!("tests/node/", stringify!($name), ".js"));
            let expected = fs::read_to_string(script.with_extension("txt")).unwrap();
            assert_eq!(output_of(&script, &in_package("tests/node/input")), expected);
        }
    )*};
}

scripts!(
    assert,
    buffer,
    crypto,
    messages,
    readline_events,
    readline_iterator,
    readline_terminal,
    standard_input,
    streams,
    util,
    utilities,
    vm,
    web,
    worker_threads,
    zlib
);

// What these print is true only of Unix.
#[cfg(unix)]
scripts!(child_process, fs, options, path, probes, url);

#[cfg(windows)]
#[test]
fn windows_has_its_own_paths_files_and_children() {
    let script = in_package("tests/platforms/windows.cjs");
    assert_eq!(output_of(&script, &in_package("tests/node/input")), "ok\n");
}

#[test]
fn the_sandbox_has_no_files() {
    let script = "import('node:fs').catch(error => console.log(error.code, typeof URL))";
    let output =
        Command::new(env!("CARGO_BIN_EXE_joke")).args(["--sandbox", "-e", script]).output();
    assert_eq!(String::from_utf8_lossy(&output.unwrap().stdout), "ERR_ACCESS_DENIED function\n");
}

#[test]
fn the_example_turns_csv_into_json() {
    let input = tempfile::NamedTempFile::new().unwrap();
    fs::write(&input, "name,note\r\nAda,\"said \"\"hi\"\",\ntwice\"\nZoë,").unwrap();
    let output = output_of(&in_package("examples/csv_to_json.js"), input.path());
    let expected = serde_json::json!([
        { "name": "Ada", "note": "said \"hi\",\ntwice" },
        { "name": "Zoë", "note": "" },
    ]);
    assert_eq!(serde_json::from_str::<serde_json::Value>(&output).unwrap(), expected);
}

/// The status, and the standard output, of the command in `tests/node/runner`.
fn run_in_runner(arguments: &[&str]) -> (Option<i32>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_joke"));
    let output = command.args(arguments).current_dir(in_package("tests/node/runner")).output();
    let output = output.unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn the_host_survives_replaced_builtins_and_hides_its_frames() {
    assert_eq!(run_in_runner(&["tampering.cjs"]), (Some(0), "a\nb\nfalse\n".into()));
}

#[test]
fn the_test_runner_finds_files_and_reports_each_test() {
    let (status, report) = run_in_runner(&["--test", "--test-reporter=tap"]);
    let is_verdict = |line: &&str| line.starts_with("ok ") || line.starts_with("not ok ");
    let verdicts: Vec<_> = report.lines().map(str::trim).filter(is_verdict).collect();
    let expected = [
        if cfg!(windows) { r"not ok 1 - test\\broken.js" } else { "not ok 1 - test/broken.js" },
        "ok 1 - passes",
        "not ok 2 - fails",
        "ok 3 - is skipped # SKIP",
        "not ok 4 - is to do # TODO",
        "not ok 2 - suite",
        "not ok 1 - times out",
        "not ok 2 - throws later",
        "not ok 3 - breaks its plan",
        "not ok 3 - parent",
        "ok 4 - mocks",
    ];
    assert_eq!((status, verdicts), (Some(1), expected.into()));
    assert!(
        report.contains("# pass 2\n# fail 5\n# cancelled 1\n# skipped 1\n# todo 1\n"),
        "{report}"
    );

    let chosen = ["--test-name-pattern=mocks", "--test-reporter=dot", "test/mixed.js"];
    assert_eq!(run_in_runner(&chosen), (Some(0), ".\n".into()));
}

#[test]
fn options_that_are_not_honoured_are_refused_by_name() {
    for (call, name) in [
        ("util.inspect({}, { sorted() {} })", "sorted"),
        ("util.inspect({}, { getters: 'get' })", "getters"),
        ("test.run({ watch: true })", "watch"),
        ("test.run({ coverage: true })", "coverage"),
        ("test.run({ isolation: 'none' })", "isolation"),
        ("test.mock.module('x')", "mock.module"),
    ] {
        let script = format!(
            "const util = require('util'), test = require('node:test');
             try {{ {call} }} catch (error) {{ console.log(error.code, error.message) }}"
        );
        let (_, said) = run_in_runner(&["-e", &script]);
        assert!(said.starts_with("ERR_NOT_SUPPORTED") && said.contains(name), "{call}: {said}");
    }
}

#[test]
fn absent_exports_throw_by_name_and_their_modules_are_documented() {
    let table = fs::read_to_string(in_package("src/host/node/absent.txt")).unwrap();
    let script = r"for (const line of process.argv[1].trim().split('\n')) {
        const [module, names] = line.split(': '), exports = require(`node:${module}`);
        for (const name of names.split(' ').filter((name) => name !== 'promises')) {
          require('assert').throws(exports[name], { message: `${module}.${name} is not supported by joke` });
        }
    }";
    assert_eq!(run_in_runner(&["-e", script, &table]).0, Some(0));
    let manual = fs::read_to_string(in_package("docs/modules.md")).unwrap();
    let (_, section) = manual.split_once("## Absent").unwrap();
    for (module, _) in table.lines().filter_map(|line| line.split_once(':')) {
        assert!(section.contains(&format!("`{module}`")), "{module} is not listed");
    }
}
