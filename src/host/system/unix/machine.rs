//! What `node:os` tells of the machine.

use crate::host::reactor::Reply;
use crate::host::system::failure::Blame;
use crate::host::system::integer;
use crate::runtime::*;
use nix::ifaddrs::{InterfaceAddress, getifaddrs};
use nix::net::if_::InterfaceFlags;
use nix::sys::socket::SockaddrStorage;
use rustix::process::{Pid, getpriority_process, setpriority_process};

pub const MEMBERS: &[Member] = &[
    method("uname", 0, |cx, _| {
        let names = nix::sys::utsname::uname().or_throw(cx, "uname")?;
        let parts =
            [names.sysname(), names.release(), names.version(), names.machine(), names.nodename()];
        Vec::from(parts.map(|part| part.to_string_lossy().into_owned())).into_value(cx)
    }),
    method("getPriority", 1, |cx, args| {
        getpriority_process(pid(cx, args)).blame("uv_os_getpriority", &[]).into_value(cx)
    }),
    method("setPriority", 2, |cx, args| {
        let changed = setpriority_process(pid(cx, args), integer(cx, args, 1) as i32);
        changed.blame("uv_os_setpriority", &[]).into_value(cx)
    }),
    method("networkInterfaces", 0, network_interfaces),
];

/// None stands for this process. No process has the largest number, as none has a negative one.
fn pid(cx: &Context, args: Args) -> Option<Pid> {
    let number = integer(cx, args, 0) as i32;
    Pid::from_raw(if number < 0 { i32::MAX } else { number })
}

fn address_text(address: &SockaddrStorage) -> Option<String> {
    let short = address.as_sockaddr_in().map(|address| address.ip().to_string());
    short.or_else(|| address.as_sockaddr_in6().map(|address| address.ip().to_string()))
}

/// Gives `[[name, address, netmask, mac], isInternal, scope]` for each address that is up.
fn network_interfaces(cx: &mut Context, _: Args) -> Result<Local> {
    let all: Vec<_> = getifaddrs().or_throw(cx, "uv_interface_addresses")?.collect();
    let hardware = |name: &str| {
        let mut namesakes = all.iter().filter(|other| other.interface_name == name);
        let bytes = namesakes.find_map(|other| other.address.as_ref()?.as_link_addr()?.addr());
        bytes.unwrap_or_default().map(|byte| format!("{byte:02x}")).join(":")
    };
    let describe = |interface: &InterfaceAddress| {
        let (name, address) = (&interface.interface_name, interface.address.as_ref()?);
        let mask = address_text(interface.netmask.as_ref()?)?;
        let texts = vec![name.clone(), address_text(address)?, mask, hardware(name)];
        let scope = address.as_sockaddr_in6().map(|address| address.scope_id());
        Some((texts, interface.flags.contains(InterfaceFlags::IFF_LOOPBACK), scope))
    };
    let running = InterfaceFlags::IFF_UP | InterfaceFlags::IFF_RUNNING;
    let up = all.iter().filter(|interface| interface.flags.contains(running));
    up.filter_map(describe).collect::<Vec<_>>().into_value(cx)
}
