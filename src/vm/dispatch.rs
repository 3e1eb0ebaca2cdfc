//! The table of lowered operations, and the two dispatchers that are generated from it.
//!
//! Each handler's body is written once. In optimised builds on tested targets it is wrapped in a
//! function that ends by tail-calling the next handler. Elsewhere it is an arm of a `match` loop.

use super::Machine;
use super::frame::{Frame, Next, Routine, Step, routine};
use super::handlers::arithmetic::{self as math};
use super::handlers::comparison::{self as compare, Not};
use super::handlers::{
    call, construct, control, coroutine, element, iteration, literal, membership, private,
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

macro_rules! opcodes {
    (
        inline { $($(#[$doc:meta])* $name:ident: $forms:ident = $module:ident::$body:ident $(<$test:ty>)?;)* }
        outlined { $($(#[$outlined_doc:meta])* $outlined:ident = $outlined_body:path;)* }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u8)]
        pub enum Opcode { $($(#[$doc])* $name,)* $($(#[$outlined_doc])* $outlined,)* }

        impl Opcode {
            /// The routine that does all of an outlined operation.
            #[inline]
            pub fn routine(self) -> Option<Routine> {
                match self {
                    $(Self::$outlined => Some(routine!($outlined_body)),)*
                    _ => None,
                }
            }
        }

        /// A routine that does all of an operation, for as long as it keeps this opcode.
        #[cfg(native_tier)]
        pub(crate) fn whole_routine(opcode: Opcode) -> Routine {
            match opcode {
                $(Opcode::$name => routine!(|frame: Frame<'gc>| {
                    frame.follow($module::$body::<AnyForm $(, $test)?>)
                }),)*
                outlined => outlined.routine().expect("the others are inline"),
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

// Unless a row says otherwise, `first` and `second` are the operands and `target` takes the result.
opcodes! {
    inline {
        /// Leaves the dispatch loop with the accumulator.
        Halt: plain = control::halt;
        /// Sets the slots from `first` up to `second` to `undefined`.
        ClearSlots: plain = variable::clear_slots;
        Move: unary = variable::copy;
        /// Copies `first` and `second` to `target` and the slot after it.
        MoveTwo: binary = variable::copy_two;
        /// Loads `data`.
        Constant: plain = variable::constant;
        CheckInitialized: plain = variable::check_initialized;
        LoadCell: plain = variable::load_cell;
        /// Stores `first` in the cell in slot `second`.
        StoreCell: unary = variable::store_cell;
        InitializeCell: unary = variable::initialize_cell;
        /// `second` is the capture's index, here and in the next three.
        LoadCapture: plain = variable::load_capture;
        LoadCapturedCell: plain = variable::load_captured_cell;
        StoreCapturedCell: unary = variable::store_captured_cell;
        InitializeCapturedCell: unary = variable::initialize_captured_cell;
        /// `data` is the global's cell, here and in the next.
        LoadGlobal: plain = variable::load_global;
        StoreGlobal: unary = variable::store_global;

        Add: binary = math::arithmetic<math::Add>;
        Subtract: binary = math::arithmetic<math::Subtract>;
        Multiply: binary = math::arithmetic<math::Multiply>;
        Divide: binary = math::divide;
        Remainder: binary = math::remainder;
        BitAnd: binary = math::bitwise<math::And>;
        BitOr: binary = math::bitwise<math::Or>;
        BitXor: binary = math::bitwise<math::Xor>;
        ShiftLeft: binary = math::bitwise<math::ShiftLeft>;
        ShiftRight: binary = math::bitwise<math::ShiftRight>;
        ShiftRightUnsigned: binary = math::bitwise<math::ShiftRightUnsigned>;
        /// `second` is 1 or -1.
        Increment: unary = math::increment;
        Negate: unary = math::negate;
        BitNot: unary = math::bit_not;
        /// Passes a number on; anything else is converted as the instruction says.
        ToNumber: unary = math::to_number;
        /// Passes on a primitive that is neither `null` nor `undefined`, or an object too if
        /// `second` is 1; anything else is left to the instruction.
        CheckValue: unary = control::check_value;
        /// Checks that `first` is an object and the key `second` is not.
        PrepareElement: plain = element::prepare;
        Not: unary = compare::not;
        TypeOf: unary = compare::type_of;

        Less: binary = compare::test<compare::Less>;
        LessOrEqual: binary = compare::test<compare::LessOrEqual>;
        Greater: binary = compare::test<compare::Greater>;
        GreaterOrEqual: binary = compare::test<compare::GreaterOrEqual>;
        Equal: binary = compare::test<compare::Equal>;
        NotEqual: binary = compare::test<Not<compare::Equal>>;
        StrictEqual: binary = compare::test<compare::StrictEqual>;
        StrictNotEqual: binary = compare::test<Not<compare::StrictEqual>>;
        JumpIfLess: binary = compare::jump_if<compare::Less>;
        JumpUnlessLess: binary = compare::jump_if<Not<compare::Less>>;
        JumpIfLessOrEqual: binary = compare::jump_if<compare::LessOrEqual>;
        JumpUnlessLessOrEqual: binary = compare::jump_if<Not<compare::LessOrEqual>>;
        JumpIfGreater: binary = compare::jump_if<compare::Greater>;
        JumpUnlessGreater: binary = compare::jump_if<Not<compare::Greater>>;
        JumpIfGreaterOrEqual: binary = compare::jump_if<compare::GreaterOrEqual>;
        JumpUnlessGreaterOrEqual: binary = compare::jump_if<Not<compare::GreaterOrEqual>>;
        JumpIfEqual: binary = compare::jump_if<compare::Equal>;
        JumpUnlessEqual: binary = compare::jump_if<Not<compare::Equal>>;
        JumpIfStrictEqual: binary = compare::jump_if<compare::StrictEqual>;
        JumpUnlessStrictEqual: binary = compare::jump_if<Not<compare::StrictEqual>>;
        Jump: plain = control::jump;
        JumpIf: unary = control::jump_if;
        JumpUnless: unary = control::jump_unless;
        /// `data` points at `second` distances, then the default; `target` is the first case's number.
        Switch: unary = control::switch;

        /// Reads slot `second` of an object whose shape is `data`.
        GetProperty: flagged = read::get_own;
        /// `data` is a site, whose first entry is for a prototype's slot.
        GetInherited: flagged = read::get_inherited;
        /// `data` is a site, here and in the next two.
        GetPolymorphic: flagged = read::get_polymorphic;
        GetMegamorphic: flagged = read::get_megamorphic;
        GetFromString: flagged = read::get_from_string;
        GetLength: flagged = read::get_length;
        /// Writes `second` to slot `target` of an object whose shape is `data`.
        SetProperty: binary = write::set_own;
        /// `data` is a site, whose first entry is a transition.
        AddProperty: binary = write::add;
        SetPolymorphic: binary = write::set_polymorphic;
        /// `second` is the private name, `data` a site, and `target` the value of a write.
        GetPrivate: plain = private::get;
        SetPrivate: plain = private::set;
        /// `data` is a site.
        InstanceOf: plain = membership::instance_of;

        GetElement: binary = element::get_dense;
        GetTypedElement: binary = element::get_typed;
        /// `target` is the value, here and in the next.
        SetElement: binary = element::set_dense;
        SetTypedElement: binary = element::set_typed;
        AddElement: binary = literal::add_element;

        /// `first` is the callee's slot and `second` counts the arguments, here and in all calls.
        Call: flagged = call::call;
        Return: unary = call::return_value;
        ReturnUndefined: plain = call::return_undefined;
        BindThis: plain = call::bind_this;
        RequireNew: plain = construct::require_new;
        LookupNewTarget: plain = construct::new_target;
        /// `first` is the local that caches the object.
        CountArguments: plain = call::count_arguments;
        GetArgument: plain = call::get_argument;

        /// `first` is the state's first slot and `second` the distance to jump when it is done.
        StepIterator: plain = iteration::step;
        CloseIterator: plain = iteration::close;
        StepKeys: plain = iteration::step_keys;
        /// Jumps, or throws the value in the slot before, as the mode in `first` says.
        Resume: plain = coroutine::resume;
    }
    outlined {
        /// Has the runtime do instruction number `data`, with the `second` operands from slot `first` on.
        Perform = control::perform;
        /// Reports the next instruction, whose operand stack is `second` deep.
        Trace = control::trace;
        Throw = control::throw;
        MakeCell = variable::make_cell;
        CopyCell = variable::copy_cell;
        /// An `Add` that has met strings.
        Concatenate = math::concatenate;
        ToString = math::to_string;
        In = membership::has_property;
        /// `second` is the name's constant, here and in the next.
        HasBinding = variable::has_binding;
        GetBinding = variable::get_binding;
        GetAnyElement = element::get_any;
        SetAnyElement = element::set_any;
        DefineElement = element::define;
        DeleteElement = element::delete;
        SetMegamorphic = write::set_megamorphic;
        /// `first` is `this`, then come the base and the key.
        GetSuper = read::get_super;
        SuperBase = read::super_base;
        DefinePrivate = private::define;
        CheckBrand = private::check_brand;
        /// `data` is the root shape, and `second` the capacity, here and in the next.
        MakeObject = literal::make_object;
        MakeArray = literal::make_array;
        CopyArray = literal::copy_array;
        /// `data` is the code.
        MakeFunction = literal::make_function;
        MakeRest = literal::make_rest;
        LoadArguments = literal::load_arguments;
        /// A `Call` that has met builtins. `detail` is their leaf, if they were all one.
        CallNative = call::call_native;
        CallSpread = call::call_spread;
        ApplyArguments = call::apply_arguments;
        /// `data` is the last instance's root shape. A flag says that `new.target` is given.
        New = construct::construct;
        NewSpread = construct::construct_spread;
        /// `second` is the slot of `this`.
        ReturnDerived = construct::return_derived;
        OpenIterator = iteration::open;
        OpenKeys = iteration::open_keys;
        /// `second` counts the slots to save, here and in the next two.
        StartGenerator = coroutine::start_generator;
        Yield = coroutine::yield_value;
        Await = coroutine::await_value;
        StartAsync = coroutine::start_async;
        /// The entry of a function that the native tier has compiled.
        EnterNative = control::enter_native;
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
            std::arch::asm!("mov {}, rsp", out(reg) pointer, options(nomem, nostack, preserves_flags))
        };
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
