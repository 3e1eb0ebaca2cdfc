//! The channel between a parent and the child that it forks.
//!
//! A child inherits only its three standard handles, so it is told a name and connects to that.
//! There is a named pipe for each direction, which lets either be closed while the other is read.

use super::errand::in_background;
use super::errors::Errno;
use super::pipes::Ends;
use interprocess::os::windows::named_pipe::{DuplexPipeStream, PipeListenerOptions, pipe_mode};
use std::fs::File;
use std::io::{self, Read, Write};
use std::sync::{Arc, OnceLock};

const BUFFER_SIZE: u32 = 64 << 10;

/// Absent if nothing could connect.
type Connection = Arc<OnceLock<Option<DuplexPipeStream<pipe_mode::Bytes>>>>;

fn paths(name: &str) -> [String; 2] {
    ["up", "down"].map(|direction| format!(r"\\.\pipe\{name}-{direction}"))
}

/// Other users may open a pipe to read it, but only its owner can write the greeting.
fn accept_one(path: &str) -> io::Result<Connection> {
    let options = PipeListenerOptions::new().path(path);
    let options = options.input_buffer_size_hint(BUFFER_SIZE).output_buffer_size_hint(BUFFER_SIZE);
    let (listener, connection) = (options.create_duplex()?, Connection::default());
    let promised = connection.clone();
    in_background(move || {
        let greets = |mut stream: &DuplexPipeStream<pipe_mode::Bytes>| {
            stream.read_exact(&mut [0]).and_then(|()| stream.write_all(&[0])).is_ok()
        };
        promised.get_or_init(|| listener.incoming().map_while(Result::ok).find(greets));
    })?;
    Ok(connection)
}

/// Gives the name, and the parent's ends, which wait until something has connected.
pub fn listen() -> io::Result<(String, Ends)> {
    let name = format!("joke-{}", super::random_name(24)?);
    let [up, down] = paths(&name).map(|path| accept_one(&path));
    let (up, down) = (up?, down?);
    let read = move |room: &mut [u8]| up.wait().as_ref().map_or(Ok(0), |mut it| it.read(room));
    let write = move |bytes: &[u8]| down.wait().as_ref().ok_or(Errno::EPIPE)?.write(bytes);
    Ok((name, Ends { read: Arc::new(read), write: Arc::new(write) }))
}

/// Gives the child's ends.
pub fn connect(name: &str) -> io::Result<Ends> {
    let [up, down] = paths(name).map(|path| -> io::Result<_> {
        let mut file = File::options().read(true).write(true).open(path)?;
        file.write_all(&[0])?;
        file.read_exact(&mut [0])?;
        Ok(Arc::new(file))
    });
    Ok(Ends::of_files(down?, up?))
}
