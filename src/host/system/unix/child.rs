//! Starting child processes, and waiting for them. No shell is ever involved here.

use super::pipes;
use crate::host::output::{self, blocking::Deadline};
use crate::host::reactor::{self, Reply};
use crate::host::system::descriptors::Descriptors;
use crate::host::system::failure::{Attempt, Blame, Failure};
use crate::host::system::request::{Patience, items, strings};
use crate::host::system::{to_bytes, to_os_string};
use crate::runtime::*;
use command_fds::{CommandFdExt, FdMapping};
use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags};
use nix::sys::signal::{Signal, kill};
use nix::sys::socket::{Shutdown, shutdown};
use nix::unistd::Pid;
use process_wrap::std::{CommandWrap, CommandWrapper, ProcessSession};
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, AsRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::Instant;

pub const MEMBERS: &[Member] =
    &[method("spawn", 2, spawn), method("spawnSync", 1, spawn_sync), method("execve", 1, replace)];

const CHUNK_SIZE: usize = 64 << 10;
const WAITER_STACK_SIZE: usize = 64 << 10;

/// From `{ file, argv, environment, cwd, uid, gid, detached }`. Names and values take turns in
/// `environment`.
fn new_command(cx: &mut Context, request: Local) -> Result<Command> {
    let file = request.get(cx, "file")?;
    let mut command = Command::new(to_os_string(cx, file));
    if let Some((name, arguments)) = strings(cx, request, "argv")?.split_first() {
        command.arg0(name).args(arguments);
    }
    let environment = strings(cx, request, "environment")?;
    command.env_clear().envs(environment.as_chunks().0.iter().map(|[name, value]| (name, value)));
    if let Some(directory) = request.get(cx, "cwd")?.defined() {
        command.current_dir(to_os_string(cx, directory));
    }
    if let Some(user) = request.get(cx, "uid")?.as_number() {
        command.uid(user as u32);
    }
    if let Some(group) = request.get(cx, "gid")?.as_number() {
        command.gid(group as u32);
    }
    if request.get(cx, "detached")?.to_boolean(cx) {
        let unused = CommandWrap::from(Command::new(""));
        ProcessSession.pre_spawn(&mut command, &unused).or_throw(cx, "spawn")?;
    }
    Ok(command)
}

/// Gives the child its descriptors, each of which is `"pipe"`, `"ignore"` or one of ours. Gives our
/// end of each pipe.
fn connect(cx: &Context, command: &mut Command, stdio: &[Local]) -> io::Result<Vec<Option<File>>> {
    let (mut ends, mut others) = (Vec::new(), Vec::new());
    for (child_fd, wanted) in (0..).zip(stdio) {
        let (ours, theirs) = if let Some(number) = wanted.as_number() {
            (None, Some(Descriptors::of(cx).get(number as RawFd)?.try_clone()?.into()))
        } else if to_bytes(cx, *wanted) == b"pipe" {
            let (ours, theirs) = UnixStream::pair()?;
            (Some(OwnedFd::from(ours).into()), Some(OwnedFd::from(theirs)))
        } else {
            (None, None)
        };
        ends.push(ours);
        let standard = |theirs: Option<OwnedFd>| theirs.map_or_else(Stdio::null, Stdio::from);
        match child_fd {
            0 => _ = command.stdin(standard(theirs)),
            1 => _ = command.stdout(standard(theirs)),
            2 => _ = command.stderr(standard(theirs)),
            _ => others.extend(theirs.map(|parent_fd| FdMapping { parent_fd, child_fd })),
        }
    }
    if !others.is_empty() {
        command.fd_mappings(others).map_err(|_| Errno::EINVAL)?;
    }
    Ok(ends)
}

/// Starts a child, and a thread that tells `report` how it ended.
fn start(
    cx: &mut Context,
    request: Local,
    report: impl FnOnce(io::Result<ExitStatus>) + Send + 'static,
) -> Result<(Pid, Vec<Option<File>>)> {
    // What has been printed comes before anything that the child prints.
    output::try_flush(cx)?;
    let (mut command, stdio) = (new_command(cx, request)?, items(cx, request, "stdio")?);
    let ends = connect(cx, &mut command, &stdio).or_throw(cx, "spawn")?;
    // The thread comes first, so that no child is left without one.
    let (sender, receiver) = mpsc::channel::<Child>();
    let wait = move || receiver.recv().map(|mut child| report(child.wait()));
    let thread = std::thread::Builder::new().name("joke-child".into());
    thread.stack_size(WAITER_STACK_SIZE).spawn(wait).or_throw(cx, "spawn")?;
    let child = command.spawn().or_throw(cx, "spawn")?;
    let pid = Pid::from_raw(child.id() as i32);
    sender.send(child).map_err(|_| Errno::ECHILD).or_throw(cx, "spawn")?;
    Ok((pid, ends))
}

/// `[code, signal]`, one of which is absent.
fn ending(status: io::Result<ExitStatus>) -> Attempt<(Option<i32>, Option<i32>)> {
    status.map(|status| (status.code(), status.signal())).blame("waitpid", &[])
}

/// `(callback, request)`: gives `[pid, operation, descriptors]`, and calls back with the ending.
fn spawn(cx: &mut Context, args: Args) -> Result<Local> {
    let ticket = reactor::begin(cx, args.get(cx, 0), 0);
    let id = ticket.id();
    let started = start(cx, args.get(cx, 1), |status| ticket.finish(ending(status)));
    let (pid, ends) = started.inspect_err(|_| reactor::cancel(cx, id))?;
    let table = Descriptors::of(cx);
    let numbers: Vec<_> = ends.into_iter().map(|end| end.map(|it| table.register(it))).collect();
    (pid.as_raw(), id, numbers).into_value(cx)
}

/// One of the pipes of a child that is being waited for.
#[derive(Default)]
struct Exchange {
    /// Absent once it has ended.
    end: Option<File>,
    /// What the child has written, unless this is its input.
    received: Option<Vec<u8>>,
}

struct Conversation {
    pipes: Vec<Exchange>,
    input: Vec<u8>,
    sent: usize,
    /// How much more the child may write.
    allowance: usize,
    /// Reads as ended when the child has.
    lifeline: Option<UnixStream>,
}

impl Conversation {
    /// Carries on until the child has ended and its pipes have closed.
    fn hold(&mut self, deadline: Deadline) -> io::Result<()> {
        let mut chunk = vec![0; CHUNK_SIZE];
        loop {
            self.send_input();
            let pipes = self.pipes.iter().filter_map(|pipe| {
                let event =
                    if pipe.received.is_some() { PollFlags::POLLIN } else { PollFlags::POLLOUT };
                Some(PollFd::new(pipe.end.as_ref()?.as_fd(), event))
            });
            let lifeline =
                self.lifeline.iter().map(|it| PollFd::new(it.as_fd(), PollFlags::POLLIN));
            let mut waited: Vec<_> = pipes.chain(lifeline).collect();
            if waited.is_empty() {
                return Ok(());
            } else if deadline.0.is_some_and(|time| time <= Instant::now()) {
                return Err(Errno::ETIMEDOUT.into());
            }
            deadline.wait_for_any(&mut waited)?;
            let ready: Vec<_> = waited.iter().map(|it| it.any().unwrap_or(true)).collect();
            let mut ready = ready.into_iter();
            for pipe in self.pipes.iter_mut().filter(|pipe| pipe.end.is_some()) {
                let (Some(true), Some(end), Some(received)) =
                    (ready.next(), &mut pipe.end, &mut pipe.received)
                else {
                    continue;
                };
                match end.read(&mut chunk) {
                    Ok(count @ 1..) => {
                        received.extend_from_slice(&chunk[..count]);
                        self.allowance = self.allowance.checked_sub(count).ok_or(Errno::ENOBUFS)?;
                    }
                    _ => pipe.end = None,
                }
            }
            self.lifeline.take_if(|_| ready.next() == Some(true));
        }
    }

    /// A child that has closed its input simply gets no more.
    fn send_input(&mut self) {
        let Some(Exchange { end: Some(end), .. }) = self.pipes.first() else { return };
        let written = pipes::try_write(end, &self.input[self.sent..]);
        self.sent = written.map_or(self.input.len(), |count| self.sent + count);
        if self.sent == self.input.len() {
            let _ = shutdown(end.as_raw_fd(), Shutdown::Write);
            self.pipes[0].end = None;
        }
    }
}

/// Takes a request with `input`, `timeout`, `killSignal` and `maxBuffer` too. Gives
/// `[pid, ending, outputs, error]`.
fn spawn_sync(cx: &mut Context, args: Args) -> Result<Local> {
    let request = args.get(cx, 0);
    let Patience { input, timeout, signal, allowance } = Patience::of(cx, request)?;

    let (lifeline, held) = UnixStream::pair().or_throw(cx, "spawn")?;
    let (sender, receiver) = mpsc::channel();
    let report = move |status| drop((sender.send(status), held));
    let (pid, ends) = start(cx, request, report)?;
    let exchanges = ends.into_iter().enumerate().map(|(index, end)| Exchange {
        received: (index > 0 && end.is_some()).then(Vec::new),
        end,
    });
    let mut conversation = Conversation {
        pipes: exchanges.collect(),
        input,
        sent: 0,
        allowance,
        lifeline: Some(lifeline),
    };
    let expiry = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
    let held = conversation.hold(Deadline(expiry.into_iter().chain(cx.deadline()).min()));
    if held.is_err() {
        if conversation.lifeline.is_some() {
            // It may have ended just now.
            let _ = kill(pid, Signal::try_from(signal).unwrap_or(Signal::SIGTERM));
        }
        conversation.pipes.iter_mut().for_each(|pipe| pipe.end = None);
        // Only the time limit cuts this short, which is checked next.
        let _ = conversation.hold(Deadline::of(cx));
    }
    cx.check_limits()?;
    let status = receiver.recv().unwrap_or_else(|_| Err(Errno::ECHILD.into()));
    let outputs: Vec<_> = conversation
        .pipes
        .into_iter()
        .map(|pipe| pipe.received.map(Vec::into_boxed_slice))
        .collect();
    let error = held.err().map(|error| Failure::new(error, "spawnSync", &[]));
    (pid.as_raw(), ending(status), outputs, error).into_value(cx)
}

/// Replaces this process, and so returns only by throwing.
fn replace(cx: &mut Context, args: Args) -> Result<Local> {
    output::try_flush(cx)?;
    Err(new_command(cx, args.get(cx, 0))?.exec()).or_throw(cx, "execve")
}
