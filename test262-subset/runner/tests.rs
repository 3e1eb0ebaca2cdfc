//! Tests of the runner, and a run of joke's own cases.

use crate::execute::{Runner, Verdict};
use crate::known::{self, Surprise};
use crate::metadata::Metadata;
use crate::options::Options;
use crate::report::Results;
use crate::suite::{self, Suite};
use clap::Parser;

fn options(arguments: &[&str]) -> Options {
    let own_cases = ["test262", "--dir", concat!(env!("CARGO_MANIFEST_DIR"), "/test262-subset")];
    Options::parse_from(own_cases.iter().chain(arguments))
}

fn verdict(arguments: &[&str], front_matter: &str, body: &str) -> Verdict {
    let text = format!("/*---\n{front_matter}\n---*/\n{body}");
    Runner::new(&options(arguments)).run_text("language/case.js", &text)
}

fn failure(front_matter: &str, body: &str) -> String {
    verdict(&[], front_matter, body).unwrap().unwrap_err()
}

#[test]
fn own_cases_pass_in_every_mode() {
    for arguments in [&[][..], &["--mode", "collect-always"], &["--mode", "no-fast-paths"]] {
        let options = options(arguments);
        let mut runner = Runner::new(&options);
        let paths = suite::find_tests(&options).unwrap();
        assert!(!paths.is_empty());
        for path in paths {
            assert_eq!(runner.run(&path), Some(Ok(())), "{path} with {arguments:?}");
        }
    }
}

#[test]
fn a_test_must_pass_both_sloppy_and_strict() {
    assert_eq!(failure("", "assert.sameValue(1, 2)"), "Test262Error: the value is 1, not 2");
    assert_eq!(failure("", "fresh = 1"), "(strict) ReferenceError: fresh is not defined");
    assert_eq!(verdict(&[], "flags: [noStrict]", "fresh = 1"), Some(Ok(())));
    assert_eq!(failure("flags: [raw]", "assert(true)"), "ReferenceError: assert is not defined");
}

#[test]
fn a_negative_test_needs_its_phase_and_its_type() {
    let negative = |phase| format!("negative:\n  phase: {phase}\n  type: SyntaxError");
    assert_eq!(verdict(&[], &negative("runtime"), "throw new SyntaxError()"), Some(Ok(())));
    assert!(failure(&negative("parse"), "throw new SyntaxError()").contains("in phase Runtime"));
    assert!(failure(&negative("runtime"), "throw new TypeError()").ends_with("TypeError"));
    assert!(failure(&negative("parse"), "").ends_with("nothing was thrown"));
}

#[test]
fn an_async_test_must_report_success() {
    assert_eq!(failure("flags: [async]", ""), "$DONE was never called");
    assert_eq!(failure("flags: [async]", "$DONE(); $DONE('late')"), "late");
    assert_eq!(
        failure("flags: [module]", "await new Promise(() => {})"),
        "the module never finished"
    );
}

#[test]
fn an_endless_test_fails() {
    let message = "the script passed its time limit".to_owned();
    assert_eq!(verdict(&["--timeout", "0"], "flags: [raw]", "for (;;);"), Some(Err(message)));
}

#[test]
fn lists_are_read_in_both_forms() {
    let text =
        "/*---\ninfo: |\n  flags: [raw]\nfeatures:\n  - a-b\n  - c\nincludes: [d.js, e.js]\n---*/";
    let expected = Metadata {
        features: vec!["a-b", "c"],
        includes: vec!["d.js", "e.js"],
        ..Metadata::default()
    };
    assert_eq!(Metadata::parse(text), Ok(expected));
}

#[test]
fn features_decide_the_suite() {
    let using = |feature| Metadata { features: vec![feature], ..Metadata::default() };
    assert!(Suite::Language.covers("built-ins/Date/a.js", &using("Symbol")));
    assert!(!Suite::Language.covers("built-ins/Date/a.js", &using("decorators")));
    assert!(!Suite::Language.covers("built-ins/Date/a.js", &using("Temporal")));
    assert!(Suite::Temporal.covers("built-ins/Date/a.js", &using("Temporal")));
    assert!(Suite::Intl.covers("intl402/DateTimeFormat/a.js", &using("Temporal")));
    assert!(!Suite::Intl.covers("intl402/Temporal/a.js", &using("Temporal")));
}

#[test]
fn a_sample_depends_on_its_seed() {
    let sample = |seed| suite::find_tests(&options(&["--sample", "2", "--seed", seed])).unwrap();
    assert_eq!(sample("1"), sample("1"));
    assert_ne!(sample("1"), sample("2"));
}

#[test]
fn new_and_stale_failures_are_surprises() {
    assert_eq!(known::parse("# Why.\na\n\nb"), Err("b has no reason above it".to_owned()));
    let known = known::parse("# Why.\nrun/known\nrun/fixed\nrun/gone\nelsewhere").unwrap();
    let results = Results::from([
        ("run/fixed".to_owned(), Ok(())),
        ("run/known".to_owned(), Err("old".to_owned())),
        ("run/new".to_owned(), Err("wrong".to_owned())),
    ]);
    let expected = [
        Surprise::NewFailure { path: "run/new", message: "wrong" },
        Surprise::Stale { path: "run/fixed" },
        Surprise::Stale { path: "run/gone" },
    ];
    assert_eq!(known::surprises(&known, &results, &options(&["run/"])), expected);
}
