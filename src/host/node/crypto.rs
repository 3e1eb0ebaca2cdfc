//! The random numbers and the hashes of `node:crypto`: <https://nodejs.org/api/crypto.html>

use super::buffer::{self, Encoding, require_size};
use crate::builtins::binary::bytes_of;
use crate::host::web::crypto::{self, fill_randomly};
use crate::host::web::interface::{enumerable, illegal_constructor};
use crate::host::{errors, timers};
use crate::runtime::*;
use sha2::digest::DynDigest;
use std::cell::RefCell;

pub static MODULE: Intrinsic = Intrinsic::object(&enumerable([
    method("createHash", 2, create_hash),
    method("getRandomValues", 1, crypto::get_random_values),
    method("randomBytes", 2, random_bytes),
    method("randomFillSync", 3, random_fill),
    method("randomUUID", 1, crypto::random_uuid),
    intrinsic("webcrypto", &crypto::CRYPTO),
]));

static HASH: Intrinsic =
    Intrinsic::constructor("Hash", 2, illegal_constructor, Some(&HASH_PROTOTYPE), &[]);

static HASH_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &HASH),
    method("update", 2, update),
    method("digest", 1, digest),
]);

/// Long inputs go in pieces of this size, so that a time limit can stop them.
const CHUNK_SIZE: usize = 64 << 10;
const MAX_RANDOM_SIZE: usize = i32::MAX as usize;

/// Empty once the digest has been taken.
struct Hash(RefCell<Option<Box<dyn DynDigest>>>);

impl State for Hash {
    const NAME: &'static str = "Hash";

    fn owned_bytes(&self) -> usize {
        self.0.borrow().as_deref().map_or(0, size_of_val)
    }
}

fn new_random(cx: &mut Context, size: usize) -> Result<Vec<u8>> {
    cx.reserve(size)?;
    let mut bytes = vec![0; size];
    for chunk in bytes.chunks_mut(CHUNK_SIZE) {
        fill_randomly(cx, chunk)?;
        cx.work(chunk.len() / 16)?;
    }
    Ok(bytes)
}

fn random_bytes(cx: &mut Context, args: Args) -> Result<Local> {
    let size = require_size(cx, "size", args.get(cx, 0), MAX_RANDOM_SIZE)?;
    let bytes = new_random(cx, size)?;
    let buffer = buffer::adopt(cx, bytes)?;
    let Some(callback) = args.get(cx, 1).defined() else { return Ok(buffer) };
    let callback = errors::require_function(cx, "callback", callback)?;
    timers::start(cx, timers::Kind::Immediate, 0.0, callback, &[Local::NULL, buffer]);
    Ok(Local::UNDEFINED)
}

/// The offset and the size are in bytes.
fn random_fill(cx: &mut Context, args: Args) -> Result<Local> {
    let target = args.get(cx, 0);
    let Some(total) = bytes_of(cx, target).map(|bytes| bytes.len()) else {
        let expected = "an instance of ArrayBuffer or ArrayBufferView";
        return Err(errors::invalid_type(cx, "buf", expected, target));
    };
    let offset = require_size(cx, "offset", args.get(cx, 1).defined().unwrap_or(0.into()), total)?;
    let rest = total - offset;
    let size = require_size(cx, "size", args.get(cx, 2).defined().unwrap_or(rest.into()), rest)?;
    let random = new_random(cx, size)?;
    if let Some(bytes) = bytes_of(cx, target) {
        bytes.slice(offset..offset + size).copy_from_slice(&random);
    }
    Ok(target)
}

fn create_hash(cx: &mut Context, args: Args) -> Result<Local> {
    let name = errors::require_string(cx, "algorithm", args.get(cx, 0))?;
    let hasher: Box<dyn DynDigest> = match name.to_ascii_lowercase().replace('-', "").as_str() {
        "md5" => Box::<md5::Md5>::default(),
        "sha1" => Box::<sha1::Sha1>::default(),
        "sha224" => Box::<sha2::Sha224>::default(),
        "sha256" => Box::<sha2::Sha256>::default(),
        "sha384" => Box::<sha2::Sha384>::default(),
        "sha512" => Box::<sha2::Sha512>::default(),
        _ => return Err(cx.error(ErrorKind::Error, "Digest method not supported")),
    };
    let hash = Hash(Some(hasher).into());
    Ok(cx.new_stateful(cx.intrinsic(&HASH_PROTOTYPE), hash, []).into())
}

#[cold]
fn already_finished(cx: &Context) -> Throw {
    errors::coded(cx, ErrorKind::Error, "ERR_CRYPTO_HASH_FINALIZED", "Digest already called")
}

fn update(cx: &mut Context, args: Args) -> Result<Local> {
    let hash = args.this_stateful::<Hash>(cx)?;
    let encoding = Encoding::of(cx, args.get(cx, 1))?;
    let bytes = buffer::data_to_bytes(cx, args.get(cx, 0), encoding)?;
    let mut hasher = hash.state::<Hash>(cx).0.borrow_mut();
    let hasher = hasher.as_mut().ok_or_else(|| already_finished(cx))?;
    for chunk in bytes.chunks(CHUNK_SIZE) {
        hasher.update(chunk);
        cx.work(chunk.len() / 16)?;
    }
    Ok(hash.into())
}

fn digest(cx: &mut Context, args: Args) -> Result<Local> {
    let hasher = args.this_stateful::<Hash>(cx)?.state::<Hash>(cx).0.take();
    let bytes = hasher.ok_or_else(|| already_finished(cx))?.finalize();
    match args.get(cx, 0).as_string().and_then(|name| Encoding::named(&name.to_utf8(cx))) {
        Some(encoding) => encoding.to_string(cx, &bytes),
        None => buffer::adopt(cx, bytes.into_vec()),
    }
}
