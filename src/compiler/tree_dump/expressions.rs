//! How expressions and patterns are shown.

use super::declarations::{class, function};
use super::{Describe, Node, delegate, describe};
use crate::bytecode::dump::{quote, quote_units};
use swc_common::Spanned;
use swc_ecma_ast::*;

delegate! {
    PropName: Ident | Str | Num | Computed | BigInt;
    MemberProp: Ident | PrivateName | Computed;
    SuperProp: Ident | Computed;
    PropOrSpread: Spread | Prop;
    AssignTarget: Simple | Pat;
}

describe! {
    Ident => |name| Node::new("Identifier", name).detail(&name.sym);
    IdentName => |name| Node::new("Identifier", name).detail(&name.sym);
    PrivateName => |name| Node::new("PrivateIdentifier", name).detail(&format!("#{}", name.name));
    Super => |keyword| Node::new("Super", keyword);
    Str => |text| Node::new("Literal", text).detail(&quote_units(text.value.to_ill_formed_utf16()));
    Number => |number| Node::new("Literal", number).detail(number.raw.as_deref()?);
    BigInt => |number| Node::new("Literal", number).detail(number.raw.as_deref()?);
    TplElement => |part| Node::new("TemplateElement", part).detail(&quote(&part.raw));
    Tpl => |template| {
        let start = Node::new("TemplateLiteral", template).child("", template.quasis.first()?);
        let rest = template.exprs.iter().zip(&template.quasis[1..]);
        rest.fold(start, |node, (value, part)| node.child("", value).child("", part))
    };
    SpreadElement => |spread| Node::new("SpreadElement", spread).child("", &spread.expr);
    ObjectLit => |object| Node::new("ObjectExpression", object).list("", &object.props);
    MemberExpr => |member| Node::new("MemberExpression", member)
        .flag(member.prop.is_computed(), "computed")
        .child("object", &member.obj)
        .child("property", &member.prop);
    SuperPropExpr => |member| Node::new("MemberExpression", member)
        .flag(member.prop.is_computed(), "computed")
        .child("object", &member.obj)
        .child("property", &member.prop);
    ArrayPat => |array| elements(Node::new("ArrayPattern", array), &array.elems);
    ObjectPat => |object| Node::new("ObjectPattern", object).list("", &object.props);
    RestPat => |rest| Node::new("RestElement", rest).child("", &rest.arg);
}

fn elements<'a>(node: Node<'a>, elements: &'a [Option<impl Describe>]) -> Node<'a> {
    let holes = elements.iter().enumerate().filter(|(_, element)| element.is_none());
    holes.fold(node, |node, (index, _)| node.detail(&format!("hole:{index}"))).list("", elements)
}

fn property<'a>(whole: &impl Spanned, key: &'a PropName, value: &'a dyn Describe) -> Node<'a> {
    Node::new("Property", whole)
        .flag(key.is_computed(), "computed")
        .child("key", key)
        .child("value", value)
}

fn shorthand<'a>(name: &'a Ident) -> Node<'a> {
    Node::new("Property", name).detail("shorthand").child("key", name)
}

impl Describe for Expr {
    fn describe(&self, text: &str) -> Option<Node<'_>> {
        let expression = self.unwrap_parens();
        let node = |kind| Node::new(kind, expression);
        Some(match expression {
            Self::Ident(name) => return name.describe(text),
            Self::PrivateName(name) => return name.describe(text),
            Self::Lit(literal) => return literal.describe(text),
            Self::Tpl(template) => return template.describe(text),
            Self::Object(object) => return object.describe(text),
            Self::Member(member) => return member.describe(text),
            Self::SuperProp(member) => return member.describe(text),
            Self::This(_) => node("ThisExpression"),
            Self::Array(array) => elements(node("ArrayExpression"), &array.elems),
            Self::Fn(item) => function("FunctionExpression", item.ident.as_ref(), &item.function),
            Self::Class(item) => class("ClassExpression", item.ident.as_ref(), &item.class),
            Self::Arrow(arrow) => node("ArrowFunctionExpression")
                .flag(arrow.is_async, "async")
                .list("param", &arrow.params)
                .child("body", &arrow.body),
            Self::Unary(unary) => {
                node("UnaryExpression").detail(unary.op.as_str()).child("", &unary.arg)
            }
            Self::Update(update) => node("UpdateExpression")
                .detail(update.op.as_str())
                .detail(if update.prefix { "prefix" } else { "postfix" })
                .child("", &update.arg),
            Self::Bin(binary) => {
                let is_logical = binary.op.may_short_circuit();
                node(if is_logical { "LogicalExpression" } else { "BinaryExpression" })
                    .detail(binary.op.as_str())
                    .child("left", &binary.left)
                    .child("right", &binary.right)
            }
            Self::Assign(assignment) => node("AssignmentExpression")
                .detail(assignment.op.as_str())
                .child("left", &assignment.left)
                .child("right", &assignment.right),
            Self::Cond(conditional) => node("ConditionalExpression")
                .child("test", &conditional.test)
                .child("consequent", &conditional.cons)
                .child("alternate", &conditional.alt),
            Self::Call(call) => match &call.callee {
                Callee::Expr(callee) => node("CallExpression").child("callee", callee),
                Callee::Super(keyword) => node("CallExpression").child("callee", keyword),
                Callee::Import(_) => node("ImportExpression"),
            }
            .list("argument", &call.args),
            Self::New(new) => node("NewExpression")
                .child("callee", &new.callee)
                .list("argument", new.args.as_deref().unwrap_or_default()),
            Self::OptChain(chain) => match &*chain.base {
                OptChainBase::Member(member) => member.describe(text)?,
                OptChainBase::Call(call) => node("CallExpression")
                    .child("callee", &call.callee)
                    .list("argument", &call.args),
            }
            .flag(chain.optional, "optional"),
            Self::TaggedTpl(tagged) => node("TaggedTemplateExpression")
                .child("tag", &tagged.tag)
                .child("quasi", &tagged.tpl),
            Self::Seq(sequence) => node("SequenceExpression").list("", &sequence.exprs),
            Self::Await(operation) => node("AwaitExpression").child("", &operation.arg),
            Self::Yield(operation) => {
                node("YieldExpression").flag(operation.delegate, "*").child("", &operation.arg)
            }
            Self::MetaProp(property) => node("MetaProperty").detail(match property.kind {
                MetaPropKind::NewTarget => "new.target",
                MetaPropKind::ImportMeta => "import.meta",
            }),
            _ => return None,
        })
    }
}

impl Describe for Lit {
    fn describe(&self, text: &str) -> Option<Node<'_>> {
        let literal = |spelling: &str| Some(Node::new("Literal", self).detail(spelling));
        match self {
            Self::Str(string) => string.describe(text),
            Self::Num(number) => number.describe(text),
            Self::BigInt(number) => number.describe(text),
            Self::Bool(boolean) => literal(if boolean.value { "true" } else { "false" }),
            Self::Null(_) => literal("null"),
            Self::Regex(regexp) => literal(&format!("/{}/{}", regexp.exp, regexp.flags)),
            Self::JSXText(_) => None,
        }
    }
}

impl Describe for ComputedPropName {
    fn describe(&self, text: &str) -> Option<Node<'_>> {
        self.expr.describe(text)
    }
}

impl Describe for ExprOrSpread {
    fn describe(&self, text: &str) -> Option<Node<'_>> {
        match self.spread {
            Some(_) => Some(Node::new("SpreadElement", self).child("", &self.expr)),
            None => self.expr.describe(text),
        }
    }
}

impl Describe for Prop {
    fn describe(&self, _: &str) -> Option<Node<'_>> {
        Some(match self {
            Self::Shorthand(name) => shorthand(name),
            Self::KeyValue(pair) => property(self, &pair.key, &pair.value),
            Self::Getter(item) => property(self, &item.key, &item.function).detail("get"),
            Self::Setter(item) => property(self, &item.key, &item.function).detail("set"),
            Self::Method(item) => property(self, &item.key, &item.function).detail("method"),
            Self::Assign(_) => return None,
        })
    }
}

impl Describe for Pat {
    fn describe(&self, text: &str) -> Option<Node<'_>> {
        match self {
            Self::Ident(name) => name.id.describe(text),
            Self::Array(array) => array.describe(text),
            Self::Object(object) => object.describe(text),
            Self::Rest(rest) => rest.describe(text),
            Self::Expr(target) => target.describe(text),
            Self::Assign(default) => Some(
                Node::new("AssignmentPattern", default)
                    .child("left", &default.left)
                    .child("right", &default.right),
            ),
            Self::Invalid(_) => None,
        }
    }
}

impl Describe for ObjectPatProp {
    fn describe(&self, text: &str) -> Option<Node<'_>> {
        match self {
            Self::KeyValue(pair) => Some(property(self, &pair.key, &pair.value)),
            Self::Assign(item) => Some(shorthand(&item.key).child("default", &item.value)),
            Self::Rest(rest) => rest.describe(text),
        }
    }
}

impl Describe for AssignTargetPat {
    fn describe(&self, text: &str) -> Option<Node<'_>> {
        match self {
            Self::Array(array) => array.describe(text),
            Self::Object(object) => object.describe(text),
            Self::Invalid(_) => None,
        }
    }
}

impl Describe for SimpleAssignTarget {
    fn describe(&self, text: &str) -> Option<Node<'_>> {
        match self {
            Self::Ident(name) => name.id.describe(text),
            Self::Member(member) => member.describe(text),
            Self::SuperProp(member) => member.describe(text),
            Self::Paren(ParenExpr { expr, .. }) => expr.describe(text),
            _ => None,
        }
    }
}
