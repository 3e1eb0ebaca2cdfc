//! Single operations on huge values keep to the limits, as loops do.

use joke::{Context, ErrorKind};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    static ALLOCATED: Cell<isize> = const { Cell::new(0) };
    static PEAK: Cell<isize> = const { Cell::new(0) };
}

/// Keeps the most that each thread has had allocated.
struct Measuring;

#[global_allocator]
static ALLOCATOR: Measuring = Measuring;

fn record(freed: usize, taken: usize) {
    ALLOCATED.set(ALLOCATED.get() + taken.cast_signed() - freed.cast_signed());
    PEAK.set(PEAK.get().max(ALLOCATED.get()));
}

// SAFETY: the system's allocator does the work, on the same terms.
unsafe impl GlobalAlloc for Measuring {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        record(0, layout.size());
        // SAFETY: the caller's promises.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        record(layout.size(), 0);
        // SAFETY: the caller's promises.
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        record(layout.size(), size);
        // SAFETY: the caller's promises.
        unsafe { System.realloc(block, layout, size) }
    }
}

#[test]
fn bombs_go_off_near_the_memory_limit() {
    const LIMIT: usize = 4 << 20;
    const ROPE: &str =
        "let text = 'x'.repeat(1024); const double = times => { while (times--) text += text };";
    for source in [
        "const list = []; for (;;) list.push(1)",
        "const list = []; for (let i = 0; ; i += 1000) list[i] = i",
        "for (let list = [1]; ; ) list = list.concat(list)",
        "const table = {}; for (let i = 0; ; i++) table['key' + i] = i",
        "const map = new Map(); for (let i = 0; ; i++) map.set(i, i)",
        "double(18); text.charCodeAt(0)",
        "double(10); Array.from({ length: 99 }, (_, i) => text + i).sort()",
        "double(10); Array(99).fill(text).join()",
        "double(10); JSON.stringify(Array(99).fill(text))",
        "double(10); /(x|y)*z/.test(text + 'z')",
        "escape('\u{20ac}'.repeat(1.5e6))",
        "JSON.parse(`[${'{},'.repeat(5e5)}0]`)",
        "JSON.parse(`[${'1,'.repeat(9e5)}0]`)",
        "eval('x = [1];'.repeat(1e5))",
        "eval(`[${'a,'.repeat(4e4)}]`)",
        "double(1); for (const kept = []; ; ) kept.push(eval(`() => 1 //${text}`))",
        "for (const kept = []; ; ) kept.push(Function('_=>_;'.repeat(200)))",
        "for (const kept = []; ; ) kept.push(eval(`() => { ${'_=>_;'.repeat(300)} }`))",
        "double(1); for (const kept = []; ; ) kept.push(eval(`new Error //${text}`))",
        #[cfg(feature = "intl")]
        "for (const kept = []; ; ) kept.push(new Intl.Locale('en-x' + '-a'.repeat(400)))",
        "for (const key in new Uint8Array(2e6));",
        "for (const key in Array.from(new Uint8Array(3e5)));",
    ] {
        let mut cx = Context::builder().memory_limit(LIMIT).build();
        cx.eval::<()>(ROPE).unwrap();
        let before = ALLOCATED.get();
        PEAK.set(before);
        let error = cx.eval::<()>(source).expect_err(source);
        let is_refusal = error.to_string().contains("RangeError");
        assert!(is_refusal || error.kind() == ErrorKind::OutOfMemory, "{source}: {error}");
        // This counts spare capacity too, which is never touched and so is not resident.
        let peak = (PEAK.get() - before).cast_unsigned();
        assert!(peak <= LIMIT * 5 / 2, "{source} took {peak} bytes");
    }
}

/// The limits are looked at only once in many rounds of a loop, unless the rounds are slow.
#[test]
fn a_loop_of_slow_steps_stops_at_once() {
    let mut cx = Context::new();
    let handle = cx.interrupt_handle();
    cx.define_function("interrupt", move || handle.interrupt()).unwrap();
    let setup = "
        var text = '1'.repeat(1e5), twin = '1'.repeat(1e5), big = 7n ** 30000n, rounds;
        var list = Array(1e5).fill(1), bytes = new Uint8Array(1e6), deep = {};
        for (let i = 0; i < 5000; i++) deep = Object.create(deep);
        var shared = new Int32Array(new SharedArrayBuffer(4));";
    cx.eval::<()>(setup).unwrap();
    for step in [
        "text === twin",
        "text < twin",
        "+text",
        "BigInt(text)",
        "text == big",
        "text.indexOf('2')",
        "text.lastIndexOf('2')",
        "text.repeat(2)",
        "encodeURI(text)",
        "JSON.stringify(text)",
        "/1*[23]/.test(text)",
        "`${big}`",
        "big * big",
        "list.indexOf(2)",
        "list.join()",
        "list.sort()",
        "Object.keys(list)",
        "for (const key in list) break",
        "bytes.sort()",
        "deep['key' + rounds]",
        "Map.prototype.isPrototypeOf(deep)",
        "for (const key in deep);",
        #[cfg(feature = "intl")]
        "big.toLocaleString()",
        #[cfg(feature = "intl")]
        "Intl.supportedValuesOf('currency')",
        #[cfg(feature = "temporal")]
        "new Temporal.PlainDate(2000, 1, 1, 'hebrew').add({ days: 1e6 })",
        "Atomics.wait(shared, 0, 0)",
    ] {
        let source = format!("rounds = 0; interrupt(); for (;; rounds++) {{ {step} }}");
        assert_eq!(cx.eval::<()>(&source).unwrap_err().kind(), ErrorKind::Interrupted, "{step}");
        assert!(cx.global::<u32>("rounds").unwrap() <= 1, "{step}");
    }
}

#[test]
fn thinly_spread_elements_take_no_room_between_them() {
    let mut cx = Context::builder().memory_limit(8 << 20).build();
    let source = "const list = []; for (let i = 0; i < 1e4; i++) list[i * 1000] = i; list[5e6]";
    assert_eq!(cx.eval::<u32>(source).unwrap(), 5000);
}

/// The most that evaluating allocates at once. Compiling needs a tree, many times the size of the text.
fn peak_of_evaluating(cx: &mut Context, source: &str) -> usize {
    let before = ALLOCATED.get();
    PEAK.set(before);
    cx.eval::<()>(source).unwrap();
    (PEAK.get() - before).cast_unsigned()
}

#[test]
fn text_is_compiled_once_and_freed_with_its_functions() {
    let body = "if (a) { b(a); }".repeat(4000);
    let text = |number| format!("function f{number}(a, b) {{ {body} }}");
    let (mut cx, length) = (Context::new(), body.len());
    assert!(peak_of_evaluating(&mut cx, &text(0)) > 10 * length);
    (1..8).for_each(|number| cx.eval::<()>(&text(number)).unwrap());
    cx.collect_garbage().unwrap();
    assert!(peak_of_evaluating(&mut cx, &text(0)) < 4 * length);
    let before = ALLOCATED.get();
    cx.eval::<()>("f1 = f2 = f3 = f4 = f5 = f6 = undefined").unwrap();
    cx.collect_garbage().unwrap();
    assert!(before - ALLOCATED.get() > 5 * length.cast_signed());
}
