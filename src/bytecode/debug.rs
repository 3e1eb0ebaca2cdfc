//! What a function carries when it is compiled for a debugger.

use super::EvalSite;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// Every variable of such a function is a cell, so that a debugger can read and assign it.
#[derive(Debug)]
pub struct DebugInfo {
    /// In the order of their offsets.
    pub stops: Box<[StopPoint]>,
    /// Innermost first. The last covers all of the code.
    pub scopes: Box<[DebugScope]>,
    /// The position of each stop in the whole source, in order.
    pub source_stops: Arc<OnceLock<Box<[u32]>>>,
    pub is_in_module: bool,
}

/// A place to pause: the start of a statement, a loop's test or update, or a function's end.
#[derive(Clone, Copy, Debug)]
pub struct StopPoint {
    pub offset: u32,
    /// In the source.
    pub position: u32,
    pub is_debugger_statement: bool,
}

/// The variables that some of the code can see.
#[derive(Debug)]
pub struct DebugScope {
    pub range: Range<u32>,
    /// As a direct `eval` there would have it.
    pub site: EvalSite,
    /// How many of the site's scopes lie outside the function.
    pub outer_count: usize,
}

impl DebugInfo {
    pub fn stop_at(&self, offset: u32) -> Option<StopPoint> {
        let index = self.stops.binary_search_by_key(&offset, |stop| stop.offset).ok()?;
        Some(self.stops[index])
    }

    pub fn scope_at(&self, offset: u32) -> Option<&DebugScope> {
        self.scopes.iter().find(|scope| scope.range.contains(&offset))
    }
}
