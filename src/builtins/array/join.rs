//! Turning arrays and typed arrays into text.

use super::elements::{self, Elements};
use crate::base::number;
use crate::base::text::Text;
use crate::base::text::TextBuffer;
use crate::heap::Unpacked;
use crate::runtime::*;
use std::cell::RefCell;

/// Text up to this length is built without a look at the limits.
const UNCHECKED_LENGTH: usize = 1 << 14;

/// The arrays that are being joined, each rooted by its caller. The standard
/// would recurse for ever on a cycle; browsers join the inner occurrence as the empty string.
#[derive(Default)]
struct Joining(RefCell<Vec<Object>>);

impl Elements {
    /// <https://tc39.es/ecma262/#sec-array.prototype.join>
    pub fn join(self, cx: &mut Context, args: Args) -> Result<Local> {
        let separator = match args.get(cx, 0).defined() {
            Some(separator) => separator.to_string(cx)?,
            None => cx.static_string(name!(",")),
        };
        self.join_with(cx, separator, |cx, index, text| {
            if self.append_plain(cx, index, text) {
                return cx.work(1);
            }
            self.append_converted(cx, index, text, |_, value| Ok(value))
        })
    }

    /// <https://tc39.es/ecma262/#sec-array.prototype.tolocalestring>
    pub fn join_localized(self, cx: &mut Context, args: Args) -> Result<Local> {
        let locales_and_options = [args.get(cx, 0), args.get(cx, 1)];
        // Only ECMA-402 passes them on.
        let passed = if cfg!(feature = "intl") { &locales_and_options[..] } else { &[] };
        self.join_with(cx, cx.static_string(name!(",")), |cx, index, text| {
            self.append_converted(cx, index, text, |cx, value| {
                value.invoke(cx, name!("toLocaleString"), passed)
            })
        })
    }

    fn join_with(
        self,
        cx: &mut Context,
        separator: JsString,
        mut append: impl FnMut(&mut Context, u64, &mut TextBuffer) -> Result<()>,
    ) -> Result<Local> {
        let separators = usize::try_from(self.length.saturating_sub(1)).unwrap_or(usize::MAX);
        cx.check_string_length(separators.saturating_mul(separator.length(cx)))?;
        let joining = cx.extension::<Joining>();
        if joining.0.borrow().iter().any(|outer| outer.is(cx, self.object)) {
            return Ok(cx.static_string(name!("")).into());
        }
        joining.0.borrow_mut().push(self.object);
        let mut text = TextBuffer::with_capacity(separators.min(1024) * 4 + 16);
        let mut allowed = UNCHECKED_LENGTH;
        let outcome = (0..self.length).try_for_each(|index| {
            if index > 0 {
                text.push_text(separator.text(cx));
            }
            append(cx, index, &mut text)?;
            if text.len() > allowed {
                cx.check_string_length(text.len())?;
                allowed = text.len() + text.len() / 8;
                cx.reserve(allowed)?;
            }
            Ok(())
        });
        joining.0.borrow_mut().pop();
        outcome?;
        Ok(cx.new_string(text)?.into())
    }

    /// Appends an element if reading and converting it needs neither a script nor the heap.
    #[inline]
    fn append_plain(self, cx: &Context, index: u64, text: &mut TextBuffer) -> bool {
        let heap = cx.heap();
        let index = i32::try_from(index).ok().filter(|_| heap.fast_paths).map(i32::cast_unsigned);
        let object = self.object.inside(cx);
        let value = index.and_then(|index| {
            object.dense_element(index as usize).or_else(|| object.read_data(heap, index.into()))
        });
        match value.map(|value| value.unpack()) {
            Some(Unpacked::String(string)) => text.push_text(string.text(heap)),
            Some(Unpacked::Number(value)) => {
                text.push_text(Text::Latin1(number::format_ascii(
                    value,
                    &mut number::Buffer::new(),
                )));
            }
            Some(Unpacked::Undefined | Unpacked::Null) => {}
            _ => return false,
        }
        true
    }

    fn append_converted(
        self,
        cx: &mut Context,
        index: u64,
        text: &mut TextBuffer,
        convert: impl FnOnce(&mut Context, Local) -> Result<Local>,
    ) -> Result<()> {
        cx.scope(|cx| {
            let value = self.get(cx, index)?;
            if !value.is_nullish() {
                text.push_text(convert(cx, value)?.to_string(cx)?.text(cx));
            }
            Ok(())
        })
    }
}

/// <https://tc39.es/ecma262/#sec-array.prototype.tostring>
pub(super) fn to_string(cx: &mut Context, args: Args) -> Result<Local> {
    let array = elements::this_object(cx, args)?;
    let join = array.get(cx, name!("join"))?.as_callable(cx);
    let join = join.unwrap_or_else(|| cx.intrinsic(&crate::builtins::object::TO_STRING));
    cx.call(join, array, &[])
}
