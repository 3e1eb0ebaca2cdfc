//! Builds a function's graph, in one walk over its operations and those of the functions it inlines.
//!
//! The walk knows, at each point, what every slot holds and what has been checked, so it leaves out
//! what it can as it goes. Slots are written to the frames only ahead of a call, and no node's result
//! is used after one. So the collector, stack traces and exceptions find just what they would in the
//! interpreter, and need no maps of machine code.

mod arithmetic;
mod call;
mod callback;
mod checks;
mod comparison;
mod construct;
mod control;
mod convert;
mod coroutine;
mod element;
mod escape;
mod fields;
mod frame;
mod inline;
mod iteration;
mod leaf;
mod literal;
mod loops;
mod merge;
mod nodes;
mod property_read;
mod property_write;
mod shapes;
mod state;
mod typed_array;
mod variable;

/// What every file of the builder uses.
mod prelude {
    pub(super) use super::checks::Check;
    pub(super) use super::state::Slot;
    pub(super) use super::{Builder, Built, Unreachable, fields};
    pub use crate::heap::{Code, ObjectFlags, ObjectRef, PropertyKey, Shape, Value};
    pub use crate::machine_code::{Condition, FloatFunction, FloatOperator, Operator, Size};
    pub use crate::native::graph::*;
    pub(super) use crate::native::helpers;
    pub(super) use crate::native::profile::Effort;
    pub use crate::vm::activation::Finish;
    pub use crate::vm::dispatch::Opcode;
    pub use crate::vm::operation::Feedback;
}

use super::NativeTier;
use super::flow::Flow;
use super::profile::{Effort, Profile, Trust};
use super::unit::Pins;
use crate::heap::Heap;
use crate::vm::Machine;
use crate::vm::frame::{CALLEE_SLOT, Frame};
use crate::vm::handlers::comparison::Comparison;
use crate::vm::lowered::Lowered;
use crate::vm::operation::Operation;
use foldhash::HashMap;
use merge::Edge;
use prelude::*;
use state::State;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

/// The most nodes, and like amounts of other work, that one compilation may take.
const MAX_WORK: usize = 400_000;

/// No way leads on from what has been built.
#[derive(Debug)]
struct Unreachable;

type Built<T> = Result<T, Unreachable>;

/// A function being built: the outermost, or one that is inlined.
struct Activation<'gc> {
    code: Code<'gc>,
    lowered: &'gc Lowered<'gc>,
    flow: Rc<Flow>,
    base: u32,
    /// The operation being built.
    index: usize,
    /// What it is inlined at.
    call: Option<Call>,
    /// In the loop of a builtin: the function that its callback is known to be of.
    callback: Option<Code<'gc>>,
    /// Tells this copy of the function from those inlined elsewhere.
    path: usize,
    /// The edges to operations that are yet to be built.
    pending: BTreeMap<usize, Vec<Edge<'gc>>>,
    returns: Vec<Edge<'gc>>,
}

impl Activation<'_> {
    fn position(&self, index: usize) -> Position {
        Position { operation: &raw const self.lowered.operations[index], base: self.base }
    }
}

struct Builder<'gc, 'tier> {
    tier: &'tier NativeTier,
    machine: &'gc Machine<'gc>,
    heap: &'gc Heap<'gc>,
    pins: &'tier mut Pins<'gc>,
    /// Whether to reuse results and to work out constants.
    folds: bool,
    effort: Effort,
    graph: Graph<'gc>,
    constants: HashMap<(u64, Form), NodeId>,

    frames: Vec<Activation<'gc>>,
    block: BlockId,
    is_reachable: bool,
    state: State<'gc>,
    /// The exit for this operation's guards, while the state has not changed since it was made.
    exit: Option<u32>,

    loop_depth: usize,
    loops_built: usize,
    /// By path and first operation.
    guesses: HashMap<(usize, usize), loops::Guess>,
    paths: HashMap<(usize, usize, *const Operation), usize>,
    flows: HashMap<*const Operation, Rc<Flow>>,
    inlining_budget: usize,
    work: usize,
}

/// The graph for a running frame, from its start or from the operation at `start`. Gives none if it
/// would be too large.
pub(super) fn build<'gc>(
    tier: &NativeTier,
    pins: &mut Pins<'gc>,
    frame: Frame<'gc>,
    start: usize,
    effort: Effort,
) -> Option<Graph<'gc>> {
    let mut builder = Builder {
        tier,
        machine: frame.machine,
        heap: frame.heap(),
        pins,
        folds: tier.folds(),
        effort,
        graph: Graph::default(),
        constants: HashMap::default(),
        frames: Vec::new(),
        block: BlockId(0),
        is_reachable: false,
        state: State::default(),
        exit: None,
        loop_depth: 0,
        loops_built: 0,
        guesses: HashMap::default(),
        paths: HashMap::default(),
        flows: HashMap::default(),
        inlining_budget: inline::BUDGET,
        work: 0,
    };
    let entry = builder.new_block();
    builder.start_block(entry);
    builder.push_frame(frame.code(), frame.lowered(), 0, None);
    builder.start_operation(start);
    if builder.specialize_to(frame).is_ok() {
        builder.fall_to(start);
    }
    builder.build_range(0..frame.lowered().operations.len(), None);
    (!builder.has_given_up()).then_some(builder.graph)
}

impl<'gc> Builder<'gc, '_> {
    fn has_given_up(&self) -> bool {
        self.work + self.graph.nodes.len() > MAX_WORK
    }

    fn frame(&self) -> &Activation<'gc> {
        self.frames.last().expect("a function is being built")
    }

    fn frame_mut(&mut self) -> &mut Activation<'gc> {
        self.frames.last_mut().expect("a function is being built")
    }

    fn push_frame(
        &mut self,
        code: Code<'gc>,
        lowered: &'gc Lowered<'gc>,
        base: u32,
        call: Option<Call>,
    ) {
        let first = lowered.operations.as_ptr();
        let flow =
            self.flows.entry(first).or_insert_with(|| Rc::new(Flow::new(code, lowered))).clone();
        let (caller, index) = self.frames.last().map_or((0, 0), |frame| (frame.path, frame.index));
        let fresh = self.paths.len() + 1;
        let path = *self.paths.entry((caller, index, first)).or_insert(fresh);
        self.pins.code(code);
        self.graph.extent = self.graph.extent.max(base + lowered.slot_count);
        let (pending, returns) = Default::default();
        self.frames.push(Activation {
            code,
            lowered,
            flow,
            base,
            index: 0,
            call,
            callback: None,
            path,
            pending,
            returns,
        });
    }

    /// Takes for constants the parts of the frame that will probably be the same each time it is entered.
    fn specialize_to(&mut self, frame: Frame<'gc>) -> Built<()> {
        self.put_slot(CALLEE_SLOT, Slot::Stored(Types::CLOSURE));
        if !frame.code().has_one_closure() {
            return Ok(());
        }
        // A script's or a module's body runs once, and its cells and functions are in its locals.
        let is_body = Profile::of(frame.lowered()).is_some_and(|it| !it.was_called_again.get());
        let (flow, index) = (self.frame().flow.clone(), self.frame().index);
        let mut is_assigned = vec![false; frame.lowered().slot_count as usize];
        let around = flow.outermost_loop(index);
        for operation in &frame.lowered().operations[around.clone()] {
            operation.for_each_write(|slot| is_assigned[slot as usize] = true);
        }
        for slot in 0..frame.lowered().first_temporary {
            let is_fixed = is_body
                && !around.is_empty()
                && !is_assigned[slot as usize]
                && flow.live_before(index).contains(slot);
            let is_worthwhile =
                || (Types::CELL | Types::CLOSURE).contains(Types::of(frame.get(slot)));
            if slot == CALLEE_SLOT
                || (is_fixed && slot != frame.lowered().hidden_slot() && is_worthwhile())
            {
                let (node, constant) = (self.read_slot(slot), self.constant(frame.get(slot)));
                let is_same = self.is_same(node, constant);
                self.guard_for(Reason::Assumption, is_same)?;
                self.put_slot(slot, Slot::Clean(constant));
            }
        }
        Ok(())
    }

    /// Builds whichever of these operations can be reached. `round` is the loop that they make up, if
    /// the caller is dealing with that.
    fn build_range(&mut self, range: Range<usize>, round: Option<usize>) {
        let mut index = range.start;
        while index < range.end && !self.has_given_up() {
            if round != Some(index) {
                if let Some(inner) = self.frame().flow.loop_at(index) {
                    index = inner.end;
                    self.build_loop(inner);
                    continue;
                } else if self.frame().pending.contains_key(&index) {
                    self.fall_to(index);
                    let edges = self.take_edges(index);
                    let _ = self.merge(edges);
                }
            }
            if self.is_reachable {
                self.start_operation(index);
                self.limit_dirty_slots();
                let _ = self.build_operation();
            }
            index += 1;
        }
    }

    fn start_operation(&mut self, index: usize) {
        self.frame_mut().index = index;
        self.state.made.clear();
        self.exit = None;
        self.work += 1 + self.state.slots.len() / 64;
    }

    fn take_edges(&mut self, index: usize) -> Vec<Edge<'gc>> {
        self.frame_mut().pending.remove(&index).unwrap_or_default()
    }

    /// Goes on at the operation at `index`, once all the ways there are known.
    fn fall_to(&mut self, index: usize) {
        if self.is_reachable {
            self.prune_before(index);
            let edge = self.depart(None);
            self.frame_mut().pending.entry(index).or_default().push(edge);
        }
    }

    fn operation(&self) -> &'gc Operation {
        &self.frame().lowered.operations[self.frame().index]
    }

    fn has_met(&self, any: Feedback) -> bool {
        self.operation().has_met(any)
    }

    fn trust(&self) -> Trust {
        Profile::of(self.frame().lowered).map_or(Trust::Full, |it| it.trust(self.frame().index))
    }

    /// Whether to bet on this operation's going on as it has.
    fn trusts(&self) -> bool {
        self.trust() == Trust::Full
    }

    /// A slot of the current frame.
    fn get(&mut self, slot: u32) -> NodeId {
        self.read_slot(self.frame().base + slot)
    }

    fn set(&mut self, slot: u32, node: NodeId) {
        self.write_slot(self.frame().base + slot, node);
    }

    fn first(&mut self) -> NodeId {
        self.get(self.operation().first)
    }

    fn second(&mut self) -> NodeId {
        let operation = self.operation();
        match operation.second_constant(operation.form.second()) {
            Some(value) => self.constant(value),
            None => self.get(operation.second.get()),
        }
    }

    /// The operand of an operation that has three and no result.
    fn third(&mut self) -> NodeId {
        self.get(self.operation().target.get())
    }

    fn build_operation(&mut self) -> Built<()> {
        let operation = self.operation();
        if let Some(built) = self.steer() {
            return built;
        }
        let result = match self.trust() {
            Trust::None => self.routine()?,
            _ => self.operate()?,
        };
        if let Some(target) = operation.result_slot() {
            self.set(target, result);
        }
        Ok(())
    }

    /// The operations that only move values or choose where to go on, which need no routine.
    fn steer(&mut self) -> Option<Built<()>> {
        use Opcode::*;
        let operation = self.operation();
        let (opcode, target) = (operation.opcode.get(), operation.target.get());
        match opcode {
            ClearSlots => {
                let undefined = self.undefined();
                (operation.first..operation.second.get())
                    .for_each(|slot| self.set(slot, undefined));
            }
            Move => {
                let value = self.first();
                self.set(target, value);
            }
            MoveTwo => {
                let (first, second) = (self.first(), self.second());
                self.set(target, first);
                self.set(target + 1, second);
            }
            Jump => self.jump(self.destination()),
            JumpIf | JumpUnless => {
                let value = self.first();
                let is_truthy = self.is_truthy(value);
                self.branch(is_truthy.being(opcode == JumpIf));
            }
            Switch => return Some(self.switch()),
            Resume => return Some(self.resume()),
            StepIterator | StepKeys => return Some(self.step()),
            Return | ReturnUndefined | ReturnDerived => return Some(self.return_value()),
            StartGenerator | Yield | Await => return Some(self.suspend()),
            Throw | Halt | Trace | EnterNative => return Some(self.leave(Reason::Handover)),
            _ => return Comparison::of(opcode).map(|comparison| self.comparison(comparison)),
        }
        Some(Ok(()))
    }

    /// Gives the operation's result, or any node if it has none.
    fn operate(&mut self) -> Built<NodeId> {
        use Opcode::*;
        match self.operation().opcode.get() {
            Constant => Ok(self.constant(self.operation().constant().expect("the opcode has one"))),
            CheckInitialized => {
                let value = self.first();
                self.expect_present(value)
            }
            LoadCapture => Ok(self.capture(self.operation().second.get())),
            LoadCell | LoadCapturedCell | LoadGlobal => self.load_variable(),
            StoreCell
            | InitializeCell
            | StoreCapturedCell
            | InitializeCapturedCell
            | StoreGlobal => self.store_variable(),
            NewCell | MakeCell | CopyCell => self.make_cell(),

            Add | Subtract | Multiply | Divide | Remainder | Increment | Negate | ToNumber => {
                self.arithmetic()
            }
            BitAnd | BitOr | BitXor | ShiftLeft | ShiftRight | ShiftRightUnsigned | BitNot => {
                self.bitwise()
            }
            Concatenate => self.concatenate(),
            ToString => self.convert_to_string(),
            CheckValue => self.check_value(),
            Not => {
                let value = self.first();
                let is_truthy = self.is_truthy(value);
                Ok(self.boolean(!is_truthy))
            }
            TypeOf => Ok(self.type_of()),
            InstanceOf => self.instance_of(),
            In => self.has_property(),

            GetProperty | GetInherited | GetPolymorphic | GetMegamorphic | GetFromString
            | GetLength => self.get_property(),
            SetProperty | AddProperty | SetPolymorphic | SetMegamorphic => self.set_property(),
            GetPrivate | SetPrivate | DefinePrivate | CheckBrand => self.private_member(),
            SuperBase => self.super_base(),
            GetSuper => self.get_super(),
            PrepareElement => self.prepare_element(),
            GetElement => self.get_element(),
            SetElement => self.set_element(),
            GetTypedElement | SetTypedElement => self.typed_element(),
            GetAnyElement => self.get_any_element(),
            SetAnyElement => self.set_any_element(),

            MakeObject | MakeArray => self.make_literal(),
            AddElement => self.add_element(),
            CopyArray => self.copy_array(),
            MakeFunction => self.make_function(),

            Call | CallNative => self.call(),
            CallSpread | ApplyArguments => self.call_with_list(),
            New | NewSpread => self.construct(),
            BindThis => self.bind_this(),
            RequireNew | LookupNewTarget => self.use_new_target(),
            CountArguments | GetArgument | MakeRest => self.use_arguments(),

            OpenIterator => self.open_iterator(),
            CloseIterator => self.close_iterator(),
            Perform => self.perform(),
            _ => self.routine(),
        }
    }
}
