//! Loaders together, a folder of packages, and reloading.

use joke::*;
use std::fs;
use std::path::Path;

fn write(root: &Path, files: &[(&str, &str)]) -> Result<()> {
    for (name, text) in files {
        let path = root.join(name);
        fs::create_dir_all(path.parent().unwrap())?;
        fs::write(path, text)?;
    }
    Ok(())
}

fn default_export<T: FromJs>(cx: &mut Context, source: &str) -> Result<T> {
    cx.eval_module::<Object>("main.js", source)?.get(cx, "default")
}

#[test]
fn loaders_combine_with_node_modules_and_files() -> Result<()> {
    let folder = tempfile::tempdir()?;
    write(
        folder.path(),
        &[("file.cjs", "exports.d = require('./e.mjs').e"), ("e.mjs", "export const e = 'd'")],
    )?;
    let cx = &mut Context::builder()
        .module_loader(MemoryLoader::new().with("first", "export const a = 'a'"))
        .rust_module("second", |cx, exports| exports.set(cx, "b", "b"))
        .web(true)
        .files(true)
        .build();
    let source = format!(
        "import {{ a }} from 'first'; import {{ b }} from 'second'; import {{ join }} from 'node:path';
        import {{ sep }} from 'path'; import {{ d }} from {:?}; export default join(a, b) + sep + d",
        folder.path().join("file.cjs")
    );
    assert_eq!(default_export::<String>(cx, &source)?, "a/b/d");
    Ok(())
}

#[test]
fn a_loaders_own_failure_is_not_hidden_by_the_next() {
    let builder = Context::builder().rust_module("db", |_, _| Err(Error::new("no connection")));
    let cx = &mut builder.module_loader(MemoryLoader::new()).files(true).build();
    assert_eq!(cx.import::<()>("db").unwrap_err().message(), "no connection");
}

#[test]
fn packages_load_from_their_folder_and_nowhere_else() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let root = folder.path().join("root");
    write(
        folder.path(),
        &[
            ("secret.json", "1"),
            ("node_modules/outer/index.js", ""),
            ("root/node_modules/pad/package.json", r#"{ "exports": "./lib/main.js" }"#),
            (
                "root/node_modules/pad/lib/main.js",
                "exports.width = require('./n.json'); exports.load = require",
            ),
            ("root/node_modules/pad/lib/n.json", "4"),
        ],
    )?;
    #[cfg(unix)]
    std::os::unix::fs::symlink(folder.path().join("secret.json"), root.join("link.json"))?;
    let cx = &mut Context::builder().module_folder(&root).web(true).build();
    assert_eq!(default_export::<u8>(cx, "export { width as default } from 'pad'")?, 4);
    let load: Function = cx.import::<Object>("pad")?.get(cx, "load")?;
    let outside = ["secret.json", "absent.json", "root/link.json", "root/../secret.json", ""];
    let paths = outside.map(|name| folder.path().join(name).to_string_lossy().into_owned());
    for specifier in paths.iter().map(String::as_str).chain(["outer", "../../../../secret.json"]) {
        for error in [load.call::<()>(cx, (specifier,)), cx.import(specifier)] {
            assert_eq!(error.unwrap_err().message(), format!("Cannot find module '{specifier}'"));
        }
    }
    assert!(load.call::<()>(cx, ("fs",)).unwrap_err().message().contains("not available"));
    Ok(())
}

#[test]
fn reloading_frees_the_old_plugin() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let main = "import part from './part.cjs'; export const get = (): number => part.version";
    write(folder.path(), &[("plugin/main.mts", main), ("shared.mjs", "export default {}")])?;
    let cx = &mut Context::builder().module_folder(folder.path()).build();
    let (shared, mut versions) = (cx.import::<Value>("./shared.mjs")?, Vec::new());
    for version in 0..4 {
        write(folder.path(), &[("plugin/part.cjs", &format!("exports.version = {version}"))])?;
        cx.unload_modules(|name| name.starts_with("plugin/"))?;
        let get: Function = cx.import::<Object>("./plugin/main.mts")?.get(cx, "get")?;
        assert_eq!(get.call::<i32>(cx, ())?, version);
        cx.set_global("get", &get)?;
        (0..3).try_for_each(|_| cx.eval::<()>(&format!("get({version})")))?;
        versions.push(WeakHandle::new(cx, &get)?);
    }
    cx.collect_garbage()?;
    let alive: Vec<_> = versions.iter().map(|it| it.upgrade(cx).unwrap().is_some()).collect();
    assert_eq!(alive, [false, false, false, true]);
    assert!(cx.import::<Value>("./shared.mjs")?.strict_equals(cx, &shared)?);
    Ok(())
}

#[test]
fn a_stopped_import_can_be_tried_again() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let work = "for (let i = 0; i < 2e4; i++);";
    write(
        folder.path(),
        &[
            ("once.mjs", "globalThis.runs = (globalThis.runs ?? 0) + 1"),
            ("plain.mjs", &format!("{work} export const n = 1")),
            ("waits.mjs", &format!("await 0; {work} export const n = 1")),
            ("common.cjs", &format!("{work} exports.n = 1")),
        ],
    )?;
    let cx = &mut Context::builder().module_folder(folder.path()).build();
    for name in ["plain.mjs", "waits.mjs", "common.cjs"] {
        let importer = format!("./of-{name}.mjs");
        write(
            folder.path(),
            &[(&importer, &format!("import './once.mjs'; export {{ n }} from './{name}'"))],
        )?;
        cx.set_fuel_limit(Some(5_000))?;
        assert_eq!(cx.import::<()>(&importer).unwrap_err().kind(), ErrorKind::OutOfFuel);
        cx.set_fuel_limit(None)?;
        assert_eq!(cx.import::<Object>(&importer)?.get::<u8>(cx, "n")?, 1, "{name}");
    }
    assert_eq!(cx.global::<u8>("runs")?, 1);
    Ok(())
}
