//! The file of known failures, and how a run differs from it.

use crate::options::Options;
use crate::report::Results;
use crate::suite;
use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, io};

#[derive(Debug, PartialEq)]
pub enum Surprise<'a> {
    NewFailure { path: &'a str, message: &'a str },
    Stale { path: &'a str },
}

pub fn read(file: &Path) -> io::Result<BTreeSet<String>> {
    let paths =
        fs::read_to_string(file).map_err(|error| error.to_string()).and_then(|it| parse(&it));
    paths.map_err(|error| io::Error::other(format!("{}: {error}", file.display())))
}

/// Blank lines separate groups of paths, each of which opens with its reason in `#` comments.
pub fn parse(text: &str) -> Result<BTreeSet<String>, String> {
    let mut paths = BTreeSet::new();
    let mut has_reason = false;
    for line in text.lines().map(str::trim) {
        if line.is_empty() || line.starts_with('#') {
            has_reason = !line.is_empty();
        } else if has_reason {
            paths.insert(line.to_owned());
        } else {
            return Err(format!("{line} has no reason above it"));
        }
    }
    Ok(paths)
}

pub fn surprises<'a>(
    known: &'a BTreeSet<String>,
    results: &'a Results,
    options: &Options,
) -> Vec<Surprise<'a>> {
    let unknown = results.iter().filter(|(path, _)| !known.contains(*path));
    let new = unknown.filter_map(|(path, result)| {
        result.as_ref().err().map(|message| Surprise::NewFailure { path, message })
    });
    let selected = known.iter().filter(|path| suite::is_selected(options, path));
    let stale = selected.filter(|path| results.get(*path).is_none_or(Result::is_ok));
    new.chain(stale.map(|path| Surprise::Stale { path })).collect()
}
