//! Comparisons, truthiness, `switch` and `typeof`.

use super::operands::Operand;
use super::prelude::*;
use crate::bytecode::Instruction;
use crate::heap::StringData;
use crate::vm::handlers::comparison::Comparison;

/// Where a test goes. It jumps to `label` if its answer is `when`, and otherwise falls through.
#[derive(Clone, Copy)]
struct Branch {
    label: Label,
    when: bool,
    /// Bound where the test falls through.
    through: Label,
}

impl Branch {
    fn to(self, answer: bool) -> Label {
        if answer == self.when { self.label } else { self.through }
    }
}

impl<'gc> Compiler<'gc, '_> {
    /// Emits a test as a jump or as a boolean result, negated or not.
    fn emit_test(&mut self, jumps: bool, is_negated: bool, test: impl FnOnce(&mut Self, Branch)) {
        let label = if jumps { self.prepare_jump() } else { self.out.label() };
        let branch = Branch { label, when: !is_negated, through: self.out.label() };
        test(self, branch);
        self.out.bind(branch.through);
        if !jumps {
            let done = self.out.label();
            self.out.constant(A, encoding::FALSE);
            self.out.jump(done);
            self.out.bind(label);
            self.out.constant(A, encoding::TRUE);
            self.out.bind(done);
            self.boxed_result();
        }
    }

    /// Ends a test whose answer is the condition.
    fn answer(&mut self, branch: Branch, condition: Condition) {
        self.out.jump_if(condition.when(branch.when), branch.label);
    }

    pub(super) fn compare(&mut self, Comparison { test, is_negated, jumps }: Comparison) {
        let (left, right) = (self.first(), self.second());
        let is_equality = matches!(test, Instruction::Equal | Instruction::StrictEqual);
        let constant = right.as_constant().filter(|value| is_equality && !value.is_number());
        let is_number =
            |operand: Operand<'gc>| operand.is_int() || operand.is_wide() || operand.is_double();
        let has_met_others =
            self.operation.has_met(Feedback::OTHER) && !(is_number(left) && is_number(right));
        // Until it has run, an equality is no likelier to be about integers than about anything else.
        let is_general = is_equality
            && (has_met_others
                || !(is_number(left)
                    || is_number(right)
                    || self.operation.has_met(Feedback::DOUBLE)));
        self.emit_test(jumps, is_negated, |this, branch| match constant {
            Some(constant) if constant.is_nullish() && test == Instruction::Equal => {
                this.is_nullish(branch, left)
            }
            Some(constant)
                if constant.has_tag(Tag::Immediate) && test == Instruction::StrictEqual =>
            {
                let boxed = this.box_into(A, left.place);
                this.out.operate(Operator::Compare, Bits64, boxed, constant.bits() as i32);
                this.answer(branch, Equal);
            }
            _ if is_general || constant.is_some() => {
                this.equals(branch, left, right, test == Instruction::StrictEqual)
            }
            _ => this.compare_numbers(branch, test, left, right),
        });
    }

    fn is_nullish(&mut self, branch: Branch, value: Operand<'gc>) {
        let boxed = self.box_into(A, value.place);
        self.out.copy(Bits64, A, boxed);
        self.out.operate(Operator::And, Bits64, A, !(encoding::SIBLING as i32));
        self.out.operate(Operator::Compare, Bits64, A, encoding::UNDEFINED as i32);
        self.answer(branch, Equal);
    }

    fn compare_numbers(
        &mut self,
        branch: Branch,
        test: Instruction,
        left: Operand<'gc>,
        right: Operand<'gc>,
    ) {
        let is_integer = |operand: Operand<'gc>| operand.is_int() || operand.is_wide();
        let has_doubles =
            self.operation.has_met(Feedback::DOUBLE) && !(is_integer(left) && is_integer(right));
        self.expect_numbers();
        if has_doubles || left.is_double() || right.is_double() || left.is_wide() || right.is_wide()
        {
            let (left, right) = (self.double(left, FLOAT_A), self.double(right, FLOAT_B));
            // An unordered pair is never above, so only equality has to look out for NaN.
            let (first, second, condition) = match test {
                Instruction::Less => (right, left, Above),
                Instruction::LessOrEqual => (right, left, AboveOrEqual),
                Instruction::Greater => (left, right, Above),
                Instruction::GreaterOrEqual => (left, right, AboveOrEqual),
                _ => (left, right, Equal),
            };
            self.out.float_operate(FloatOperator::Compare, first, second);
            if condition == Equal {
                self.out.jump_if(Unordered, branch.to(false));
            }
            return self.answer(branch, condition);
        }
        let (left, right) = (self.int(left), self.int(right));
        let left = match left {
            Input::Register(register) => register,
            constant => {
                self.out.copy(Bits32, A, constant);
                A
            }
        };
        self.out.operate(Operator::Compare, Bits32, left, right);
        self.answer(
            branch,
            match test {
                Instruction::Less => Less,
                Instruction::LessOrEqual => LessOrEqual,
                Instruction::Greater => Greater,
                Instruction::GreaterOrEqual => GreaterOrEqual,
                _ => Equal,
            },
        );
    }

    /// Equality of any two values. Doubles, BigInts, conversions and reading text take the slow path.
    fn equals(&mut self, branch: Branch, left: Operand<'gc>, right: Operand<'gc>, is_strict: bool) {
        if self.operation.has_met(Feedback::DOUBLE) {
            self.speculate_if(false);
        }
        let atom = right.as_constant().and_then(Value::as_string).filter(|string| string.is_atom());
        let (left_boxed, right_boxed) =
            (self.box_into(C, left.place), self.box_into(D, right.place));
        let (differ, failure) = (self.out.label(), self.failure());
        self.out.operate(Operator::Compare, Bits64, left_boxed, right_boxed);
        if atom.is_some()
            || right.is_int()
            || left.is_int()
            || left.is_object()
            || right.is_object()
        {
            self.out.jump_if(Equal, branch.to(true));
        } else {
            // The same bits are the same value, unless they are a NaN's.
            self.out.jump_if(NotEqual, differ);
            self.out.operate(Operator::Test, Bits64, left_boxed, NUMBER);
            self.out.jump_if(Condition::ZERO, branch.to(true));
            self.out.operate(Operator::Compare, Bits64, left_boxed, NUMBER);
            self.out.jump_if(AboveOrEqual, branch.to(true));
            self.out.jump(failure);
        }
        self.out.bind(differ);

        let not_strings =
            if is_strict && atom.is_some() { branch.to(false) } else { self.out.label() };
        if atom.is_none() {
            self.out.copy(Bits64, A, left_boxed);
            self.out.operate(Operator::And, Bits64, A, right_boxed);
            self.out.operate(Operator::Compare, Bits64, A, NUMBER);
            self.out.jump_if(AboveOrEqual, branch.to(false));
            self.out.copy(Bits64, A, left_boxed);
            self.out.operate(Operator::Or, Bits64, A, right_boxed);
            self.out.operate(Operator::Test, Bits64, A, NOT_OBJECT);
            self.out.jump_if(Condition::ZERO, branch.to(false));
            self.test_tag(right_boxed, Tag::String);
            self.out.jump_if(Condition::NOT_ZERO, not_strings);
        }
        self.test_tag(left_boxed, Tag::String);
        self.out.jump_if(Condition::NOT_ZERO, not_strings);
        self.out.load(Bits32, A, layout::string_length(left_boxed));
        self.out.compare_memory(Bits32, layout::string_length(right_boxed), A);
        self.out.jump_if(NotEqual, branch.to(false));
        for string in
            [Some(left_boxed), atom.is_none().then_some(right_boxed)].into_iter().flatten()
        {
            self.out.test_byte(layout::string_flags(string), StringData::ATOM as u8);
            self.out.jump_if(Condition::ZERO, failure);
        }
        if !branch.when {
            self.out.jump(branch.label);
        }
        if not_strings != branch.to(false) {
            self.out_of_line(not_strings, move |this| {
                this.unlike_values(branch, [left_boxed, right_boxed], is_strict, failure)
            });
        }
    }

    /// Finishes `equals` for two different values that are not both integers, objects or strings.
    fn unlike_values(
        &mut self,
        branch: Branch,
        values: [Register; 2],
        is_strict: bool,
        failure: Label,
    ) {
        if !is_strict {
            // `null` and `undefined` equal each other and nothing else.
            for (value, other) in [(values[0], values[1]), (values[1], values[0])] {
                let is_other = self.out.label();
                self.out.copy(Bits64, A, value);
                self.out.operate(Operator::And, Bits64, A, !(encoding::SIBLING as i32));
                self.out.operate(Operator::Compare, Bits64, A, encoding::UNDEFINED as i32);
                self.out.jump_if(NotEqual, is_other);
                self.out.copy(Bits64, A, value);
                self.out.operate(Operator::Xor, Bits64, A, other);
                self.out.operate(Operator::Compare, Bits64, A, encoding::SIBLING as i32);
                self.out.jump_if(Equal, branch.to(true));
                self.out.jump(branch.to(false));
                self.out.bind(is_other);
            }
            return self.out.jump(failure);
        }
        self.test_tag(values[0], Tag::BigInt);
        self.out.jump_if(Condition::ZERO, failure);
        for value in values {
            self.out.operate(Operator::Test, Bits64, value, NUMBER);
            self.out.jump_if(Condition::ZERO, branch.to(false));
        }
        self.out.jump(failure);
    }

    pub(super) fn truthiness(&mut self) {
        let (value, opcode) = (self.first(), self.operation.opcode.get());
        self.emit_test(opcode != Opcode::Not, opcode != Opcode::JumpIf, |this, branch| {
            if let (true, Place::Int(register) | Place::Boxed(register)) =
                (value.is_int(), value.place)
            {
                this.out.operate(Operator::Test, Bits32, register, register);
                return this.answer(branch, Condition::NOT_ZERO);
            }
            let (boxed, rare, failure) =
                (this.box_into(D, value.place), this.out.label(), this.failure());
            // The immediates are tiny, and `true` is the largest of them that a script can have.
            this.out.operate(Operator::Compare, Bits64, boxed, encoding::TRUE as i32);
            this.out.jump_if(Below, branch.to(false));
            this.out.jump_if(Equal, branch.to(true));
            this.out.operate(Operator::Test, Bits64, boxed, NOT_OBJECT);
            this.out.jump_if(Condition::NOT_ZERO, rare);
            if branch.when {
                this.out.jump(branch.label);
            }
            this.out_of_line(rare, move |this| {
                this.out.operate(Operator::Compare, Bits64, boxed, NUMBER);
                this.out.jump_if(Above, branch.to(true));
                this.out.jump_if(Equal, branch.to(false));
                this.test_tag(boxed, Tag::String);
                this.out.jump_if(Condition::NOT_ZERO, failure);
                this.out.compare_memory(Bits32, layout::string_length(boxed), 0);
                this.out.jump_if(Equal, branch.to(false));
                this.out.jump(branch.to(true));
            });
        });
    }

    pub(super) fn switch(&mut self) {
        let (operation, value) = (self.operation, self.first());
        let labels: Vec<_> = self
            .lowered
            .destinations(self.index)
            .map(|destination| self.label_of(destination))
            .collect();
        let (&otherwise, cases) = labels.split_last().expect("a switch has a default");
        self.write_back();
        let (not_int, has_integer) = (self.out.label(), self.out.label());
        let boxed = self.box_into(D, value.place);
        self.out.operate(Operator::Compare, Bits64, boxed, NUMBER);
        self.out.jump_if(Below, not_int);
        self.out.copy(Bits32, A, boxed);
        self.out.bind(has_integer);
        self.out.operate(Operator::Subtract, Bits32, A, operation.target.get().cast_signed());
        self.out.operate(Operator::Compare, Bits32, A, cases.len() as i32);
        self.out.jump_if(AboveOrEqual, otherwise);
        self.out.jump_through(cases.iter().copied());
        self.out_of_line(not_int, move |this| {
            this.out.operate(Operator::Test, Bits64, boxed, NUMBER);
            this.out.jump_if(Condition::ZERO, otherwise);
            this.out.sum(A, boxed, NUMBER);
            this.out.float_from_bits(FLOAT_A, A);
            this.out.float_truncate(A, FLOAT_A, otherwise);
            this.out.float_from_integer(Bits32, FLOAT_B, A);
            this.out.float_operate(FloatOperator::Compare, FLOAT_A, FLOAT_B);
            this.out.jump_if(NotEqual, otherwise);
            this.out.jump(has_integer);
        });
    }

    pub(super) fn type_of(&mut self) {
        let [object, function, string, undefined, _, _, number, _] =
            self.machine.type_names.map(Value::bits);
        let value = self.first();
        let (boxed, done, not_object) =
            (self.box_into(D, value.place), self.out.label(), self.out.label());
        let give_if = |this: &mut Self, condition, name| {
            this.out.constant(A, name);
            this.out.jump_if(condition, done);
        };
        self.out.operate(Operator::Test, Bits64, boxed, NOT_OBJECT);
        self.out.jump_if(Condition::NOT_ZERO, not_object);
        self.out.compare_byte(layout::class(boxed), Class::CallableProxy as u8);
        give_if(self, Below, object);
        give_if(self, AboveOrEqual, function);
        self.out.bind(not_object);
        self.test_tag(boxed, Tag::String);
        give_if(self, Condition::ZERO, string);
        self.out.operate(Operator::Test, Bits64, boxed, NUMBER);
        give_if(self, Condition::NOT_ZERO, number);
        self.out.operate(Operator::Compare, Bits64, boxed, encoding::UNDEFINED as i32);
        give_if(self, Equal, undefined);
        self.fail();
        self.out.bind(done);
        self.boxed_result();
    }

    /// `CheckValue` and `PrepareElement`, which pass a value on unless it needs converting.
    pub(super) fn check_value(&mut self) {
        let is_element = self.operation.opcode.get() == Opcode::PrepareElement;
        let base = is_element.then(|| self.first());
        let value = if is_element { self.load(self.operation.second.get()) } else { self.first() };
        self.speculate_if(!self.operation.has_met(Feedback::OTHER | Feedback::FAILED));
        base.map(|base| self.object(base));
        if let (false, Place::Boxed(_) | Place::Constant(_)) = (value.is_int(), value.place) {
            let boxed = self.box_into(A, value.place);
            self.out.operate(Operator::Compare, Bits64, boxed, encoding::NULL as i32);
            self.fail_if(BelowOrEqual);
            if is_element || self.operation.second.get() == 0 {
                self.out.operate(Operator::Test, Bits64, boxed, NOT_OBJECT);
                self.fail_if(Condition::ZERO);
            }
        }
        self.pass_on(value);
    }
}
