//! `process.stdin`. A thread does the blocking reads, so that timers fire while a script waits.

use super::stdout::terminal_flag;
use crate::host::node::buffer;
use crate::host::{emitter, errors, output};
use crate::runtime::*;
use std::cell::{Cell, RefCell};
use std::io::{self, IsTerminal, Read};
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::Instant;

const CHUNK_SIZE: usize = 64 << 10;

pub static STDIN: Intrinsic = Intrinsic::object(&[
    constant("fd", 0.0).enumerable(),
    computed("isTTY", |_, _| terminal_flag(io::stdin().is_terminal())).enumerable(),
    getter("readable", |cx, _| Ok((!cx.extension::<Input>().has_ended.get()).into())),
    method("setEncoding", 1, set_encoding),
    method("on", 2, add_listener),
    alias("addListener", "on"),
    method("resume", 0, |cx, args| set_flowing(cx, true).map(|()| args.this(cx))),
    method("pause", 0, |cx, args| set_flowing(cx, false).map(|()| args.this(cx))),
    method("isPaused", 0, |cx, _| Ok((!cx.extension::<Input>().is_flowing.get()).into())),
    method("destroy", 0, destroy),
    method("read", 0, read),
    method("pipe", 1, pipe),
    symbol_method(WellKnown::AsyncIterator, 0, |cx, _| Ok(cx.intrinsic(&ITERATOR).into())),
]);

static ITERATOR: Intrinsic = Intrinsic::object(&[
    method("next", 0, next),
    symbol_method(WellKnown::AsyncIterator, 0, |cx, args| Ok(args.this(cx))),
]);

#[derive(Default)]
struct Input {
    /// Disconnected at the end of the input.
    chunks: RefCell<Option<Receiver<Vec<u8>>>>,
    /// Present after `setEncoding`. It holds a character that two chunks share.
    decoder: RefCell<Option<encoding_rs::Decoder>>,
    /// What a `readable` event has announced, until `read` takes it.
    unread: RefCell<Vec<u8>>,
    is_flowing: Cell<bool>,
    has_task: Cell<bool>,
    has_ended: Cell<bool>,
}

impl Input {
    fn receive(&self) -> std::result::Result<Vec<u8>, TryRecvError> {
        match self.has_ended.get() {
            true => Err(TryRecvError::Disconnected),
            false => self.chunks.borrow_mut().get_or_insert_with(start_reader).try_recv(),
        }
    }

    /// A string after `setEncoding`, and otherwise the bytes.
    fn to_value(&self, cx: &mut Context, bytes: &[u8], is_last: bool) -> Result<Local> {
        let mut text = String::new();
        match self.decoder.borrow_mut().as_mut() {
            Some(decoder) => {
                text.reserve(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
                let _ = decoder.decode_to_string(bytes, &mut text, is_last);
            }
            None => return buffer::adopt(cx, bytes.to_vec()),
        }
        Ok(cx.new_string(text)?.into())
    }
}

fn start_reader() -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::sync_channel(1);
    let event_loop = std::thread::current();
    // If no thread can be started, the sender is dropped and the input reads as empty.
    let _ = std::thread::Builder::new().spawn(move || {
        let mut chunk = vec![0; CHUNK_SIZE];
        while let Ok(count @ 1..) = output::patiently(|| io::stdin().read(&mut chunk))
            && sender.send(chunk[..count].to_vec()).is_ok()
        {
            event_loop.unpark();
        }
        drop(sender);
        event_loop.unpark();
    });
    receiver
}

fn set_flowing(cx: &Context, is_flowing: bool) -> Result<()> {
    let input = cx.extension::<Input>();
    input.is_flowing.set(is_flowing);
    if is_flowing && !input.has_task.replace(true) {
        cx.add_pending_task(move |cx| {
            input.has_task.set(false);
            if input.is_flowing.get() && !input.has_ended.get() {
                input.has_task.set(true);
                return deliver(cx, &input).or_else(|thrown| {
                    super::handle_uncaught(cx, thrown)?;
                    Ok(Progress::Waiting(Some(Instant::now())))
                });
            }
            Ok(Progress::Done)
        });
    }
    output::try_flush(cx)
}

/// Emits the next chunk or the end, if either has come.
fn deliver(cx: &mut Context, input: &Input) -> Result<Progress> {
    match input.receive() {
        Ok(bytes) => emit_chunk(cx, input, &bytes, false)?,
        Err(TryRecvError::Empty) => return Ok(Progress::Waiting(None)),
        Err(TryRecvError::Disconnected) => {
            emit_chunk(cx, input, &[], true)?;
            end(cx, input)?;
        }
    }
    Ok(Progress::Waiting(Some(Instant::now())))
}

fn emit_chunk(cx: &mut Context, input: &Input, bytes: &[u8], is_last: bool) -> Result<()> {
    let stdin = cx.intrinsic(&STDIN);
    let readable = cx.static_string(name!("readable")).into();
    if stdin.local().invoke(cx, name!("listenerCount"), &[readable])?.to_boolean(cx) {
        input.unread.borrow_mut().extend_from_slice(bytes);
        return emitter::emit(cx, stdin, "readable", &[]).map(drop);
    }
    let chunk = input.to_value(cx, bytes, is_last)?;
    if chunk.get(cx, name!("length"))?.to_boolean(cx) {
        emitter::emit(cx, stdin, "data", &[chunk])?;
    }
    Ok(())
}

fn end(cx: &mut Context, input: &Input) -> Result<()> {
    if !input.has_ended.replace(true) {
        input.decoder.take();
        let stdin = cx.intrinsic(&STDIN);
        emitter::emit(cx, stdin, "end", &[])?;
        emitter::emit(cx, stdin, "close", &[])?;
    }
    Ok(())
}

fn add_listener(cx: &mut Context, args: Args) -> Result<Local> {
    let add = emitter::prototype(cx)?.get(cx, name!("on"))?;
    let stream = cx.call(add, args.this(cx), &args.rest(cx, 0))?;
    let event = args.get(cx, 0).to_property_key(cx)?;
    if event.is(cx, name!("data")) || event.is(cx, name!("readable")) {
        set_flowing(cx, true)?;
    }
    Ok(stream)
}

fn set_encoding(cx: &mut Context, args: Args) -> Result<Local> {
    let label = match args.get(cx, 0).defined() {
        Some(label) => label.to_string(cx)?.to_utf8(cx),
        None => "utf8".into(),
    };
    let known = encoding_rs::Encoding::for_label(label.replace("utf16", "utf-16").as_bytes());
    let Some(encoding) = known else {
        let message = format!("Unknown encoding: {label}");
        return Err(errors::coded(cx, ErrorKind::TypeError, "ERR_UNKNOWN_ENCODING", message));
    };
    cx.extension::<Input>().decoder.replace(Some(encoding.new_decoder_without_bom_handling()));
    Ok(args.this(cx))
}

fn destroy(cx: &mut Context, args: Args) -> Result<Local> {
    cx.extension::<Input>().has_ended.set(true);
    Ok(args.this(cx))
}

fn read(cx: &mut Context, _: Args) -> Result<Local> {
    let input = cx.extension::<Input>();
    let bytes = input.unread.take();
    if bytes.is_empty() { Ok(Local::NULL) } else { input.to_value(cx, &bytes, false) }
}

fn pipe(cx: &mut Context, args: Args) -> Result<Local> {
    let forward: NativeFn =
        |cx, args| args.captured(cx, 0).invoke(cx, name!("write"), &[args.get(cx, 0)]);
    let finish: NativeFn = |cx, args| args.captured(cx, 0).invoke(cx, name!("end"), &[]);
    let destination = args.get(cx, 0);
    for (event, listener) in [(name!("data"), forward), (name!("end"), finish)] {
        let listener = cx.new_function(name!(""), 1, listener, &[destination]);
        args.this(cx).invoke(
            cx,
            name!("on"),
            &[cx.static_string(event).into(), listener.into()],
        )?;
    }
    Ok(destination)
}

/// The next chunk, for `for await`.
fn next(cx: &mut Context, _: Args) -> Result<Local> {
    let (input, promise) = (cx.extension::<Input>(), Promise::new(cx));
    let root = cx.persist(promise);
    cx.add_pending_task(move |cx| {
        let chunk = match input.receive() {
            Ok(bytes) => Some(input.to_value(cx, &bytes, false)?),
            Err(TryRecvError::Empty) => return Ok(Progress::Waiting(None)),
            Err(TryRecvError::Disconnected) => end(cx, &input).map(|()| None)?,
        };
        let result = cx.new_iterator_result(chunk.unwrap_or(Local::UNDEFINED), chunk.is_none());
        Promise::from_stored(cx.persisted(&root)).fulfill(cx, result);
        Ok(Progress::Done)
    });
    Ok(promise.into())
}
