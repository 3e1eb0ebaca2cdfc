//! `joke:hashing`: the hashes, HMACs and random bytes beneath `node:crypto` and `crypto.subtle`.

use super::node::buffer::{self, Encoding};
use super::reactor::perform_holding;
use super::web::crypto::fill_randomly;
use super::web::interface::to_text;
use crate::base::time::Instant;
use crate::builtins::binary::bytes_of;
use crate::runtime::*;
use hmac::SimpleHmac;
use sha2::digest::{FixedOutput, KeyInit, Update};
use std::cell::RefCell;
use std::sync::atomic::Ordering;

pub static BINDING: Intrinsic = Intrinsic::object(&[
    method("create", 2, |cx, args| {
        let key = args.get(cx, 1).defined().map(|key| copy_bytes(cx, key));
        let hasher = new_hasher(&to_text(cx, args.get(cx, 0))?, key.as_deref());
        Ok(hasher.map_or(Local::UNDEFINED, |hasher| wrap(cx, hasher)))
    }),
    method("copy", 1, |cx, args| {
        let copy = state(cx, args)?.0.borrow().duplicate();
        Ok(wrap(cx, copy))
    }),
    method("update", 2, update),
    method("digest", 1, |cx, args| {
        let digest = state(cx, args)?.0.borrow().duplicate().finish();
        buffer::adopt(cx, digest)
    }),
    method("pbkdf2", 6, derive_key),
    method("fillRandomly", 1, |cx, args| {
        let length = bytes_of(cx, args.get(cx, 0)).map_or(0, |bytes| bytes.len());
        for start in (0..length).step_by(CHUNK_SIZE) {
            let mut random = vec![0; CHUNK_SIZE.min(length - start)];
            fill_randomly(cx, &mut random)?;
            cx.work(random.len() / 16)?;
            let room = bytes_of(cx, args.get(cx, 0));
            let room = room.and_then(|all| all.try_slice(start..start + random.len()));
            room.inspect(|room| room.copy_from_slice(&random));
        }
        Ok(Local::UNDEFINED)
    }),
    method("equalInConstantTime", 2, |cx, args| {
        let [left, right] = [0, 1].map(|index| copy_bytes(cx, args.get(cx, index)));
        Ok(bool::from(subtle::ConstantTimeEq::ct_eq(&left[..], &right[..])).into())
    }),
    intrinsic("webcrypto", &super::web::crypto::CRYPTO),
]);

/// Long inputs go in pieces of this size, so that a time limit can stop them.
const CHUNK_SIZE: usize = 64 << 10;
const ROUNDS_BETWEEN_CHECKS: u32 = 1 << 10;

/// A hash, with or without a key.
trait Hasher: Send {
    fn absorb(&mut self, bytes: &[u8]);
    fn finish(self: Box<Self>) -> Vec<u8>;
    fn duplicate(&self) -> Box<dyn Hasher>;
}

impl<T: Update + FixedOutput + Clone + Send + 'static> Hasher for T {
    fn absorb(&mut self, bytes: &[u8]) {
        self.update(bytes);
    }

    fn finish(self: Box<Self>) -> Vec<u8> {
        self.finalize_fixed().to_vec()
    }

    fn duplicate(&self) -> Box<dyn Hasher> {
        Box::new(self.clone())
    }
}

fn new_hasher(name: &str, key: Option<&[u8]>) -> Option<Box<dyn Hasher>> {
    macro_rules! either {
        ($digest:ty) => {
            match key {
                Some(key) => Box::new(SimpleHmac::<$digest>::new_from_slice(key).ok()?),
                None => Box::<$digest>::default(),
            }
        };
    }
    let name = name.to_ascii_lowercase().replace(['-', '/'], "");
    Some(match name.strip_prefix("rsa").unwrap_or(&name) {
        "md5" => either!(md5::Md5),
        "sha1" => either!(sha1::Sha1),
        "sha224" => either!(sha2::Sha224),
        "sha256" => either!(sha2::Sha256),
        "sha384" => either!(sha2::Sha384),
        "sha512" => either!(sha2::Sha512),
        "sha512224" => either!(sha2::Sha512_224),
        "sha512256" => either!(sha2::Sha512_256),
        _ => return None,
    })
}

struct Hash(RefCell<Box<dyn Hasher>>);

impl State for Hash {
    const NAME: &'static str = "Hash";

    fn owned_bytes(&self) -> usize {
        size_of_val(&**self.0.borrow())
    }
}

fn wrap(cx: &Context, hasher: Box<dyn Hasher>) -> Local {
    cx.new_stateful(None, Hash(hasher.into()), []).into()
}

fn state(cx: &Context, args: Args) -> Result<&Hash> {
    let hash = args.get(cx, 0).as_stateful::<Hash>(cx);
    Ok(hash.ok_or_else(|| cx.type_error("Illegal invocation"))?.state(cx))
}

fn copy_bytes(cx: &Context, value: Local) -> Vec<u8> {
    bytes_of(cx, value).map(|bytes| bytes.to_vec()).unwrap_or_default()
}

/// `(hash, data)`: a string counts as UTF-8.
fn update(cx: &mut Context, args: Args) -> Result<Local> {
    let bytes = buffer::data_to_bytes(cx, args.get(cx, 1), Encoding::Utf8)?;
    for chunk in bytes.chunks(CHUNK_SIZE) {
        state(cx, args)?.0.borrow_mut().absorb(chunk);
        cx.work(chunk.len() / 16)?;
    }
    Ok(Local::UNDEFINED)
}

/// `(callback, digest, password, salt, iterations, length)`. The loop is our own so that a limit can
/// stop it: <https://www.rfc-editor.org/rfc/rfc8018#section-5.2>
fn derive_key(cx: &mut Context, args: Args) -> Result<Local> {
    let [password, salt] = [2, 3].map(|index| copy_bytes(cx, args.get(cx, index)));
    let keyed = new_hasher(&to_text(cx, args.get(cx, 1))?, Some(&password));
    let keyed = keyed.ok_or_else(|| cx.type_error("Invalid digest"))?;
    let (rounds, length) =
        (args.get(cx, 4).to_uint32(cx)?, args.get(cx, 5).to_uint32(cx)? as usize);
    cx.reserve(length)?;
    cx.work((rounds as usize).saturating_mul(length))?;
    let (deadline, interrupt) = (cx.deadline(), cx.interrupt().clone());
    let must_stop = move || {
        interrupt.load(Ordering::Relaxed) || deadline.is_some_and(|time| time <= Instant::now())
    };
    perform_holding(cx, args, length, move || {
        let (mut key, mut index) = (Vec::new(), 0u32);
        while key.len() < length {
            index += 1;
            let mut link = [&salt[..], &index.to_be_bytes()].concat();
            let mut block = Vec::new();
            for round in 0..rounds.max(1) {
                if round % ROUNDS_BETWEEN_CHECKS == 0 && must_stop() {
                    return Err(String::from("The derivation was stopped"));
                }
                let mut hasher = keyed.duplicate();
                hasher.absorb(&link);
                link = hasher.finish();
                block.resize(link.len(), 0);
                block.iter_mut().zip(&link).for_each(|(sum, byte)| *sum ^= byte);
            }
            key.extend(block);
        }
        key.truncate(length);
        Ok(key.into_boxed_slice())
    })
}
