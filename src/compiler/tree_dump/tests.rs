//! What outlines look like.

use super::*;

fn dump(text: &str, format: DumpFormat) -> String {
    dump_tree(&Source::new("sample.js", text), &Goal::Script, format).unwrap()
}

#[test]
fn text_is_an_outline_with_positions() {
    let expected = "\
Program script @1:1
  ClassDeclaration B @1:1
    superClass: Identifier A @1:17
    MethodDefinition static @2:3
      key: Identifier f @2:10
      value: FunctionExpression @2:3
        param: Identifier x @2:12
        body: BlockStatement @2:15
          ReturnStatement @2:17
            BinaryExpression + @2:24
              left: MemberExpression optional @2:24
                object: Identifier x @2:24
                property: Identifier y @2:27
              right: Literal \"é\" @2:32
";
    let text = "class B extends A {\n  static f(x) { return x?.y + ('é') }\n}";
    assert_eq!(dump(text, DumpFormat::Text), expected);
}

#[test]
fn json_has_a_line_for_each_node() {
    let output = dump("// The second line:\n'\"'", DumpFormat::Json);
    let nodes: Vec<serde_json::Value> =
        output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let expected = serde_json::json!({
        "type": "node", "depth": 2, "role": "", "kind": "Literal", "detail": r#""\"""#,
        "line": 2, "column": 1, "start": 20, "end": 23,
    });
    assert_eq!(nodes[2..], [expected]);
}

#[test]
fn a_long_chain_is_not_indented_without_end() {
    let output = dump(&format!("a{}", "+a".repeat(5000)), DumpFormat::Text);
    assert!(output.lines().all(|line| line.len() < 140));
    assert!(output.contains("(5002) left: Identifier a @1:1"));
}
