//! Running a client's code, and answering with its value: at once, or when its promise settles.

use super::objects::{Shown, to_json};
use super::{Answer, Json, Refusal, Request, attached, json};
use crate::builtins::json::parse_text;
use crate::inspect::debugger::{Frame, evaluate_as_input, evaluate_globally};
use crate::runtime::{Context, ErrorKind, Local, Outcome, Result, Throw};

impl Request<'_> {
    pub(super) fn evaluate_globally(&self, cx: &mut Context) -> Answer {
        if !self.flag("replMode") || self.flag("throwOnSideEffect") {
            return self.evaluate(cx, evaluate_globally);
        }
        match evaluate_as_input(cx, self.text("expression")?) {
            Ok((promise, true)) => self.report_when_settled(cx, promise),
            result => self.report(cx, result.map(|(value, _)| value)),
        }
    }

    pub(super) fn evaluate_in(&self, cx: &mut Context, frame: &Frame) -> Answer {
        self.evaluate(cx, |cx, text| frame.evaluate(cx, text))
    }

    fn evaluate(
        &self,
        cx: &mut Context,
        run: impl FnOnce(&mut Context, &str) -> Result<Local>,
    ) -> Answer {
        let text = self.text("expression")?;
        let result = match self.flag("throwOnSideEffect") {
            true => read_harmlessly(cx, text, run),
            false => run(cx, text),
        };
        self.report(cx, result)
    }

    pub(super) fn call_function(&self, cx: &mut Context) -> Answer {
        if self.flag("throwOnSideEffect") {
            return self.report(cx, Err(side_effect(cx)));
        }
        let this = match self.parameters["objectId"].as_str() {
            Some(id) => self.session.local(cx, id)?,
            None => cx.global().into(),
        };
        let arguments = self.parameters["arguments"].as_array().into_iter().flatten();
        let arguments = arguments.map(|it| self.argument(cx, it)).collect::<Answer<Vec<_>>>()?;
        let function = evaluate_globally(cx, &format!("({}\n)", self.text("functionDeclaration")?));
        let result = function.and_then(|function| cx.call(function, this, &arguments));
        self.report(cx, result)
    }

    pub(super) fn await_promise(&self, cx: &mut Context) -> Answer {
        let promise = self.session.local(cx, self.text("promiseObjectId")?)?;
        self.report_when_settled(cx, promise)
    }

    /// A value that the client sends.
    pub(super) fn argument(&self, cx: &mut Context, argument: &Json) -> Answer<Local> {
        if let Some(id) = argument["objectId"].as_str() {
            return self.session.local(cx, id);
        } else if let Some(literal) = argument["unserializableValue"].as_str() {
            return Ok(evaluate_globally(cx, literal)?);
        }
        let Some(value) = argument.get("value") else { return Ok(Local::UNDEFINED) };
        Ok(parse_text(cx, cx.new_string(value.to_string())?.text(cx))?)
    }

    fn report(&self, cx: &mut Context, result: Result<Local>) -> Answer {
        match cx.outcome(result)? {
            Ok(value) if self.flag("awaitPromise") => self.report_when_settled(cx, value),
            outcome => self.describe_outcome(cx, outcome),
        }
    }

    fn report_when_settled(&self, cx: &mut Context, value: Local) -> Answer {
        let Some(promise) = value.as_promise(cx) else {
            return self.describe_outcome(cx, Ok(value));
        };
        promise.mark_handled(cx);
        // Jobs must not run in the middle of a script.
        if cx.machine().depth() == 0 {
            cx.run_jobs()?;
        }
        if let Some(outcome) = promise.outcome(cx) {
            return self.describe_outcome(cx, outcome);
        }
        let ticket = self.session.postpone(self.message);
        promise.subscribe(
            cx,
            answer_late,
            [Local::from(ticket), Local::UNDEFINED, Local::UNDEFINED],
        );
        Err(Refusal::NotYet)
    }

    fn describe_outcome(&self, cx: &mut Context, outcome: Outcome) -> Answer {
        let group = self.parameters["objectGroup"].as_str().unwrap_or_default();
        let shown = if self.flag("generatePreview") { Shown::WithPreview } else { Shown::Briefly };
        Ok(match outcome {
            Ok(value) if value.is_object() && self.flag("returnByValue") => {
                json!({ "result": { "type": "object", "value": to_json(cx, value)? } })
            }
            Ok(value) => json!({ "result": self.session.remote(cx, value, group, shown) }),
            Err(exception) => {
                let remote = self.session.remote(cx, exception, group, shown);
                json!({ "result": remote, "exceptionDetails": exception_details(&remote) })
            }
        })
    }
}

pub fn exception_details(exception: &Json) -> Json {
    json!({
        "exceptionId": 1,
        "text": "Uncaught",
        "lineNumber": 0,
        "columnNumber": 0,
        "exception": exception,
    })
}

/// Answers a postponed request, unless the client that made it has left.
fn answer_late(cx: &mut Context, outcome: Outcome, [ticket, ..]: [Local; 3]) -> Result<()> {
    let Some((session, debugger)) = attached(cx) else { return Ok(()) };
    let ticket = ticket.as_number().expect("a ticket was kept") as u32;
    let Some(message) = session.wishes.borrow_mut().postponed.remove(&ticket) else {
        return Ok(());
    };
    let request = Request::new(&session, &debugger, &message);
    let answer = debugger.unwatched(|| request.describe_outcome(cx, outcome));
    session.reply(cx, &message, answer)
}

/// Clients know a refusal to run code by this message.
fn side_effect(cx: &Context) -> Throw {
    cx.error(ErrorKind::EvalError, "Possible side-effect in debug-evaluate")
}

/// Clients evaluate what is being typed, before it is entered. Only a variable is read, and plain data
/// that follows it after dots.
fn read_harmlessly(
    cx: &mut Context,
    text: &str,
    run: impl FnOnce(&mut Context, &str) -> Result<Local>,
) -> Result<Local> {
    let is_name = |name: &str| {
        !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || matches!(it, '_' | '$'))
    };
    let mut names = text.trim().split('.');
    let Some(variable) = names.next().filter(|_| text.trim().split('.').all(is_name)) else {
        return Err(side_effect(cx));
    };
    let start = run(cx, variable)?.inside(cx);
    let heap = cx.heap();
    let found = names
        .try_fold(start, |value, name| value.as_object()?.read_data(heap, heap.key_for_str(name)));
    cx.root(found).ok_or_else(|| side_effect(cx))
}
