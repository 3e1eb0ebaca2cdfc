//! A service that runs its tenants' code in a fresh context for each request:
//! `cargo run --example service`.

use joke::{Context, ErrorKind, Function, Promise, Result, Script, Serde};
use serde::{Deserialize, Serialize};
use std::time::{Duration, SystemTime};

#[derive(Serialize)]
struct Request {
    id: u64,
    user: &'static str,
}

#[derive(Debug, Deserialize, PartialEq)]
struct Verdict {
    deny: bool,
    reason: String,
}

/// Each tenant's handler, and how a request to it must fail, if it must.
const TENANTS: [(&str, &str, Option<ErrorKind>); 5] = [
    (
        "careful",
        "let served = 0;
        async ({ user }) => ({
          deny: await lookUpScore(user) < 4,
          reason: `request ${++served} at ${Date.now()}, ticket ${Math.random().toFixed(4)}`,
        })",
        None,
    ),
    ("sloppy", "async () => ({ deny: 'no' })", Some(ErrorKind::Conversion)),
    ("sly", "() => eval('1')", Some(ErrorKind::Exception)),
    ("endless", "async () => { for (;;); }", Some(ErrorKind::OutOfFuel)),
    (
        "greedy",
        "() => { for (const text = 'x'.repeat(1e6);;) lookUpScore(text) }",
        Some(ErrorKind::OutOfMemory),
    ),
];

async fn look_up_score(user: String) -> usize {
    tokio::time::sleep(Duration::from_millis(10)).await;
    user.len()
}

/// Nothing outlasts the request, and the same request always gets the same answer.
async fn serve(handler: Script, request: Request) -> Result<Verdict> {
    let received = SystemTime::UNIX_EPOCH + Duration::from_secs(1_700_000_000 + request.id);
    let mut cx = Context::builder()
        .memory_limit(8 << 20)
        .fuel_limit(1_000_000)
        .running_time_limit(Duration::from_secs(10))
        .time_limit(Duration::from_secs(60))
        .dynamic_code(false)
        .clock(move || received)
        .random_seed(request.id)
        .build();
    cx.define_async_function("lookUpScore", look_up_score)?;
    let handler: Function = cx.run(&handler)?;
    let answer: Promise = handler.call(&mut cx, (Serde(request),))?;
    let Serde(verdict) = answer.wait_async(&mut cx).await?;
    Ok(verdict)
}

async fn run() -> Result<()> {
    for (tenant, source, failure) in TENANTS {
        // Compiled once, and shared by any number of contexts and threads.
        let handler = Script::compile(tenant, source)?;
        let requests = [(1, "Ada"), (2, "Grace")].map(|(id, user)| {
            tokio::task::spawn_local(serve(handler.clone(), Request { id, user }))
        });
        for request in requests {
            let outcome = request.await.map_err(joke::Error::external)?;
            assert_eq!(outcome.as_ref().err().map(joke::Error::kind), failure);
            match outcome {
                Ok(Verdict { deny, reason }) => println!("{tenant}: deny = {deny}: {reason}"),
                Err(error) => println!("{tenant}: failed: {error}"),
            }
        }
    }
    Ok(())
}

fn main() -> Result<()> {
    // A context is not `Send`. A real service would give each of its threads a `LocalSet`.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    tokio::task::LocalSet::new().block_on(&runtime, run())
}
