//! Promises of any constructor, with the means to settle them.

use super::Promise;
use crate::runtime::{Args, Context, Core, List, Local, Object, Outcome, Result, name};

/// <https://tc39.es/ecma262/#sec-promisecapability-records>
#[derive(Clone, Copy)]
pub struct Capability {
    pub promise: Object,
    /// `resolve` and `reject`. A plain promise has none until a script is to see them.
    functions: Option<[Local; 2]>,
}

impl Capability {
    /// <https://tc39.es/ecma262/#sec-newpromisecapability>
    #[inline]
    pub fn new(cx: &mut Context, constructor: Local) -> Result<Self> {
        if constructor.inside(cx) == cx.heap().realm().core(cx.heap(), Core::Promise).into() {
            Ok(Self { promise: Promise::new(cx).object(), functions: None })
        } else {
            Self::construct(cx, constructor)
        }
    }

    fn construct(cx: &mut Context, constructor: Local) -> Result<Self> {
        let constructor = constructor.require_constructor(cx)?;
        let executor = cx.new_function(name!(""), 2, receive_functions, &[Local::UNDEFINED; 2]);
        let promise = cx.construct(constructor, &[executor.into()])?;
        let received = executor.inside(cx).native().expect("the executor is a builtin").captures();
        let functions = [0, 1].map(|index| cx.root(received[index].get()));
        if functions.iter().any(|function| function.as_callable(cx).is_none()) {
            return Err(cx.type_error("Promise resolve or reject function is not callable"));
        }
        Ok(Self { promise, functions: Some(functions) })
    }

    /// `resolve` and `reject`, of which only the first call counts.
    pub fn functions(&mut self, cx: &Context) -> [Local; 2] {
        *self.functions.get_or_insert_with(|| Promise(self.promise).resolving_functions(cx))
    }

    /// Resolves or rejects the promise. Before [`Capability::functions`], do so only once.
    #[inline]
    pub fn settle(self, cx: &mut Context, outcome: Outcome) -> Result<()> {
        match (self.functions, outcome) {
            (None, _) => Promise(self.promise).settle(cx, outcome),
            (Some([function, _]), Ok(argument)) | (Some([_, function]), Err(argument)) => {
                cx.call(function, Local::UNDEFINED, &[argument]).map(drop)
            }
        }
    }

    pub(super) fn to_stored(self, cx: &Context) -> Local {
        match self.functions {
            Some([resolve, reject]) => cx.new_array(&[self.promise.into(), resolve, reject]).into(),
            None => self.promise.into(),
        }
    }

    #[inline]
    pub(super) fn from_stored(cx: &Context, stored: Local) -> Self {
        if let Some(Promise(promise)) = stored.as_promise(cx) {
            return Self { promise, functions: None };
        }
        let [promise, resolve, reject] =
            [0, 1, 2].map(|index| List::from_stored(stored).get(cx, index));
        let promise = promise.as_object().expect("a constructor makes an object");
        Self { promise, functions: Some([resolve, reject]) }
    }
}

fn receive_functions(cx: &mut Context, args: Args) -> Result<Local> {
    if (0..2).any(|index| !args.captured(cx, index).is_undefined()) {
        return Err(
            cx.type_error("Promise executor has already been invoked with non-undefined arguments")
        );
    }
    (0..2).for_each(|index| args.set_captured(cx, index, args.get(cx, index)));
    Ok(Local::UNDEFINED)
}
