//! The protocol's `Runtime` and `Profiler` domains.

use super::console::CONSOLE_GROUP;
use super::{Answer, CONTEXT_ID, Json, Refusal, Request, json};
use crate::inspect::preview::key_name;
use crate::inspect::profile;
use crate::runtime::Context;
use std::time::Duration;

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
                session.replay_console(cx);
            }
            "disable" => session.wishes.borrow_mut().hears_runtime = false,
            "runIfWaitingForDebugger" => session.is_held.set(false),
            "evaluate" => return self.evaluate_globally(cx),
            "awaitPromise" => return self.await_promise(cx),
            "callFunctionOn" => return self.call_function(cx),
            "getProperties" => return self.properties(cx),
            "releaseObject" => session.objects.borrow_mut().release(self.text("objectId")?),
            "releaseObjectGroup" => {
                session.objects.borrow_mut().release_group(self.text("objectGroup")?)
            }
            "discardConsoleEntries" => {
                session.messages.take();
                session.objects.borrow_mut().release_group(CONSOLE_GROUP);
            }
            "globalLexicalScopeNames" => {
                let heap = cx.heap();
                let names =
                    heap.realm().lexical_names(heap).into_iter().map(|key| key_name(heap, key));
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
                let profile = serde_json::from_str::<Json>(&profile.to_cpuprofile()).ok();
                return Ok(json!({ "profile": profile }));
            }
            _ => return Err(Refusal::Unknown),
        }
        Ok(json!({}))
    }
}
