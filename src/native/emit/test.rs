//! Tests, as branches and as values.

use super::prelude::*;
use super::stubs::StubCall;
use crate::heap::{Class, StringData};

/// A test's inputs, once they are where it needs them.
#[derive(Clone, Copy)]
pub enum Operands {
    /// The first is not a constant.
    Words(Input, Input),
    Floats(FloatRegister, FloatRegister),
    Value(Register),
    Values(Register, Register),
}

impl Emitter<'_, '_> {
    pub(super) fn test_operands(&mut self, test: Test, inputs: &[NodeId]) -> Operands {
        match test {
            Test::Compare(..) => {
                Operands::Words(self.register(inputs[0]).into(), self.input(inputs[1]))
            }
            Test::CompareFloats(_) => {
                Operands::Floats(self.float_register(inputs[0]), self.float_register(inputs[1]))
            }
            Test::Holds { offset, size, .. } => Operands::Words(
                self.address(offset, &inputs[..1], size).into(),
                self.input(inputs[1]),
            ),
            Test::HasBits { offset, mask, .. } => {
                Operands::Words(self.address(offset, inputs, Bits8).into(), i64::from(mask).into())
            }
            Test::StrictEqual => {
                Operands::Values(self.register(inputs[0]), self.register(inputs[1]))
            }
            _ => Operands::Value(self.register(inputs[0])),
        }
    }

    /// Jumps if the test comes out as `wanted`.
    pub(super) fn branch_on(&mut self, test: Test, operands: Operands, wanted: bool, to: Label) {
        match (test, operands) {
            (
                Test::Compare(size, condition) | Test::Holds { size, condition, .. },
                Operands::Words(left, right),
            ) => {
                self.out.branch(size, left, condition.being(wanted), right, to);
            }
            (Test::HasBits { .. }, Operands::Words(place, mask)) => {
                self.out.branch_on_bits(Bits8, place, Bits::Any.being(wanted), mask, to);
            }
            (Test::CompareFloats(condition), Operands::Floats(left, right)) => {
                self.out.branch_float(left, condition, right, wanted, to);
            }
            (Test::Is(types), Operands::Value(value)) => {
                self.branch_on_types(value, types, wanted, to)
            }
            (Test::IsClass(types), Operands::Value(object)) => {
                let class = types.only_class().expect("the test is for a class");
                self.branch_on_class(object, Equal.being(wanted), class, to);
            }
            (Test::IsAmong(addresses), Operands::Value(value)) => {
                let (&last, others) = addresses.as_slice().split_last().expect("there is one");
                self.with_outcomes(wanted, to, |this, if_so, _| {
                    for &address in others {
                        this.out.branch(Bits64, value, Equal, address as i64, if_so);
                    }
                    this.out.branch(Bits64, value, Equal.being(wanted), last as i64, to);
                })
            }
            (Test::IsCallable, Operands::Value(value)) => {
                self.with_outcomes(wanted, to, |this, _, if_not| {
                    this.branch_on_types(value, Types::OBJECT, false, if_not);
                    this.branch_on_class(
                        value,
                        AboveOrEqual.being(wanted),
                        Class::CallableProxy,
                        to,
                    );
                })
            }
            (Test::IsTruthy(types), Operands::Value(value)) => {
                self.branch_on_truth(value, types, wanted, to)
            }
            (Test::StrictEqual, Operands::Values(left, right)) => {
                self.branch_on_equality(left, right, wanted, to)
            }
            _ => unreachable!("the operands are the test's"),
        }
    }

    /// For a test with several steps: gives `write` where to go if it holds, and if it does not.
    /// Going on past the end means that it has not come out as `wanted`.
    fn with_outcomes(
        &mut self,
        wanted: bool,
        to: Label,
        write: impl FnOnce(&mut Self, Label, Label),
    ) {
        let past = self.out.label();
        let (if_so, if_not) = if wanted { (to, past) } else { (past, to) };
        write(self, if_so, if_not);
        self.out.bind(past);
    }

    pub(super) fn branch_on_class(
        &mut self,
        object: Register,
        condition: Condition,
        class: Class,
        to: Label,
    ) {
        self.out.branch(Bits8, object.at(layout::CLASS as i32), condition, class as i64, to);
    }

    fn branch_on_types(&mut self, value: Register, types: Types, wanted: bool, to: Label) {
        let out = &mut self.out;
        let mut masked = |operator, mask: u64, bits: u64| {
            out.operate(operator, Bits64, TEMPORARY, value, mask.cast_signed());
            out.branch(Bits64, TEMPORARY, Equal.being(wanted), bits as i64, to);
        };
        match types {
            Types::NULLISH => masked(Operator::Or, encoding::SIBLING, encoding::NULL),
            Types::BOOLEAN => masked(Operator::Or, encoding::SIBLING, encoding::TRUE),
            Types::MARKER => masked(Operator::And, encoding::NUMBER | 0xFF, encoding::MARKER),
            Types::INT => out.branch(Bits64, value, AboveOrEqual.being(wanted), NUMBER, to),
            Types::NUMBER => out.branch_on_bits(Bits64, value, Bits::Any.being(wanted), NUMBER, to),
            Types::OBJECT => {
                out.branch_on_bits(Bits64, value, Bits::None.being(wanted), NOT_OBJECT, to)
            }
            _ if let Some(bits) = types.only_value() => {
                out.branch(Bits64, value, Equal.being(wanted), bits as i64, to)
            }
            _ if let Some(tag) = types.only_tag() => {
                out.operate(Operator::Add, Bits64, TEMPORARY, value, -(tag as i64));
                out.branch_on_bits(Bits64, TEMPORARY, Bits::None.being(wanted), NOT_OBJECT, to);
            }
            _ => self.with_outcomes(wanted, to, |this, _, if_not| {
                this.branch_on_types(value, Types::OBJECT, false, if_not);
                let class = types.only_class().expect("one tag or class tells the types");
                this.branch_on_class(value, Equal.being(wanted), class, to);
            }),
        }
    }

    fn branch_on_truth(&mut self, value: Register, types: Types, wanted: bool, to: Label) {
        if types.is_within(Types::BOOLEAN | Types::NULLISH) {
            return self.out.branch(Bits64, value, Equal.being(wanted), encoding::TRUE as i64, to);
        }
        let stub = self.stub(Stub::IsTruthy);
        self.with_outcomes(wanted, to, |this, if_so, if_not| {
            // The falsy values that have no payload have the lowest bits of all.
            this.out.branch(Bits64, value, BelowOrEqual, encoding::FALSE as i64, if_not);
            this.out.branch(Bits64, value, Equal, encoding::TRUE as i64, if_so);
            let other = this.out_of_line(move |this| {
                let (not_int, not_string) = (this.out.label(), this.out.label());
                this.branch_on_types(value, Types::INT, false, not_int);
                this.out.branch(Bits32, value, Equal, 0, if_not);
                this.out.jump(if_so);
                this.out.bind(not_int);
                this.branch_on_types(value, Types::STRING, false, not_string);
                this.out.branch(
                    Bits32,
                    TEMPORARY.at(layout::STRING_LENGTH as i32),
                    Equal,
                    0,
                    if_not,
                );
                this.out.jump(if_so);
                this.out.bind(not_string);
                this.branch_on_stub(stub, &[value.into()], if_so, if_not);
            });
            this.branch_on_types(value, Types::OBJECT, false, other);
            if wanted {
                this.out.jump(if_so);
            }
        });
    }

    fn branch_on_stub(&mut self, stub: StubCall, arguments: &[Input], if_so: Label, if_not: Label) {
        self.call_stub(stub, arguments);
        self.out.branch(Bits8, TEMPORARY, Equal, 0, if_not);
        self.out.jump(if_so);
    }

    fn branch_on_equality(&mut self, left: Register, right: Register, wanted: bool, to: Label) {
        let stub = self.stub(Stub::StrictEqual);
        let field = |string: Register, offset: usize| string.at(offset as i32 - Tag::String as i32);
        self.with_outcomes(wanted, to, |this, if_so, if_not| {
            let in_general = this.out_of_line(move |this| {
                this.branch_on_stub(stub, &[left.into(), right.into()], if_so, if_not);
            });
            let same_bits = this.out_of_line(move |this| {
                this.branch_on_types(left, Types::NUMBER, false, if_so);
                this.branch_on_types(left, Types::INT, true, if_so);
                this.out.jump(in_general);
            });
            let not_string = this.out_of_line(move |this| {
                let is_number = this.out.label();
                this.branch_on_types(left, Types::NUMBER, true, is_number);
                this.branch_on_types(left, Types::BIGINT, true, in_general);
                this.out.jump(if_not);
                this.out.bind(is_number);
                this.branch_on_types(right, Types::NUMBER, false, if_not);
                this.out.operate(Operator::And, Bits64, TEMPORARY, left, right);
                this.branch_on_types(TEMPORARY, Types::INT, true, if_not);
                this.out.jump(in_general);
            });
            this.out.branch(Bits64, left, Equal, right, same_bits);
            this.branch_on_types(right, Types::OBJECT, true, if_not);
            this.branch_on_types(left, Types::STRING, false, not_string);
            this.branch_on_types(right, Types::STRING, false, if_not);
            this.out.load(Bits32, TEMPORARY, field(left, layout::STRING_LENGTH));
            this.out.branch(
                Bits32,
                TEMPORARY,
                NotEqual,
                field(right, layout::STRING_LENGTH),
                if_not,
            );
            this.out.load(Bits32, TEMPORARY, field(left, layout::STRING_SUMMARY));
            this.out.operate(
                Operator::And,
                Bits32,
                TEMPORARY,
                TEMPORARY,
                field(right, layout::STRING_SUMMARY),
            );
            this.out.branch_on_bits(
                Bits32,
                TEMPORARY,
                Bits::None,
                i64::from(StringData::ATOM),
                in_general,
            );
            if !wanted {
                this.out.jump(if_not);
            }
        });
    }

    pub(super) fn test_value(&mut self, node: NodeId, test: Test, wanted: bool) {
        let operands = self.test_operands(test, &self.graph[node].inputs);
        if let (Test::Compare(size, condition), Operands::Words(Input::Register(left), right)) =
            (test, operands)
        {
            self.release_inputs(node);
            let result = self.result(node);
            return self.out.set_if(result, size, left, condition.being(wanted), right);
        }
        let (result, done) = (self.result(node), self.out.label());
        self.out.constant(result, 1);
        self.branch_on(test, operands, wanted, done);
        self.out.constant(result, 0);
        self.out.bind(done);
    }

    pub(super) fn choose(&mut self, node: NodeId, test: Test) {
        let inputs = &self.graph[node].inputs;
        let operands = self.test_operands(test, &inputs[2..]);
        let result = match self.graph[node].form {
            Form::Float => Location::Float(self.float_result(node)),
            _ => Location::General(self.result(node)),
        };
        let (if_so, if_not, done) =
            (self.location(inputs[0]), self.location(inputs[1]), self.out.label());
        self.copy(result, if_so);
        self.branch_on(test, operands, true, done);
        self.copy(result, if_not);
        self.out.bind(done);
    }
}
