//! `joke:compression`: the codecs beneath `node:zlib`, which work a bounded step at a time.

mod brotli;
mod flate;

use super::errors::put_text;
use super::node::buffer::{self, Encoding};
use super::reactor::{Reply, lock, perform_holding};
use crate::builtins::binary::bytes_of;
use crate::runtime::*;
use std::sync::{Arc, Mutex};

pub static BINDING: Intrinsic = Intrinsic::object(&[
    method("createFlate", 6, flate::create),
    method("createBrotli", 3, brotli::create),
    method("feed", 2, |cx, args| {
        let bytes = copy_bytes(cx, args.get(cx, 1));
        cx.reserve(bytes.len())?;
        with_job(cx, args, |job| (job.input, job.position) = (bytes, 0))
    }),
    method("advance", 3, advance),
    method("reset", 1, |cx, args| with_job(cx, args, |job| job.codec.reset())),
    method("setLevel", 2, |cx, args| {
        let level = integer(cx, args, 1);
        with_job(cx, args, |job| job.codec.set_level(level))
    }),
    method("close", 1, |cx, args| {
        *lock(&handle(cx, args.get(cx, 0))?.job) = None;
        Ok(Local::UNDEFINED)
    }),
    method("crc32", 2, |cx, args| {
        let start = args.get(cx, 1).to_uint32(cx)?;
        let bytes = buffer::data_to_bytes(cx, args.get(cx, 0), Encoding::Utf8)?;
        cx.work(bytes.len() / 64)?;
        Ok(zlib_rs::crc32::crc32(start, &bytes).into())
    }),
]);

/// The most that one step takes or gives, so that limits are checked and memory stays flat.
const STEP_SIZE: usize = 128 << 10;

/// What one call of a codec did.
struct Progress {
    consumed: usize,
    produced: usize,
    is_ended: bool,
}

/// Bad data.
struct Fault {
    message: String,
    errno: i32,
    code: String,
}

impl Fault {
    fn new(message: &str, errno: i32, code: &str) -> Self {
        Self { message: message.into(), errno, code: code.into() }
    }

    fn truncated() -> Self {
        Self::new("unexpected end of file", -5, "Z_BUF_ERROR")
    }
}

impl Reply for Fault {
    fn into_value(self, cx: &mut Context) -> Result<Local> {
        let error = cx.new_error(ErrorKind::Error, self.message);
        error.put(cx, name!("errno"), self.errno, Attributes::PLAIN);
        put_text(cx, error, "code", &self.code).map(|()| error.into())
    }
}

type Attempt<T> = std::result::Result<T, Fault>;

trait Codec: Send {
    /// Carries on until the input is used up or the output is full. A `flush` of zero is none.
    fn run(&mut self, input: &[u8], output: &mut [u8], flush: i32) -> Attempt<Progress>;

    fn reset(&mut self);

    fn set_level(&mut self, _level: i32) {}
}

struct Job {
    codec: Box<dyn Codec>,
    input: Vec<u8>,
    position: usize,
}

/// Empty once it has been closed.
#[derive(Clone)]
struct Handle {
    job: Arc<Mutex<Option<Job>>>,
    /// About what the codec takes.
    bytes: usize,
}

impl State for Handle {
    const NAME: &'static str = "Codec";

    fn owned_bytes(&self) -> usize {
        self.job
            .try_lock()
            .map_or(self.bytes, |job| job.as_ref().map_or(0, |job| self.bytes + job.input.len()))
    }
}

fn new_handle(cx: &mut Context, codec: impl Codec + 'static, bytes: usize) -> Result<Local> {
    cx.reserve(bytes)?;
    let job = Job { codec: Box::new(codec), input: Vec::new(), position: 0 };
    let handle = Handle { job: Arc::new(Some(job).into()), bytes };
    Ok(cx.new_stateful(None, handle, []).into())
}

fn handle(cx: &Context, value: Local) -> Result<Handle> {
    let object = value.as_stateful::<Handle>(cx).ok_or_else(|| cx.type_error("Not a codec"))?;
    Ok(object.state::<Handle>(cx).clone())
}

fn with_job(cx: &Context, args: Args, change: impl FnOnce(&mut Job)) -> Result<Local> {
    lock(&handle(cx, args.get(cx, 0))?.job).as_mut().map(change);
    Ok(Local::UNDEFINED)
}

fn integer(cx: &Context, args: Args, index: usize) -> i32 {
    args.get(cx, index).as_number().unwrap_or_default() as i32
}

fn copy_bytes(cx: &Context, value: Local) -> Vec<u8> {
    bytes_of(cx, value).map(|bytes| bytes.to_vec()).unwrap_or_default()
}

/// `(callback, codec, flush)`: gives `[output, consumed, isEnded, isDone]`, where the last says that
/// nothing more will come of the input that was fed.
fn advance(cx: &mut Context, args: Args) -> Result<Local> {
    let (handle, flush) = (handle(cx, args.get(cx, 1))?, integer(cx, args, 2));
    cx.work(STEP_SIZE / 64)?;
    perform_holding(cx, args, STEP_SIZE, move || -> Attempt<_> {
        let mut job = lock(&handle.job);
        let Some(job) = job.as_mut() else { return Ok((Box::default(), 0, true, true)) };
        let rest = &job.input[job.position..];
        let piece = &rest[..rest.len().min(STEP_SIZE)];
        let mut output = vec![0; STEP_SIZE];
        let flush = if piece.len() == rest.len() { flush } else { 0 };
        let Progress { consumed, produced, is_ended } = job.codec.run(piece, &mut output, flush)?;
        let is_done = is_ended || (consumed == rest.len() && produced < STEP_SIZE);
        job.position += consumed;
        if is_done {
            (job.input, job.position) = (Vec::new(), 0);
        }
        output.truncate(produced);
        Ok((output.into_boxed_slice(), consumed, is_ended, is_done))
    })
}
