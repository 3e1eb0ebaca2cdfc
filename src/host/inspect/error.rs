//! Errors: their stack, named after their class, and which of their properties add to it.

use super::naming::Naming;
use super::{Inspector, Style, is_error};
use crate::heap::StaticName;
use crate::runtime::*;

const FRAME: &str = "\n    at ";
/// An error and its cause share at least this many frames before they are left out.
const SHORTEST_SHARED_RUN: usize = 4;

/// A property, or `undefined` if its getter throws.
fn peek(cx: &mut Context, error: Object, key: &'static StaticName) -> Result<Local> {
    let value = error.get(cx, key);
    Ok(cx.outcome(value)?.unwrap_or(Local::UNDEFINED))
}

fn peek_text(cx: &mut Context, error: Object, key: &'static StaticName) -> Result<Option<String>> {
    Ok(peek(cx, error, key)?.as_string().map(|text| text.to_utf8(cx)))
}

fn stack_of(cx: &mut Context, error: Object) -> Result<String> {
    if let Some(stack) = peek_text(cx, error, name!("stack"))?.filter(|stack| !stack.is_empty()) {
        return Ok(stack);
    }
    let summary = error.error_summary(cx).map(Local::from);
    let summary = cx.outcome(summary)?.ok().and_then(Local::as_string);
    Ok(summary.map_or_else(|| "[object Error]".into(), |summary| summary.to_utf8(cx)))
}

impl Inspector {
    pub(super) fn error(
        &self,
        cx: &mut Context,
        error: Object,
        naming: &Naming,
        keys: &mut Vec<Key>,
    ) -> Result<String> {
        let stack = stack_of(cx, error)?;
        self.choose_keys(cx, error, &stack, keys)?;
        let name = peek_text(cx, error, name!("name"))?;
        let stack = rename(stack, name.as_deref().unwrap_or("Error"), naming);
        // The message may quote another error's frames.
        let message = peek_text(cx, error, name!("message"))?.unwrap_or_default();
        let message_end = stack.find(&message).map_or(0, |start| start + message.len());
        let Some(start) = stack[message_end..].find(FRAME) else {
            let is_bare = self.is_uncaught && self.open.is_empty();
            return Ok(if is_bare { stack } else { self.indent(format!("[{stack}]")) });
        };
        let (summary, frames) = stack.split_at(message_end + start);
        if self.omits_frames && self.open.is_empty() {
            return Ok(format!("[{summary}]"));
        }
        let cause = peek(cx, error, name!("cause"))?.as_object();
        let cause = match cause.filter(|&cause| is_error(cx, cause)) {
            Some(cause) => stack_of(cx, cause)?,
            None => String::new(),
        };
        let cause_frames = cause.find(FRAME).map_or("", |start| &cause[start..]);
        Ok(self.indent(format!("{summary}\n{}", self.abridge(cx, frames, cause_frames)?)))
    }

    fn choose_keys(
        &self,
        cx: &mut Context,
        error: Object,
        stack: &str,
        keys: &mut Vec<Key>,
    ) -> Result<()> {
        let position = |cx: &Context, keys: &[Key], name: &'static StaticName| {
            keys.iter().position(|key| key.is(cx, name))
        };
        for name in [name!("name"), name!("message"), name!("stack")] {
            if let Some(index) = position(cx, keys, name).filter(|_| !self.options.show_hidden)
                && peek_text(cx, error, name)?.is_some_and(|text| stack.contains(&text))
            {
                keys.remove(index);
            }
        }
        let errors = peek(cx, error, name!("errors"))?.as_object();
        let has_errors = errors.is_some_and(|errors| errors.inside(cx).array_length().is_some());
        for (name, is_wanted) in [(name!("cause"), true), (name!("errors"), has_errors)] {
            if is_wanted
                && position(cx, keys, name).is_none()
                && error.has_own_property(cx, name)?
            {
                keys.push(name.to_key(cx));
            }
        }
        Ok(())
    }

    /// Frames, without the middle of the first long run that the cause shows too.
    fn abridge(&self, cx: &Context, frames: &str, cause_frames: &str) -> Result<String> {
        let mut lines: Vec<&str> = frames.split('\n').skip(1).collect();
        let others: Vec<&str> = cause_frames.split('\n').skip(1).collect();
        for start in 0..lines.len() {
            cx.work(others.len())?;
            let Some(other) = others.iter().position(|&line| line == lines[start]) else {
                continue;
            };
            let pairs = lines[start..].iter().zip(&others[other..]);
            let shared = pairs.take_while(|(line, other)| line == other).count();
            if shared >= SHORTEST_SHARED_RUN {
                let note = format!("    ... {} lines matching cause stack trace ...", shared - 2);
                let note = self.paint(Style::Undefined, note);
                lines.splice(start + 1..start + shared - 1, [note.as_str()]);
                return Ok(lines.join("\n"));
            }
        }
        Ok(lines.join("\n"))
    }
}

/// Starts a stack with the error's class, when that says more than its `name`.
fn rename(stack: String, name: &str, naming: &Naming) -> String {
    let name = match naming.class {
        Some(_) => name,
        None => stack.split([':', '\n']).next().unwrap_or(name),
    };
    let rest =
        stack.strip_prefix(name).filter(|rest| rest.is_empty() || rest.starts_with([':', '\n']));
    let Some(rest) = rest.filter(|_| name.ends_with("Error")) else { return stack };
    match naming.prefix(name, None).trim_end() {
        class if class.contains(name) => format!("{class}{rest}"),
        class => format!("{class} [{name}]{rest}"),
    }
}
