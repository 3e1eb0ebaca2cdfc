//! Workers: contexts on threads of their own, under their parent's limits.

pub mod ports;

use super::entry::{Entry, Input};
use super::reactor::{self, lock};
use super::web::interface::to_text;
use super::{Installed, Options, embedded, event_loop, node, run_main};
use crate::base::time::Instant;
use crate::runtime::*;
use foldhash::HashMap;
use std::cell::{OnceCell, RefCell};
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::thread::{self, Thread};

/// `joke:threads`
pub static BINDING: Intrinsic = Intrinsic::object(&[
    method("isMainThread", 0, |cx, _| Ok((!is_worker(cx)).into())),
    method("threadId", 0, |cx, _| Ok(cx.extension::<Role>().id.get().map_or(0, |&id| id).into())),
    method("spawn", 3, spawn),
    method("terminate", 1, |cx, args| {
        args.get(cx, 0).as_stateful::<Handle>(cx).inspect(|it| it.state::<Handle>(cx).0.stop());
        Ok(Local::UNDEFINED)
    }),
])
.with(&[reactor::MEMBERS]);

const FAILURE_STATUS: i32 = 1;
const MEBIBYTE: f64 = (1 << 20) as f64;
/// The engine needs some stack even to report that there is none left.
const STACK_SIZES: std::ops::RangeInclusive<usize> = 2 << 20..=1 << 30;

/// What a context shares with all the workers that descend from it.
#[derive(Default)]
struct Family {
    last_id: AtomicU32,
    /// The bytes of the messages that nobody has received yet.
    queued: Arc<AtomicUsize>,
    audiences: Mutex<HashMap<String, Weak<ports::Audience>>>,
}

impl Family {
    fn of(cx: &Context) -> Arc<Self> {
        cx.extension::<Role>().family.borrow().clone()
    }
}

#[derive(Default)]
struct Role {
    family: RefCell<Arc<Family>>,
    /// Only a worker has one.
    id: OnceCell<u32>,
}

pub fn is_worker(cx: &Context) -> bool {
    cx.extension::<Role>().id.get().is_some()
}

/// How a parent stops a worker, which may not have started yet.
#[derive(Default)]
struct Leash(Mutex<(bool, Option<(Interrupt, Thread)>)>);

impl Leash {
    fn stop(&self) {
        let mut state = lock(&self.0);
        state.0 = true;
        if let Some((interrupt, thread)) = &state.1 {
            interrupt.store(true, Ordering::Relaxed);
            thread.unpark();
        }
    }

    fn fasten(&self, cx: &Context) {
        let mut state = lock(&self.0);
        cx.interrupt().store(state.0, Ordering::Relaxed);
        state.1 = Some((cx.interrupt().clone(), thread::current()));
    }
}

/// A worker does not outlive either of these: the one that the script holds, or its operation's.
struct Handle(Arc<Leash>);

impl State for Handle {
    const NAME: &'static str = "Worker";
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.0.stop();
    }
}

/// All that a worker's thread starts with.
struct Birth {
    settings: Settings,
    options: Options,
    deadline: Option<Instant>,
    memory: Share,
    family: Arc<Family>,
    id: u32,
    #[cfg(any(unix, windows))]
    descriptors: super::system::descriptors::Descriptors,
    leash: Arc<Leash>,
    /// Its line to its parent, whose first message says what to run.
    end: ports::End,
}

fn texts(cx: &mut Context, request: Local, key: &str) -> Result<Vec<String>> {
    let list = List::from_stored(request.get(cx, key)?).to_vec(cx);
    list.into_iter().map(|text| to_text(cx, text)).collect()
}

/// `(callback, end, { argv, execArgv, memory, stack, trackUnmanagedFds })`, with sizes in MiB. Gives
/// `[handle, operation, id]`, and calls back with `[status, isOutOfMemory]`.
fn spawn(cx: &mut Context, args: Args) -> Result<Local> {
    if cx.fuel().is_some() {
        return Err(node::absent::not_supported(cx, "A worker under a limit on fuel"));
    }
    if !cx.shared_limit().has_room_for_a_context() {
        return Err(cannot_start(cx, "there is no room under the memory limit"));
    }
    let (request, family, leash) = (args.get(cx, 2), Family::of(cx), Arc::<Leash>::default());
    let mut options = cx.extension::<Installed>().0.borrow().clone();
    (options.arguments, options.flags) =
        (texts(cx, request, "argv")?, texts(cx, request, "execArgv")?);
    let mut bytes = |key| Ok((request.get(cx, key)?.to_number(cx)? * MEBIBYTE) as usize);
    let (memory, stack) = (bytes("memory")?, bytes("stack")?);
    let is_tidy = request.get(cx, "trackUnmanagedFds")?.to_boolean(cx);
    let id = family.last_id.fetch_add(1, Ordering::Relaxed) + 1;
    let birth = Birth {
        settings: cx.settings(),
        options,
        deadline: cx.deadline(),
        memory: Share::new(cx.shared_limit(), memory),
        family,
        id,
        #[cfg(any(unix, windows))]
        descriptors: super::system::descriptors::Descriptors::of(cx).for_worker(is_tidy),
        leash: leash.clone(),
        end: ports::take_end(cx, args.get(cx, 1)).ok_or_else(|| cx.type_error("Not a port"))?,
    };
    let ticket = reactor::begin(cx, args.get(cx, 0), 0);
    let operation = ticket.id();
    let thread = thread::Builder::new().name("joke-worker".into());
    let thread = thread.stack_size(stack.clamp(*STACK_SIZES.start(), *STACK_SIZES.end()));
    if let Err(error) = thread.spawn(move || ticket.finish(live(birth))) {
        reactor::cancel(cx, operation);
        return Err(cannot_start(cx, &error.to_string()));
    }
    reactor::attach(cx, operation, Handle(leash.clone()));
    let handle = cx.new_stateful(None, Handle(leash), []);
    Ok(cx.new_array(&[handle.into(), operation.into(), id.into()]).into())
}

fn cannot_start(cx: &Context, reason: &str) -> Throw {
    let message = format!("Worker initialization failure: {reason}");
    super::errors::coded(cx, ErrorKind::Error, "ERR_WORKER_INIT_FAILED", message)
}

fn live(birth: Birth) -> (i32, bool) {
    let cx = &mut Context::new(birth.settings);
    cx.take_share(birth.memory);
    cx.set_deadline(birth.deadline);
    let role = cx.extension::<Role>();
    role.family.replace(birth.family);
    role.id.get_or_init(|| birth.id);
    #[cfg(any(unix, windows))]
    birth.descriptors.install(cx);
    super::install(cx, &birth.options);
    birth.leash.fasten(cx);
    let status = run(cx, birth.end).or_else(|thrown| {
        let error = cx.catch(thrown)?;
        embedded::call(cx, "worker_threads/inside.js", "reportError", &[error])?;
        Ok::<_, Throw>(super::exit_status(cx).unwrap_or(FAILURE_STATUS))
    });
    match cx.clear_stop() {
        Some(Stop::Exit(status)) => (status, false),
        stop => (status.unwrap_or(FAILURE_STATUS), stop == Some(Stop::OutOfMemory)),
    }
}

fn run(cx: &mut Context, end: ports::End) -> Result<i32> {
    let program = embedded::call(cx, "worker_threads/inside.js", "start", &[ports::wrap(cx, end)])?;
    let (name, text) = (program.get(cx, "name")?, program.get(cx, "text")?);
    let name = to_text(cx, name)?;
    let input = match text.defined() {
        Some(text) => Input::Text { name, text: to_text(cx, text)? },
        None => Input::File(name.into()),
    };
    run_main(cx, Entry::new(input))?;
    event_loop::run_event_loop(cx)
}
