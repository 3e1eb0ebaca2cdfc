//! `joke:engine`: what Node's flags, `node:v8` and `process` ask of the engine and the loader.

use super::loader::{self, Rules};
use super::web::interface::to_text;
use super::{event_loop, performance, reactor, timers};
use crate::runtime::*;

pub static BINDING: Intrinsic = Intrinsic::object(&[
    method("collect", 0, |cx, _| {
        cx.collect();
        Ok(Local::UNDEFINED)
    }),
    method("heapSizes", 0, |cx, _| {
        let memory = &cx.heap().memory;
        let sizes = [memory.in_use(), memory.limit.get()].map(|size| Local::from(size as f64));
        Ok(cx.new_array(&sizes).into())
    }),
    method("countPending", 0, |cx, _| {
        let [timeouts, immediates] = timers::count_referenced(cx);
        let counts = [timeouts, immediates, reactor::count_referenced(cx)];
        Ok(cx.new_array(&counts.map(Local::from)).into())
    }),
    method("idleTime", 0, |cx, _| Ok(performance::milliseconds(event_loop::idle_time(cx)).into())),
    method("proxyParts", 1, |cx, args| {
        let (target, handler) = args.get(cx, 0).to_object(cx)?.proxy_parts(cx, "proxyParts")?;
        Ok(cx.new_array(&[target.into(), handler.into()]).into())
    }),
    method("setResolution", 3, set_resolution),
]);

/// `(conditions, keepsLinks, keepsLinkToEntry)`
fn set_resolution(cx: &mut Context, args: Args) -> Result<Local> {
    let conditions = List::from_stored(args.get(cx, 0)).to_vec(cx);
    let rules = Rules {
        conditions: conditions.into_iter().map(|it| to_text(cx, it)).collect::<Result<_>>()?,
        keeps_links: args.get(cx, 1).to_boolean(cx),
        keeps_link_to_entry: args.get(cx, 2).to_boolean(cx),
    };
    loader::set_rules(cx, rules);
    Ok(Local::UNDEFINED)
}
