//! Deferring and saving, from the inside.

use super::*;
use crate::bytecode::{disassembler::disassemble, dump::DumpFormat};
use crate::compiler::{Deferral, compile_module, compile_script};

const TEXT: &str = "var top = 1.5; function outer(a, ...rest) { let b = 10n; with (a) { try { b++ } finally {} }
    return class { #p() { return eval(`${b}€`) } static q = /r/g; m() { return () => { this.#p(top) } } } }";

fn script(deferral: Deferral) -> Unit {
    deferral.choose();
    Unit::Function(compile_script(Arc::new(Source::new("", TEXT))).unwrap())
}

fn function(unit: &Unit) -> &Function {
    match unit {
        Unit::Function(function) => function,
        Unit::Module(module) => &module.body,
    }
}

fn encoded(unit: &Unit, unused: Unused) -> Vec<u8> {
    let mut bytes = Vec::new();
    encode(unit, unused, &mut bytes);
    bytes
}

fn through_bytes(unit: &Unit, unused: Unused) -> Unit {
    decode(encoded(unit, unused).into(), unit.source()).unwrap()
}

#[test]
fn a_body_is_made_only_when_it_is_wanted() {
    let compiled = script(Deferral::Always);
    for unit in [through_bytes(&compiled, Unused::LeaveAsText), compiled] {
        let outer = &function(&unit).functions[0];
        assert!(outer.body.get().is_none());
        assert!(outer.functions.iter().any(|inner| inner.body.get().is_none()));
        assert!(outer.body.get().is_some());
    }
}

#[test]
fn saved_code_has_the_same_listing_however_much_was_assembled() {
    let listing = |unit: &Unit| disassemble(function(unit), DumpFormat::Text);
    for deferral in [Deferral::Never, Deferral::Always] {
        let expected = listing(&script(deferral));
        let untouched = through_bytes(&script(deferral), Unused::LeaveAsText);
        let copied = through_bytes(&untouched, Unused::LeaveAsText);
        function(&untouched).functions[0].instructions().count();
        let grown = through_bytes(&untouched, Unused::LeaveAsText);
        let whole = through_bytes(&script(deferral), Unused::Assemble);
        for unit in [untouched, copied, grown, whole] {
            assert_eq!(listing(&unit), expected);
        }
    }
}

#[test]
fn no_bytes_make_the_decoder_panic() {
    let module = "import a, * as b from 'c' with { type: 'd' }; export * from 'e'; export { a, b }";
    let module = Unit::Module(compile_module(Arc::new(Source::new("", module))).unwrap().into());
    let mut random = fastrand::Rng::with_seed(1);
    for unit in [script(Deferral::Never), script(Deferral::Always), module] {
        let whole = encoded(&unit, Unused::LeaveAsText);
        assert!(is_well_formed(whole.clone()));
        let mut refused = 0;
        for _ in 0..3000 {
            let mut bytes = whole.clone();
            for _ in 0..random.usize(1..4) {
                bytes[random.usize(..whole.len())] = random.u8(..);
            }
            bytes.truncate(random.usize(..whole.len() * 8));
            refused += usize::from(!is_well_formed(bytes));
        }
        assert!(refused > 1000);
    }
}
