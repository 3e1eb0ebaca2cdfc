//! Reads and writes that block, but not past the time limit.

use crate::base::time::Instant;
use crate::runtime::Context;
use std::io;

#[derive(Clone, Copy)]
pub struct Deadline(pub Option<Instant>);

impl Deadline {
    pub fn of(cx: &Context) -> Self {
        Self(cx.deadline())
    }

    /// Allows only what can be done without waiting.
    pub fn now() -> Self {
        Self(Some(Instant::now()))
    }
}

#[cfg(unix)]
mod unix {
    use super::*;
    use nix::errno::Errno;
    use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
    use std::os::fd::AsFd;
    use std::time::Duration;

    /// What a pipe that has any room is sure to take without blocking.
    const SURE_TO_FIT: usize = nix::libc::PIPE_BUF;

    impl Deadline {
        /// Waits for any of some descriptors, or fails with `TimedOut`.
        pub fn wait_for_any(self, descriptors: &mut [PollFd<'_>]) -> io::Result<()> {
            loop {
                let left = self.0.map(|time| time.saturating_duration_since(Instant::now()));
                // Rounded up, so that the limit has really passed when this gives up.
                let timeout = left.map_or(PollTimeout::NONE, |left| {
                    let rounded = left.saturating_add(Duration::from_nanos(999_999));
                    PollTimeout::try_from(rounded).unwrap_or(PollTimeout::MAX)
                });
                match poll(descriptors, timeout) {
                    Ok(0) if timeout != PollTimeout::MAX => return Err(Errno::ETIMEDOUT.into()),
                    Ok(0) | Err(Errno::EINTR) => {}
                    outcome => return Ok(outcome.map(drop)?),
                }
            }
        }

        /// Another process may have made a shared descriptor non-blocking, so that is waited out.
        fn attempt(
            self,
            descriptor: &impl AsFd,
            event: PollFlags,
            mut call: impl FnMut() -> nix::Result<usize>,
        ) -> io::Result<usize> {
            let mut must_wait = self.0.is_some();
            loop {
                if must_wait {
                    self.wait_for_any(&mut [PollFd::new(descriptor.as_fd(), event)])?;
                }
                match call() {
                    Err(Errno::EINTR) => {}
                    Err(Errno::EAGAIN) => must_wait = true,
                    outcome => return Ok(outcome?),
                }
            }
        }

        pub fn read(self, source: impl AsFd, room: &mut [u8]) -> io::Result<usize> {
            self.attempt(&source, PollFlags::POLLIN, || nix::unistd::read(&source, room))
        }

        /// Writes some of the bytes.
        pub fn write(self, sink: impl AsFd, bytes: &[u8]) -> io::Result<usize> {
            let most = if self.0.is_some() { SURE_TO_FIT } else { usize::MAX };
            let bytes = &bytes[..bytes.len().min(most)];
            self.attempt(&sink, PollFlags::POLLOUT, || nix::unistd::write(&sink, bytes))
        }
    }
}

/// Windows waits for as long as it takes. Its console speaks UTF-16, which only the standard
/// library's own streams convert.
#[cfg(windows)]
mod windows {
    use super::*;
    use std::io::{IsTerminal, Read, Write};
    use std::os::windows::io::AsHandle;
    use winapi_util::console;

    /// `is_terminal` also says so of the pipes that Git's shell uses.
    fn is_console(handle: &impl AsHandle) -> bool {
        let handle = handle.as_handle();
        let copy = || handle.try_clone_to_owned().map(std::fs::File::from);
        handle.is_terminal() && copy().and_then(console::mode).is_ok()
    }

    impl Deadline {
        pub fn read(self, mut source: impl Read + AsHandle, room: &mut [u8]) -> io::Result<usize> {
            if is_console(&source) { io::stdin().read(room) } else { source.read(room) }
        }

        pub fn write(self, mut sink: impl Write + AsHandle, bytes: &[u8]) -> io::Result<usize> {
            match is_console(&sink) {
                true => sink.write_all(String::from_utf8_lossy(bytes).as_bytes())?,
                false => sink.write_all(bytes)?,
            }
            sink.flush().map(|()| bytes.len())
        }
    }

    impl<T: Read + AsHandle> Read for Until<T> {
        fn read(&mut self, room: &mut [u8]) -> io::Result<usize> {
            self.0.read(&mut self.1, room)
        }
    }
}

/// Other systems wait for as long as it takes.
#[cfg(not(any(unix, windows)))]
impl Deadline {
    pub fn read(self, mut source: impl io::Read, room: &mut [u8]) -> io::Result<usize> {
        source.read(room)
    }

    pub fn write(self, mut sink: impl io::Write, bytes: &[u8]) -> io::Result<usize> {
        sink.write_all(bytes).and_then(|()| sink.flush()).map(|()| bytes.len())
    }
}

/// A source whose reads give up at a deadline.
pub struct Until<T>(pub Deadline, pub T);

#[cfg(unix)]
impl<T: std::os::fd::AsFd> io::Read for Until<T> {
    fn read(&mut self, room: &mut [u8]) -> io::Result<usize> {
        self.0.read(&self.1, room)
    }
}

#[cfg(not(any(unix, windows)))]
impl<T: io::Read> io::Read for Until<T> {
    fn read(&mut self, room: &mut [u8]) -> io::Result<usize> {
        self.0.read(&mut self.1, room)
    }
}
