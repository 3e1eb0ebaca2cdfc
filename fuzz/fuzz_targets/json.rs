//! JSON that parses is written the same by the quick and the general paths, and reads back the same.
#![no_main]

use joke::{Context, Function};
use std::cell::RefCell;

const CHECK: &str = "text => {
    try {
        const written = JSON.stringify(JSON.parse(text));
        const keep = (key, value) => value;
        let again;
        try { again = JSON.parse(written); } catch { return false; }
        return written === JSON.stringify(again) && written === JSON.stringify(JSON.parse(text, keep), keep);
    } catch (error) {
        return error instanceof SyntaxError || error instanceof RangeError;
    }
}";

thread_local! {
    static ENGINE: RefCell<(Context, Function)> = RefCell::new({
        let mut cx = Context::new();
        let check = cx.eval(CHECK).unwrap();
        (cx, check)
    });
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    ENGINE.with_borrow_mut(|(cx, check)| assert!(check.call::<bool>(cx, (text,)).unwrap()));
});
