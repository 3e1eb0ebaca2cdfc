//! The REPL, the debugger and `--explain`, through a real pseudo-terminal.

use nix::sys::termios::{LocalFlags, tcgetattr};
use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

/// Turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(60);
/// The editor writes this once it has the terminal, and so is ready for keys.
const READY: &str = "\x1b[?2004h";
const CTRL_C: &str = "\x03";
const CTRL_D: &str = "\x04";
const UP: &str = "\x1b[A";

pub struct Terminal {
    keyboard: File,
    screen: Receiver<Vec<u8>>,
    unread: String,
    joke: Child,
}

impl Terminal {
    fn open(history: &Path) -> Self {
        Self::start(&[], history, "0")
    }

    fn start(arguments: &[&str], history: &Path, colours: &str) -> Self {
        let size = nix::pty::Winsize { ws_row: 24, ws_col: 200, ws_xpixel: 0, ws_ypixel: 0 };
        let ends = nix::pty::openpty(&size, None).unwrap();
        let end = || ends.slave.try_clone().unwrap();
        // Only a controlling terminal turns Ctrl-C into a signal.
        let mut command = Command::new("setsid");
        command
            .args(["--ctty", crate::JOKE])
            .args(arguments)
            .stdin(end())
            .stdout(end())
            .stderr(end());
        command.env("TERM", "xterm").env("JOKE_REPL_HISTORY", history);
        let joke = command.env_remove("NO_COLOR").env("FORCE_COLOR", colours).spawn().unwrap();
        let (keyboard, (sender, screen)) = (File::from(ends.master), mpsc::channel());
        let (mut display, mut bytes) = (keyboard.try_clone().unwrap(), [0; 4096]);
        std::thread::spawn(move || {
            while let Ok(count @ 1..) = display.read(&mut bytes) {
                let _ = sender.send(bytes[..count].to_vec());
            }
        });
        Self { keyboard, screen, unread: String::new(), joke }
    }

    fn new() -> Self {
        Self::open(Path::new(""))
    }

    #[track_caller]
    fn sees(&mut self, text: &str) -> &mut Self {
        let start = Instant::now();
        while !self.unread.contains(text) {
            let Ok(bytes) = self.screen.recv_timeout(PATIENCE.saturating_sub(start.elapsed()))
            else {
                panic!("{text:?} is not in {:?}", self.unread);
            };
            self.unread += &String::from_utf8_lossy(&bytes);
        }
        self.unread = self.unread.split_once(text).unwrap().1.into();
        self
    }

    /// Waits until no code is running, which Ctrl-C would stop.
    fn rests(&mut self) -> &mut Self {
        let status = format!("/proc/{}/status", self.joke.id());
        while std::fs::read_to_string(&status).unwrap().contains("(running)") {
            std::thread::sleep(Duration::from_millis(1));
        }
        self
    }

    fn presses(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Types at the next prompt.
    #[track_caller]
    fn types(&mut self, keys: &str) -> &mut Self {
        self.sees(READY).presses(keys)
    }

    pub fn status(&mut self) -> Option<i32> {
        self.joke.wait().unwrap().code()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.joke.kill();
        let _ = self.joke.wait();
    }
}

#[test]
fn input_is_coloured_and_may_take_several_lines() {
    let mut terminal = Terminal::new();
    terminal.types("function add(a, b) {\rreturn a + b\r}\r").sees("\x1b[35mreturn\x1b[0m");
    terminal.types("add(40, 2)\r").sees("42\r\n");
    assert_eq!(terminal.types(CTRL_D).status(), Some(0));
}

#[test]
fn completion_runs_no_getter() {
    let mut terminal = Terminal::new();
    terminal.types("let runs = 700; const kitchen = { kettle: 'hot', get trap() { runs++ } }\r");
    terminal.types("kitc\t.ke\t.toUp\t()\r").sees("'HOT'");
    terminal.types("kitchen.trap.\t").presses(CTRL_C).types("runs + 1\r").sees("701\r\n");
}

#[test]
fn history_lasts_from_run_to_run() {
    let folder = tempfile::tempdir().unwrap();
    let history = folder.path().join("history");
    Terminal::open(&history).types("111 *\r3\r").sees("333");
    Terminal::open(&history).types(UP).presses("\r").sees("333");
}

#[test]
fn timers_fire_at_the_prompt_and_survive_ctrl_c_there() {
    let mut terminal = Terminal::new();
    terminal
        .types("let word = 'a'; setInterval(() => console.log(word.repeat(5)), 1000)\r")
        .sees(READY);
    terminal.sees("aaaaa").rests().presses(CTRL_C).sees("To exit");
    terminal.types("word = 'b'\r").sees("bbbbb");
}

#[test]
fn ctrl_c_stops_running_code_and_keeps_its_state() {
    let mut terminal = Terminal::new();
    terminal.types("let kept = 500; const spin = () => { console.log(++kept); for (;;); }\r");
    terminal.types("spin()\r").sees("501\r\n").presses(CTRL_C).sees("Interrupted");
    terminal.types("console.log(++kept); await new Promise(done => setTimeout(done, 1e9))\r");
    terminal.sees("502\r\n").presses(CTRL_C).sees("Interrupted");
    terminal
        .types("void setTimeout(spin, 200)\r")
        .sees("503\r\n")
        .presses(CTRL_C)
        .sees("Interrupted");
    terminal.types("kept + 1\r").sees("504\r\n");
}

#[test]
fn ctrl_c_twice_leaves() {
    let mut terminal = Terminal::new();
    terminal.types("process.exitCode = 5\r").sees(READY).rests().presses(CTRL_C).sees("To exit");
    assert_eq!(terminal.sees(READY).rests().presses(CTRL_C).status(), Some(5));
}

#[test]
fn exiting_from_a_timer_restores_the_terminal() {
    let mut terminal = Terminal::new();
    assert_eq!(terminal.types("setTimeout(process.exit, 200, 6)\r").status(), Some(6));
    let modes = tcgetattr(&terminal.keyboard).unwrap().local_flags;
    assert!(modes.contains(LocalFlags::ECHO | LocalFlags::ICANON));
}

#[test]
fn later_lines_have_a_prompt_that_is_not_part_of_the_input() {
    let mut terminal = Terminal::new();
    terminal.types("`a\r").sees("... ").presses("b\r\x7f\x7f`.length * 111\r").sees("333\r\n");
}

#[test]
fn completion_follows_literals_brackets_and_modules() {
    let mut terminal = Terminal::new();
    terminal.types("const rows = [{ 'full name': 'ada' }]\r");
    terminal
        .types("rows[0]['fu\t.toUp\t() + 'x'.repe\t(2) + path.extn\t('a.b')\r")
        .sees("'ADAxx.b'");
}

/// Starts making a page, on a terminal with colours.
pub fn explain(page: &Path, program: &str) -> Terminal {
    let arguments = ["--explain-steps", "999", "--explain", page.to_str().unwrap(), "-e", program];
    Terminal::start(&arguments, Path::new(""), "1")
}

#[test]
fn ctrl_c_still_writes_the_page_which_has_no_colours() {
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("page.html");
    let mut terminal = explain(&page, "console.log(true); for (;;);");
    assert_eq!(terminal.sees("\x1b[33mtrue").presses(CTRL_C).sees("interrupted").status(), Some(1));
    let recording = crate::explain::Recording::of_page(&std::fs::read_to_string(page).unwrap()).0;
    assert_eq!(recording["printed"][0][1], "true\n");
    assert!(recording["failure"].as_str().unwrap().contains("interrupted"));
}

#[test]
fn ctrl_c_pauses_a_debugged_program() {
    let program = "{ let isWanted = true; console.log('go' + 'ing'); while (isWanted); console.log(5 * 111) }";
    let mut terminal = Terminal::start(&["--break", "-e", program], Path::new(""), "0");
    terminal
        .sees("going")
        .presses(CTRL_C)
        .sees("Paused")
        .types("isW\t = false\r")
        .types(".c\r")
        .sees("555\r\n");
    assert_eq!(terminal.status(), Some(0));
}
