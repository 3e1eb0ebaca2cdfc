//! Recording a run as one page that steps through it. `page.js` says what the data looks like.

mod lookup;
mod picture;
mod variables;

use super::listing::{Listing, Listings};
use super::naming::{frame_name, is_file_body};
use super::numbering::Numbering;
use super::steps::{self, Kind, Steps};
use super::written::as_written;
use crate::bytecode::dump::{json_array, or_null, quote};
use crate::bytecode::{Function, Source};
use crate::compiler::Detail;
use crate::heap::Value;
use crate::host;
use crate::runtime::{Context, Observation, Result};
use crate::vm::FrameView;
use indexmap::{IndexMap, IndexSet};
use lookup::Lookup;
use picture::Picture;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use variables::{Globals, Locals};

/// The most frames that a step shows, and the most variables of each.
const MOST_FRAMES: usize = 12;
const MOST_VARIABLES: usize = 100;
/// The most bytes of output that the page keeps while it records.
const MOST_OUTPUT: usize = 1 << 20;
/// A browser is slow to open a page with more data than this.
const MOST_POOLED: usize = 64 << 20;

/// A run as a page.
#[derive(Debug)]
#[non_exhaustive]
pub struct Recording {
    /// Self-contained HTML.
    pub page: String,
    /// How many instructions it steps through.
    pub steps: usize,
    /// Whether the program ran on after those.
    pub is_cut_short: bool,
}

/// Pieces of JSON, each kept once and known by its position. Little changes from step to step.
#[derive(Default)]
struct Pool {
    pieces: IndexSet<String>,
    bytes: usize,
}

impl Pool {
    fn add(&mut self, json: String) -> usize {
        let length = json.len();
        let (position, is_new) = self.pieces.insert_full(json);
        self.bytes += if is_new { length } else { 0 };
        position
    }
}

struct Recorder {
    limit: usize,
    is_cut_short: bool,
    steps: Vec<Step>,
    follower: Steps,
    listings: Listings,
    functions: IndexMap<*const Function, (Rc<Listing>, Rc<Locals>)>,
    globals: Rc<RefCell<Globals>>,
    pool: Pool,
    picture: Picture,
    /// Each piece of output, and how many steps came before it.
    printed: Vec<(usize, String)>,
    output_bytes: usize,
}

struct Step {
    /// The first elements of a JSON array.
    state: String,
    events: Vec<String>,
}

type Running = RefCell<Option<Recorder>>;

/// Records the next `limit` instructions. After those the program runs on unwatched.
pub fn start(cx: &mut Context, limit: usize) -> Result<()> {
    let running = cx.extension::<Running>();
    running.replace(Some(Recorder {
        limit,
        is_cut_short: false,
        steps: Vec::new(),
        follower: Steps::default(),
        listings: Listings::default(),
        functions: IndexMap::new(),
        globals: Rc::default(),
        pool: Pool::default(),
        picture: Picture::new(Numbering::new(cx)?),
        printed: Vec::new(),
        output_bytes: 0,
    }));
    let demand = Detail::Watched.demand();
    cx.heap().linked_code.start_listing(0);
    host::keep_copy(cx, true);
    cx.set_observer(Some(Rc::new(move |cx, observation| {
        let _lasts_with_the_observer = &demand;
        if let Some(recorder) = &mut *running.borrow_mut() {
            recorder.observe(cx, observation);
        }
        Ok(())
    })));
    Ok(())
}

/// Gives the page, if a recording was started. `failure` is the report of what ended the program.
pub fn finish(cx: &Context, title: &str, failure: Option<&str>) -> Option<Recording> {
    let mut recorder = cx.extension::<Running>().take()?;
    let last_output = host::take_copy(cx);
    host::keep_copy(cx, false);
    cx.set_observer(None);
    let ending = format!(
        r#""title":{},"failure":{},"lastOutput":{}"#,
        quote(title),
        or_null(failure.map(|text| quote(&plain_text(text.as_bytes())))),
        quote(&plain_text(&last_output)),
    );
    // Inside a script element only `<` can begin markup, and JSON has it only in strings.
    let data = format!("{{{ending},{}}}", recorder.members(cx)).replace('<', "\\u003c");
    let page = format!(
        include_str!("page.html"),
        style = include_str!("page.css"),
        script = include_str!("page.js"),
        data = data,
    );
    Some(Recording { page, steps: recorder.steps.len(), is_cut_short: recorder.is_cut_short })
}

/// Output without the sequences that colour a terminal or move its cursor.
fn plain_text(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    let mut pieces = text.split("\x1b[");
    let first = pieces.next().unwrap_or_default();
    let is_last = |character| matches!(character, '@'..='~');
    let rest = pieces.map(|piece| piece.split_once(is_last).map_or("", |(_, after)| after));
    std::iter::once(first).chain(rest).collect()
}

impl Recorder {
    fn observe(&mut self, cx: &Context, observation: Observation) {
        self.note_output(cx);
        match observation {
            Observation::Exception => {
                let event = self.follower.exception(cx).to_string();
                self.steps.last_mut().into_iter().for_each(|step| step.events.push(event.clone()));
            }
            Observation::Instruction { depth }
                if self.steps.len() < self.limit && self.pool.bytes < MOST_POOLED =>
            {
                let step = self.step(cx, depth);
                self.steps.push(step);
            }
            Observation::Instruction { .. } => {
                self.is_cut_short = true;
                cx.set_observer(None);
            }
        }
    }

    fn note_output(&mut self, cx: &Context) {
        let bytes = host::take_copy(cx);
        let Some(room) = MOST_OUTPUT.checked_sub(self.output_bytes).filter(|_| !bytes.is_empty())
        else {
            return;
        };
        self.output_bytes += bytes.len();
        let mut text = plain_text(&bytes[..room.min(bytes.len())]);
        if bytes.len() > room {
            text += "\n… the page leaves out some output\n";
        }
        self.printed.push((self.steps.len(), text));
    }

    fn step(&mut self, cx: &Context, depth: u32) -> Step {
        let (heap, frame) = (cx.heap(), cx.machine().current_frame());
        let (instruction, stack) = (frame.instruction(), steps::operands(frame, depth));
        let entry = self.follower.advance(cx, instruction).map(|kind| {
            let kind = if is_file_body(&frame.code.function) { Kind::Run } else { kind };
            let name = frame_name(heap, frame);
            steps::entry(heap, frame, kind, name.strip_prefix("new ").unwrap_or(&name))
        });
        let lookup = Lookup::of(heap, frame, &stack);
        let events = entry.into_iter().chain(steps::consequence(heap, frame, instruction, &stack));
        let events = events.map(|event| event.to_string());
        let events = events.chain(lookup.as_ref().and_then(|lookup| lookup.event(heap))).collect();

        // The picture takes objects in the order that they are named, so the nearest come first.
        let mut values: Vec<_> = stack.iter().rev().map(|&value| self.value(cx, value)).collect();
        values.reverse();
        let own_frames = || cx.machine().frames().filter(|it| !it.code.function.source.is_host);
        let frames = json_array(own_frames().take(MOST_FRAMES).map(|frame| self.frame(cx, frame)));
        let globals = self.globals.clone();
        globals.borrow_mut().note(frame, instruction);
        let globals = self.variables(cx, globals.borrow().read(heap));
        let objects = self.picture.draw(cx, &mut self.pool, lookup.as_ref());
        let lookup = or_null(lookup.map(|it| self.picture.add_lookup(cx, &mut self.pool, &it)));

        let row = self.listings.of(&frame.code.function).index_of(frame.offset());
        let (stack, frames) = (self.pool.add(json_array(values)), self.pool.add(frames));
        let (depth, inputs) = (own_frames().count(), instruction.inputs());
        let state = format!("{row},{depth},{inputs},{stack},{frames},{globals},{objects},{lookup}");
        Step { state, events }
    }

    fn value<'a>(&mut self, cx: &'a Context, value: Value<'a>) -> usize {
        self.picture.value(cx, &mut self.pool, value)
    }

    fn frame<'a>(&mut self, cx: &'a Context, frame: FrameView<'a>) -> usize {
        let entry = self.functions.entry(Arc::as_ptr(&frame.code.function));
        let function = entry.index();
        let (_, locals) = entry.or_insert_with(|| {
            let listing = self.listings.of(&frame.code.function);
            (listing.clone(), Rc::new(Locals::new(&listing)))
        });
        let locals = locals.clone();
        let this = steps::receiver(frame).filter(|_| !is_file_body(&frame.code.function));
        let this = or_null(this.map(|this| self.value(cx, this)));
        let variables = self.variables(cx, locals.read(frame));
        let identity =
            format!(r#""function":{function},"name":{}"#, quote(&frame_name(cx.heap(), frame)));
        self.pool.add(format!(r#"{{{identity},"this":{this},"variables":{variables}}}"#))
    }

    fn variables<'a>(&mut self, cx: &'a Context, variables: IndexMap<&str, Value<'a>>) -> usize {
        let left_out = variables.len().saturating_sub(MOST_VARIABLES);
        let pairs = variables.into_iter().take(MOST_VARIABLES);
        let pairs =
            json_array(pairs.map(|(name, it)| format!("[{},{}]", quote(name), self.value(cx, it))));
        self.pool.add(format!(r#"{{"pairs":{pairs},"leftOut":{left_out}}}"#))
    }

    /// The members of a JSON object.
    fn members(&mut self, cx: &Context) -> String {
        let mut sources = IndexMap::<*const Source, &Arc<Source>>::new();
        let functions = json_array(self.functions.values().map(|(listing, _)| {
            let source = &listing.function.source;
            function_json(listing, sources.insert_full(Arc::as_ptr(source), source).0)
        }));
        let sources = json_array(sources.values().map(|source| {
            let source = as_written(cx, source);
            format!(r#"{{"name":{},"text":{}}}"#, quote(&source.name), quote(&source.text))
        }));
        let steps = json_array(self.steps.iter().map(|Step { state, events }| {
            format!("\n[{state},{}]", self.pool.add(json_array(events.iter().map(|it| quote(it)))))
        }));
        let printed =
            json_array(self.printed.iter().map(|(at, text)| format!("[{at},{}]", quote(text))));
        let (pool, is_cut_short) = (json_array(&self.pool.pieces), self.is_cut_short);
        format!(r#""isCutShort":{is_cut_short},"sources":{sources},"functions":{functions},"#)
            + &format!(r#""printed":{printed},"pool":{pool},"steps":{steps}"#)
    }
}

fn function_json(listing: &Listing, source: usize) -> String {
    let rows = json_array(listing.rows.iter().map(|row| {
        let (offset, text, start, end) =
            (row.offset, quote(&row.text), row.location.start, row.location.end);
        format!(r#"{{"offset":{offset},"text":{text},"start":{start},"end":{end}}}"#)
    }));
    let labels = json_array(listing.function.labels.iter().map(|label| label.offset));
    format!(r#"{{"source":{source},"labels":{labels},"rows":{rows}}}"#)
}
