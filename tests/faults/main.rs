//! Runs the cases in `tests/faults/cases` through the command. Each stands for a kind of fault.
//!
//! `NAME.out` is what a case must print. The case is `NAME.sh`, which is given the command's path, or
//! else the script `NAME.*` or `NAME/main.js`, run with the variables in `NAME.env`.
//! Those in `tests/faults/heavy` need an optimised build. `CASE=part-of-name` runs fewer cases.
#![cfg(all(feature = "cli", target_os = "linux"))]

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

const JOKE: &str = env!("CARGO_BIN_EXE_joke");
/// Turns a hang into a failure. No case comes near it.
const TIME_LIMIT: &str = "120s";

#[test]
fn each_case_prints_what_it_should() {
    check_folder("cases");
}

#[test]
#[cfg_attr(debug_assertions, ignore = "takes minutes without optimisation")]
fn each_heavy_case_prints_what_it_should() {
    check_folder("heavy");
}

fn check_folder(name: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/faults").join(name);
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut cases: Vec<PathBuf> =
        files.filter(|path| path.extension().is_some_and(|it| it == "out")).collect();
    assert!(!cases.is_empty(), "there are no cases in {name}");
    let filter = env::var("CASE").unwrap_or_default();
    cases.retain(|path| path.file_name().unwrap().to_string_lossy().contains(&filter));
    cases.sort();
    let failures: Vec<String> = cases.iter().filter_map(|case| check(case).err()).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn check(expectation: &Path) -> Result<(), String> {
    let expected = fs::read(expectation).unwrap();
    let output = command_for(expectation).output().unwrap();
    if output.stdout == expected {
        return Ok(());
    }
    let [expected, printed, complaint] =
        [&expected, &output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    Err(format!(
        "{}\n-- expected\n{expected}-- printed\n{printed}-- on standard error\n{complaint}",
        expectation.display()
    ))
}

fn command_for(expectation: &Path) -> Command {
    let mut command = Command::new("timeout");
    command.arg(TIME_LIMIT).current_dir(expectation.parent().unwrap());
    command.env_remove("FORCE_COLOR").stdin(Stdio::null());
    let shell_script = expectation.with_extension("sh");
    if shell_script.is_file() {
        command.arg("bash").arg(shell_script).arg(JOKE);
        return command;
    }
    let files = ["js", "mjs", "ts", "mts"].map(|extension| expectation.with_extension(extension));
    let in_folder = expectation.with_extension("").join("main.js");
    let script = files.into_iter().find(|path| path.is_file()).unwrap_or(in_folder);
    let variables = fs::read_to_string(expectation.with_extension("env")).unwrap_or_default();
    command.envs(variables.split_whitespace().filter_map(|setting| setting.split_once('=')));
    command.arg(JOKE).arg(script);
    command
}
