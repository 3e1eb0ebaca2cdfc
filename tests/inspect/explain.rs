//! The page that `--explain` writes.

use crate::{printed, run};
use std::path::Path;
use std::process::Command;

const HOSTILE: &str = r#"const text = "</script><script>window.isHacked = true</script><!--é😀";
class Tag { constructor() { this["<img src=x onerror='window.isHacked = true'>"] = text; } }
new Tag();
console.log(text);
"#;

fn page(folder: &Path, options: &[&str], program: &str) -> String {
    let path = folder.join("page.html");
    printed(&[&["--explain", path.to_str().unwrap()], options].concat(), program);
    std::fs::read_to_string(path).unwrap()
}

fn recording(page: &str) -> serde_json::Value {
    let (_, rest) = page.split_once(r#"id="recording">"#).unwrap();
    serde_json::from_str(rest.split_once('<').unwrap().0).unwrap()
}

#[test]
fn a_scripts_text_is_never_markup() {
    let recording = recording(&page(tempfile::tempdir().unwrap().path(), &[], HOSTILE));
    assert_eq!(recording["sources"][0]["text"], HOSTILE);
    assert_eq!(recording["isCutShort"], false);
}

#[test]
fn the_program_outlasts_the_recording() {
    let program = "const add = (a, b) => a + b; let sum = 0;
        for (let i = 0; i < 1e5; i++) sum = add(sum, 1);
        if (sum !== 1e5) throw sum;";
    let folder = tempfile::tempdir().unwrap();
    let recording = recording(&page(folder.path(), &["--explain-steps", "100"], program));
    assert_eq!(recording["steps"].as_array().unwrap().len(), 100);
    assert_eq!(recording["isCutShort"], true);
}

#[test]
fn a_script_is_not_taken_for_the_page() {
    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("script.js");
    assert_eq!(run(&["--explain", script.to_str().unwrap()], "").status, Some(2));
    assert!(!script.exists());
}

#[test]
#[ignore = "needs chromium on the PATH, or CHROMIUM naming it"]
fn the_page_steps_both_ways_in_a_browser() {
    let folder = tempfile::tempdir().unwrap();
    let checks = include_str!("explain_checks.js");
    let path = folder.path().join("checked.html");
    let page = page(folder.path(), &[], HOSTILE);
    std::fs::write(&path, format!("{page}<script>{checks}</script>")).unwrap();

    let mut browser = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    browser.args(["--headless", "--disable-gpu", "--no-first-run", "--disable-sync"]);
    browser.args([
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-quic",
    ]);
    // Chromium refuses to start as root with its sandbox.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&path.metadata().unwrap()) == 0 {
        browser.arg("--no-sandbox");
    }
    browser.arg(format!("--user-data-dir={}", folder.path().join("browser").display()));
    let output = browser.arg("--dump-dom").arg(&path).output().unwrap();
    let document = String::from_utf8_lossy(&output.stdout);
    let verdict =
        document.split_once("data-verdict=\"").and_then(|(_, rest)| rest.split('"').next());
    assert_eq!(verdict, Some("passed"), "{}", String::from_utf8_lossy(&output.stderr));
}
