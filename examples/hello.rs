//! The smallest embedding: `cargo run --example hello`.

fn main() -> joke::Result<()> {
    let mut cx = joke::Context::new();
    cx.define_function("shout", |text: String| text.to_uppercase())?;
    let greet: joke::Function = cx.eval("name => shout(`hello, ${name}`)")?;
    println!("{}", greet.call::<String>(&mut cx, ("world",))?);
    Ok(())
}
