//! What `using` declarations and disposable stacks share.

use super::{Args, Attributes, Context, Core, Local, Promise, Result, WellKnown, name};

impl Context {
    /// The method that disposes of a resource, or `undefined` for `null` and `undefined`.
    ///
    /// <https://tc39.es/ecma262/#sec-getdisposemethod>
    pub fn get_disposer(&mut self, resource: Local, is_async: bool) -> Result<Local> {
        if resource.is_nullish() {
            return Ok(Local::UNDEFINED);
        } else if !resource.is_object() {
            return Err(self.type_error("An object is expected with `using` declarations"));
        }
        if is_async && let Some(method) = resource.get_method(self, WellKnown::AsyncDispose)? {
            return Ok(method.into());
        }
        match resource.get_method(self, WellKnown::Dispose)?.map(Local::from) {
            Some(method) if is_async => {
                Ok(self.new_function(name!(""), 0, dispose_as_promise, &[method]).into())
            }
            Some(method) => Ok(method),
            None => {
                let symbol = if is_async { WellKnown::AsyncDispose } else { WellKnown::Dispose };
                Err(self.type_error(format!("Symbol({}) is not a function", symbol.description())))
            }
        }
    }

    /// A SuppressedError, for an error that disposal threw while another was on its way.
    pub fn suppress_error(&self, error: Local, suppressed: Local) -> Local {
        let message = self.static_string(name!("An error was suppressed during disposal"));
        let prototype = self.core(Core::SuppressedErrorPrototype);
        let combined = self.new_error_object(prototype, message.into());
        combined.put(self, name!("error"), error, Attributes::HIDDEN);
        combined.put(self, name!("suppressed"), suppressed, Attributes::HIDDEN);
        combined.into()
    }
}

/// Stands in for a synchronous disposer, whose result must not be awaited.
fn dispose_as_promise(cx: &mut Context, args: Args) -> Result<Local> {
    let promise = Promise::attempt(cx, |cx, promise| {
        cx.call(args.captured(cx, 0), args.this(cx), &[])?;
        promise.resolve(cx, Local::UNDEFINED)
    });
    promise.map(Local::from)
}
