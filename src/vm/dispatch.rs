//! The table of lowered operations, and the two dispatchers that are generated from it.
//!
//! Each handler's body is written once. In optimised builds on tested targets it is wrapped in a
//! function that ends by tail-calling the next handler. Elsewhere it is an arm of a `match` loop.

use super::Machine;
use super::fields::{Data, Fields, Role};
use super::frame::{Frame, Next, Routine, Step, routine};
use super::handlers::arithmetic::{self as math};
use super::handlers::comparison::{self as compare, Not};
use super::handlers::{
    call, construct, control, coroutine, element, iteration, literal, membership, native, private,
    property_read as read, property_write as write, variable,
};
use super::operation::{Form, Operation};
use crate::heap::Value;

/// Tells a handler its operation's form: as a constant, or by reading it.
pub trait KnownForm {
    fn of(operation: &Operation) -> Form;
}

/// The form is read from the operation, and every operand from its slot.
pub struct AnyForm;

impl KnownForm for AnyForm {
    #[inline(always)]
    fn of(operation: &Operation) -> Form {
        let form = operation.form;
        let second_is_top = form.second() == super::operation::Source::Top;
        Form(form.0 & if second_is_top { Form::FLAG } else { !1 })
    }
}

/// The roles of `first`, `second` and `target`, then what `data` holds and whether the operation ends.
macro_rules! fields {
    ($first:tt $second:tt $target:tt $(, data $data:ident)? $(; $ends:ident)?) => {{
        let mut fields = Fields::NONE;
        (fields.first, fields.second, fields.target) = (fields!($first), fields!($second), fields!($target));
        $(fields.data = Data::$data;)?
        $(fields.$ends = true;)?
        fields
    }};
    (_) => { Role::Unused };
    ($role:ident) => { Role::$role };
}

macro_rules! opcodes {
    (
        inline { $(
            $(#[$doc:meta])* $name:ident $fields:tt: $forms:ident = $module:ident::$body:ident $(<$test:ty>)?;
        )* }
        outlined { $($(#[$outlined_doc:meta])* $outlined:ident $outlined_fields:tt = $outlined_body:path;)* }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum Opcode { $($(#[$doc])* $name,)* $($(#[$outlined_doc])* $outlined,)* }

        impl Opcode {
            #[inline]
            pub fn fields(self) -> &'static Fields {
                static TABLE: &[Fields] = &[$(fields!$fields,)* $(fields!$outlined_fields,)*];
                &TABLE[self as usize]
            }

            /// The routine that does all of an outlined operation.
            #[inline]
            pub fn routine(self) -> Option<Routine> {
                match self {
                    $(Self::$outlined => Some(routine!($outlined_body)),)*
                    _ => None,
                }
            }
        }

        /// Runs the common case of the frame's operation.
        #[cfg_attr(not(debug_assertions), inline(always))]
        pub(crate) fn step(frame: &mut Frame<'_>) -> Step {
            match frame.operation().opcode.get() {
                $(Opcode::$name => {
                    // A function of its own keeps this one's stack frame small in debug builds.
                    #[cfg_attr(not(debug_assertions), inline(always))]
                    fn body(frame: &mut Frame<'_>) -> Step {
                        $module::$body::<AnyForm $(, $test)?>(frame)
                    }
                    body(frame)
                })*
                $(Opcode::$outlined => Step::Slow(Opcode::$outlined.routine().expect("it is outlined")),)*
            }
        }

        #[cfg(tail_calls)]
        pub(super) fn handler_address(opcode: Opcode, form: Form) -> *const () {
            use tail::{Fixed, Handler};
            let handler: Handler = match opcode {
                $(Opcode::$name => {
                    tail::handler!(<FORM> |frame| $module::$body::<Fixed<FORM> $(, $test)?>(frame));
                    tail::choose!($forms, form, handler)
                })*
                $(Opcode::$outlined => {
                    tail::outlined_handler!(Opcode::$outlined);
                    handler
                })*
            };
            handler as *const ()
        }
    };
}

#[cfg(not(tail_calls))]
pub(super) fn handler_address(_: Opcode, _: Form) -> *const () {
    std::ptr::null()
}

// Each row has the roles of `first`, `second` and `target`, the forms that get handlers of their own,
// and the body.
opcodes! {
    inline {
        /// Leaves the dispatch loop with the accumulator.
        Halt [_ _ _; ends]: plain = control::halt;
        ClearSlots [Cleared Number _]: plain = variable::clear_slots;
        Move [Read _ Result]: unary = variable::copy;
        MoveTwo [Read Operand ResultAndMore]: binary = variable::copy_two;
        Constant [_ _ Result, data Constant]: plain = variable::constant;
        CheckInitialized [Read _ _]: plain = variable::check_initialized;
        LoadCell [Read _ Result]: plain = variable::load_cell;
        /// Stores `first` in the cell in slot `second`.
        StoreCell [Read Read _]: unary = variable::store_cell;
        InitializeCell [Read Read _]: unary = variable::initialize_cell;
        /// `second` is the capture's index, here and in the next three.
        LoadCapture [_ Number Result]: plain = variable::load_capture;
        LoadCapturedCell [_ Number Result]: plain = variable::load_captured_cell;
        StoreCapturedCell [Read Number _]: unary = variable::store_captured_cell;
        InitializeCapturedCell [Read Number _]: unary = variable::initialize_captured_cell;
        LoadGlobal [_ _ Result, data Cell]: plain = variable::load_global;
        StoreGlobal [Read _ _, data Cell]: unary = variable::store_global;

        Add [Read Operand Result]: binary = math::arithmetic<math::Add>;
        Subtract [Read Operand Result]: binary = math::arithmetic<math::Subtract>;
        Multiply [Read Operand Result]: binary = math::arithmetic<math::Multiply>;
        Divide [Read Operand Result]: binary = math::divide;
        Remainder [Read Operand Result]: binary = math::remainder;
        BitAnd [Read Operand Result]: binary = math::bitwise<math::And>;
        BitOr [Read Operand Result]: binary = math::bitwise<math::Or>;
        BitXor [Read Operand Result]: binary = math::bitwise<math::Xor>;
        ShiftLeft [Read Operand Result]: binary = math::bitwise<math::ShiftLeft>;
        ShiftRight [Read Operand Result]: binary = math::bitwise<math::ShiftRight>;
        ShiftRightUnsigned [Read Operand Result]: binary = math::bitwise<math::ShiftRightUnsigned>;
        /// `second` is 1 or -1.
        Increment [Read Number Result]: unary = math::increment;
        Negate [Read _ Result]: unary = math::negate;
        BitNot [Read _ Result]: unary = math::bit_not;
        /// Passes a number on; anything else is converted as the instruction says.
        ToNumber [Read _ Result]: unary = math::to_number;
        /// Passes on a primitive that is neither `null` nor `undefined`, or an object too if
        /// `second` is 1; anything else is left to the instruction.
        CheckValue [Read Number Result]: unary = control::check_value;
        /// Checks that `first` is an object and the key `second` is not.
        PrepareElement [Read Read Result]: plain = element::prepare;
        Not [Read _ Result]: unary = compare::not;
        TypeOf [Read _ Result]: unary = compare::type_of;

        Less [Read Operand Result]: binary = compare::test<compare::Less>;
        LessOrEqual [Read Operand Result]: binary = compare::test<compare::LessOrEqual>;
        Greater [Read Operand Result]: binary = compare::test<compare::Greater>;
        GreaterOrEqual [Read Operand Result]: binary = compare::test<compare::GreaterOrEqual>;
        Equal [Read Operand Result]: binary = compare::test<compare::Equal>;
        NotEqual [Read Operand Result]: binary = compare::test<Not<compare::Equal>>;
        StrictEqual [Read Operand Result]: binary = compare::test<compare::StrictEqual>;
        StrictNotEqual [Read Operand Result]: binary = compare::test<Not<compare::StrictEqual>>;
        JumpIfLess [Read Operand Jump]: binary = compare::jump_if<compare::Less>;
        JumpUnlessLess [Read Operand Jump]: binary = compare::jump_if<Not<compare::Less>>;
        JumpIfLessOrEqual [Read Operand Jump]: binary = compare::jump_if<compare::LessOrEqual>;
        JumpUnlessLessOrEqual [Read Operand Jump]: binary = compare::jump_if<Not<compare::LessOrEqual>>;
        JumpIfGreater [Read Operand Jump]: binary = compare::jump_if<compare::Greater>;
        JumpUnlessGreater [Read Operand Jump]: binary = compare::jump_if<Not<compare::Greater>>;
        JumpIfGreaterOrEqual [Read Operand Jump]: binary = compare::jump_if<compare::GreaterOrEqual>;
        JumpUnlessGreaterOrEqual [Read Operand Jump]: binary = compare::jump_if<Not<compare::GreaterOrEqual>>;
        JumpIfEqual [Read Operand Jump]: binary = compare::jump_if<compare::Equal>;
        JumpUnlessEqual [Read Operand Jump]: binary = compare::jump_if<Not<compare::Equal>>;
        JumpIfStrictEqual [Read Operand Jump]: binary = compare::jump_if<compare::StrictEqual>;
        JumpUnlessStrictEqual [Read Operand Jump]: binary = compare::jump_if<Not<compare::StrictEqual>>;
        Jump [_ _ Jump; ends]: plain = control::jump;
        JumpIf [Read _ Jump]: unary = control::jump_if;
        JumpUnless [Read _ Jump]: unary = control::jump_unless;
        /// `data` points at `second` distances, then the default; `target` is the first case's number.
        Switch [Read Number Number, data Cases; ends]: unary = control::switch;

        /// Reads slot `second` of an object whose shape is `data`.
        GetProperty [Read Number ResultOrMethod, data Shape]: flagged = read::get_own;
        /// `data` is a site, whose first entry is for a prototype's slot.
        GetInherited [Read _ ResultOrMethod, data Site]: flagged = read::get_inherited;
        GetPolymorphic [Read _ ResultOrMethod, data Site]: flagged = read::get_polymorphic;
        GetMegamorphic [Read _ ResultOrMethod, data Site]: flagged = read::get_megamorphic;
        GetFromString [Read _ ResultOrMethod, data Site]: flagged = read::get_from_string;
        GetLength [Read _ ResultOrMethod]: flagged = read::get_length;
        /// Writes `second` to slot `target` of an object whose shape is `data`.
        SetProperty [Read Operand Number, data Shape]: binary = write::set_own;
        /// `data` is a site, whose first entry is a transition.
        AddProperty [Read Operand _, data Site]: binary = write::add;
        SetPolymorphic [Read Operand _, data Site]: binary = write::set_polymorphic;
        /// `second` is the private name, `data` a site, and `target` the value of a write.
        GetPrivate [Read Read Result, data Site]: plain = private::get;
        SetPrivate [Read Read Read, data Site]: plain = private::set;
        InstanceOf [Read Read Result, data Site]: plain = membership::instance_of;

        GetElement [Read Operand Result]: binary = element::get_dense;
        GetTypedElement [Read Operand Result]: binary = element::get_typed;
        /// `target` is the value, here and in the next.
        SetElement [Read Operand Read]: binary = element::set_dense;
        SetTypedElement [Read Operand Read]: binary = element::set_typed;
        AddElement [Read Operand _]: binary = literal::add_element;

        /// `data` is the function that it has called, and `detail` counts the calls.
        Call [Call Number Result, data Code]: flagged = call::call;
        Return [Read _ _; ends]: unary = call::return_value;
        ReturnUndefined [_ _ _; ends]: plain = call::return_undefined;
        BindThis [Read _ Result]: plain = call::bind_this;
        RequireNew [_ _ _]: plain = construct::require_new;
        LookupNewTarget [_ _ Result]: plain = construct::new_target;
        /// `first` is the local that caches the object.
        CountArguments [Read _ Result]: plain = call::count_arguments;
        GetArgument [Update Read Result]: plain = call::get_argument;

        StepIterator [State Jump Result]: plain = iteration::step;
        CloseIterator [State _ _]: plain = iteration::close;
        StepKeys [State Jump Result]: plain = iteration::step_keys;
        /// Jumps, or throws the value in the slot before, as the mode in `first` says.
        Resume [Resumed _ Jump]: plain = coroutine::resume;
    }
    outlined {
        /// Has the runtime do instruction number `data`, with the `second` operands from slot `first` on.
        Perform [Inputs Number Result, data Instruction] = control::perform;
        /// Reports the next instruction, whose operand stack is `second` deep.
        Trace [_ Number _] = control::trace;
        Throw [Read _ _; ends] = control::throw;
        /// Boxes a hole.
        NewCell [_ _ Result] = variable::new_cell;
        MakeCell [Read _ Result] = variable::make_cell;
        CopyCell [Read _ Result] = variable::copy_cell;
        /// An `Add` that has met strings.
        Concatenate [Read Operand Result] = math::concatenate;
        ToString [Read _ Result] = math::to_string;
        In [Read Read Result] = membership::has_property;
        /// `second` is the name's constant, here and in the next.
        HasBinding [Read Number Result] = variable::has_binding;
        GetBinding [Read Number Result] = variable::get_binding;
        GetAnyElement [Read Operand Result] = element::get_any;
        SetAnyElement [Read Operand Read] = element::set_any;
        DefineElement [Read Operand Read] = element::define;
        DeleteElement [Read Operand Result] = element::delete;
        SetMegamorphic [Read Operand _, data Site] = write::set_megamorphic;
        /// `first` is `this`, then come the base and the key.
        GetSuper [Three _ Result] = read::get_super;
        SuperBase [Read _ Result] = read::super_base;
        DefinePrivate [Read Read Read, data Site] = private::define;
        CheckBrand [Read Read _, data Site] = private::check_brand;
        /// `data` is the root shape, and `second` the capacity, here and in the next.
        MakeObject [_ Number Result, data Shape] = literal::make_object;
        MakeArray [_ Number Result, data Shape] = literal::make_array;
        CopyArray [Read Operand _] = literal::copy_array;
        MakeFunction [_ _ Result, data Code] = literal::make_function;
        MakeRest [_ Number Result] = literal::make_rest;
        LoadArguments [Update _ Result] = literal::load_arguments;
        /// A `Call` that has met builtins. `detail` is their leaf, if they were all one.
        CallNative [Call Number Result, data Code] = call::call_native;
        CallSpread [Three _ Result] = call::call_spread;
        ApplyArguments [Three Update Result] = call::apply_arguments;
        /// The site has the constructor, and the last instance's root shape.
        New [New Number Result, data Site] = construct::construct;
        NewSpread [NewSpread _ Result, data Site] = construct::construct_spread;
        /// `second` is the slot of `this`.
        ReturnDerived [Read Read _; ends] = construct::return_derived;
        OpenIterator [Read NewState _] = iteration::open;
        SkipIterator [State _ _] = iteration::skip;
        OpenKeys [Read NewState _] = iteration::open_keys;
        /// `second` counts the slots to save, here and in the next two.
        StartGenerator [_ Number _, data Native] = coroutine::suspend;
        Yield [Read Number ResultAndMore, data Native] = coroutine::suspend;
        Await [Read Number Result, data Native] = coroutine::suspend;
        StartAsync [_ _ _] = coroutine::start_async;
        ResolveAsync [Read _ Result] = coroutine::resolve_async;
        /// The first part of a `NativeStart`.
        EnterNative [_ _ _; ends] = native::enter;
    }
}

/// Runs from `start` until an operation leaves, and gives the value that it left with.
///
/// # Safety
/// `start` must be a position in a frame of this machine, whose accumulator suits that operation.
#[inline]
pub(crate) unsafe fn run<'gc>(machine: &'gc Machine<'gc>, start: Next<'gc>) -> Value<'gc> {
    #[cfg(tail_calls)]
    if machine.has_tail_calls.get() {
        let outer = machine.dispatch_floor.replace(tail::stack_pointer() - tail::MAX_GROWTH);
        // SAFETY: the caller's promise.
        let result = unsafe { tail::run(machine, start) };
        machine.dispatch_floor.set(outer);
        return result;
    }
    // SAFETY: the caller's promise.
    unsafe { run_portably(machine, start) }
}

/// # Safety
/// As for [`run`].
#[inline(never)]
unsafe fn run_portably<'gc>(machine: &'gc Machine<'gc>, start: Next<'gc>) -> Value<'gc> {
    // SAFETY: the caller's promise.
    let mut frame = unsafe { Frame::at(start, machine) };
    loop {
        match step(&mut frame) {
            Step::Next => frame.advance(),
            Step::Continue => {}
            // SAFETY: a routine gives the position to go on from.
            Step::Slow(routine) => frame = unsafe { Frame::at(frame.run(routine), machine) },
            Step::Leave => return frame.top,
        }
    }
}

#[cfg(tail_calls)]
mod tail {
    use super::*;

    pub type Handler = for<'gc> unsafe fn(
        *const Operation,
        *mut Value<'gc>,
        &'gc Machine<'gc>,
        Value<'gc>,
    ) -> Value<'gc>;

    /// Handlers that really do tail-call never get this far below the start of the dispatch.
    pub const MAX_GROWTH: usize = 8 << 10;

    /// Taking a local's address instead would itself prevent a tail call.
    #[inline(always)]
    pub fn stack_pointer() -> usize {
        let pointer;
        // SAFETY: this only reads a register.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            std::arch::asm!("mov {}, rsp", out(reg) pointer, options(nomem, nostack, preserves_flags));
            #[cfg(target_arch = "aarch64")]
            std::arch::asm!("mov {}, sp", out(reg) pointer, options(nomem, nostack, preserves_flags));
        }
        pointer
    }

    /// Another compiler may not make every tail call. Then the rest runs in the `match` loop.
    ///
    /// # Safety
    /// As for a handler.
    #[cold]
    #[inline(never)]
    unsafe fn fall_back<'gc>(
        operation: *const Operation,
        slots: *mut Value<'gc>,
        machine: &'gc Machine<'gc>,
        routine: Routine,
    ) -> Value<'gc> {
        machine.has_tail_calls.set(false);
        // SAFETY: the caller's promise, and a routine gives the position to go on from.
        unsafe { run_portably(machine, routine(operation, slots, machine)) }
    }

    pub struct Fixed<const FORM: u8>;

    impl<const FORM: u8> KnownForm for Fixed<FORM> {
        #[inline(always)]
        fn of(_: &Operation) -> Form {
            Form(FORM)
        }
    }

    /// Must be the last thing that a handler does, and no local's address may have escaped.
    #[inline(always)]
    pub fn dispatch(frame: Frame<'_>) -> Value<'_> {
        // SAFETY: `handler` comes from `handler_address`, and the frame is valid for its operation.
        unsafe {
            let handler =
                std::mem::transmute::<*const (), Handler>(frame.operation().handler.get());
            handler(frame.operation, frame.slots, frame.machine, frame.top)
        }
    }

    /// # Safety
    /// As for [`super::run`].
    #[inline(always)]
    pub unsafe fn run<'gc>(machine: &'gc Machine<'gc>, start: Next<'gc>) -> Value<'gc> {
        // SAFETY: the caller's promise.
        dispatch(unsafe { Frame::at(start, machine) })
    }

    /// Handlers jump here rather than call a routine, so that they need no stack frame of their own.
    ///
    /// # Safety
    /// As for a handler.
    #[inline(never)]
    pub unsafe fn run_routine<'gc>(
        operation: *const Operation,
        slots: *mut Value<'gc>,
        machine: &'gc Machine<'gc>,
        routine: Routine,
    ) -> Value<'gc> {
        // Every poll comes this way.
        if stack_pointer() < machine.dispatch_floor.get() {
            // SAFETY: the caller's promise.
            return unsafe { fall_back(operation, slots, machine, routine) };
        }
        // SAFETY: the caller's promise, and a routine gives the position to go on from.
        unsafe { run(machine, routine(operation, slots, machine)) }
    }

    macro_rules! handler {
        (<$form:ident> |$frame:ident| $body:expr) => {
            unsafe fn handler<'gc, const $form: u8>(
                operation: *const Operation,
                slots: *mut Value<'gc>,
                machine: &'gc Machine<'gc>,
                top: Value<'gc>,
            ) -> Value<'gc> {
                // SAFETY: handlers are only ever dispatched to with a valid position.
                let mut registers = unsafe { Frame::new(operation, slots, machine, top) };
                let $frame = &mut registers;
                match $body {
                    Step::Next => {
                        registers.advance();
                        tail::dispatch(registers)
                    }
                    Step::Continue => tail::dispatch(registers),
                    // SAFETY: as above.
                    Step::Slow(routine) => unsafe {
                        tail::run_routine(registers.operation, registers.slots, machine, routine)
                    },
                    Step::Leave => registers.top,
                }
            }
        };
    }

    macro_rules! outlined_handler {
        ($opcode:expr) => {
            unsafe fn handler<'gc>(
                operation: *const Operation,
                slots: *mut Value<'gc>,
                machine: &'gc Machine<'gc>,
                _: Value<'gc>,
            ) -> Value<'gc> {
                let routine = $opcode.routine().expect("the opcode is outlined");
                // SAFETY: handlers are only ever dispatched to with a valid position.
                unsafe { tail::run(machine, routine(operation, slots, machine)) }
            }
        };
    }

    macro_rules! choose {
        (plain, $form:ident, $handler:ident) => { $handler::<0> };
        (unary, $form:ident, $handler:ident) => { tail::choose!([0 1], $form, $handler) };
        (flagged, $form:ident, $handler:ident) => { tail::choose!([0 1 16 17], $form, $handler) };
        (binary, $form:ident, $handler:ident) => { tail::choose!([0 1 2 3 4 5 6 7 8 9], $form, $handler) };
        ([$($bits:literal)*], $form:ident, $handler:ident) => {
            match $form.0 {
                $($bits => $handler::<$bits>,)*
                _ => unreachable!("lowering uses only the forms that an opcode has"),
            }
        };
    }

    pub(super) use {choose, handler, outlined_handler};
}
