use super::to_javascript;
use crate::bytecode::Source;

fn translate(text: &str) -> String {
    to_javascript(&Source::new("", text)).unwrap_or_else(|error| panic!("{text}: {error}"))
}

#[test]
fn types_become_spaces() {
    for (typed, plain) in [
        ("let a: '😀' = b as c, d!: e;", "let a       = b     , d    ;"),
        ("function f<T>(this: T, a?: T): T {}", "function f   (         a    )    {}"),
        ("import { type A, b } from 'c'", "import {         b } from 'c'"),
        ("import type A from 'a'; 'use strict'", "                        'use strict'"),
        ("f<T>(a!)?.<U>()", "f   (a )?.   ()"),
        (
            "abstract class A<T> extends B<T> implements C {}",
            "         class A    extends B                 {}",
        ),
        ("class A { private static readonly b?: T }", "class A { ;       static          b ;   }"),
        ("export default interface A {}", "                             "),
        ("declare function f(); declare class A {}", "                                        "),
    ] {
        assert_eq!(translate(typed), plain);
    }
}

#[test]
fn lines_keep_their_numbers() {
    let text = "enum A {\n  b,\n  c = 2,\n}\nnamespace D.E\n{\n  export const f = 1\n}\nlast";
    assert_eq!(translate(text).lines().position(|line| line == "last"), Some(8));
}

#[test]
fn long_chains_and_deep_nesting_do_not_overflow() {
    assert!(translate(&format!("a{} as b", " + a".repeat(50_000))).ends_with("a;    "));
    let nested = format!("{}a{}", "[".repeat(100_000), "]".repeat(100_000));
    assert!(to_javascript(&Source::new("", nested)).unwrap_err().is_too_deep());
}
