//! What a host sees of jobs and modules.

use joke::internals::bytecode::Source;
use joke::internals::runtime::*;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Modules by name. `host` is synthetic.
struct Files(Vec<(String, String)>);

impl ModuleLoader for Files {
    fn resolve(&self, _: &mut Context, request: &ImportRequest) -> Result<String> {
        Ok(request.specifier.clone())
    }

    fn load(&self, cx: &mut Context, key: &str, _: &ImportRequest) -> Result<ModuleSource> {
        if key == "host" {
            let body = Box::new(|cx: &mut Context, module: ModuleRecord| {
                module.set_export(cx, "answer", 42);
                Ok(())
            });
            return Ok(ModuleSource::Synthetic { export_names: vec!["answer".into()], body });
        }
        match self.0.iter().find(|(name, _)| name == key) {
            Some((_, text)) => Ok(ModuleSource::Text(Arc::new(Source::new(key, text)))),
            None => Err(cx.type_error(format!("no {key}"))),
        }
    }
}

fn context(collect_at_every_safepoint: bool) -> Context {
    let recipes = joke::internals::builtins::recipe;
    Context::new(Settings {
        recipes,
        fast_paths: true,
        collect_at_every_safepoint,
        jit: Some(joke::internals::runtime::TierMode::Normal),
    })
}

fn with_files(files: &[(&str, &str)]) -> Context {
    let cx = context(true);
    let files = files.iter().map(|&(name, text)| (name.into(), text.into()));
    cx.set_module_loader(Rc::new(Files(files.collect())));
    cx
}

fn text(cx: &mut Context, result: Result<Local>) -> String {
    let value = result.unwrap_or_else(|thrown| cx.take_exception(thrown));
    value.to_string(cx).unwrap().to_utf8(cx)
}

fn run(cx: &mut Context, script: &str) -> Local {
    let value = cx.evaluate(Source::new("script", script)).unwrap();
    cx.run_jobs().unwrap();
    value
}

/// The module's `result`, or the error of importing it.
fn import(cx: &mut Context, name: &str) -> String {
    let promise = run(cx, &format!("import('{name}').then((module) => module.result)"));
    let (Ok(value) | Err(value)) = promise.as_promise(cx).unwrap().outcome(cx).unwrap();
    text(cx, Ok(value))
}

fn require(cx: &mut Context, name: &str) -> String {
    let request = ImportRequest { specifier: name.into(), ..ImportRequest::default() };
    let namespace = cx.load_module(&request).and_then(|module| module.evaluate_now(cx));
    let result = namespace.and_then(|namespace| namespace.get(cx, "result"));
    text(cx, result)
}

#[test]
fn a_cycle_sees_hoisted_functions_and_live_bindings() {
    let cx = &mut with_files(&[
        (
            "a",
            "import { count, add } from 'b'; export function one() { return 1 }
               add(); export const result = count;",
        ),
        (
            "b",
            "import { one } from 'a'; export let count = one(); export const add = () => count++;",
        ),
    ]);
    assert_eq!(import(cx, "a"), "2");
}

#[test]
fn a_top_level_await_holds_up_only_its_importers() {
    let cx = &mut with_files(&[
        ("main", "import 'waiter'; import 'quick'; export const result = order;"),
        ("waiter", "import 'slow'; order.push('waiter');"),
        ("slow", "globalThis.order = []; await null; order.push('slow');"),
        ("quick", "order.push('quick');"),
    ]);
    assert!(require(cx, "main").contains("top-level await"));
    assert_eq!(import(cx, "main"), "quick,slow,waiter");
    assert_eq!(require(cx, "main"), "quick,slow,waiter");
}

#[test]
fn a_module_that_threw_throws_the_same_again() {
    let cx = &mut with_files(&[("bad", "throw ++globalThis.runs;"), ("user", "import 'bad';")]);
    run(cx, "globalThis.runs = 0");
    assert_eq!([import(cx, "bad"), import(cx, "user"), require(cx, "bad")], ["1", "1", "1"]);
}

#[test]
fn a_name_from_two_stars_is_ambiguous() {
    let cx = &mut with_files(&[
        ("left", "export const both = 1, left = 1;"),
        ("right", "export const both = 2; export * as self from 'right';"),
        ("barrel", "export * from 'left'; export * from 'right'; export * from 'host';"),
        (
            "keys",
            "import * as all from 'barrel';
                  export const result = Object.keys(all) + all.self.self.both + all.answer;",
        ),
        ("named", "import { both } from 'barrel';"),
    ]);
    assert_eq!(require(cx, "keys"), "answer,left,self242");
    assert_eq!(
        import(cx, "named"),
        "SyntaxError: The requested module 'barrel' contains conflicting star exports for name 'both'"
    );
}

#[test]
fn rejections_are_reported_once_unless_they_gain_a_handler() {
    let cx = &mut context(true);
    run(cx, "Promise.reject('untracked')");
    cx.track_rejections();
    run(
        cx,
        "const late = Promise.reject('late'); Promise.reject('lost').then(() => {});
             for (let round = 0; round < 20; round++) Promise.reject(round).catch(() => {});
             Promise.resolve().then(() => late.catch(() => {}));",
    );
    let [promise] = cx.take_unhandled_rejections()[..] else { panic!("one was left unhandled") };
    let reason = promise.outcome(cx).unwrap().unwrap_err();
    assert_eq!(text(cx, Ok(reason)), "lost");
    assert!(cx.take_unhandled_rejections().is_empty());
}

#[test]
fn endless_jobs_can_be_stopped_and_discarded() {
    let cx = &mut context(false);
    cx.evaluate(Source::new("script", "(async () => { for (;;) await 0; })()")).unwrap();
    cx.set_fuel(Some(10_000));
    assert!(cx.run_jobs().is_err());
    assert_eq!(cx.clear_stop(), Some(Stop::OutOfFuel));
    cx.set_fuel(None);
    cx.discard_jobs();
    assert_eq!(run(cx, "1 + 1").as_int(), Some(2));
}

#[test]
fn polling_gives_the_earliest_wake_time() {
    let cx = &mut context(false);
    let soon = Instant::now() + Duration::from_secs(60);
    for time in [None, Some(soon + Duration::from_secs(1)), Some(soon)] {
        let mut first_answer = Some(Progress::Waiting(time));
        cx.add_pending_task(move |_| Ok(first_answer.take().unwrap_or(Progress::Done)));
    }
    assert_eq!(cx.poll_tasks().unwrap(), Progress::Waiting(Some(soon)));
    assert_eq!(cx.poll_tasks().unwrap(), Progress::Done);
}
