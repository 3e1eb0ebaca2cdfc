//! `--profile`, `--profile-out` and `--stats`.

use crate::run;

const PROGRAM: &str = "
    const shapes = Array.from({ length: 40 }, (_, index) => ({ ['key' + index]: 0, size: 1 }));
    function measure(shape) { return shape.size; }
    function churn() { for (let i = 0; i < 100000; i++) shapes.last = [measure(shapes[i % 40])]; }
    churn();
    process.exit(3);";

#[test]
fn a_profile_names_functions_and_megamorphic_sites() {
    let run = run(&["--profile"], PROGRAM);
    let (functions, sites) = run.stderr.split_once("Megamorphic").expect(&run.stderr);
    assert!(run.status == Some(3) && functions.contains("churn"), "{run:#?}");
    let is_listed = |row: &str| row.contains("size  measure") && row.ends_with("[stdin]:3:44");
    assert!(sites.lines().any(is_listed), "{sites}");
}

#[test]
fn a_cpuprofile_is_a_tree_with_dated_samples() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.cpuprofile");
    assert_eq!(run(&["--profile-out", path.to_str().unwrap()], PROGRAM).stderr, "");
    let profile: serde_json::Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let list = |name: &str| profile[name].as_array().unwrap();
    let children = list("nodes").iter().flat_map(|node| node["children"].as_array().unwrap());
    assert_eq!(children.count(), list("nodes").len() - 1);
    assert!(list("nodes").iter().any(|node| node["callFrame"]["functionName"] == "churn"));
    assert!(list("samples").iter().all(|id| list("nodes").iter().any(|node| node["id"] == *id)));
    assert_eq!(list("samples").len(), list("timeDeltas").len());
    let whole: u64 = list("timeDeltas").iter().map(|delta| delta.as_u64().unwrap()).sum();
    assert_eq!(profile["endTime"], whole);
}

#[test]
fn statistics_count_collections() {
    let report = run(&["--stats"], PROGRAM).stderr;
    let figure = |name: &str| -> f64 {
        let row = report.lines().find(|row| row.ends_with(name)).expect(name);
        row.split_whitespace().next().unwrap().parse().unwrap()
    };
    assert!(figure("collections") >= 1.0 && figure("peak heap") > 0.0, "{report}");
    assert!(figure("longest pause") <= figure("collecting"), "{report}");
}

#[test]
fn a_report_that_cannot_be_written_is_a_failure() {
    let folder = tempfile::tempdir().unwrap();
    let run = run(&["--profile-out", folder.path().to_str().unwrap()], "0");
    assert!(run.status == Some(1) && run.stderr.contains("cannot write"), "{run:#?}");
}
