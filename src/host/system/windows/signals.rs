//! What stands for signals: Ctrl-C, Ctrl-Break, a change of the console's size, and ending a process.
//!
//! Until a script listens for one of those keys, the system ends the process as it always would.

use super::errors::{Errno, from_call};
use super::terminal;
use crate::host::output;
use crate::host::reactor::{self, Ticket, lock};
use crate::host::system::failure::Blame;
use crate::host::system::integer;
use crate::runtime::*;
use std::collections::BTreeMap;
use std::io;
use std::sync::Mutex;
use std::sync::atomic::Ordering;
use std::time::Duration;
use winsafe::guard::CloseHandleGuard;
use winsafe::{HPROCESS, co};

pub const MEMBERS: &[Member] = &[
    method("listenForSignal", 2, listen),
    method("kill", 2, send),
    method("signalNumbers", 0, |cx, _| {
        let numbers = cx.new_object_inheriting(None);
        NUMBERS.iter().for_each(|&(name, number)| numbers.put(cx, name, number, Attributes::PLAIN));
        Ok(numbers.into())
    }),
];

const SIGINT: i32 = 2;
const SIGQUIT: i32 = 3;
const SIGKILL: i32 = 9;
const SIGTERM: i32 = 15;
const SIGBREAK: i32 = 21;
const SIGWINCH: i32 = 28;
const NUMBERS: &[(&str, i32)] = &[
    ("SIGHUP", 1),
    ("SIGINT", SIGINT),
    ("SIGQUIT", SIGQUIT),
    ("SIGILL", 4),
    ("SIGABRT", 22),
    ("SIGFPE", 8),
    ("SIGKILL", SIGKILL),
    ("SIGSEGV", 11),
    ("SIGTERM", SIGTERM),
    ("SIGBREAK", SIGBREAK),
    ("SIGWINCH", SIGWINCH),
];

/// The console tells only its reader of its size.
const LOOKING_INTERVAL: Duration = Duration::from_millis(25);
const STATUS_AFTER_CTRL_C: i32 = 0xC000_013A_u32.cast_signed();
const STATUS_WHEN_TERMINATED: u32 = 1;
const STATUS_WHILE_RUNNING: u32 = 259;

struct Table {
    has_thread: bool,
    /// By their signal, and then their operation.
    listeners: BTreeMap<(i32, u64), Ticket>,
}

static TABLE: Mutex<Table> = Mutex::new(Table { has_thread: false, listeners: BTreeMap::new() });

impl Table {
    fn catch(&mut self, signal: i32) -> io::Result<()> {
        if !self.has_thread && signal == SIGWINCH {
            std::thread::Builder::new().name("joke-signals".into()).spawn(keep_looking)?;
            self.has_thread = true;
        }
        match matches!(signal, SIGINT | SIGBREAK).then(|| ctrlc::set_handler(receive_key)) {
            // The first handler stays, whether it is this one or the REPL's.
            Some(Err(ctrlc::Error::System(error))) => Err(error),
            _ => Ok(()),
        }
    }

    /// Says whether anything listens.
    fn announce(&self, signal: i32) -> bool {
        let listeners = self.listeners.range((signal, 0)..=(signal, u64::MAX));
        listeners.inspect(|(_, ticket)| ticket.send(())).count() > 0
    }
}

fn keep_looking() {
    let mut size = terminal::size(io::stdout());
    loop {
        std::thread::sleep(LOOKING_INTERVAL);
        let (before, table) =
            (std::mem::replace(&mut size, terminal::size(io::stdout())), lock(&TABLE));
        if size != before {
            table.announce(SIGWINCH);
        }
    }
}

/// The handler is not told which of the two keys it was.
fn receive_key() {
    let table = lock(&TABLE);
    if !table.announce(SIGINT) && !table.announce(SIGBREAK) {
        terminal::restore();
        std::process::exit(STATUS_AFTER_CTRL_C);
    }
}

/// Sets up a process that exists to run a script.
pub fn take_charge() {
    terminal::allow_escape_sequences();
}

struct Listening((i32, u64));

impl Drop for Listening {
    fn drop(&mut self) {
        lock(&TABLE).listeners.remove(&self.0);
    }
}

/// `(callback, signal)`: gives an operation, which does not keep the event loop going.
fn listen(cx: &mut Context, args: Args) -> Result<Local> {
    static NEXT_KEY: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(0);
    let key = (integer(cx, args, 1) as i32, NEXT_KEY.fetch_add(1, Ordering::Relaxed));
    let mut table = lock(&TABLE);
    table.catch(key.0).or_throw(cx, "uv_signal_start")?;
    let ticket = reactor::begin(cx, args.get(cx, 0), 0);
    let id = ticket.id();
    table.listeners.insert(key, ticket);
    drop(table);
    reactor::set_referenced(cx, id, false);
    reactor::attach(cx, id, Listening(key));
    Ok(id.into())
}

/// For each child that has not been waited for, the signal by which joke ended it.
static FATES: Mutex<BTreeMap<u32, Option<i32>>> = Mutex::new(BTreeMap::new());

/// A child's place in that table. The system itself knows only of statuses.
pub struct Fate(u32);

impl Fate {
    pub fn of(pid: u32) -> Self {
        lock(&FATES).insert(pid, None);
        Self(pid)
    }

    pub fn signal(self) -> Option<i32> {
        lock(&FATES).remove(&self.0).flatten()
    }
}

/// Zero stands for this process.
pub fn open_process(pid: u32, access: co::PROCESS) -> io::Result<CloseHandleGuard<HPROCESS>> {
    let pid = if pid == 0 { std::process::id() } else { pid };
    let access = access | co::PROCESS::QUERY_LIMITED_INFORMATION;
    let process = HPROCESS::OpenProcess(access, false, pid).map_err(|error| match error {
        co::ERROR::INVALID_PARAMETER => Errno::ESRCH.into(),
        _ => from_call(error),
    })?;
    let is_running = process.GetExitCodeProcess().map_err(from_call)? == STATUS_WHILE_RUNNING;
    if is_running { Ok(process) } else { Err(Errno::ESRCH.into()) }
}

/// Ends a process at once, whatever the signal.
pub fn terminate(pid: u32, signal: i32) -> io::Result<()> {
    // Held throughout, so that the child's ending is not reported before its reason is known.
    let mut fates = lock(&FATES);
    let process = open_process(pid, co::PROCESS::TERMINATE)?;
    process.TerminateProcess(STATUS_WHEN_TERMINATED).map_err(from_call)?;
    fates.get_mut(&pid).map(|fate| fate.get_or_insert(signal));
    Ok(())
}

/// `(pid, signal)`
fn send(cx: &mut Context, args: Args) -> Result<Local> {
    output::try_flush(cx)?;
    let sent = match (integer(cx, args, 0) as u32, integer(cx, args, 1) as i32) {
        (pid, 0) => open_process(pid, co::PROCESS::QUERY_LIMITED_INFORMATION).map(drop),
        (pid, signal @ (SIGINT | SIGQUIT | SIGKILL | SIGTERM)) => terminate(pid, signal),
        (_, 1..=SIGWINCH) => Err(Errno::ENOSYS.into()),
        _ => Err(Errno::EINVAL.into()),
    };
    sent.or_throw(cx, "kill").map(|()| Local::UNDEFINED)
}
