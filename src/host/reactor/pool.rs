//! A few threads for work that blocks, shared by every context and started as they are needed.

use super::lock;
use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, PoisonError};

const MAX_THREADS: usize = 4;

type Job = Box<dyn FnOnce() + Send>;

struct Pool {
    jobs: VecDeque<Job>,
    thread_count: usize,
    idle_count: usize,
}

static POOL: Mutex<Pool> =
    Mutex::new(Pool { jobs: VecDeque::new(), thread_count: 0, idle_count: 0 });
static HAS_JOBS: Condvar = Condvar::new();

pub fn run(job: Job) {
    let mut pool = lock(&POOL);
    if pool.jobs.len() >= pool.idle_count && pool.thread_count < MAX_THREADS {
        let started = std::thread::Builder::new().name("joke-pool".into()).spawn(serve);
        pool.thread_count += usize::from(started.is_ok());
    }
    if pool.thread_count == 0 {
        // The system will not give even one thread, and late is better than never.
        drop(pool);
        return job();
    }
    pool.jobs.push_back(job);
    drop(pool);
    HAS_JOBS.notify_one();
}

fn serve() {
    loop {
        let mut pool = lock(&POOL);
        pool.idle_count += 1;
        let waited = HAS_JOBS.wait_while(pool, |pool| pool.jobs.is_empty());
        let mut pool = waited.unwrap_or_else(PoisonError::into_inner);
        pool.idle_count -= 1;
        let job = pool.jobs.pop_front();
        drop(pool);
        job.into_iter().for_each(|job| job());
    }
}
