//! `JSON.parse` with a reviver, which is also shown the source text of each primitive.

use super::parse::parse_recording;
use super::stringify::enumerable_names;
use crate::heap::{PropertyKey, Value};
use crate::runtime::*;
use std::ops::Range;

/// A value as it was parsed: <https://tc39.es/ecma262/#sec-json-parse-record>
struct Record {
    value: Local,
    /// For a primitive, its place in the source. For a container, its members' in `Records`.
    extent: Range<usize>,
}

#[derive(Default)]
pub(super) struct Records {
    /// Those whose containers are still open. In the end only the whole document is left.
    pending: Vec<Record>,
    /// Each container's members lie together, in order of their keys' bits.
    members: Vec<(Key, Record)>,
}

impl Records {
    pub(super) fn add_primitive(&mut self, value: Local, source: Range<usize>) {
        self.pending.push(Record { value, extent: source });
    }

    /// Takes the last `count` records as members. An array has no `keys`.
    pub(super) fn add_container<'a>(
        &mut self,
        cx: &'a Context,
        container: Value<'a>,
        count: usize,
        keys: &[PropertyKey<'a>],
    ) {
        let first = self.members.len();
        let key = |index: u32| cx.root(keys.get(index as usize).copied().unwrap_or(index.into()));
        let members = self.pending.drain(self.pending.len() - count..);
        self.members.extend(members.zip(0..).map(|(record, index)| (key(index), record)));
        self.members[first..].sort_by_key(|(key, _)| key.inside(cx).bits());
        self.pending.push(Record { value: cx.root(container), extent: first..first + count });
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&*self.pending) + size_of_val(&*self.members)
    }

    /// Of members with one key, the last is the one that counts.
    fn member(&self, cx: &Context, container: &Record, key: Key) -> Option<&Record> {
        let (members, wanted) = (&self.members[container.extent.clone()], key.inside(cx).bits());
        let end = members.partition_point(|(key, _)| key.inside(cx).bits() <= wanted);
        members[..end].last().filter(|(found, _)| found.is(cx, key)).map(|(_, record)| record)
    }
}

pub(super) fn parse_and_revive(
    cx: &mut Context,
    source: JsString,
    function: Object,
) -> Result<Local> {
    let mut records = Records::default();
    let value = parse_recording(cx, source.text(cx), Some(&mut records))?;
    let (holder, key) = (cx.new_object(), name!("").to_key(cx));
    holder.put(cx, key, value, Attributes::PLAIN);
    Reviver { function, source, records: &records }.revive(cx, holder, key, records.pending.last())
}

struct Reviver<'a> {
    function: Object,
    source: JsString,
    records: &'a Records,
}

impl Reviver<'_> {
    /// <https://tc39.es/ecma262/#sec-internalizejsonproperty>
    fn revive(
        &self,
        cx: &mut Context,
        holder: Object,
        key: Key,
        record: Option<&Record>,
    ) -> Result<Local> {
        cx.check_stack()?;
        let value = holder.get(cx, key)?;
        // What an earlier call put in the value's place has no source.
        let record = record.filter(|record| record.value.same_value(cx, value));
        let context = cx.new_object();
        match (value.as_object(), record) {
            (Some(array), _) if array.is_array(cx)? => {
                let length = array.length_of_array_like(cx)?;
                cx.for_each_index(0..length, |cx, index| {
                    self.revive_member(cx, array, index.to_key(cx), record)
                })?;
            }
            (Some(object), _) => {
                for key in enumerable_names(cx, object)? {
                    cx.scope(|cx| self.revive_member(cx, object, key, record))?;
                }
            }
            (None, Some(record)) => {
                let source = self.source.substring(cx, record.extent.clone());
                context.put(cx, name!("source"), source, Attributes::PLAIN);
            }
            (None, None) => {}
        }
        cx.call(self.function, holder, &[key.to_value(cx), value, context.into()])
    }

    fn revive_member(
        &self,
        cx: &mut Context,
        container: Object,
        key: Key,
        record: Option<&Record>,
    ) -> Result<()> {
        let record = record.and_then(|record| self.records.member(cx, record, key));
        // Neither of these throws if it is refused.
        match self.revive(cx, container, key, record)?.defined() {
            Some(value) => {
                container.try_define(cx, key, Descriptor::data(value, Attributes::PLAIN))
            }
            None => container.try_delete(cx, key),
        }
        .map(drop)
    }
}
