//! `node:module`. It is the class `Module` of the loader, with these further members.

mod source_maps;

use super::{MODULES, absent};
use crate::bytecode::Source;
use crate::host::embedded;
use crate::host::errors::{self, put_text};
use crate::host::loader::{self, commonjs, string_array};
use crate::runtime::*;

pub const MEMBERS: &[Member] = &[
    method("isBuiltin", 1, is_builtin).enumerable(),
    method("createRequire", 1, create_require).enumerable(),
    method("syncBuiltinESMExports", 0, |cx, _| {
        loader::refresh_builtins(cx).map(|()| Local::UNDEFINED)
    })
    .enumerable(),
    method("registerHooks", 1, loader::register_hooks).enumerable(),
    method("register", 1, |cx, args| {
        embedded::call(cx, "module/register.js", "register", &args.rest(cx, 0))
    })
    .enumerable(),
    intrinsic("constants", &CONSTANTS).enumerable(),
    method("enableCompileCache", 1, enable_compile_cache).enumerable(),
    method("flushCompileCache", 0, |_, _| Ok(Local::UNDEFINED)).enumerable(),
    method("getCompileCacheDir", 0, |_, _| Ok(Local::UNDEFINED)).enumerable(),
    method("findPackageJSON", 2, find_package_json).enumerable(),
    method("stripTypeScriptTypes", 1, strip_types).enumerable(),
    method("findSourceMap", 1, source_maps::find).enumerable(),
    intrinsic("SourceMap", &source_maps::CONSTRUCTOR).enumerable(),
    method("getSourceMapsSupport", 0, source_maps::get_support).enumerable(),
    method("setSourceMapsSupport", 1, source_maps::set_support).enumerable(),
];

static CONSTANTS: Intrinsic =
    Intrinsic::object(&[intrinsic("compileCacheStatus", &CACHE_STATUS).enumerable()])
        .without_prototype();

const FAILED: f64 = 0.0;

static CACHE_STATUS: Intrinsic = Intrinsic::object(&[
    constant("FAILED", FAILED).enumerable(),
    constant("ENABLED", 1.0).enumerable(),
    constant("ALREADY_ENABLED", 2.0).enumerable(),
    constant("DISABLED", 3.0).enumerable(),
])
.without_prototype();

pub(super) fn exports(cx: &mut Context) -> Result<Object> {
    let available = MODULES.iter().filter(|(_, piece, _)| piece.is_installed(cx));
    let spell =
        |name: &str| super::builtin_name(name).map_or_else(|| format!("node:{name}"), String::from);
    let class = commonjs::class(cx);
    for (key, value, attributes) in [
        ("builtinModules", string_array(cx, available.map(|row| spell(row.0)))?, Attributes::PLAIN),
        ("globalPaths", string_array(cx, loader::global_folders(cx))?, Attributes::PLAIN),
        ("wrapper", string_array(cx, commonjs::WRAPPER)?, Attributes::HIDDEN),
    ] {
        class.try_define(cx, key, Descriptor::data(value, attributes))?;
    }
    Ok(class)
}

fn create_require(cx: &mut Context, args: Args) -> Result<Local> {
    let filename = args.get(cx, 0).to_string(cx)?.to_utf8(cx);
    let Some(mut path) = loader::absolute_path(&filename) else {
        let reason = "must be a file URL object, file URL string, or absolute path string";
        return Err(errors::invalid_value(cx, "filename", reason, args.get(cx, 0)));
    };
    if filename.ends_with(std::path::is_separator) {
        path.push("noop.js");
    }
    let module = commonjs::new_module(cx, &path)?;
    loader::new_require(cx, module).map(Local::from)
}

fn is_builtin(cx: &mut Context, args: Args) -> Result<Local> {
    let name = args.get(cx, 0).as_string().map(|name| name.to_utf8(cx));
    Ok(name.is_some_and(|name| super::is_builtin(&name)).into())
}

/// As in Node, a refusal is a status and not an exception, since the cache is only for speed.
fn enable_compile_cache(cx: &mut Context, _: Args) -> Result<Local> {
    let result = cx.new_object();
    result.put(cx, name!("status"), FAILED, Attributes::PLAIN);
    put_text(cx, result, "message", "In joke, scripts do not control the cache of compiled code")?;
    Ok(result.into())
}

fn find_package_json(cx: &mut Context, args: Args) -> Result<Local> {
    let specifier = args.get(cx, 0).to_string(cx)?.to_utf8(cx);
    let base = args.get(cx, 1).defined().map(|base| base.to_string(cx)).transpose()?;
    match loader::find_manifest(cx, &specifier, &base.map(|it| it.to_utf8(cx)).unwrap_or_default())?
    {
        Some(path) => Ok(cx.new_string(&*path.to_string_lossy())?.into()),
        None => Ok(Local::UNDEFINED),
    }
}

/// Both modes generate whatever code is needed. Lines stay where they were, so no map is made.
fn strip_types(cx: &mut Context, args: Args) -> Result<Local> {
    let text = errors::require_string(cx, "code", args.get(cx, 0))?;
    let options = args.get(cx, 1).as_object().unwrap_or_else(|| cx.new_object_inheriting(None));
    if let Some(mode) = options.get(cx, name!("mode"))?.defined()
        && !matches!(&*errors::require_string(cx, "options.mode", mode)?, "strip" | "transform")
    {
        return Err(errors::invalid_value(
            cx,
            "options.mode",
            "must be 'strip' or 'transform'",
            mode,
        ));
    } else if options.get(cx, "sourceMap")?.to_boolean(cx) {
        return Err(absent::not_supported(cx, "The option sourceMap of stripTypeScriptTypes"));
    }
    let url = options.get(cx, "sourceUrl")?.defined();
    let url = url.map(|url| errors::require_string(cx, "options.sourceUrl", url)).transpose()?;
    cx.reserve_for_compiling(&text)?;
    let plain = cx.without_types(Source::new(url.as_deref().unwrap_or("<anonymous>"), text))?;
    let comment = url.map(|url| format!("\n\n//# sourceURL={url}"));
    Ok(cx.new_string(plain + &comment.unwrap_or_default())?.into())
}
