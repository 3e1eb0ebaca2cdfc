//! Scripts that await Rust futures, on tokio: `cargo run --example tokio`.

use joke::{Context, Promise};
use std::time::Duration;

const SCRIPT: &str = "Promise.all(['tea', 'coffee', 'water'].map(name => lookUpPrice(name)))";

async fn look_up_price(name: String) -> usize {
    tokio::time::sleep(Duration::from_millis(50)).await;
    name.len() * 100
}

async fn run() -> joke::Result<()> {
    let mut cx = Context::builder().time_limit(Duration::from_secs(5)).build();
    cx.define_async_function("lookUpPrice", look_up_price)?;
    let prices: Promise = cx.eval(SCRIPT)?;
    // The three futures sleep at the same time.
    println!("{:?}", prices.wait_async::<Vec<u32>>(&mut cx).await?);
    Ok(())
}

fn main() -> joke::Result<()> {
    // A context is not `Send`, so its task runs in `block_on` or a `LocalSet`.
    tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(run())
}
