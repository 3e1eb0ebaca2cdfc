//! The kinds of operand that an instruction can have.
//!
//! Each is a `u32`, written as a variable-length integer, so none has a narrow form to outgrow.

/// An operand with its kind, for code that treats all instructions alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Integer(i32),
    Count(Count),
    Constant(ConstantIndex),
    Local(LocalIndex),
    Locals(LocalPair),
    Capture(CaptureIndex),
    Function(FunctionIndex),
    Label(Label),
    Switch(SwitchIndex),
    EvalSite(EvalSiteIndex),
    /// One of an enumeration's values, by name.
    Choice(&'static str),
}

pub(super) trait Encode: Copy {
    fn to_bits(self) -> u32;
    fn from_bits(bits: u32) -> Option<Self>;
    fn describe(self) -> Operand;
}

impl Encode for i32 {
    // Zigzag order keeps small negative numbers short.
    fn to_bits(self) -> u32 {
        ((self << 1) ^ (self >> 31)) as u32
    }

    fn from_bits(bits: u32) -> Option<Self> {
        Some((bits >> 1) as i32 ^ -((bits & 1) as i32))
    }

    fn describe(self) -> Operand {
        Operand::Integer(self)
    }
}

macro_rules! indexes {
    ($($(#[$doc:meta])* $name:ident as $kind:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl From<$name> for usize {
            fn from(index: $name) -> usize {
                index.0 as usize
            }
        }

        impl Encode for $name {
            fn to_bits(self) -> u32 {
                self.0
            }

            fn from_bits(bits: u32) -> Option<Self> {
                Some(Self(bits))
            }

            fn describe(self) -> Operand {
                Operand::$kind(self)
            }
        }
    )*};
}

indexes! {
    /// A number of things.
    Count as Count;
    /// An entry of the function's constants. Names are string constants.
    ConstantIndex as Constant;
    /// A variable in the frame. Parameters come first.
    LocalIndex as Local;
    /// Two consecutive locals, named by the first.
    LocalPair as Locals;
    /// An entry of the running closure's captures.
    CaptureIndex as Capture;
    /// One of the function's nested functions.
    FunctionIndex as Function;
    /// A jump target: an entry of the function's labels.
    Label as Label;
    /// One of the function's jump tables.
    SwitchIndex as Switch;
    /// One of the function's direct `eval` calls.
    EvalSiteIndex as EvalSite;
}

macro_rules! choices {
    ($($(#[$doc:meta])* $name:ident { $($value:ident),* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($value),* }

        impl Encode for $name {
            fn to_bits(self) -> u32 {
                self as u32
            }

            fn from_bits(bits: u32) -> Option<Self> {
                [$(Self::$value),*].get(bits as usize).copied()
            }

            fn describe(self) -> Operand {
                Operand::Choice(match self { $(Self::$value => stringify!($value)),* })
            }
        }
    )*};
}

choices! {
    /// Whether a refused assignment or deletion throws. A class is strict even in a sloppy function.
    Strictness { Sloppy, Strict }
    /// The part that a function plays in a property.
    Role { Method, Getter, Setter }
    /// Members of literals are enumerable; members of classes are hidden.
    Visibility { Enumerable, Hidden }
    /// Which of two protocols applies.
    Protocol { Sync, Async }
    /// The standard errors that the engine itself throws.
    ErrorKind { Error, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, UriError }
}

/// How a suspended generator is woken: the integer that `YIELD` leaves on top of the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResumeMode {
    Next = 0,
    Throw = 1,
    Return = 2,
}
