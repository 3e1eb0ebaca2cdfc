//! Every variable that the debugger or the page shows is what the program would read there.
//!
//! Each generated program runs once reading all of its names at each mark, and then with bare marks
//! under each tool. So the tools also see the variables that nothing reads, whose locals are reused.

use crate::explain::Recording;
use fastrand::Rng;
use joke::tools::Resume;
use joke::{Context, Result};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

const SEEDS: u64 = 40;
const LEXICAL: [&str; 4] = ["a", "b", "c", "d"];
const NAMES: [&str; 8] = ["a", "b", "c", "d", "v", "w", "globalVar", "globalLet"];
const UNINITIALISED: &str = "<uninitialized>";

type Shown = BTreeMap<String, String>;

struct Generator(Rng);

impl Generator {
    /// Statements that may declare each of `free` once.
    fn statements(&mut self, depth: u32, free: &mut Vec<&str>) -> String {
        (0..self.0.u32(1..4)).map(|_| self.statement(depth, free) + " MARK ").collect()
    }

    /// A block's statements, where `taken` is declared already.
    fn body(&mut self, depth: u32, taken: &str) -> String {
        let mut free: Vec<_> = LEXICAL.into_iter().filter(|&name| name != taken).collect();
        format!("MARK {}", self.statements(depth - 1, &mut free))
    }

    fn statement(&mut self, depth: u32, free: &mut Vec<&str>) -> String {
        let (name, number) = (LEXICAL[self.0.usize(..4)], self.0.u32(..1000));
        let choice = self.0.u32(..if depth == 0 { 5 } else { 14 });
        match choice {
            0..=2 if !free.is_empty() => {
                let (keyword, name) = (
                    ["let", "const"][self.0.usize(..2)],
                    free.swap_remove(self.0.usize(..free.len())),
                );
                format!("{keyword} {name} = {number};")
            }
            0..=3 => format!("var {} = {number};", ["v", "w"][self.0.usize(..2)]),
            4 => format!("try {{ {} = {number}; }} catch {{}}", NAMES[self.0.usize(..8)]),
            5 => format!("{{ {} }}", self.body(depth, "")),
            6 => format!("for (let {name} = 0, n = 0; n < 2; n++) {{ {} }}", self.body(depth, "")),
            7 => format!("for (const {name} of [{number}, 1]) {{ {} }}", self.body(depth, "")),
            8 => format!(
                "try {{ {} throw {number}; }} catch ({name}) {{ {} }}",
                self.body(depth, ""),
                self.body(depth, name)
            ),
            9 => format!("(({name}) => {{ {} }})({number});", self.body(depth, name)),
            10 => format!(
                "[...(function* ({name} = {number}) {{ yield; {} }})()];",
                self.body(depth, name)
            ),
            11 => format!("(async () => {{ await 0; {} }})();", self.body(depth, "")),
            12 => {
                format!("try {{ {} }} finally {{ {} }}", self.body(depth, ""), self.body(depth, ""))
            }
            _ => {
                let free = &mut LEXICAL.to_vec();
                let [first, second] = [(); 2].map(|()| self.statements(depth - 1, free));
                format!("switch ({}) {{ case 0: {first} case 1: MARK {second} }}", number % 2)
            }
        }
    }
}

fn program(seed: u64) -> String {
    let body = Generator(Rng::with_seed(seed)).body(4, "");
    format!(
        "'use strict'; MARK var globalVar = 1; MARK let globalLet = 2; (function () {{ {body} }})(); MARK"
    )
}

/// At each mark, the names that are in scope.
fn what_the_program_reads(program: &str) -> Result<Vec<Shown>> {
    let reads = NAMES.map(|name| {
        format!(
            "try {{ seen.{name} = `${{{name}}}` }} catch (error) {{
                if (error.message.includes('initialization')) seen.{name} = '{UNINITIALISED}' }}"
        )
    });
    let mut cx = Context::new();
    cx.eval::<()>("var all = [], seen")?;
    cx.eval::<()>(&program.replace("MARK", &format!("all.push(seen = {{}}); {}", reads.concat())))?;
    cx.global("all")
}

#[test]
fn the_debugger_shows_every_variable_rightly() -> Result<()> {
    for program in (0..SEEDS).map(program) {
        let mut expected = what_the_program_reads(&program)?;
        expected.iter_mut().for_each(|seen| seen.retain(|name, _| !name.starts_with("global")));
        let (mut cx, shown) = (Context::new(), Rc::new(RefCell::new(Vec::new())));
        let pauses = shown.clone();
        cx.tools().start_debugger(move |cx, _, pause| {
            let mut seen = Shown::new();
            for variable in pause.frames[0].variables(cx)?.into_iter().filter(|it| it.name != "n") {
                let text = variable.value.map(|value| value.to_text(cx)).transpose()?;
                assert_eq!(
                    pause.frames[0].evaluate(cx, &format!("`${{{}}}`", variable.name)).ok(),
                    text
                );
                seen.insert(variable.name, text.unwrap_or(UNINITIALISED.into()));
            }
            pauses.borrow_mut().push(seen);
            Ok(Resume::Continue)
        });
        cx.eval::<()>(&program.replace("MARK", "debugger;"))?;
        cx.tools().stop_debugger();
        assert_eq!(shown.take(), expected, "{program}");
    }
    Ok(())
}

#[test]
fn the_page_shows_no_variable_wrongly() -> Result<()> {
    let mut count = 0;
    for program in (0..SEEDS).map(program) {
        let (expected, mut cx) = (what_the_program_reads(&program)?, Context::new());
        cx.define_function("mark", || ())?;
        cx.tools().start_recording(100_000)?;
        cx.eval::<()>(&program.replace("MARK", "mark();"))?;
        let recording = Recording::of_page(&cx.tools().finish_recording("", None).unwrap().page);
        let marks = recording
            .steps()
            .iter()
            .filter(|it| recording.events(it).contains(&"↔ builtin mark()"));
        assert_eq!(marks.clone().count(), expected.len());
        for (step, expected) in marks.zip(expected) {
            let lists = [&recording.top_frame(step)["variables"], &step[5]];
            let shown: Shown = lists
                .iter()
                .flat_map(|it| recording.pairs(&recording.pooled(it)["pairs"]))
                .collect();
            assert!(shown.contains_key("globalVar") && shown.contains_key("globalLet"));
            for (name, text) in shown.iter().filter(|(name, _)| *name != "n") {
                assert_eq!(Some(text), expected.get(name), "{name} in {program}");
                count += 1;
            }
        }
    }
    assert!(count > 3000, "only {count} variables were shown");
    Ok(())
}
