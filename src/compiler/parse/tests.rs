//! Which programs parse, and what is said about those that do not.

use super::*;
use swc_ecma_parser::unstable::Token;

fn check_with(text: &str, goal: Goal) -> Result<(), SyntaxError> {
    with_tree(&Source::new("", text), &goal, |_, _| Ok(()))
}

fn check(text: &str) -> Result<(), SyntaxError> {
    check_with(text, Goal::Script)
}

/// Each case is a source and a part of its error, which is empty for a valid one.
fn expect(goal: Goal, cases: &[(&str, &str)]) {
    let wrong = cases.iter().filter_map(|&(text, expected)| {
        let found = check_with(text, goal.clone()).err().map(|error| error.message);
        let is_right = match &found {
            Some(message) => !expected.is_empty() && message.contains(expected),
            None => expected.is_empty(),
        };
        (!is_right).then(|| format!("{text}: expected {expected:?}, got {found:?}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

fn expect_of_scripts(cases: &[(&str, &str)]) {
    expect(Goal::Script, cases);
}

#[test]
fn grammar() {
    expect_of_scripts(&[
        ("total = )", "Unexpected token ')'"),
        ("one two", "Unexpected identifier 'two'"),
        ("one 2", "Unexpected number"),
        ("one 'two'", "Unexpected string"),
        ("'open", "Invalid or unexpected token"),
        ("@logged class A {}", "Invalid or unexpected token"),
        ("import.defer('a')", "Unexpected identifier 'defer'"),
        ("await load()", "await is only valid in async functions"),
        ("for (; more next()) ;", "Unexpected identifier 'next'"),
        ("for (let a = b in c;;) ;", "Unexpected token 'in'"),
        ("import('a') b", "Unexpected identifier 'b'"),
        ("new import('a')", "Cannot use new with import"),
        ("1 + () => {}", "Malformed arrow function"),
        ("({ size = 1 })", "Invalid shorthand property initializer"),
        ("({ async\nrun() {} })", "Unexpected identifier 'run'"),
        (r"({ g\u0065t size() {} })", "Keyword must not contain escaped characters"),
        (r"var \u0069f", "Keyword must not contain escaped characters"),
        (r"var \u200D", "Invalid Unicode escape sequence"),
        (r"var g\u0065t; a.\u0069f", ""),
        ("/(/", "Invalid regular expression: /(/: "),
        ("/\u{2028}/", "missing /"),
        ("a ? .b", "Unexpected token '.'"),
        ("a ? .5 : b?.c", ""),
        ("new a?.b?.()", "Invalid optional chain"),
        ("class A { constructor(); {} }", "Unexpected token ';'"),
        ("/a/uv", "Invalid regular expression flags"),
        (r"`\8`", "Invalid escape sequence"),
        (r"tag`\8 \u{1_0}`", ""),
        ("\u{FEFF}#!/usr/bin/env joke\nrun()", ""),
    ]);
}

#[test]
fn declarations() {
    let clash = "Identifier 'x' has already been declared";
    expect_of_scripts(&[
        ("let x; var x", clash),
        ("{ { var x } } let x", clash),
        ("let x; { { var x } }", clash),
        ("{ var x } { let x }", ""),
        ("{ let x } var x", ""),
        ("{ function f() { var x } let x }", ""),
        ("function f(x) { let x }", clash),
        ("function f(x, x) { var x; function x() {} }", ""),
        ("{ function x() {} function x() {} }", ""),
        ("{ function x() {} function* x() {} }", clash),
        ("try {} catch (x) { var x }", ""),
        ("try {} catch ([x]) { var x }", clash),
        ("try {} catch (x) { let x }", clash),
        ("for (let x of y) { var x }", clash),
        ("(x, x) => 0", "Duplicate parameter name"),
        ("let x; if (y) function x() {}", ""),
        ("while (y) function x() {}", "functions can only be declared"),
        ("using x = y", "not allowed at the top level"),
        ("for (using x = y, z = y;;) ;", ""),
        ("for (using x = y, [z] = y;;) ;", "binding patterns"),
        ("async () => { for (await using x = y;;) ; }", ""),
        ("for (using of y) ;", ""),
    ]);
}

#[test]
fn strict_mode() {
    expect_of_scripts(&[
        ("'other'; 'use strict'; with (a) ;", "may not include a with statement"),
        ("'use strict' + 1; with (a) 010", ""),
        (r"function f() { '\1'; 'use strict' }", "Octal escape sequences"),
        ("function eval() { 'use strict' }", "Unexpected eval or arguments"),
        ("function f(a = 1) { 'use strict' }", "non-simple parameter list"),
        ("class A { f() { delete (a) } }", "Delete of an unqualified identifier"),
        ("class A {} 010", ""),
        ("f()++", ""),
        ("'use strict'; f()++", "Invalid left-hand side expression in postfix operation"),
    ]);
}

#[test]
fn classes_and_jumps() {
    expect_of_scripts(&[
        ("class A { f() { this.#b } #b }", ""),
        ("class A { f() { this.#b } }", "Private field '#b' must be declared"),
        ("class A { get #b() {} set #b(c) {} }", ""),
        ("class A { get #b() {} static set #b(c) {} }", "Identifier '#b' has already"),
        ("class A { #b; f() { delete this?.#b } }", "Private fields can not be deleted"),
        ("class A { constructor() { super() } }", "'super' keyword unexpected here"),
        ("class A { b = () => arguments }", "'arguments' is not allowed"),
        ("a: b: while (c) continue a", ""),
        ("a: { while (c) continue a }", "'a' does not denote an iteration statement"),
        ("a: { () => { break a } }", "Undefined label 'a'"),
        ("a: break", "Illegal break statement"),
        ("return", "Illegal return statement"),
    ]);
}

#[test]
fn modules() {
    let cases = [
        ("export { a }; { var a } await a", ""),
        ("export { a }", "Export 'a' is not defined in module"),
        ("export let [a] = b; export { a }", "Duplicate export of 'a'"),
        ("import a from 'a'; function a() {}", "already been declared"),
        ("import 'a' with { type: 'b', 'type': 'c' }", "duplicate key 'type'"),
        ("import 'a' assert { type: 'b' }", "Unexpected identifier 'assert'"),
        ("import defer * as a from 'a'", "Unexpected identifier 'defer'"),
        ("export {} 1", "Unexpected number"),
    ];
    expect(Goal::Module, &cases);
}

#[test]
fn other_goals() {
    expect(Goal::CommonJs, &[("var module; return new.target", ""), ("let module", "already")]);
    let cases = [
        ("with (a) await b(010); for await (c of d) ;", ""),
        ("if (a) function b() {} await c", ""),
        ("import a from 'a'", "Cannot use import statement"),
    ];
    expect(Goal::Repl, &cases);
    let indirect = Goal::Eval(EvalContext::default());
    expect(indirect, &[("new.target", "not allowed"), ("super.a", "unexpected")]);
    let in_field = Goal::Eval(EvalContext {
        strict: true,
        allow_new_target: true,
        allow_super_property: true,
        allow_super_call: false,
        in_class_field: true,
        private_names: vec!["a".into()],
    });
    let cases = [
        ("super.b(new.target, this.#a)", ""),
        ("super()", "unexpected"),
        ("arguments", "not allowed"),
        ("010", "Octal literals"),
    ];
    expect(in_field, &cases);
    let in_constructor = EvalContext { allow_super_call: true, ..EvalContext::default() };
    expect(Goal::Eval(in_constructor), &[("() => super()", "")]);
}

#[test]
fn unfinished_input_is_told_from_wrong_input() {
    let is_incomplete = |text| check_with(text, Goal::Repl).unwrap_err().incomplete;
    for text in ["function f() {", "[1,", "a +", "`a", "`${a", "/* a", "'a\\", "if (a)", "await f("]
    {
        assert!(is_incomplete(text), "{text}");
    }
    for text in ["a )", "'a", "a b {", "let a; let a", "/a"] {
        assert!(!is_incomplete(text), "{text}");
    }
}

#[test]
fn errors_are_located_in_bytes() {
    assert_eq!(check("let é, é").unwrap_err().location, Location { start: 8, end: 10, point: 8 });
}

#[test]
fn a_dynamic_function_needs_parts_that_are_valid_apart() {
    let text = dynamic_text("a // b", "yield a // c", true, true).unwrap();
    assert_eq!(text, "async function* anonymous(a // b\n) {\nyield a // c\n}");
    for (parameters, body) in
        [("/*", "*/) {"), ("", "} {"), ("a) {} function b(", ""), ("a", "let a")]
    {
        assert!(dynamic_text(parameters, body, false, false).is_err(), "{parameters}");
    }
}

#[test]
fn module_syntax_is_recognised() {
    let is_module = |text| has_module_syntax(&Source::new("", text));
    assert!(
        ["export {}", "import 'a'; )", "import.meta", "await a", "let require"].map(is_module)
            == [true; 5]
    );
    assert!(["import('a')", "a b", "() => { await a }"].map(is_module) == [false; 3]);
}

fn on_a_small_stack(test: fn()) {
    std::thread::Builder::new().stack_size(1 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn long_chains_neither_overflow_nor_fail() {
    on_a_small_stack(|| {
        for link in ["+a", ".a", "()", "``", "?.a"] {
            let chain = format!("a{}", link.repeat(50_000));
            assert_eq!(check(&chain), Ok(()));
            assert_eq!(check(&(chain + "+)")).unwrap_err().message, "Unexpected token ')'");
        }
    });
}

#[test]
fn deep_nesting_is_refused_only_when_extreme() {
    on_a_small_stack(|| {
        assert_eq!(check(&format!("{}a{}", "(".repeat(500), ")".repeat(500))), Ok(()));
        for opening in ["(", "[", "{", "!", "a=>", "`${", "a=", "x={a:"] {
            assert!(check(&opening.repeat(400_000)).unwrap_err().is_too_deep(), "{opening}");
        }
    });
}

#[test]
fn only_the_branches_of_one_chain_count_toward_its_limit() {
    let count = MAX_ELSE_IF_CHAIN as usize + 1;
    assert_eq!(check(&"if (a) {} else if (b) {}".repeat(count)), Ok(()));
    // Lexing alone shows the limit, without the time that parsing up to it takes.
    let chain = format!("if (a) ; {}", "else if (b) { if (c) `${d}` }".repeat(count));
    let refusal = Cell::new(None);
    let mut tokens =
        TokenSource::new(lexer(&chain, 0, false), StackLimit::current(), &refusal, &[]);
    loop {
        let next = tokens.next_token();
        match next.token {
            Token::Eof => break,
            Token::RBrace if scan::from(&chain, next.span.hi).starts_with('`') => {
                tokens.rescan_template_token(next.span.lo, false);
            }
            _ => {}
        }
    }
    assert!(SyntaxError::from(refusal.get().unwrap()).message.starts_with("Too many 'else if'"));
}

#[test]
fn an_oversized_source_is_refused() {
    let message = check(&" ".repeat(MAX_SOURCE_LENGTH + 1)).unwrap_err().message;
    assert!(message.starts_with("Source text is too long"));
}

fn dynamic_text(
    parameters: &str,
    body: &str,
    is_async: bool,
    is_generator: bool,
) -> Result<String, SyntaxError> {
    let (source, brace) =
        crate::compiler::dynamic_function_source(parameters, body, is_async, is_generator);
    let function = crate::compiler::compile_dynamic_function(source.into(), brace);
    function.map(|function| function.source.text.clone())
}
