//! The flags that start the debugger, in the terminal or for a client.

use crate::debug::report;
use joke::tools::{Debugger, Inspector};
use joke::{Context, Error, Result};
use std::net::{Ipv4Addr, SocketAddr};

const DEFAULT_ADDRESS: &str = "127.0.0.1:9229";
/// These watch the machine in the same way, and only one can.
const WATCHERS: [&str; 4] = ["trace", "trace_fn", "debug", "explain"];

#[derive(Debug, clap::Args)]
#[group(id = "debugger", multiple = false, conflicts_with_all = WATCHERS)]
#[command(next_help_heading = "Debugging")]
pub struct Flags {
    /// Pause in the terminal at `debugger;`, at uncaught errors and at Ctrl-C
    #[arg(long = "break", conflicts_with = "interactive")]
    pub in_terminal: bool,

    /// Let Chrome, VS Code or `node inspect` attach, at 127.0.0.1:9229 unless told otherwise
    #[arg(long, value_name = "[HOST:]PORT", value_parser = parse_address)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = DEFAULT_ADDRESS)]
    inspect: Option<SocketAddr>,

    /// The same, but wait for one and pause at the first statement
    #[arg(long, value_name = "[HOST:]PORT", value_parser = parse_address)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = DEFAULT_ADDRESS)]
    inspect_brk: Option<SocketAddr>,
}

pub enum Running {
    InTerminal(Debugger),
    ForClient(Inspector),
}

fn parse_address(text: &str) -> Result<SocketAddr, &'static str> {
    match text.strip_prefix("localhost:").unwrap_or(text).parse() {
        Ok(port) => Ok(SocketAddr::from((Ipv4Addr::LOCALHOST, port))),
        Err(_) => text.parse().map_err(|_| "expected a port, or an address such as 127.0.0.1:9229"),
    }
}

impl Flags {
    pub fn start(&self, cx: &mut Context, title: &str) -> Result<Option<Running>> {
        if self.in_terminal {
            return Ok(Some(Running::InTerminal(crate::repl::debugger::start(cx)?)));
        }
        let Some(address) = self.inspect.or(self.inspect_brk) else { return Ok(None) };
        let inspector = cx.tools().start_inspector(address, title)?;
        // Editors look for these words.
        report(&format!("Debugger listening on {}\n", inspector.url()));
        if !address.ip().is_loopback() {
            report(&"Warning: whoever can reach that address can run any code as you\n");
        }
        if self.inspect_brk.is_some() {
            inspector.wait_for_client(cx)?;
        }
        Ok(Some(Running::ForClient(inspector)))
    }
}

impl Running {
    /// Pauses where the error that has ended the program was thrown.
    pub fn examine(&self, cx: &mut Context, error: &Error) {
        let debugger = match self {
            Self::InTerminal(debugger) => debugger,
            Self::ForClient(inspector) => inspector.debugger(),
        };
        // However the pause ends, that error is the one to report.
        let _ = debugger.examine(cx, error);
    }

    pub fn finish(self, cx: &mut Context) {
        if let Self::ForClient(inspector) = self
            && inspector.has_client()
        {
            report(&"Waiting for the debugger to disconnect...\n");
            // The program's own status stands, whatever the client runs now.
            let _ = inspector.finish(cx);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_address_that_is_spelt_out_leaves_loopback() {
        let is_loopback = |text| parse_address(text).map(|address| address.ip().is_loopback()).ok();
        for text in [DEFAULT_ADDRESS, "0", "9230", "localhost:9230", "[::1]:9230"] {
            assert_eq!(is_loopback(text), Some(true), "{text}");
        }
        assert_eq!(is_loopback("192.0.2.7:9230"), Some(false));
        assert_eq!(is_loopback(":9230").or(is_loopback("example.invalid:9230")), None);
    }
}
