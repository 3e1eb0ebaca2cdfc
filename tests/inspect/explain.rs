//! The page that `--explain` writes.

use crate::browser::Browser;
use crate::{printed, run};
use serde_json::Value;
use std::fs;

const HOSTILE: &str = r#"const text = "</script><script>window.isHacked = true</script><!--é😀";
class Tag { constructor() { this["<img src=x onerror='window.isHacked = true'>"] = text; } }
new Tag();
console.log(text);
"#;

pub const LESSON: &str =
    "class A { method() { let sum = 0; for (let i = 0; i < 3; i++) sum += i; return sum; } }
class B extends A { method() { return super.method(); } get size() { return 7; } }
class C extends B { static made = 1; }
const object = new C();
console.log(object.method() > 0, object.size);
";

/// A recording, as the page's own script reads it.
pub struct Recording(pub Value);

impl Recording {
    pub fn of_page(page: &str) -> Self {
        let (_, rest) = page.split_once(r#"id="recording">"#).unwrap();
        Self(serde_json::from_str(rest.split_once('<').unwrap().0).unwrap())
    }

    fn of(options: &[&str], program: &str) -> (Self, crate::Run) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("page.html");
        let run = run(&[&["--explain", path.to_str().unwrap()], options].concat(), program);
        (Self::of_page(&fs::read_to_string(path).unwrap()), run)
    }

    pub fn steps(&self) -> &[Value] {
        self.0["steps"].as_array().unwrap()
    }

    pub fn pooled(&self, index: &Value) -> &Value {
        &self.0["pool"][index.as_u64().unwrap() as usize]
    }

    fn list(&self, index: &Value) -> impl Iterator<Item = &Value> {
        self.pooled(index).as_array().unwrap().iter()
    }

    pub fn events(&self, step: &Value) -> Vec<&str> {
        self.list(&step[8]).map(|event| event.as_str().unwrap()).collect()
    }

    fn all_events(&self) -> Vec<&str> {
        self.steps().iter().flat_map(|step| self.events(step)).collect()
    }

    pub fn top_frame(&self, step: &Value) -> &Value {
        self.pooled(&self.pooled(&step[4])[0])
    }

    /// Each name with the text of its value.
    pub fn pairs(&self, pairs: &Value) -> Vec<(String, String)> {
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let pairs = pairs.as_array().unwrap().iter();
        pairs.map(|pair| (text(&pair[0]), text(&self.pooled(&pair[1])["text"]))).collect()
    }

    fn objects<'a>(&'a self, step: &'a Value) -> impl Iterator<Item = &'a Value> {
        self.list(&step[6]).map(|object| self.pooled(object))
    }
}

#[test]
fn a_scripts_text_is_never_markup() {
    let (recording, _) = Recording::of(&[], HOSTILE);
    assert_eq!(recording.0["sources"][0]["text"], HOSTILE);
    assert_eq!(recording.0["isCutShort"], false);
}

#[test]
fn the_page_tells_how_a_run_that_outlasts_it_ended() {
    let program = "for (let i = 0; i < 1e4; i++); console.log('late'); throw new Error('boom');";
    let (recording, run) = Recording::of(&["--explain-steps", "100"], program);
    assert_eq!((recording.steps().len(), &recording.0["isCutShort"]), (100, &true.into()));
    assert_eq!(recording.0["lastOutput"].as_str().unwrap().lines().next(), Some("late"));
    assert!(recording.0["failure"].as_str().unwrap().contains("Error: boom"));
    assert!(run.stderr.contains("only the first 100 steps"), "{run:?}");

    let (recording, _) =
        Recording::of(&["--explain-steps", "9", "--timeout", "100ms"], "for (;;);");
    assert!(recording.0["failure"].as_str().unwrap().contains("time limit"));
}

#[test]
fn a_program_that_cannot_start_gives_the_reason() {
    for (program, reason) in [("let let", "SyntaxError"), ("import './gone.js'", "gone.js")] {
        let (recording, _) = Recording::of(&[], program);
        assert!(
            recording.steps().is_empty()
                && recording.0["failure"].as_str().unwrap().contains(reason)
        );
    }
}

#[test]
fn neither_a_script_nor_a_good_page_is_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let [script, page] =
        ["script.js", "page.html"].map(|name| folder.path().join(name).display().to_string());
    assert_eq!(run(&["--explain", &script], "").status, Some(2));
    fs::write(&page, "good").unwrap();
    assert_eq!(run(&["--explain", &page, &script], "").status, Some(1));
    assert!(fs::read_to_string(page).unwrap() == "good" && !fs::exists(script).unwrap());
}

#[test]
fn the_title_is_the_entrys() {
    let folder = tempfile::tempdir().unwrap();
    let main = folder.path().join("main.mjs");
    fs::write(&main, "import './part.mjs'").unwrap();
    fs::write(folder.path().join("part.mjs"), "export let n = 1").unwrap();
    let (recording, _) = Recording::of(&[main.to_str().unwrap()], "");
    assert_eq!(recording.0["title"], main.to_str().unwrap());
}

#[test]
fn typescript_keeps_its_types() {
    let program = "const twice = (n: number): number => n * 2;\ntwice(1);";
    let (recording, _) = Recording::of(&["--input-type=commonjs-typescript"], program);
    assert_eq!(recording.0["sources"][0]["text"], program);
}

#[test]
fn a_lookup_shows_where_it_ends_and_frames_name_their_class() {
    let (recording, _) = Recording::of(&[], LESSON);
    let events = recording.all_events();
    for expected in [
        "⇢ method: not on C {}, not on C.prototype, found on B.prototype",
        "→ call B.method(), this = C {}",
        "→ call A.method(), this = C {}",
        "→ getter get B.size(), this = C {}",
    ] {
        assert!(events.contains(&expected), "{expected} is not in {events:#?}");
    }
}

#[test]
fn only_a_catch_clause_is_announced_as_one() {
    let program =
        "(async () => { for (const x of [1]) try { throw 1 } finally {} })().catch(() => {});
        try { throw 2 } catch {}";
    let (recording, _) = Recording::of(&[], program);
    let events: Vec<_> =
        recording.all_events().into_iter().filter(|it| it.starts_with('↳')).collect();
    assert_eq!(events, ["↳ cleanup 1", "↳ cleanup 1", "↳ reject 1", "↳ catch 2"]);
}

#[test]
fn objects_show_their_contents() {
    let program = "class K { static count = 4 }
        var map = new Map([['k', 5]]), date = new Date(0), promise = Promise.resolve(6);";
    let (recording, _) = Recording::of(&[], program);
    let objects = recording.objects(recording.steps().last().unwrap());
    let shown: Vec<_> =
        objects.map(|it| format!("{} {:?}", it["title"], recording.pairs(&it["fields"]))).collect();
    for expected in [
        r#""class K" [("count", "4")]"#,
        r#""Map(1)" [("\"k\" ⇒", "5")]"#,
        r#""Date(1970-01-01T00:00:00.000Z)" []"#,
        r#""Promise" [("fulfilled", "6")]"#,
    ] {
        assert!(shown.iter().any(|it| it == expected), "{expected} is not in {shown:#?}");
    }
}

#[test]
fn variables_that_do_not_fit_are_counted() {
    let program: String = (0..103).map(|index| format!("var v{index};")).collect();
    let (recording, _) = Recording::of(&[], &program);
    assert_eq!(recording.pooled(&recording.steps().last().unwrap()[5])["leftOut"], 3);
}

#[test]
fn a_number_is_never_another_objects() -> joke::Result<()> {
    let mut cx = joke::Context::builder().collect_at_every_safepoint(true).build();
    cx.tools().start_recording(1000)?;
    cx.eval::<()>("for (let i = 0; i < 20; i++) [{ i }][0].i")?;
    let recording = Recording::of_page(&cx.tools().finish_recording("", None).unwrap().page);
    let objects = recording.steps().iter().flat_map(|step| recording.objects(step));
    let numbers = objects.filter(|it| it["title"] == "Object").map(|it| it["id"].as_u64());
    assert_eq!(numbers.collect::<std::collections::HashSet<_>>().len(), 20);
    Ok(())
}

#[test]
fn each_literal_is_highlighted_as_it_is_pushed() {
    let program = "f = [41, 'two', { key: null }]; class D { m() {} }";
    let (recording, _) = Recording::of(&[], program);
    let rows = recording.0["functions"][0]["rows"].as_array().unwrap();
    let marked = |mnemonic: &str| {
        let row = rows
            .iter()
            .find(|row| row["text"].as_str().unwrap().split(' ').next() == Some(mnemonic));
        let [start, end] = ["start", "end"].map(|key| row.unwrap()[key].as_u64().unwrap() as usize);
        &program[start..end]
    };
    let mnemonics = [
        "PUSH_INTEGER",
        "PUSH",
        "MAKE_OBJECT",
        "PUSH_NULL",
        "DEFINE_PROPERTY",
        "INITIALIZE_GLOBAL",
    ];
    assert_eq!(
        mnemonics.map(marked),
        ["41", "'two'", "{ key: null }", "null", "key: null", "class D { m() {} }"]
    );
}

#[test]
#[ignore = "needs chromium on the PATH, or CHROMIUM naming it"]
#[cfg(target_os = "linux")]
fn the_page_works_in_a_browser_at_each_width() {
    let (folder, mut browser) = (tempfile::tempdir().unwrap(), Browser::start());
    let open = |browser: &mut Browser, name: &str, width, height| {
        browser.open(&format!("file://{}", folder.path().join(name).display()), width, height);
        browser.run(include_str!("explain_checks.js"));
    };
    printed(&["--explain", folder.path().join("hostile.html").to_str().unwrap()], HOSTILE);
    open(&mut browser, "hostile.html", 1280, 800);
    browser.run("checkStepping()");

    crate::terminal::explain(&folder.path().join("lesson.html"), LESSON).status();
    for (width, height) in [(1280, 800), (683, 800), (390, 700)] {
        open(&mut browser, "lesson.html", width, height);
        browser.run("checkLesson(); checkFit()");
    }
}
