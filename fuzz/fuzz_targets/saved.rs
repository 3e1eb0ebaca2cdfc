//! No bytes make the decoder of saved code panic, and all that the compiler saves can be read back.
#![no_main]

use joke::internals::bytecode::{Source, verifier};
use joke::internals::compiler::saved::{self, Unit, Unused};
use joke::internals::compiler::{self, Deferral};
use std::sync::Arc;

// The parser catches swc's panics, as the `compile` target explains.
libfuzzer_sys::fuzz_target!(init: drop(std::panic::take_hook()), |bytes: &[u8]| {
    saved::is_well_formed(bytes.to_vec());
    let _ = joke::Script::from_untrusted_bytes(bytes);

    Deferral::Always.choose();
    let source = Arc::new(Source::new("fuzz.js", String::from_utf8_lossy(bytes)));
    let Ok(script) = compiler::compile_script(source.clone()) else { return };
    let mut encoded = Vec::new();
    saved::encode(&Unit::Function(script), Unused::LeaveAsText, &mut encoded);
    let Some(Unit::Function(script)) = saved::decode(encoded.into(), &source) else {
        panic!("a script was saved")
    };
    assert_eq!(verifier::verify(&script), Ok(()));
});
