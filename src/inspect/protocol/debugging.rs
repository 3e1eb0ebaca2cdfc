//! The protocol's `Debugger` domain: its requests, and pauses with their frames and scopes.

use super::objects::Shown;
use super::scripts::{location, matching, script_url, source_map_url};
use super::{Answer, CONTEXT_ID, Json, Refusal, Request, Session, json};
use crate::compiler::ScopeRole;
use crate::inspect::debugger::{Catching, Debugger, Frame, Pause, Reason, Resume};
use crate::runtime::{Context, Local};
use std::rc::Rc;
use std::sync::atomic::Ordering;

/// The objects of a pause, which are released when it ends.
pub const PAUSE_GROUP: &str = "backtrace";

impl Session {
    pub(super) fn describe_pause(
        &self,
        cx: &Context,
        debugger: &Debugger,
        pause: &Pause,
        is_starting: bool,
    ) -> Json {
        let frames = (0..pause.frames.len())
            .map(|index| self.describe_frame(cx, debugger, &pause.frames, index));
        let mut event = json!({ "callFrames": frames.collect::<Vec<_>>(), "reason": "other", "hitBreakpoints": [] });
        match &pause.reason {
            Reason::Breakpoints(ids) => {
                event["hitBreakpoints"] = ids.iter().map(usize::to_string).collect()
            }
            Reason::Step => event["reason"] = "step".into(),
            Reason::Exception { value, is_uncaught } => {
                event["reason"] = "exception".into();
                event["data"] = self.remote(cx, cx.persisted(value), PAUSE_GROUP, Shown::Briefly);
                event["data"]["uncaught"] = (*is_uncaught).into();
            }
            Reason::NewScript => {
                let script =
                    debugger.script_of(&pause.frames[0].function).expect("it was just added");
                event["reason"] = "instrumentation".into();
                event["data"] = json!({
                    "scriptId": script.id.to_string(),
                    "url": script_url(&script),
                    "sourceMapURL": source_map_url(&script),
                });
            }
            Reason::Request if is_starting => event["reason"] = "Break on start".into(),
            Reason::Request | Reason::Statement => {}
        }
        event
    }

    fn describe_frame(
        &self,
        cx: &Context,
        debugger: &Debugger,
        frames: &Rc<[Frame]>,
        index: usize,
    ) -> Json {
        let frame = &frames[index];
        let (source, script) = (&frame.function.source, debugger.script_of(&frame.function));
        let id = script.as_ref().map_or(0, |script| script.id);
        let remote = |value: Option<Local>| {
            self.remote(cx, value.unwrap_or(Local::UNDEFINED), PAUSE_GROUP, Shown::Briefly)
        };
        let scopes = frame.scopes().into_iter().enumerate().map(|(depth, scope)| {
            let object = match scope.variables.first().filter(|_| scope.role == ScopeRole::With) {
                Some(&(_, object)) => remote(frame.read(cx, object)),
                None => self.remote_scope(frames, index, depth),
            };
            json!({ "type": format!("{:?}", scope.role).to_lowercase(), "object": object })
        });
        let globals = [
            (!cx.heap().realm().lexical_names(cx.heap()).is_empty())
                .then(|| json!({ "type": "script", "object": self.remote_lexicals() })),
            Some(json!({ "type": "global", "object": remote(Some(cx.global().into())) })),
        ];
        json!({
            "callFrameId": index.to_string(),
            "functionName": if frame.name.starts_with('<') { "" } else { &frame.name },
            "functionLocation": location(id, source, frame.function.location.start),
            "location": location(id, source, frame.position()),
            "url": script.as_deref().map(script_url).unwrap_or_default(),
            "scopeChain": scopes.chain(globals.into_iter().flatten()).collect::<Vec<_>>(),
            "this": remote(frame.receiver(cx)),
            "canBeRestarted": false,
        })
    }
}

impl Request<'_> {
    pub(super) fn debugger_method(&self, cx: &mut Context, name: &str) -> Answer {
        let (session, debugger) = (self.session, self.debugger);
        match name {
            "enable" => return Ok(self.start_debugging()),
            "disable" => session.stop_debugging(debugger),
            "getScriptSource" => {
                return Ok(json!({ "scriptSource": self.script(self.parameters)?.written.text }));
            }
            "getPossibleBreakpoints" => return self.possible_breakpoints(),
            "setBreakpointByUrl" => return self.set_breakpoint_by_url(),
            "setBreakpoint" => return self.set_breakpoint_by_location(),
            "setInstrumentationBreakpoint" => return self.set_breakpoint_before_scripts(),
            "removeBreakpoint" => self.remove_breakpoint()?,
            "setBreakpointsActive" => debugger.are_breakpoints_active.set(self.flag("active")),
            "setSkipAllPauses" => session.wishes.borrow_mut().skips_pauses = self.flag("skip"),
            "setPauseOnExceptions" => debugger.catching.set(match self.text("state")? {
                "none" => Catching::None,
                "uncaught" => Catching::Uncaught,
                "caught" => Catching::Caught,
                "all" => Catching::All,
                _ => return Err("state must be none, caught, uncaught or all".into()),
            }),
            "setBlackboxPatterns" => self.skip_scripts()?,
            "setAsyncCallStackDepth" if self.parameters["maxDepth"] == 0 => {}
            "setAsyncCallStackDepth" => return Err("Async call stacks are not supported".into()),
            "pause" => {
                let is_running = session.pause.borrow().is_none();
                debugger.signals.wants_pause.store(is_running, Ordering::Relaxed);
            }
            "resume" => self.carry_on(Resume::Continue)?,
            "stepInto" => self.carry_on(Resume::StepInto)?,
            "stepOver" => self.carry_on(Resume::StepOver)?,
            "stepOut" => self.carry_on(Resume::StepOut)?,
            "continueToLocation" => {
                self.pause()?;
                let (id, _) = self.set_breakpoint_at(&self.parameters["location"])?;
                session.wishes.borrow_mut().passing_breakpoint = Some(id);
                self.carry_on(Resume::Continue)?;
            }
            "evaluateOnCallFrame" => {
                let (pause, index) = self.frame()?;
                return self.evaluate_in(cx, &pause.frames[index]);
            }
            "setVariableValue" => self.set_variable(cx)?,
            _ => return Err(Refusal::Unknown),
        }
        Ok(json!({}))
    }

    fn start_debugging(&self) -> Json {
        let was_debugging =
            std::mem::replace(&mut self.session.wishes.borrow_mut().is_debugging, true);
        if !was_debugging {
            for script in self.debugger.scripts() {
                self.session.announce_script(&script, &[]);
            }
        }
        json!({ "debuggerId": CONTEXT_ID.to_string() })
    }

    fn skip_scripts(&self) -> Answer<()> {
        let patterns = self.parameters["patterns"].as_array().into_iter().flatten();
        let patterns: Vec<_> = patterns.filter_map(Json::as_str).collect();
        self.debugger.skipped.replace(Some(matching(&patterns)?));
        Ok(())
    }

    fn pause(&self) -> Answer<Rc<Pause>> {
        Ok(self.session.pause.borrow().clone().ok_or("The program is not paused")?)
    }

    fn carry_on(&self, resume: Resume) -> Answer<()> {
        self.pause().map(|_| self.session.resume.set(Some(resume)))
    }

    fn frame(&self) -> Answer<(Rc<Pause>, usize)> {
        let (pause, index) = (self.pause()?, self.text("callFrameId")?.parse().ok());
        let index =
            index.filter(|&index| index < pause.frames.len()).ok_or("There is no such frame")?;
        Ok((pause, index))
    }

    fn set_variable(&self, cx: &mut Context) -> Answer<()> {
        let ((pause, index), name) = (self.frame()?, self.text("variableName")?);
        let (frame, value) =
            (&pause.frames[index], self.argument(cx, &self.parameters["newValue"])?);
        let depth =
            self.parameters["scopeNumber"].as_u64().ok_or("scopeNumber must be a whole number")?;
        match frame.scopes().into_iter().nth(depth as usize) {
            Some(scope) => {
                let variable = scope.variables.iter().find(|(own, _)| own == name);
                frame.assign(cx, variable.ok_or("The scope has no such variable")?.1, value);
            }
            None => match cx.heap().realm().lexical(cx.heap().key_for_str(name)) {
                Some(variable) => variable.cell.set(cx.heap(), value.inside(cx)),
                None => cx.global().set(cx, name, value)?,
            },
        }
        Ok(())
    }
}
