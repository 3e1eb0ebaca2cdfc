//! Numbers that tell objects apart. They are never reused, and keep nothing alive.

use crate::builtins::collections::weak;
use crate::heap::{ObjectRef, Persistent, Value, WeakTable};
use crate::runtime::{Context, Result};

pub struct Numbering {
    /// A `WeakMap` from object to number.
    numbers: Persistent,
    count: u32,
}

impl Numbering {
    pub fn new(cx: &mut Context) -> Result<Self> {
        let numbers = cx.construct(cx.intrinsic(&weak::MAP_CONSTRUCTOR), &[])?;
        Ok(Self { numbers: cx.persist(numbers), count: 0 })
    }

    pub fn of<'a>(&mut self, cx: &'a Context, object: ObjectRef<'a>) -> u32 {
        let map = cx.heap().persisted(&self.numbers).and_then(Value::as_object);
        let table = map.and_then(ObjectRef::payload::<WeakTable<'a>>).expect("it is a weak map");
        if let Some(number) = table.get(object.into()).and_then(Value::as_number) {
            return number as u32;
        }
        self.count += 1;
        table.insert(cx.heap(), object.into(), self.count.into());
        self.count
    }
}
