//! The names that a CommonJS file exports, which an importer needs before the file has run.
//!
//! This looks for the spellings that people and transpilers use. It does not skip comments and
//! strings, so it can find too much; such an export is `undefined`.

use super::resolve::{self, Way};
use super::source;
use crate::runtime::{Context, Result};
use memchr::memmem;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// The names in a file, and in those whose exports it passes on.
pub(super) fn find(cx: &Context, path: &Path, text: &str) -> Result<Vec<String>> {
    let mut search = Search::default();
    search.seen.insert(path.into());
    search.scan(cx, path, text)?;
    while let Some(path) = search.waiting.pop() {
        search.scan(cx, &path, &source::read(cx, &path)?)?;
    }
    Ok(search.names.into_iter().collect())
}

#[derive(Default)]
struct Search {
    names: BTreeSet<String>,
    seen: BTreeSet<PathBuf>,
    waiting: Vec<PathBuf>,
}

impl Search {
    fn scan(&mut self, cx: &Context, path: &Path, text: &str) -> Result<()> {
        cx.work(text.len() / 64)?;
        let found = Found::in_text(text);
        self.names.extend(found.names.into_iter().map(String::from));
        for specifier in found.reexports {
            match resolve::resolve(cx, Way::Require, specifier, path) {
                Ok(file) if !file.is_json() && self.seen.insert(file.path.clone()) => {
                    self.waiting.push(file.path);
                }
                Ok(_) => {}
                // If the file is really needed, running the module will say that it is missing.
                Err(thrown) => cx.catch(thrown).map(drop)?,
            }
        }
        Ok(())
    }
}

#[derive(Default)]
struct Found<'a> {
    names: Vec<&'a str>,
    reexports: Vec<&'a str>,
}

impl<'a> Found<'a> {
    fn in_text(text: &'a str) -> Self {
        let mut found = Self::default();
        let splits = |word: &'static str| {
            let places = memmem::find_iter(text.as_bytes(), word);
            places.map(move |at| (&text[..at], Cursor(&text[at + word.len()..])))
        };
        for (before, after) in splits("exports") {
            found.use_of_exports(before, after);
        }
        let copied: BTreeSet<_> = splits("Object.keys(")
            .filter_map(|(_, mut after)| after.word().filter(|_| after.eat(").forEach(")))
            .collect();
        for (before, mut after) in splits("require") {
            let before = before.trim_end();
            let variable = before.strip_suffix('=').map(str::trim_end).map(last_word);
            let is_passed_on = before.ends_with("__exportStar(")
                || before.ends_with("__export(")
                || variable.is_some_and(|variable| copied.contains(variable));
            found.reexports.extend(after.argument().filter(|_| is_passed_on));
        }
        found
    }

    fn use_of_exports(&mut self, before: &'a str, mut after: Cursor<'a>) -> Option<()> {
        let (before, is_qualified) =
            before.strip_suffix("module.").map_or((before, false), |rest| (rest, true));
        if before.ends_with(|last| last == '.' || is_word_part(last)) {
            return None;
        } else if after.eat(".") {
            self.names.push(after.word().filter(|_| after.eat_assignment())?);
        } else if after.eat("[") {
            self.names.push(after.string().filter(|_| after.eat("]") && after.eat_assignment())?);
        } else if after.eat(",") && before.trim_end().ends_with("defineProperty(") {
            self.names.push(after.string()?);
        } else if is_qualified && after.eat_assignment() {
            match after.eat("{") {
                true => self.object_literal(after)?,
                false => self.reexports.push(after.require_call()?),
            }
        }
        Some(())
    }

    /// Reads members for as long as each is a name, or a name with a name as its value.
    fn object_literal(&mut self, mut members: Cursor<'a>) -> Option<()> {
        loop {
            if members.eat("...") {
                self.reexports.extend(members.require_call());
            } else {
                self.names.push(members.word().or_else(|| members.string())?);
                if members.eat(":") {
                    members.word()?;
                }
            }
            members.eat(",").then_some(())?;
        }
    }
}

fn is_word_part(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

fn last_word(text: &str) -> &str {
    &text[text.trim_end_matches(is_word_part).len()..]
}

/// The text that is left to read.
struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    fn skip_blanks(&mut self) {
        loop {
            self.0 = self.0.trim_start();
            let end = match self.0.get(..2) {
                Some("//") => "\n",
                Some("/*") => "*/",
                _ => return,
            };
            self.0 = self.0[2..].split_once(end).map_or("", |(_, rest)| rest);
        }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.skip_blanks();
        self.0.strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    fn eat_assignment(&mut self) -> bool {
        self.eat("=") && !self.0.starts_with('=')
    }

    fn word(&mut self) -> Option<&'a str> {
        self.skip_blanks();
        let rest = self.0.trim_start_matches(is_word_part);
        let word = &self.0[..self.0.len() - rest.len()];
        self.0 = rest;
        Some(word).filter(|word| !word.is_empty())
    }

    fn string(&mut self) -> Option<&'a str> {
        let quote = ["\"", "'"].into_iter().find(|quote| self.eat(quote))?;
        let (contents, rest) = self.0.split_once(quote)?;
        self.0 = rest;
        Some(contents)
    }

    /// `("text")`
    fn argument(&mut self) -> Option<&'a str> {
        self.eat("(").then(|| self.string())?.filter(|_| self.eat(")"))
    }

    fn require_call(&mut self) -> Option<&'a str> {
        self.word().filter(|&word| word == "require").and_then(|_| self.argument())
    }
}
