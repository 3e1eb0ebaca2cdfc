//! Who this process is, and what it has used.

use super::errors::from_call;
use crate::host::reactor::Reply;
use crate::host::system::failure::Blame;
use crate::host::system::flag;
use crate::runtime::*;
use std::sync::atomic::{AtomicU32, Ordering};
use winsafe::{HPROCESS, HPROCESSLIST, HTHREAD, co};

pub const MEMBERS: &[Member] = &[
    method("userInfo", 0, user_info),
    method("parentId", 0, |_, _| Ok(parent_id().unwrap_or(0).into())),
    method("umask", 1, |cx, args| {
        let wanted = args.get(cx, 0).as_number().map(|mask| mask as u32 & 0o600);
        Ok(wanted.map_or_else(mask, |wanted| MASK.swap(wanted, Ordering::Relaxed)).into())
    }),
    method("resourceUsage", 1, resource_usage),
];

static MASK: AtomicU32 = AtomicU32::new(0);

/// The permissions that new files do without.
pub fn mask() -> u32 {
    MASK.load(Ordering::Relaxed)
}

pub fn resident_size() -> Option<usize> {
    Some(HPROCESS::GetCurrentProcess().GetProcessMemoryInfo().ok()?.WorkingSetSize)
}

fn parent_id() -> Option<u32> {
    let mut list = HPROCESSLIST::CreateToolhelp32Snapshot(co::TH32CS::SNAPPROCESS, None).ok()?;
    let mut processes = list.iter_processes().map_while(std::result::Result::ok);
    processes.find(|it| it.th32ProcessID == std::process::id()).map(|it| it.th32ParentProcessID)
}

/// `[uid, gid, [name, home]]`, the last two as bytes.
fn user_info(cx: &mut Context, _: Args) -> Result<Local> {
    let name = winsafe::GetUserName().map_err(from_call).or_throw(cx, "uv_os_get_passwd")?;
    let texts = [name.into(), std::env::home_dir().unwrap_or_default().into()];
    (-1, -1, Vec::from(texts.map(|text| super::name_to_bytes(text).into_boxed_slice())))
        .into_value(cx)
}

/// `(ofThread)`: in the order of the properties of `process.resourceUsage()`.
fn resource_usage(cx: &mut Context, args: Args) -> Result<Local> {
    let process = HPROCESS::GetCurrentProcess();
    let times = match flag(cx, args, 0) {
        true => HTHREAD::GetCurrentThread().GetThreadTimes(),
        false => process.GetProcessTimes(),
    };
    let (.., kernel, user) = times.map_err(from_call).or_throw(cx, "getrusage")?;
    let memory = process.GetProcessMemoryInfo().map_err(from_call).or_throw(cx, "getrusage")?;
    let mut usage = vec![0; 16];
    usage[..2].copy_from_slice(&[user, kernel].map(|ticks| u64::from(ticks) / 10));
    usage[2] = memory.PeakWorkingSetSize as u64 >> 10;
    usage[7] = memory.PageFaultCount.into();
    usage.into_value(cx)
}
