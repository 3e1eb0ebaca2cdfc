//! The names that a CommonJS file exports, which an importer needs before the file has run.
//!
//! These are the spellings that Node looks for: <https://nodejs.org/api/esm.html#commonjs-namespaces>

use super::resolve;
use super::source;
use super::words::{Piece, Scanner};
use crate::runtime::{Context, Result};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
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
            // If a missing file is really needed, running the module will say so.
            let file = resolve::required_from(cx, &specifier, path);
            let is_code =
                |file: &PathBuf| file.extension().is_none_or(|it| it != "json" && it != "node");
            self.waiting
                .extend(file.filter(|file| is_code(file) && self.seen.insert(file.clone())));
        }
        Ok(())
    }
}

#[derive(Default)]
struct Found<'a> {
    names: Vec<Cow<'a, str>>,
    reexports: Vec<Cow<'a, str>>,
    /// What each of the file's outermost variables has required.
    required: BTreeMap<&'a str, Cow<'a, str>>,
}

impl<'a> Found<'a> {
    fn in_text(text: &'a str) -> Self {
        let mut found = Self::default();
        for piece in Scanner::new(text) {
            let Piece::Word { range, depth, follows_dot } = piece else { continue };
            let after = Cursor(&text[range.end..]);
            match (&text[range], depth, follows_dot) {
                ("exports", _, false) => found.member(after),
                ("module", _, false) => found.after_module(after),
                ("Object", _, false) => found.after_object(after, depth),
                ("__export" | "__exportStar", 0, _) => found.star_export(after),
                ("var" | "let" | "const", 0, false) => found.variable(after),
                _ => None,
            };
        }
        found
    }

    /// `exports.name =` or `exports["name"] =`
    fn member(&mut self, mut after: Cursor<'a>) -> Option<()> {
        let name = match after.eat(".") {
            true => after.word()?.into(),
            false => after.expect("[")?.string().filter(|_| after.eat("]"))?,
        };
        after.eat("=").then(|| self.names.push(name))
    }

    fn after_module(&mut self, mut after: Cursor<'a>) -> Option<()> {
        after.expect(".")?.word().filter(|&word| word == "exports")?;
        if !after.eat("=") {
            return self.member(after);
        } else if after.eat("=") {
            return None;
        }
        self.reexports.clear();
        match after.eat("{") {
            true => self.object_literal(after),
            false => after.require_call().map(|specifier| self.reexports.push(specifier)),
        }
    }

    /// Reads members for as long as each is a name, or has a name as its value.
    fn object_literal(&mut self, mut members: Cursor<'a>) -> Option<()> {
        loop {
            if members.eat("...") {
                self.reexports.extend(members.require_call());
            } else {
                let name = members.word().map(Cow::from).or_else(|| members.string())?;
                if members.eat(":") {
                    members.word()?;
                } else if name == "get" && members.word().is_some() {
                    return None;
                }
                self.names.push(name);
            }
            members.expect(",")?;
        }
    }

    fn after_object(&mut self, mut after: Cursor<'a>, depth: usize) -> Option<()> {
        match after.expect(".")?.word()? {
            "defineProperty" => self.defined_property(after),
            // How Babel writes `export *`.
            "keys" if depth == 0 => {
                let specifier = self.required.get(after.expect("(")?.word()?)?.clone();
                after.expect(") . forEach ( function (").map(|_| self.reexports.push(specifier))
            }
            _ => None,
        }
    }

    /// A value, or a getter that only reads a variable. Any other getter might do harm when it is run.
    fn defined_property(&mut self, mut after: Cursor<'a>) -> Option<()> {
        if after.expect("(")?.eat("module") {
            after.expect(".")?;
        }
        let name = after.expect("exports ,")?.string()?;
        if after.expect(", {")?.eat("enumerable") {
            after.expect(": true ,")?;
        }
        if !after.eat("value") {
            if after.expect("get")?.eat(":") {
                after.expect("function")?.word();
            }
            after.expect("( ) { return")?.word()?;
            if after.eat(".") {
                after.word()?;
            } else if after.eat("[") {
                after.string().filter(|_| after.eat("]"))?;
            }
            after.eat(";");
            after.expect("}")?;
        }
        self.names.push(name);
        Some(())
    }

    /// How TypeScript writes `export *`.
    fn star_export(&mut self, mut after: Cursor<'a>) -> Option<()> {
        after.expect("(")?.require_call().map(|specifier| self.reexports.push(specifier))
    }

    fn variable(&mut self, mut after: Cursor<'a>) -> Option<()> {
        let name = after.word()?;
        if after.expect("=")?.eat("_interopRequireWildcard") {
            after.expect("(")?;
        }
        self.required.insert(name, after.require_call()?);
        Some(())
    }
}

fn is_word_part(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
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

    /// Reads each of the tokens that spaces part.
    fn expect(&mut self, tokens: &str) -> Option<&mut Self> {
        tokens.split(' ').all(|token| self.eat(token)).then_some(self)
    }

    fn word(&mut self) -> Option<&'a str> {
        self.skip_blanks();
        let rest = self.0.trim_start_matches(is_word_part);
        let word = &self.0[..self.0.len() - rest.len()];
        self.0 = rest;
        Some(word).filter(|word| word.starts_with(|first: char| !first.is_ascii_digit()))
    }

    fn string(&mut self) -> Option<Cow<'a, str>> {
        let quote = ["\"", "'"].into_iter().find(|quote| self.eat(quote))?;
        let (contents, rest) = self.0.split_once(quote)?;
        self.0 = rest;
        match contents.contains('\\') {
            true => serde_json::from_str::<String>(&format!("\"{contents}\"")).ok().map(Cow::from),
            false => Some(contents.into()),
        }
    }

    fn require_call(&mut self) -> Option<Cow<'a, str>> {
        self.word().filter(|&word| word == "require")?;
        self.expect("(")?.string().filter(|_| self.eat(")"))
    }
}
