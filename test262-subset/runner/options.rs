//! The runner's command line.

use crate::suite::Suite;
use clap::{Parser, ValueEnum};
use joke::internals::compiler::Deferral;
use joke::internals::compiler::saved::{self, Unit, Unused};
use joke::internals::runtime::{Settings, TierMode};
use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;

/// Runs test262 against joke.
#[derive(Clone, Parser)]
pub struct Options {
    /// Run only the tests whose path contains one of these
    pub filters: Vec<String>,
    /// The folder that holds test/ and harness/ [default: $TEST262_DIR, or joke's own cases]
    #[arg(long)]
    dir: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    pub suite: Suite,
    /// How the engine is set up; several may be given
    #[arg(long = "mode", value_enum, value_name = "MODE", value_delimiter = ',')]
    modes: Vec<Mode>,
    /// Run about one test in this many
    #[arg(long, value_name = "N")]
    pub sample: Option<NonZero<u64>>,
    /// Decides which tests are in the sample
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
    /// Fail only on a failure that this file lacks, or an entry in it that does not fail
    #[arg(long, value_name = "FILE")]
    pub known_failures: Option<PathBuf>,
    /// The time limit for each run of a test
    #[arg(long, value_name = "SECONDS", default_value_t = 20)]
    timeout: u32,
    /// How many tests run at once [default: one for each core]
    #[arg(long, short)]
    pub jobs: Option<NonZero<usize>>,
    /// The program that starts each worker, if the system cannot run this one directly
    #[arg(long, value_name = "PROGRAM")]
    pub emulator: Option<PathBuf>,
    /// How many levels of folders the table shows
    #[arg(long, default_value_t = 2)]
    pub depth: usize,
    /// Run the tests named on standard input
    #[arg(long, hide = true)]
    pub worker: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Mode {
    /// Collect garbage at every safepoint
    CollectAlways,
    /// Collect a little at every safepoint, and check the write barrier
    CollectInSlices,
    /// Turn off fast paths and caches
    NoFastPaths,
    /// Turn off the native tier
    NoJit,
    /// Compile every function on its first call
    EagerJit,
    /// Compile every function, and fail guards at random
    FailingGuards,
    /// Assemble every function on its first call, however small it is
    DeferAll,
    /// Save each test's code as bytes, and run what they decode to
    SavedBytes,
}

impl Options {
    pub fn root(&self) -> PathBuf {
        let own_cases = || concat!(env!("CARGO_MANIFEST_DIR"), "/test262-subset").into();
        let from_environment = || std::env::var_os("TEST262_DIR").map(PathBuf::from);
        self.dir.clone().or_else(from_environment).unwrap_or_else(own_cases)
    }

    pub fn time_limit(&self) -> Duration {
        Duration::from_secs(self.timeout.into())
    }

    pub fn deferral(&self) -> Deferral {
        if self.modes.contains(&Mode::DeferAll) { Deferral::Always } else { Deferral::default() }
    }

    /// The code itself, or what is left of it after being saved.
    pub fn prepare(&self, unit: Unit) -> Unit {
        if !self.modes.contains(&Mode::SavedBytes) {
            return unit;
        }
        let mut bytes = Vec::new();
        saved::encode(&unit, Unused::LeaveAsText, &mut bytes);
        saved::decode(bytes.into(), unit.source()).expect("what was saved can be read")
    }

    pub fn collects_in_slices(&self) -> bool {
        self.modes.contains(&Mode::CollectInSlices)
    }

    pub fn settings(&self) -> Settings {
        Settings {
            jit: self.modes.iter().try_fold(TierMode::Normal, |tier, mode| match mode {
                Mode::NoJit => None,
                Mode::EagerJit => Some(TierMode::Eager),
                Mode::FailingGuards => Some(TierMode::FailingGuards(self.seed)),
                _ => Some(tier),
            }),
            recipes: joke::internals::builtins::recipe,
            fast_paths: !self.modes.contains(&Mode::NoFastPaths),
            collect_at_every_safepoint: self.modes.contains(&Mode::CollectAlways),
        }
    }
}
