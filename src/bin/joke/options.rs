//! The command line's options.

use crate::node_flags::InputType;
use clap::{ArgAction, Parser};
use joke::Program;
use std::ffi::OsString;
use std::io::{IsTerminal, Write};
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

const USAGE_STATUS: i32 = 2;

/// Runs JavaScript and TypeScript. With no program, starts a REPL.
#[derive(Debug, Parser)]
#[command(name = "joke", version, disable_version_flag = true, args_override_self = true)]
#[command(override_usage = "joke [OPTIONS] [FILE | - | -e CODE | -p CODE] [ARGS]...")]
pub struct Options {
    /// Run CODE
    #[arg(short, long, value_name = "CODE", allow_hyphen_values = true)]
    eval: Option<String>,

    /// Run CODE and print its value
    #[arg(short, long, value_name = "CODE", allow_hyphen_values = true)]
    #[arg(conflicts_with_all = ["eval", "check", "interactive", "module"])]
    pub print: Option<String>,

    /// Check the program's syntax without running it
    #[arg(short, long, conflicts_with = "interactive")]
    check: bool,

    /// Start the REPL, after running any program
    #[arg(short, long)]
    pub interactive: bool,

    /// Run the program as a module
    #[arg(long, conflicts_with = "script")]
    module: bool,

    /// Run the program as a classic script, whose top-level declarations are globals
    #[arg(long)]
    script: bool,

    /// Give the program no files, environment or `process`
    #[arg(long, help_heading = "Limits")]
    pub sandbox: bool,

    /// Stop the program after this long, such as 500ms, 10s or 2m
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, help_heading = "Limits")]
    pub timeout: Option<Duration>,

    /// Stop the program once it holds this much, such as 64M or 1.5G
    #[arg(long, value_name = "SIZE", value_parser = parse_size, help_heading = "Limits")]
    #[arg(default_value = "4G")]
    max_memory: usize,

    /// Never compile to machine code
    #[arg(long)]
    no_jit: bool,

    /// Compile hot code to machine code, which is the default except on macOS
    #[cfg(native_tier)]
    #[arg(long, overrides_with = "no_jit")]
    jit: bool,

    /// Neither read nor write the cache of compiled code
    #[arg(long)]
    no_cache: bool,

    /// Print the version
    #[arg(short = 'v', short_alias = 'V', long, action = ArgAction::Version)]
    version: (),

    #[command(flatten)]
    node: crate::node_flags::NodeFlags,

    #[command(flatten)]
    tests: crate::test_flags::TestFlags,

    #[command(flatten)]
    pub debug: crate::debug::Flags,

    #[command(flatten)]
    pub debugger: crate::debugger::Flags,

    /// The program's file, or - for standard input, and then its arguments
    #[arg(value_name = "ARGS", trailing_var_arg = true, help_heading = None)]
    operands: Vec<OsString>,

    /// What came before the operands.
    #[arg(skip)]
    flags: Vec<OsString>,
}

impl Options {
    /// Exits after `--help` or `--version`, and with one line for bad usage.
    pub fn from_command_line() -> Self {
        Self::read(std::env::args_os().collect()).unwrap_or_else(|error| {
            if !error.use_stderr() {
                error.exit();
            }
            let text = error.to_string();
            let paragraph = text.lines().take_while(|line| !line.is_empty()).map(str::trim);
            let problem = paragraph.collect::<Vec<_>>().join(" ");
            let problem = problem.trim_start_matches("error: ");
            let _ = writeln!(std::io::stderr(), "joke: {problem} (see joke --help)");
            std::process::exit(USAGE_STATUS)
        })
    }

    fn read(mut words: Vec<OsString>) -> Result<Self, clap::Error> {
        // Node's spellings of `-p`, unless they are among the program's own arguments.
        let is_spelling = |pair: &[OsString]| {
            let is_print = pair[0] == "-p" || pair[0] == "--print";
            pair[0] == "-pe" || is_print && (pair[1] == "-e" || pair[1] == "--eval")
        };
        if let Some(at) = words.windows(2).position(is_spelling)
            && Self::try_parse_from(&words[..at]).is_ok_and(|before| before.operands.is_empty())
        {
            let length = if words[at] == "-pe" { 1 } else { 2 };
            words.splice(at..at + length, ["-p".into()]);
        }
        let mut options = Self::try_parse_from(&words)?;
        words.truncate(words.len() - options.operands.len());
        words.pop_if(|last| last == "--");
        options.flags = words.into_iter().skip(1).collect();
        if options.node.input_type.is_some() && options.file().is_some() {
            let problem = "--input-type is for code from -e, -p or standard input, not for a file";
            return Err(clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, problem));
        }
        if options.node.v8_options {
            return Self::for_program("", &[]);
        } else if options.tests.test {
            options.eval = Some("require('node:test')".into());
        } else if options.node.watch {
            options.flags.retain(|flag| flag != "--watch");
            let command = [&options.operands[..1], &options.flags, &options.operands].concat();
            return Self::for_program(include_str!("programs/watch.mjs"), &command);
        } else if let Some(name) = &options.node.run {
            let command = [&[name.into()], &options.operands[..]].concat();
            return Self::for_program(include_str!("programs/run.mjs"), &command);
        }
        Ok(options)
    }

    /// The options that run one of the command's own programs.
    fn for_program(source: &str, arguments: &[OsString]) -> Result<Self, clap::Error> {
        let words = ["joke", "--module", "--eval", source, "--"].map(OsString::from);
        Self::try_parse_from(words.iter().chain(arguments))
    }

    /// `process.execArgv`. Forks inherit it, and could share neither the debugger's port nor its terminal.
    pub fn flags(&self) -> impl Iterator<Item = String> {
        let flags = self.flags.iter().map(|flag| flag.to_string_lossy().into_owned());
        flags.filter(|flag| flag != "--break" && !flag.starts_with("--inspect"))
    }

    /// Whether to compile to machine code, if a flag says.
    pub fn jit(&self) -> Option<bool> {
        #[cfg(native_tier)]
        if self.jit {
            return Some(true);
        }
        self.no_jit.then_some(false)
    }

    pub fn memory_limit(&self) -> usize {
        self.node.max_old_space_size.map_or(self.max_memory, |size| size.saturating_mul(1 << 20))
    }

    /// What tools call the program.
    pub fn title(&self) -> String {
        match self.file().map(std::path::absolute) {
            Some(Ok(path)) => path.to_string_lossy().into_owned(),
            _ if self.code().is_some() => "[eval]".into(),
            _ => "[stdin]".into(),
        }
    }

    fn code(&self) -> Option<&String> {
        self.eval.as_ref().or(self.print.as_ref())
    }

    /// The program's file, if it has one.
    pub fn file(&self) -> Option<&Path> {
        self.operands.first().filter(|file| self.code().is_none() && *file != "-").map(Path::new)
    }

    /// Where compiled code is kept, if this run may use it.
    pub fn cache_folder(&self) -> Option<PathBuf> {
        if self.no_cache || self.sandbox || self.check {
            return None;
        }
        let folder = |name| std::env::var_os(name).map(PathBuf::from).filter(|it| it.is_absolute());
        let in_home = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
        let caches = folder("XDG_CACHE_HOME").or_else(|| Some(folder("HOME")?.join(in_home)))?;
        Some(caches.join("joke"))
    }

    /// The program to run, unless there is only the REPL.
    pub fn program(&self) -> Option<Program> {
        use InputType::*;
        let input_type = self.node.input_type;
        let is_typed = matches!(input_type, Some(CommonjsTypescript | ModuleTypescript));
        let mut program = match (self.code(), self.operands.first()) {
            (Some(code), _) if is_typed => Program::text("[eval].ts", code),
            (Some(code), _) => Program::text("[eval]", code),
            (None, Some(file)) if file != "-" => Program::file(file),
            (None, None) if self.interactive => return None,
            (None, None) if !self.check && std::io::stdin().is_terminal() => return None,
            (None, _) if is_typed => Program::typed_stdin(),
            (None, _) => Program::stdin(),
        };
        if self.module || matches!(input_type, Some(Module | ModuleTypescript)) {
            program = program.force_module();
        } else if self.script || input_type.is_some() {
            program = program.force_script();
        } else if self.sandbox || self.interactive {
            program = program.prefer_script();
        }
        Some(if self.check { program.check_only() } else { program })
    }

    /// `process.argv`, in which the executable and the program's file have absolute paths.
    pub fn script_arguments(&self) -> Vec<String> {
        let executable = std::env::current_exe().map_or_else(|_| "joke".into(), OsString::from);
        let mut arguments = [&[executable], &self.operands[..]].concat();
        if let Some(Ok(path)) = self.file().map(std::path::absolute) {
            arguments[1] = without_dots(&path).into();
        }
        arguments.iter().map(|argument| argument.to_string_lossy().into_owned()).collect()
    }
}

/// `absolute` leaves `..` in a path. Node takes it out by its spelling, without following links.
fn without_dots(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut result, component| {
        match component {
            Component::ParentDir => drop(result.pop()),
            other => result.push(other),
        }
        result
    })
}

/// A positive number times the scale of the unit that follows it.
fn parse_quantity(text: &str, scale_of: impl Fn(&str) -> Option<f64>) -> Option<f64> {
    let number = text.trim_end_matches(|character: char| character.is_ascii_alphabetic());
    let scale = scale_of(&text[number.len()..].to_ascii_lowercase())?;
    Some(number.parse::<f64>().ok()? * scale).filter(|&quantity| quantity > 0.0)
}

fn parse_duration(text: &str) -> Result<Duration, &'static str> {
    let seconds = parse_quantity(text, |unit| match unit {
        "ms" => Some(0.001),
        "" | "s" => Some(1.0),
        "m" => Some(60.0),
        "h" => Some(3600.0),
        _ => None,
    });
    let duration = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or("expected a duration such as 500ms, 10s or 2m")
}

fn parse_size(text: &str) -> Result<usize, &'static str> {
    let bytes = parse_quantity(text, |unit| {
        let prefix = unit.strip_suffix("ib").or(unit.strip_suffix('b')).unwrap_or(unit);
        let mut powers = ["", "k", "m", "g", "t"].into_iter().zip(0..);
        powers.find(|&(known, _)| known == prefix).map(|(_, power)| 1024f64.powi(power))
    });
    // The cast saturates, which is right for more than the machine can address.
    bytes.map(|bytes| bytes as usize).ok_or("expected a size such as 64M or 1.5G")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantities_take_units() {
        assert_eq!(parse_duration("250ms"), Ok(Duration::from_millis(250)));
        assert_eq!(parse_duration("1.5"), Ok(Duration::from_millis(1500)));
        assert_eq!(parse_duration("2m"), Ok(Duration::from_secs(120)));
        assert_eq!(parse_size("1.5G"), Ok(3 << 29));
        assert_eq!(parse_size("64MiB"), Ok(64 << 20));
        assert_eq!(parse_size("4096"), Ok(4096));
    }

    #[test]
    fn bad_quantities_are_refused() {
        for text in ["", "s", "0", "-1", "1x", "inf", "NaN", "1 2"] {
            assert!(parse_duration(text).is_err() && parse_size(text).is_err(), "{text}");
        }
        assert!(parse_duration("1e300").is_err());
    }
}
