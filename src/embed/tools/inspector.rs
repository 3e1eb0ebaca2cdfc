//! The debugger, for clients of the Chrome DevTools Protocol.

use super::{Debugger, Tools};
use crate::embed::{Context, Error, Result};
use crate::inspect::protocol::Session;
use std::fmt;
use std::net::SocketAddr;
use std::rc::Rc;

/// A server that Chrome, VS Code and `node inspect` can attach to. This needs the `inspector` feature.
pub struct Inspector {
    session: Rc<Session>,
    debugger: Debugger,
}

impl Tools<'_> {
    /// Listens for one client at a time, and debugs as [`start_debugger`](Self::start_debugger) does.
    /// Port 0 takes any that is free. `title` is what clients call the program.
    ///
    /// **Whoever can reach `address` can do whatever a script can**, so it should be a loopback one.
    pub fn start_inspector(&mut self, address: SocketAddr, title: &str) -> Result<Inspector> {
        self.0.enter(|engine| {
            let (session, debugger) = Session::start(engine, address, title)
                .map_err(|error| Error::new(format!("cannot listen on {address}: {error}")))?;
            Ok(Inspector { session, debugger: Debugger(debugger) })
        })
    }
}

impl Inspector {
    /// The WebSocket address for clients. Its path is random.
    pub fn url(&self) -> &str {
        self.session.url()
    }

    /// The debugger that clients control.
    pub fn debugger(&self) -> &Debugger {
        &self.debugger
    }

    /// Blocks until a client says to run, and has the program pause at its first statement.
    pub fn wait_for_client(&self, cx: &mut Context) -> Result<()> {
        cx.enter(|engine| Ok(self.session.wait_for_start(engine, &self.debugger.0)?))
    }

    /// Whether a client is attached.
    pub fn has_client(&self) -> bool {
        self.session.has_client()
    }

    /// Tells any client that the program has ended, and answers it until it disconnects.
    pub fn finish(self, cx: &mut Context) -> Result<()> {
        cx.enter(|engine| Ok(self.session.finish(engine, &self.debugger.0)?))
    }
}

impl fmt::Debug for Inspector {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Inspector").finish_non_exhaustive()
    }
}
