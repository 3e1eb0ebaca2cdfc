//! Who this process is, and what it has used.

use crate::host::reactor::{Reply, lock};
use crate::host::system::failure::Blame;
use crate::host::system::{flag, integer, to_bytes};
use crate::runtime::*;
use nix::errno::Errno;
use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::stat::{Mode, umask};
use nix::sys::time::TimeValLike;
use nix::unistd::{self, Gid, Group, Uid, User};
use std::os::unix::ffi::OsStringExt;
use std::sync::Mutex;

pub const MEMBERS: &[Member] = &[
    method("getuid", 0, |_, _| Ok(unistd::getuid().as_raw().into())),
    method("geteuid", 0, |_, _| Ok(unistd::geteuid().as_raw().into())),
    method("getgid", 0, |_, _| Ok(unistd::getgid().as_raw().into())),
    method("getegid", 0, |_, _| Ok(unistd::getegid().as_raw().into())),
    method("getgroups", 0, |cx, _| {
        let groups = rustix::process::getgroups().or_throw(cx, "getgroups")?;
        groups.iter().map(|group| group.as_raw()).collect::<Vec<_>>().into_value(cx)
    }),
    method("setuid", 1, |cx, args| set(cx, args, "setuid", |id| unistd::setuid(id.into()))),
    method("seteuid", 1, |cx, args| set(cx, args, "seteuid", |id| unistd::seteuid(id.into()))),
    method("setgid", 1, |cx, args| set(cx, args, "setgid", |id| unistd::setgid(id.into()))),
    method("setegid", 1, |cx, args| set(cx, args, "setegid", |id| unistd::setegid(id.into()))),
    #[cfg(target_os = "linux")]
    method("setgroups", 0, |cx, args| {
        let ids = (0..args.len()).map(|index| Gid::from_raw(integer(cx, args, index) as u32));
        unistd::setgroups(&ids.collect::<Vec<_>>()).blame("setgroups", &[]).into_value(cx)
    }),
    method("userNamed", 1, |cx, args| {
        let user = User::from_name(&text(cx, args)).ok().flatten();
        user.map(|user| user.uid.as_raw()).into_value(cx)
    }),
    method("groupNamed", 1, |cx, args| {
        let group = Group::from_name(&text(cx, args)).ok().flatten();
        group.map(|group| group.gid.as_raw()).into_value(cx)
    }),
    method("userInfo", 0, user_info),
    method("parentId", 0, |_, _| Ok(std::os::unix::process::parent_id().into())),
    method("umask", 1, change_umask),
    method("resourceUsage", 1, resource_usage),
];

/// Only Linux tells.
pub fn resident_size() -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(line.split_whitespace().next()?.parse::<usize>().ok()? << 10)
}

fn text(cx: &Context, args: Args) -> String {
    String::from_utf8_lossy(&to_bytes(cx, args.get(cx, 0))).into_owned()
}

fn set(
    cx: &mut Context,
    args: Args,
    call: &'static str,
    change: fn(u32) -> nix::Result<()>,
) -> Result<Local> {
    change(integer(cx, args, 0) as u32).blame(call, &[]).into_value(cx)
}

/// `[uid, gid, [name, home, shell]]`, the last three as bytes.
fn user_info(cx: &mut Context, _: Args) -> Result<Local> {
    let user = User::from_uid(Uid::effective()).and_then(|user| user.ok_or(Errno::ENOENT));
    let user = user.or_throw(cx, "uv_os_get_passwd")?;
    let texts = [user.name.into(), user.dir.into_os_string(), user.shell.into_os_string()];
    let texts = Vec::from(texts.map(|text| text.into_vec().into_boxed_slice()));
    (user.uid.as_raw(), Gid::as_raw(user.gid), texts).into_value(cx)
}

/// Gives the old mask. Reading it takes changing it, so meanwhile it is as strict as can be useful.
fn change_umask(cx: &mut Context, args: Args) -> Result<Local> {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = lock(&TURN);
    let wanted = args.get(cx, 0).as_number().map(|mask| Mode::from_bits_truncate(mask as _));
    let old = umask(wanted.unwrap_or(Mode::S_IRWXG | Mode::S_IRWXO));
    if wanted.is_none() {
        umask(old);
    }
    Ok(f64::from(old.bits()).into())
}

/// `(ofThread)`: in the order of the properties of `process.resourceUsage()`.
fn resource_usage(cx: &mut Context, args: Args) -> Result<Local> {
    let who = match flag(cx, args, 0) {
        #[cfg(target_os = "linux")]
        true => UsageWho::RUSAGE_THREAD,
        _ => UsageWho::RUSAGE_SELF,
    };
    let usage = getrusage(who).or_throw(cx, "getrusage")?;
    let times = [usage.user_time(), usage.system_time()].map(|it| it.num_microseconds() as f64);
    let counts = [
        usage.max_rss(),
        usage.shared_integral(),
        usage.unshared_data_integral(),
        usage.unshared_stack_integral(),
        usage.minor_page_faults(),
        usage.major_page_faults(),
        usage.full_swaps(),
        usage.block_reads(),
        usage.block_writes(),
        usage.ipc_sends(),
        usage.ipc_receives(),
        usage.signals(),
        usage.voluntary_context_switches(),
        usage.involuntary_context_switches(),
    ];
    times.into_iter().chain(counts.map(|count| count as f64)).collect::<Vec<_>>().into_value(cx)
}
