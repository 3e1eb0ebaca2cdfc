//! The profiler, which samples the frames at the VM's polls and so slows no instruction.

mod report;

use crate::base::time::{Duration, Instant};
use crate::bytecode::Function;
use crate::runtime::Context;
use crate::vm::dispatch::Opcode;
use crate::vm::lowered::Lowered;
use foldhash::HashMap;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

/// The least time between two samples.
pub const INTERVAL: Duration = Duration::from_micros(250);
/// A sample of a deep stack is slow, so the next waits at least this many times as long as it took.
const PATIENCE: u32 = 40;
/// Past this many calls, a sample leaves out the middle of the stack.
const DEEPEST_SAMPLE: usize = 256;
const ROOT: usize = 0;

/// Where a run's time went. `Display` gives the hottest functions and the megamorphic sites.
#[derive(Debug)]
pub struct Profile {
    /// The tree of calls. A node comes after its parent.
    nodes: Vec<Node>,
    /// Each sample's node, and the time since the sample before.
    samples: Vec<(usize, Duration)>,
    megamorphic_sites: Vec<(Arc<Function>, u32)>,
}

#[derive(Debug)]
struct Node {
    activity: Activity,
    parent: usize,
}

#[derive(Clone, Debug)]
enum Activity {
    Function(Arc<Function>),
    /// Under the name that DevTools knows it by.
    Other(&'static str),
}

impl Activity {
    /// Equal for the same activity, as long as it is held.
    fn identity(&self) -> usize {
        match self {
            Self::Function(function) => Arc::as_ptr(function).addr(),
            Self::Other(name) => name.as_ptr().addr(),
        }
    }
}

static OUTSIDE_SCRIPTS: Activity = Activity::Other("(program)");
static COLLECTING: Activity = Activity::Other("(garbage collector)");

struct Profiler {
    profile: Profile,
    /// The node for each parent and activity.
    children: HashMap<(usize, usize), usize>,
    interval: Duration,
    last_sample: Instant,
    next_sample: Instant,
    total_pause: Duration,
}

type Running = RefCell<Option<Profiler>>;

pub fn start(cx: &Context) {
    start_every(cx, INTERVAL);
}

pub fn start_every(cx: &Context, interval: Duration) {
    super::lowered::keep_functions(cx);
    let nodes = vec![Node { activity: Activity::Other("(root)"), parent: ROOT }];
    let (running, now) = (cx.extension::<Running>(), Instant::now());
    running.replace(Some(Profiler {
        profile: Profile { nodes, samples: Vec::new(), megamorphic_sites: Vec::new() },
        children: HashMap::default(),
        interval,
        last_sample: now,
        next_sample: now,
        total_pause: cx.collections().total_pause,
    }));
    cx.set_sampler(Some(Rc::new(move |cx| {
        if let Some(profiler) = &mut *running.borrow_mut() {
            profiler.poll(cx);
        }
    })));
}

/// Gives none unless the profiler was started.
pub fn finish(cx: &Context) -> Option<Profile> {
    cx.set_sampler(None);
    let mut profiler = cx.extension::<Running>().take()?;
    profiler.sample(cx, Instant::now());
    Some(Profile { megamorphic_sites: megamorphic_sites(cx), ..profiler.profile })
}

impl Profiler {
    fn poll(&mut self, cx: &Context) {
        let now = Instant::now();
        if now < self.next_sample {
            return;
        }
        self.sample(cx, now);
        self.next_sample = now + self.interval.max(now.elapsed() * PATIENCE);
        // Evenly spaced polls could keep in step with a loop, and always land on the same call.
        let noise = (self.profile.samples.len() as u32).wrapping_mul(0x9E37_79B9);
        cx.heap().memory.hasten_poll(noise.to_be_bytes()[0]);
    }

    fn sample(&mut self, cx: &Context, now: Instant) {
        let elapsed = now - std::mem::replace(&mut self.last_sample, now);
        let total_pause = cx.collections().total_pause;
        let pause = total_pause - std::mem::replace(&mut self.total_pause, total_pause);
        if !pause.is_zero() {
            let node = self.child(ROOT, COLLECTING.clone());
            self.profile.samples.push((node, pause));
        }
        let frames = cx.machine().frames().filter(|frame| frame.builtin().is_none());
        let mut stack: Vec<_> = frames.map(|frame| frame.code).collect();
        if stack.len() > DEEPEST_SAMPLE {
            stack.drain(DEEPEST_SAMPLE / 2..stack.len() - DEEPEST_SAMPLE / 2);
        }
        let functions = stack.iter().rev().map(|code| Activity::Function(code.function.clone()));
        let activities = functions.chain(stack.is_empty().then(|| OUTSIDE_SCRIPTS.clone()));
        let node = activities.fold(ROOT, |parent, activity| self.child(parent, activity));
        self.profile.samples.push((node, elapsed.saturating_sub(pause)));
    }

    fn child(&mut self, parent: usize, activity: Activity) -> usize {
        let nodes = &mut self.profile.nodes;
        *self.children.entry((parent, activity.identity())).or_insert_with(|| {
            nodes.push(Node { activity, parent });
            nodes.len() - 1
        })
    }
}

/// The instructions whose caches have given up on the shapes that they meet.
fn megamorphic_sites(cx: &Context) -> Vec<(Arc<Function>, u32)> {
    let mut sites = Vec::new();
    for code in cx.heap().linked_code.all() {
        let Some(lowered) = Lowered::of(code).filter(|_| !code.function.source.is_host) else {
            continue;
        };
        for (operation, &offset) in lowered.operations.iter().zip(&lowered.offsets) {
            if matches!(operation.opcode.get(), Opcode::GetMegamorphic | Opcode::SetMegamorphic) {
                sites.push((code.function.clone(), offset));
            }
        }
    }
    sites
}
