//! The debugger's core, which decides when to pause. A front end says what happens then.
//!
//! Code is compiled with all of its variables in cells and with a table of places to pause, and it
//! runs traced. A context without a debugger has none of that.

mod frame;
mod scripts;
mod stepping;

pub use frame::{Frame, evaluate_as_input, evaluate_globally};
pub use scripts::{Breakpoint, Place, Script};
pub use stepping::Resume;

use super::listing::Listings;
use super::preview::preview;
use super::steps;
use crate::bytecode::{Function, HandlerKind, StopPoint};
use crate::compiler::Detail;
use crate::heap::Persistent;
use crate::host;
use crate::runtime::{Context, Local, Observation, Result, Stop};
use scripts::Scripts;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use stepping::Goal;

/// The most frames that a pause shows.
const MOST_FRAMES: usize = 200;
/// How many exceptions keep their frames, in case they turn out to be uncaught.
const THROWS_KEPT: usize = 16;

/// Which exceptions pause a program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Catching {
    /// None.
    #[default]
    None,
    /// One that has ended the program. The pause shows the frames that it was thrown in.
    Uncaught,
    /// One that a `catch` clause is waiting for, as it is thrown.
    Caught,
    /// Each, as it is thrown.
    All,
}

pub enum Reason {
    Statement,
    Breakpoints(Vec<usize>),
    Step,
    Request,
    /// The innermost frame's script has yet to run.
    NewScript,
    Exception {
        value: Persistent,
        is_uncaught: bool,
    },
}

pub struct Pause {
    pub reason: Reason,
    /// Innermost first, and never empty.
    pub frames: Rc<[Frame]>,
    /// The instruction that is about to run, and its operand stack from the bottom.
    pub instruction: Option<(String, Vec<String>)>,
}

impl Pause {
    /// `depth` is that of the operand stack.
    fn before_instruction(cx: &Context, reason: Reason, depth: u32) -> Self {
        let frames = Frame::stack(cx, MOST_FRAMES).into();
        Self { reason, frames, instruction: Some(describe(cx, depth)) }
    }
}

pub trait Frontend {
    /// Returns once the program is to carry on. Nothing that runs meanwhile pauses.
    fn pause(&self, cx: &mut Context, debugger: &Rc<Debugger>, pause: Pause) -> Result<Resume>;

    /// A source is about to run for the first time, with these breakpoints in it. Says whether to pause
    /// before it does, so that more can be set.
    fn add_script(&self, _script: &Script, _breakpoints: &[(usize, Place)]) -> bool {
        false
    }

    /// An exception has ended the program.
    fn note_uncaught(&self, _cx: &Context, _exception: Local) {}

    /// Called at the next stop after [`Signals::wants_attention`] is set.
    fn attend(&self, _cx: &mut Context, _debugger: &Rc<Debugger>) -> Result<()> {
        Ok(())
    }
}

/// Set from any thread.
#[derive(Debug, Default)]
pub struct Signals {
    pub wants_pause: AtomicBool,
    pub wants_attention: AtomicBool,
}

pub type ScriptTest = Box<dyn Fn(&Script) -> bool>;

pub struct Debugger {
    pub signals: Arc<Signals>,
    pub catching: Cell<Catching>,
    /// Off, neither breakpoints nor `debugger` statements pause.
    pub are_breakpoints_active: Cell<bool>,
    /// The scripts that steps pass through.
    pub skipped: RefCell<Option<ScriptTest>>,
    frontend: Rc<dyn Frontend>,
    scripts: RefCell<Scripts>,
    goal: RefCell<Goal>,
    is_busy: Cell<bool>,
    /// The exception that is on its way out through frames and `finally` blocks.
    in_flight: RefCell<Option<Persistent>>,
    throws: RefCell<VecDeque<(Persistent, Rc<[Frame]>)>>,
}

impl Debugger {
    /// Debugs the code that is compiled from now on, in place of any trace.
    pub fn start(cx: &Context, frontend: Rc<dyn Frontend>, signals: Arc<Signals>) -> Rc<Self> {
        let debugger = Rc::new(Self {
            signals,
            catching: Cell::default(),
            are_breakpoints_active: Cell::new(true),
            skipped: RefCell::default(),
            frontend,
            scripts: RefCell::default(),
            goal: RefCell::default(),
            is_busy: Cell::new(false),
            in_flight: RefCell::default(),
            throws: RefCell::default(),
        });
        let (observer, demand) = (debugger.clone(), Detail::Debugged.demand());
        cx.set_observer(Some(Rc::new(move |cx, observation| {
            let _lasts_with_the_observer = &demand;
            match observation {
                _ if observer.is_busy.get() => Ok(()),
                Observation::Instruction { depth } => observer.before_instruction(cx, depth),
                Observation::Exception => observer.on_exception(cx),
            }
        })));
        debugger
    }

    pub fn stop(cx: &Context) {
        cx.set_observer(None);
    }

    pub fn scripts(&self) -> Vec<Rc<Script>> {
        self.scripts.borrow().all()
    }

    pub fn script(&self, id: usize) -> Option<Rc<Script>> {
        self.scripts.borrow().get(id)
    }

    pub fn script_of(&self, function: &Function) -> Option<Rc<Script>> {
        self.scripts.borrow().of(function)
    }

    /// Gives the breakpoint's number, and its places in the scripts that have loaded.
    pub fn set_breakpoint(&self, breakpoint: Breakpoint) -> (usize, Vec<Place>) {
        self.scripts.borrow_mut().set_breakpoint(breakpoint)
    }

    pub fn remove_breakpoint(&self, id: usize) -> bool {
        self.scripts.borrow_mut().remove_breakpoint(id)
    }

    /// Forgets all that a front end has asked for.
    pub fn reset(&self) {
        self.scripts.borrow_mut().remove_breakpoints();
        self.catching.set(Catching::None);
        self.are_breakpoints_active.set(true);
        self.skipped.take();
        self.goal.take();
        self.signals.wants_pause.store(false, Ordering::Relaxed);
    }

    /// Runs a front end's own code, which must not pause.
    pub fn unwatched<T>(&self, body: impl FnOnce() -> T) -> T {
        let was_busy = self.is_busy.replace(true);
        let result = body();
        self.is_busy.set(was_busy);
        result
    }

    /// Pauses in the frames that threw an exception which has ended the program, if they are known.
    pub fn examine(self: &Rc<Self>, cx: &mut Context, exception: Local) -> Result<()> {
        self.frontend.note_uncaught(cx, exception);
        let frames = self.frames_that_threw(cx, exception);
        let Some(frames) = frames.filter(|_| self.catching.get() == Catching::Uncaught) else {
            return Ok(());
        };
        let reason = Reason::Exception { value: cx.persist(exception), is_uncaught: true };
        self.pause(cx, Pause { reason, frames, instruction: None })
    }

    fn frames_that_threw(&self, cx: &Context, exception: Local) -> Option<Rc<[Frame]>> {
        let throws = self.throws.borrow();
        let (_, frames) =
            throws.iter().find(|(it, _)| cx.persisted(it).same_value(cx, exception))?;
        Some(frames.clone())
    }

    fn before_instruction(self: &Rc<Self>, cx: &mut Context, depth: u32) -> Result<()> {
        let frame = cx.machine().current_frame();
        let (function, offset) = (&frame.code.function, frame.offset());
        if let Some(debug) = &function.debug {
            let stop = debug.stop_at(offset);
            if offset == 0 && self.script_of(function).is_none() {
                let (script, breakpoints) = self.scripts.borrow_mut().add(cx, function, debug);
                if self.frontend.add_script(&script, &breakpoints) {
                    self.pause_for_new_script(cx, depth)?;
                }
            }
            if let Some(reason) = self.reason_to_pause(cx, stop)? {
                self.pause(cx, Pause::before_instruction(cx, reason, depth))?;
            }
        }
        self.goal.borrow_mut().follow(cx);
        Ok(())
    }

    /// The user never sees this pause, so a step or a request that is under way outlasts it.
    fn pause_for_new_script(self: &Rc<Self>, cx: &mut Context, depth: u32) -> Result<()> {
        let (goal, wanted_pause) = (self.goal.take(), take(&self.signals.wants_pause));
        self.pause(cx, Pause::before_instruction(cx, Reason::NewScript, depth))?;
        if matches!(*self.goal.borrow(), Goal::None) {
            self.goal.replace(goal);
        }
        self.signals.wants_pause.fetch_or(wanted_pause, Ordering::Relaxed);
        Ok(())
    }

    fn reason_to_pause(
        self: &Rc<Self>,
        cx: &mut Context,
        stop: Option<StopPoint>,
    ) -> Result<Option<Reason>> {
        if let Some(stop) = stop {
            if take(&self.signals.wants_attention) {
                self.unwatched(|| self.frontend.attend(cx, self))?;
            }
            if self.are_breakpoints_active.get() {
                let hit = self.hit_breakpoints(cx, stop.position)?;
                if !hit.is_empty() {
                    return Ok(Some(Reason::Breakpoints(hit)));
                } else if stop.is_debugger_statement {
                    return Ok(Some(Reason::Statement));
                }
            }
            if take(&self.signals.wants_pause) {
                return Ok(Some(Reason::Request));
            }
        }
        let is_reached = self.goal.borrow_mut().is_reached(cx, stop.is_some());
        Ok((is_reached && !self.is_in_skipped_script(cx)).then_some(Reason::Step))
    }

    fn is_in_skipped_script(&self, cx: &Context) -> bool {
        let script = self.script_of(&cx.machine().current_frame().code.function);
        self.skipped.borrow().as_ref().zip(script).is_some_and(|(is_skipped, it)| is_skipped(&it))
    }

    /// A condition that throws counts as false.
    fn hit_breakpoints(&self, cx: &mut Context, position: u32) -> Result<Vec<usize>> {
        let source = &cx.machine().current_frame().code.function.source;
        let (candidates, mut hit) =
            (self.scripts.borrow().breakpoints_at(source, position), Vec::new());
        for (id, condition) in candidates {
            let holds = match condition.zip(Frame::stack(cx, 1).pop()) {
                Some((condition, frame)) => {
                    let result = self.unwatched(|| frame.evaluate(cx, &condition));
                    cx.outcome(result)?.is_ok_and(|value| value.to_boolean(cx))
                }
                None => true,
            };
            hit.extend(holds.then_some(id));
        }
        Ok(hit)
    }

    fn on_exception(self: &Rc<Self>, cx: &mut Context) -> Result<()> {
        let (exception, frame) = (cx.root(cx.heap().exception.get()), cx.machine().current_frame());
        if self.catching.get() == Catching::None || frame.code.function.debug.is_none() {
            return Ok(());
        }
        let (handlers, offset) = (&frame.code.function.handlers, frame.offset());
        let handler = handlers.iter().find(|handler| handler.range.contains(&offset));
        let is_caught = handler.is_some_and(|handler| handler.kind == HandlerKind::Catch);
        let earlier = self.in_flight.replace((!is_caught).then(|| cx.persist(exception)));
        if earlier.is_some_and(|earlier| cx.persisted(&earlier).same_value(cx, exception)) {
            return Ok(());
        }
        let frames: Rc<[Frame]> = Frame::stack(cx, MOST_FRAMES).into();
        // An object that is thrown again is still about its first place.
        if !exception.is_object() || self.frames_that_threw(cx, exception).is_none() {
            let mut throws = self.throws.borrow_mut();
            throws.truncate(THROWS_KEPT - 1);
            throws.push_front((cx.persist(exception), frames.clone()));
        }
        let is_wanted = match self.catching.get() {
            Catching::None | Catching::Uncaught => false,
            Catching::Caught => frames.iter().any(Frame::is_in_try),
            Catching::All => true,
        };
        if is_wanted {
            let reason = Reason::Exception { value: cx.persist(exception), is_uncaught: false };
            self.pause(cx, Pause { reason, frames, instruction: None })?;
            // What the front end ran may have thrown and caught others.
            let _ = cx.throw(exception);
        }
        Ok(())
    }

    fn pause(self: &Rc<Self>, cx: &mut Context, pause: Pause) -> Result<()> {
        host::flush(cx);
        self.signals.wants_pause.store(false, Ordering::Relaxed);
        let resume = self.unwatched(|| self.frontend.pause(cx, self, pause))?;
        self.goal.replace(Goal::new(cx, resume));
        if resume == Resume::Quit { Err(cx.stop(Stop::Exit(1))) } else { Ok(()) }
    }
}

fn take(signal: &AtomicBool) -> bool {
    signal.load(Ordering::Relaxed) && signal.swap(false, Ordering::Acquire)
}

fn describe(cx: &Context, depth: u32) -> (String, Vec<String>) {
    let frame = cx.machine().current_frame();
    let listing = cx.extension::<RefCell<Listings>>().borrow_mut().of(&frame.code.function);
    let row = &listing.rows[listing.index_of(frame.offset())];
    let operands = steps::operands(frame, depth).into_iter().map(|value| preview(cx.heap(), value));
    (format!("{}  {}", row.offset, row.text), operands.collect())
}
