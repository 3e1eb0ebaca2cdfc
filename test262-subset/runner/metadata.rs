//! The front matter that says how to run a test: the small part of YAML that test262 uses.

#[derive(Debug, Default, PartialEq)]
pub struct Metadata<'a> {
    pub flags: Vec<&'a str>,
    pub features: Vec<&'a str>,
    pub includes: Vec<&'a str>,
    pub negative: Option<Negative<'a>>,
}

/// The error that a test must end with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Negative<'a> {
    pub phase: Phase,
    pub error_name: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    Parse,
    Resolution,
    Runtime,
}

impl<'a> Metadata<'a> {
    pub fn parse(test: &'a str) -> Result<Self, String> {
        let front = test.split_once("/*---").and_then(|(_, rest)| rest.split_once("---*/"));
        let (front, _) = front.ok_or("the test has no front matter")?;
        let list = |key| entry(front, key).map(items).unwrap_or_default();
        Ok(Self {
            flags: list("flags"),
            features: list("features"),
            includes: list("includes"),
            negative: entry(front, "negative").map(Negative::parse).transpose()?,
        })
    }

    pub fn has_flag(&self, flag: &str) -> bool {
        self.flags.contains(&flag)
    }
}

impl<'a> Negative<'a> {
    fn parse(entry: &'a str) -> Result<Self, String> {
        let field = |key| entry.split_whitespace().skip_while(|&word| word != key).nth(1);
        let phase = match field("phase:") {
            Some("parse") => Phase::Parse,
            Some("resolution") => Phase::Resolution,
            Some("runtime") => Phase::Runtime,
            _ => return Err("the negative test has no known phase".into()),
        };
        Ok(Self { phase, error_name: field("type:").ok_or("the negative test has no type")? })
    }
}

/// What follows a top-level key, up to the next one.
fn entry<'a>(front: &'a str, key: &str) -> Option<&'a str> {
    let line_starts = |text: &'a str| text.match_indices(['\n', '\r']).map(|(at, _)| at + 1);
    let rest =
        line_starts(front).find_map(|at| front[at..].strip_prefix(key)?.strip_prefix(':'))?;
    let end = line_starts(rest).find(|&at| rest[at..].starts_with(char::is_alphabetic));
    Some(&rest[..end.unwrap_or(rest.len())])
}

/// The items of a list, whether in brackets or on lines that start with a dash.
fn items(list: &str) -> Vec<&str> {
    let lines = list.lines().filter_map(|line| line.split('#').next());
    let words = lines.flat_map(|line| line.split(['[', ']', ',', ' ', '\t', '\r']));
    words.filter(|&word| !matches!(word, "" | "-")).collect()
}
