//! The `joke` command.

mod allocator;

use joke::bytecode::Source;
use joke::runtime::*;

#[global_allocator]
static ALLOCATOR: allocator::Allocator = allocator::Allocator;

fn print(cx: &mut Context, args: Args) -> Result<Local> {
    let mut parts = Vec::new();
    for value in args.rest(cx, 0) {
        parts.push(value.to_string(cx)?.to_utf8(cx));
    }
    println!("{}", parts.join(" "));
    Ok(Local::UNDEFINED)
}

fn main() {
    let path = std::env::args().nth(1).expect("a script");
    let text = std::fs::read_to_string(&path).expect("a readable script");
    let recipes = joke::builtins::recipe;
    let settings = Settings { recipes, fast_paths: true, collect_at_every_safepoint: false };
    let cx = &mut Context::new(settings);
    if std::env::var_os("NOJIT").is_none() {
        joke::native::enable(cx.machine(), Default::default());
    }
    let (log, console) = (cx.new_function(name!("log"), 0, print, &[]), cx.new_object());
    console.put(cx, name!("log"), log, Attributes::PLAIN);
    cx.global().put(cx, name!("print"), log, Attributes::HIDDEN);
    cx.global().put(cx, name!("console"), console, Attributes::HIDDEN);
    if let Err(thrown) = cx.evaluate(Source::new(path, text)).and_then(|_| cx.run_jobs()) {
        let exception = cx.take_exception(thrown);
        let stack = exception.get(cx, name!("stack")).ok().and_then(Local::defined);
        let text = stack.unwrap_or(exception).to_string(cx).map(|text| text.to_utf8(cx));
        eprintln!("Uncaught {}", text.unwrap_or_default());
        std::process::exit(1);
    }
    std::process::exit(0);
}
