//! The jobs in Boa, whose way to serde is through `serde_json::Value`.

use crate::{Engine, Order, PRELUDE};
use boa_engine::{Context, JsObject, JsString, JsValue, NativeFunction, Source};

pub struct Boa(Context);

fn evaluate(cx: &mut Context, source: &str) -> JsValue {
    cx.eval(Source::from_bytes(source)).unwrap()
}

impl Boa {
    fn function(&mut self, name: &str) -> JsObject {
        evaluate(&mut self.0, name).as_callable().unwrap()
    }

    fn call(&mut self, function: &JsObject, argument: JsValue) -> JsValue {
        function.call(&JsValue::undefined(), &[argument], &mut self.0).unwrap()
    }
}

impl Engine for Boa {
    const NAME: &str = "boa_engine";

    fn prepared() -> Self {
        let mut cx = Context::default();
        let add = NativeFunction::from_fn_ptr(|_, arguments, cx| {
            Ok((arguments[0].to_i32(cx)? + arguments[1].to_i32(cx)?).into())
        });
        cx.register_global_callable(JsString::from("add"), 2, add).unwrap();
        evaluate(&mut cx, PRELUDE);
        Self(cx)
    }

    fn create(rounds: u32) {
        for _ in 0..rounds {
            assert_eq!(evaluate(&mut Context::default(), "1 + 1").as_number(), Some(2.0));
        }
    }

    fn evaluate<'a>(&mut self, sources: impl Iterator<Item = &'a str>) {
        for source in sources {
            assert_eq!(evaluate(&mut self.0, source).as_number(), Some(41.0));
        }
    }

    fn call_script(&mut self, rounds: u32) {
        let increment = self.function("increment");
        let count = (0..rounds).fold(JsValue::from(0), |count, _| self.call(&increment, count));
        assert_eq!(count.as_number(), Some(rounds.into()));
    }

    fn call_rust(&mut self, rounds: u32) {
        let call_rust = self.function("callRust");
        assert_eq!(self.call(&call_rust, rounds.into()).as_number(), Some(rounds.into()));
    }

    fn round_trip(&mut self, orders: &[Order], rounds: u32) -> Vec<Order> {
        let identity = self.function("identity");
        (0..rounds).fold(Vec::new(), |_, _| {
            let json = serde_json::to_value(orders).unwrap();
            let value = JsValue::from_json(&json, &mut self.0).unwrap();
            let json = self.call(&identity, value).to_json(&mut self.0).unwrap();
            serde_json::from_value(json.unwrap()).unwrap()
        })
    }
}
