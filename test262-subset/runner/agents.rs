//! `$262.agent`: further contexts, each on a thread, that share memory with the test.

use crate::host::{self, NAP};
use joke::internals::builtins::binary::shared_buffer;
use joke::internals::bytecode::Source;
use joke::internals::heap::SharedMemory;
use joke::internals::runtime::*;
use num_bigint::BigInt;
use std::cell::{OnceCell, RefCell};
use std::collections::VecDeque;
use std::sync::atomic::Ordering;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, LazyLock, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

pub static AGENT: Intrinsic = Intrinsic::object(&[
    method("start", 1, start),
    method("broadcast", 2, broadcast),
    method("getReport", 0, get_report),
    method("receiveBroadcast", 1, receive_broadcast),
    method("report", 1, report),
    method("leaving", 0, |_, _| Ok(Local::UNDEFINED)),
    method("sleep", 1, sleep),
    method("monotonicNow", 0, monotonic_now),
]);

type Reports = Arc<Mutex<VecDeque<String>>>;

/// One context's part in a group of agents.
#[derive(Default)]
struct Membership {
    settings: OnceCell<Settings>,
    reports: RefCell<Reports>,
    started: RefCell<Vec<Agent>>,
    inbox: OnceCell<Receiver<Broadcast>>,
}

struct Agent {
    thread: JoinHandle<std::result::Result<(), String>>,
    interrupt: Interrupt,
    outbox: Sender<Broadcast>,
}

struct Broadcast {
    memory: SharedMemory,
    tag: Tag,
    receipt: Sender<()>,
}

#[derive(Clone)]
enum Tag {
    Int32(i32),
    BigInt(BigInt),
}

/// Lets a context start agents, which get these settings.
pub fn allow(cx: &Context, settings: Settings) {
    cx.extension::<Membership>().settings.get_or_init(|| settings);
}

/// Stops the agents that a context started. Fails if one of them threw or panicked.
pub fn finish(cx: &Context) -> std::result::Result<(), String> {
    let agents = cx.extension::<Membership>().started.take();
    agents.iter().for_each(|agent| agent.interrupt.store(true, Ordering::Relaxed));
    let threads = agents.into_iter().map(|agent| agent.thread);
    for thread in threads.collect::<Vec<_>>() {
        let ending = thread.join().map_err(|_| "an agent panicked")?;
        ending.map_err(|message| format!("in an agent: {message}"))?;
    }
    Ok(())
}

fn start(cx: &mut Context, args: Args) -> Result<Local> {
    let source = Source::new("agent", args.get(cx, 0).to_string(cx)?.to_utf8(cx));
    let membership = cx.extension::<Membership>();
    let settings = *membership.settings.get().expect("the host allows agents");
    let deadline = cx.deadline().expect("the host sets a deadline");
    let reports = membership.reports.borrow().clone();
    let (outbox, inbox) = mpsc::channel();
    let (announcer, announcement) = mpsc::channel();
    let thread = thread::spawn(move || {
        let cx = &mut host::new_context(settings, deadline);
        cx.extension::<Membership>().reports.replace(reports);
        cx.extension::<Membership>().inbox.get_or_init(|| inbox);
        let _ = announcer.send(cx.interrupt().clone());
        run_agent(cx, source)
    });
    let interrupt = receive(cx, &announcement)?;
    membership.started.borrow_mut().push(Agent { thread, interrupt, outbox });
    Ok(Local::UNDEFINED)
}

fn run_agent(cx: &mut Context, source: Source) -> std::result::Result<(), String> {
    let Err(thrown) = cx.evaluate(source).and_then(|_| host::run_event_loop(cx)) else {
        return Ok(());
    };
    // Being stopped is how an agent that outlasts its test ends.
    cx.catch(thrown).map_or(Ok(()), |exception| Err(host::describe(cx, exception)))
}

/// Waits for a message, within the context's limits.
fn receive<T>(cx: &Context, channel: &Receiver<T>) -> Result<T> {
    loop {
        let message = channel.recv_timeout(NAP);
        cx.check_limits()?;
        match message {
            Ok(message) => return Ok(message),
            Err(mpsc::RecvTimeoutError::Timeout) => {}
            Err(_) => return Err(cx.type_error("The other agent has ended")),
        }
    }
}

fn broadcast(cx: &mut Context, args: Args) -> Result<Local> {
    let memory = shared_buffer::memory_of(cx, args.get(cx, 0))
        .ok_or_else(|| cx.type_error("Only a SharedArrayBuffer can be broadcast"))?;
    let tag = match args.get(cx, 1).to_numeric(cx)? {
        Numeric::BigInt(tag) => Tag::BigInt(tag.number(cx).clone()),
        number => Tag::Int32(Local::from(number).to_int32(cx)?),
    };
    let (receipt, receipts) = mpsc::channel();
    let membership = cx.extension::<Membership>();
    let agents = membership.started.borrow();
    for agent in agents.iter() {
        let message =
            Broadcast { memory: memory.clone(), tag: tag.clone(), receipt: receipt.clone() };
        let _ = agent.outbox.send(message);
    }
    drop(receipt);
    agents.iter().try_for_each(|_| receive(cx, &receipts))?;
    Ok(Local::UNDEFINED)
}

fn receive_broadcast(cx: &mut Context, args: Args) -> Result<Local> {
    let membership = cx.extension::<Membership>();
    let inbox = membership.inbox.get();
    let inbox = inbox.ok_or_else(|| cx.type_error("Only a started agent receives broadcasts"))?;
    let Broadcast { memory, tag, receipt } = receive(cx, inbox)?;
    let _ = receipt.send(());
    let tag = match tag {
        Tag::Int32(tag) => tag.into(),
        Tag::BigInt(tag) => cx.new_bigint(tag).into(),
    };
    cx.call(args.get(cx, 0), Local::UNDEFINED, &[shared_buffer::wrap(cx, memory).into(), tag])
}

fn with_reports<T>(cx: &Context, body: impl FnOnce(&mut VecDeque<String>) -> T) -> T {
    let reports = cx.extension::<Membership>().reports.borrow().clone();
    body(&mut reports.lock().expect("nothing panics while it is held"))
}

fn report(cx: &mut Context, args: Args) -> Result<Local> {
    let message = args.get(cx, 0).to_string(cx)?.to_utf8(cx);
    with_reports(cx, |reports| reports.push_back(message));
    Ok(Local::UNDEFINED)
}

fn get_report(cx: &mut Context, _: Args) -> Result<Local> {
    match with_reports(cx, VecDeque::pop_front) {
        Some(message) => Ok(cx.new_string(message)?.into()),
        None => Ok(Local::NULL),
    }
}

fn sleep(cx: &mut Context, args: Args) -> Result<Local> {
    let end = Instant::now() + Duration::from_millis(args.get(cx, 0).to_uint32(cx)?.into());
    while let Some(left) = end.checked_duration_since(Instant::now()) {
        thread::sleep(left.min(NAP));
        cx.check_limits()?;
    }
    Ok(Local::UNDEFINED)
}

fn monotonic_now(_: &mut Context, _: Args) -> Result<Local> {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    Ok((START.elapsed().as_secs_f64() * 1000.0).into())
}
