//! Module loaders.

use joke::*;
use std::fs;

fn context(loader: impl ModuleLoader) -> Context {
    Context::builder().collect_at_every_safepoint(true).module_loader(loader).build()
}

#[test]
fn modules_load_from_memory() -> Result<()> {
    let loader = MemoryLoader::new()
        .with("app/main.js", "export { total } from '../lib/total.ts'; globalThis.runs++")
        .with(
            "lib/total.ts",
            "import data from './data.json'; export const total: number = await data.n",
        )
        .with("lib/data.json", r#"{ "n": 3 }"#)
        .with("broken.js", "\nexport export");
    let cx = &mut context(loader);
    cx.set_global("runs", 0)?;
    assert_eq!(cx.import::<Object>("./app/main.js")?.get::<i32>(cx, "total")?, 3);
    let again: Promise = cx.eval("import('app/main.js').then(it => it.total + runs)")?;
    assert_eq!(again.wait::<i32>(cx)?, 4);

    assert_eq!(cx.import::<()>("gone.js").unwrap_err().message(), "Cannot find module 'gone.js'");
    let error = cx.import::<()>("broken.js").unwrap_err();
    assert_eq!((error.kind(), error.position().unwrap().line), (ErrorKind::Syntax, 2));
    let error = cx.eval_module::<()>("a.js", "import 'app/main.js' with { type: 'json' }");
    assert_eq!(error.unwrap_err().name(), "TypeError");
    Ok(())
}

#[test]
fn rust_makes_a_module() -> Result<()> {
    struct Native;

    impl ModuleLoader for Native {
        fn load(&self, cx: &mut Context, name: &str) -> Result<Module> {
            assert_eq!(name, "math");
            let (exports, square) =
                (Object::new(cx)?, Function::new(cx, "square", |x: i32| x * x)?);
            exports.set(cx, "square", square)?;
            Ok(Module::Exports(exports))
        }
    }

    let cx = &mut context(Native);
    let exports: Object =
        cx.eval_module("a", "import { square } from 'math'; export default square(7)")?;
    assert_eq!(exports.get::<i32>(cx, "default")?, 49);
    assert_eq!(cx.import::<()>("other").unwrap_err().kind(), ErrorKind::Panic);
    Ok(())
}

#[test]
fn the_file_loader_keeps_to_its_folder() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (root, secret) = (folder.path().join("root"), folder.path().join("secret.js"));
    fs::create_dir(&root)?;
    fs::write(&secret, "")?;
    fs::write(root.join("a.js"), "export { default } from './b.json' with { type: 'json' }")?;
    fs::write(root.join("b.json"), "5")?;
    #[cfg(unix)]
    std::os::unix::fs::symlink(&secret, root.join("link.js"))?;

    let cx = &mut context(FileLoader::new(&root)?);
    assert_eq!(cx.import::<Object>("a.js")?.get::<i32>(cx, "default")?, 5);
    for specifier in ["../secret.js", "x/../../secret.js", "link.js", secret.to_str().unwrap()] {
        let error = cx.import::<()>(specifier).unwrap_err();
        assert_eq!(error.message(), format!("Cannot find module '{specifier}'"));
    }
    Ok(())
}
