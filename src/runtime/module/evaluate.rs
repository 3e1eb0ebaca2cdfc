//! Running a graph of modules in order, with its cycles and its top-level `await`s.
//!
//! <https://tc39.es/ecma262/#sec-moduleevaluation>

use super::{ModuleRecord, Status, field};
use crate::runtime::{Context, ErrorKind, Local, Object, Outcome, Promise, Result, Throw, name};
use std::cell::Cell;

/// How far one module's evaluation has got.
#[derive(Default)]
pub(super) struct Progress {
    /// The lowest place in the stack of unfinished modules that this one leads back to.
    lowest_place: Cell<usize>,
    /// While the module is waiting: its turn among those that become ready together.
    async_order: Cell<Option<u64>>,
    pending_dependencies: Cell<usize>,
    /// It failed only because the host stopped it.
    was_stopped: Cell<bool>,
}

#[derive(Default)]
struct AsyncOrder(Cell<u64>);

impl ModuleRecord {
    /// Links the module if need be and runs it, once. The promise has any error of its code.
    pub fn evaluate(self, cx: &mut Context) -> Result<Promise> {
        self.link(cx)?;
        self.unevaluated_graph(cx)?;
        let root = self.cycle_root(cx);
        if let Some(promise) = root.promise(cx) {
            return Ok(promise);
        }
        let promise = Promise::new(cx);
        root.0.set_field(cx, field::PROMISE, promise);
        let attempt = root.run_graph(cx);
        if attempt.is_ok() && root.status(cx) == Status::Evaluated {
            promise.fulfill(cx, Local::UNDEFINED);
        }
        promise.reject_if_thrown(cx, attempt)?;
        Ok(promise)
    }

    /// Links and runs a module that must not wait, as `require` does, and gives its namespace.
    pub fn evaluate_now(self, cx: &mut Context) -> Result<Object> {
        self.link(cx)?;
        let graph = self.unevaluated_graph(cx)?;
        let waits = |module: &Self| {
            module.has_top_level_await(cx) || module.status(cx) == Status::EvaluatingAsync
        };
        if graph.iter().any(waits) {
            let message = "require() cannot be used on an ESM graph with top-level await. \
                           Use import() instead.";
            return Err(coded_error(cx, "ERR_REQUIRE_ASYNC_MODULE", message));
        }
        self.run_graph(cx)?;
        self.namespace(cx)
    }

    /// The modules that have yet to finish. A host can start one evaluation inside another, but
    /// the two must not meet.
    fn unevaluated_graph(self, cx: &mut Context) -> Result<Vec<Self>> {
        let mut graph = self.reach(cx, |cx, module| match module.status(cx) {
            Status::Linked => Ok(module.modules_in(cx, field::DEPENDENCIES)),
            Status::Evaluating => {
                let message = format!("Cannot require() ES Module {} in a cycle.", module.key(cx));
                Err(coded_error(cx, "ERR_REQUIRE_CYCLE_MODULE", &message))
            }
            _ => Ok(Vec::new()),
        })?;
        graph.retain(|module| module.status(cx) < Status::Evaluated);
        Ok(graph)
    }

    fn run_graph(self, cx: &mut Context) -> Result<()> {
        let mut stack = Vec::new();
        self.visit(cx, &mut stack).inspect_err(|_| {
            let error = cx.root(cx.heap().exception.get());
            for module in stack {
                module.progress(cx).was_stopped.set(cx.stopped().is_some());
                module.fail(cx, error);
            }
        })
    }

    /// Whether the module and its cycle have run to their end, or to an exception of their own.
    pub(super) fn has_finished(self, cx: &Context) -> bool {
        self.cycle_root(cx).status(cx) >= Status::Evaluated && !self.progress(cx).was_stopped.get()
    }

    /// <https://tc39.es/ecma262/#sec-innermoduleevaluation>
    fn visit(self, cx: &mut Context, stack: &mut Vec<Self>) -> Result<()> {
        if self.status(cx) != Status::Linked {
            return self.rethrow(cx);
        }
        cx.check_stack()?;
        let place = stack.len();
        stack.push(self);
        self.set_status(cx, Status::Evaluating);
        self.progress(cx).lowest_place.set(place);
        for dependency in self.modules_in(cx, field::DEPENDENCIES) {
            dependency.visit(cx, stack)?;
            self.depend_on(cx, dependency)?;
        }
        cx.scope(|cx| self.start(cx))?;
        if self.progress(cx).lowest_place.get() == place {
            for member in stack.drain(place..) {
                let status =
                    if member.is_waiting(cx) { Status::EvaluatingAsync } else { Status::Evaluated };
                member.set_status(cx, status);
                member.0.set_field(cx, field::CYCLE_ROOT, self);
            }
        }
        Ok(())
    }

    fn depend_on(self, cx: &Context, dependency: Self) -> Result<()> {
        let progress = self.progress(cx);
        if dependency.status(cx) == Status::Evaluating {
            progress.lowest_place.update(|own| own.min(dependency.progress(cx).lowest_place.get()));
        }
        // Until its cycle is complete, a module is its own root.
        let root = dependency.cycle_root(cx);
        root.rethrow(cx)?;
        if root.is_waiting(cx) {
            progress.pending_dependencies.update(|count| count + 1);
            root.list(cx, field::ASYNC_PARENTS).push(cx, self)?;
        }
        Ok(())
    }

    /// Runs the body, unless it must wait for a dependency.
    fn start(self, cx: &mut Context) -> Result<()> {
        let is_ready = self.progress(cx).pending_dependencies.get() == 0;
        if !is_ready || self.has_top_level_await(cx) {
            let AsyncOrder(next) = &*cx.extension();
            self.progress(cx).async_order.set(Some(next.replace(next.get() + 1)));
        }
        if is_ready { self.execute(cx) } else { Ok(()) }
    }

    fn execute(self, cx: &mut Context) -> Result<()> {
        if let Some(body) = self.data(cx).synthetic_body.take() {
            return body(cx, self);
        }
        let Some(body) = self.0.field(cx, field::BODY).defined() else { return Ok(()) };
        self.0.set_field(cx, field::BODY, Local::UNDEFINED);
        let result = cx.call(body, Local::UNDEFINED, &[])?;
        if self.has_top_level_await(cx) {
            let kept = [self.into(), Local::UNDEFINED, Local::UNDEFINED];
            Promise::from_stored(result).subscribe(cx, body_settled, kept);
        }
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-async-module-execution-fulfilled>
    fn release_ancestors(self, cx: &mut Context) -> Result<()> {
        self.succeed(cx);
        for module in self.available_ancestors(cx) {
            cx.scope(|cx| {
                if module.status(cx) == Status::Failed {
                    return Ok(());
                }
                match module.execute(cx) {
                    Ok(()) if module.has_top_level_await(cx) => {}
                    Ok(()) => module.succeed(cx),
                    Err(thrown) => module.fail_with_ancestors(cx, cx.catch(thrown)?),
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    /// The modules that can run now that this one has finished, in the order that they must.
    fn available_ancestors(self, cx: &Context) -> Vec<Self> {
        let (mut available, mut finished) = (Vec::new(), vec![self]);
        while let Some(module) = finished.pop() {
            for parent in module.modules_in(cx, field::ASYNC_PARENTS) {
                if parent.cycle_root(cx).status(cx) == Status::Failed {
                    continue;
                }
                let pending = &parent.progress(cx).pending_dependencies;
                pending.update(|count| count - 1);
                if pending.get() == 0 {
                    available.push(parent);
                    finished.extend((!parent.has_top_level_await(cx)).then_some(parent));
                }
            }
        }
        available.sort_by_key(|module| module.progress(cx).async_order.get());
        available
    }

    /// <https://tc39.es/ecma262/#sec-async-module-execution-rejected>
    fn fail_with_ancestors(self, cx: &Context, error: Local) {
        let mut waiting = vec![self];
        while let Some(module) = waiting.pop() {
            if module.status(cx) < Status::Evaluated {
                module.fail(cx, error);
                waiting.extend(module.modules_in(cx, field::ASYNC_PARENTS).into_iter().rev());
            }
        }
    }

    fn succeed(self, cx: &Context) {
        self.set_status(cx, Status::Evaluated);
        self.progress(cx).async_order.set(None);
        if let Some(promise) = self.promise(cx) {
            promise.fulfill(cx, Local::UNDEFINED);
        }
    }

    fn fail(self, cx: &Context, error: Local) {
        self.set_status(cx, Status::Failed);
        self.0.set_field(cx, field::ERROR, error);
        if let Some(promise) = self.promise(cx) {
            promise.reject(cx, error);
        }
    }

    /// Throws the error that the module failed with, if it did.
    fn rethrow(self, cx: &Context) -> Result<()> {
        match self.status(cx) {
            Status::Failed => Err(cx.throw(self.0.field(cx, field::ERROR))),
            _ => Ok(()),
        }
    }

    fn progress(self, cx: &Context) -> &Progress {
        &self.data(cx).progress
    }

    fn is_waiting(self, cx: &Context) -> bool {
        self.progress(cx).async_order.get().is_some()
    }

    fn cycle_root(self, cx: &Context) -> Self {
        Self(self.0.object_field(cx, field::CYCLE_ROOT))
    }

    fn promise(self, cx: &Context) -> Option<Promise> {
        self.0.field(cx, field::PROMISE).as_promise(cx)
    }
}

fn body_settled(cx: &mut Context, outcome: Outcome, [module, ..]: [Local; 3]) -> Result<()> {
    let module = ModuleRecord::from_stored(module);
    match outcome {
        Ok(_) if module.status(cx) == Status::Failed => {}
        Ok(_) => module.release_ancestors(cx)?,
        Err(error) => module.fail_with_ancestors(cx, error),
    }
    Ok(())
}

/// An error with the `code` that scripts written for Node test for.
fn coded_error(cx: &Context, code: &str, message: &str) -> Throw {
    let error = cx.new_error(ErrorKind::Error, message);
    let code = cx.root(cx.heap().new_str(code));
    error.put(cx, name!("code"), code, crate::heap::Attributes::PLAIN);
    cx.throw(error)
}
