//! Turns the instruction table into its enumeration, encoder, decoder and stack effects.

/// Whether the next instruction can run after this one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Continues,
    Ends,
}

/// One row of the instruction table, as written.
#[derive(Debug)]
pub struct Description {
    pub identifier: &'static str,
    pub documentation: &'static str,
    pub operands: &'static [&'static str],
    /// The values taken, top last. One that starts with `..` stands for as many as that operand says.
    pub inputs: &'static [&'static str],
    pub outputs: &'static [&'static str],
    pub flow: Flow,
}

impl Description {
    /// The name in assembly listings, such as `GET_PROPERTY`.
    pub fn mnemonic(&self) -> String {
        let mut mnemonic = String::new();
        for letter in self.identifier.chars() {
            if letter.is_ascii_uppercase() && !mnemonic.is_empty() {
                mnemonic.push('_');
            }
            mnemonic.push(letter.to_ascii_uppercase());
        }
        mnemonic
    }
}

/// Appends `number` as LEB128.
#[inline]
pub fn write_number(bytes: &mut Vec<u8>, mut number: u32) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

#[inline]
pub fn read_number(bytes: &mut &[u8]) -> Option<u32> {
    let mut number = 0;
    for shift in (0..32).step_by(7) {
        let byte = *bytes.split_off_first()?;
        number |= u32::from(byte & 0x7F) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

macro_rules! instructions {
    (@flow) => { Flow::Continues };
    (@flow ends) => { Flow::Ends };
    ($(
        $(#[doc = $doc:literal])*
        $name:ident $({ $($operand:ident: $kind:ty),* })?
            [$($input:ident)* $(..$counted:ident)?] -> [$($output:ident)*] $($ends:ident)?;
    )*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Instruction {
            $($(#[doc = $doc])* $name $({ $($operand: $kind),* })?,)*
        }

        #[derive(Clone, Copy)]
        enum Opcode { $($name,)* }

        impl Instruction {
            /// Every instruction, in opcode order.
            pub const TABLE: &[Description] = &[$(Description {
                identifier: stringify!($name),
                documentation: concat!($($doc),*),
                operands: &[$($(stringify!($operand)),*)?],
                inputs: &[$(stringify!($input),)* $(concat!("..", stringify!($counted)))?],
                outputs: &[$(stringify!($output)),*],
                flow: instructions!(@flow $($ends)?),
            }),*];

            #[inline]
            fn opcode(self) -> Opcode {
                match self { $(Self::$name { .. } => Opcode::$name,)* }
            }

            #[inline]
            pub fn description(self) -> &'static Description {
                &Self::TABLE[self.opcode() as usize]
            }

            /// How many values this takes from the stack.
            #[inline]
            pub fn inputs(self) -> usize {
                match self {$(
                    Self::$name { $($counted,)? .. } => {
                        <[&str]>::len(&[$(stringify!($input)),*]) $(+ usize::from($counted))?
                    }
                )*}
            }

            /// How many values this leaves, whether or not it jumps.
            #[inline]
            pub fn outputs(self) -> usize {
                self.description().outputs.len()
            }

            #[inline]
            pub fn for_each_operand(self, mut visit: impl FnMut(Operand)) {
                match self {$(
                    Self::$name { $($($operand),*)? } => { $($(visit($operand.describe());)*)? }
                )*}
            }

            #[inline]
            pub fn encode(self, bytes: &mut Vec<u8>) {
                bytes.push(self.opcode() as u8);
                match self {$(
                    Self::$name { $($($operand),*)? } => {
                        $($(write_number(bytes, $operand.to_bits());)*)?
                    }
                )*}
            }

            /// Reads one instruction and moves `bytes` past it.
            #[inline]
            pub fn decode(bytes: &mut &[u8]) -> Option<Self> {
                const OPCODES: &[Opcode] = &[$(Opcode::$name),*];
                Some(match OPCODES.get(usize::from(*bytes.split_off_first()?))? {$(
                    Opcode::$name => Self::$name {
                        $($($operand: <$kind>::from_bits(read_number(bytes)?)?),*)?
                    },
                )*})
            }
        }
    };
}
pub(super) use instructions;
