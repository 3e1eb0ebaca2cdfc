//! Deep equality: <https://nodejs.org/api/assert.html#comparison-details>

use crate::builtins::binary::{TypedArray, bytes_of};
use crate::builtins::collections::collection;
use crate::builtins::date::DateData;
use crate::builtins::regexp;
use crate::heap::Class;
use crate::heap::ElementKind::{Float16, Float32, Float64};
use crate::host::node::buffer;
use crate::host::web::interface::{enumerable_keys, stored_keys};
use crate::host::web::url::UrlData;
use crate::runtime::*;
use foldhash::HashSet;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strictness {
    Strict,
    /// Strict, but for the prototypes.
    AnyPrototype,
    /// Strict, but the left value may hold more than the right, and have another prototype.
    Partial,
    Loose,
}

impl Strictness {
    /// `Object.is`, or else `==` with NaN equal to itself.
    pub fn equates(self, cx: &mut Context, left: Local, right: Local) -> Result<bool> {
        Ok(left.same_value(cx, right) || self == Self::Loose && loosely_equal(cx, left, right)?)
    }
}

pub fn are_equal(cx: &mut Context, left: Local, right: Local, how: Strictness) -> Result<bool> {
    Comparison { strictness: how, open: HashSet::default() }.values(cx, left, right)
}

struct Comparison {
    strictness: Strictness,
    /// The pairs being compared. One that is met again is taken to be equal.
    open: HashSet<(Identity, Identity)>,
}

impl Comparison {
    fn values(&mut self, cx: &mut Context, left: Local, right: Local) -> Result<bool> {
        let (left, right) = match (left.as_object(), right.as_object()) {
            (Some(left), Some(right)) => (left, right),
            (None, None) => return self.strictness.equates(cx, left, right),
            _ => return Ok(false),
        };
        let pair = (left.identity(cx), right.identity(cx));
        if pair.0 == pair.1 || !self.open.insert(pair) {
            return Ok(true);
        }
        cx.check_stack()?;
        let result = cx.scope(|cx| {
            Ok(self.are_of_one_kind(cx, left, right)?
                && self.contents(cx, left, right)?
                && self.properties(cx, left, right)?)
        });
        self.open.remove(&pair);
        result
    }

    fn are_of_one_kind(&self, cx: &mut Context, left: Object, right: Object) -> Result<bool> {
        let kind = |object: Object| {
            let class = match object.inside(cx).class() {
                _ if object.is_array(cx)? => Class::Array,
                Class::Proxy | Class::Namespace | Class::Global => Class::Ordinary,
                class => class,
            };
            Ok((class, object.inside(cx).state_name()))
        };
        if kind(left)? != kind(right)? || !same_property(cx, left, right, WellKnown::ToStringTag)? {
            return Ok(false);
        }
        let (ours, theirs) = (left.get_prototype(cx)?, right.get_prototype(cx)?);
        Ok(self.strictness != Strictness::Strict || Local::from(ours).same_value(cx, theirs))
    }

    /// What two objects of one kind hold besides their enumerable properties.
    fn contents(&mut self, cx: &mut Context, left: Object, right: Object) -> Result<bool> {
        let inside = left.inside(cx);
        if let Some(date) = inside.state::<DateData>() {
            let other = right.state::<DateData>(cx).time.get();
            Ok(Local::from(date.time.get()).same_value(cx, other))
        } else if inside.state::<RegExp>().is_some() {
            let literals = (regexp::to_literal(cx, left)?, regexp::to_literal(cx, right)?);
            Ok(literals.0.local().same_value(cx, literals.1)
                && same_property(cx, left, right, name!("lastIndex"))?)
        } else if inside.state::<ErrorData>().is_some() {
            let keys = ["message", "name", "cause", "errors"];
            all(cx, keys, |cx, key| {
                let wanted = right.get(cx, key)?;
                let is_blank = wanted.is_undefined() || key == "message" && !wanted.to_boolean(cx);
                if is_blank && self.is_partial() {
                    return Ok(true);
                }
                Ok((key != "cause"
                    || left.has_property(cx, key)? == right.has_property(cx, key)?)
                    && self.property(cx, left, right, key)?)
            })
        } else if inside.state::<UrlData>().is_some() {
            same_property(cx, left, right, name!("href"))
        } else if let Some((ours, theirs)) = TypedArray::of(cx, left).zip(TypedArray::of(cx, right))
            && self.strictness == Strictness::Loose
            && matches!(ours.kind, Float16 | Float32 | Float64)
        {
            let length = ours.data(cx).len();
            Ok(length == theirs.data(cx).len()
                && all(cx, 0..length, |cx, index| {
                    self.values(cx, ours.get(cx, index), theirs.get(cx, index))
                })?)
        } else if let Some((ours, theirs)) = bytes_of(cx, left).zip(bytes_of(cx, right)) {
            if !self.is_partial() {
                return Ok(ours.len() == theirs.len() && buffer::order(cx, ours, theirs)? == 0);
            }
            let wanted = theirs.to_vec();
            cx.work(ours.len() / 16)?;
            Ok(ours.read(|ours| {
                let mut rest = ours.iter();
                wanted.iter().all(|wanted| rest.any(|byte| byte == wanted))
            }))
        } else {
            match inside.class() {
                Class::Collection => self.entries(cx, left, right),
                Class::Wrapper | Class::String => {
                    Ok(left.local().unwrapped(cx).same_value(cx, right.local().unwrapped(cx)))
                }
                Class::WeakTable => Ok(false),
                _ if inside.is_callable() || left.local().as_promise(cx).is_some() => Ok(false),
                _ if self.is_partial() && left.is_array(cx)? => {
                    self.holds_in_order(cx, left, right)
                }
                _ => Ok(!left.is_array(cx)? || same_property(cx, left, right, name!("length"))?),
            }
        }
    }

    fn is_partial(&self) -> bool {
        self.strictness == Strictness::Partial
    }

    /// Whether an array has a match for each element of another, perhaps with more between.
    fn holds_in_order(&mut self, cx: &mut Context, left: Object, right: Object) -> Result<bool> {
        let mut candidates = 0..left.length_of_array_like(cx)?;
        let wanted_count = right.length_of_array_like(cx)?;
        all(cx, 0..wanted_count, |cx, index| {
            let wanted = right.get(cx, index)?;
            let found = cx.find_map(&mut candidates, |cx, index| {
                let candidate = left.get(cx, index)?;
                Ok(self.values(cx, candidate, wanted)?.then_some(()))
            })?;
            Ok(found.is_some())
        })
    }

    fn property(
        &mut self,
        cx: &mut Context,
        left: Object,
        right: Object,
        key: impl ToKey,
    ) -> Result<bool> {
        let (ours, theirs) = (left.get(cx, key)?, right.get(cx, key)?);
        self.values(cx, ours, theirs)
    }

    /// Without the indexes that `contents` has seen to.
    fn keys(&self, cx: &mut Context, object: Object) -> Result<Vec<Key>> {
        let mut keys = match TypedArray::of(cx, object) {
            Some(_) => stored_keys(cx, object),
            None => enumerable_keys(cx, object)?,
        };
        let has_indexes = !(self.is_partial() && object.is_array(cx)?);
        keys.retain(|key| match key.as_symbol() {
            Some(_) => self.strictness != Strictness::Loose,
            None => has_indexes || key.as_index().is_none(),
        });
        Ok(keys)
    }

    fn properties(&mut self, cx: &mut Context, left: Object, right: Object) -> Result<bool> {
        let keys = self.keys(cx, right)?;
        Ok((self.is_partial() || keys.len() == self.keys(cx, left)?.len())
            && all(cx, keys, |cx, key| {
                Ok(left.has_enumerable_property(cx, key)? && self.property(cx, left, right, key)?)
            })?)
    }

    /// Entries whose keys both have are paired first, so that only the rest need a search.
    fn entries(&mut self, cx: &mut Context, left: Object, right: Object) -> Result<bool> {
        if !self.is_partial() && collection(cx, left).len() != collection(cx, right).len() {
            return Ok(false);
        }
        let unshared = aligned(cx, right, left).into_iter().filter(|(_, other)| other.is_none());
        let (mut ours, mut theirs) = (Vec::new(), Vec::from_iter(unshared.map(|(entry, _)| entry)));
        for ([key, value], counterpart) in aligned(cx, left, right) {
            match counterpart {
                Some(other) if self.values(cx, value, other)? => continue,
                Some(other) => theirs.push([key, other]),
                None => {}
            }
            ours.push([key, value]);
        }
        all(cx, theirs, |cx, [key, value]| {
            let found = cx.find_map(ours.iter().enumerate(), |cx, (index, other)| {
                let matches =
                    self.values(cx, other[0], key)? && self.values(cx, other[1], value)?;
                Ok(matches.then_some(index))
            })?;
            Ok(found.map(|index| ours.remove(index)).is_some())
        })
    }
}

fn all<T>(
    cx: &mut Context,
    items: impl IntoIterator<Item = T>,
    mut test: impl FnMut(&mut Context, T) -> Result<bool>,
) -> Result<bool> {
    Ok(cx.find_map(items, |cx, item| Ok((!test(cx, item)?).then_some(())))?.is_none())
}

fn same_property(cx: &mut Context, left: Object, right: Object, key: impl ToKey) -> Result<bool> {
    let (ours, theirs) = (left.get(cx, key)?, right.get(cx, key)?);
    Ok(ours.same_value(cx, theirs))
}

/// Each key and value of a Map or Set, with the value that another has for the very same key.
fn aligned(cx: &Context, table: Object, other: Object) -> Vec<([Local; 2], Option<Local>)> {
    let (table, other) = (collection(cx, table), collection(cx, other));
    let kept = |value| if table.is_set { Local::UNDEFINED } else { cx.root(value) };
    let align = |(key, value)| ([cx.root(key), kept(value)], other.get(cx.heap(), key).map(kept));
    table.entries().map(align).collect()
}
