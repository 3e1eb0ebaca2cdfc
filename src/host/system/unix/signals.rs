//! Signals: telling the scripts that listen, and tidying up before one ends the process.
//!
//! A signal that nobody listens for does at once what it always would, unless a chore is
//! outstanding. Then a thread does the chores first.

use super::terminal;
use crate::host::output;
use crate::host::reactor::{self, Ticket, lock};
use crate::host::system::failure::Blame;
use crate::host::system::integer;
use crate::runtime::*;
use nix::errno::Errno;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use signal_hook::consts::{FORBIDDEN, SIGHUP, SIGINT, SIGPIPE, SIGTERM, SIGXFSZ};
use signal_hook::iterator::{Handle, Signals};
use signal_hook::{flag, low_level};
use std::collections::BTreeMap;
use std::io;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, Once};

pub const MEMBERS: &[Member] = &[
    method("listenForSignal", 2, listen),
    method("kill", 2, send),
    method("signalNumbers", 0, numbers),
];

/// The signals by which a user ends a program.
const ENDINGS: [i32; 3] = [SIGINT, SIGTERM, SIGHUP];
/// The system calls that raise these fail too, and that is how a script learns of them.
const IGNORED: [i32; 2] = [SIGPIPE, SIGXFSZ];

/// Something that must be done before the process dies.
#[derive(Clone, Copy)]
pub enum Chore {
    Output,
    Terminal,
}

#[derive(Default)]
struct Caught {
    /// Read by the handler, which then acts as if there were none.
    acts_by_default: Arc<AtomicBool>,
    listeners: BTreeMap<u64, Ticket>,
}

struct Table {
    thread: Option<Handle>,
    caught: BTreeMap<i32, Caught>,
    chores: [bool; 2],
}

static TABLE: Mutex<Table> =
    Mutex::new(Table { thread: None, caught: BTreeMap::new(), chores: [false; 2] });

impl Table {
    fn catch(&mut self, signal: i32) -> io::Result<&mut Caught> {
        if !self.caught.contains_key(&signal) {
            let caught = Caught::default();
            self.thread()?.add_signal(signal)?;
            if !IGNORED.contains(&signal) {
                // This refuses only a signal whose default it does not know, which is then ignored.
                let _ = flag::register_conditional_default(signal, caught.acts_by_default.clone());
            }
            self.caught.insert(signal, caught);
        }
        Ok(self.caught.entry(signal).or_default())
    }

    fn thread(&mut self) -> io::Result<Handle> {
        if let Some(handle) = &self.thread {
            return Ok(handle.clone());
        }
        let mut signals = Signals::new([0; 0])?;
        let handle = signals.handle();
        let serve = move || signals.forever().for_each(receive);
        std::thread::Builder::new().name("joke-signals".into()).spawn(serve)?;
        Ok(self.thread.insert(handle).clone())
    }

    fn update_defaults(&self) {
        for (signal, caught) in &self.caught {
            let must_tidy = ENDINGS.contains(signal) && self.chores.contains(&true);
            let acts_by_default = caught.listeners.is_empty() && !must_tidy;
            caught.acts_by_default.store(acts_by_default, Ordering::SeqCst);
        }
    }

    /// Says whether anything listens.
    fn announce(&self, signal: i32) -> bool {
        let Some(caught) = self.caught.get(&signal) else { return false };
        caught.listeners.values().for_each(|ticket| ticket.send(()));
        !caught.listeners.is_empty()
    }
}

fn receive(signal: i32) {
    let is_heard = lock(&TABLE).announce(signal);
    if !is_heard && ENDINGS.contains(&signal) {
        die_of(signal);
    }
}

fn die_of(signal: i32) {
    terminal::restore();
    output::flush_before_dying();
    // It knows these signals, and does not return from them.
    let _ = low_level::emulate_default_handler(signal);
}

/// Sets up a process that exists to run a script.
pub fn take_charge() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        // A handler that does nothing, as children would inherit its being ignored.
        let _ = flag::register(SIGXFSZ, Arc::default());
        output::guard_against_signals();
    });
}

pub fn set_chore(chore: Chore, is_outstanding: bool) {
    static ONCE: Once = Once::new();
    let mut table = lock(&TABLE);
    ONCE.call_once(|| {
        let ignored = ignored_from_the_start();
        for signal in ENDINGS.into_iter().filter(|signal| ignored >> (signal - 1) & 1 == 0) {
            // Without a thread to spare, the signal stays as it was.
            let _ = table.catch(signal);
        }
    });
    table.chores[chore as usize] = is_outstanding;
    table.update_defaults();
}

/// A bit for each signal that is ignored, as under `nohup`. Only Linux tells this safely.
fn ignored_from_the_start() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let digits = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    digits.and_then(|digits| u64::from_str_radix(digits.trim(), 16).ok()).unwrap_or(0)
}

struct Listening {
    signal: i32,
    key: u64,
}

impl Drop for Listening {
    fn drop(&mut self) {
        let mut table = lock(&TABLE);
        table.caught.get_mut(&self.signal).map(|caught| caught.listeners.remove(&self.key));
        table.update_defaults();
    }
}

/// `(callback, signal)`: gives an operation, which does not keep the event loop going.
fn listen(cx: &mut Context, args: Args) -> Result<Local> {
    static NEXT_KEY: AtomicU64 = AtomicU64::new(0);
    let (signal, key) = (integer(cx, args, 1) as i32, NEXT_KEY.fetch_add(1, Ordering::Relaxed));
    let mut table = lock(&TABLE);
    let caught = match FORBIDDEN.contains(&signal) || Signal::try_from(signal).is_err() {
        true => Err(Errno::EINVAL.into()),
        false => table.catch(signal),
    };
    let caught = caught.or_throw(cx, "uv_signal_start")?;
    let ticket = reactor::begin(cx, args.get(cx, 0), 0);
    let id = ticket.id();
    caught.listeners.insert(key, ticket);
    table.update_defaults();
    drop(table);
    reactor::set_referenced(cx, id, false);
    reactor::attach(cx, id, Listening { signal, key });
    Ok(id.into())
}

/// `(pid, signal)`
fn send(cx: &mut Context, args: Args) -> Result<Local> {
    let (target, number) =
        (Pid::from_raw(integer(cx, args, 0) as i32), integer(cx, args, 1) as i32);
    output::try_flush(cx)?;
    // Going by way of the system, the signal could arrive after the program had ended.
    if target == Pid::this() {
        let table = lock(&TABLE);
        if table.announce(number) {
            return Ok(Local::UNDEFINED);
        } else if ENDINGS.contains(&number) && table.caught.contains_key(&number) {
            drop(table);
            die_of(number);
        }
    }
    let signal = (number != 0).then(|| Signal::try_from(number)).transpose();
    signal.and_then(|signal| kill(target, signal)).or_throw(cx, "kill")?;
    Ok(Local::UNDEFINED)
}

fn numbers(cx: &mut Context, _: Args) -> Result<Local> {
    let numbers = cx.new_object_inheriting(None);
    for signal in Signal::iterator() {
        numbers.put(cx, signal.as_str(), signal as i32, Attributes::PLAIN);
        match signal {
            Signal::SIGABRT => numbers.put(cx, "SIGIOT", signal as i32, Attributes::PLAIN),
            Signal::SIGIO => numbers.put(cx, "SIGPOLL", signal as i32, Attributes::PLAIN),
            _ => {}
        }
    }
    Ok(numbers.into())
}
