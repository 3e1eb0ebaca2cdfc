//! A profile as a table for people, and as a `.cpuprofile` for tools.

use super::{Activity, Profile, ROOT};
use crate::bytecode::Function;
use crate::bytecode::disassembler::format_instruction;
use crate::bytecode::dump::{json_array, quote};
use crate::inspect::listing::display_name;
use crate::inspect::statistics::milliseconds;
use crate::inspect::table::align;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use std::cmp::Reverse;
use std::fmt;
use std::time::Duration;

/// The most functions, and the most sites, that the table lists.
const MOST_ROWS: usize = 20;

struct Times<'a> {
    activity: &'a Activity,
    own: Duration,
    /// With all that it called.
    total: Duration,
}

impl Activity {
    fn name(&self) -> String {
        match self {
            Self::Function(function) => display_name(function),
            Self::Other(name) => (*name).into(),
        }
    }

    fn place(&self) -> String {
        match self {
            Self::Function(function) => place(function, function.location.start),
            Self::Other(_) => String::new(),
        }
    }

    /// The protocol counts lines and columns from 0.
    fn call_frame(&self) -> String {
        let (file, line, column) = match self {
            Self::Function(function) => {
                let position = function.source.line_column(function.location.start);
                (&*function.source.name, i64::from(position.line), i64::from(position.column))
            }
            Self::Other(_) => ("", 0, 0),
        };
        let (name, url, line, column) = (quote(&self.name()), quote(file), line - 1, column - 1);
        let position = format!(r#""lineNumber":{line},"columnNumber":{column}"#);
        format!(r#"{{"functionName":{name},"scriptId":"0","url":{url},{position}}}"#)
    }
}

fn place(function: &Function, offset: u32) -> String {
    let position = function.source.line_column(offset);
    format!("{}:{}:{}", function.source.name, position.line, position.column)
}

impl Profile {
    /// The JSON that Chrome's DevTools and speedscope open.
    pub fn to_cpuprofile(&self) -> String {
        // The format numbers its nodes from 1.
        let mut children = vec![Vec::new(); self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate().skip(1) {
            children[node.parent].push(index + 1);
        }
        let mut frames = HashMap::default();
        let nodes = self.nodes.iter().zip(children).zip(1..).map(|((node, children), id)| {
            let frame = frames.entry(node.activity.identity());
            let frame = frame.or_insert_with(|| node.activity.call_frame());
            format!(r#"{{"id":{id},"callFrame":{frame},"children":{}}}"#, json_array(children))
        });
        // A viewer gives a sample the time until the next, so each is dated from the start of its
        // span, and one more marks the end.
        let samples = self.samples.iter().chain(self.samples.last()).map(|(node, _)| node + 1);
        let spans = || self.samples.iter().map(|(_, time)| time.as_micros());
        format!(
            r#"{{"nodes":{},"startTime":0,"endTime":{},"samples":{},"timeDeltas":{}}}"#,
            json_array(nodes),
            spans().sum::<u128>(),
            json_array(samples),
            json_array(std::iter::once(0).chain(spans())),
        )
    }

    /// The hottest first.
    fn times(&self) -> Vec<Times<'_>> {
        let mut node_times = vec![Duration::ZERO; self.nodes.len()];
        self.samples.iter().for_each(|&(node, time)| node_times[node] += time);
        let mut all = IndexMap::new();
        for (leaf, time) in node_times.into_iter().enumerate().filter(|(_, it)| !it.is_zero()) {
            // A recursive function counts once.
            let mut counted = HashSet::default();
            let path = std::iter::successors(Some(leaf), |&node| Some(self.nodes[node].parent));
            for node in path.take_while(|&node| node != ROOT) {
                let activity = &self.nodes[node].activity;
                let unseen = Times { activity, own: Duration::ZERO, total: Duration::ZERO };
                let times = all.entry(activity.identity()).or_insert(unseen);
                if node == leaf {
                    times.own += time;
                }
                if counted.insert(activity.identity()) {
                    times.total += time;
                }
            }
        }
        let mut all: Vec<_> = all.into_values().collect();
        all.sort_by_key(|times| Reverse((times.own, times.total)));
        all
    }

    /// Those in the hottest functions come first.
    fn write_sites(&self, times: &[Times<'_>], formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.megamorphic_sites.is_empty() {
            return writeln!(formatter, "No property site went megamorphic");
        }
        let heat: HashMap<_, _> = times.iter().map(|it| (it.activity.identity(), it.own)).collect();
        let mut sites: Vec<_> = self.megamorphic_sites.iter().collect();
        sites.sort_by_key(|(function, _)| {
            Reverse(heat.get(&Activity::Function(function.clone()).identity()))
        });
        let rows = sites.iter().take(MOST_ROWS).map(|(function, offset)| {
            let instruction = function.instruction_at(*offset);
            let text = instruction.map(|it| format_instruction(function, *offset, it));
            let point = function.locations.at(*offset).point;
            [text.unwrap_or_default(), display_name(function), place(function, point)]
        });
        writeln!(formatter, "Megamorphic property sites, which met too many shapes to cache")?;
        formatter.write_str(&align(&rows.collect::<Vec<_>>(), 0))?;
        match sites.len().saturating_sub(MOST_ROWS) {
            0 => Ok(()),
            more => writeln!(formatter, "  and {more} more"),
        }
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let whole: Duration = self.samples.iter().map(|(_, time)| time).sum();
        let share = |time: Duration| format!("{:.1}%", 100.0 * time.div_duration_f64(whole));
        let times = self.times();
        let mut rows = vec![["self", "", "total", "", "function", ""].map(String::from)];
        rows.extend(times.iter().take(MOST_ROWS).map(|&Times { activity, own, total }| {
            let (name, place) = (activity.name(), activity.place());
            [milliseconds(own), share(own), milliseconds(total), share(total), name, place]
        }));
        writeln!(formatter, "Profile: {} samples in {}", self.samples.len(), milliseconds(whole))?;
        writeln!(formatter, "{}", align(&rows, 4))?;
        self.write_sites(&times, formatter)
    }
}
