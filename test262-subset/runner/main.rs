//! Runs test262, or any folder laid out as it is. `docs/conformance.md` describes its use.

mod agents;
mod execute;
mod host;
mod known;
mod metadata;
mod options;
mod report;
mod suite;
#[cfg(test)]
mod tests;
mod workers;

use clap::Parser;
use options::Options;
use std::io;
use std::process::ExitCode;

fn main() -> ExitCode {
    let options = Options::parse();
    let outcome =
        if options.worker { workers::serve(options).map(|()| true) } else { run(&options) };
    match outcome {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("test262: {error}");
            ExitCode::from(2)
        }
    }
}

/// Says whether every test did as expected.
fn run(options: &Options) -> io::Result<bool> {
    let known = options.known_failures.as_deref().map(known::read).transpose()?;
    let results = workers::run_all(options, &suite::find_tests(options)?)?;
    if results.is_empty() {
        return Err(io::Error::other("no test in the suite matches"));
    }
    report::print_table(&results, options.depth);
    let is_as_expected = match known {
        Some(known) => report::print_surprises(&known::surprises(&known, &results, options)),
        None => report::print_failures(&results),
    };
    report::print_total(&results);
    Ok(is_as_expected)
}
