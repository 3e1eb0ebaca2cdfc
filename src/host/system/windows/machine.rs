//! What `node:os` tells of the machine.

use super::errors::from_call;
use super::signals::open_process;
use crate::host::node::absent::not_supported;
use crate::host::reactor::Reply;
use crate::host::system::failure::Blame;
use crate::host::system::integer;
use crate::runtime::*;
use winapi_util::sysinfo::{ComputerNameKind, get_computer_name};
use winsafe::co::{PRIORITY_CLASS, PROCESS, RRF};
use winsafe::{HKEY, RegistryValue};

pub const MEMBERS: &[Member] = &[
    method("uname", 0, uname),
    method("memory", 0, |cx, _| {
        let status = winsafe::GlobalMemoryStatusEx().map_err(from_call);
        status.map(|it| (it.ullAvailPhys, it.ullTotalPhys)).blame("memory", &[]).into_value(cx)
    }),
    method("uptime", 0, |_, _| Ok((winsafe::GetTickCount64() as f64 / 1e3).into())),
    method("processors", 0, processors),
    method("getPriority", 1, |cx, args| {
        let process = open_process(integer(cx, args, 0) as u32, PROCESS::QUERY_LIMITED_INFORMATION);
        let class = process.and_then(|process| process.GetPriorityClass().map_err(from_call));
        let class = class.or_throw(cx, "uv_os_getpriority")?;
        Ok(PRIORITIES.iter().find(|(_, known)| *known == class).map_or(0, |it| it.0).into())
    }),
    method("setPriority", 2, |cx, args| {
        let wanted = integer(cx, args, 1) as i32;
        let class = PRIORITIES.iter().rfind(|it| it.0 <= wanted).unwrap_or(&PRIORITIES[0]).1;
        let process = open_process(integer(cx, args, 0) as u32, PROCESS::SET_INFORMATION);
        let changed =
            process.and_then(|process| process.SetPriorityClass(class).map_err(from_call));
        changed.blame("uv_os_setpriority", &[]).into_value(cx)
    }),
    method("networkInterfaces", 0, |cx, _| {
        Err(not_supported(cx, "os.networkInterfaces on Windows"))
    }),
];

/// The values of `os.constants.priority`.
const PRIORITIES: [(i32, PRIORITY_CLASS); 6] = [
    (-20, PRIORITY_CLASS::REALTIME),
    (-14, PRIORITY_CLASS::HIGH),
    (-7, PRIORITY_CLASS::ABOVE_NORMAL),
    (0, PRIORITY_CLASS::NORMAL),
    (10, PRIORITY_CLASS::BELOW_NORMAL),
    (19, PRIORITY_CLASS::IDLE),
];

fn registered(key: &str, name: &str) -> Option<String> {
    match HKEY::LOCAL_MACHINE.RegGetValue(Some(key), Some(name), RRF::RT_ANY).ok()? {
        RegistryValue::Sz(text) => Some(text),
        RegistryValue::Dword(number) => Some(number.to_string()),
        _ => None,
    }
}

fn uname(cx: &mut Context, _: Args) -> Result<Local> {
    let about = |name| registered(r"SOFTWARE\Microsoft\Windows NT\CurrentVersion", name);
    let numbers = about("CurrentMajorVersionNumber").zip(about("CurrentMinorVersionNumber"));
    let version = numbers.map(|(major, minor)| format!("{major}.{minor}"));
    let release = [version.or_else(|| about("CurrentVersion")), about("CurrentBuildNumber")];
    let host = get_computer_name(ComputerNameKind::DnsHostname).or_throw(cx, "uname")?;
    let parts = vec![
        "Windows_NT".into(),
        release.map(Option::unwrap_or_default).join("."),
        about("ProductName").unwrap_or_default(),
        std::env::consts::ARCH.into(),
        host.to_string_lossy().into_owned(),
    ];
    parts.into_value(cx)
}

/// `[[model, megahertz], …]`, and the milliseconds that all have spent: `[user, system, idle]`.
fn processors(cx: &mut Context, _: Args) -> Result<Local> {
    let describe = |index| {
        let key = format!(r"HARDWARE\DESCRIPTION\System\CentralProcessor\{index}");
        Some((registered(&key, "ProcessorNameString")?, registered(&key, "~MHz")))
    };
    let times = winsafe::GetSystemTimes().map_err(from_call).or_throw(cx, "uv_cpu_info")?;
    let [idle, kernel, user] = <[_; 3]>::from(times).map(|ticks| u64::from(ticks) / 10_000);
    let all: Vec<_> = (0..u16::MAX).map_while(describe).collect();
    (all, (user, kernel.saturating_sub(idle), idle)).into_value(cx)
}
