//! Makes a JavaScript program from a seed, by expanding `grammar.txt`.

use fastrand::Rng;
use std::collections::HashMap;

const GRAMMAR: &str = include_str!("grammar.txt");
const PRELUDE: &str = include_str!("prelude.js");

const SUBJECTS: usize = 3;
const LATER_PHASES: usize = 4;
/// Enough calls for the native tier to compile a function before its types change.
pub const HOT_ROUNDS: u32 = 1100;

/// A program that calls each of its functions `rounds` times, and then with other kinds of value.
pub fn program(seed: u64, rounds: u32) -> String {
    let mut generator = Generator {
        rules: parse_rules(),
        random: Rng::with_seed(seed),
        text: format!("const ROUNDS = {rounds};\n{PRELUDE}\n"),
        expansions: 0,
    };
    let phases = ",\n@phase".repeat(LATER_PHASES);
    for _ in 0..SUBJECTS {
        let depth = Depth { statements: generator.random.u32(2..5), expressions: 6 };
        generator.write(&format!("exercise(@subject, [\n@firstPhase{phases},\n]);\n"), depth);
    }
    generator.text
}

/// Each rule's alternatives, with the likelier ones repeated.
type Rules = HashMap<&'static str, Vec<&'static str>>;

fn parse_rules() -> Rules {
    let paragraphs = GRAMMAR.split("\n\n").filter(|paragraph| !paragraph.starts_with('#'));
    let rules = paragraphs.map(|paragraph| {
        let mut lines = paragraph.lines();
        let name = lines.next().expect("a rule has a name").trim_matches(['[', ']']);
        (name, lines.flat_map(weighted).collect())
    });
    rules.collect()
}

fn weighted(line: &str) -> impl Iterator<Item = &str> {
    let split = line.split_once("* ").and_then(|(count, rest)| Some((count.parse().ok()?, rest)));
    let (count, alternative) = split.unwrap_or((1, line));
    std::iter::repeat_n(alternative, count)
}

/// How much deeper each may nest.
#[derive(Clone, Copy)]
struct Depth {
    statements: u32,
    expressions: u32,
}

struct Generator {
    rules: Rules,
    random: Rng,
    text: String,
    expansions: u32,
}

impl Generator {
    fn write(&mut self, template: &str, depth: Depth) {
        self.expansions += 1;
        let template = template.replace("@@", &self.expansions.to_string());
        let mut pieces = template.split('@');
        self.text.extend(pieces.next());
        for piece in pieces {
            let rest = piece.trim_start_matches(|letter: char| letter.is_ascii_alphabetic());
            self.expand(&piece[..piece.len() - rest.len()], depth);
            self.text.push_str(rest);
        }
    }

    fn expand(&mut self, name: &str, depth: Depth) {
        if matches!(name, "statement" | "loop") {
            return self.expand_statement(name, depth.statements);
        }
        let alternatives = &self.rules[name];
        let is_free = depth.expressions > 0 || alternatives.iter().all(|text| !text.contains('@'));
        let choice = if is_free { self.random.usize(..alternatives.len()) } else { 0 };
        let expressions = depth.expressions.saturating_sub(1);
        self.write(alternatives[choice], Depth { expressions, ..depth });
    }

    fn expand_statement(&mut self, name: &str, depth: u32) {
        let nests = |text: &str| text.contains("@block") || text.contains("@loop");
        let mut alternatives = self.rules[name].clone();
        alternatives.retain(|text| name == "loop" || depth > 1 || !nests(text));
        let choice = self.random.choice(alternatives).expect("some statements do not nest");
        let expressions = self.random.u32(1..5);
        // A line for each statement lets a failing program be cut down line by line.
        let statements = depth.saturating_sub(1);
        self.write(&format!("\n{choice}\n"), Depth { statements, expressions });
    }
}
