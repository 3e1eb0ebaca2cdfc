//! Any source is either refused or assembled into code that the verifier accepts.
#![no_main]

use joke::internals::bytecode::{Source, verifier};
use joke::internals::compiler::{self, typescript};
use std::sync::Arc;

// libFuzzer's hook aborts at any panic, but the parser catches swc's and makes them syntax errors.
// A panic that nothing catches still aborts.
libfuzzer_sys::fuzz_target!(init: drop(std::panic::take_hook()), |text: &str| {
    let source = Arc::new(Source::new("fuzz.js", text));
    let translated = typescript::to_javascript(&source).map(|text| Source::new("fuzz.ts", text));
    for source in std::iter::once(source).chain(translated.ok().map(Arc::new)) {
        if let Ok(script) = compiler::compile_script(source.clone()) {
            assert_eq!(verifier::verify(&script), Ok(()));
        }
        if let Ok(module) = compiler::compile_module(source.clone()) {
            assert_eq!(verifier::verify(&module.prologue), Ok(()));
            assert_eq!(verifier::verify(&module.body), Ok(()));
        }
    }
});
