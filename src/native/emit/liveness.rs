//! Where in a graph each node's result is still needed, and where it is next wanted in a register.

use crate::native::graph::{BlockId, End, Form, Graph, Kind, NodeId};
use std::ops::Range;

pub struct Liveness {
    /// For each block, the nodes of other blocks that it or a later one uses, in order.
    live_in: Vec<Vec<NodeId>>,
    /// The position of each use, other than by an exit, node by node and in order.
    uses: Vec<u32>,
    /// Where each node's uses start.
    first_uses: Vec<u32>,
    /// For each block, the positions of its nodes and then of its end.
    pub positions: Vec<Range<u32>>,
    /// For each node, a phi that it is an input of.
    pub phi_of: Vec<Option<(NodeId, BlockId)>>,
}

/// Visits all that a node or an end with these inputs and this exit keeps alive.
pub fn for_each_use(
    graph: &Graph<'_>,
    inputs: &[NodeId],
    exit: Option<u32>,
    mut visit: impl FnMut(NodeId),
) {
    for &input in inputs {
        visit(input);
        // After a collection, the owner says where its storage has gone.
        if graph[input].form == Form::Interior {
            visit(graph[input].inputs[0]);
        }
    }
    let saved = exit.into_iter().flat_map(|exit| graph.exits[exit as usize].nodes());
    saved
        .filter(|&node| !matches!(graph[node].kind, Kind::Virtual | Kind::Constant(_)))
        .for_each(visit);
}

/// The inputs that a block gives to the phis of the one that it jumps to.
pub fn phi_inputs<'a>(
    graph: &'a Graph<'_>,
    block: BlockId,
) -> impl Iterator<Item = (NodeId, NodeId)> + 'a {
    let (phis, position) = match graph[block].end {
        End::Jump(target, position) => (graph[target].phis.as_slice(), position),
        _ => (&[][..], 0),
    };
    phis.iter().map(move |&phi| (phi, graph[phi].inputs[position]))
}

impl Liveness {
    pub fn new(graph: &Graph<'_>) -> Self {
        let mut defined_in = vec![None; graph.nodes.len()];
        let mut predecessors = vec![smallvec::SmallVec::<[BlockId; 2]>::new(); graph.blocks.len()];
        let (mut uses, mut needs) = (Vec::new(), Vec::new());
        let (mut positions, mut phi_of) =
            (vec![0..0; graph.blocks.len()], vec![None; graph.nodes.len()]);
        let mut position = 0;
        for &block in &graph.order {
            graph
                .successors(block)
                .iter()
                .for_each(|next| predecessors[next.0 as usize].push(block));
            for &node in graph[block].phis.iter().chain(&graph[block].nodes) {
                defined_in[node.0 as usize] = Some(block);
            }
            let start = position;
            let mut need = |node: NodeId| {
                if defined_in[node.0 as usize] != Some(block) && graph.constant_bits(node).is_none()
                {
                    needs.push((node, block));
                }
            };
            let nodes = graph[block]
                .nodes
                .iter()
                .map(|&node| (graph[node].inputs.as_slice(), graph[node].exit));
            for (inputs, exit) in nodes.chain([graph.end_inputs(block)]) {
                uses.extend(inputs.iter().map(|&input| (input, position)));
                for_each_use(graph, inputs, exit, &mut need);
                position += 1;
            }
            for (phi, input) in phi_inputs(graph, block) {
                need(input);
                phi_of[input.0 as usize] = Some((phi, graph.successors(block)[0]));
            }
            positions[block.0 as usize] = start..position;
        }

        needs.sort_unstable();
        let mut live_in = vec![Vec::new(); graph.blocks.len()];
        let mut pending = Vec::new();
        for (node, block) in needs {
            pending.push(block);
            while let Some(block) = pending.pop() {
                let live = &mut live_in[block.0 as usize];
                if defined_in[node.0 as usize] != Some(block) && live.last() != Some(&node) {
                    live.push(node);
                    pending.extend(&predecessors[block.0 as usize]);
                }
            }
        }

        let mut first_uses = vec![0; graph.nodes.len() + 1];
        uses.iter().for_each(|(node, _)| first_uses[node.0 as usize + 1] += 1);
        (1..first_uses.len()).for_each(|index| first_uses[index] += first_uses[index - 1]);
        let (mut next, mut sorted) = (first_uses.clone(), vec![0; uses.len()]);
        for (node, position) in uses {
            sorted[next[node.0 as usize] as usize] = position;
            next[node.0 as usize] += 1;
        }
        Self { live_in, uses: sorted, first_uses, positions, phi_of }
    }

    pub fn live_in(&self, block: BlockId) -> &[NodeId] {
        &self.live_in[block.0 as usize]
    }

    pub fn is_live_in(&self, node: NodeId, block: BlockId) -> bool {
        self.live_in(block).binary_search(&node).is_ok()
    }

    /// The first position, from `position` on, at which a node is an input.
    pub fn next_use(&self, node: NodeId, position: u32) -> Option<u32> {
        let [start, end] = [0, 1].map(|next| self.first_uses[node.0 as usize + next] as usize);
        let uses = &self.uses[start..end];
        uses.get(uses.partition_point(|&at| at < position)).copied()
    }
}
