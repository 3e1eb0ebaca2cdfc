//! Spreads tests over worker processes, so that even a crash or a hang costs only one test.
//!
//! A worker is this program with `--worker`. It reads a path on each line and answers on one line.

use crate::execute::{Runner, Verdict};
use crate::options::Options;
use crate::report::{self, Results};
use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Write};
use std::panic::{self, AssertUnwindSafe};
use std::process::{self, Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::{env, thread};

const STACK_BYTES: usize = 8 << 20;
/// How a worker exits when the engine ignores its time limit.
const HUNG: i32 = 3;

pub fn run_all(options: &Options, paths: &[String]) -> io::Result<Results> {
    let (taken, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let take_and_run = || -> io::Result<Results> {
        let (mut worker, mut results) = (Worker::start(options)?, Results::new());
        while let Some(path) = paths.get(taken.fetch_add(1, Ordering::Relaxed)) {
            results.extend(worker.run(path)?.map(|result| (path.clone(), result)));
            report::print_progress(done.fetch_add(1, Ordering::Relaxed) + 1, paths.len());
        }
        worker.finish().map(|()| results)
    };
    let jobs = options.jobs.map_or_else(thread::available_parallelism, Ok)?.get();
    thread::scope(|scope| {
        let threads: Vec<_> = (0..jobs).map(|_| scope.spawn(take_and_run)).collect();
        let mut results = Results::new();
        for thread in threads {
            results.extend(thread.join().expect("only workers run the engine")?);
        }
        Ok(results)
    })
}

struct Worker<'a> {
    options: &'a Options,
    process: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl<'a> Worker<'a> {
    fn start(options: &'a Options) -> io::Result<Self> {
        let mut command = match &options.emulator {
            Some(emulator) => {
                let mut command = Command::new(emulator);
                command.arg(env::current_exe()?);
                command
            }
            // This name holds even if a build replaces the file meanwhile.
            None if cfg!(target_os = "linux") => Command::new("/proc/self/exe"),
            None => Command::new(env::current_exe()?),
        };
        command.arg("--worker").args(env::args_os().skip(1));
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let requests = process.stdin.take().expect("it is piped");
        let answers = BufReader::new(process.stdout.take().expect("it is piped"));
        Ok(Self { options, process, requests, answers })
    }

    fn run(&mut self, path: &str) -> io::Result<Verdict> {
        self.requests.write_all(format!("{path}\n").as_bytes())?;
        let mut answer = String::new();
        if self.answers.read_line(&mut answer)? > 0 {
            return Ok(decode(answer.trim_end_matches('\n')));
        }
        let status = self.process.wait()?;
        *self = Self::start(self.options)?;
        let message = match status.code() {
            Some(HUNG) => "hung, ignoring the time limit".to_owned(),
            _ => format!("crashed with {status}"),
        };
        Ok(Some(Err(message)))
    }

    fn finish(mut self) -> io::Result<()> {
        drop(self.requests);
        self.process.wait().map(drop)
    }
}

fn encode(verdict: Verdict) -> String {
    match verdict {
        None => "skip".to_owned(),
        Some(Ok(())) => "pass".to_owned(),
        Some(Err(message)) => format!("fail {}", message.replace(char::is_control, " ")),
    }
}

fn decode(answer: &str) -> Verdict {
    match answer {
        "skip" => None,
        "pass" => Some(Ok(())),
        _ => Some(Err(answer.trim_start_matches("fail ").to_owned())),
    }
}

thread_local! {
    static PANIC_MESSAGE: Cell<String> = const { Cell::new(String::new()) };
}

/// The worker's side. Tests run on a thread of their own, while this one watches the time.
pub fn serve(options: Options) -> io::Result<()> {
    panic::set_hook(Box::new(|panic| PANIC_MESSAGE.set(panic.to_string())));
    // A test runs at most twice.
    let patience = options.time_limit() * 3;
    let (sender, verdicts) = mpsc::channel();
    thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let mut runner = Runner::new(&options);
        for path in io::stdin().lines().map_while(Result::ok) {
            let verdict = panic::catch_unwind(AssertUnwindSafe(|| runner.run(&path)));
            let _ = sender.send(verdict.unwrap_or_else(|_| Some(Err(PANIC_MESSAGE.take()))));
        }
    })?;
    loop {
        match verdicts.recv_timeout(patience) {
            Ok(verdict) => writeln!(io::stdout(), "{}", encode(verdict))?,
            Err(mpsc::RecvTimeoutError::Timeout) => process::exit(HUNG),
            Err(mpsc::RecvTimeoutError::Disconnected) => return Ok(()),
        }
    }
}
