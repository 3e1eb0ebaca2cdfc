//! The callers that are not on the stack, since they await what the running job will settle.

use super::{Capture, StackFrame};
use crate::heap::{Core, Coroutine, ObjectRef, Value};
use crate::runtime::Context;
use crate::runtime::coroutine::next_settled_by;
use crate::runtime::promise::PromiseRef;

/// How far a chain of `then`s is followed in search of the next line. It may be endless.
const MAX_SILENT_LINKS: usize = 32;

impl<'a> Capture<'a> {
    pub(super) fn add_awaiting(&mut self, cx: &'a Context) {
        let mut next = cx.jobs.settling.get().map(|promise| promise.inside(cx));
        let mut silent_links = 0;
        while let Some(promise) =
            next.filter(|_| !self.is_full() && silent_links < MAX_SILENT_LINKS)
        {
            let length = self.values.len();
            next = self.add_reaction(cx, promise);
            silent_links = if self.values.len() == length { silent_links + 1 } else { 0 };
        }
    }

    /// Adds whoever first asked for a promise's outcome, and gives the promise that they will settle.
    fn add_reaction(&mut self, cx: &'a Context, promise: Value<'a>) -> Option<Value<'a>> {
        let [first, second, derived] = PromiseRef::of(promise)?.first_reaction()?;
        let Some(first) = first.as_object() else { return Some(derived) };
        if let Some(coroutine) = first.payload::<Coroutine<'a>>() {
            let ((code, offset), [callee, this]) = (coroutine.awaiting_at()?, coroutine.call()?);
            self.add_frame(StackFrame::new(code, offset, false, true), callee, this);
            return next_settled_by(coroutine);
        }
        // `Promise.all` and its relatives keep a record whose first field is the function itself.
        let combinator = first.fields().first().and_then(|field| field.get().as_object());
        if let Some((index, combinator)) = second.as_int().zip(combinator) {
            let class = cx.heap().realm().core(cx.heap(), Core::Promise);
            self.add(index, combinator.into(), class.into());
        }
        Some(resolved_by(first).unwrap_or(derived))
    }
}

/// The promise that a handler resolves, as in `new Promise(resolve => other.then(resolve))`.
fn resolved_by(handler: ObjectRef<'_>) -> Option<Value<'_>> {
    let promise = handler.native()?.captures().first()?.get();
    PromiseRef::of(promise)?.first_reaction().map(|_| promise)
}
