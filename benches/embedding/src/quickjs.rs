//! The jobs in rquickjs.

use crate::{Engine, Order, PRELUDE};
use rquickjs::{Context, Function, Runtime, Value};

pub struct QuickJs(Context);

/// With a runtime of its own, since a joke context too shares no heap with another.
fn new_context() -> Context {
    Context::full(&Runtime::new().unwrap()).unwrap()
}

impl Engine for QuickJs {
    const NAME: &str = "rquickjs";

    fn prepared() -> Self {
        let context = new_context();
        context.with(|cx| {
            let add = Function::new(cx.clone(), |left: i32, right: i32| left + right).unwrap();
            cx.globals().set("add", add).unwrap();
            cx.eval::<(), _>(PRELUDE).unwrap();
        });
        Self(context)
    }

    fn create(rounds: u32) {
        for _ in 0..rounds {
            assert_eq!(new_context().with(|cx| cx.eval::<i32, _>("1 + 1").unwrap()), 2);
        }
    }

    fn evaluate<'a>(&mut self, sources: impl Iterator<Item = &'a str>) {
        self.0.with(|cx| {
            sources.for_each(|source| assert_eq!(cx.eval::<i32, _>(source).unwrap(), 41));
        });
    }

    fn call_script(&mut self, rounds: u32) {
        self.0.with(|cx| {
            let increment: Function = cx.globals().get("increment").unwrap();
            let count = (0..rounds).fold(0u32, |count, _| increment.call((count,)).unwrap());
            assert_eq!(rounds, count);
        });
    }

    fn call_rust(&mut self, rounds: u32) {
        self.0.with(|cx| {
            let call_rust: Function = cx.globals().get("callRust").unwrap();
            assert_eq!(call_rust.call::<_, u32>((rounds,)).unwrap(), rounds);
        });
    }

    fn round_trip(&mut self, orders: &[Order], rounds: u32) -> Vec<Order> {
        self.0.with(|cx| {
            let identity: Function = cx.globals().get("identity").unwrap();
            (0..rounds).fold(Vec::new(), |_, _| {
                let value = rquickjs_serde::to_value(cx.clone(), orders).unwrap();
                rquickjs_serde::from_value(identity.call::<_, Value>((value,)).unwrap()).unwrap()
            })
        })
    }
}
