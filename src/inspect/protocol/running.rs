//! The protocol's `Runtime` and `Profiler` domains: evaluating, the console and profiles.

use super::objects::Shown;
use super::{Answer, CONTEXT_ID, Json, Refusal, Request, Session, json};
use crate::builtins::json::parse_text;
use crate::host::LogLevel;
use crate::inspect::debugger::evaluate_globally;
use crate::inspect::preview::key_name;
use crate::inspect::profile;
use crate::runtime::{Context, ErrorKind, Local, Result};
use std::time::Duration;

const CONSOLE_GROUP: &str = "console";

impl Session {
    pub(super) fn log(&self, cx: &Context, level: LogLevel, values: &[Local]) {
        if !self.wishes.borrow().hears_runtime {
            return;
        }
        let kind = if level == LogLevel::Warn {
            "warning".into()
        } else {
            format!("{level:?}").to_lowercase()
        };
        let values =
            values.iter().map(|&it| self.remote(cx, it, CONSOLE_GROUP, Shown::WithPreview));
        let message = json!({
            "type": kind,
            "args": values.collect::<Vec<_>>(),
            "executionContextId": CONTEXT_ID,
            "timestamp": cx.now().as_millisecond(),
        });
        self.notify("Runtime.consoleAPICalled", message);
    }
}

impl Request<'_> {
    pub(super) fn runtime_method(&self, cx: &mut Context, name: &str) -> Answer {
        let session = self.session;
        match name {
            "enable" => {
                session.wishes.borrow_mut().hears_runtime = true;
                let context = json!({
                    "id": CONTEXT_ID,
                    "uniqueId": CONTEXT_ID.to_string(),
                    "origin": "",
                    "name": session.title,
                    "auxData": { "isDefault": true },
                });
                session.notify("Runtime.executionContextCreated", json!({ "context": context }));
            }
            "disable" => session.wishes.borrow_mut().hears_runtime = false,
            "runIfWaitingForDebugger" => session.is_held.set(false),
            "evaluate" => return self.evaluate(cx, evaluate_globally),
            "callFunctionOn" => return self.call_function(cx),
            "getProperties" => return self.properties(cx),
            "releaseObject" => session.objects.borrow_mut().release(self.text("objectId")?),
            "releaseObjectGroup" => {
                session.objects.borrow_mut().release_group(self.text("objectGroup")?)
            }
            "discardConsoleEntries" => session.objects.borrow_mut().release_group(CONSOLE_GROUP),
            "globalLexicalScopeNames" => {
                let names = cx
                    .heap()
                    .realm()
                    .lexical_names(cx.heap())
                    .into_iter()
                    .map(|it| key_name(cx.heap(), it));
                return Ok(json!({ "names": names.collect::<Vec<_>>() }));
            }
            "getIsolateId" => return Ok(json!({ "id": std::process::id().to_string() })),
            "getHeapUsage" => {
                let bytes = cx.heap().memory.in_use();
                return Ok(json!({ "usedSize": bytes, "totalSize": bytes }));
            }
            _ => return Err(Refusal::Unknown),
        }
        Ok(json!({}))
    }

    pub(super) fn profiler_method(&self, cx: &Context, name: &str) -> Answer {
        let mut wishes = self.session.wishes.borrow_mut();
        match name {
            "enable" => {}
            "disable" => drop(profile::finish(cx)),
            "setSamplingInterval" => {
                let microseconds = self.parameters["interval"]
                    .as_u64()
                    .ok_or("interval must be a whole number")?;
                wishes.sampling_interval =
                    Some(Duration::from_micros(microseconds.min(u32::MAX.into())));
            }
            "start" => {
                profile::start_every(cx, wishes.sampling_interval.unwrap_or(profile::INTERVAL))
            }
            "stop" => {
                let profile = profile::finish(cx).ok_or("No profile has been started")?;
                return Ok(
                    json!({ "profile": serde_json::from_str::<Json>(&profile.to_cpuprofile()).ok() }),
                );
            }
            _ => return Err(Refusal::Unknown),
        }
        Ok(json!({}))
    }

    pub(super) fn evaluate(
        &self,
        cx: &mut Context,
        run: impl FnOnce(&mut Context, &str) -> Result<Local>,
    ) -> Answer {
        let text = self.text("expression")?;
        let result = if self.flag("throwOnSideEffect") {
            read_harmlessly(cx, text, run)
        } else {
            run(cx, text)
        };
        self.report(cx, result)
    }

    fn call_function(&self, cx: &mut Context) -> Answer {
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
        let mut outcome = cx.outcome(result)?;
        if let Some(promise) =
            outcome.ok().and_then(|it| it.as_promise(cx)).filter(|_| self.flag("awaitPromise"))
        {
            promise.mark_handled(cx);
            // Jobs must not run in the middle of a script.
            if cx.machine().depth() == 0 {
                cx.run_jobs()?;
            }
            outcome = promise
                .outcome(cx)
                .ok_or("Awaiting a promise that is still pending is not supported")?;
        }
        let group = self.parameters["objectGroup"].as_str().unwrap_or_default();
        let shown = if self.flag("generatePreview") { Shown::WithPreview } else { Shown::Briefly };
        let (Ok(value) | Err(value)) = outcome;
        if outcome.is_ok() && value.is_object() && self.flag("returnByValue") {
            return Ok(
                json!({ "result": { "type": "object", "value": super::objects::to_json(cx, value)? } }),
            );
        }
        let remote = self.session.remote(cx, value, group, shown);
        Ok(match outcome {
            Ok(_) => json!({ "result": remote }),
            Err(_) => {
                let details = json!({ "exceptionId": 1, "text": "Uncaught", "lineNumber": 0, "columnNumber": 0, "exception": remote });
                json!({ "result": remote, "exceptionDetails": details })
            }
        })
    }
}

/// Clients know a refusal to run code by this message.
fn side_effect(cx: &Context) -> crate::runtime::Throw {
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
