//! `Symbol.replace`.

use super::exec::{next_match, regexp_exec, set_last_index, step_past};
use super::realm::{self, Batches, Shared};
use super::{read_letters, this_object};
use crate::builtins::string::Builder;
use crate::builtins::string::substitution::{Matches, Replacement, Substitutes, substitute};
use crate::regexp::Flags;
use crate::runtime::*;
use std::ops::Range;

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.replace%>
pub(super) fn replace(cx: &mut Context, args: Args) -> Result<Local> {
    let regexp = this_object(cx, args)?;
    let input = args.get(cx, 0).to_string(cx)?;
    let replacement = Replacement::new(cx, args.get(cx, 1))?;
    match realm::is_untouched(cx, regexp) {
        true => replace_directly(cx, regexp, input, replacement),
        false => replace_by_exec(cx, regexp, input, replacement),
    }
    .map(Local::from)
}

/// For a regexp that is untouched.
pub fn replace_directly(
    cx: &mut Context,
    regexp: Object,
    input: JsString,
    replacement: Replacement,
) -> Result<JsString> {
    let (flags, mut matches) = (RegExp::flags(cx, regexp), Matches::default());
    if flags.contains(Flags::GLOBAL) {
        set_last_index(cx, regexp, 0)?;
        let mut batches = Batches::new(cx, regexp, input)?;
        loop {
            if let Some(spans) = batches.next(cx)? {
                matches.extend(&spans, batches.group_count);
            }
            if batches.is_done(cx) {
                break;
            }
            matches.make_room(cx)?;
        }
    } else if next_match(cx, regexp, input)? {
        let groups = Shared::current(cx.heap()).last_groups();
        matches.extend(&groups, groups.len());
    }
    if matches.is_empty() {
        return Ok(input);
    }
    // A replacer could give the regexp another pattern.
    let pattern = RegExp::pattern(cx, regexp).clone();
    let names = pattern.regex(cx)?.group_names();
    matches.replace(cx, input, names, replacement)
}

fn replace_by_exec(
    cx: &mut Context,
    regexp: Object,
    input: JsString,
    replacement: Replacement,
) -> Result<JsString> {
    let results = collect_results(cx, regexp, input)?;
    let (mut output, mut position) = (Builder::expecting(input.length(cx)), 0);
    cx.for_each_index(0..results.len(cx) as u64, |cx, index| {
        let result = results.get(cx, index as usize).as_object().expect("results are objects");
        let found = ExecResult::read(cx, result, input)?;
        // A match out of order is left out, but its replacement is still worked out.
        if found.range.start < position {
            return found.push_replacement(cx, &mut Builder::default(), input, replacement);
        }
        output.push_slice(cx, input, position..found.range.start)?;
        position = found.range.end;
        found.push_replacement(cx, &mut output, input, replacement)
    })?;
    output.push_slice(cx, input, position..input.length(cx))?;
    output.finish(cx)
}

fn collect_results(cx: &mut Context, regexp: Object, input: JsString) -> Result<List> {
    let (_, flags) = read_letters(cx, regexp)?;
    let is_global = flags.contains(Flags::GLOBAL);
    if is_global {
        set_last_index(cx, regexp, 0)?;
    }
    let results = List::new(cx);
    cx.repeat(|cx| {
        let Some(result) = regexp_exec(cx, regexp, input)? else { return Ok(Some(results)) };
        results.push(cx, result)?;
        if !is_global {
            return Ok(Some(results));
        }
        step_past(cx, regexp, input, result, flags).map(|_| None)
    })
}

/// What an `exec` gave, which need not agree with the input.
struct ExecResult {
    range: Range<usize>,
    /// The matched text, then each group's or `undefined`.
    captures: List,
    group_count: usize,
    named: Local,
}

impl ExecResult {
    fn read(cx: &mut Context, result: Object, input: JsString) -> Result<Self> {
        let count = result.length_of_array_like(cx)?;
        let matched = result.get(cx, 0u32)?.to_string(cx)?;
        let index = result.get(cx, name!("index"))?.to_integer_or_infinity(cx)?;
        let start = input.length(cx).min(index as usize);
        let captures = List::new(cx);
        captures.push(cx, matched)?;
        cx.for_each_index(1..count, |cx, group| {
            let capture = match result.get(cx, group)?.defined() {
                Some(capture) => capture.to_string(cx)?.into(),
                None => Local::UNDEFINED,
            };
            captures.push(cx, capture)
        })?;
        let named = result.get(cx, name!("groups"))?;
        let range = start..start + matched.length(cx);
        Ok(Self { range, captures, group_count: captures.len(cx), named })
    }

    fn push_replacement(
        &self,
        cx: &mut Context,
        output: &mut Builder,
        input: JsString,
        replacement: Replacement,
    ) -> Result<()> {
        match replacement {
            Replacement::Function(replacer) => {
                let mut arguments = self.captures.into_array().to_arguments(cx)?;
                arguments.extend([self.range.start.into(), input.local()]);
                arguments.extend(self.named.defined());
                let text = cx.call(replacer, Local::UNDEFINED, &arguments)?.to_string(cx)?;
                output.push(cx, text)
            }
            Replacement::Template(template) => {
                if self.has_names() {
                    self.named.require_object_coercible(cx)?;
                }
                substitute(cx, output, template, input, self)
            }
        }
    }
}

impl Substitutes for ExecResult {
    fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    fn group_count(&self) -> usize {
        self.group_count
    }

    fn has_names(&self) -> bool {
        !self.named.is_undefined()
    }

    fn push_group(&self, cx: &mut Context, output: &mut Builder, group: usize) -> Result<()> {
        cx.scope(|cx| push_capture(cx, output, self.captures.get(cx, group)))
    }

    fn push_named(&self, cx: &mut Context, output: &mut Builder, name: JsString) -> Result<()> {
        let capture = self.named.to_object(cx)?.get(cx, name)?;
        push_capture(cx, output, capture)
    }
}

fn push_capture(cx: &mut Context, output: &mut Builder, capture: Local) -> Result<()> {
    let text = super::string_or_empty(cx, capture)?;
    output.push(cx, text)
}
