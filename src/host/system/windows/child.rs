//! Starting child processes, and waiting for them. No shell is ever involved here.

use super::errand::in_background;
use super::errors::Errno;
use super::{channel, pipes, signals};
use crate::host::node::absent::not_supported;
use crate::host::output;
use crate::host::reactor::{self, Reply};
use crate::host::system::descriptors::Descriptors;
use crate::host::system::failure::{Attempt, Blame, Failure};
use crate::host::system::request::{Patience, items, strings};
use crate::host::system::{to_bytes, to_os_string};
use crate::runtime::*;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::windows::io::OwnedHandle;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};
use winsafe::co::CREATE;

pub const MEMBERS: &[Member] = &[
    method("spawn", 2, spawn),
    method("spawnSync", 1, spawn_sync),
    method("execve", 1, |cx, _| Err(not_supported(cx, "process.execve on Windows"))),
];

const CHUNK_SIZE: usize = 64 << 10;
/// Many programs fail without these, so a child has them unless it is given others.
const NEEDED_VARIABLES: &str = "HOMEDRIVE HOMEPATH LOGONSERVER PATH SYSTEMDRIVE SYSTEMROOT TEMP \
    USERDOMAIN USERNAME USERPROFILE WINDIR";

/// `[code, signal]`, one of which is absent.
type Ending = Attempt<(Option<u32>, Option<i32>)>;

/// Names are alike in any case. Of those that are, the first in order counts.
fn environment(given: &[OsString]) -> Vec<[OsString; 2]> {
    let mut given = given.as_chunks().0.to_vec();
    given.sort_by(|left, right| right[0].cmp(&left[0]));
    let inherit = |name: &str| Some([name.into(), std::env::var_os(name)?]);
    NEEDED_VARIABLES.split(' ').filter_map(inherit).chain(given).collect()
}

/// Looks in the child's directory, and then along its `PATH`.
fn find_program(name: &Path, directory: &Path, search_path: &OsStr) -> io::Result<PathBuf> {
    let is_bare = name.components().count() == 1;
    let listed = std::env::split_paths(search_path).filter(|_| is_bare);
    let endings = &["", ".com", ".exe"][usize::from(name.extension().is_none())..];
    let mut candidates = [PathBuf::new()].into_iter().chain(listed).flat_map(|folder| {
        let stem = directory.join(folder).join(name).into_os_string();
        endings
            .iter()
            .map(move |ending| PathBuf::from([&*stem, ending.as_ref()].join(OsStr::new(""))))
    });
    let found =
        candidates.find(|path| directory.is_dir() && path.is_file()).ok_or(Errno::ENOENT)?;
    // This drops trailing dots and spaces, as the system would.
    let found = std::path::absolute(found)?;
    // The system would hand a batch file's arguments to a shell.
    let extension = found.extension().unwrap_or_default();
    match ["bat", "cmd"].iter().any(|batch| extension.eq_ignore_ascii_case(batch)) {
        true => Err(Errno::EINVAL.into()),
        false => Ok(found),
    }
}

/// From `{ file, argv, environment, cwd, detached, windowsHide, windowsVerbatimArguments }`.
fn new_command(cx: &mut Context, request: Local, inherits_handles: bool) -> Result<Command> {
    let (file, argv) = (request.get(cx, "file")?, strings(cx, request, "argv")?);
    let file = to_os_string(cx, file);
    if argv.first().is_some_and(|name| *name != file) {
        return Err(not_supported(cx, "The argv0 option on Windows"));
    } else if !request.get(cx, "uid")?.is_nullish() || !request.get(cx, "gid")?.is_nullish() {
        return Err(Errno::ENOTSUP).or_throw(cx, "spawn");
    }
    let variables = environment(&strings(cx, request, "environment")?);
    let search_path = variables.iter().rfind(|[name, _]| name.eq_ignore_ascii_case("PATH"));
    let search_path = search_path.map_or(OsStr::new(""), |[_, value]| value);
    let directory = request.get(cx, "cwd")?.defined().map(|it| to_os_string(cx, it));
    let directory = PathBuf::from(directory.unwrap_or(".".into()));
    let program = find_program(file.as_ref(), &directory, search_path).or_throw(cx, "spawn")?;

    let mut command = Command::new(program);
    command.current_dir(directory).env_clear().envs(variables.into_iter().map(<(_, _)>::from));
    let mut is_set = |key| Ok(request.get(cx, key)?.to_boolean(cx));
    let is_verbatim = is_set("windowsVerbatimArguments")?;
    for argument in argv.iter().skip(1) {
        _ = if is_verbatim { command.raw_arg(argument) } else { command.arg(argument) };
    }
    if is_set("detached")? {
        command.creation_flags((CREATE::DETACHED_PROCESS | CREATE::NEW_PROCESS_GROUP).raw());
    } else if is_set("windowsHide")? && !inherits_handles {
        command.creation_flags(CREATE::NO_WINDOW.raw());
    }
    Ok(command)
}

/// Gives our end of a standard handle that is `"pipe"`, `"ignore"` or one of ours, and the child's.
fn connect(cx: &Context, wanted: Local, is_input: bool) -> io::Result<(Option<File>, Stdio)> {
    if let Some(number) = wanted.as_number() {
        return Ok((None, Descriptors::of(cx).get(number as i32)?.try_clone()?.into()));
    } else if to_bytes(cx, wanted) != b"pipe" {
        return Ok((None, Stdio::null()));
    }
    let (reader, writer) = io::pipe()?;
    let (ours, theirs): (OwnedHandle, Stdio) =
        if is_input { (writer.into(), reader.into()) } else { (reader.into(), writer.into()) };
    Ok((Some(ours.into()), theirs))
}

/// Starts a child, and a thread that tells `report` how it ended. Gives our end of each pipe.
fn start(
    cx: &mut Context,
    request: Local,
    channel_name: Option<&str>,
    report: impl FnOnce(Ending) + Send + 'static,
) -> Result<(u32, Vec<Option<File>>)> {
    // What has been printed comes before anything that the child prints.
    output::try_flush(cx)?;
    let (stdio, channel) = (items(cx, request, "stdio")?, channel_index(cx, request)?);
    let mut command = new_command(cx, request, stdio.iter().any(|it| it.as_number().is_some()))?;
    command.envs(channel_name.map(|name| ("NODE_CHANNEL_FD", name)));
    let mut ends = Vec::new();
    for (index, &wanted) in stdio.iter().enumerate() {
        let wanted = if Some(index) == channel { Local::UNDEFINED } else { wanted };
        let (ours, theirs) = connect(cx, wanted, index == 0).or_throw(cx, "spawn")?;
        match index {
            0 => _ = command.stdin(theirs),
            1 => _ = command.stdout(theirs),
            2 => _ = command.stderr(theirs),
            _ if ours.is_none() && wanted.as_number().is_none() => {}
            _ => return Err(not_supported(cx, "A descriptor past stderr in stdio on Windows")),
        }
        ends.push(ours);
    }
    // The thread comes first, so that no child is left without one.
    let (sender, receiver) = mpsc::channel::<(Child, signals::Fate)>();
    let wait = move || {
        let Ok((mut child, fate)) = receiver.recv() else { return };
        let code = child.wait().map(|status| status.code().map(i32::cast_unsigned));
        let signal = fate.signal();
        report(code.map(|code| (code.filter(|_| signal.is_none()), signal)).blame("waitpid", &[]));
    };
    in_background(wait).or_throw(cx, "spawn")?;
    let child = command.spawn().or_throw(cx, "spawn")?;
    let pid = child.id();
    sender.send((child, signals::Fate::of(pid))).map_err(|_| Errno::ESRCH).or_throw(cx, "spawn")?;
    Ok((pid, ends))
}

fn channel_index(cx: &mut Context, request: Local) -> Result<Option<usize>> {
    Ok(request.get(cx, "channel")?.as_number().filter(|&index| index >= 0.0).map(|it| it as usize))
}

/// Ends the wait for a child to connect, if it never did.
struct Invitation(String);

impl Drop for Invitation {
    fn drop(&mut self) {
        let _ = channel::connect(&self.0);
    }
}

/// `(callback, request)`: gives `[pid, operation, descriptors]`, and calls back with the ending.
fn spawn(cx: &mut Context, args: Args) -> Result<Local> {
    let index = channel_index(cx, args.get(cx, 1))?;
    let (name, channel) =
        index.map(|_| channel::listen()).transpose().or_throw(cx, "spawn")?.unzip();
    let (invitation, ticket) =
        (name.clone().map(Invitation), reactor::begin(cx, args.get(cx, 0), 0));
    let id = ticket.id();
    let report = move |ending| {
        drop(invitation);
        ticket.finish(ending);
    };
    let started = start(cx, args.get(cx, 1), name.as_deref(), report);
    let (pid, ends) = started.inspect_err(|_| reactor::cancel(cx, id))?;
    let table = Descriptors::of(cx);
    let mut numbers: Vec<_> =
        ends.into_iter().map(|end| end.map(|it| table.register(it))).collect();
    if let Some((number, channel)) = index.and_then(|index| numbers.get_mut(index)).zip(channel) {
        *number = Some(pipes::register(cx, channel).or_throw(cx, "spawn")?);
    }
    (pid, id, numbers).into_value(cx)
}

/// What the threads that serve a child tell the one that waits for it.
enum News {
    Output(usize, Vec<u8>),
    Ended(Ending),
}

fn serve(index: usize, mut end: File, input: Vec<u8>, news: SyncSender<News>) -> io::Result<()> {
    if index == 0 {
        // A child that has closed its input simply gets no more.
        return in_background(move || _ = end.write_all(&input));
    }
    in_background(move || {
        let mut chunk = vec![0; CHUNK_SIZE];
        while let Ok(count @ 1..) = end.read(&mut chunk)
            && news.send(News::Output(index, chunk[..count].to_vec())).is_ok()
        {}
    })
}

/// Gives none once the child has ended and its pipes have closed.
fn next(news: &Receiver<News>, deadline: Option<Instant>) -> io::Result<Option<News>> {
    let left = deadline.map(|time| time.saturating_duration_since(Instant::now()));
    if left == Some(Duration::ZERO) {
        return Err(Errno::ETIMEDOUT.into());
    }
    match news.recv_timeout(left.unwrap_or(Duration::MAX)) {
        Err(RecvTimeoutError::Timeout) => Err(Errno::ETIMEDOUT.into()),
        outcome => Ok(outcome.ok()),
    }
}

/// Takes a request with `input`, `timeout`, `killSignal` and `maxBuffer` too. Gives
/// `[pid, ending, outputs, error]`.
fn spawn_sync(cx: &mut Context, args: Args) -> Result<Local> {
    let request = args.get(cx, 0);
    let Patience { input, timeout, signal, mut allowance } = Patience::of(cx, request)?;
    let (sender, news) = mpsc::sync_channel(1);
    let reporter = sender.clone();
    let (pid, ends) = start(cx, request, None, move |it| _ = reporter.send(News::Ended(it)))?;
    let is_output = |(index, end): (usize, &Option<File>)| index > 0 && end.is_some();
    let mut outputs: Vec<_> =
        ends.iter().enumerate().map(|it| is_output(it).then(Vec::new)).collect();
    let (mut input, mut ending) = (Some(input), None);
    let hold = || -> io::Result<()> {
        for (index, end) in ends.into_iter().enumerate() {
            let input = input.take().unwrap_or_default();
            end.map_or(Ok(()), |end| serve(index, end, input, sender.clone()))?;
        }
        drop(sender);
        let expiry = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        while let Some(item) = next(&news, expiry.into_iter().chain(cx.deadline()).min())? {
            match item {
                News::Ended(it) => ending = Some(it),
                News::Output(index, chunk) => {
                    outputs[index].get_or_insert_default().extend_from_slice(&chunk);
                    allowance = allowance.checked_sub(chunk.len()).ok_or(Errno::ENOBUFS)?;
                }
            }
        }
        Ok(())
    };
    let error = hold().err().map(|error| Failure::new(error, "spawnSync", &[]));
    if ending.is_none() {
        // It may have ended just now.
        let _ = signals::terminate(pid, signal);
        ending = news.iter().find_map(|it| if let News::Ended(it) = it { Some(it) } else { None });
    }
    cx.check_limits()?;
    let outputs: Vec<_> = outputs.into_iter().map(|it| it.map(Vec::into_boxed_slice)).collect();
    (pid, ending, outputs, error).into_value(cx)
}
