//! Sparing the guard against a hole, where a guard on the type would catch one anyway.

use super::{Exit, Graph, Kind, NodeId, Reason, Test, Types};

/// How many of a block's latest guards against holes are kept in mind.
const MAX_OPEN: usize = 8;

impl<'gc> Graph<'gc> {
    /// Moves each guard on a value's type up, to take the place of the one against its being a hole.
    pub fn merge_hole_guards(&mut self) {
        for index in 0..self.order.len() {
            let block = self.order[index];
            let mut nodes = std::mem::take(&mut self[block].nodes);
            let mut open = Vec::new();
            nodes.retain(|&node| !self.moves_up(node, &mut open));
            self[block].nodes = nodes;
        }
    }

    fn moves_up(&mut self, node: NodeId, open: &mut Vec<NodeId>) -> bool {
        let Kind::Guard(Test::Is(types), wanted) = self[node].kind else { return false };
        let (value, exit) = (self[node].inputs[0], self.exit_of(node));
        if exit.reason != Reason::Guard {
            return false;
        }
        // A helper that gave anything but a hole may have acted, so its operation cannot be redone.
        if types == Types::HOLE && !wanted && matches!(self[value].kind, Kind::Load(_)) {
            open.push(node);
            open.drain(..open.len().saturating_sub(MAX_OPEN));
        }
        let earlier = open.iter().position(|&guard| self[guard].inputs[0] == value);
        let Some(earlier) = earlier.filter(|_| wanted && !types.contains(Types::HOLE)) else {
            return false;
        };
        let earlier = open.remove(earlier);
        self.exits.push(Exit { culprit: exit.culprit, ..self.exit_of(earlier).clone() });
        (self[earlier].kind, self[earlier].exit) =
            (self[node].kind, Some(self.exits.len() as u32 - 1));
        true
    }

    fn exit_of(&self, guard: NodeId) -> &Exit<'gc> {
        &self.exits[self[guard].exit.expect("a guard has an exit") as usize]
    }
}
