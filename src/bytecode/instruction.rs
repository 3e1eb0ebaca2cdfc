//! The instruction table. Each row gives the operands, then the stack before and after, top last.

use super::operand::*;
use super::table::{Description, Flow, instructions, read_number, write_number};

instructions! {
    // Constants and the stack

    /// Pushes a number, string or BigInt constant.
    Push { constant: ConstantIndex } [] -> [value];
    /// Pushes a small integer.
    PushInteger { value: i32 } [] -> [value];
    /// Pushes `undefined`.
    PushUndefined [] -> [value];
    /// Pushes `null`.
    PushNull [] -> [value];
    /// Pushes `true`.
    PushTrue [] -> [value];
    /// Pushes `false`.
    PushFalse [] -> [value];
    /// Discards the top value.
    Pop [value] -> [];
    /// Copies the top value.
    Dup [value] -> [value value];
    /// Copies the value that lies `depth` places beneath the top.
    Pick { depth: Count } [] -> [value];
    /// Exchanges the two top values.
    Swap [first second] -> [second first];

    // Variables

    /// Reads a local. Locals start as `undefined`.
    LoadLocal { local: LocalIndex } [] -> [value];
    /// Writes a local.
    StoreLocal { local: LocalIndex } [value] -> [];
    /// Marks a local as not yet initialised: the temporal dead zone.
    ClearLocal { local: LocalIndex } [] -> [];
    /// Throws a ReferenceError if the local is not yet initialised.
    CheckLocal { local: LocalIndex, name: ConstantIndex } [] -> [];
    /// Puts a new, uninitialised cell in a local. Closures share a variable by sharing its cell.
    MakeCell { local: LocalIndex } [] -> [];
    /// Replaces a local's value with a new cell that holds it.
    BoxLocal { local: LocalIndex } [] -> [];
    /// Replaces a local's cell with a copy, which gives each round of a loop its own variable.
    CopyCell { local: LocalIndex } [] -> [];
    /// Reads the cell in a local, which must be initialised.
    LoadCell { local: LocalIndex, name: ConstantIndex } [] -> [value];
    /// Writes the cell in a local, which must be initialised.
    StoreCell { local: LocalIndex, name: ConstantIndex } [value] -> [];
    /// Writes the cell in a local, initialised or not.
    InitializeCell { local: LocalIndex } [value] -> [];
    /// Reads a variable that was captured by value, because it can never change.
    LoadCapture { capture: CaptureIndex } [] -> [value];
    /// Reads a captured cell, which must be initialised.
    LoadCapturedCell { capture: CaptureIndex } [] -> [value];
    /// Writes a captured cell, which must be initialised.
    StoreCapturedCell { capture: CaptureIndex } [value] -> [];
    /// Writes a captured cell, initialised or not.
    InitializeCapturedCell { capture: CaptureIndex } [value] -> [];
    /// Reads a global variable, which must exist.
    LoadGlobal { name: ConstantIndex } [] -> [value];
    /// Reads a global variable for `typeof`: a missing one is `undefined`.
    ProbeGlobal { name: ConstantIndex } [] -> [value];
    /// Assigns a global variable.
    StoreGlobal { name: ConstantIndex, strictness: Strictness } [value] -> [];
    /// Gives a global `let`, `const` or `class` its first value.
    InitializeGlobal { name: ConstantIndex } [value] -> [];
    /// Deletes a global variable.
    DeleteGlobal { name: ConstantIndex } [] -> [deleted];
    /// Checks and creates the global variables that a `Declarations` constant lists.
    DeclareGlobals { declarations: ConstantIndex } [] -> [];
    /// Defines a global function. Those made by `eval` can be deleted.
    DefineGlobalFunction { name: ConstantIndex } [function] -> [];
    /// Copies a function declared in a sloppy block to the global of that name, unless a global
    /// `let`, `const` or `class` hides it.
    HoistGlobalFunction { name: ConstantIndex } [function] -> [];
    /// Pushes an object to hold the variables that a sloppy direct `eval` declares.
    MakeVariableObject [] -> [object];
    /// Adds `name` to such an object as `undefined`, unless it is there.
    DeclareVariable { name: ConstantIndex } [object] -> [];
    /// Whether a `with` object or variable object provides `name`. Honours `Symbol.unscopables`.
    HasBinding { name: ConstantIndex } [object] -> [found];
    /// Reads the variable that `HAS_BINDING` found.
    GetBinding { name: ConstantIndex, strictness: Strictness } [object] -> [value];
    /// Assigns the variable that `HAS_BINDING` found.
    SetBinding { name: ConstantIndex, strictness: Strictness } [object value] -> [value];

    // Operators

    /// `left + right`
    Add [left right] -> [result];
    /// `left - right`
    Subtract [left right] -> [result];
    /// `left * right`
    Multiply [left right] -> [result];
    /// `left / right`
    Divide [left right] -> [result];
    /// `left % right`
    Remainder [left right] -> [result];
    /// `left ** right`
    Exponentiate [left right] -> [result];
    /// `left & right`
    BitAnd [left right] -> [result];
    /// Bitwise or.
    BitOr [left right] -> [result];
    /// `left ^ right`
    BitXor [left right] -> [result];
    /// `left << right`
    ShiftLeft [left right] -> [result];
    /// `left >> right`
    ShiftRight [left right] -> [result];
    /// `left >>> right`
    ShiftRightUnsigned [left right] -> [result];
    /// `left == right`
    Equal [left right] -> [result];
    /// `left != right`
    NotEqual [left right] -> [result];
    /// `left === right`
    StrictEqual [left right] -> [result];
    /// `left !== right`
    StrictNotEqual [left right] -> [result];
    /// `left < right`
    Less [left right] -> [result];
    /// `left <= right`
    LessOrEqual [left right] -> [result];
    /// `left > right`
    Greater [left right] -> [result];
    /// `left >= right`
    GreaterOrEqual [left right] -> [result];
    /// `key in object`
    In [key object] -> [result];
    /// `value instanceof constructor`
    InstanceOf [value constructor] -> [result];
    /// `-value`
    Negate [value] -> [result];
    /// `~value`
    BitNot [value] -> [result];
    /// `!value`
    Not [value] -> [result];
    /// `typeof value`
    TypeOf [value] -> [result];
    /// Converts to a number or BigInt and adds one.
    Increment [value] -> [result];
    /// Converts to a number or BigInt and subtracts one.
    Decrement [value] -> [result];
    /// `+value`
    ToNumber [value] -> [result];
    /// Converts to a number or BigInt, as `value++` does with the value that it yields.
    ToNumeric [value] -> [result];
    /// Converts to a string, as a template does.
    ToString [value] -> [result];
    /// Converts to an object, as `with` does.
    ToObject [value] -> [result];
    /// Converts an object to the primitive that it names a property by. Leaves primitives alone.
    ToPropertyKey [value] -> [key];
    /// Readies `object[key]` to be read and then written: rejects `null` and `undefined` for the
    /// object, then converts the key once.
    PrepareElement [object key] -> [object key];
    /// Throws a TypeError for `null` and `undefined`, which cannot be destructured.
    CheckCoercible [value] -> [value];

    // Control

    /// Continues at `to`.
    Jump { to: Label } [] -> [] ends;
    /// Jumps if the value is truthy.
    JumpIf { to: Label } [condition] -> [];
    /// Jumps if the value is falsy.
    JumpUnless { to: Label } [condition] -> [];
    /// Jumps if the value is `null` or `undefined`.
    JumpIfNullish { to: Label } [value] -> [];
    /// Jumps unless the value is `null` or `undefined`.
    JumpUnlessNullish { to: Label } [value] -> [];
    /// Jumps through a table of consecutive integers, comparing as `===` does.
    Switch { table: SwitchIndex } [value] -> [] ends;
    /// Leaves the function with a result.
    Return [value] -> [] ends;
    /// Throws the value. The function's handler table says who catches it.
    Throw [value] -> [] ends;
    /// Throws a new error, for a mistake that the assembler can see but that must wait until it runs.
    ThrowError { kind: ErrorKind, message: ConstantIndex } [] -> [] ends;

    // Objects and arrays

    /// Pushes a new object, with room for `capacity` properties.
    MakeObject { capacity: Count } [] -> [object];
    /// Defines an own property on the object beneath. Never runs a setter.
    DefineProperty { name: ConstantIndex } [object value] -> [object];
    /// `DEFINE_PROPERTY` with a computed key.
    DefineElement [object key value] -> [object];
    /// Defines a getter, a setter or a class's method.
    DefineMethod { role: Role, visibility: Visibility } [object key function] -> [object];
    /// `__proto__: value` in a literal.
    SetPrototype [object value] -> [object];
    /// Spread: copies the source's own enumerable properties.
    CopyObject [object source] -> [object];
    /// `...rest` in an object pattern: a copy of the source without the keys in an array.
    CopyObjectExcept [source keys] -> [rest];
    /// Reads `object.name` along the prototype chain, which may run a getter or a proxy trap.
    GetProperty { name: ConstantIndex } [object] -> [value];
    /// Assigns `object.name`, which may run a setter or a proxy trap.
    SetProperty { name: ConstantIndex, strictness: Strictness } [object value] -> [value];
    /// Reads `object[key]`.
    GetElement [object key] -> [value];
    /// Assigns `object[key]`.
    SetElement { strictness: Strictness } [object key value] -> [value];
    /// Reads `object.name` for a call, keeping the object as `this`.
    GetMethod { name: ConstantIndex } [object] -> [function object];
    /// Reads `object[key]` for a call, keeping the object as `this`.
    GetElementMethod [object key] -> [function object];
    /// `delete object[key]`
    DeleteProperty { strictness: Strictness } [object key] -> [deleted];
    /// Pushes a new, empty array, with room for `capacity` elements.
    MakeArray { capacity: Count } [] -> [array];
    /// Appends to an array literal.
    AddElement [array value] -> [array];
    /// Appends a hole to an array literal.
    AddHole [array] -> [array];
    /// Spread: appends all that an iterable yields.
    CopyArray [array iterable] -> [array];
    /// Pushes a new RegExp for a literal.
    MakeRegexp { literal: ConstantIndex } [] -> [regexp];
    /// Pushes a tagged template's frozen strings: the same array each time.
    PushTemplate { template: ConstantIndex } [] -> [strings];

    // Functions

    /// Pushes a closure over a nested function, copying the captures that it lists.
    MakeFunction { function: FunctionIndex } [] -> [function];
    /// Names an anonymous function after a computed key.
    NameFunction { role: Role } [key function] -> [key function];
    /// Calls, with `this` as a hidden first argument.
    Call { arguments: Count } [callee this ..arguments] -> [result];
    /// `CALL` with its arguments in an array.
    CallSpread [callee this arguments] -> [result];
    /// `CALL_SPREAD`, unless the callee is `eval`: then evaluates code in the caller's scope.
    CallEval { site: EvalSiteIndex } [callee this arguments] -> [result];
    /// Constructs. `room` is any value: the new object takes its place as `this`.
    New { arguments: Count } [constructor room ..arguments] -> [object];
    /// `NEW` with its arguments in an array.
    NewSpread [constructor arguments] -> [object];
    /// Pushes the frame's bound `this`.
    LookupThis [] -> [this];
    /// Starts a sloppy function: `this` becomes an object, the global one for `null` and `undefined`.
    BindThis [] -> [];
    /// Pushes the running closure.
    LookupCallee [] -> [function];
    /// Pushes the frame's `new.target`.
    LookupNewTarget [] -> [target];
    /// Pushes the `arguments` object, made on first use and kept in `cache`, a local that starts
    /// as `undefined`. It holds the arguments as passed, whatever the parameters hold now.
    LoadArguments { cache: LocalIndex } [] -> [arguments];
    /// `arguments.length`, without making the object.
    CountArguments { cache: LocalIndex } [] -> [length];
    /// `arguments[key]`, without making the object.
    GetArgument { cache: LocalIndex } [key] -> [value];
    /// `function.apply(this, arguments)`, without making the object.
    ApplyArguments { cache: LocalIndex } [apply function this] -> [result];
    /// Ties an element of a sloppy `arguments`, if it was passed, to the cell in its parameter.
    MapArgument { parameter: LocalIndex } [arguments] -> [arguments];
    /// Pushes an array of the arguments after the first `skip`.
    MakeRest { skip: Count } [] -> [array];

    // Classes

    /// Starts a class's constructor: throws a TypeError unless it was called with `new`.
    RequireNew [] -> [];
    /// `extends`: links a new class and its prototype to the parent's.
    SetSuperClass [parent constructor] -> [constructor];
    /// Pushes the current prototype of a home object or a constructor: where `super` starts.
    SuperBase [home] -> [base];
    /// Runs the parent's constructor.
    SuperCall { arguments: Count } [parent new_target ..arguments] -> [object];
    /// `SUPER_CALL` with its arguments in an array.
    SuperCallSpread [parent new_target arguments] -> [object];
    /// `super[key]`: a lookup that starts at the parent and keeps `this`.
    SuperProperty [this base key] -> [value];
    /// Assigns `super[key]`.
    SetSuperProperty { strictness: Strictness } [this base key value] -> [value];
    /// Throws a ReferenceError if `super()` has already initialised the local `this`, or its cell.
    CheckUnbound { local: LocalIndex } [] -> [];
    /// `CHECK_UNBOUND` for a captured `this`.
    CheckCapturedUnbound { capture: CaptureIndex } [] -> [];
    /// Leaves a derived constructor with the value if it is an object, or else with the local
    /// `this` or its cell's value. Its errors are thrown in the caller.
    ReturnDerived { this: LocalIndex } [value] -> [] ends;
    /// Pushes a new private name. Each evaluation of a class makes its own.
    MakePrivateName { name: ConstantIndex } [] -> [key];
    /// Adds a private field, or the brand that stands for a class's private methods.
    DefinePrivate [object key value] -> [object];
    /// Reads a private field.
    GetPrivate [object key] -> [value];
    /// Assigns a private field.
    SetPrivate [object key value] -> [value];
    /// `#key in object`
    HasPrivate [object key] -> [found];
    /// Throws a TypeError unless the object has the brand that the private method `name` needs.
    CheckBrand { name: ConstantIndex } [object brand] -> [object];

    // Iteration

    /// Starts iterating, with the state in two locals that only the next three instructions may
    /// use. An untouched array needs no iterator object.
    OpenIterator { state: LocalPair } [iterable] -> [];
    /// Pushes the next value, or pushes `undefined` and jumps. Once the iterator has ended or thrown
    /// it counts as finished, and stepping or closing it calls nothing.
    StepIterator { state: LocalPair, done: Label } [] -> [value];
    /// Steps past a hole in a pattern, without reading the result's `value`.
    SkipIterator { state: LocalPair } [] -> [];
    /// Calls an unfinished iterator's `return`, and counts it as finished.
    CloseIterator { state: LocalPair } [] -> [];
    /// `CLOSE_ITERATOR` while an exception is on its way: ignores whatever `return` does.
    AbandonIterator { state: LocalPair } [] -> [];
    /// Gets an iterator object and its `next`, for `yield*` and `for await` to call themselves.
    GetIterator { protocol: Protocol } [iterable] -> [iterator next];
    /// Throws a TypeError unless an iterator's method gave an object.
    CheckIteratorResult [result] -> [result];
    /// Starts `for…in`, with the state in two locals. `null` and `undefined` have no keys.
    OpenKeys { state: LocalPair } [object] -> [];
    /// Pushes the next key that is still there, or pushes `undefined` and jumps.
    StepKeys { state: LocalPair, done: Label } [] -> [key];

    // Generators, async functions and modules

    /// Follows a generator's parameters: suspends, and gives the caller a new generator object.
    StartGenerator [] -> [];
    /// Suspends with a value. Wakes with what was sent and how: 0 `next`, 1 `throw`, 2 `return`.
    Yield [value] -> [received mode];
    /// `YIELD` for a synchronous `yield*`, which passes on the inner iterator's result object.
    YieldResult [result] -> [received mode];
    /// Acts on the mode: carries on for `next`, throws for `throw`, and jumps for `return`.
    Resume { on_return: Label } [received mode] -> [received];
    /// Starts an async function or module by making its promise.
    StartAsync [] -> [];
    /// Suspends until the value settles, then pushes its result or throws its reason.
    Await [value] -> [result];
    /// Resolves the async function's promise, which is then to be returned.
    ResolveAsync [value] -> [promise];
    /// Rejects the async function's promise, which is then to be returned.
    RejectAsync [error] -> [promise];
    /// `import(specifier, options)`
    Import [specifier options] -> [promise];
    /// Pushes `import.meta`.
    ImportMeta [] -> [meta];
    /// The function that disposes of a `using` value, or `undefined` for `null` and `undefined`.
    GetDisposer { protocol: Protocol } [value] -> [disposer];
    /// Pushes a SuppressedError, for an error thrown while disposing after another.
    SuppressError [error suppressed] -> [combined];
}
