//! Source maps, which lead from a place in generated code to where it was written.
//!
//! <https://tc39.es/ecma426/>

use super::resolve::{absolute_path, check_access, file_url, location};
use super::{import, read};
use crate::bytecode::{LineColumn, Source};
use crate::runtime::{Context, OriginalPlace, Result};
use foldhash::HashMap;
use serde_json::Value;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use url::Url;

/// Which code has its stack traces mapped.
#[derive(Clone, Copy, Default)]
pub struct Support {
    pub is_on: bool,
    pub in_packages: bool,
    pub in_evaluated_code: bool,
}

impl Support {
    pub const ALL: Self = Self { is_on: true, in_packages: true, in_evaluated_code: true };

    pub fn of(cx: &Context) -> Self {
        cx.extension::<Maps>().support.get()
    }

    pub fn apply(self, cx: &Context) {
        cx.extension::<Maps>().support.set(self);
        cx.set_place_mapper(
            self.is_on.then_some(|cx, source, at| place(cx, source, at).map(|it| it.0)),
        );
    }
}

/// A file's name, and the length of its text.
type FileKey = (String, usize);

#[derive(Default)]
struct Maps {
    support: Cell<Support>,
    known: RefCell<HashMap<FileKey, Option<Rc<SourceMap>>>>,
}

/// A line and a column, each counted from 0.
pub type Point = (u32, u32);

pub struct Mapping {
    pub generated: Point,
    /// The index of a source, and the point in it.
    pub original: Option<(usize, Point)>,
    pub name: Option<usize>,
}

#[derive(Default)]
pub struct SourceMap {
    /// In the order of the generated code.
    mappings: Vec<Mapping>,
    /// Each one's URL, and its text if the map has that.
    pub sources: Vec<(String, Option<String>)>,
    pub names: Vec<String>,
}

/// The next number in base 64, whose digits have five bits and a flag for more to come.
fn read_number(digits: &mut std::str::Bytes<'_>) -> Option<i64> {
    let mut bits = 0;
    for shift in (0..35).step_by(5) {
        let digit = i64::from(match digits.next()? {
            letter @ b'A'..=b'Z' => letter - b'A',
            letter @ b'a'..=b'z' => letter - b'a' + 26,
            figure @ b'0'..=b'9' => figure - b'0' + 52,
            sign => [b'+', b'/'].iter().position(|&it| it == sign)? as u8 + 62,
        });
        bits |= (digit & 31) << shift;
        if digit < 32 {
            return Some(if bits & 1 == 1 { -(bits >> 1) } else { bits >> 1 });
        }
    }
    None
}

impl SourceMap {
    /// `base` is the URL that the map's own are relative to.
    pub fn new(payload: &Value, base: Option<&Url>) -> Self {
        let mut map = Self::default();
        match payload["sections"].as_array() {
            Some(sections) => sections.iter().for_each(|section| {
                let number = |key| section["offset"][key].as_u64().unwrap_or(0) as u32;
                map.add(&section["map"], (number("line"), number("column")), base);
            }),
            None => map.add(payload, (0, 0), base),
        }
        map.mappings.sort_by_key(|mapping| mapping.generated);
        map
    }

    fn add(&mut self, payload: &Value, (first_line, first_column): Point, base: Option<&Url>) {
        let texts = |key| {
            payload[key]
                .as_array()
                .into_iter()
                .flatten()
                .map(|it: &Value| it.as_str().unwrap_or(""))
        };
        // Each field of a segment is a difference from the one before.
        let mut totals = [0, self.sources.len() as i64, 0, 0, self.names.len() as i64];
        let root = payload["sourceRoot"].as_str().unwrap_or_default();
        let separator = if root.is_empty() || root.ends_with('/') { "" } else { "/" };
        for (index, name) in texts("sources").enumerate() {
            let name = [root, separator, name].concat();
            let url = base.and_then(|base| base.join(&name).ok()).map_or(name, String::from);
            self.sources.push((url, payload["sourcesContent"][index].as_str().map(String::from)));
        }
        self.names.extend(texts("names").map(String::from));
        for (line, segments) in
            payload["mappings"].as_str().unwrap_or_default().split(';').enumerate()
        {
            totals[0] = if line == 0 { first_column.into() } else { 0 };
            for segment in segments.split(',').filter(|segment| !segment.is_empty()) {
                let mut digits = segment.bytes();
                let changes =
                    totals.iter_mut().zip(std::iter::from_fn(|| read_number(&mut digits)));
                let count = changes.map(|(total, change)| *total += change).count();
                let [column, source, source_line, source_column, name] = totals.map(|it| it as u32);
                self.mappings.push(Mapping {
                    generated: (first_line.saturating_add(line as u32), column),
                    original: (count >= 4)
                        .then_some((source as usize, (source_line, source_column))),
                    name: (count == 5).then_some(name as usize),
                });
            }
        }
    }

    /// The last mapping at or before a point.
    pub fn find(&self, point: Point) -> Option<&Mapping> {
        self.mappings[..self.mappings.partition_point(|it| it.generated <= point)].last()
    }

    /// Where the code starts for the first line, from `line` on, of a source whose URL is wanted.
    pub fn first_generated(&self, is_wanted: impl Fn(&str) -> bool, line: u32) -> Option<Point> {
        let wanted: Vec<_> = self.sources.iter().map(|(url, _)| is_wanted(url)).collect();
        let candidates = self.mappings.iter().filter_map(|mapping| {
            let (source, (own_line, _)) = mapping.original?;
            (*wanted.get(source)? && own_line >= line).then_some((own_line, mapping.generated))
        });
        candidates.min().map(|(_, generated)| generated)
    }

    pub fn footprint(&self) -> usize {
        let texts =
            self.sources.iter().map(|(url, text)| url.len() + text.as_ref().map_or(0, String::len));
        size_of_val(&*self.mappings)
            + texts.chain(self.names.iter().map(String::len)).sum::<usize>()
    }
}

/// The JSON of the map that a source names, and the URL that it is relative to.
pub fn payload_of(cx: &Context, source: &Source) -> Option<(Value, Url)> {
    let own = Url::parse(&file_url(&location(cx, &source.name))).ok()?;
    let url = own.join(source.annotation("sourceMappingURL")?).ok()?;
    let (text, base) = match url.scheme() {
        "data" => (import::decode_data(url.as_str())?.1, own),
        _ => (read_quietly(cx, url.as_str())?.into_bytes(), url),
    };
    Some((serde_json::from_slice(&text).ok()?, base))
}

/// A map or an original that cannot be read leaves a place as it was.
pub fn read_quietly(cx: &Context, url: &str) -> Option<String> {
    let path = absolute_path(url).filter(|path| path.is_file())?;
    let pending = cx.root(cx.heap().exception.get());
    let text: Result<String> = check_access(cx, &path).and_then(|()| read(cx, &path));
    text.map_err(|_| cx.throw(pending)).ok()
}

pub fn map_for(cx: &Context, source: &Source) -> Option<Rc<SourceMap>> {
    let (maps, support) = (cx.extension::<Maps>(), Support::of(cx));
    let load =
        || payload_of(cx, source).map(|(it, base)| Rc::new(SourceMap::new(&it, Some(&base))));
    if !support.is_on || !support.in_packages && source.name.contains("node_modules") {
        return None;
    } else if source.origin.is_some() {
        return support.in_evaluated_code.then(load)?;
    }
    let key = (source.name.clone(), source.text.len());
    maps.known.borrow_mut().entry(key).or_insert_with(load).clone()
}

/// With the map, and the index of the source in it.
fn place(
    cx: &Context,
    source: &Source,
    at: LineColumn,
) -> Option<(OriginalPlace, Rc<SourceMap>, usize)> {
    let map = map_for(cx, source)?;
    let mapping = map.find((at.line - 1, at.column - 1))?;
    let (index, (line, column)) = mapping.original?;
    let (url, _) = map.sources.get(index)?;
    let place = OriginalPlace {
        file: absolute_path(url).map_or_else(|| url.clone(), |path| path.to_string_lossy().into()),
        position: LineColumn { line: line.saturating_add(1), column: column.saturating_add(1) },
        name: mapping.name.and_then(|name| map.names.get(name)).cloned(),
    };
    Some((place, map, index))
}

/// The text that a place was generated from, and the offset in it.
pub fn original(cx: &Context, source: &Source, offset: u32) -> Option<(Source, u32)> {
    let (OriginalPlace { file, position, .. }, map, index) =
        place(cx, source, source.line_column(offset))?;
    let (url, text) = &map.sources[index];
    let original = Source::new(file, text.clone().or_else(|| read_quietly(cx, url))?);
    let line = original.line(position.line);
    let mut units = 0;
    let before = line.chars().take_while(|it| {
        units += it.len_utf16() as u32;
        units < position.column
    });
    let offset = line.as_ptr().addr() - original.text.as_ptr().addr()
        + before.map(char::len_utf8).sum::<usize>();
    Some((original, offset as u32))
}
