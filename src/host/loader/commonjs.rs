//! CommonJS: `Module`, and the steps from a request to its exports.
//!
//! `require` calls `module.require`, `Module._load`, `module.load`, a function of `Module._extensions`
//! and `module._compile`. Each is looked up as it is needed, since tools replace them.

use super::resolve::{File, has_all_files, string_array};
use super::search::package_folders;
use super::{Code, Format, hooks, import, lookup, require, source};
use crate::base::text::TextBuffer;
use crate::builtins::json;
use crate::bytecode::Source;
use crate::compiler::parse::COMMON_JS_PARAMETERS;
use crate::heap::Persistent;
use crate::host::errors::{self, put_text};
use crate::host::{entry, node};
use crate::runtime::*;
use std::cell::RefCell;
use std::path::{Path, PathBuf};

pub const WRAPPER: [&str; 2] =
    ["(function (exports, require, module, __filename, __dirname) { ", "\n});"];

static CLASS: Intrinsic = Intrinsic::constructor(
    "Module",
    0,
    construct,
    Some(&PROTOTYPE),
    &[
        intrinsic("_cache", &CACHE).enumerable(),
        intrinsic("_pathCache", &PATH_CACHE).enumerable(),
        intrinsic("_extensions", &EXTENSIONS).enumerable(),
        intrinsic("wrap", &WRAP),
        method("_load", 3, load_request).enumerable(),
        method("runMain", 1, run_main).enumerable(),
        method("_preloadModules", 1, preload_modules).enumerable(),
        intrinsic("Module", &CLASS).enumerable(),
    ],
)
.with(&[lookup::MEMBERS, node::module::MEMBERS]);

/// `require.cache`: each module, under its file's name.
static CACHE: Intrinsic = Intrinsic::object(&[]).without_prototype();
static PATH_CACHE: Intrinsic = Intrinsic::object(&[]).without_prototype();

static EXTENSIONS: Intrinsic = Intrinsic::object(&[
    method(".js", 2, load_script).enumerable(),
    method(".json", 2, load_json).enumerable(),
    method(".node", 2, |cx, _| Err(node::absent::not_supported(cx, "A native addon"))).enumerable(),
])
.without_prototype();

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    intrinsic("constructor", &CLASS),
    method("load", 1, load_file).enumerable(),
    method("require", 1, require_method).enumerable(),
    intrinsic("_compile", &COMPILE).enumerable(),
]);

static COMPILE: Intrinsic = Intrinsic::function("_compile", 2, |cx, args| {
    let text = errors::require_string(cx, "content", args.get(cx, 0))?;
    let path = PathBuf::from(errors::require_string(cx, "filename", args.get(cx, 1))?);
    let format =
        args.get(cx, 2).as_string().and_then(|name| hooks::format_named(&name.to_utf8(cx)));
    // A script may pass any text, so this is `eval` by another name.
    cx.ensure_can_compile_strings()?;
    cx.reserve_for_compiling(&text)?;
    compile_and_run(cx, args.this(cx).to_object(cx)?, &File { path, format }, text)
});

static WRAP: Intrinsic = Intrinsic::function("wrap", 1, |cx, args| {
    let ([opening, closing], body) = (wrapper(cx)?, args.get(cx, 0).to_string(cx)?.to_utf8(cx));
    Ok(cx.new_string([opening, body, closing].concat())?.into())
});

#[derive(Default)]
struct Loading {
    /// `require.main`
    main: RefCell<Option<Persistent>>,
    /// The code of a file that `import` has compiled and is about to load.
    prepared: RefCell<Option<(PathBuf, Code)>>,
}

pub fn class(cx: &Context) -> Object {
    cx.intrinsic(&CLASS)
}

pub fn call_static(cx: &mut Context, name: &str, arguments: &[Local]) -> Result<Local> {
    class(cx).local().invoke(cx, name, arguments)
}

pub(super) fn main_module(cx: &Context) -> Local {
    let loading = cx.extension::<Loading>();
    loading.main.borrow().as_ref().map_or(Local::UNDEFINED, |main| cx.persisted(main))
}

fn cache(cx: &mut Context) -> Result<Object> {
    class(cx).get(cx, name!("_cache"))?.to_object(cx)
}

/// Whether code has run ahead of the first entry, and so may have changed how that is to be loaded.
pub fn may_be_customised(cx: &Context) -> bool {
    has_all_files(cx) && main_module(cx).is_undefined() && !class(cx).inside(cx).is_untouched()
}

pub(super) fn extensions(cx: &mut Context) -> Result<Vec<String>> {
    let keys = class(cx).get(cx, name!("_extensions"))?.to_object(cx)?.own_keys(cx)?;
    Ok(keys.into_iter().filter_map(Key::as_name).map(|name| name.to_utf8(cx)).collect())
}

pub(super) fn text_property(cx: &mut Context, holder: Local, key: &str) -> Result<Option<String>> {
    let Some(holder) = holder.as_object() else { return Ok(None) };
    Ok(holder.get(cx, key)?.as_string().map(|text| text.to_utf8(cx)))
}

fn directory_of(path: &Path) -> &Path {
    path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(".".as_ref())
}

fn path_string(cx: &Context, path: &Path) -> Result<Local> {
    Ok(cx.new_string(&*path.to_string_lossy())?.into())
}

fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    let module = match args.new_target() {
        Some(target) => {
            let prototype = target.prototype_for_instance(cx, &PROTOTYPE)?;
            cx.new_object_inheriting(Some(prototype))
        }
        None => args.this(cx).require_object(cx, "The receiver of Module")?,
    };
    let id =
        args.get(cx, 0).defined().map(|id| errors::require_string(cx, "id", id)).transpose()?;
    initialize(cx, module, id.unwrap_or_default().as_ref(), args.get(cx, 1)).map(Local::from)
}

fn initialize(cx: &mut Context, module: Object, id: &Path, parent: Local) -> Result<Object> {
    for (key, value) in [
        (name!("id"), path_string(cx, id)?),
        (name!("path"), path_string(cx, directory_of(id))?),
        (name!("exports"), cx.new_object().into()),
        (name!("filename"), Local::NULL),
        (name!("loaded"), Local::FALSE),
        (name!("children"), cx.new_array(&[]).into()),
    ] {
        module.create_data_property(cx, key, value)?;
    }
    module.define(cx, name!("parent"), Descriptor::data(parent, Attributes::HIDDEN))?;
    adopt(cx, parent, module).map(|()| module)
}

fn adopt(cx: &mut Context, parent: Local, child: Object) -> Result<()> {
    let Some(parent) = parent.as_object() else { return Ok(()) };
    let Some(children) = parent.get(cx, name!("children"))?.as_object() else { return Ok(()) };
    if children.inside(cx).dense_values().all(|known| known != child.inside(cx).into()) {
        let count = children.length_of_array_like(cx)?;
        children.set(cx, count, child)?;
    }
    Ok(())
}

fn unloaded(cx: &mut Context, id: &Path, parent: Local) -> Result<Object> {
    initialize(cx, cx.new_object_inheriting(Some(cx.intrinsic(&PROTOTYPE))), id, parent)
}

/// A module for code that is compiled and run by other means.
pub fn new_module(cx: &mut Context, path: &Path) -> Result<Object> {
    let module = unloaded(cx, path, Local::NULL)?;
    module.set(cx, name!("filename"), path_string(cx, path)?)?;
    module.set(cx, name!("paths"), string_array(cx, package_folders(directory_of(path)))?)?;
    Ok(module)
}

/// The module of the entry file.
pub fn new_main_module(cx: &mut Context, path: &Path) -> Result<Object> {
    let module = new_module(cx, path)?;
    make_main(cx, module)?;
    cx.intrinsic(&CACHE).put(cx, &*path.to_string_lossy(), module, Attributes::PLAIN);
    Ok(module)
}

fn make_main(cx: &Context, module: Object) -> Result<()> {
    cx.extension::<Loading>().main.replace(Some(cx.persist(module)));
    put_text(cx, module, "id", ".")
}

fn run_main(cx: &mut Context, args: Args) -> Result<Local> {
    let path = match args.get(cx, 0).defined() {
        Some(path) => path,
        None => node::exports(cx, "process")?.get(cx, name!("argv"))?.get(cx, 1u32)?,
    };
    call_static(cx, "_load", &[path, Local::NULL, Local::TRUE]).map(|_| Local::UNDEFINED)
}

/// Requires each of a list of modules, from the current directory.
fn preload_modules(cx: &mut Context, args: Args) -> Result<Local> {
    let Some(requests) = args.get(cx, 0).as_object() else { return Ok(Local::UNDEFINED) };
    let parent = new_module(cx, &super::location(cx, "[preload]"))?;
    for request in requests.to_arguments(cx)? {
        parent.local().invoke(cx, name!("require"), &[request])?;
    }
    Ok(Local::UNDEFINED)
}

/// The values of [`COMMON_JS_PARAMETERS`].
fn variables(cx: &mut Context, module: Object, path: &Path) -> Result<[Local; 5]> {
    Ok([
        module.get(cx, name!("exports"))?,
        require::new_require(cx, module)?.into(),
        module.into(),
        path_string(cx, path)?,
        path_string(cx, directory_of(path))?,
    ])
}

pub fn define_globals(cx: &mut Context, module: Object, path: &Path) -> Result<()> {
    for (name, value) in COMMON_JS_PARAMETERS.into_iter().zip(variables(cx, module, path)?) {
        cx.global().try_define(cx, name, Descriptor::data(value, Attributes::HIDDEN))?;
    }
    Ok(())
}

/// Runs code as the body of a module. A classic script gets the module's variables as globals.
pub fn run(cx: &mut Context, module: Object, path: &Path, code: Code) -> Result<Local> {
    let result = run_body(cx, module, path, code)?;
    module.try_set(cx, name!("loaded"), Local::TRUE, module.into()).map(|_| result)
}

fn run_body(cx: &mut Context, module: Object, path: &Path, code: Code) -> Result<Local> {
    match code {
        Code::Script(function) => {
            define_globals(cx, module, path)?;
            cx.run_script(function)
        }
        Code::CommonJs(function) => call_body(cx, cx.instantiate(function).into(), module, path),
        Code::Module(code) if main_module(cx).strict_equals(cx, module) => {
            cx.extension::<Loading>().main.take();
            entry::run_module_code(cx, code).map(|()| Local::UNDEFINED)
        }
        Code::Module(code) => {
            let exports = import::require_module(cx, path, code)?;
            module.set(cx, name!("exports"), exports).map(|()| exports)
        }
    }
}

fn call_body(cx: &mut Context, body: Local, module: Object, path: &Path) -> Result<Local> {
    let arguments = variables(cx, module, path)?;
    cx.call(body, arguments[0], &arguments)
}

fn require_method(cx: &mut Context, args: Args) -> Result<Local> {
    if errors::require_string(cx, "id", args.get(cx, 0))?.is_empty() {
        return Err(errors::invalid_value(cx, "id", "must be a non-empty string", args.get(cx, 0)));
    }
    call_static(cx, "_load", &[args.get(cx, 0), args.this(cx), Local::FALSE])
}

/// `Module._load(request, parent, isMain)`
fn load_request(cx: &mut Context, args: Args) -> Result<Local> {
    let (request, parent) =
        (errors::require_string(cx, "request", args.get(cx, 0))?, args.get(cx, 1));
    if request.starts_with("node:") && !hooks::has_any(cx) {
        return node::exports(cx, &request).map(Local::from);
    }
    let name = hooks::resolve_required(cx, args.get(cx, 0), parent, args.get(cx, 2))?;
    load_named(cx, &name, parent, args.get(cx, 2).to_boolean(cx))
}

/// The exports of a file that `import` has found. `code` spares compiling it again.
pub(super) fn load(cx: &mut Context, path: &Path, code: Option<Code>) -> Result<Local> {
    let loading = cx.extension::<Loading>();
    loading.prepared.replace(code.map(|code| (path.into(), code)));
    let exports = load_named(cx, &path.to_string_lossy(), Local::UNDEFINED, false);
    loading.prepared.take();
    exports
}

fn load_named(cx: &mut Context, name: &str, parent: Local, is_main: bool) -> Result<Local> {
    let (cache, key) = (cache(cx)?, name.to_key(cx));
    if let Some(known) = cache.get(cx, key)?.as_object() {
        adopt(cx, parent, known)?;
        return known.get(cx, name!("exports"));
    } else if node::builtin_name(name).is_some() {
        return node::exports(cx, name).map(Local::from);
    }
    let module = unloaded(cx, name.as_ref(), parent)?;
    if is_main {
        make_main(cx, module)?;
    }
    cache.set(cx, key, module)?;
    if let Err(thrown) = module.local().invoke(cx, name!("load"), &[cx.new_string(name)?.into()]) {
        // After a stop too, or the next `require` would get half a module.
        if !cache.inside(cx).is_proxy() {
            cache.try_delete(cx, key)?;
        }
        return Err(thrown);
    }
    module.get(cx, name!("exports"))
}

/// Takes the chosen files out of the cache.
pub(super) fn forget(cx: &mut Context, is_chosen: impl Fn(&str) -> bool) -> Result<()> {
    let cache = cache(cx)?;
    for key in cache.own_keys(cx)? {
        if is_chosen(&key.describe(cx)) {
            cache.try_delete(cx, key)?;
        }
    }
    class(cx).set(cx, name!("_pathCache"), cx.new_object_inheriting(None))
}

/// `module.load(filename)`, which goes by the longest extension that has a function.
fn load_file(cx: &mut Context, args: Args) -> Result<Local> {
    let (module, filename) = (args.this(cx).to_object(cx)?, args.get(cx, 0));
    let path = PathBuf::from(errors::require_string(cx, "filename", filename)?);
    module.set(cx, name!("filename"), filename)?;
    let paths = call_static(cx, "_nodeModulePaths", &[path_string(cx, directory_of(&path))?])?;
    module.set(cx, name!("paths"), paths)?;
    let (name, known) = (path.file_name().unwrap_or_default().to_string_lossy(), extensions(cx)?);
    let mut endings = name.match_indices('.').filter(|&(at, _)| at > 0).map(|(at, _)| &name[at..]);
    let extension = endings.find(|ending| known.iter().any(|it| it == ending)).unwrap_or(".js");
    class(cx).get(cx, name!("_extensions"))?.invoke(cx, extension, &[module.into(), filename])?;
    module.try_set(cx, name!("loaded"), Local::TRUE, module.into()).map(|_| Local::UNDEFINED)
}

/// The arguments of a function of `Module._extensions`.
fn module_and_path(cx: &mut Context, args: Args) -> Result<(Object, PathBuf)> {
    let path = errors::require_string(cx, "filename", args.get(cx, 1))?;
    Ok((args.get(cx, 0).to_object(cx)?, path.into()))
}

fn load_script(cx: &mut Context, args: Args) -> Result<Local> {
    let (module, path) = module_and_path(cx, args)?;
    let compile = module.get(cx, name!("_compile"))?;
    let is_plain = cx.is_intrinsic(compile, &COMPILE);
    let prepared = cx.extension::<Loading>().prepared.take();
    if let Some((_, code)) = prepared.filter(|(prepared, _)| is_plain && *prepared == path) {
        return run_body(cx, module, &path, code);
    }
    let (text, format) = hooks::load_required(cx, &path)?;
    match format.as_deref() {
        Some("json") => return export_json(cx, module, &path, &text),
        _ if is_plain => {
            let format = format.as_deref().and_then(hooks::format_named);
            return compile_and_run(cx, module, &File { path, format }, text);
        }
        _ => {}
    }
    // A tool that rewrites the text may well change its format, so that is detected afresh.
    cx.call(compile, module, &[cx.new_string(text)?.into(), args.get(cx, 1)])
}

fn load_json(cx: &mut Context, args: Args) -> Result<Local> {
    let (module, path) = module_and_path(cx, args)?;
    let (text, _) = hooks::load_required(cx, &path)?;
    export_json(cx, module, &path, &text)
}

fn export_json(cx: &mut Context, module: Object, path: &Path, text: &str) -> Result<Local> {
    let value = parse_json(cx, &path.to_string_lossy(), text)?;
    module.set(cx, name!("exports"), value).map(|()| Local::UNDEFINED)
}

pub(super) fn parse_json(cx: &mut Context, name: &str, text: &str) -> Result<Local> {
    json::parse_text(cx, TextBuffer::from(text).as_text()).or_else(|thrown| {
        let message = cx.catch(thrown)?.get(cx, name!("message"))?.to_string(cx)?.to_utf8(cx);
        Err(cx.syntax_error(format!("{name}: {message}")))
    })
}

/// `Module.wrapper`, which exists only once `node:module` has been loaded.
fn wrapper(cx: &mut Context) -> Result<[String; 2]> {
    let Some(parts) = class(cx).get(cx, name!("wrapper"))?.as_object() else {
        return Ok(WRAPPER.map(String::from));
    };
    let mut part = |index: u32| Ok(parts.get(cx, index)?.to_string(cx)?.to_utf8(cx));
    Ok([part(0)?, part(1)?])
}

fn compile_and_run(cx: &mut Context, module: Object, file: &File, text: String) -> Result<Local> {
    let wrap = class(cx).get(cx, name!("wrap"))?;
    let is_wrapped_plainly = cx.is_intrinsic(wrap, &WRAP) && wrapper(cx)? == WRAPPER;
    if is_wrapped_plainly || file.format == Some(Format::Module) {
        let code = source::compile(cx, &file.path, text, file.formats());
        let code = code.map_err(|thrown| import::name_the_file(cx, thrown, None))?;
        return run_body(cx, module, &file.path, code);
    }
    cx.ensure_can_compile_strings()?;
    let wrapped = cx.call(wrap, class(cx), &[cx.new_string(text)?.into()])?.to_string(cx)?;
    let body = cx.evaluate(Source::new(file.path.to_string_lossy(), wrapped.to_utf8(cx)))?;
    call_body(cx, body, module, &file.path)
}
