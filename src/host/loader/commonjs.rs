//! CommonJS: `module` objects, `require` and its cache.

use super::resolve::{self, File, Way};
use super::{Code, import, source};
use crate::base::text::TextBuffer;
use crate::builtins::json;
use crate::compiler::parse::COMMON_JS_PARAMETERS;
use crate::heap::Persistent;
use crate::host::errors::{self, put_text};
use crate::host::node;
use crate::runtime::*;
use std::cell::RefCell;
use std::path::{Path, PathBuf};

/// `require.cache`: each module, under its file's name.
static CACHE: Intrinsic = Intrinsic::object(&[]).without_prototype();

static MODULE_PROTOTYPE: Intrinsic = Intrinsic::object(&[method("require", 1, |cx, args| {
    let module = args.this(cx).to_object(cx)?;
    let filename = module.get(cx, name!("filename"))?.to_string(cx)?.to_utf8(cx);
    require_from(cx, args.get(cx, 0), module, Path::new(&filename))
})]);

/// `require.main`
#[derive(Default)]
struct Main(RefCell<Option<Persistent>>);

fn directory_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn path_string(cx: &Context, path: &Path) -> Result<Local> {
    Ok(cx.new_string(&*path.to_string_lossy())?.into())
}

pub fn new_module(cx: &Context, path: &Path) -> Result<Object> {
    let module = cx.new_object_inheriting(Some(cx.intrinsic(&MODULE_PROTOTYPE)));
    let search_paths = List::new(cx);
    for directory in path.ancestors().skip(1).filter(|it| !it.ends_with("node_modules")) {
        search_paths.push(cx, path_string(cx, &directory.join("node_modules"))?)?;
    }
    let filename = path_string(cx, path)?;
    for (key, value) in [
        (name!("id"), filename),
        (name!("path"), path_string(cx, directory_of(path))?),
        (name!("exports"), cx.new_object().into()),
        (name!("filename"), filename),
        (name!("loaded"), Local::FALSE),
        (name!("children"), cx.new_array(&[]).into()),
        (name!("paths"), search_paths.into()),
    ] {
        module.put(cx, key, value, Attributes::PLAIN);
    }
    module.put(cx, name!("parent"), Local::NULL, Attributes::HIDDEN);
    Ok(module)
}

/// The module of the entry file.
pub fn new_main_module(cx: &Context, path: &Path) -> Result<Object> {
    let module = new_module(cx, path)?;
    put_text(cx, module, "id", ".")?;
    cx.intrinsic(&CACHE).put(cx, &*path.to_string_lossy(), module, Attributes::PLAIN);
    cx.extension::<Main>().0.replace(Some(cx.persist(module)));
    Ok(module)
}

pub fn new_require(cx: &Context, module: Object, path: &Path) -> Result<Object> {
    let captures = [path_string(cx, path)?, module.into()];
    let require = cx.new_function(name!("require"), 1, require, &captures);
    let resolve = cx.new_function(name!("resolve"), 2, require_resolve, &captures);
    let main = cx.extension::<Main>().0.borrow().as_ref().map(|main| cx.persisted(main));
    require.put(cx, name!("resolve"), resolve, Attributes::PLAIN);
    require.put(cx, name!("main"), main.unwrap_or(Local::UNDEFINED), Attributes::PLAIN);
    require.put(cx, name!("cache"), cx.intrinsic(&CACHE), Attributes::PLAIN);
    Ok(require)
}

/// The values of [`COMMON_JS_PARAMETERS`].
fn variables(cx: &mut Context, module: Object, path: &Path) -> Result<[Local; 5]> {
    Ok([
        module.get(cx, name!("exports"))?,
        new_require(cx, module, path)?.into(),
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
    let result = match code {
        Code::Script(function) => {
            define_globals(cx, module, path)?;
            cx.run_script(function)?
        }
        Code::CommonJs(function) => {
            let arguments = variables(cx, module, path)?;
            cx.call(cx.instantiate(function), arguments[0], &arguments)?
        }
        Code::Module(code) => {
            let exports = import::require_module(cx, path, code)?;
            module.set(cx, name!("exports"), exports).map(|()| exports)?
        }
    };
    module.try_set(cx, name!("loaded"), Local::TRUE, module.into())?;
    Ok(result)
}

/// A file's exports, from the cache or by running it. `code` spares compiling it again.
pub(super) fn load(
    cx: &mut Context,
    file: &File,
    code: Option<Code>,
    parent: Option<Object>,
) -> Result<Local> {
    let (cache, key) = (cx.intrinsic(&CACHE), (&*file.path.to_string_lossy()).to_key(cx));
    if let Some(known) = cache.get(cx, key)?.as_object() {
        return known.get(cx, name!("exports"));
    }
    let module = new_module(cx, &file.path)?;
    if let Some(parent) = parent {
        module.put(cx, name!("parent"), parent, Attributes::HIDDEN);
        if let Some(children) = parent.get(cx, name!("children"))?.as_object() {
            let count = children.length_of_array_like(cx)?;
            children.set(cx, count, module)?;
        }
    }
    cache.set(cx, key, module)?;
    if let Err(thrown) = fill(cx, module, file, code) {
        // After a stop too, or the next `require` would get half a module.
        cache.try_delete(cx, key)?;
        return Err(thrown);
    }
    module.get(cx, name!("exports"))
}

/// Takes the chosen files out of the cache.
pub(super) fn forget(cx: &mut Context, is_chosen: impl Fn(&str) -> bool) -> Result<()> {
    let cache = cx.intrinsic(&CACHE);
    for key in cache.own_keys(cx)? {
        if is_chosen(&key.describe(cx)) {
            cache.try_delete(cx, key)?;
        }
    }
    Ok(())
}

fn fill(cx: &mut Context, module: Object, file: &File, code: Option<Code>) -> Result<()> {
    if file.is_json() {
        let value = parse_json(cx, &file.path)?;
        module.set(cx, name!("exports"), value)?;
        return module.set(cx, name!("loaded"), true);
    }
    let code = match code {
        Some(code) => code,
        None => source::compile(cx, &file.path, source::read(cx, &file.path)?, file.formats())?,
    };
    run(cx, module, &file.path, code).map(drop)
}

fn parse_json(cx: &mut Context, path: &Path) -> Result<Local> {
    let text = TextBuffer::from(source::read(cx, path)?.as_str());
    json::parse_text(cx, text.as_text()).or_else(|thrown| {
        let message = cx.catch(thrown)?.get(cx, name!("message"))?.to_string(cx)?.to_utf8(cx);
        Err(cx.syntax_error(format!("{}: {message}", path.display())))
    })
}

fn referrer(cx: &mut Context, args: Args) -> Result<PathBuf> {
    Ok(args.captured(cx, 0).to_string(cx)?.to_utf8(cx).into())
}

fn require(cx: &mut Context, args: Args) -> Result<Local> {
    let (path, module) = (referrer(cx, args)?, args.captured(cx, 1).to_object(cx)?);
    require_from(cx, args.get(cx, 0), module, &path)
}

fn require_from(cx: &mut Context, id: Local, parent: Object, referrer: &Path) -> Result<Local> {
    let specifier = errors::require_string(cx, "id", id)?;
    if specifier.is_empty() {
        let message = "The argument 'id' must be a non-empty string. Received ''";
        return Err(errors::coded(cx, ErrorKind::TypeError, "ERR_INVALID_ARG_VALUE", message));
    } else if node::builtin_name(&specifier).is_some() {
        return node::exports(cx, &specifier).map(Local::from);
    }
    let file = resolve::resolve(cx, Way::Require, &specifier, referrer)?;
    load(cx, &file, None, Some(parent))
}

fn require_resolve(cx: &mut Context, args: Args) -> Result<Local> {
    let specifier = errors::require_string(cx, "request", args.get(cx, 0))?;
    if node::builtin_name(&specifier).is_some() {
        return Ok(args.get(cx, 0));
    }
    let mut referrers = Vec::new();
    if let Some(options) = args.get(cx, 1).as_object()
        && let Some(paths) = options.get(cx, name!("paths"))?.as_object()
    {
        for directory in paths.to_arguments(cx)? {
            let file = Path::new(&errors::require_string(cx, "paths", directory)?).join("noop.js");
            referrers.extend(std::path::absolute(file));
        }
    }
    let last = referrers.pop().map_or_else(|| referrer(cx, args), Ok)?;
    for referrer in referrers {
        match resolve::resolve(cx, Way::Require, &specifier, &referrer) {
            Ok(file) => return path_string(cx, &file.path),
            Err(thrown) => cx.catch(thrown).map(drop)?,
        }
    }
    path_string(cx, &resolve::resolve(cx, Way::Require, &specifier, &last)?.path)
}
