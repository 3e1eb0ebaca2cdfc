//! A Rust type that a script uses and extends: `cargo run --example rust_class`.

use joke::{Class, Context, Instance};

struct Vector {
    x: f64,
    y: f64,
}

impl Vector {
    fn length(&self) -> f64 {
        self.x.hypot(self.y)
    }

    fn scale(&mut self, factor: f64) {
        self.x *= factor;
        self.y *= factor;
    }
}

impl Drop for Vector {
    fn drop(&mut self) {
        println!("dropping ({}, {})", self.x, self.y);
    }
}

const SCRIPT: &str = "
    class Direction extends Vector {
        constructor(x, y) {
            super(x, y);
            this.scale(1 / this.length);
        }
    }
    new Direction(0, 8)";

fn main() -> joke::Result<()> {
    let mut cx = Context::new();
    cx.define_class(
        Class::<Vector>::new("Vector")
            .constructor(|x: f64, y: f64| Vector { x, y })
            .getter("length", Vector::length)
            .method("scale", Vector::scale),
    )?;
    let direction: Instance<Vector> = cx.eval(SCRIPT)?;
    println!("its length is {}", direction.borrow()?.length());
    Ok(())
}
