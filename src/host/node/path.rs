//! `node:path`, with POSIX's rules: <https://nodejs.org/api/path.html>

use crate::host::embedded::lazy_export;
use crate::host::web::interface::*;
use crate::host::{Piece, errors, process};
use crate::runtime::*;

pub static MODULE: Intrinsic = Intrinsic::object(&enumerable([
    method("resolve", 0, resolve_all),
    method("normalize", 1, |cx, args| convert(cx, args, normalize)),
    method("isAbsolute", 1, |cx, args| Ok(argument(cx, args, 0, "path")?.starts_with('/').into())),
    method("join", 0, join),
    method("relative", 2, relative),
    method("toNamespacedPath", 1, |cx, args| Ok(args.get(cx, 0))),
    method("dirname", 1, |cx, args| convert(cx, args, |path| directory_name(path).into())),
    method("basename", 2, basename),
    method("extname", 1, |cx, args| convert(cx, args, |path| extension(split(path).1).into())),
    method("format", 1, format),
    method("parse", 1, parse),
    string("sep", "/"),
    string("delimiter", ":"),
    intrinsic("posix", &MODULE),
    lazy_export!("win32", "path_win32.js"),
    lazy_export!("matchesGlob", "path_win32.js"),
    alias("_makeLong", "toNamespacedPath"),
]));

fn argument(cx: &mut Context, args: Args, index: usize, name: &str) -> Result<String> {
    errors::require_string(cx, name, args.get(cx, index))
}

fn convert(cx: &mut Context, args: Args, change: fn(&str) -> String) -> Result<Local> {
    let path = argument(cx, args, 0, "path")?;
    new_text(cx, change(&path))
}

/// The names in a path, once `.` and `..` have had their effect.
fn segments(path: &str) -> Vec<&str> {
    let mut kept = Vec::new();
    for segment in path.split('/') {
        match segment {
            "" | "." => {}
            ".." if kept.last().is_some_and(|&last| last != "..") => _ = kept.pop(),
            ".." if path.starts_with('/') => {}
            _ => kept.push(segment),
        }
    }
    kept
}

fn normalize(path: &str) -> String {
    let (names, root) = (segments(path).join("/"), if path.starts_with('/') { "/" } else { "" });
    let end = if path.ends_with('/') { "/" } else { "" };
    match (root, names.as_str()) {
        ("", "") => [".", end].concat(),
        (_, "") => root.into(),
        _ => [root, &names, end].concat(),
    }
}

/// The absolute, normal form of a path. In a sandbox the working directory is the root.
pub fn resolve(cx: &mut Context, path: &str) -> Result<String> {
    let is_needed = !path.starts_with('/') && Piece::Files.is_installed(cx);
    let mut directory = if is_needed { process::current_directory(cx)? } else { String::new() };
    if cfg!(windows) {
        directory = directory.trim_start_matches(|it| it != '\\').replace('\\', "/");
    }
    let joined = format!("/{directory}/{path}");
    Ok(format!("/{}", segments(&joined).join("/")))
}

fn resolve_all(cx: &mut Context, args: Args) -> Result<Local> {
    let (mut parts, mut length) = (Vec::<String>::new(), 0);
    for index in (0..args.len()).rev() {
        if parts.last().is_some_and(|part| part.starts_with('/')) {
            break;
        }
        let part = argument(cx, args, index, &format!("paths[{index}]"))?;
        length += part.len();
        cx.check_string_length(length)?;
        parts.extend(Some(part).filter(|part| !part.is_empty()));
    }
    parts.reverse();
    let resolved = resolve(cx, &parts.join("/"))?;
    new_text(cx, resolved)
}

fn join(cx: &mut Context, args: Args) -> Result<Local> {
    let mut joined = String::new();
    for index in 0..args.len() {
        let part = argument(cx, args, index, "path")?;
        if !joined.is_empty() && !part.is_empty() {
            joined.push('/');
        }
        joined += &part;
        cx.check_string_length(joined.len())?;
    }
    new_text(cx, normalize(&joined))
}

fn relative(cx: &mut Context, args: Args) -> Result<Local> {
    let (from, to) = (argument(cx, args, 0, "from")?, argument(cx, args, 1, "to")?);
    let (from, to) = (resolve(cx, &from)?, resolve(cx, &to)?);
    let (from, to) = (segments(&from), segments(&to));
    let shared = from.iter().zip(&to).take_while(|(left, right)| left == right).count();
    new_text(cx, [&vec![".."; from.len() - shared], &to[shared..]].concat().join("/"))
}

/// What comes before the last name, with its slash, and that name.
fn split(path: &str) -> (&str, &str) {
    let trimmed = path.trim_end_matches('/');
    match trimmed.rfind('/') {
        Some(slash) => trimmed.split_at(slash + 1),
        None if path.starts_with('/') => ("/", ""),
        None => ("", trimmed),
    }
}

fn directory_name(path: &str) -> &str {
    match split(path).0 {
        "" => ".",
        root @ ("/" | "//") => root,
        directory => &directory[..directory.len() - 1],
    }
}

fn extension(name: &str) -> &str {
    name.rfind('.').filter(|&dot| dot > 0 && name != "..").map_or("", |dot| &name[dot..])
}

fn basename(cx: &mut Context, args: Args) -> Result<Local> {
    let suffix = args.get(cx, 1).defined().map(|_| argument(cx, args, 1, "suffix")).transpose()?;
    let (path, suffix) = (argument(cx, args, 0, "path")?, suffix.unwrap_or_default());
    let name = split(&path).1;
    let stem = name.strip_suffix(&suffix).filter(|stem| !stem.is_empty() || path == suffix);
    new_text(cx, stem.unwrap_or(name))
}

fn parse(cx: &mut Context, args: Args) -> Result<Local> {
    let path = argument(cx, args, 0, "path")?;
    let ((directory, base), parsed) = (split(&path), cx.new_object());
    let parts = [
        ("root", if path.starts_with('/') { "/" } else { "" }),
        ("dir", if directory.len() > 1 { &directory[..directory.len() - 1] } else { directory }),
        ("base", base),
        ("ext", extension(base)),
        ("name", &base[..base.len() - extension(base).len()]),
    ];
    parts.into_iter().try_for_each(|(key, text)| errors::put_text(cx, parsed, key, text))?;
    Ok(parsed.into())
}

fn format(cx: &mut Context, args: Args) -> Result<Local> {
    let parts = args.get(cx, 0);
    if !parts.is_object() {
        return Err(errors::invalid_type(cx, "pathObject", "of type object", parts));
    }
    let mut part = |key| {
        let value = option(cx, parts, key)?;
        if value.to_boolean(cx) { to_text(cx, value) } else { Ok(String::new()) }
    };
    let (root, directory, mut base) = (part("root")?, part("dir")?, part("base")?);
    if base.is_empty() {
        let extension = part("ext")?;
        let dot = if extension.is_empty() || extension.starts_with('.') { "" } else { "." };
        base = part("name")? + dot + &extension;
    }
    let start = if directory.is_empty() || directory == root { root } else { directory + "/" };
    new_text(cx, start + &base)
}
