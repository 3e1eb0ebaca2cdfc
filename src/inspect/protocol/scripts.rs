//! Scripts, and places in them, as the protocol names them.

use super::{Answer, CONTEXT_ID, Json, Refusal, Request, Session, json, url_of};
use crate::base::stack::StackLimit;
use crate::base::text::TextBuffer;
use crate::bytecode::{LineColumn, Source};
use crate::inspect::debugger::{Place, Script, ScriptTest};
use crate::regexp::{Flags, Matcher, Native, Query, Regex};
use sha2::{Digest, Sha256};
use std::rc::Rc;

pub fn script_url(script: &Script) -> String {
    if script.is_evaluated { String::new() } else { url_of(&script.source.name) }
}

/// The protocol counts lines and columns from 0.
pub fn location(id: usize, source: &Source, position: u32) -> Json {
    let LineColumn { line, column } = source.line_column(position);
    json!({ "scriptId": id.to_string(), "lineNumber": line - 1, "columnNumber": column - 1 })
}

pub fn place_location(place: &Place) -> Json {
    location(place.script.id, &place.script.source, place.position)
}

pub fn line_column(location: &Json) -> Answer<LineColumn> {
    let count = |name: &str| u32::try_from(location[name].as_u64()?).ok()?.checked_add(1);
    let line = count("lineNumber").ok_or("lineNumber must be a whole number")?;
    Ok(LineColumn { line, column: count("columnNumber").unwrap_or(1) })
}

pub fn source_map_url(script: &Script) -> &str {
    script.source.annotation("sourceMappingURL").unwrap_or_default()
}

/// A test of whether a script's URL matches any of these regexps.
pub fn matching(patterns: &[&str]) -> Answer<ScriptTest> {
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
        let text = &script.written.text;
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
            "sourceMapURL": source_map_url(script),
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
}

impl Request<'_> {
    pub(super) fn script(&self, location: &Json) -> Answer<Rc<Script>> {
        let id = location["scriptId"].as_str().and_then(|id| id.parse().ok());
        Ok(id.and_then(|id| self.debugger.script(id)).ok_or("There is no such script")?)
    }
}
