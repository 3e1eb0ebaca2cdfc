//! The flags that people type for Node. The host acts on most of them, which it finds in
//! `process.execArgv`, so here they are only checked.

use clap::{Args, ValueEnum};

const ALWAYS_ON: [&str; 8] = [
    "experimental-detect-module",
    "experimental-import-meta-resolve",
    "experimental-json-modules",
    "experimental-modules",
    "experimental-require-module",
    "experimental-top-level-await",
    "experimental-transform-types",
    "experimental-worker",
];

#[derive(Debug, Args)]
#[command(next_help_heading = "As in Node")]
pub struct NodeFlags {
    /// Load a CommonJS module first
    #[arg(short, long, value_name = "MODULE", conflicts_with = "sandbox")]
    require: Vec<String>,

    /// Import a module first
    #[arg(long, value_name = "MODULE", conflicts_with = "sandbox")]
    import: Vec<String>,

    /// Register a module's hooks first, as module.register does
    #[arg(long, value_name = "MODULE", alias = "experimental-loader", conflicts_with = "sandbox")]
    loader: Vec<String>,

    /// Add a condition for the exports and imports of packages
    #[arg(short = 'C', long, value_name = "NAME", conflicts_with = "sandbox")]
    conditions: Vec<String>,

    /// Know each file but the entry by the path that led to it, with no link followed
    #[arg(long, conflicts_with = "sandbox")]
    preserve_symlinks: bool,

    /// The same, for the entry
    #[arg(long, conflicts_with = "sandbox")]
    preserve_symlinks_main: bool,

    /// Give the program a function gc, which collects garbage
    #[arg(long, alias = "expose_gc", conflicts_with = "sandbox")]
    expose_gc: bool,

    /// Set Error.stackTraceLimit
    #[arg(long, value_name = "FRAMES", conflicts_with = "sandbox")]
    stack_trace_limit: Option<u32>,

    #[arg(long, hide = true, conflicts_with = "sandbox")]
    title: Option<String>,

    /// What older releases of Node had to be asked for, and joke always does.
    #[arg(long, hide = true, aliases = ALWAYS_ON)]
    experimental_strip_types: bool,

    /// Launchers ask for V8's flags so as to tell them from a script's. There are none to list.
    #[arg(long, hide = true)]
    pub v8_options: bool,

    /// Add the variables in a file to the environment
    #[arg(long, value_name = "FILE", conflicts_with = "sandbox")]
    env_file: Vec<String>,

    /// The same, for a file that may be missing
    #[arg(long, value_name = "FILE", conflicts_with = "sandbox")]
    env_file_if_exists: Vec<String>,

    /// Run the program again whenever a file that it has loaded changes
    #[arg(long, conflicts_with_all = ["eval", "print", "check", "interactive", "sandbox"])]
    #[arg(requires = "operands")]
    pub watch: bool,

    /// Run a script of the nearest package.json
    #[arg(long, value_name = "NAME")]
    #[arg(conflicts_with_all = ["eval", "print", "check", "interactive", "sandbox", "watch"])]
    pub run: Option<String>,

    /// What the code from -e, -p or standard input is
    #[arg(long, value_name = "TYPE", conflicts_with_all = ["module", "script"])]
    pub input_type: Option<InputType>,

    /// Show the original places in stack traces, for code that has source maps
    #[arg(long)]
    enable_source_maps: bool,

    /// Print no warnings
    #[arg(long)]
    no_warnings: bool,

    /// Print no warnings of this code or type
    #[arg(long, value_name = "CODE")]
    disable_warning: Vec<String>,

    /// Write warnings to a file
    #[arg(long, value_name = "FILE", conflicts_with = "sandbox")]
    redirect_warnings: Option<String>,

    /// Print a stack trace with each warning
    #[arg(long)]
    trace_warnings: bool,

    #[arg(long, hide = true)]
    no_deprecation: bool,

    #[arg(long, hide = true)]
    throw_deprecation: bool,

    #[arg(long, hide = true)]
    trace_deprecation: bool,

    /// What a rejection that nothing handles does
    #[arg(long, value_name = "MODE", conflicts_with = "sandbox")]
    #[arg(value_parser = ["throw", "strict", "warn", "warn-with-error-code", "none"])]
    unhandled_rejections: Option<String>,

    /// --max-memory, in MiB
    #[arg(long, value_name = "MIB", alias = "max_old_space_size")]
    pub max_old_space_size: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum InputType {
    Commonjs,
    Module,
    CommonjsTypescript,
    ModuleTypescript,
}
