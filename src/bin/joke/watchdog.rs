//! The last resort of `--timeout`, for a program that is stuck where no limit is checked, as in opening
//! a named pipe that nobody writes to.

use std::io::Write;
use std::thread;
use std::time::Duration;

/// The engine's own stop comes first, since it can say where the script was.
const GRACE: Duration = Duration::from_secs(1);
/// Standard error may be stuck too.
const TIME_TO_REPORT: Duration = Duration::from_millis(100);

pub fn start(limit: Duration) {
    let watch = move || {
        thread::sleep(limit.saturating_add(GRACE));
        let report = || writeln!(std::io::stderr(), "joke: the script passed its time limit");
        if thread::Builder::new().spawn(report).is_ok() {
            thread::sleep(TIME_TO_REPORT);
        }
        crate::allocator::exit(crate::FAILURE_STATUS)
    };
    // Without a thread to spare, the engine's own limit still holds.
    let _ = thread::Builder::new().spawn(watch);
}
