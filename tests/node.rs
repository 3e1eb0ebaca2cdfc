//! The web's globals and the `node:` modules. Each script in tests/node must print what Node
//! printed for it, which `record.sh` there keeps in the `.txt` file of the same name.
#![cfg(all(feature = "cli", unix))]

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
    child_process,
    crypto,
    fs,
    options,
    path,
    readline_events,
    readline_iterator,
    standard_input,
    url,
    util,
    vm,
    web,
    worker_threads,
    zlib
);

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
