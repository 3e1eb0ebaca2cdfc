//! A plugin host on tokio: `cargo run --example plugin_host`.
//!
//! The plugin is TypeScript. It imports an npm-style package and a module made in Rust, listens for
//! events, and is replaced while the host runs.

use joke::{AsyncContext, Class, Context, Function, Instance, Object, Result, WeakHandle};
use std::cell::RefCell;
use std::fs;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

const PACKAGE: [(&str, &str); 2] = [
    ("node_modules/shout/package.json", r#"{ "name": "shout", "main": "shout.js" }"#),
    ("node_modules/shout/shout.js", "exports.shout = text => text.toUpperCase() + '!';"),
];

const PLUGIN: &str = r#"
import { shout } from "shout";
import { version } from "host";

interface Editor {
  onSave(listener: (file: string) => void): void;
  read(file: string, progress: (percent: number) => void): Promise<string>;
}

export function activate(editor: Editor): void {
  editor.onSave(async (file) => {
    const text = await editor.read(file, (percent) => console.debug(`${percent}%`));
    console.info(`GREETING from API ${version}:`, shout(text));
  });
}
"#;

/// What a plugin sees of the application.
#[derive(Default)]
struct Editor {
    listeners: Vec<Function>,
}

/// Stands in for slow input, and reports to the script on the way.
async fn read(
    _: Instance<Editor>,
    cx: AsyncContext,
    file: String,
    progress: Function,
) -> Result<String> {
    for percent in [50, 100] {
        tokio::time::sleep(Duration::from_millis(5)).await;
        cx.call::<()>(&progress, (percent,)).await?;
    }
    Ok(format!("the text of {file}"))
}

fn new_context(folder: &Path, log: Rc<RefCell<Vec<String>>>) -> Result<Context> {
    let mut cx = Context::builder()
        .memory_limit(32 << 20)
        .running_time_limit(Duration::from_secs(5))
        .dynamic_code(false)
        .timers(true)
        .console_sink(move |level, text| log.borrow_mut().push(format!("{level:?}: {text}")))
        .rust_module("host", |cx, exports| exports.set(cx, "version", 3))
        .module_folder(folder)
        .build();
    Class::<Editor>::new("Editor")
        .method("onSave", |this: &mut Editor, listener: Function| this.listeners.push(listener))
        .async_method("read", read)
        // A listener refers to its editor, so neither could be freed without this.
        .trace(|this, tracer| this.listeners.iter().for_each(|listener| tracer.visit(listener)))
        .build(&mut cx)?;
    Ok(cx)
}

/// Loads the plugin afresh. The package that it imports stays loaded.
async fn load_plugin(cx: &mut Context) -> Result<Instance<Editor>> {
    cx.unload_modules(|name| name.starts_with("greeter/"))?;
    let plugin: Object = cx.import_async("./greeter/main.mts").await?;
    let editor = Instance::new(cx, Editor::default())?;
    plugin.call_method::<()>(cx, "activate", (&editor,))?;
    Ok(editor)
}

fn announce_save(cx: &mut Context, editor: &Instance<Editor>, file: &str) -> Result<()> {
    // A listener may add another, so the editor must not stay borrowed.
    let listeners = editor.borrow()?.listeners.clone();
    listeners.iter().try_for_each(|listener| listener.call(cx, (file,)))
}

fn write(folder: &Path, name: &str, text: &str) -> std::io::Result<()> {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap_or(folder))?;
    fs::write(path, text)
}

async fn run(folder: &Path) -> Result<()> {
    let log = Rc::new(RefCell::new(Vec::new()));
    let cx = &mut new_context(folder, log.clone())?;
    let mut old_editors = Vec::new();
    for greeting in ["Hello", "Kia ora"] {
        write(folder, "greeter/main.mts", &PLUGIN.replace("GREETING", greeting))?;
        let editor = load_plugin(cx).await?;
        announce_save(cx, &editor, "notes.txt")?;

        // The loop can be raced with anything, and the host can call in when that wins.
        let _ = tokio::time::timeout(Duration::from_millis(7), cx.run_event_loop_async()).await;
        announce_save(cx, &editor, "list.txt")?;
        cx.run_event_loop_async().await?;

        log.borrow_mut().drain(..).for_each(|line| println!("{line}"));
        old_editors.push(WeakHandle::new(cx, &editor)?);
    }

    cx.collect_garbage()?;
    for editor in old_editors {
        assert!(editor.upgrade(cx)?.is_none(), "an old plugin's editor was not freed");
    }
    Ok(())
}

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    PACKAGE.iter().try_for_each(|(name, text)| write(folder.path(), name, text))?;
    // A context is not `Send`, so its task runs in `block_on` or a `LocalSet`.
    tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()?
        .block_on(run(folder.path()))
}
