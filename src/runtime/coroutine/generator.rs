//! The queue of requests that drives an async generator.
//!
//! A request stays at the head of the queue until its promise is settled, so a generator is busy
//! exactly while its queue is not empty.
//!
//! <https://tc39.es/ecma262/#sec-asyncgenerator-abstract-operations>

use crate::heap::{CoroutineState, MAX_DENSE_LENGTH};
use crate::runtime::{Context, List, Local, Object, Outcome, Promise, Result, ResumeMode, Resumed};

/// The places of a request's values in the queue.
const MODE: usize = 0;
const VALUE: usize = 1;
pub(super) const PROMISE: usize = 2;
const REQUEST_LENGTH: usize = 3;

const MODES: [ResumeMode; 3] = [ResumeMode::Next, ResumeMode::Throw, ResumeMode::Return];

#[derive(Clone, Copy)]
struct Generator {
    object: Object,
    queue: List,
}

impl Context {
    /// An async generator's `next`, `throw` or `return`.
    pub fn request_from_generator(
        &mut self,
        generator: Object,
        mode: ResumeMode,
        value: Local,
    ) -> Result<Promise> {
        let (generator, promise) = (Generator::of(self, generator.into()), Promise::new(self));
        let (heap, queue) = (self.heap(), generator.queue.into_array().inside(self));
        if queue.dense_len() + REQUEST_LENGTH > MAX_DENSE_LENGTH {
            return Err(self.range_error("Too many requests are waiting for an async generator"));
        }
        let was_idle = queue.dense_len() == 0;
        for part in [Local::from(mode as i32), value, promise.into()] {
            queue.push_dense(heap, part.inside(self));
        }
        if was_idle && generator.serve(self, mode, value)? {
            generator.drain(self)?;
        }
        Ok(promise)
    }
}

/// Carries on after an `await` in the generator's body.
pub(super) fn wake(cx: &mut Context, outcome: Outcome, [generator, ..]: [Local; 3]) -> Result<()> {
    let generator = Generator::of(cx, generator);
    let request = generator.queue.get(cx, PROMISE);
    let resumed = cx.towards(request, |cx| super::wake(cx, generator.object, outcome));
    if generator.report(cx, resumed)? { generator.drain(cx) } else { Ok(()) }
}

/// Carries on after awaiting what was passed to a finished generator's `return`.
fn finish_return(cx: &mut Context, outcome: Outcome, [generator, ..]: [Local; 3]) -> Result<()> {
    let generator = Generator::of(cx, generator);
    generator.answer(cx, outcome, true)?;
    generator.drain(cx)
}

impl Generator {
    #[inline(always)]
    fn of(cx: &Context, generator: Local) -> Self {
        let object = generator.as_object().expect("a generator is an object");
        let companion = &object.coroutine(cx).companion;
        if companion.get().is_undefined() {
            object.inside(cx).set_companion(cx.heap(), Local::from(List::new(cx)).inside(cx));
        }
        Self { object, queue: List::from_stored(cx.root(companion.get())) }
    }

    /// Serves requests until there are none, or until one must wait.
    #[inline(always)]
    fn drain(self, cx: &mut Context) -> Result<()> {
        while !self.queue.is_empty(cx) && cx.scope(|cx| self.serve_first(cx))? {}
        Ok(())
    }

    #[inline(never)]
    fn serve_first(self, cx: &mut Context) -> Result<bool> {
        let number = self.queue.get(cx, MODE).as_int();
        let mode = MODES.into_iter().find(|&mode| Some(mode as i32) == number);
        self.serve(cx, mode.expect("a mode was queued"), self.queue.get(cx, VALUE))
    }

    /// Starts on the first request, and says whether it has been answered.
    #[inline(always)]
    fn serve(self, cx: &mut Context, mode: ResumeMode, value: Local) -> Result<bool> {
        let coroutine = self.object.coroutine(cx);
        if coroutine.state.get() == CoroutineState::Fresh && mode != ResumeMode::Next {
            coroutine.finish();
        }
        if coroutine.state.get() != CoroutineState::Finished {
            let resumed = cx.resume(self.object, mode, value);
            return self.report(cx, resumed);
        }
        let outcome = match mode {
            ResumeMode::Next => Ok(Local::UNDEFINED),
            ResumeMode::Throw => Err(value),
            ResumeMode::Return => {
                let kept = [self.object.into(), Local::UNDEFINED, Local::UNDEFINED];
                let Err(thrown) = cx.after(value, finish_return, kept) else { return Ok(false) };
                Err(cx.catch(thrown)?)
            }
        };
        self.answer(cx, outcome, true).map(|()| true)
    }

    /// Answers the first request with what the body did, and says whether it could.
    #[inline(always)]
    fn report(self, cx: &mut Context, resumed: Result<Resumed>) -> Result<bool> {
        let (outcome, is_done) = match resumed {
            Ok(Resumed::Awaiting(_)) => return Ok(false),
            Ok(Resumed::Yielded(value) | Resumed::Delegated(value)) => (Ok(value), false),
            Ok(Resumed::Returned(value)) => (Ok(value), true),
            Err(thrown) => {
                // A full stack throws before the body is entered.
                self.object.coroutine(cx).finish();
                (Err(cx.catch(thrown)?), true)
            }
        };
        self.answer(cx, outcome, is_done).map(|()| true)
    }

    fn answer(self, cx: &mut Context, outcome: Outcome, is_done: bool) -> Result<()> {
        let outcome = outcome.map(|value| cx.new_iterator_result(value, is_done).into());
        Promise::from_stored(self.queue.get(cx, PROMISE)).settle(cx, outcome)?;
        let queue = self.queue.into_array().inside(cx);
        match queue.dense_len() {
            REQUEST_LENGTH => queue.truncate_dense(cx.heap(), 0),
            _ => queue.remove_front(cx.heap(), REQUEST_LENGTH),
        }
        Ok(())
    }
}
