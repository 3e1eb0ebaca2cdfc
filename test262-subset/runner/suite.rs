//! Which tests a run covers.

use crate::metadata::Metadata;
use crate::options::Options;
use clap::ValueEnum;
use std::path::Path;
use std::{fs, io};

const OUT_OF_SCOPE: &str = include_str!("../out-of-scope.txt");
const TEMPORAL: &str = "Temporal";

/// The parts of test262 that are counted apart. No test is in two.
#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Suite {
    /// language, built-ins and annexB, without Temporal
    #[default]
    Language,
    /// built-ins/Temporal, intl402/Temporal, and the other built-ins tests that need Temporal
    Temporal,
    /// The rest of intl402
    Intl,
    /// staging/sm: the tests that came from SpiderMonkey
    Staging,
}

impl Suite {
    fn folders(self) -> &'static [&'static str] {
        match self {
            Self::Language => &["annexB", "built-ins", "language"],
            Self::Temporal => &["built-ins", "intl402/Temporal"],
            Self::Intl => &["intl402"],
            Self::Staging => &["staging/sm"],
        }
    }

    /// Whether a test in one of the suite's folders counts.
    pub fn covers(self, path: &str, metadata: &Metadata) -> bool {
        let is_temporal = path.split('/').nth(1) == Some(TEMPORAL)
            || (self != Self::Intl && metadata.features.contains(&TEMPORAL));
        (is_temporal == (self == Self::Temporal) || self == Self::Staging)
            && !metadata.features.iter().any(|&it| it != TEMPORAL && is_out_of_scope(it))
    }
}

fn is_out_of_scope(feature: &str) -> bool {
    let lines = OUT_OF_SCOPE.lines().filter(|line| !line.starts_with('#'));
    lines.flat_map(str::split_whitespace).any(|listed| listed == feature)
}

/// The paths below `test/` that the options select, in order.
pub fn find_tests(options: &Options) -> io::Result<Vec<String>> {
    let tests = options.root().join("test");
    if !tests.is_dir() {
        return Err(io::Error::other(format!("{} is not a folder", tests.display())));
    }
    let mut paths = Vec::new();
    for folder in options.suite.folders().iter().filter(|folder| tests.join(folder).is_dir()) {
        walk(&tests, folder, &mut paths)?;
    }
    paths.retain(|path| is_selected(options, path));
    paths.sort();
    Ok(paths)
}

fn walk(tests: &Path, folder: &str, paths: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(tests.join(folder))? {
        let entry = entry?;
        let path = format!("{folder}/{}", entry.file_name().display());
        if entry.file_type()?.is_dir() {
            walk(tests, &path, paths)?;
        } else if path.ends_with(".js") && !path.contains("_FIXTURE") {
            paths.push(path);
        }
    }
    Ok(())
}

/// Whether a path passes the filters and is in the sample.
pub fn is_selected(options: &Options, path: &str) -> bool {
    let matches = |filter: &String| path.contains(filter.strip_prefix("test/").unwrap_or(filter));
    (options.filters.is_empty() || options.filters.iter().any(matches))
        && options.sample.is_none_or(|one_in| draw(options.seed, path) % one_in == 0)
}

/// A random number that depends on nothing else, so that a filter only narrows a sample.
fn draw(seed: u64, path: &str) -> u64 {
    path.bytes().fold(seed, |state, byte| fastrand::Rng::with_seed(state ^ u64::from(byte)).u64(..))
}
