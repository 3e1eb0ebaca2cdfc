//! The driver: the one place where Rust enters script code, and where the VM calls back out.

use super::trace::BuiltinCall;
use super::{Args, Context, Local, NativeFn, Object, Result, ResumeMode, StepFn, Throw, proxy};
use crate::bytecode::FunctionKind;
use crate::heap::{Class, Coroutine, CoroutineState, NativeEntry, Realm, Value};
use crate::vm::{Async, Driver, Routines, Task, Window};
use std::ptr::NonNull;

pub(super) fn entry(function: NativeFn) -> NativeEntry {
    // SAFETY: `run_native` calls an `entry` as this type, and a function's address is not null.
    unsafe { NativeEntry::new(NonNull::new_unchecked(function as *mut ())) }
}

pub(super) fn step_entry(step: StepFn) -> NativeEntry {
    // SAFETY: `step_function` turns a `step` back into this type, and its address is not null.
    unsafe { NativeEntry::new(NonNull::new_unchecked(step as *mut ())) }
}

/// The function behind a builtin's `step`.
#[inline(always)]
pub(super) fn step_function(step: NativeEntry) -> StepFn {
    // SAFETY: a builtin's `step` only ever comes from `step_entry`.
    unsafe { std::mem::transmute::<NonNull<()>, StepFn>(step.address()) }
}

/// What a coroutine did when it was resumed.
#[derive(Clone, Copy)]
pub enum Resumed {
    Yielded(Local),
    /// A `yield*` passed on this result object.
    Delegated(Local),
    Awaiting(Local),
    Returned(Local),
}

impl Context {
    /// <https://tc39.es/ecma262/#sec-call>
    #[inline]
    pub fn call(
        &mut self,
        callee: impl Into<Local>,
        this: impl Into<Local>,
        arguments: &[Local],
    ) -> Result<Local> {
        self.call_out_of_line(callee.into(), this.into(), arguments)
    }

    #[inline(never)]
    fn call_out_of_line(
        &mut self,
        callee: Local,
        this: Local,
        arguments: &[Local],
    ) -> Result<Local> {
        self.call_back(callee, this, arguments)
    }

    /// [`call`](Self::call), laid out in its caller: for a loop that calls back for each element.
    #[inline(always)]
    pub fn call_back(
        &mut self,
        callee: impl Into<Local>,
        this: Local,
        arguments: &[Local],
    ) -> Result<Local> {
        self.push_and_invoke(callee.into(), this, arguments, Local::UNDEFINED)
    }

    /// `new constructor(...arguments)`
    pub fn construct(&mut self, constructor: Object, arguments: &[Local]) -> Result<Object> {
        self.construct_for(constructor, arguments, constructor)
    }

    /// <https://tc39.es/ecma262/#sec-construct>
    pub fn construct_for(
        &mut self,
        constructor: Object,
        arguments: &[Local],
        new_target: Object,
    ) -> Result<Object> {
        let made = self.push_and_invoke(
            constructor.into(),
            Local::UNDEFINED,
            arguments,
            new_target.into(),
        )?;
        made.require_object(self, "What a constructor makes")
    }

    #[inline(always)]
    fn push_and_invoke(
        &mut self,
        callee: Local,
        this: Local,
        arguments: &[Local],
        new_target: Local,
    ) -> Result<Local> {
        self.check_stack()?;
        let values = arguments.iter().map(|argument| argument.inside(self));
        let (stack, callee) = (&self.machine().stack, callee.inside(self));
        let window = stack
            .push_call(callee, this.inside(self), values)
            .ok_or_else(|| self.stack_overflow())?;
        let result = if callee.as_object_of(Class::Closure).is_some() && !new_target.is_object() {
            self.run_closure(window, Local::UNDEFINED)
        } else {
            self.invoke(window, new_target)
        };
        self.machine().stack.release(window);
        result
    }

    /// Calls or constructs with the values in a window at the top of the stack.
    #[inline(never)]
    fn invoke(&mut self, mut window: Window, mut new_target: Local) -> Result<Local> {
        loop {
            let callee = self.machine().stack.get(window.base as usize);
            let is_construction = new_target.is_object();
            let is_able = |callee: &crate::heap::ObjectRef<'_>| {
                if is_construction { callee.is_constructor() } else { callee.is_callable() }
            };
            let Some(callee) = callee.as_object().filter(is_able) else {
                let kind = if is_construction { "constructor" } else { "function" };
                return Err(self
                    .type_error(format!("{} is not a {kind}", self.describe(self.root(callee)))));
            };
            match callee.class() {
                Class::Closure => return self.run_closure(window, new_target),
                Class::Native => {
                    let bits = self.run_native(window, new_target);
                    return self.root_outcome(bits);
                }
                Class::Bound => {
                    let is_own_target = new_target.inside(self) == callee.into();
                    window =
                        self.machine().stack.unbind(window).ok_or_else(|| self.stack_overflow())?;
                    if is_own_target {
                        new_target = self.root(self.machine().stack.get(window.base as usize));
                    }
                }
                _ => {
                    let args = Args::new(window, new_target);
                    let (callee, this, arguments) =
                        (args.callee(self), args.this(self), args.rest(self, 0));
                    return match args.new_target() {
                        Some(new_target) => {
                            proxy::construct(self, callee, &arguments, new_target).map(Local::from)
                        }
                        None => proxy::call(self, callee, this, &arguments),
                    };
                }
            }
        }
    }

    #[inline(always)]
    fn run_closure(&mut self, window: Window, new_target: Local) -> Result<Local> {
        if let Some(new_target) = new_target.as_object() {
            let callee = self
                .machine()
                .stack
                .get(window.base as usize)
                .as_object()
                .and_then(|callee| callee.closure());
            if callee
                .is_some_and(|callee| callee.code.function.kind != FunctionKind::DerivedConstructor)
            {
                let prototype = new_target.prototype_for_ordinary_instance(self)?;
                let this = self.new_object_inheriting(Some(prototype));
                self.machine().stack.set(window.base as usize + 1, this.local().inside(self));
            }
        }
        let new_target = new_target.as_object().map(|target| target.local().inside(self).bits());
        // SAFETY: the window is at the top of the stack with a closure first, and the handle keeps
        // `new.target` alive.
        self.enter(|machine| unsafe {
            match new_target {
                Some(new_target) => crate::vm::construct(machine, window, new_target),
                None => crate::vm::call(machine, window),
            }
        })
    }

    /// Lends this context to the VM, which passes it back to the routines below.
    #[inline(always)]
    fn enter(&mut self, run: impl FnOnce(*const ()) -> u64) -> Result<Local> {
        let machine = self.machine();
        let (address, realm) = (std::ptr::from_ref(machine).cast(), machine.heap.realm().address());
        let driver = &raw const machine.driver;
        // SAFETY: the machine outlives this call, and `self` is not touched until `run` has returned.
        let outer = unsafe { (*driver).replace(Driver(std::ptr::from_mut(self).cast())) };
        let bits = run(address);
        self.machine().driver.set(outer);
        // SAFETY: realms last as long as the heap.
        self.heap().enter_realm(unsafe { Realm::from_address(realm) });
        self.root_outcome(bits)
    }

    /// The result of a call that has just returned, where a hole stands for an exception.
    #[inline(always)]
    fn root_outcome(&self, bits: u64) -> Result<Local> {
        // SAFETY: nothing has collected since the value was returned.
        self.root(unsafe { Value::from_bits(bits) }.present()).ok_or_else(Throw::pending)
    }

    /// Runs `body` in a realm and in a scope, and gives its outcome as the VM takes it.
    #[inline(always)]
    fn run_scoped(&mut self, realm: usize, body: impl FnOnce(&mut Self) -> Result<Local>) -> u64 {
        let heap = self.heap();
        let (height, outer) = (heap.handles.height(), heap.realm().address());
        // SAFETY: realms last as long as the heap.
        heap.enter_realm(unsafe { Realm::from_address(realm) });
        let result = body(self).and_then(|result| self.safepoint().map(|()| result));
        let bits = result.map_or(Value::HOLE, |result| result.inside(self)).bits();
        let heap = self.heap();
        heap.handles.truncate(height);
        // SAFETY: realms last as long as the heap.
        heap.enter_realm(unsafe { Realm::from_address(outer) });
        bits
    }

    #[inline(always)]
    fn run_native(&mut self, window: Window, new_target: Local) -> u64 {
        let args = Args::new(window, new_target);
        let native = args.native(self);
        // SAFETY: a builtin's `entry` only ever comes from `entry`.
        let function =
            unsafe { std::mem::transmute::<NonNull<()>, NativeFn>(native.entry.address()) };
        let realm = native.realm.address();
        self.builtin_calls
            .push(BuiltinCall { base: window.base, is_construction: new_target.is_object() });
        let outcome = self.run_scoped(realm, |cx| function(cx, args));
        self.builtin_calls.pop();
        outcome
    }

    /// Runs a suspended generator or async function until it next suspends or ends.
    #[inline(always)]
    pub fn resume(&mut self, coroutine: Object, mode: ResumeMode, value: Local) -> Result<Resumed> {
        self.check_stack()?;
        let (address, value) =
            (coroutine.local().inside(self).bits() as usize, value.inside(self).bits());
        // SAFETY: the handles keep both alive.
        let result =
            self.enter(|machine| unsafe { crate::vm::resume(machine, address, mode, value) });
        let coroutine = coroutine.coroutine(self);
        if coroutine.state.get() == CoroutineState::Running {
            coroutine.finish();
        }
        let result = result?;
        Ok(match coroutine.state.get() {
            CoroutineState::Yielded => Resumed::Yielded(result),
            CoroutineState::Delegating => Resumed::Delegated(result),
            CoroutineState::Awaiting => Resumed::Awaiting(result),
            _ => Resumed::Returned(result),
        })
    }
}

impl Object {
    /// The state of an object that is known to be a coroutine.
    pub fn coroutine(self, cx: &Context) -> &Coroutine<'_> {
        self.inside(cx).coroutine()
    }
}

pub(super) static ROUTINES: Routines = Routines {
    call_native,
    invoke,
    perform,
    poll_quietly,
    asynchronous: [
        asynchronous::<{ Async::Start as u8 }>,
        asynchronous::<{ Async::Await as u8 }>,
        asynchronous::<{ Async::Resolve as u8 }>,
    ],
};

/// # Safety
/// The VM must pass on the pointer that `enter` lent it, and use no value of the heap afterwards
/// that it has not kept on its stack.
#[inline(always)]
unsafe fn context<'a>(driver: Driver) -> &'a mut Context {
    // SAFETY: the caller's promise.
    unsafe { &mut *driver.0.cast() }
}

unsafe fn call_native(driver: Driver, window: Window) -> u64 {
    // SAFETY: the VM keeps the contract of `Routines`.
    unsafe { context(driver) }.run_native(window, Local::UNDEFINED)
}

unsafe fn invoke(driver: Driver, window: Window, new_target: u64) -> u64 {
    // SAFETY: the VM keeps the contract of `Routines`.
    let cx = unsafe { context(driver) };
    cx.run_scoped(cx.heap().realm().address(), |cx| {
        cx.check_stack()?;
        // SAFETY: nothing has collected since the VM passed the value.
        let new_target = cx.root(unsafe { Value::from_bits(new_target) });
        cx.invoke(window, new_target)
    })
}

unsafe fn perform(driver: Driver, task: Task, operands: &[u64]) -> u64 {
    // SAFETY: the VM keeps the contract of `Routines`.
    let cx = unsafe { context(driver) };
    cx.run_scoped(cx.heap().realm().address(), |cx| {
        let mut inputs = [Local::UNDEFINED; 4];
        for (input, &bits) in inputs.iter_mut().zip(operands) {
            // SAFETY: nothing has collected since the VM passed the value.
            *input = cx.root(unsafe { Value::from_bits(bits) });
        }
        super::perform::perform(cx, task, &inputs)
    })
}

unsafe fn asynchronous<const TASK: u8>(driver: Driver, coroutine: u64, value: u64) -> u64 {
    // SAFETY: the VM keeps the contract of `Routines`.
    let cx = unsafe { context(driver) };
    // SAFETY: nothing has collected since the VM passed the values, of which the first is an object.
    let (coroutine, value) = unsafe {
        (crate::heap::ObjectRef::from_address(coroutine as usize), Value::from_bits(value))
    };
    let task = [Async::Start, Async::Await, Async::Resolve][usize::from(TASK)];
    let quick = match task {
        Async::Start => {
            cx.start_async(coroutine);
            Some(Value::UNDEFINED)
        }
        Async::Await => cx.try_await(coroutine, value).then_some(Value::UNDEFINED),
        Async::Resolve => cx.try_resolve_async(coroutine, value),
    };
    let (coroutine, value) = (Value::from(coroutine).bits(), value.bits());
    // SAFETY: none of those has collected.
    quick.map(Value::bits).unwrap_or_else(|| unsafe { finish_async(cx, task, coroutine, value) })
}

/// # Safety
/// The bits must be those of live values.
#[inline(never)]
unsafe fn finish_async(cx: &mut Context, task: Async, coroutine: u64, value: u64) -> u64 {
    cx.run_scoped(cx.heap().realm().address(), |cx| {
        // SAFETY: the caller's promise.
        let [coroutine, value] =
            [coroutine, value].map(|it| cx.root(unsafe { Value::from_bits(it) }));
        let coroutine = coroutine.as_object().expect("a coroutine is an object");
        match task {
            Async::Resolve => cx.resolve_async(coroutine, value),
            _ => cx.await_value(coroutine, value).map(|()| Local::UNDEFINED),
        }
    })
}

unsafe fn poll_quietly(driver: Driver) -> bool {
    // SAFETY: the VM keeps the contract of `Routines`.
    unsafe { context(driver) }.poll_quietly()
}
