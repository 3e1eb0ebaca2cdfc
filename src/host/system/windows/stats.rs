//! What the system knows of files and file systems.

use super::errors::from_call;
use super::files::{READ_ATTRIBUTES, open_entry};
use crate::host::system::stats::Stats;
use std::fs::{File, FileType};
use std::io;
use std::os::windows::fs::MetadataExt;
use std::path::Path;

pub const S_IFIFO: u32 = 0o010000;
pub const S_IFCHR: u32 = 0o020000;
pub const S_IFDIR: u32 = 0o040000;
pub const S_IFREG: u32 = 0o100000;
pub const S_IFLNK: u32 = 0o120000;

const BLOCK_SIZE: u64 = 4096;
/// The unit of `Stats.blocks`.
const SECTOR_SIZE: u64 = 512;

pub fn of_path(path: &Path) -> io::Result<Stats> {
    of_file(&open_entry(path, READ_ATTRIBUTES, true)?)
}

pub fn of_link(path: &Path) -> io::Result<Stats> {
    of_file(&open_entry(path, READ_ATTRIBUTES, false)?)
}

/// From tenths of a microsecond since 1601.
fn since_1970(ticks: u64) -> [i128; 2] {
    const TICKS_PER_SECOND: u64 = 10_000_000;
    const SECONDS_BEFORE_1970: i128 = 11_644_473_600;
    let seconds = i128::from(ticks / TICKS_PER_SECOND) - SECONDS_BEFORE_1970;
    [seconds, i128::from(ticks % TICKS_PER_SECOND) * 100]
}

pub fn of_file(file: &File) -> io::Result<Stats> {
    let (kind, mut stats) = (winapi_util::file::typ(file)?, Stats::default());
    if !kind.is_disk() {
        let mode = if kind.is_pipe() { S_IFIFO } else { S_IFCHR };
        stats[1..3].copy_from_slice(&[mode.into(), 1]);
        return Ok(stats);
    }
    let (details, identity) = (file.metadata()?, winapi_util::file::information(file)?);
    let kind = match (details.is_symlink(), details.is_dir()) {
        (true, _) => S_IFLNK,
        (_, true) => S_IFDIR,
        _ => S_IFREG,
    };
    let permissions = if details.permissions().readonly() { 0o444 } else { 0o666 };
    let (user, group, device) = (0, 0, 0);
    let counts = [
        identity.volume_serial_number(),
        (kind | permissions).into(),
        identity.number_of_links(),
        user,
        group,
        device,
        BLOCK_SIZE,
        identity.file_index(),
        details.len(),
        details.len().next_multiple_of(BLOCK_SIZE) / SECTOR_SIZE,
    ];
    // The last write stands in for the last change, which the standard library does not tell.
    let written = details.last_write_time();
    let times = [details.last_access_time(), written, written, details.creation_time()];
    let values = counts.map(i128::from).into_iter().chain(times.into_iter().flat_map(since_1970));
    stats.iter_mut().zip(values).for_each(|(place, value)| *place = value);
    Ok(stats)
}

pub fn of_file_system(path: &Path) -> io::Result<[i128; 8]> {
    let real = path.canonicalize()?;
    let folder = real.parent().filter(|_| real.is_file()).unwrap_or(&real).to_string_lossy();
    let [mut available, mut total, mut free] = [0; 3];
    winsafe::GetDiskFreeSpaceEx(
        Some(&folder),
        Some(&mut available),
        Some(&mut total),
        Some(&mut free),
    )
    .map_err(from_call)?;
    let [available, total, free] = [available, total, free].map(|bytes| bytes / BLOCK_SIZE);
    Ok([0, BLOCK_SIZE, BLOCK_SIZE, total, free, available, 0, 0].map(i128::from))
}

/// No directory lists pipes, sockets or devices.
pub fn special_kinds(_: FileType) -> [bool; 0] {
    []
}
