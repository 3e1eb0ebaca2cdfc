//! The ways from compiled code to the interpreter, and polls, which may turn into one.

use super::prelude::*;
use super::stubs::StubCall;
use crate::native::exit::{ExitPoint, Object, Root, Source};

impl<'gc> Emitter<'_, 'gc> {
    fn source(&mut self, exit: &Exit<'gc>, node: NodeId) -> Source {
        match exit.virtuals.iter().position(|object| object.node == node) {
            Some(position) => Source::Object(position),
            None => Source::Held(self.location(node), self.graph[node].form),
        }
    }

    /// Notes where all that an exit needs is at this point, and gives the number of that note.
    pub(super) fn record_exit(&mut self, exit: u32) -> usize {
        let exit = &self.graph.exits[exit as usize];
        let slots =
            exit.slots.iter().map(|&(slot, node)| (slot, self.source(exit, node))).collect();
        let objects = exit.virtuals.iter().map(|object| {
            self.pins.layout(object.layout);
            let fields = object.fields.iter().map(|&field| self.source(exit, field)).collect();
            Object { layout: object.layout, fields }
        });
        let objects = objects.collect();
        self.exits.push(ExitPoint::new(exit, slots, objects));
        self.exits.len() - 1
    }

    pub(super) fn jump_to_exit(&mut self, number: usize) {
        self.out.constant(TEMPORARY, number as i64);
        self.out.jump(self.take_exit);
    }

    /// Where a node jumps to take its exit. It must have all of its registers by now.
    pub(super) fn exit_label(&mut self, node: NodeId) -> Label {
        let number = self.record_exit(self.graph[node].exit.expect("the node may exit"));
        self.out_of_line(move |this| this.jump_to_exit(number))
    }

    pub(super) fn poll(&mut self, node: NodeId) {
        let number = self.record_exit(self.graph[node].exit.expect("a poll has an exit"));
        let mut roots = Vec::new();
        for (live, location) in self.live_locations() {
            match (self.graph[live].form, self.graph[live].kind) {
                (Form::Boxed, _) if self.graph[live].types.intersects(Types::POINTER) => {
                    roots.push(Root::Value(location))
                }
                (Form::Interior, Kind::Load(Access { offset, .. })) => {
                    let owner = self.location(self.graph[live].inputs[0]);
                    roots.push(Root::Interior { location, owner, offset });
                }
                _ => {}
            }
        }
        self.exits[number].roots = roots.into();
        let (stub, unit) = (self.stub(Stub::Poll), self.pins.unit_address());
        let (away, back) = self.detour(move |this| {
            this.call_stub(stub, &[(number as i64).into(), unit.into(), STACK.into()]);
            this.out.branch(Bits32, TEMPORARY, Equal, 0, this.leave);
        });
        self.out.count_down(COUNTDOWN, away);
        self.out.bind(back);
    }

    pub(super) fn emit_ways_out(&mut self) {
        self.out.bind(self.take_exit);
        let unit = self.pins.unit_address();
        self.call_stub(StubCall(Stub::Exit, true), &[TEMPORARY.into(), unit.into(), STACK.into()]);
        self.out.bind(self.leave);
        self.out.constant(RESULT, encoding::HOLE as i64);
        self.leave_frame();
    }
}
