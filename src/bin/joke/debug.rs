//! The flags that show the machine at work.

use joke::Context;
use joke::tools::{DumpFormat, Dumps};
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Seeing inside")]
pub struct Flags {
    /// Print the syntax tree of each file
    #[arg(short = 'P', long)]
    ast: bool,

    /// Print the assembly of each file
    #[arg(short = 'A', long)]
    asm: bool,

    /// Print each instruction as it runs, with the operand stack
    #[arg(short = 'T', long)]
    trace: bool,

    /// All of -P, -A and -T
    #[arg(short, long)]
    debug: bool,

    /// Trace only the functions with this name; may be repeated
    #[arg(long, value_name = "NAME")]
    trace_fn: Vec<String>,

    /// At the end, print the operations that each function ran as, with their caches
    #[arg(short = 'L', long)]
    lowered: bool,

    /// The same for only the functions with this name; may be repeated
    #[arg(long, value_name = "NAME")]
    lowered_fn: Vec<String>,

    /// Print trees, assembly, operations and traces as text or as JSON lines
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    dump_format: Format,

    /// Write a page that steps forward and back through the run
    #[arg(long, value_name = "FILE", conflicts_with_all = ["trace", "trace_fn", "debug"])]
    #[arg(value_parser = parse_report_path)]
    explain: Option<PathBuf>,

    /// How many instructions that page records
    #[arg(long, value_name = "COUNT", default_value = "100000", requires = "explain")]
    explain_steps: NonZeroUsize,

    /// Report the hottest functions and the megamorphic property sites
    #[arg(long)]
    profile: bool,

    /// Write a .cpuprofile for Chrome's DevTools or speedscope
    #[arg(long, value_name = "FILE", value_parser = parse_report_path)]
    profile_out: Option<PathBuf>,

    /// Report each function that is compiled to machine code, and why any is discarded
    #[arg(long)]
    native: bool,

    /// As --native, with the optimised graph of each
    #[arg(long)]
    native_graphs: bool,

    /// Report times, collections and the peak heap
    #[arg(long)]
    stats: bool,
}

impl Flags {
    fn format(&self) -> DumpFormat {
        match self.dump_format {
            Format::Text => DumpFormat::Text,
            Format::Json => DumpFormat::Json,
        }
    }

    fn shows_lowered(&self) -> bool {
        self.lowered || !self.lowered_fn.is_empty()
    }

    pub fn start(&self, cx: &mut Context, has_repl: bool) -> joke::Result<()> {
        let format = self.format();
        let (tree, assembly) = (self.ast || self.debug, self.asm || self.debug);
        if tree || assembly {
            cx.tools().set_dumps(Dumps { tree, assembly, format });
        }
        if self.trace || self.debug || !self.trace_fn.is_empty() {
            cx.tools().start_trace(format, &self.trace_fn);
        }
        if self.shows_lowered() {
            cx.tools().keep_functions();
        }
        if self.explain.is_some() {
            cx.tools().start_recording(self.explain_steps.get())?;
            if !has_repl {
                // Ctrl-C ends the program in a way that leaves time to write the page.
                let stopper = cx.interrupt_handle();
                crate::repl::terminal::on_ctrl_c(move || stopper.interrupt())?;
            }
        }
        if self.profile || self.profile_out.is_some() {
            cx.tools().start_profile();
        }
        if self.native || self.native_graphs {
            cx.tools().report_native_code(self.native_graphs);
        }
        if self.stats {
            cx.tools().statistics();
        }
        Ok(())
    }

    /// Gives the reports, however the program ended. Says whether every file could be written.
    pub fn finish(&self, cx: &mut Context, title: &str, error: Option<&joke::Error>) -> bool {
        let statistics = self.stats.then(|| cx.tools().statistics());
        let mut is_saved = true;
        if self.shows_lowered() {
            crate::repl::say(&cx.tools().lowered_functions(self.format(), &self.lowered_fn));
        }
        if (self.profile || self.profile_out.is_some())
            && let Some(profile) = cx.tools().finish_profile()
        {
            if self.profile {
                report(&profile);
            }
            if let Some(path) = &self.profile_out {
                is_saved &= save(path, &profile.to_cpuprofile());
            }
        }
        if let Some(path) = &self.explain {
            is_saved &= save_page(cx, path, title, error);
        }
        statistics.iter().for_each(report);
        is_saved
    }
}

/// `joke --explain script.js` must not write over the script. The path is made absolute since the
/// program may change directory.
fn parse_report_path(text: &str) -> Result<PathBuf, String> {
    let extension = Path::new(text).extension().and_then(|extension| extension.to_str());
    if matches!(extension, Some("js" | "mjs" | "cjs" | "ts" | "mts" | "cts")) {
        return Err("expected the file to write, and then the script".into());
    }
    std::path::absolute(text).map_err(|error| error.to_string())
}

fn save_page(cx: &mut Context, path: &Path, title: &str, error: Option<&joke::Error>) -> bool {
    let failure = error.map(|error| cx.report(error));
    let Some(recording) = cx.tools().finish_recording(title, failure.as_deref()) else {
        return true;
    };
    if recording.is_cut_short {
        let steps = recording.steps;
        report(&format!("joke: the page has only the first {steps} steps (see --explain-steps)\n"));
    }
    save(path, &recording.page)
}

pub fn report(text: &impl ToString) {
    // There is nowhere to report a failure of standard error itself.
    let _ = std::io::stderr().write_all(text.to_string().as_bytes());
}

fn save(path: &Path, text: &str) -> bool {
    let complain = |error: &_| report(&format!("joke: cannot write {}: {error}\n", path.display()));
    std::fs::write(path, text).inspect_err(complain).is_ok()
}
