//! What a test can ask of its host: `print`, `$262`, a timer, modules and an event loop.

use crate::agents;
use joke::internals::builtins::{binary, json};
use joke::internals::bytecode::Source;
use joke::internals::runtime::*;
use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};
use std::{fs, thread};

/// A waiting thread wakes this often to see whether its time is up.
pub const NAP: Duration = Duration::from_millis(20);

static PRINT: Intrinsic = Intrinsic::function("print", 1, print);
/// Without one, test262's harness waits by spinning on promise jobs, which starves pending tasks.
static SET_TIMEOUT: Intrinsic = Intrinsic::function("setTimeout", 2, set_timeout);

static HOST: Intrinsic = Intrinsic::object(&[
    method("createRealm", 0, create_realm),
    method("detachArrayBuffer", 1, detach_array_buffer),
    method("evalScript", 1, eval_script),
    method("gc", 0, collect),
    computed("global", |heap, realm| realm.global(heap).into()),
    method("IsHTMLDDA", 0, |_, _| Ok(Local::NULL)).leaf(Leaf::ImitatesUndefined),
    intrinsic("agent", &agents::AGENT),
]);

#[derive(Default)]
struct Printed(RefCell<Vec<String>>);

pub fn new_context(settings: Settings, deadline: Instant) -> Context {
    let cx = Context::new(settings);
    cx.set_deadline(Some(deadline));
    cx.set_module_loader(Rc::new(Fixtures));
    agents::allow(&cx, settings);
    define_globals(&cx);
    cx
}

fn define_globals(cx: &Context) {
    cx.global().put(cx, name!("print"), cx.intrinsic(&PRINT), Attributes::HIDDEN);
    cx.global().put(cx, name!("setTimeout"), cx.intrinsic(&SET_TIMEOUT), Attributes::HIDDEN);
    cx.global().put(cx, name!("$262"), cx.intrinsic(&HOST), Attributes::HIDDEN);
}

/// Runs jobs and waits for tasks until there are none, or an async test has given its result.
pub fn run_event_loop(cx: &mut Context) -> Result<()> {
    loop {
        cx.run_jobs()?;
        let Progress::Waiting(time) = cx.poll_tasks()? else { return Ok(()) };
        if printed(cx).iter().any(|line| line.starts_with("Test262:AsyncTest")) {
            return Ok(());
        }
        cx.check_limits()?;
        let wait = time.map_or(NAP, |time| time.saturating_duration_since(Instant::now()));
        thread::park_timeout(wait.min(NAP));
    }
}

pub fn printed(cx: &Context) -> Vec<String> {
    cx.extension::<Printed>().0.borrow().clone()
}

/// An exception as text, by its own `toString` if that works.
pub fn describe(cx: &mut Context, exception: Local) -> String {
    match exception.to_string(cx) {
        Ok(text) => text.to_utf8(cx),
        Err(_) => cx.describe(exception),
    }
}

fn print(cx: &mut Context, args: Args) -> Result<Local> {
    let line = args.get(cx, 0).to_string(cx)?.to_utf8(cx);
    cx.extension::<Printed>().0.borrow_mut().push(line);
    Ok(Local::UNDEFINED)
}

fn set_timeout(cx: &mut Context, args: Args) -> Result<Local> {
    let callback = cx.persist(args.callable(cx, 0)?);
    let due = Instant::now() + Duration::from_millis(args.get(cx, 1).to_uint32(cx)?.into());
    cx.add_pending_task(move |cx| {
        if Instant::now() < due {
            return Ok(Progress::Waiting(Some(due)));
        }
        cx.enqueue_call(cx.persisted(&callback), &[]);
        Ok(Progress::Done)
    });
    Ok(Local::UNDEFINED)
}

fn create_realm(cx: &mut Context, _: Args) -> Result<Local> {
    cx.in_realm_of(cx.new_realm(), |cx| {
        define_globals(cx);
        Ok(cx.intrinsic(&HOST).into())
    })
}

fn detach_array_buffer(cx: &mut Context, args: Args) -> Result<Local> {
    binary::array_buffer::detach(cx, args.get(cx, 0))?;
    Ok(Local::UNDEFINED)
}

fn eval_script(cx: &mut Context, args: Args) -> Result<Local> {
    let text = args.get(cx, 0).to_string(cx)?.to_utf8(cx);
    cx.evaluate(Source::new("evalScript", text))
}

fn collect(cx: &mut Context, _: Args) -> Result<Local> {
    cx.collect();
    Ok(Local::UNDEFINED)
}

/// Loads the files beside a test.
struct Fixtures;

impl ModuleLoader for Fixtures {
    fn resolve(&self, cx: &mut Context, request: &ImportRequest) -> Result<String> {
        let ImportRequest { specifier, referrer, .. } = request;
        let name = specifier.strip_prefix("./");
        let name = name.ok_or_else(|| cx.type_error(format!("Cannot resolve '{specifier}'")))?;
        Ok(Path::new(referrer).with_file_name(name).display().to_string())
    }

    fn load(&self, cx: &mut Context, key: &str, request: &ImportRequest) -> Result<ModuleSource> {
        let text = fs::read_to_string(key)
            .map_err(|error| cx.type_error(format!("Cannot load '{key}': {error}")))?;
        match request.attribute("type") {
            None => Ok(ModuleSource::Text(Source::new(key, text).into())),
            Some("json") => {
                json::parse_text(cx, cx.new_string(text)?.text(cx)).map(ModuleSource::Value)
            }
            Some(other) => Err(cx.type_error(format!("Cannot load a module of type '{other}'"))),
        }
    }
}
