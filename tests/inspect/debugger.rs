//! `--break`, driven through a pipe.

use crate::{Run, run};
use std::fs;

pub const CART: &str = "class Cart {
  #tax = 2;
  total(prices) {
    let sum = 0;
    for (const price of prices) {
      sum += double(price);
    }
    return sum + this.#tax;
  }
}
function double(number) {
  return number * 2;
}
debugger;
const total = new Cart().total([1, 2, 3]);
console.log('total', total);
";

/// Runs the first file under `--break`, and takes the folder's path out of what is printed.
fn debug(files: &[(&str, &str)], commands: &[&str]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    files.iter().for_each(|(name, text)| fs::write(root.join(name), text).unwrap());
    let entry = root.join(files[0].0);
    let arguments = ["--enable-source-maps", "--break", entry.to_str().unwrap()];
    let run = run(&arguments, &(commands.join("\n") + "\n"));
    let shorten =
        |text: String| text.replace("file://", "").replace(&format!("{}/", root.display()), "");
    Run { stdout: shorten(run.stdout), stderr: shorten(run.stderr), ..run }
}

/// The line of each pause.
fn lines(run: &Run) -> Vec<u32> {
    let pauses = run.stdout.lines().filter(|line| line.starts_with("Paused"));
    pauses.map(|line| line.rsplit(':').nth(1).unwrap().parse().unwrap()).collect()
}

#[test]
fn a_session_reads_and_changes_a_program() {
    let commands = [
        ".break 6 if price == 2",
        ".c",
        ".vars",
        ".step",
        ".where",
        ".stack",
        ".i",
        ".i",
        ".frame 1",
        "sum = 100",
        "this.#tax = price * 5",
        "nothing",
        ".out",
        ".list",
        ".clear 9",
        ".c",
    ];
    let run = debug(&[("cart.js", CART)], &commands);
    insta::assert_snapshot!(format!("{}---\n{}", run.stdout, run.stderr));
}

#[test]
fn steps_go_into_over_and_out() {
    let steps = |commands: &str| {
        lines(&debug(&[("cart.js", CART)], &commands.split(' ').collect::<Vec<_>>()))
    };
    assert_eq!(steps(".n .n .n"), [14, 15, 16]);
    assert_eq!(steps(".n .s .o .s .n .n .n .s .o"), [14, 15, 2, 15, 4, 5, 5, 6, 12, 6]);
}

#[test]
fn stepping_over_an_await_stays_in_that_call() {
    let program = "async function wait(name, time) {
          if (name == 'slow') debugger;
          await new Promise(done => setTimeout(done, time));
          return name;
        }
        wait('quick', 1); wait('slow', 20);";
    let run = debug(&[("wait.mjs", program)], &[".n", ".n", "name"]);
    assert_eq!((lines(&run), run.stdout.lines().last()), (vec![2, 3, 4], Some("'slow'")));
}

#[test]
fn only_an_error_that_ends_the_program_pauses_it() {
    let program = "async function fail(why) { await 0; throw new Error(why); }
        try { null.x } catch {}
        fail('handled').catch(() => {});
        (async () => { await fail('lost'); })();";
    let run = debug(&[("fail.js", program)], &["why"]);
    assert!(
        run.stdout.starts_with("Paused on uncaught Error: lost in fail (fail.js:1:"),
        "{run:?}"
    );
    assert!(
        run.stdout.ends_with("'lost'\n")
            && run.stderr.contains("Error: lost")
            && run.status == Some(1)
    );
}

#[test]
fn catching_all_pauses_once_for_each_throw() {
    let program = "debugger;\nconst f = () => { try { throw 1 } finally {} };\ntry { f() } catch (it) { console.log(it) }";
    let run =
        debug(&[("all.js", program)], &[".catch all", ".c", "try { throw 9 } catch {}", ".c"]);
    assert_eq!((lines(&run), run.stdout.lines().last()), (vec![1, 2], Some("1")));
}

#[test]
fn catching_the_caught_passes_over_the_rest() {
    let program = "debugger;\nconst f = () => { throw 1 };\ntry { f() } catch {}\nthrow 2";
    let run = debug(&[("caught.js", program)], &[".catch caught", ".c", ".c"]);
    assert_eq!((lines(&run), run.status), (vec![1, 2], Some(1)));
}

#[test]
fn a_breakpoint_waits_for_its_file_and_types_move_no_line() {
    let part =
        "interface A {\n  n: number;\n}\nexport const f = (a: A): number => {\n  return a.n;\n};";
    let files =
        [("main.mjs", "debugger;\n(await import('./part.mts')).f({ n: 8 });"), ("part.mts", part)];
    let run = debug(&files, &[".b part.mts:5", ".c", "(a as A).n", ".exit"]);
    assert!(run.stdout.contains("4  export const f = (a: A): number => {"), "{run:?}");
    assert_eq!(
        (lines(&run), run.stdout.lines().last(), run.status),
        (vec![1, 5], Some("8"), Some(1))
    );
}

#[test]
fn without_the_flag_a_debugger_statement_has_no_code() {
    let assembly =
        |program| crate::printed(&["-A"], program).lines().filter(|it| it.contains('[')).count();
    assert_eq!(assembly("debugger;"), assembly(";"));
}

#[test]
fn a_source_map_leads_both_ways() {
    let generated = "debugger;let a=1;a++;console.log(a)\n//# sourceMappingURL=out.js.map";
    let map = r#"{"version":3,"sources":["count.src"],"mappings":"AAAA,SACA,QAEA,IACA"}"#;
    let original = "stop\nstart at one\n\ncount on\nprint it\n";
    let files = [("out.js", generated), ("out.js.map", map), ("count.src", original)];
    let run = debug(&files, &[".b 3", ".c", "a = 10", ".n"]);
    assert_eq!((lines(&run), run.stdout.lines().last()), (vec![1, 4, 5], Some("11")));
    assert!(
        run.stdout.contains("(count.src:4:1)") && run.stdout.contains(">    4  count on"),
        "{run:?}"
    );
}

#[test]
fn a_debugger_ends_with_its_context() -> joke::Result<()> {
    let assembly = || {
        let mut cx = joke::Context::new();
        let function = cx.eval("(function (plain) { return plain })")?;
        cx.tools().assembly(&function)
    };
    let (before, mut debugged) = (assembly()?, joke::Context::new());
    debugged.tools().start_debugger(|_, _, _| Ok(joke::tools::Resume::Continue));
    drop(debugged);
    assert_eq!(assembly()?, before);
    Ok(())
}
