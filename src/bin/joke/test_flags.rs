//! The test runner's flags. `node:test` finds them in `process.execArgv`, so here they are only checked.

use clap::Args;

#[derive(Debug, Args)]
#[command(next_help_heading = "Tests")]
pub struct TestFlags {
    /// Run the test files that ARGS name or match, or else all under the current folder
    #[arg(long, conflicts_with_all = ["eval", "print", "check", "interactive", "sandbox", "watch"])]
    pub test: bool,

    /// Run only the tests marked `only`
    #[arg(long)]
    test_only: bool,

    /// Run only the tests whose name matches
    #[arg(long, value_name = "REGEXP")]
    test_name_pattern: Vec<String>,

    /// Leave out the tests whose name matches
    #[arg(long, value_name = "REGEXP")]
    test_skip_pattern: Vec<String>,

    /// spec, tap, dot, or a module
    #[arg(long, value_name = "NAME")]
    test_reporter: Vec<String>,

    /// stdout, stderr or a file, once for each reporter
    #[arg(long, value_name = "PLACE")]
    test_reporter_destination: Vec<String>,

    /// How many files run at once
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u32).range(1..))]
    test_concurrency: Option<u32>,

    /// Fail a test that takes longer
    #[arg(long, value_name = "MILLISECONDS")]
    test_timeout: Option<u32>,

    /// Run a share of the files, such as 1/3
    #[arg(long, value_name = "INDEX/TOTAL")]
    test_shard: Option<String>,

    /// Exit when the tests have ended, even if something keeps the event loop going
    #[arg(long)]
    test_force_exit: bool,

    /// Write snapshots rather than compare them
    #[arg(long)]
    test_update_snapshots: bool,
}
