//! `node:readline` and `node:readline/promises`: lines from a stream, with no editing of its own.

use super::events::{Queue, Subscriptions};
use crate::builtins::binary::bytes_of;
use crate::host::web::interface::*;
use crate::host::{emitter, errors};
use crate::runtime::*;
use std::cell::{Cell, RefCell};

pub static MODULE: Intrinsic = Intrinsic::object(&enumerable([
    intrinsic("Interface", &CONSTRUCTOR),
    method("createInterface", 4, |cx, args| create(cx, args, cx.intrinsic(&PROTOTYPE))),
    intrinsic("promises", &PROMISES),
]));

pub static PROMISES: Intrinsic =
    Intrinsic::object(&enumerable([method("createInterface", 4, |cx, args| {
        create(cx, args, cx.intrinsic(&PROMISE_PROTOTYPE))
    })]));

static CONSTRUCTOR: Intrinsic =
    Intrinsic::constructor("Interface", 4, construct, Some(&PROTOTYPE), &[]);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &CONSTRUCTOR),
    method("question", 3, question),
    method("prompt", 1, |cx, args| Reader::this(cx, args)?.prompt(cx)),
    method("getPrompt", 0, |cx, args| Ok(Reader::this(cx, args)?.0.field(cx, PROMPT))),
    method("setPrompt", 1, |cx, args| {
        Reader::this(cx, args)?.0.set_field(cx, PROMPT, args.get(cx, 0));
        Ok(Local::UNDEFINED)
    }),
    method("pause", 0, |cx, args| Reader::this(cx, args)?.set_paused(cx, true)),
    method("resume", 0, |cx, args| Reader::this(cx, args)?.set_paused(cx, false)),
    method("close", 0, |cx, args| Reader::this(cx, args)?.close(cx)),
    symbol_alias(WellKnown::Dispose, "close"),
    symbol_method(WellKnown::AsyncIterator, 0, lines),
])
.inheriting(&emitter::PROTOTYPE);

static PROMISE_PROTOTYPE: Intrinsic =
    Intrinsic::object(&[method("question", 2, promise_answer)]).inheriting(&PROTOTYPE);

#[derive(Default)]
struct Lines {
    /// The start of a line whose end has yet to come.
    unfinished: RefCell<Vec<u8>>,
    /// Whether the last byte was a carriage return, so that a line feed ends nothing.
    follows_return: Cell<bool>,
    is_paused: Cell<bool>,
    is_closed: Cell<bool>,
}

impl State for Lines {
    const NAME: &'static str = "Interface";

    fn owned_bytes(&self) -> usize {
        self.unfinished.try_borrow().map_or(0, |bytes| bytes.len())
    }
}

const PROMPT: usize = 0;
/// The function that gets the next line, while a question is open.
const ANSWER: usize = 1;
const SUBSCRIPTIONS: usize = 2;

#[derive(Clone, Copy)]
struct Reader(Object);

fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    let prototype = instance_prototype(cx, args, &PROTOTYPE)?;
    create(cx, args, prototype)
}

fn create(cx: &mut Context, args: Args, prototype: Object) -> Result<Local> {
    let first = args.get(cx, 0);
    let (input, output) = match option(cx, first, "input")?.defined() {
        Some(input) => (input, option(cx, first, "output")?),
        None => (first, args.get(cx, 1)),
    };
    let prompt = option(cx, first, "prompt")?.defined().unwrap_or(new_text(cx, "> ")?);
    let subscriptions = Subscriptions(List::new(cx));
    let fields = [prompt, Local::UNDEFINED, subscriptions.0.into()];
    let reader = cx.new_stateful(prototype, Lines::default(), fields);
    put_all(cx, reader, &[("input", input), ("output", output), ("terminal", Local::FALSE)]);
    subscriptions.add(cx, input, new_text(cx, "data")?, on_data, reader)?;
    subscriptions.add(cx, input, new_text(cx, "end")?, on_end, reader)?;
    Reader(reader).tell_input(cx, "resume")?;
    Ok(reader.into())
}

fn on_data(cx: &mut Context, args: Args) -> Result<Local> {
    let (reader, chunk) = (Reader(args.captured(cx, 0).to_object(cx)?), args.get(cx, 0));
    let bytes = match bytes_of(cx, chunk) {
        Some(bytes) => bytes.to_vec(),
        None => to_text(cx, chunk)?.into_bytes(),
    };
    for piece in bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')) {
        cx.scope(|cx| reader.take(cx, piece))?;
    }
    Ok(Local::UNDEFINED)
}

fn on_end(cx: &mut Context, args: Args) -> Result<Local> {
    let reader = Reader(args.captured(cx, 0).to_object(cx)?);
    if !reader.lines(cx).unfinished.borrow().is_empty() {
        reader.take(cx, b"\n")?;
    }
    reader.close(cx)
}

impl Reader {
    fn this(cx: &Context, args: Args) -> Result<Self> {
        args.this_stateful::<Lines>(cx).map(Self)
    }

    fn lines(self, cx: &Context) -> &Lines {
        self.0.state(cx)
    }

    /// Takes bytes in which only the last can end a line.
    fn take(self, cx: &mut Context, piece: &[u8]) -> Result<()> {
        let lines = self.lines(cx);
        if lines.follows_return.replace(piece.ends_with(b"\r")) && piece == b"\n" {
            return Ok(());
        }
        cx.check_string_length(lines.owned_bytes() + piece.len())?;
        lines.unfinished.borrow_mut().extend_from_slice(piece);
        if !matches!(piece.last(), Some(b'\n' | b'\r')) {
            cx.heap().memory.charge(piece.len());
            return Ok(());
        }
        let bytes = lines.unfinished.take();
        let line = new_text(cx, String::from_utf8_lossy(&bytes[..bytes.len() - 1]))?;
        let Some(answer) = self.0.field(cx, ANSWER).defined() else {
            return self.emit(cx, "line", &[line]);
        };
        self.0.set_field(cx, ANSWER, Local::UNDEFINED);
        cx.call(answer, Local::UNDEFINED, &[line]).map(drop)
    }

    fn emit(self, cx: &mut Context, event: &str, arguments: &[Local]) -> Result<()> {
        emitter::emit(cx, self.0, event, arguments).map(drop)
    }

    fn tell_input(self, cx: &mut Context, method: &str) -> Result<()> {
        let input = self.0.get(cx, name!("input"))?;
        let method = input.get_method(cx, method)?;
        method.map_or(Ok(()), |method| cx.call(method, input, &[]).map(drop))
    }

    fn set_paused(self, cx: &mut Context, is_paused: bool) -> Result<Local> {
        if self.lines(cx).is_paused.replace(is_paused) != is_paused {
            let change = if is_paused { "pause" } else { "resume" };
            self.tell_input(cx, change)?;
            self.emit(cx, change, &[])?;
        }
        Ok(self.0.into())
    }

    fn close(self, cx: &mut Context) -> Result<Local> {
        if !self.lines(cx).is_closed.replace(true) {
            self.set_paused(cx, true)?;
            Subscriptions(List::from_stored(self.0.field(cx, SUBSCRIPTIONS))).remove_all(cx)?;
            put_all(cx, self.0, &[("closed", Local::TRUE)]);
            self.emit(cx, "close", &[])?;
        }
        Ok(Local::UNDEFINED)
    }

    fn prompt(self, cx: &mut Context) -> Result<Local> {
        self.show(cx, self.0.field(cx, PROMPT))
    }

    fn show(self, cx: &mut Context, text: Local) -> Result<Local> {
        if self.lines(cx).is_closed.get() {
            let message = "readline was closed";
            return Err(errors::coded(cx, ErrorKind::Error, "ERR_USE_AFTER_CLOSE", message));
        }
        self.set_paused(cx, false)?;
        if let Some(output) = self.0.get(cx, name!("output"))?.as_object() {
            output.local().invoke(cx, name!("write"), &[text])?;
        }
        Ok(Local::UNDEFINED)
    }

    fn ask(self, cx: &mut Context, query: Local, answer: Object) -> Result<Local> {
        self.show(cx, query)?;
        if self.0.field(cx, ANSWER).is_undefined() {
            self.0.set_field(cx, ANSWER, answer);
        }
        Ok(Local::UNDEFINED)
    }
}

fn question(cx: &mut Context, args: Args) -> Result<Local> {
    let last = args.get(cx, args.len().max(2) - 1);
    let answer = errors::require_function(cx, "callback", last)?;
    Reader::this(cx, args)?.ask(cx, args.get(cx, 0), answer)
}

fn promise_answer(cx: &mut Context, args: Args) -> Result<Local> {
    fn fulfill(cx: &mut Context, args: Args) -> Result<Local> {
        Promise::from_stored(args.captured(cx, 0)).fulfill(cx, args.get(cx, 0));
        Ok(Local::UNDEFINED)
    }
    let promise = Promise::attempt(cx, |cx, promise| {
        let answer = cx.new_function(name!(""), 1, fulfill, &[promise.into()]);
        Reader::this(cx, args)?.ask(cx, args.get(cx, 0), answer).map(drop)
    });
    promise.map(Local::from)
}

fn lines(cx: &mut Context, args: Args) -> Result<Local> {
    let (reader, queue) = (Reader::this(cx, args)?, Queue::new(cx));
    queue.listen(cx, reader.0.into(), new_text(cx, "line")?, |cx, args| {
        Queue::of_listener(cx, args)?.push(cx, args.get(cx, 0))
    })?;
    queue.listen(cx, reader.0.into(), new_text(cx, "close")?, |cx, args| {
        Queue::of_listener(cx, args)?.end(cx, None)
    })?;
    if reader.lines(cx).is_closed.get() {
        queue.end(cx, None)?;
    }
    Ok(queue.0.into())
}
