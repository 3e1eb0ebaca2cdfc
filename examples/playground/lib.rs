//! joke for a browser: the functions that `worker.js` calls. `build.sh` makes the site.
#![cfg(target_family = "wasm")]

use joke::tools::Dumps;
use joke::{Builder, Context, ErrorKind, Program};
use std::time::Duration;
use wasm_bindgen::prelude::*;

const MEMORY_LIMIT: usize = 512 << 20;
const RECORDED_STEPS: usize = 5000;
/// The stepper's run is cut short after this, so that an endless script has a recording too.
const RECORDING_TIME: Duration = Duration::from_secs(3);

#[wasm_bindgen]
extern "C" {
    /// The worker's own function, which takes one message of the console.
    #[wasm_bindgen(js_name = showMessage)]
    fn show_message(text: &str, is_warning: bool);
}

fn sandbox() -> Builder {
    Context::builder().memory_limit(MEMORY_LIMIT).console(true).timers(true).web(true)
}

/// The source is TypeScript if its name ends in `.ts`, and a module if it must be.
fn program(name: &str, source: &str) -> Program {
    Program::text(name, source).prefer_script()
}

fn run_to_end(cx: &mut Context, name: &str, source: &str) -> joke::Result<()> {
    cx.run_program::<()>(program(name, source))?;
    cx.run_event_loop().map(drop)
}

/// Runs a script. Gives the report of whatever ended it badly.
#[wasm_bindgen]
pub fn run(name: &str, source: &str) -> Option<String> {
    let show = |level, text: &str| show_message(text, level >= joke::LogLevel::Warn);
    let mut cx = sandbox().console_sink(show).build();
    run_to_end(&mut cx, name, source).err().map(|error| cx.report(&error))
}

fn dump(name: &str, source: &str, dumps: Dumps) -> String {
    let mut cx = sandbox().build();
    cx.tools().dump(program(name, source), dumps).unwrap_or_else(|error| cx.report(&error))
}

/// The syntax tree, or why there is none.
#[wasm_bindgen]
pub fn tree(name: &str, source: &str) -> String {
    dump(name, source, Dumps { tree: true, ..Dumps::default() })
}

/// The assembly of each function, or why there is none.
#[wasm_bindgen]
pub fn assembly(name: &str, source: &str) -> String {
    dump(name, source, Dumps { assembly: true, ..Dumps::default() })
}

/// A page that steps through the start of a run.
#[wasm_bindgen]
pub fn stepper(name: &str, source: &str) -> Option<String> {
    let mut cx = sandbox().time_limit(RECORDING_TIME).build();
    cx.tools().start_recording(RECORDED_STEPS).ok()?;
    let failure = run_to_end(&mut cx, name, source).err();
    let failure = failure.filter(|error| error.kind() != ErrorKind::OutOfTime);
    let report = failure.map(|error| cx.report(&error));
    Some(cx.tools().finish_recording(name, report.as_deref())?.page)
}
