//! `Iterator.zip` and `Iterator.zipKeyed`: <https://tc39.es/proposal-joint-iteration/>

use super::helper::{Advance, Helper};
use super::{choose, open_flattenable};
use crate::runtime::*;

/// The helper's operands: a list with a stand-in for each source that has ended, and for
/// `zipKeyed` a list of the keys.
const PADDING: usize = 0;
const KEYS: usize = 1;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Shortest,
    Longest,
    Strict,
}

struct Options {
    mode: Mode,
    padding: Option<Object>,
}

impl Options {
    fn read(cx: &mut Context, given: Local) -> Result<Self> {
        use Mode::{Longest, Shortest, Strict};
        let Some(given) = given.defined() else {
            return Ok(Self { mode: Shortest, padding: None });
        };
        let mode = given.require_object(cx, "The options")?.get(cx, name!("mode"))?;
        let mode =
            choose(cx, mode, &[("shortest", Shortest), ("longest", Longest), ("strict", Strict)])?;
        let padding =
            if mode == Longest { given.get(cx, name!("padding"))?.defined() } else { None };
        let padding =
            padding.map(|padding| padding.require_object(cx, "The padding")).transpose()?;
        Ok(Self { mode, padding })
    }

    fn new_helper(&self, cx: &Context, padding: List, keys: Local) -> Helper {
        let advance: Advance = match self.mode {
            Mode::Shortest => |cx, helper| next_row(cx, helper, Mode::Shortest),
            Mode::Longest => |cx, helper| next_row(cx, helper, Mode::Longest),
            Mode::Strict => |cx, helper| next_row(cx, helper, Mode::Strict),
        };
        Helper::new(cx, advance, 0, [padding.into(), keys])
    }
}

pub(super) fn zip(cx: &mut Context, args: Args) -> Result<Local> {
    let iterables = args.get(cx, 0).require_object(cx, "The argument of Iterator.zip")?;
    let (options, padding) = (Options::read(cx, args.get(cx, 1))?, List::new(cx));
    let helper = options.new_helper(cx, padding, Local::UNDEFINED);
    let inputs = IteratorRecord::open(cx, iterables.into())?;
    closing_on_error(cx, helper, |cx| {
        // Guarded here too, since the sources close before `inputs` does.
        inputs.for_each(cx, |cx, input| {
            closing_on_error(cx, helper, |cx| add_source(cx, helper, input, "Iterator.zip"))
        })?;
        let Some(given) = options.padding else { return Ok(()) };
        let values = IteratorRecord::open(cx, given.into())?;
        let ended = cx.find_map(0..helper.source_count(cx), |cx, _| match values.step(cx)? {
            Some(value) => padding.push(cx, value).map(|()| None),
            None => Ok(Some(())),
        })?;
        if ended.is_some() { Ok(()) } else { values.iterator.close_iterator(cx) }
    })?;
    Ok(helper.into())
}

pub(super) fn zip_keyed(cx: &mut Context, args: Args) -> Result<Local> {
    let iterables = args.get(cx, 0).require_object(cx, "The argument of Iterator.zipKeyed")?;
    let (options, padding) = (Options::read(cx, args.get(cx, 1))?, List::new(cx));
    let keys = List::new(cx);
    let helper = options.new_helper(cx, padding, keys.into());
    closing_on_error(cx, helper, |cx| {
        for key in iterables.own_keys(cx)? {
            cx.scope(|cx| {
                if iterables.has_enumerable_property(cx, key)?
                    && let Some(input) = iterables.get(cx, key)?.defined()
                {
                    keys.push(cx, key.to_value(cx))?;
                    add_source(cx, helper, input, "Iterator.zipKeyed")?;
                }
                Ok(())
            })?;
        }
        let Some(given) = options.padding else { return Ok(()) };
        cx.for_each_index(0..keys.len(cx) as u64, |cx, index| {
            let key = keys.get(cx, index as usize).to_property_key(cx)?;
            let value = given.get(cx, key)?;
            padding.push(cx, value)
        })
    })?;
    Ok(helper.into())
}

fn add_source(cx: &mut Context, helper: Helper, input: Local, method: &str) -> Result<()> {
    let source = open_flattenable(cx, input, method)?;
    helper.set_source(cx, helper.source_count(cx), source)
}

fn closing_on_error(
    cx: &mut Context,
    helper: Helper,
    body: impl FnOnce(&mut Context) -> Result<()>,
) -> Result<()> {
    body(cx).or_else(|thrown| helper.close_sources(cx, Err(thrown)))
}

/// <https://tc39.es/proposal-joint-iteration/#sec-IteratorZip>
fn next_row(cx: &mut Context, helper: Helper, mode: Mode) -> Result<Option<Local>> {
    let (row, padding) = (List::new(cx), List::from_stored(helper.operand(cx, PADDING)));
    let mut has_value = false;
    let ended = cx.find_map(0..helper.source_count(cx), |cx, index| {
        let value = helper.pull(cx, index)?;
        if value.is_none() && mode != Mode::Longest {
            return Ok(Some(index));
        }
        has_value |= value.is_some();
        row.push(cx, value.unwrap_or_else(|| padding.get(cx, index))).map(|()| None)
    })?;
    match ended {
        Some(index) if mode == Mode::Strict => require_all_ended(cx, helper, index).map(|()| None),
        None if has_value => finish_row(cx, helper, row).map(Some),
        _ => Ok(None),
    }
}

fn require_all_ended(cx: &mut Context, helper: Helper, first_ended: usize) -> Result<()> {
    let others = 1..helper.source_count(cx);
    if first_ended > 0
        || cx.find_map(others, |cx, index| Ok(helper.skip(cx, index)?.then_some(())))?.is_some()
    {
        return Err(cx.type_error("The iterators differ in length, which strict mode forbids"));
    }
    Ok(())
}

fn finish_row(cx: &mut Context, helper: Helper, row: List) -> Result<Local> {
    let Some(keys) = helper.operand(cx, KEYS).defined().map(List::from_stored) else {
        return Ok(row.into());
    };
    let record = cx.new_object_inheriting(None);
    cx.for_each_index(0..row.len(cx) as u64, |cx, index| {
        let key = keys.get(cx, index as usize).to_property_key(cx)?;
        record.create_data_property(cx, key, row.get(cx, index as usize))
    })?;
    Ok(record.into())
}
