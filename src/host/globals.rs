//! The globals that the host adds: one row each.

use super::embedded::lazy_export;
use super::{Piece, console, node, performance, process, timers, web};
use crate::runtime::*;

static GLOBALS: &[(Piece, Member)] = &[
    (Piece::Console, intrinsic("console", &console::CONSOLE)),
    (Piece::Console, method("print", 0, console::log)),
    (Piece::Timers, intrinsic("clearImmediate", &timers::CLEAR_IMMEDIATE).enumerable()),
    (Piece::Timers, intrinsic("setImmediate", &timers::SET_IMMEDIATE).enumerable()),
    (Piece::Timers, intrinsic("clearInterval", &timers::CLEAR_INTERVAL).enumerable()),
    (Piece::Timers, intrinsic("clearTimeout", &timers::CLEAR_TIMEOUT).enumerable()),
    (Piece::Timers, intrinsic("setInterval", &timers::SET_INTERVAL).enumerable()),
    (Piece::Timers, intrinsic("setTimeout", &timers::SET_TIMEOUT).enumerable()),
    (Piece::Timers, method("queueMicrotask", 1, timers::queue_microtask).enumerable()),
    (Piece::Timers, intrinsic("performance", &performance::PERFORMANCE).enumerable()),
    (Piece::Process, accessor("process", process::get_global, process::set_global)),
    (Piece::Process, lazy_export!("navigator", "web/navigator.js")),
    (Piece::Process, lazy_export!("Navigator", "web/navigator.js")),
    (Piece::Web, computed("global", |heap, realm| realm.global(heap).into()).enumerable()),
    (Piece::Web, intrinsic("Buffer", &node::buffer::CONSTRUCTOR)),
];

pub(super) fn install_on(cx: &Context, global: Object) {
    let (heap, global) = (cx.heap(), global.inside(cx));
    for (_, member) in GLOBALS.iter().filter(|(piece, _)| piece.is_installed(cx)) {
        member.install(heap, heap.realm(), global);
    }
    if Piece::Timers.is_installed(cx) {
        performance::CLASSES.iter().for_each(|member| member.install(heap, heap.realm(), global));
    }
    if Piece::Web.is_installed(cx) {
        web::GLOBALS.iter().for_each(|member| member.install(heap, heap.realm(), global));
    }
}
