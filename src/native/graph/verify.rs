//! Checks that a graph is well formed. Register allocation checks the rest: that each node is
//! computed on every way to its uses, with no call in between.

use super::{End, Form, Graph, Kind, NodeId, Test};
use crate::machine_code::Size;

const WORDS: [Form; 3] = [Form::Int, Form::Boolean, Form::Marker];
const BASES: [Form; 3] = [Form::Boxed, Form::Address, Form::Interior];

impl Graph<'_> {
    /// Gives what is wrong, if anything is.
    pub fn verify(&self) -> Result<(), String> {
        for &block in &self.order {
            for &node in self[block].phis.iter().chain(&self[block].nodes) {
                if !self.has_right_inputs(node) {
                    return Err(format!("the inputs of {} have the wrong forms", node.0));
                }
            }
            let is_sound = match &self[block].end {
                End::Open => false,
                End::Jump(target, position) => {
                    self[*target].phis.iter().all(|&phi| *position < self[phi].inputs.len())
                }
                End::Branch { test, inputs, .. } => self.suits_test(*test, inputs),
                End::Switch { index, .. } => self[*index].form == Form::Int,
                End::Return(result) => self[*result].form == Form::Boxed,
                End::Exit(_) => true,
            };
            if !is_sound || !self.successors(block).iter().all(|next| self.order.contains(next)) {
                return Err(format!("block {} ends badly", block.0));
            }
        }
        Ok(())
    }

    fn all_are(&self, nodes: &[NodeId], forms: &[Form]) -> bool {
        nodes.iter().all(|&node| forms.contains(&self[node].form))
    }

    fn is_place(&self, place: &[NodeId]) -> bool {
        self.all_are(&place[..1], &BASES) && self.all_are(&place[1..], &[Form::Int, Form::Wide])
    }

    fn suits_test(&self, test: Test, inputs: &[NodeId]) -> bool {
        match test {
            Test::Compare(Size::Bits32, _) => self.all_are(inputs, &WORDS),
            Test::Compare(..) => {
                let form = self[inputs[0]].form;
                self.all_are(inputs, &[form]) && !WORDS.contains(&form) && form != Form::Float
            }
            Test::IsAmong(_) => self.all_are(inputs, &[Form::Address]),
            Test::CompareFloats(_) => self.all_are(inputs, &[Form::Float]),
            Test::Holds { .. } | Test::HasBits { .. } => self.is_place(&inputs[..1]),
            _ => self.all_are(inputs, &[Form::Boxed]),
        }
    }

    fn has_right_inputs(&self, node: NodeId) -> bool {
        let (inputs, form) = (self[node].inputs.as_slice(), self[node].form);
        let all_are = |forms: &[Form]| self.all_are(inputs, forms);
        match self[node].kind {
            Kind::Constant(_) | Kind::Virtual => false,
            Kind::Phi | Kind::Float(_) | Kind::FloatFunction(_) | Kind::Purify => all_are(&[form]),
            Kind::Load(_) => self.is_place(inputs),
            Kind::Store(_) => self[inputs[0]].form != Form::Virtual && self.is_place(&inputs[1..]),
            Kind::Barrier(..) => {
                self.all_are(&inputs[..2], &[Form::Boxed]) && self.is_place(&inputs[2..])
            }
            Kind::Integer(_, Size::Bits64) | Kind::Remainder(Size::Bits64) => {
                all_are(&[Form::Wide])
            }
            Kind::Integer(..) | Kind::Remainder(_) | Kind::Checked(_) => all_are(&[Form::Int]),
            Kind::LeadingZeros | Kind::Widen | Kind::UnitString => all_are(&[Form::Int]),
            Kind::Box => {
                all_are(&[Form::Int, Form::Boolean, Form::Marker, Form::Wide, Form::Float])
            }
            Kind::Narrow => all_are(&WORDS) || all_are(&[Form::Wide]),
            Kind::ToFloat => all_are(&[Form::Int, Form::Wide]),
            Kind::ExactInt(_) => all_are(&[Form::Float]),
            Kind::Truncate => {
                all_are(&[if self[node].exit.is_some() { Form::Boxed } else { Form::Float }])
            }
            Kind::Test(test, _) | Kind::Guard(test, _) => self.suits_test(test, inputs),
            Kind::Choose(test) => {
                self.all_are(&inputs[..2], &[form]) && self.suits_test(test, &inputs[2..])
            }
            Kind::StringUnit => {
                self.all_are(&inputs[..1], &[Form::Boxed])
                    && self.all_are(&inputs[1..], &[Form::Int])
            }
            Kind::Helper(helper) if helper.form == Form::Float => all_are(&[Form::Float]),
            Kind::Call(_) => {
                self.all_are(&inputs[..1], &[Form::Address])
                    && self.all_are(&inputs[1..], &[Form::Boxed])
            }
            _ => all_are(&[Form::Boxed]),
        }
    }
}
