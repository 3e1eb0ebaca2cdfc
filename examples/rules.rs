//! A rules engine that runs its customers' code under limits: `cargo run --example rules`.

use joke::{Context, Function, Serde};
use serde::{Deserialize, Serialize};

#[derive(Serialize)]
struct Order {
    country: &'static str,
    prices: Vec<f64>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Decision {
    Accept,
    Discount { percent: u8 },
}

const RULES: [(&str, &str); 5] = [
    ("local", "order => order.country == 'NZ' ? 'accept' : { discount: { percent: 0 } }"),
    ("bulk", "({ prices }) => ({ discount: { percent: prices.length * 5 } })"),
    ("mistyped", "() => ({ discount: { percent: 'half' } })"),
    ("endless", "() => { for (;;); }"),
    ("greedy", "() => { for (const all = [];;) all.push(Array(100_000).fill(0)) }"),
];

fn apply(cx: &mut Context, name: &str, source: &str, order: &Order) -> joke::Result<Decision> {
    let rule: Function = cx.eval_named(name, source)?;
    let Serde(decision) = rule.call(cx, (Serde(order),))?;
    Ok(decision)
}

fn main() {
    let mut cx = Context::builder().fuel_limit(5_000_000).memory_limit(8 << 20).build();
    let order = Order { country: "NZ", prices: vec![4.5, 12.0, 30.0] };
    for (name, source) in RULES {
        match apply(&mut cx, name, source, &order) {
            Ok(Decision::Accept) => println!("{name}: accepted"),
            Ok(Decision::Discount { percent }) => println!("{name}: {percent}% off"),
            Err(error) => println!("{name}: failed: {error}"),
        }
    }
}
