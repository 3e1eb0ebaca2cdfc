//! The constants of one function, among which no string or number is repeated.

use crate::bytecode::{Constant, ConstantIndex, Name};
use foldhash::HashMap;
use std::sync::Arc;

/// Most functions have no more constants than this, and comparing with each is quicker than hashing.
const COMPARED: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    /// Equal strings are one name, and so have one address.
    String(usize),
    Number(u64),
    Unshared,
}

#[derive(Default)]
pub struct Constants {
    list: Vec<Constant>,
    /// Those that come after the compared ones.
    later: Option<HashMap<Key, ConstantIndex>>,
}

fn key_of(constant: &Constant) -> Key {
    match constant {
        Constant::String(name) => Key::String(Arc::as_ptr(name).addr()),
        Constant::Number(number) => Key::Number(number.to_bits()),
        _ => Key::Unshared,
    }
}

impl Constants {
    pub fn add(&mut self, constant: Constant) -> ConstantIndex {
        let index = ConstantIndex(self.list.len() as u32);
        if self.list.len() >= COMPARED {
            self.later.get_or_insert_default().insert(key_of(&constant), index);
        }
        self.list.push(constant);
        index
    }

    pub fn string(&mut self, name: &Name) -> ConstantIndex {
        let known = self.find(Key::String(Arc::as_ptr(name).addr()));
        known.unwrap_or_else(|| self.add(Constant::String(name.clone())))
    }

    pub fn number(&mut self, number: f64) -> ConstantIndex {
        let known = self.find(Key::Number(number.to_bits()));
        known.unwrap_or_else(|| self.add(Constant::Number(number)))
    }

    #[inline]
    fn find(&self, key: Key) -> Option<ConstantIndex> {
        match self.list.iter().take(COMPARED).position(|constant| key_of(constant) == key) {
            Some(index) => Some(ConstantIndex(index as u32)),
            None => self.later.as_ref()?.get(&key).copied(),
        }
    }

    /// Leaves this empty, with its buffer, for another function.
    pub fn take(&mut self) -> Box<[Constant]> {
        self.later = None;
        self.list.drain(..).collect()
    }
}
