//! The host, through the binary. `host/record.sh` writes the `.txt` files with Node.
#![cfg(feature = "cli")]

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

fn joke() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_joke"));
    command.env_remove("FORCE_COLOR").stdin(Stdio::null());
    command
}

fn run(command: &mut Command) -> Run {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    Run { status: output.status.code().unwrap(), stdout, stderr }
}

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Runs a file with these contents. Messages name it without its directory.
fn run_file(name: &str, contents: impl AsRef<[u8]>) -> Run {
    let directory = tempfile::tempdir().unwrap();
    let path = joke::internals::host::real_path(directory.path()).unwrap().join(name);
    fs::write(&path, contents).unwrap();
    let run = run(joke().arg(&path));
    Run { stderr: run.stderr.replace(path.to_str().unwrap(), name), ..run }
}

fn run_script(text: &str) -> Run {
    run_file("main.js", text)
}

fn assert_prints_as_node(script: &str) {
    let path = in_repository("tests/host").join(script);
    let expected = fs::read_to_string(path.with_extension("txt")).unwrap();
    let run = run(joke().arg(path));
    assert_eq!((run.status, &*run.stderr), (0, ""));
    for (line, (actual, expected)) in (1..).zip(run.stdout.lines().zip(expected.lines())) {
        assert_eq!(actual, expected, "line {line} of the output of {script}");
    }
    assert_eq!(run.stdout.lines().count(), expected.lines().count());
}

#[test]
fn the_environment_holds_only_strings() {
    assert_prints_as_node("environment.js");
}

#[test]
fn values_print_as_in_node() {
    assert_prints_as_node("values.js");
}

#[test]
fn console_prints_as_in_node() {
    assert_prints_as_node("console.js");
}

#[test]
fn errors_read_as_in_node() {
    assert_prints_as_node("errors.js");
    assert_prints_as_node("async_stack.js");
}

#[test]
fn callbacks_run_in_nodes_order() {
    assert_prints_as_node("event_loop.js");
}

#[test]
fn packages_load_as_in_node() {
    assert_prints_as_node("packages/require.js");
    assert_prints_as_node("packages/import.mjs");
}

#[test]
fn an_uncaught_error_shows_its_line_stack_and_cause() {
    let run = run_script("function fail() {\n\tthrow new Error('no', { cause: 1 });\n}\nfail();");
    let expected = "main.js:2\n\tthrow new Error('no', { cause: 1 });\n\t      ^\n\n\
                    Error: no\n    at fail (main.js:2:8)\n    at Object.<anonymous> (main.js:4:1) {\n  [cause]: 1\n}\n";
    assert_eq!((run.status, &*run.stderr), (1, expected));
}

#[test]
fn a_syntax_error_shows_its_line_and_column() {
    let run = run_script("1;\nlet name other");
    let expected = "main.js:2:10\nlet name other\n         ^^^^^\n\n\
                    SyntaxError: Unexpected identifier 'other'\n";
    assert_eq!((run.status, &*run.stderr), (1, expected));
}

#[test]
fn minified_code_shows_through_a_window() {
    let padding = "'é';".repeat(1000);
    let run = run_script(&format!("{padding}null.culprit;{padding}"));
    let lines: Vec<Vec<char>> = run.stderr.lines().map(|line| line.chars().collect()).collect();
    assert!(
        lines[1].len() < 130 && lines[1].starts_with(&['.'; 3]) && lines[1].ends_with(&['.'; 3])
    );
    assert!(lines[1][lines[2].len() - 1..].starts_with(&['c', 'u', 'l']));
}

#[test]
fn each_ending_has_its_status_and_loses_no_output() {
    for (ending, status, complaint) in [
        ("process.exitCode = 3", 3, ""),
        ("try { process.exit(4) } finally { console.log('no') }", 4, ""),
        ("process.on('exit', () => { process.exitCode = 5 })", 5, ""),
        ("throw { code: 1 }", 1, "^\n\nUncaught { code: 1 }"),
        (
            "setTimeout(() => missing); setTimeout(console.log, 1, 'no')",
            1,
            "missing is not defined",
        ),
        ("Promise.reject(new RangeError('lost'))", 1, "RangeError: lost"),
        ("Promise.reject(7)", 1, "rejected with the reason \"7\""),
        ("await 0; throw new Error('late')", 1, "Error: late"),
        ("await new Promise(() => {})", 13, "unsettled top-level await"),
        ("require('http').createServer()", 1, "http.createServer is not supported"),
    ] {
        let run = run_script(&format!("console.log(1); console.log(2); {ending}"));
        assert_eq!((run.status, &*run.stdout), (status, "1\n2\n"), "{ending}");
        assert!(run.stderr.contains(complaint), "{ending}: {}", run.stderr);
    }
}

#[test]
fn warnings_go_to_standard_error() {
    let run = run_script("console.assert(0, 'is %d', 1); console.group(); console.trace('here')");
    let frame = "at Object.<anonymous> (main.js:1:57)";
    assert_eq!(run.stderr, format!("Assertion failed: is 1\n  Trace: here\n      {frame}\n"));
}

#[test]
fn the_two_streams_keep_their_order() {
    let (mut reader, writer) = std::io::pipe().unwrap();
    let script = "for (let i = 0; i < 9; i++) (i % 3 < 2 ? console.log : console.error)(i)";
    let mut child = joke()
        .args(["-e", script])
        .stdout(writer.try_clone().unwrap())
        .stderr(writer)
        .spawn()
        .unwrap();
    let mut output = String::new();
    reader.read_to_string(&mut output).unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(output.replace('\n', ""), "012345678");
}

#[test]
fn a_closed_pipe_ends_a_sandboxed_script_quietly() {
    let mut command = joke();
    command.args(["--sandbox", "-e", "for (;;) console.log('again')"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 6]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn a_prompt_is_flushed_before_input_is_awaited() {
    let script = "console.log('hello'); console.log('name?');
        process.stdin.setEncoding('utf8').on('data', (name) => console.log('hi ' + name))";
    let mut child =
        joke().args(["-e", script]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.nth(1).unwrap(), "name?");
    child.stdin.take().unwrap().write_all("Zoë".as_bytes()).unwrap();
    assert_eq!(lines.collect::<Vec<_>>(), ["hi Zoë"]);
    assert!(child.wait().unwrap().success());
}

#[test]
fn source_text_is_read_however_it_was_saved() {
    let text = "#!/usr/bin/env joke\r\nconsole.log(`é\r\n😀`.length)\r\n";
    let marked = format!("\u{FEFF}{text}");
    let utf16 = |encode: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(encode).collect();
    for bytes in
        [text.into(), marked.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]
    {
        assert_eq!(run_file("main.js", bytes).stdout, "4\n");
    }
    let latin1 = run_file("main.js", ["'\u{FFFD}';\n".as_bytes(), b"'caf\xe9'"].concat());
    assert_eq!(
        latin1.stderr,
        "SyntaxError: main.js:2 is not valid UTF-8: save the file as UTF-8\n"
    );
}

#[test]
fn an_entry_is_commonjs_unless_it_says_otherwise() {
    let probe = "var probe; console.log('probe' in globalThis, typeof require, typeof this);";
    for (name, ending, expected) in [
        ("main.js", "", "false function object\n"),
        ("main.ts", "let typed: number", "false function object\n"),
        ("main.js", "return", "false function object\n"),
        ("main.cjs", "", "false function object\n"),
        ("main.js", "export {}", "false undefined undefined\n"),
        ("odd #name.mjs", "", "false undefined undefined\n"),
        #[cfg(unix)]
        ("odd name?.mjs", "", "false undefined undefined\n"),
    ] {
        assert_eq!(run_file(name, [probe, ending].concat()).stdout, expected, "{name}: {ending}");
    }
}

#[test]
fn scripts_can_replace_the_hosts_globals() {
    let script = "'use strict'; const { log } = console; let module = 1;
        globalThis.require = globalThis.print = globalThis.process = undefined;
        log(module, require, print, process)";
    assert_eq!(run(joke().args(["-e", script])).stdout, "1 undefined undefined undefined\n");
}

#[test]
fn the_sandbox_has_neither_files_nor_process() {
    let script = "console.log(typeof process);
        for (const name of ['./Cargo.toml', 'process'])
            try { require(name) } catch (error) { console.log(error.code) }";
    let run = run(joke().args(["--sandbox", "-e", script]));
    assert_eq!(run.stdout, "undefined\nERR_ACCESS_DENIED\nERR_ACCESS_DENIED\n");
}

#[test]
fn inspecting_survives_any_depth() {
    let script = "let chain = [], proxy = {};
        for (let i = 0; i < 20000; i++) chain = [chain], proxy = new Proxy(proxy, {});
        console.dir(chain, { depth: null, compact: true, breakLength: Infinity });
        console.log(proxy);
        const endless = { [Symbol.for('nodejs.util.inspect.custom')]: () => ({ ...endless }) };
        console.log(endless)";
    let run = run_script(script);
    assert!(run.stdout.contains("nested too deeply") && run.stdout.contains("Proxy({})"));
    assert!(run.stderr.contains("Maximum call stack size exceeded"));
}

#[test]
fn the_typescript_example_runs() {
    let run = run(joke().arg(in_repository("examples/inventory.ts")));
    assert!(run.stdout.contains("│ 'whoopee cushion' │ 3     │ 10    │"), "{}", run.stdout);
    assert!(run.stdout.ends_with("Worth: 80\n"));
}

#[test]
fn the_async_example_runs() {
    let expected = "The line is busy; trying again in 5 ms\n\
                    The line is busy; trying again in 10 ms\n\
                    { setup: 'What comes after a promise?', punchline: 'Await and see.' }\n";
    assert_eq!(run(joke().arg(in_repository("examples/retry.mjs"))).stdout, expected);
}
