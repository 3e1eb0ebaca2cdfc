//! Recording a run as one page that steps through it. `page.js` says what the data looks like.

mod picture;

use super::listing::{Listing, Listings};
use super::steps::{self, Steps};
use crate::bytecode::dump::{json_array, or_null, quote};
use crate::bytecode::{Function, Source};
use crate::heap::Value;
use crate::host;
use crate::runtime::{Context, Observation};
use crate::vm::FrameView;
use indexmap::{IndexMap, IndexSet};
use picture::Picture;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

/// The most frames that a step shows, and the most variables of each.
const MOST_FRAMES: usize = 12;
const MOST_VARIABLES: usize = 32;
/// The most bytes of output that the page keeps.
const MOST_OUTPUT: usize = 1 << 20;

/// Pieces of JSON, each kept once and known by its position. Little changes from step to step.
#[derive(Default)]
struct Pool(IndexSet<String>);

impl Pool {
    fn add(&mut self, json: String) -> usize {
        self.0.insert_full(json).0
    }
}

#[derive(Default)]
struct Recorder {
    limit: usize,
    is_cut_short: bool,
    steps: Vec<Step>,
    follower: Steps,
    listings: Listings,
    functions: IndexMap<*const Function, Rc<Listing>>,
    pool: Pool,
    picture: Picture,
    output_bytes: usize,
}

struct Step {
    /// The members of a JSON object.
    state: String,
    events: Vec<String>,
    /// What was printed between this step and the next.
    printed: String,
}

type Running = RefCell<Option<Recorder>>;

/// Records the next `limit` instructions. After those the program runs on at full speed.
pub fn start(cx: &Context, limit: usize) {
    let running = cx.extension::<Running>();
    running.replace(Some(Recorder { limit, ..Recorder::default() }));
    cx.heap().linked_code.start_listing(0);
    host::keep_copy(cx, true);
    cx.set_observer(Some(Rc::new(move |cx, observation| {
        if let Some(recorder) = &mut *running.borrow_mut() {
            recorder.observe(cx, observation);
        }
        Ok(())
    })));
}

/// Gives the page, if a recording was started.
pub fn finish(cx: &Context) -> Option<String> {
    let mut recorder = cx.extension::<Running>().take()?;
    recorder.stop(cx);
    // Inside a script element only `<` can begin markup, and JSON has it only in strings.
    let data = recorder.to_json().replace('<', "\\u003c");
    Some(format!(
        include_str!("page.html"),
        style = include_str!("page.css"),
        script = include_str!("page.js"),
        data = data,
    ))
}

impl Recorder {
    fn observe(&mut self, cx: &Context, observation: Observation) {
        self.note_output(cx);
        match observation {
            Observation::Exception => {
                let event = self.follower.exception(cx).to_string();
                self.steps.last_mut().into_iter().for_each(|step| step.events.push(event.clone()));
            }
            Observation::Instruction { depth } if self.steps.len() < self.limit => {
                let step = self.step(cx, depth);
                self.steps.push(step);
            }
            Observation::Instruction { .. } => {
                self.is_cut_short = true;
                self.stop(cx);
            }
        }
    }

    fn stop(&mut self, cx: &Context) {
        self.note_output(cx);
        host::keep_copy(cx, false);
        cx.set_observer(None);
    }

    fn note_output(&mut self, cx: &Context) {
        let bytes = host::take_copy(cx);
        let room = MOST_OUTPUT.checked_sub(self.output_bytes);
        self.output_bytes += bytes.len();
        if let Some((step, room)) = self.steps.last_mut().zip(room) {
            step.printed += &String::from_utf8_lossy(&bytes[..room.min(bytes.len())]);
            if bytes.len() > room {
                step.printed += "\n… the page keeps no more output\n";
            }
        }
    }

    fn step(&mut self, cx: &Context, depth: u32) -> Step {
        let (heap, frame) = (cx.heap(), cx.machine().current_frame());
        let (instruction, stack) = (frame.instruction(), steps::operands(frame, depth));
        let name = &self.listings.of(&frame.code.function).name;
        let entering = self.follower.advance(cx, instruction);
        let entry = entering.map(|kind| steps::entry(heap, frame, kind, name));
        let events = entry.into_iter().chain(steps::consequence(heap, frame, instruction, &stack));

        // The picture takes objects in the order that they are named, so the nearest come first.
        let mut values: Vec<_> = stack.iter().rev().map(|&value| self.value(cx, value)).collect();
        values.reverse();
        let frames = cx.machine().frames().take(MOST_FRAMES).map(|frame| self.frame(cx, frame));
        let frames = json_array(frames);
        let (globals, objects) = (self.globals(cx), self.picture.draw(cx, &mut self.pool));
        let (depth, stack, inputs) =
            (cx.machine().depth(), json_array(values), instruction.inputs());
        let state = format!(r#""stack":{stack},"inputs":{inputs},"depth":{depth},"#)
            + &format!(r#""frames":{frames},"globals":{globals},"objects":{objects}"#);
        Step {
            state,
            events: events.map(|event| event.to_string()).collect(),
            printed: String::new(),
        }
    }

    fn value<'a>(&mut self, cx: &'a Context, value: Value<'a>) -> usize {
        self.picture.value(cx, &mut self.pool, value)
    }

    fn frame<'a>(&mut self, cx: &'a Context, frame: FrameView<'a>) -> usize {
        let listing = self.listings.of(&frame.code.function);
        let row = listing.index_of(frame.offset());
        let function = self.functions.insert_full(Arc::as_ptr(&listing.function), listing).0;
        let this = or_null(steps::receiver(frame).map(|this| self.value(cx, this)));
        // The names with a `%` are the assembler's own.
        let variables = steps::variables(frame).filter(|(name, _)| !name.starts_with('%'));
        let variables = self.variables(cx, variables);
        let place = format!(r#""function":{function},"row":{row}"#);
        self.pool.add(format!(r#"{{{place},"this":{this},"variables":{variables}}}"#))
    }

    /// The top-level `let`, `const` and `class` variables, which no frame holds.
    fn globals(&mut self, cx: &Context) -> usize {
        let (heap, realm) = (cx.heap(), cx.heap().realm());
        let variables = realm.lexical_names(heap).into_iter().filter_map(|name| {
            let value = realm.lexical(name)?.cell.get().present()?;
            Some((super::preview::key_name(heap, name), value))
        });
        let mut variables: Vec<_> = variables.collect();
        variables.sort_by(|left, right| left.0.cmp(&right.0));
        self.variables(cx, variables.into_iter())
    }

    fn variables<'a>(
        &mut self,
        cx: &'a Context,
        variables: impl Iterator<Item = (String, Value<'a>)>,
    ) -> usize {
        let pairs = variables.take(MOST_VARIABLES);
        let pairs =
            pairs.map(|(name, value)| format!("[{},{}]", quote(&name), self.value(cx, value)));
        let pairs = json_array(pairs);
        self.pool.add(pairs)
    }

    fn to_json(&self) -> String {
        let mut sources = IndexMap::<*const Source, &Source>::new();
        let functions = json_array(self.functions.values().map(|listing| {
            let source = &listing.function.source;
            function_json(listing, sources.insert_full(Arc::as_ptr(source), source).0)
        }));
        let sources = json_array(sources.values().map(|source| {
            format!(r#"{{"name":{},"text":{}}}"#, quote(&source.name), quote(&source.text))
        }));
        let steps = json_array(self.steps.iter().map(|Step { state, events, printed }| {
            let events = json_array(events.iter().map(|event| quote(event)));
            format!("\n{{{state},\"events\":{events},\"printed\":{}}}", quote(printed))
        }));
        let (pool, is_cut_short) = (json_array(&self.pool.0), self.is_cut_short);
        format!(r#"{{"isCutShort":{is_cut_short},"sources":{sources},"functions":{functions},"#)
            + &format!(r#""pool":{pool},"steps":{steps}}}"#)
    }
}

fn function_json(listing: &Listing, source: usize) -> String {
    let rows = json_array(listing.rows.iter().map(|row| {
        let (offset, text, start, end) =
            (row.offset, quote(&row.text), row.location.start, row.location.end);
        format!(r#"{{"offset":{offset},"text":{text},"start":{start},"end":{end}}}"#)
    }));
    let labels = json_array(listing.function.labels.iter().map(|label| label.offset));
    let name = quote(&listing.name);
    format!(r#"{{"name":{name},"source":{source},"labels":{labels},"rows":{rows}}}"#)
}
