//! The cache of compiled code. A file that is missed is written anew, which is how hits are told.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

struct Project(tempfile::TempDir);

/// At least `length` bytes of functions, of which `pick(n)` calls the one that gives `word` and `n`.
fn library(word: &str, length: usize) -> String {
    let padding = "~".repeat(400);
    let functions = (0..length / padding.len()).map(|number| {
        format!("function f{number}() {{ /*{padding}*/ return (() => word + {number})(); }}\n")
    });
    let names: Vec<_> = (0..length / padding.len()).map(|number| format!("f{number}")).collect();
    let (functions, names) = (functions.collect::<String>(), names.join(","));
    format!("const word = '{word}';\n{functions}const pick = n => [{names}][n]();\n")
}

impl Project {
    /// With a `main.js` that has a file of its own in the cache.
    fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        project.write_main("one");
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    fn write_main(&self, word: &str) {
        let ending = "const count = Number(globalThis.process?.argv[2] ?? 1);
            for (let n = 1; n < count; n++) pick(n);
            console.log(pick(0));";
        self.write("main.js", &(library(word, 140_000) + ending));
    }

    fn start(&self, program: &str, arguments: &[&str]) -> Child {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.0).env("XDG_CACHE_HOME", self.path("cache"));
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    #[track_caller]
    fn prints(&self, arguments: &[&str], expected: &str) {
        finishes(self.start(env!("CARGO_BIN_EXE_joke"), arguments), expected);
    }

    fn files(&self) -> Vec<PathBuf> {
        let files = fs::read_dir(self.path("cache/joke")).into_iter().flatten();
        files.map(|file| file.unwrap().path()).collect()
    }

    #[track_caller]
    fn only_file(&self) -> PathBuf {
        let [file] = self.files().try_into().unwrap();
        file
    }

    /// Whether a run replaces the cache's only file.
    #[track_caller]
    fn rewrites(&self, arguments: &[&str], expected: &str) -> bool {
        // While it is open, its number cannot be given to another.
        let before = File::open(self.only_file()).unwrap();
        self.prints(arguments, expected);
        before.metadata().unwrap().ino() != self.only_file().metadata().unwrap().ino()
    }
}

#[track_caller]
fn finishes(child: Child, expected: &str) {
    let output = child.wait_with_output().unwrap();
    let text = String::from_utf8_lossy;
    let outcome = (output.status.code(), &*text(&output.stdout), &*text(&output.stderr));
    assert_eq!(outcome, (Some(0), expected, ""));
}

#[test]
fn code_is_kept_privately_and_grows_with_what_is_called() {
    let project = Project::new();
    project.prints(&["main.js"], "one0\n");
    assert_eq!(project.path("cache/joke").metadata().unwrap().mode() & 0o777, 0o700);
    assert_eq!(project.only_file().metadata().unwrap().mode() & 0o777, 0o600);
    assert!(!project.rewrites(&["main.js"], "one0\n"));
    assert!(project.rewrites(&["main.js", "100"], "one0\n"));
    assert!(!project.rewrites(&["main.js", "100"], "one0\n"));
    assert!(project.rewrites(&["main.js", "300"], "one0\n"));
}

#[test]
fn a_change_that_keeps_the_size_and_the_time_is_seen() {
    let project = Project::new();
    project.prints(&["main.js"], "one0\n");
    let before = project.path("main.js").metadata().unwrap();
    project.write_main("two");
    let file = File::options().write(true).open(project.path("main.js")).unwrap();
    file.set_modified(before.modified().unwrap()).unwrap();
    assert_eq!(file.metadata().unwrap().len(), before.len());
    project.prints(&["main.js"], "two0\n");
}

#[test]
fn a_damaged_truncated_or_foreign_file_is_replaced() {
    let (project, other) = (Project::new(), Project::new());
    other.write_main("two");
    other.prints(&["main.js"], "two0\n");
    project.prints(&["main.js"], "one0\n");
    let whole = fs::read(project.only_file()).unwrap();
    let flipped = [3, 20, 40, whole.len() / 2, whole.len() - 1].map(|position| {
        let mut bytes = whole.clone();
        bytes[position] ^= 1;
        bytes
    });
    let cut = [0, 17, whole.len() - 1].map(|length| whole[..length].to_vec());
    for bytes in flipped.into_iter().chain(cut).chain([fs::read(other.only_file()).unwrap()]) {
        fs::write(project.only_file(), bytes).unwrap();
        assert!(project.rewrites(&["main.js"], "one0\n"));
    }
}

#[test]
fn a_file_that_others_could_write_is_not_read() {
    let project = Project::new();
    project.prints(&["main.js"], "one0\n");
    fs::set_permissions(project.only_file(), Permissions::from_mode(0o666)).unwrap();
    assert!(project.rewrites(&["main.js"], "one0\n"));
}

#[test]
fn runs_at_once_leave_one_whole_file() {
    let project = Project::new();
    let start = |count| project.start(env!("CARGO_BIN_EXE_joke"), &["main.js", count]);
    ["1", "50", "100", "1", "50", "100"]
        .map(start)
        .into_iter()
        .for_each(|run| finishes(run, "one0\n"));
    assert!(!project.rewrites(&["main.js"], "one0\n"));
}

#[test]
fn a_cache_that_cannot_be_written_is_passed_over() {
    let project = Project::new();
    let with_no_room = ["-c", "ulimit -f 1; exec \"$0\" main.js", env!("CARGO_BIN_EXE_joke")];
    finishes(project.start("sh", &with_no_room), "one0\n");
    assert_eq!(project.files(), [] as [PathBuf; 0]);
    project.write("cache", "not a folder");
    project.prints(&["main.js"], "one0\n");
}

#[test]
fn some_runs_leave_no_cache() {
    let project = Project::new();
    project.write("small.js", "console.log('small')");
    project.prints(&["small.js"], "small\n");
    project.prints(&["--no-cache", "main.js"], "one0\n");
    project.prints(&["--sandbox", "main.js"], "one0\n");
    project.prints(&["--check", "main.js"], "");
    assert!(!project.path("cache").exists());
}

#[test]
fn small_files_of_every_format_share_a_file() {
    let project = Project::new();
    let part = |word| library(word, 12_000);
    project.write("a.cjs", &(part("a") + "exports.a = pick(1);"));
    project.write("b.js", &(part("b") + "export const b = pick(2) + import.meta.url.slice(-4);"));
    project.write("c.ts", &(part("c") + "enum E { C = 3 }; export const c: string = pick(E.C);"));
    let main = "import {a} from './a.cjs'; import {b} from './b.js'; import {c} from './c.ts';
        console.log(a, b, c);";
    project.write("main.mjs", main);
    project.prints(&["main.mjs"], "a1 b2b.js c3\n");
    assert!(!project.rewrites(&["main.mjs"], "a1 b2b.js c3\n"));
    project.write("a.cjs", &(part("A") + "exports.a = pick(1);"));
    assert!(project.rewrites(&["main.mjs"], "A1 b2b.js c3\n"));
    assert!(!project.rewrites(&["main.mjs"], "A1 b2b.js c3\n"));
}

#[test]
fn the_files_that_were_used_longest_ago_make_room() {
    let project = Project::new();
    project.prints(&["main.js"], "one0\n");
    let old = File::create(project.path(&format!("cache/joke/{:032}", 0))).unwrap();
    old.set_len(256 << 20).unwrap();
    old.set_modified(std::time::UNIX_EPOCH).unwrap();
    project.write("cache/joke/notes.txt", "not the cache's own");
    project.write_main("two");
    project.prints(&["main.js"], "two0\n");
    assert_eq!((old.metadata().unwrap().nlink(), project.files().len()), (0, 3));
}
