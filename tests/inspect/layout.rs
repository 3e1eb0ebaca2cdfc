//! Object layouts, read from the heap.

use joke::{Context, Value};

fn layout(expression: &str) -> String {
    let mut cx = Context::new();
    cx.eval::<()>("var console = { log() {} }").unwrap();
    cx.eval::<()>(include_str!("../../examples/classes.js")).unwrap();
    let value: Value = cx.eval(expression).unwrap();
    cx.tools().layout(&value).unwrap()
}

/// The slot, offset and name of each field.
fn fields(layout: &str) -> Vec<Vec<&str>> {
    let rows = layout.lines().skip_while(|&line| line != "fields").skip(2);
    let rows = rows.take_while(|line| line.starts_with(' '));
    rows.map(|row| row.split_whitespace().take(3).collect()).collect()
}

#[test]
fn subclass() {
    insta::assert_snapshot!(layout("dog"));
}

#[test]
fn a_subclass_has_its_parents_fields_at_the_parents_offsets() {
    let (animal, dog) = (layout("new Animal('Tom', 4)"), layout("new Dog('Rex', 'sit')"));
    let (animal, dog) = (fields(&animal), fields(&dog));
    assert_eq!((animal.len(), dog.len()), (3, 4));
    assert_eq!(animal, dog[..3]);
}

#[test]
fn every_sort_of_value_has_an_answer() {
    for (expression, part) in [
        ("1", "is a primitive"),
        ("new Proxy({}, {})", "handler answers"),
        ("Object.create(new Proxy({}, {}))", "  Proxy\n"),
        ("Object.create(null)", "inherits null"),
        ("Object.freeze({ a: 1 })", "add a → restrict"),
        ("[1, 2]", "2 dense"),
        ("Dog", "inherits class Animal"),
        ("globalThis", "a shape to itself"),
    ] {
        let layout = layout(expression);
        assert!(layout.contains(part), "{expression}:\n{layout}");
    }
}
