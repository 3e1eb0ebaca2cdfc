//! A commentary on the native tier: what it compiles, with what inlined, and why it discards code.

use crate::runtime::Context;

/// From now on, writes a line to standard error for each event, and after it any graph if that is asked for.
#[cfg(native_tier)]
pub fn report(cx: &Context, with_graphs: bool) {
    use crate::bytecode::Function;
    use crate::native::Report;
    use std::io::Write;

    let title = |function: &Function| {
        let place = function.source.line_column(function.location.start);
        let name =
            if function.name.is_empty() { "<anonymous>".into() } else { function.name.to_string() };
        format!("{name} ({}:{})", function.source.name, place.line)
    };
    let describe = move |report: Report<'_>| match report {
        Report::Compiled { function, summary, graph } if with_graphs => {
            format!("compiled {}: {summary}\n{graph}\n", title(function))
        }
        Report::Compiled { function, summary, .. } => {
            format!("compiled {}: {summary}\n", title(function))
        }
        Report::Discarded { function, reason } => {
            format!("discarded {}: {reason}\n", title(function))
        }
    };
    // There is nowhere to report a failure of standard error itself.
    let write =
        move |report: Report<'_>| drop(std::io::stderr().write_all(describe(report).as_bytes()));
    crate::native::set_reporter(cx.machine(), std::rc::Rc::new(write));
}

/// Nothing is compiled in this build, so there is nothing to tell.
#[cfg(not(native_tier))]
pub fn report(_: &Context, _: bool) {}
