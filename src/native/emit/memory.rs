//! Loads and stores, and the reads that take a few steps: of strings, of the shared table and of chains.

use super::prelude::*;
use crate::heap::{Class, LookupLayout, StringData};

/// A longer walk is left to the interpreter, which counts it toward a poll.
const MAX_WALKED_LINKS: i64 = 32;

impl Emitter<'_, '_> {
    /// `place` is a base, then an index of elements of this size if there is one.
    pub(super) fn address(&mut self, offset: i32, place: &[NodeId], size: Size) -> Address {
        let machine = std::ptr::from_ref(self.machine).addr() as u64;
        let from_machine = |base: u64| {
            i32::try_from(base.wrapping_sub(machine).cast_signed()).ok()?.checked_add(offset)
        };
        let known_index = |index: u64| {
            i32::try_from(index).ok()?.checked_mul(1 << size as u32)?.checked_add(offset)
        };
        let (base, index) = (place[0], place.get(1).copied());
        match index {
            None if let Some(offset) = self.graph.constant_bits(base).and_then(from_machine) => {
                MACHINE.at(offset)
            }
            None => self.register(base).at(offset),
            Some(index)
                if let Some(offset) = self.graph.constant_bits(index).and_then(known_index) =>
            {
                self.register(base).at(offset)
            }
            Some(index) => self.register(base).indexed(self.register(index), size).plus(offset),
        }
    }

    pub(super) fn load_from(&mut self, node: NodeId, access: Access) {
        let address = self.address(access.offset, &self.graph[node].inputs, access.size);
        self.release_inputs(node);
        if self.graph[node].form == Form::Float {
            let result = self.float_result(node);
            return self.out.load_float(access.size, result, address);
        }
        let result = self.result(node);
        if access.is_signed {
            self.out.load_signed(access.size, result, address);
        } else {
            self.out.load(access.size, result, address);
        }
    }

    pub(super) fn store_to(&mut self, node: NodeId, access: Access) {
        let (&value, place) = self.graph[node].inputs.split_first().expect("a store has a value");
        let address = self.address(access.offset, place, access.size);
        if self.graph[value].form == Form::Float {
            let value = self.float_register(value);
            self.out.store_float(access.size, address, value);
        } else {
            let value = self.input(value);
            self.out.store(access.size, address, value);
        }
    }

    pub(super) fn barrier(&mut self, node: NodeId, holder: Holder, access: Access) {
        let inputs = &self.graph[node].inputs;
        let flags = match holder {
            Holder::Object => layout::FLAGS as i32,
            Holder::Cell => layout::CELL_FLAGS as i32 - Tag::Cell as i32,
        };
        let place = self.address(access.offset, &inputs[2..], access.size);
        let (flags, holder) = (self.address(flags, &inputs[..1], Bits8), self.input(inputs[0]));
        let (stub, back) = (self.stub(Stub::Barrier), self.out.label());
        let unlogged = self.out_of_line(move |this| {
            this.out.load(Bits64, TEMPORARY, place);
            this.out.branch_on_bits(Bits64, TEMPORARY, Bits::Any, NUMBER, back);
            this.out.branch(Bits64, TEMPORARY, BelowOrEqual, encoding::HOLE as i64, back);
            this.out.address_of(TEMPORARY, place);
            this.call_stub(stub, &[holder, TEMPORARY.into()]);
            this.out.jump(back);
        });
        self.out.branch_on_bits(Bits8, flags, Bits::Any, i64::from(layout::UNLOGGED), unlogged);
        self.out.bind(back);
    }

    /// The registers of a node's two inputs and of its result, all different.
    fn apart(&mut self, node: NodeId) -> (Register, Register, Register) {
        let inputs = &self.graph[node].inputs;
        (self.register(inputs[0]), self.register(inputs[1]), self.result(node))
    }

    /// A way to have a stub work out a node's result, and the label to bind where it comes back.
    fn stub_detour<const COUNT: usize>(
        &mut self,
        stub: Stub,
        arguments: [Input; COUNT],
        result: Register,
    ) -> (Label, Label) {
        let stub = self.stub(stub);
        self.detour(move |this| {
            this.call_stub(stub, &arguments);
            this.out.copy(Bits64, result, TEMPORARY);
        })
    }

    pub(super) fn string_unit(&mut self, node: NodeId) {
        let (string, index, result) = self.apart(node);
        let field = |offset: usize| string.at(offset as i32 - Tag::String as i32);
        let (rope, done) = self.stub_detour(Stub::Flatten, [string.into(), index.into()], result);
        let wide = self.out_of_line(move |this| {
            this.out.load(Bits16, result, TEMPORARY.indexed(index, Bits16));
            this.out.jump(done);
        });
        self.out.load(Bits64, TEMPORARY, field(layout::STRING_UNITS));
        self.out.branch(Bits64, TEMPORARY, Equal, 0, rope);
        self.out.branch_on_bits(
            Bits8,
            field(layout::STRING_SUMMARY),
            Bits::Any,
            i64::from(StringData::WIDE),
            wide,
        );
        self.out.load(Bits8, result, TEMPORARY.indexed(index, Bits8));
        self.out.bind(done);
    }

    pub(super) fn unit_string(&mut self, node: NodeId) {
        let (unit, result) = (self.register(self.graph[node].inputs[0]), self.result(node));
        let (missing, done) = self.stub_detour(Stub::UnitString, [unit.into()], result);
        let table = self.machine.heap.unit_strings();
        self.out.branch(Bits32, unit, AboveOrEqual, table.len() as i64, missing);
        self.out.constant(TEMPORARY, table.as_ptr().expose_provenance() as i64);
        self.out.load(Bits64, result, TEMPORARY.indexed(unit, Bits64));
        self.out.branch(Bits64, result, Equal, 0, missing);
        self.out.operate(Operator::Add, Bits64, result, result, Tag::String as i64);
        self.out.bind(done);
    }

    pub(super) fn look_up(&mut self, node: NodeId) {
        let inputs = &self.graph[node].inputs;
        let (object, key, result) =
            (self.register(inputs[0]), self.input(inputs[1]), self.result(node));
        let (missing, done) = self.stub_detour(Stub::Lookup, [object.into(), key], result);
        let (table, epoch) = self.machine.heap.lookup_table();
        let epoch = MACHINE
            .at(std::ptr::from_ref(epoch)
                .addr()
                .wrapping_sub(std::ptr::from_ref(self.machine).addr()) as i32);
        let (entry, shape, out) = (TEMPORARY, result, &mut self.out);
        let field = |offset: usize| entry.at(offset as i32);
        out.load(Bits64, shape, object.at(layout::SHAPE as i32));
        out.operate(Operator::Xor, Bits32, entry, shape, key);
        out.operate(Operator::Multiply, Bits32, entry, entry, i64::from(LookupLayout::MULTIPLIER));
        out.operate(
            Operator::ShiftRightUnsigned,
            Bits32,
            entry,
            entry,
            i64::from(LookupLayout::SHIFT),
        );
        out.operate(
            Operator::ShiftLeft,
            Bits32,
            entry,
            entry,
            i64::from(LookupLayout::ENTRY_SIZE.ilog2()),
        );
        out.operate(Operator::Add, Bits64, entry, entry, table as i64);
        out.branch(Bits64, shape, NotEqual, field(LookupLayout::SHAPE), missing);
        out.branch(Bits64, field(LookupLayout::KEY), NotEqual, key, missing);
        out.branch(Bits32, field(LookupLayout::EPOCH), NotEqual, epoch, missing);
        out.constant(result, encoding::UNDEFINED as i64);
        out.branch(Bits8, field(LookupLayout::IS_FOUND), Equal, 0, done);
        out.branch_on_bits(
            Bits8,
            field(LookupLayout::ATTRIBUTES),
            Bits::Any,
            i64::from(LookupLayout::INDIRECT),
            missing,
        );
        let inherited = out.label();
        out.load(Bits64, result, field(LookupLayout::HOLDER));
        out.branch(Bits64, result, NotEqual, 0, inherited);
        out.copy(Bits64, result, object);
        out.bind(inherited);
        out.load(Bits64, result, result.at(layout::SLOTS as i32));
        out.load(Bits16, entry, field(LookupLayout::SLOT));
        out.load(Bits64, result, result.indexed(entry, Bits64));
        out.bind(done);
    }

    pub(super) fn inherits(&mut self, node: NodeId) {
        let (object, prototype, result) = self.apart(node);
        let link = self.spare_register();
        let (exit, again, done) = (self.exit_label(node), self.out.label(), self.out.label());
        let end = self.out_of_line(move |this| {
            // A proxy's shape has no prototype.
            this.branch_on_class(link, Equal, Class::Proxy, exit);
            this.branch_on_class(link, Equal, Class::CallableProxy, exit);
            this.out.constant(result, 0);
            this.out.jump(done);
        });
        self.out.copy(Bits64, TEMPORARY, object);
        self.out.constant(result, MAX_WALKED_LINKS);
        self.out.bind(again);
        self.out.operate(Operator::Subtract, Bits32, result, result, 1);
        self.out.branch(Bits32, result, Equal, 0, exit);
        self.out.copy(Bits64, link, TEMPORARY);
        self.out.load(Bits64, TEMPORARY, link.at(layout::SHAPE as i32));
        self.out.load(Bits64, TEMPORARY, TEMPORARY.at(layout::SHAPE_PROTOTYPE as i32));
        self.out.branch(Bits64, TEMPORARY, Equal, 0, end);
        self.out.branch(Bits64, TEMPORARY, NotEqual, prototype, again);
        self.out.constant(result, 1);
        self.out.bind(done);
    }
}
