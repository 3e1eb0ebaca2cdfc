//! The jobs in joke.

use crate::{Engine, Order, PRELUDE};
use joke::{Context, Function, Serde};

pub struct Joke(Context);

impl Joke {
    fn function(&mut self, name: &str) -> Function {
        self.0.global(name).unwrap()
    }
}

impl Engine for Joke {
    const NAME: &str = "joke";

    fn prepared() -> Self {
        let mut cx = Context::new();
        cx.define_function("add", |left: i32, right: i32| left + right).unwrap();
        cx.eval::<()>(PRELUDE).unwrap();
        Self(cx)
    }

    fn create(rounds: u32) {
        (0..rounds).for_each(|_| assert_eq!(Context::new().eval::<i32>("1 + 1").unwrap(), 2));
    }

    fn evaluate<'a>(&mut self, sources: impl Iterator<Item = &'a str>) {
        sources.for_each(|source| assert_eq!(self.0.eval::<i32>(source).unwrap(), 41));
    }

    fn call_script(&mut self, rounds: u32) {
        let increment = self.function("increment");
        let count = (0..rounds).fold(0, |count, _| increment.call(&mut self.0, (count,)).unwrap());
        assert_eq!(rounds, count);
    }

    fn call_rust(&mut self, rounds: u32) {
        assert_eq!(self.function("callRust").call::<u32>(&mut self.0, (rounds,)).unwrap(), rounds);
    }

    fn round_trip(&mut self, orders: &[Order], rounds: u32) -> Vec<Order> {
        let identity = self.function("identity");
        (0..rounds).fold(Vec::new(), |_, _| {
            identity.call::<Serde<_>>(&mut self.0, (Serde(orders),)).unwrap().0
        })
    }
}
