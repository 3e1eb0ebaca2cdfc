//! Reading the object that describes a child process.

use super::{to_bytes, to_os_string};
use crate::runtime::*;
use std::ffi::OsString;
use std::time::Duration;

pub fn items(cx: &mut Context, request: Local, key: &str) -> Result<Vec<Local>> {
    let list = request.get(cx, key)?;
    let length = list.get(cx, name!("length"))?.to_uint32(cx)?;
    (0..length).map(|index| list.get(cx, index)).collect()
}

pub fn strings(cx: &mut Context, request: Local, key: &str) -> Result<Vec<OsString>> {
    Ok(items(cx, request, key)?.into_iter().map(|value| to_os_string(cx, value)).collect())
}

/// The terms on which a script waits for a child.
pub struct Patience {
    pub input: Vec<u8>,
    pub timeout: Option<Duration>,
    /// Ends a child that breaks them.
    pub signal: i32,
    /// How much the child may write.
    pub allowance: usize,
}

impl Patience {
    pub fn of(cx: &mut Context, request: Local) -> Result<Self> {
        let input = request.get(cx, "input")?;
        let timeout = request.get(cx, "timeout")?.as_number().filter(|&timeout| timeout > 0.0);
        let allowance = request.get(cx, "maxBuffer")?.to_number(cx)? as usize;
        Ok(Self {
            input: to_bytes(cx, input),
            timeout: timeout.and_then(|timeout| Duration::try_from_secs_f64(timeout / 1e3).ok()),
            signal: request.get(cx, "killSignal")?.to_int32(cx)?,
            allowance: allowance.min(cx.heap().memory.limit.get()),
        })
    }
}
