//! Replays the REPL session in `docs/objects.md`. `UPDATE_DOCS=1` rewrites its output there.

use crate::printed;

const PATH: &str = "docs/objects.md";

#[test]
fn the_tour_shows_real_output() {
    let written = std::fs::read_to_string(PATH).unwrap();
    let (mut replayed, mut inputs) = (String::new(), String::new());
    let (mut is_in_session, mut shown) = (false, 0);
    for line in written.split_inclusive('\n') {
        if line.starts_with("```") {
            is_in_session = line == "```text\n";
        } else if is_in_session {
            let Some(input) = line.strip_prefix("> ") else { continue };
            inputs += input;
            let output = printed(&["-i"], &inputs);
            replayed += &(format!("{line}{}", &output[shown..]).trim_end().to_owned() + "\n");
            shown = output.len();
            continue;
        }
        replayed += line;
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return std::fs::write(PATH, replayed).unwrap();
    }
    assert!(replayed == written, "{PATH} is out of date: run this with UPDATE_DOCS=1");
}
