//! The tools that show the machine at work, and the REPL.
#![cfg(feature = "cli")]

mod browser;
mod debugger;
mod dumps;
mod explain;
mod layout;
mod profile;
mod protocol;
mod repl;
#[cfg(target_os = "linux")]
mod terminal;
mod tour;
mod trace;
mod variables;

use std::io::Write;
use std::process::{Command, Stdio};

const JOKE: &str = env!("CARGO_BIN_EXE_joke");
const EXAMPLES: [&str; 2] = ["examples/classes.js", "examples/objects.js"];

#[derive(Debug)]
struct Run {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

fn run(arguments: &[&str], input: &str) -> Run {
    let mut command = Command::new(JOKE);
    command.args(arguments).env_remove("FORCE_COLOR");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

/// The output of a run that must go well.
#[track_caller]
fn printed(arguments: &[&str], input: &str) -> String {
    let run = run(arguments, input);
    assert!(run.status == Some(0) && run.stderr.is_empty(), "{run:#?}");
    run.stdout
}

fn json_lines(text: &str) -> Vec<serde_json::Value> {
    text.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
}
