//! Listing, making, moving and removing the entries of directories.

use super::arguments::{first_path, to_mode, to_path};
use super::failure::{ACCESS_DENIED, OrThrow};
use super::stats;
use crate::host::errors;
use crate::host::web::crypto;
use crate::host::web::interface::{flag, new_text};
use crate::runtime::*;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::{fs, io};

pub fn exists(cx: &mut Context, args: Args) -> Result<Local> {
    match first_path(cx, args) {
        Ok(path) => Ok(path.exists().into()),
        Err(thrown) => cx.catch(thrown).map(|_| Local::FALSE),
    }
}

/// An operation that takes one path and gives nothing.
pub fn change(
    cx: &mut Context,
    args: Args,
    call: &str,
    operation: impl FnOnce(&Path) -> io::Result<()>,
) -> Result<Local> {
    let path = first_path(cx, args)?;
    operation(&path).or_throw(cx, call, &[&path]).map(|()| Local::UNDEFINED)
}

/// An operation that takes one path and gives another.
pub fn follow(
    cx: &mut Context,
    args: Args,
    call: &str,
    operation: fn(&Path) -> io::Result<PathBuf>,
) -> Result<Local> {
    let path = first_path(cx, args)?;
    new_text(cx, operation(&path).or_throw(cx, call, &[&path])?.to_string_lossy())
}

/// An operation that takes two paths, with these names in messages, and gives nothing.
fn change_two(
    cx: &mut Context,
    args: Args,
    [call, first, second]: [&str; 3],
    operation: impl FnOnce(&Path, &Path) -> io::Result<()>,
) -> Result<Local> {
    let (from, to) = (to_path(cx, first, args.get(cx, 0))?, to_path(cx, second, args.get(cx, 1))?);
    operation(&from, &to).or_throw(cx, call, &[&from, &to]).map(|()| Local::UNDEFINED)
}

/// A file is opened to see whether it can be read or written. Anything else goes by its mode.
pub fn access(cx: &mut Context, args: Args) -> Result<Local> {
    let wanted = args.get(cx, 1).to_uint32(cx)? & 0o7;
    let (reads, writes) = (wanted & 0o4 != 0, wanted & 0o2 != 0);
    change(cx, args, "access", |path| {
        let (metadata, mut unproven) = (path.metadata()?, wanted);
        if metadata.is_file() && (reads || writes) {
            fs::OpenOptions::new().read(reads).write(writes).open(path)?;
            unproven &= 0o1;
        }
        let mode = stats::mode(&metadata);
        match unproven & !(mode | mode >> 3 | mode >> 6) {
            0 => Ok(()),
            _ => Err(io::Error::from_raw_os_error(ACCESS_DENIED)),
        }
    })
}

pub fn chmod(cx: &mut Context, args: Args) -> Result<Local> {
    let mode = to_mode(cx, args.get(cx, 1))?;
    change(cx, args, "chmod", |path| {
        let mut permissions = path.metadata()?.permissions();
        #[cfg(unix)]
        std::os::unix::fs::PermissionsExt::set_mode(&mut permissions, mode);
        #[cfg(not(unix))]
        permissions.set_readonly(mode & 0o200 == 0);
        fs::set_permissions(path, permissions)
    })
}

pub fn rename(cx: &mut Context, args: Args) -> Result<Local> {
    change_two(cx, args, ["rename", "oldPath", "newPath"], |from, to| fs::rename(from, to))
}

pub fn symlink(cx: &mut Context, args: Args) -> Result<Local> {
    #[cfg(unix)]
    use std::os::unix::fs::symlink as link;
    #[cfg(windows)]
    use std::os::windows::fs::symlink_file as link;
    change_two(cx, args, ["symlink", "target", "path"], |target, path| link(target, path))
}

pub fn copy_file(cx: &mut Context, args: Args) -> Result<Local> {
    let is_exclusive = args.get(cx, 2).to_uint32(cx)? & 1 != 0;
    change_two(cx, args, ["copyfile", "src", "dest"], |from, to| {
        let source = from.metadata()?;
        if is_exclusive {
            fs::File::create_new(to)?;
        }
        // Copying a file onto itself would empty it.
        match to.metadata() {
            Ok(target) if stats::is_same_file((from, &source), (to, &target)) => Ok(()),
            _ => fs::copy(from, to).map(drop),
        }
    })
}

pub fn make_directory(cx: &mut Context, args: Args) -> Result<Local> {
    if !flag(cx, args.get(cx, 1), "recursive")? {
        return change(cx, args, "mkdir", |path| fs::create_dir(path));
    }
    let path = first_path(cx, args)?;
    let is_missing = |path: &&Path| !path.as_os_str().is_empty() && !path.exists();
    let first_made = path.ancestors().take_while(is_missing).last();
    fs::create_dir_all(&path).or_throw(cx, "mkdir", &[&path])?;
    first_made.map_or(Ok(Local::UNDEFINED), |path| new_text(cx, path.to_string_lossy()))
}

pub fn make_temporary_directory(cx: &mut Context, args: Args) -> Result<Local> {
    const LETTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    let (prefix, mut random) = (to_path(cx, "prefix", args.get(cx, 0))?, [0; 6]);
    crypto::fill_randomly(cx, &mut random)?;
    let mut path = prefix.to_string_lossy().into_owned();
    path.extend(random.map(|byte| char::from(LETTERS[usize::from(byte) % LETTERS.len()])));
    let builder = &mut fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(builder, 0o700);
    builder.create(&path).or_throw(cx, "mkdtemp", &[Path::new(&path)])?;
    new_text(cx, path)
}

pub fn remove(cx: &mut Context, args: Args) -> Result<Local> {
    let (path, options) = (first_path(cx, args)?, args.get(cx, 1));
    let (is_forced, is_recursive) = (flag(cx, options, "force")?, flag(cx, options, "recursive")?);
    let metadata = match path.symlink_metadata() {
        Err(error) if is_forced && error.kind() == io::ErrorKind::NotFound => {
            return Ok(Local::UNDEFINED);
        }
        found => found.or_throw(cx, "lstat", &[&path])?,
    };
    if metadata.is_dir() && !is_recursive {
        let message =
            format!("Path is a directory: rm returned EISDIR (is a directory) {}", path.display());
        let error = errors::new_coded(cx, ErrorKind::Error, "ERR_FS_EISDIR", &message)?;
        errors::put_text(cx, error, "syscall", "rm")?;
        return Err(cx.throw(error));
    }
    let removed =
        if metadata.is_dir() { fs::remove_dir_all(&path) } else { fs::remove_file(&path) };
    removed.or_throw(cx, "rm", &[&path]).map(|()| Local::UNDEFINED)
}

fn sorted_entries(directory: &Path) -> io::Result<Vec<(String, fs::FileType)>> {
    let describe = |entry: io::Result<fs::DirEntry>| {
        entry.and_then(|it| Ok((it.file_name().to_string_lossy().into_owned(), it.file_type()?)))
    };
    let mut entries = directory.read_dir()?.map(describe).collect::<io::Result<Vec<_>>>()?;
    entries.sort_by(|left, right| left.0.cmp(&right.0));
    Ok(entries)
}

pub fn read_directory(cx: &mut Context, args: Args) -> Result<Local> {
    let (root, options, found) = (first_path(cx, args)?, args.get(cx, 1), List::new(cx));
    let (has_types, is_recursive) =
        (flag(cx, options, "withFileTypes")?, flag(cx, options, "recursive")?);
    let mut waiting = VecDeque::from([(root, PathBuf::new())]);
    while let Some((directory, relative)) = waiting.pop_front() {
        for (name, kind) in sorted_entries(&directory).or_throw(cx, "scandir", &[&directory])? {
            cx.scope(|cx| match has_types {
                true => found.push(cx, stats::new_entry(cx, &directory, &name, kind)?),
                false => found.push(cx, new_text(cx, relative.join(&name).to_string_lossy())?),
            })?;
            if is_recursive && kind.is_dir() {
                waiting.push_back((directory.join(&name), relative.join(&name)));
            }
        }
    }
    Ok(found.into())
}
