//! A graph as text.

use super::{End, Form, Graph, Kind, NodeId, Types};
use std::fmt::{self, Display, Formatter};

impl Graph<'_> {
    fn names(&self, nodes: &[NodeId]) -> String {
        let name = |&node: &NodeId| match (self[node].kind, self[node].value) {
            (Kind::Constant(_), Some(value)) if value.is_number() => {
                format!("{}", value.as_number().unwrap_or_default())
            }
            (Kind::Constant(_), Some(value)) if value.as_boolean().is_some() => {
                format!("{}", value.to_boolean())
            }
            (Kind::Constant(_), Some(_)) => format!("<{}>", type_names(self[node].types)),
            (Kind::Constant(_), None) => "<address>".to_owned(),
            _ => format!("v{}", node.0),
        };
        nodes.iter().map(name).collect::<Vec<_>>().join(", ")
    }

    fn print_node(&self, formatter: &mut Formatter<'_>, id: NodeId) -> fmt::Result {
        let node = &self[id];
        let result = if node.form == Form::Nothing {
            String::new()
        } else {
            format!("v{} {:?} =", id.0, node.form)
        };
        let action = match node.kind {
            Kind::Helper(helper) => format!("Helper({})", helper.name),
            Kind::Load(access) => format!("Load({:?} at {})", access.size, access.offset),
            Kind::Store(access) => format!("Store({:?} at {})", access.size, access.offset),
            Kind::Barrier(..) => "Barrier".to_owned(),
            Kind::Call(call) => format!("Call(slot {}, {} arguments)", call.window, call.count),
            Kind::PushRecord(call) => format!("PushRecord(slot {})", call.window),
            Kind::Routine { opcode, .. } => format!("Routine({opcode:?})"),
            Kind::CallBuiltin(_) => "CallBuiltin".to_owned(),
            Kind::Guard(test, wanted) => {
                format!("Guard({}{test})", if wanted { "" } else { "not " })
            }
            Kind::Test(test, wanted) => format!("Test({}{test})", if wanted { "" } else { "not " }),
            Kind::Choose(test) => format!("Choose({test})"),
            kind => format!("{kind:?}"),
        };
        writeln!(formatter, "  {result:>16} {action} {}", self.names(&node.inputs))
    }
}

fn type_names(types: Types) -> String {
    types.iter_names().map(|(name, _)| name.to_lowercase()).collect::<Vec<_>>().join(" or ")
}

impl Display for super::Test {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Compare(_, condition) | Self::CompareFloats(condition) => {
                write!(formatter, "{condition:?}")
            }
            Self::Is(types) | Self::IsClass(types) => write!(formatter, "is {}", type_names(types)),
            Self::IsCallable => write!(formatter, "is callable"),
            Self::IsTruthy(_) => write!(formatter, "is truthy"),
            Self::IsAmong(addresses) => write!(formatter, "one of {}", addresses.as_slice().len()),
            Self::StrictEqual => write!(formatter, "==="),
            Self::Holds { offset, condition, .. } => write!(formatter, "at {offset} {condition:?}"),
            Self::HasBits { offset, mask, .. } => write!(formatter, "at {offset} has {mask:#x}"),
        }
    }
}

impl Display for Graph<'_> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        for &id in &self.order {
            let block = &self[id];
            let remark = match (block.loop_end, block.is_cold) {
                (Some(_), _) => " (loop)",
                (None, true) => " (rare)",
                (None, false) => "",
            };
            writeln!(formatter, "b{}:{remark}", id.0)?;
            for &node in block.phis.iter().chain(&block.nodes) {
                self.print_node(formatter, node)?;
            }
            let end = match &block.end {
                End::Open => "Open".to_owned(),
                End::Jump(target, _) => format!("Jump b{}", target.0),
                End::Branch { test, inputs, if_so, if_not } => {
                    format!("Branch({test}) {} ? b{} : b{}", self.names(inputs), if_so.0, if_not.0)
                }
                End::Switch { index, targets } => {
                    let targets: Vec<_> =
                        targets.iter().map(|target| format!("b{}", target.0)).collect();
                    format!("Switch {} {}", self.names(&[*index]), targets.join(" "))
                }
                End::Return(result) => format!("Return {}", self.names(&[*result])),
                End::Exit(exit) => format!("Exit({:?})", self.exits[*exit as usize].reason),
            };
            writeln!(formatter, "{:19}{end}", "")?;
        }
        Ok(())
    }
}
