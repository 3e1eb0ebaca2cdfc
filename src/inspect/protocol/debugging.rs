//! The protocol's `Debugger` domain: scripts, breakpoints, pauses and scopes.

use super::objects::Shown;
use super::{Answer, CONTEXT_ID, Json, Refusal, Request, Session, json, url_of};
use crate::base::stack::StackLimit;
use crate::base::text::TextBuffer;
use crate::bytecode::{LineColumn, Source};
use crate::compiler::ScopeRole;
use crate::inspect::debugger::*;
use crate::regexp::{Flags, Matcher, Native, Query, Regex};
use crate::runtime::{Context, Local};
use sha2::{Digest, Sha256};
use std::rc::Rc;
use std::sync::atomic::Ordering;

/// The objects of a pause, which are released when it ends.
pub const PAUSE_GROUP: &str = "backtrace";

fn script_url(script: &Script) -> String {
    if script.is_evaluated { String::new() } else { url_of(&script.source.name) }
}

/// The protocol counts lines and columns from 0.
fn location(id: usize, source: &Source, position: u32) -> Json {
    let LineColumn { line, column } = source.line_column(position);
    json!({ "scriptId": id.to_string(), "lineNumber": line - 1, "columnNumber": column - 1 })
}

fn place_location(place: &Place) -> Json {
    location(place.script.id, &place.script.source, place.position)
}

fn line_column(location: &Json) -> Answer<LineColumn> {
    let count = |name: &str| u32::try_from(location[name].as_u64()?).ok()?.checked_add(1);
    let line = count("lineNumber").ok_or("lineNumber must be a whole number")?;
    Ok(LineColumn { line, column: count("columnNumber").unwrap_or(1) })
}

/// <https://tc39.es/ecma426/#sec-linking-inline>
fn source_map_url(text: &str) -> Option<&str> {
    let lines = text.lines().rev().map(str::trim);
    let mut comments = lines.take_while(|line| line.is_empty() || line.starts_with("//"));
    comments.find_map(|line| line.strip_prefix("//# sourceMappingURL="))
}

/// A test of whether a script's URL matches any of these regexps.
fn matching(patterns: &[&str]) -> Answer<ScriptTest> {
    let compile = |&pattern: &&str| {
        let regex =
            Regex::new(TextBuffer::from(pattern).as_text(), Flags::empty(), StackLimit::current());
        regex.map_err(|_| Refusal::Invalid(format!("/{pattern}/ is not a valid regexp")))
    };
    let regexes = patterns.iter().map(compile).collect::<Answer<Vec<_>>>()?;
    Ok(Box::new(move |script| {
        let (url, mut matcher) =
            (TextBuffer::from(script_url(script).as_str()), Matcher::new(Native::Never));
        // The matcher asks whether to give up only once a search has taken long.
        let query = Query { start: 0, is_sticky: false, limit: 1 };
        regexes.iter().any(|it| {
            let found = matcher.find(it, url.as_text(), query, &mut Vec::new(), &mut || true);
            matches!(found, Ok(Some(_)))
        })
    }))
}

impl Session {
    pub(super) fn announce_script(&self, script: &Script, breakpoints: &[(usize, Place)]) {
        let text = &script.source.text;
        let end = script.source.line_column(text.len() as u32);
        let description = json!({
            "scriptId": script.id.to_string(),
            "url": script_url(script),
            "startLine": 0,
            "startColumn": 0,
            "endLine": end.line - 1,
            "endColumn": end.column - 1,
            "executionContextId": CONTEXT_ID,
            "hash": format!("{:x}", Sha256::digest(text)),
            "sourceMapURL": source_map_url(text).unwrap_or_default(),
            "isModule": script.is_module,
            "length": text.encode_utf16().count(),
            "scriptLanguage": "JavaScript",
        });
        self.notify("Debugger.scriptParsed", description);
        for (id, place) in breakpoints {
            let resolved =
                json!({ "breakpointId": id.to_string(), "location": place_location(place) });
            self.notify("Debugger.breakpointResolved", resolved);
        }
    }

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
            "enable" => {
                if !std::mem::replace(&mut session.wishes.borrow_mut().is_debugging, true) {
                    debugger
                        .scripts()
                        .iter()
                        .for_each(|script| session.announce_script(script, &[]));
                }
                return Ok(json!({ "debuggerId": CONTEXT_ID.to_string() }));
            }
            "disable" => session.stop_debugging(debugger),
            "getScriptSource" => {
                return Ok(json!({ "scriptSource": self.script(self.parameters)?.source.text }));
            }
            "getPossibleBreakpoints" => return self.possible_breakpoints(),
            "setBreakpointByUrl" => {
                let (id, places) = self.set_breakpoint(self.parameters, self.scripts_by_url()?)?;
                let locations: Vec<_> = places.iter().map(place_location).collect();
                return Ok(json!({ "breakpointId": id.to_string(), "locations": locations }));
            }
            "setBreakpoint" => {
                let (id, place) = self.set_breakpoint_at(&self.parameters["location"])?;
                return Ok(
                    json!({ "breakpointId": id.to_string(), "actualLocation": place_location(&place) }),
                );
            }
            "removeBreakpoint" => {
                _ = self.text("breakpointId")?.parse().map(|id| debugger.remove_breakpoint(id))
            }
            "setBreakpointsActive" => debugger.are_breakpoints_active.set(self.flag("active")),
            "setSkipAllPauses" => session.wishes.borrow_mut().skips_pauses = self.flag("skip"),
            "setPauseOnExceptions" => debugger.catching.set(match self.text("state")? {
                "none" => Catching::None,
                "uncaught" => Catching::Uncaught,
                "all" => Catching::All,
                _ => return Err("state must be none, uncaught or all".into()),
            }),
            "setBlackboxPatterns" => {
                let patterns = self.parameters["patterns"].as_array().into_iter().flatten();
                debugger.skipped.replace(Some(matching(
                    &patterns.filter_map(Json::as_str).collect::<Vec<_>>(),
                )?));
            }
            "setAsyncCallStackDepth" if self.parameters["maxDepth"] == 0 => {}
            "setAsyncCallStackDepth" => return Err("Async call stacks are not supported".into()),
            "pause" => debugger
                .signals
                .wants_pause
                .store(session.pause.borrow().is_none(), Ordering::Relaxed),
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
                return self.evaluate(cx, |cx, text| pause.frames[index].evaluate(cx, text));
            }
            "setVariableValue" => self.set_variable(cx)?,
            _ => return Err(Refusal::Unknown),
        }
        Ok(json!({}))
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

    fn script(&self, location: &Json) -> Answer<Rc<Script>> {
        let id = location["scriptId"].as_str().and_then(|id| id.parse().ok());
        Ok(id.and_then(|id| self.debugger.script(id)).ok_or("There is no such script")?)
    }

    fn scripts_by_url(&self) -> Answer<ScriptTest> {
        if let Some(pattern) = self.parameters["urlRegex"].as_str() {
            return matching(&[pattern]);
        }
        let url = url_of(self.text("url")?);
        Ok(Box::new(move |script| script_url(script) == url))
    }

    fn set_breakpoint(
        &self,
        location: &Json,
        applies_to: ScriptTest,
    ) -> Answer<(usize, Vec<Place>)> {
        let condition =
            self.parameters["condition"].as_str().filter(|it| !it.is_empty()).map(String::from);
        Ok(self.debugger.set_breakpoint(Breakpoint {
            applies_to,
            start: line_column(location)?,
            condition,
        }))
    }

    fn set_breakpoint_at(&self, location: &Json) -> Answer<(usize, Place)> {
        let wanted = self.script(location)?.id;
        let (id, mut places) =
            self.set_breakpoint(location, Box::new(move |script| script.id == wanted))?;
        places.pop().map(|place| (id, place)).ok_or_else(|| {
            self.debugger.remove_breakpoint(id);
            "No statement follows that place".into()
        })
    }

    fn possible_breakpoints(&self) -> Answer {
        let (start, end) = (&self.parameters["start"], &self.parameters["end"]);
        let script = self.script(start)?;
        let stops = script.stops_from(line_column(start)?);
        let later = if end.is_null() { 0 } else { script.stops_from(line_column(end)?).len() };
        let stops = stops[..stops.len().saturating_sub(later)].iter();
        Ok(
            json!({ "locations": stops.map(|&it| location(script.id, &script.source, it)).collect::<Vec<_>>() }),
        )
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
