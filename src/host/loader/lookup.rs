//! How `require` turns a request into a file's name. Tools replace and call these functions of `Module`.

use super::commonjs::{self, call_static, text_property};
use super::packages::{Packages, normalize};
use super::resolve::{self, location, string_array};
use super::search::{is_relative, package_folders};
use crate::host::{Piece, errors, node};
use crate::runtime::*;
use std::cell::RefCell;
use std::path::{Path, PathBuf};

/// Modules can be made each other's parents, so only so many are named in an error.
const MAX_REQUIRERS: usize = 100;

pub(super) const MEMBERS: &[Member] = &[
    method("_findPath", 3, find_path).enumerable(),
    method("_nodeModulePaths", 1, |cx, args| {
        let folder = errors::require_string(cx, "from", args.get(cx, 0))?;
        string_array(cx, package_folders(&absolute_folder(cx, &folder)))
    })
    .enumerable(),
    method("_resolveLookupPaths", 2, |cx, args| {
        let request = errors::require_string(cx, "request", args.get(cx, 0))?;
        lookup_paths(cx, &request, args.get(cx, 1))
    })
    .enumerable(),
    method("_resolveFilename", 4, resolve_filename).enumerable(),
    method("_initPaths", 0, read_paths_again).enumerable(),
    method("_stat", 1, stat),
];

/// Where packages are looked for last.
#[derive(Default)]
struct GlobalFolders(RefCell<Option<Vec<PathBuf>>>);

fn folders_for(node_path: Option<std::ffi::OsString>) -> Vec<PathBuf> {
    let listed = node_path.iter().flat_map(std::env::split_paths);
    let in_home = |home: PathBuf| [".node_modules", ".node_libraries"].map(|name| home.join(name));
    let listed = listed.filter(|folder| !folder.as_os_str().is_empty());
    listed.chain(std::env::home_dir().into_iter().flat_map(in_home)).collect()
}

pub fn global_folders(cx: &Context) -> Vec<PathBuf> {
    let initial = || match resolve::has_all_files(cx) {
        true => folders_for(std::env::var_os("NODE_PATH")),
        false => Vec::new(),
    };
    cx.extension::<GlobalFolders>().0.borrow_mut().get_or_insert_with(initial).clone()
}

/// Takes up what a script has assigned to `process.env.NODE_PATH`.
fn read_paths_again(cx: &mut Context, _: Args) -> Result<Local> {
    if resolve::has_all_files(cx) && Piece::Process.is_installed(cx) {
        let environment = node::exports(cx, "process")?.get(cx, name!("env"))?;
        let folders = folders_for(text_property(cx, environment, "NODE_PATH")?.map(Into::into));
        commonjs::class(cx).set(cx, "globalPaths", string_array(cx, &folders)?)?;
        cx.extension::<GlobalFolders>().0.replace(Some(folders));
    }
    Ok(Local::UNDEFINED)
}

fn absolute_folder(cx: &Context, name: &str) -> PathBuf {
    normalize(&location(cx, if name.is_empty() { "." } else { name }))
}

fn strings_of(cx: &mut Context, list: Local) -> Result<Vec<String>> {
    let Some(list) = list.as_object() else { return Ok(Vec::new()) };
    list.to_arguments(cx)?.into_iter().map(|it| errors::require_string(cx, "paths", it)).collect()
}

/// The folders in which a module looks for a request, or `null` for one of Node's modules.
pub(super) fn lookup_paths(cx: &mut Context, request: &str, parent: Local) -> Result<Local> {
    if node::is_builtin(request) {
        return Ok(Local::NULL);
    } else if is_relative(request) {
        let file = text_property(cx, parent, "filename")?;
        return string_array(
            cx,
            [file.as_deref().and_then(|it| Path::new(it).parent()).unwrap_or(".".as_ref())],
        );
    }
    let own = if parent.is_object() { parent.get(cx, name!("paths"))? } else { Local::UNDEFINED };
    let own = strings_of(cx, own)?.into_iter().map(PathBuf::from);
    string_array(cx, own.chain(global_folders(cx)))
}

/// The folders that the `paths` option of `require.resolve` stands for.
fn chosen_paths(cx: &mut Context, request: &str, paths: Local) -> Result<Local> {
    if !paths.as_object().map_or(Ok(false), |paths| paths.is_array(cx))? {
        return Err(errors::invalid_value(cx, "options.paths", "is invalid", paths));
    }
    let starts = strings_of(cx, paths)?;
    if is_relative(request) {
        return Ok(paths);
    }
    let mut folders = indexmap::IndexSet::new();
    for start in starts {
        folders.extend(package_folders(&absolute_folder(cx, &start)).chain(global_folders(cx)));
    }
    string_array(cx, folders)
}

fn resolve_filename(cx: &mut Context, args: Args) -> Result<Local> {
    let request = errors::require_string(cx, "request", args.get(cx, 0))?;
    let (parent, options) = (args.get(cx, 1), args.get(cx, 3).as_object());
    if node::is_builtin(&request) {
        return Ok(args.get(cx, 0));
    }
    let paths =
        match options.map(|it| it.get(cx, name!("paths"))).transpose()?.and_then(Local::defined) {
            Some(paths) => chosen_paths(cx, &request, paths)?,
            None => lookup_paths(cx, &request, parent)?,
        };
    if let Some(file) = text_property(cx, parent, "filename")?.filter(|_| !is_relative(&request))
        && let Some(name) = in_own_package(cx, &request, &location(cx, &file))?
    {
        return Ok(cx.new_string(name)?.into());
    }
    let found = call_static(cx, "_findPath", &[args.get(cx, 0), paths, args.get(cx, 2)])?;
    if found.to_boolean(cx) {
        return Ok(found);
    }
    let (mut requirers, mut module) = (Vec::new(), parent);
    while module.is_object() && requirers.len() < MAX_REQUIRERS && resolve::has_all_files(cx) {
        let name = text_property(cx, module, "filename")?.or(text_property(cx, module, "id")?);
        requirers.push(name.unwrap_or_default());
        module = module.get(cx, name!("parent"))?;
    }
    Err(resolve::missing_module(cx, &request, &requirers))
}

/// The file, or the module of Node's, that a package's own name or its `imports` lead to.
fn in_own_package(cx: &Context, request: &str, parent: &Path) -> Result<Option<String>> {
    let find = |packages: &Packages| match packages.find_in_own_package(request, parent)? {
        Some(url) if url.scheme() == "node" => Ok(Some(Err(String::from(url)))),
        Some(url) => packages.required_target(&url).map(|file| Some(Ok(file))),
        None => Ok(None),
    };
    let found = resolve::search(cx, request, find, |it| it.as_deref().ok())?;
    let found = found.map_err(|failure| failure.throw(cx, None))?;
    Ok(found.map(|it| it.map_or_else(|name| name, |file| file.to_string_lossy().into())))
}

/// The name of the file, or `false`.
fn find_path(cx: &mut Context, args: Args) -> Result<Local> {
    let request = errors::require_string(cx, "request", args.get(cx, 0))?;
    let folders = match Path::new(&request).is_absolute() {
        true => vec![String::new()],
        false => strings_of(cx, args.get(cx, 1))?,
    };
    let key = format!("{request}\0{}", folders.join("\0"));
    let cache = commonjs::class(cx).get(cx, name!("_pathCache"))?.to_object(cx)?;
    if let Some(known) = cache.get(cx, key.as_str())?.as_string() {
        return Ok(known.into());
    }
    let extensions = commonjs::extensions(cx)?;
    let absolute =
        |name: &String| if name.is_empty() { "/".into() } else { absolute_folder(cx, name) };
    let folders: Vec<PathBuf> = folders.iter().map(absolute).collect();
    let find = |packages: &Packages| {
        let found = packages.find_required(&request, &folders, &extensions)?;
        if found.is_some() {
            return Ok(found);
        }
        packages.forget_missing();
        packages.find_required(&request, &folders, &extensions)
    };
    let found = resolve::search(cx, &request, find, |path| Some(path))?;
    let Some(path) = found.map_err(|failure| failure.throw(cx, None))? else {
        return Ok(Local::FALSE);
    };
    let name = cx.new_string(&*path.to_string_lossy())?;
    cache.set(cx, key.as_str(), name).map(|()| name.into())
}

/// 0 for a file, 1 for a folder, and less for neither.
fn stat(cx: &mut Context, args: Args) -> Result<Local> {
    const NO_ENTRY: i32 = -2;
    let path = PathBuf::from(errors::require_string(cx, "path", args.get(cx, 0))?);
    resolve::check_access(cx, &path)?;
    Ok(path.metadata().map_or(NO_ENTRY, |metadata| metadata.is_dir().into()).into())
}
