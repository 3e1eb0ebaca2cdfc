//! The methods that call a function for each element, most of which typed arrays share.

use super::construct::Species;
use super::elements::{self, Direction, Elements, define};
use crate::runtime::*;

/// What `find` and its like give back.
#[derive(Clone, Copy)]
pub enum Sought {
    Value,
    Index,
}

/// A `(callback, thisArg)` pair of arguments, and the array that it is called for.
#[derive(Clone, Copy)]
pub(super) struct Callback {
    function: Object,
    this: Local,
    array: Object,
}

impl Callback {
    #[inline]
    pub(super) fn new(cx: &Context, args: Args, source: Elements) -> Result<Self> {
        Ok(Self { function: args.callback(cx, 0)?, this: args.get(cx, 1), array: source.object })
    }

    #[inline(always)]
    pub(super) fn call(self, cx: &mut Context, value: Local, index: u64) -> Result<Local> {
        cx.call_back(self.function, self.this, &[value, index.into(), self.array.into()])
    }
}

impl Elements {
    /// Hands each index, element and result of the callback to `take`, until that says to stop.
    #[inline]
    fn visit(
        self,
        cx: &mut Context,
        callback: Callback,
        mut take: impl FnMut(&mut Context, u64, Local, Local) -> Result<bool>,
    ) -> Result<bool> {
        let stopped = cx.find_map(0..self.length, |cx, index| {
            let Some(value) = self.present(cx, index)? else { return Ok(None) };
            let result = callback.call(cx, value, index)?;
            Ok(take(cx, index, value, result)?.then_some(()))
        })?;
        Ok(stopped.is_some())
    }

    /// <https://tc39.es/ecma262/#sec-array.prototype.foreach>
    pub fn for_each(self, cx: &mut Context, args: Args) -> Result<Local> {
        self.visit(cx, Callback::new(cx, args, self)?, |_, _, _, _| Ok(false))?;
        Ok(Local::UNDEFINED)
    }

    /// <https://tc39.es/ecma262/#sec-array.prototype.every>
    pub fn every(self, cx: &mut Context, args: Args) -> Result<Local> {
        Ok((!self.any_gives(cx, args, false)?).into())
    }

    /// <https://tc39.es/ecma262/#sec-array.prototype.some>
    pub fn some(self, cx: &mut Context, args: Args) -> Result<Local> {
        Ok(self.any_gives(cx, args, true)?.into())
    }

    fn any_gives(self, cx: &mut Context, args: Args, answer: bool) -> Result<bool> {
        let test = Callback::new(cx, args, self)?;
        self.visit(cx, test, |cx, _, _, result| Ok(result.to_boolean(cx) == answer))
    }

    /// <https://tc39.es/ecma262/#sec-findviapredicate>
    pub fn find(
        self,
        cx: &mut Context,
        args: Args,
        direction: Direction,
        sought: Sought,
    ) -> Result<Local> {
        let test = Callback::new(cx, args, self)?;
        let found = cx.find_map(direction.over(0..self.length), |cx, index| {
            let value = self.get(cx, index)?;
            Ok(test.call(cx, value, index)?.to_boolean(cx).then_some((index, value)))
        })?;
        Ok(match sought {
            Sought::Value => found.map_or(Local::UNDEFINED, |(_, value)| value),
            Sought::Index => found.map_or(Local::from(-1), |(index, _)| index.into()),
        })
    }

    /// <https://tc39.es/ecma262/#sec-array.prototype.reduce>
    pub fn reduce(self, cx: &mut Context, args: Args, direction: Direction) -> Result<Local> {
        let reducer = args.callback(cx, 0)?;
        let mut indexes = direction.over(0..self.length);
        let initial = match args.len() {
            2.. => args.get(cx, 1),
            _ => cx
                .find_map(&mut indexes, |cx, index| self.present(cx, index))?
                .ok_or_else(|| cx.type_error("Reduce of empty array with no initial value"))?,
        };
        let total = cx.new_variable(initial);
        for index in indexes {
            cx.scope(|cx| {
                let Some(value) = self.present(cx, index)? else { return Ok(()) };
                let arguments = [total.get(cx), value, index.into(), self.object.into()];
                let next = cx.call_back(reducer, Local::UNDEFINED, &arguments)?;
                total.set(cx, next);
                Ok(())
            })?;
        }
        Ok(total.get(cx))
    }
}

/// <https://tc39.es/ecma262/#sec-array.prototype.map>
pub(super) fn map(cx: &mut Context, args: Args) -> Result<Local> {
    let source = Elements::of_this(cx, args)?;
    let mapper = Callback::new(cx, args, source)?;
    let species = Species::of(cx, source.object)?;
    let result = species.create(cx, source.object, source.length)?;
    source.visit(cx, mapper, |cx, index, _, mapped| {
        define(cx, result, index, mapped).map(|()| false)
    })?;
    if species.is_ordinary() {
        elements::set_length(cx, result, source.length)?;
    }
    Ok(result.into())
}

/// <https://tc39.es/ecma262/#sec-array.prototype.filter>
pub(super) fn filter(cx: &mut Context, args: Args) -> Result<Local> {
    let source = Elements::of_this(cx, args)?;
    let test = Callback::new(cx, args, source)?;
    let result = Species::of(cx, source.object)?.create(cx, source.object, 0)?;
    let mut kept = 0;
    source.visit(cx, test, |cx, _, value, verdict| {
        if verdict.to_boolean(cx) {
            define(cx, result, kept, value)?;
            kept += 1;
        }
        Ok(false)
    })?;
    Ok(result.into())
}
