//! Code that is compiled once: shared between contexts and threads, or saved as bytes.

use joke::{CompiledModule, Context, MemoryLoader, Module, ModuleLoader, Object, Script};
use joke::{ErrorKind, SharedLoader};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

const SCRIPT: &str = "class Tally { #sum = 0n; add(n) { this.#sum += n; return this } get sum() { return this.#sum } }
    const tag = (strings, ...values) => strings.raw.join('|') + values;
    function pick(n) { switch (n) { case 1: case 2: case 3: case 4: return eval('n') } }
    [new Tally().add(2n ** 70n).sum, tag`a${1.5}\\n`, /é+/u.exec('éé😀')[0], pick(3), pick].join().slice(0, 52)";
const RESULT: &str = "1180591620717411303424,a|\\n1.5,éé,3,function pick(n)";
const MODULE: &str =
    "export enum Size { Small = 2 }; export const twice = (n: number) => n * Size.Small;";

fn run(script: &Script) -> String {
    Context::new().run(script).unwrap()
}

fn twice(module: &CompiledModule, number: i32) -> i32 {
    let cx = &mut Context::new();
    cx.run_module::<Object>(module).unwrap().call_method(cx, "twice", (number,)).unwrap()
}

#[test]
fn saved_code_runs_as_the_original_does() {
    let bytes = Script::compile("tally.js", SCRIPT).unwrap().to_bytes();
    let loaded = Script::from_trusted_bytes(&bytes).unwrap();
    assert_eq!(run(&loaded), RESULT);
    assert_eq!(run(&Script::from_trusted_bytes(&loaded.to_bytes()).unwrap()), RESULT);
    assert_eq!(run(&Script::from_untrusted_bytes(&bytes).unwrap()), RESULT);
    let bytes = CompiledModule::compile("twice.ts", MODULE).unwrap().to_bytes();
    assert_eq!(twice(&CompiledModule::from_trusted_bytes(&bytes).unwrap(), 4), 8);
    let error = Script::from_trusted_bytes(&bytes).unwrap_err();
    assert_eq!(error.message(), "The saved code is a module, not a script");
}

/// These files are never to be written again.
#[test]
fn the_bytes_of_every_release_still_load() {
    let script = Script::from_trusted_bytes(include_bytes!("saved/script-1.bin")).unwrap();
    assert_eq!(run(&script), RESULT);
    let module = CompiledModule::from_trusted_bytes(include_bytes!("saved/module-1.bin")).unwrap();
    assert_eq!((module.name(), twice(&module, 4)), ("twice.ts", 8));
}

#[test]
fn any_damage_is_an_error() {
    let bytes = Script::compile("tally.js", SCRIPT).unwrap().to_bytes();
    for position in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[position] ^= 1 << (position % 8);
        assert!(Script::from_trusted_bytes(&damaged).is_err(), "a flip at {position}");
        assert!(Script::from_untrusted_bytes(&bytes[..position]).is_err(), "a cut at {position}");
    }
}

#[test]
fn untrusted_bytes_run_their_source_whatever_their_code() {
    let mut bytes = Script::compile("", "1234").unwrap().to_bytes();
    let text = bytes.windows(4).position(|window| window == b"1234").unwrap();
    bytes[text] = b'9';
    let (contents, checksum) = bytes.split_last_chunk_mut().unwrap();
    *checksum = siphasher::sip128::SipHasher13::new().hash(contents).as_u128().to_le_bytes();
    let result =
        |script: joke::Result<Script>| Context::new().run::<i32>(&script.unwrap()).unwrap();
    assert_eq!(result(Script::from_untrusted_bytes(&bytes)), 9234);
    assert_eq!(result(Script::from_trusted_bytes(&bytes)), 1234);
}

struct Counting(MemoryLoader, Arc<AtomicUsize>);

impl ModuleLoader for Counting {
    fn load(&self, cx: &mut Context, name: &str) -> joke::Result<Module> {
        self.1.fetch_add(1, Ordering::Relaxed);
        self.0.load(cx, name)
    }
}

#[test]
fn threads_share_modules_but_not_their_variables() {
    let padding = "/* long enough for its functions to be deferred */".repeat(50);
    let counter = format!(
        "import {{ twice }} from './twice.ts'; let count = 0; {padding}
        export function next() {{ count += 1; return twice(count); /* and this body too */ }}"
    );
    let files = MemoryLoader::new().with("twice.ts", MODULE).with("count.js", counter);
    let loads = Arc::new(AtomicUsize::new(0));
    let shared = SharedLoader::new(Counting(files.with("bad.js", "\nlet let"), loads.clone()));
    let context = || Context::builder().module_loader(shared.clone()).build();
    context().import::<Object>("count.js").unwrap();
    let count = || {
        let cx = &mut context();
        let exports: Object = cx.import("count.js").unwrap();
        assert_eq!([(); 2].map(|()| exports.call_method::<i32>(cx, "next", ()).unwrap()), [2, 4]);
    };
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(count))));
    assert_eq!(loads.load(Ordering::Relaxed), 2);
    shared.forget(|name| name == "count.js");
    count();
    assert_eq!(loads.load(Ordering::Relaxed), 3);
    let error = context().import::<Object>("bad.js").unwrap_err();
    assert_eq!((error.name(), error.position().unwrap().line), ("SyntaxError", 2));
}

#[test]
fn bodies_that_are_assembled_late_count_toward_the_memory_limit() {
    let (opening, uses) = ("with (o) ".repeat(60), "x;".repeat(300));
    let function =
        format!("function () {{ if (never) {{ (function () {{ {opening} {{ {uses} }} }})() }} }},");
    let script = format!("var never, all = [{}]; for (const f of all) f();", function.repeat(40));
    let error = Context::builder().memory_limit(2 << 20).build().eval::<()>(&script).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OutOfMemory);
}
