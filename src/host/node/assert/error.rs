//! `AssertionError`.

use super::message;
use crate::host::errors;
use crate::host::web::interface::*;
use crate::runtime::*;

pub static CONSTRUCTOR: Intrinsic =
    Intrinsic::constructor("AssertionError", 1, construct, Some(&PROTOTYPE), &[])
        .inheriting_core(Core::Error);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[intrinsic("constructor", &CONSTRUCTOR)])
    .inheriting_core(Core::ErrorPrototype);

#[derive(Clone, Copy)]
pub struct Failure<'a> {
    pub actual: Local,
    pub expected: Local,
    pub operator: &'a str,
}

impl<'a> Failure<'a> {
    pub fn new(operator: &'a str) -> Self {
        Self { actual: Local::UNDEFINED, expected: Local::UNDEFINED, operator }
    }

    fn to_error(
        self,
        cx: &mut Context,
        prototype: Object,
        text: &str,
        is_ours: bool,
    ) -> Result<Object> {
        // The stack starts where the assertion was called, rather than in it.
        let hidden = Some(cx.intrinsic(&CONSTRUCTOR));
        let error = cx.new_error_object_hiding(prototype, new_text(cx, text)?, hidden);
        // The stack is written when it is first read, and shows the code after the name.
        error.put(
            cx,
            name!("name"),
            new_text(cx, "AssertionError [ERR_ASSERTION]")?,
            Attributes::HIDDEN,
        );
        error.get(cx, name!("stack"))?;
        error.put(cx, name!("name"), new_text(cx, "AssertionError")?, Attributes::HIDDEN);
        let details = [
            ("generatedMessage", is_ours.into()),
            ("code", new_text(cx, "ERR_ASSERTION")?),
            ("actual", self.actual),
            ("expected", self.expected),
            ("operator", new_text(cx, self.operator)?),
            ("diff", new_text(cx, "simple")?),
        ];
        Ok(put_all(cx, error, &details))
    }

    /// A script's message that is itself an error is thrown as it is.
    fn throw_with(
        self,
        cx: &mut Context,
        given: Local,
        describe: impl FnOnce(&mut Context, Option<String>) -> Result<String>,
    ) -> Throw {
        let error = given.as_stateful::<ErrorData>(cx).map(Ok).unwrap_or_else(|| {
            let given = match given.as_callable(cx) {
                Some(compose) => {
                    cx.call(compose, Local::UNDEFINED, &[self.actual, self.expected])?
                }
                None => given,
            };
            let custom = custom_message(cx, given)?;
            let text = describe(cx, custom)?;
            self.to_error(cx, cx.intrinsic(&PROTOTYPE), &text, given.is_nullish())
        });
        error.map_or_else(|thrown| thrown, |error| cx.throw(error))
    }

    /// Throws with the script's message, or else the generated one.
    #[cold]
    pub fn throw(self, cx: &mut Context, given: Local, generated: &str) -> Throw {
        self.throw_with(cx, given, |_, custom| Ok(custom.unwrap_or_else(|| generated.into())))
    }

    /// Throws with a message that shows both values.
    #[cold]
    pub fn throw_comparing(self, cx: &mut Context, given: Local) -> Throw {
        self.throw_with(cx, given, |cx, custom| message::compare(cx, self, custom))
    }
}

fn custom_message(cx: &mut Context, given: Local) -> Result<Option<String>> {
    (!given.is_nullish()).then(|| to_text(cx, given)).transpose()
}

fn construct(cx: &mut Context, args: Args) -> Result<Local> {
    let (prototype, options) = (instance_prototype(cx, args, &PROTOTYPE)?, args.get(cx, 0));
    if !options.is_object() {
        return Err(errors::invalid_type(cx, "options", "of type object", options));
    }
    let (given, operator) = (option(cx, options, "message")?, option(cx, options, "operator")?);
    let failure = Failure {
        actual: option(cx, options, "actual")?,
        expected: option(cx, options, "expected")?,
        operator: &to_text(cx, operator)?,
    };
    let custom = custom_message(cx, given)?;
    let text = message::compare(cx, failure, custom)?;
    let error = failure.to_error(cx, prototype, &text, given.is_nullish())?;
    if let Some(hidden) = option(cx, options, "stackStartFn")?.as_callable(cx) {
        error.capture_stack(cx, Some(hidden))?;
    }
    Ok(put_all(cx, error, &[("operator", operator)]).into())
}
