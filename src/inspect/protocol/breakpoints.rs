//! The requests that set and remove breakpoints.

use super::scripts::{line_column, location, matching, place_location, script_url, source_map_url};
use super::{Answer, Json, Request, json, url_of};
use crate::inspect::debugger::{Breakpoint, Place, Script, ScriptTest};

/// A breakpoint before scripts run, in which a client reads a source map and sets those that it leads to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BeforeScripts {
    All,
    WithSourceMaps,
}

impl BeforeScripts {
    const ID: &str = "instrumentation";

    pub fn covers(self, script: &Script) -> bool {
        self == Self::All || !source_map_url(script).is_empty()
    }
}

impl Request<'_> {
    pub(super) fn set_breakpoint_by_url(&self) -> Answer {
        let is_wanted: ScriptTest = match self.parameters["urlRegex"].as_str() {
            Some(pattern) => matching(&[pattern])?,
            None => {
                let url = url_of(self.text("url")?);
                Box::new(move |script| script_url(script) == url)
            }
        };
        let (id, places) = self.set_breakpoint(self.parameters, is_wanted)?;
        let locations: Vec<_> = places.iter().map(place_location).collect();
        Ok(json!({ "breakpointId": id.to_string(), "locations": locations }))
    }

    pub(super) fn set_breakpoint_by_location(&self) -> Answer {
        let (id, place) = self.set_breakpoint_at(&self.parameters["location"])?;
        Ok(json!({ "breakpointId": id.to_string(), "actualLocation": place_location(&place) }))
    }

    pub(super) fn set_breakpoint_before_scripts(&self) -> Answer {
        let scripts = match self.text("instrumentation")? {
            "beforeScriptExecution" => BeforeScripts::All,
            "beforeScriptWithSourceMapExecution" => BeforeScripts::WithSourceMaps,
            _ => return Err("There is no such instrumentation".into()),
        };
        self.session.wishes.borrow_mut().pauses_before = Some(scripts);
        Ok(json!({ "breakpointId": BeforeScripts::ID }))
    }

    pub(super) fn remove_breakpoint(&self) -> Answer<()> {
        let id = self.text("breakpointId")?;
        if id == BeforeScripts::ID {
            self.session.wishes.borrow_mut().pauses_before = None;
        } else if let Ok(number) = id.parse() {
            self.debugger.remove_breakpoint(number);
        }
        Ok(())
    }

    pub(super) fn set_breakpoint_at(&self, location: &Json) -> Answer<(usize, Place)> {
        let wanted = self.script(location)?.id;
        let (id, mut places) =
            self.set_breakpoint(location, Box::new(move |script| script.id == wanted))?;
        places.pop().map(|place| (id, place)).ok_or_else(|| {
            self.debugger.remove_breakpoint(id);
            "No statement follows that place".into()
        })
    }

    fn set_breakpoint(
        &self,
        location: &Json,
        is_wanted: ScriptTest,
    ) -> Answer<(usize, Vec<Place>)> {
        let start = line_column(location)?;
        let condition = self.parameters["condition"].as_str().filter(|text| !text.is_empty());
        Ok(self.debugger.set_breakpoint(Breakpoint {
            locate: Box::new(move |script| is_wanted(script).then_some(start)),
            condition: condition.map(String::from),
        }))
    }

    pub(super) fn possible_breakpoints(&self) -> Answer {
        let (start, end) = (&self.parameters["start"], &self.parameters["end"]);
        let script = self.script(start)?;
        let stops = script.stops_from(line_column(start)?);
        let later = if end.is_null() { 0 } else { script.stops_from(line_column(end)?).len() };
        let stops = stops[..stops.len().saturating_sub(later)].iter();
        let locations = stops.map(|&stop| location(script.id, &script.source, stop));
        Ok(json!({ "locations": locations.collect::<Vec<_>>() }))
    }
}
