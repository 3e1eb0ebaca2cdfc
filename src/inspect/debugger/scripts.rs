//! The sources that have run, and the breakpoints in them.

use crate::bytecode::{DebugInfo, Function, FunctionKind, LineColumn, Source};
use crate::host::source_map::{self, SourceMap};
use crate::inspect::written::as_written;
use crate::runtime::Context;
use indexmap::IndexMap;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

pub struct Script {
    /// Its place in the order of loading.
    pub id: usize,
    pub source: Arc<Source>,
    /// The same with any types that it was written with.
    pub written: Arc<Source>,
    /// Code from `eval` borrows its caller's name, but is not that file.
    pub is_evaluated: bool,
    pub is_module: bool,
    /// Only where stack traces are mapped too. A client of the protocol reads maps for itself.
    pub map: Option<Rc<SourceMap>>,
    stops: Arc<OnceLock<Box<[u32]>>>,
}

impl Script {
    /// The positions where a debugger can pause, from a line and a column on.
    pub fn stops_from(&self, start: LineColumn) -> &[u32] {
        let stops = self.stops.get().map_or(&[][..], |stops| stops);
        let is_before = |&position: &u32| {
            let place = self.source.line_column(position);
            (place.line, place.column) < (start.line, start.column)
        };
        &stops[stops.partition_point(is_before)..]
    }
}

/// A stop in a script.
#[derive(Clone)]
pub struct Place {
    pub script: Rc<Script>,
    pub position: u32,
}

/// Says where in a script a breakpoint is wanted, if anywhere. It pauses at the first stop from there.
pub type Locator = Box<dyn Fn(&Script) -> Option<LineColumn>>;

pub struct Breakpoint {
    /// Also asked of the scripts that load later.
    pub locate: Locator,
    pub condition: Option<String>,
}

#[derive(Default)]
pub(super) struct Scripts {
    /// Each script keeps its source, so an address names only one.
    all: IndexMap<*const Source, Rc<Script>>,
    breakpoints: IndexMap<usize, (Breakpoint, Vec<Place>)>,
    latest_breakpoint: usize,
}

impl Breakpoint {
    fn place_in(&self, script: &Rc<Script>) -> Option<Place> {
        let position = *script.stops_from((self.locate)(script)?).first()?;
        Some(Place { script: script.clone(), position })
    }
}

impl Scripts {
    pub fn all(&self) -> Vec<Rc<Script>> {
        self.all.values().cloned().collect()
    }

    pub fn get(&self, id: usize) -> Option<Rc<Script>> {
        Some(self.all.get_index(id)?.1.clone())
    }

    pub fn of(&self, function: &Function) -> Option<Rc<Script>> {
        self.all.get(&Arc::as_ptr(&function.source)).cloned()
    }

    /// Adds the source of the first of its functions to run, and gives the breakpoints that it takes.
    pub fn add(
        &mut self,
        cx: &Context,
        function: &Function,
        debug: &DebugInfo,
    ) -> (Rc<Script>, Vec<(usize, Place)>) {
        let script = Rc::new(Script {
            id: self.all.len(),
            source: function.source.clone(),
            written: as_written(cx, &function.source),
            is_evaluated: function.kind == FunctionKind::Eval,
            is_module: debug.is_in_module,
            map: source_map::map_for(cx, &function.source),
            stops: debug.source_stops.clone(),
        });
        self.all.insert(Arc::as_ptr(&script.source), script.clone());
        let placed = self.breakpoints.iter_mut().filter_map(|(&id, (breakpoint, places))| {
            let place = breakpoint.place_in(&script)?;
            places.push(place.clone());
            Some((id, place))
        });
        (script.clone(), placed.collect())
    }

    pub fn set_breakpoint(&mut self, breakpoint: Breakpoint) -> (usize, Vec<Place>) {
        let places: Vec<_> = self.all.values().filter_map(|it| breakpoint.place_in(it)).collect();
        self.latest_breakpoint += 1;
        self.breakpoints.insert(self.latest_breakpoint, (breakpoint, places.clone()));
        (self.latest_breakpoint, places)
    }

    pub fn remove_breakpoint(&mut self, id: usize) -> bool {
        self.breakpoints.shift_remove(&id).is_some()
    }

    pub fn remove_breakpoints(&mut self) {
        self.breakpoints.clear();
    }

    /// The number and the condition of each breakpoint at a stop.
    pub fn breakpoints_at(
        &self,
        source: &Arc<Source>,
        position: u32,
    ) -> Vec<(usize, Option<String>)> {
        let is_here =
            |it: &Place| it.position == position && Arc::ptr_eq(&it.script.source, source);
        let here = self.breakpoints.iter().filter(|(_, (_, places))| places.iter().any(is_here));
        here.map(|(&id, (breakpoint, _))| (id, breakpoint.condition.clone())).collect()
    }
}
