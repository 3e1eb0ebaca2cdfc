//! How variables, functions, classes, imports and exports are shown.

use super::{Describe, Node, delegate, describe};
use crate::bytecode::Protocol;
use crate::compiler::parse::loop_disposal;
use swc_ecma_ast::*;

delegate! {
    ModuleExportName: Ident | Str;
    ArrowFunctionBody: FunctionBody | Expr;
}

describe! {
    UsingDecl => |using| Node::new("VariableDeclaration", using)
        .flag(using.is_await, "await")
        .detail("using")
        .list("", &using.decls);
    VarDeclarator => |declarator| Node::new("VariableDeclarator", declarator)
        .child("id", &declarator.name)
        .child("init", &declarator.init);
    Function => |method| function("FunctionExpression", None, method);
}

pub fn function<'a>(kind: &'static str, name: Option<&Ident>, function: &'a Function) -> Node<'a> {
    Node::new(kind, function)
        .flag(function.is_async, "async")
        .flag(function.is_generator, "*")
        .detail(name.map_or("", |name| &name.sym))
        .list("param", &function.params)
        .child("body", &function.body)
}

pub fn class<'a>(kind: &'static str, name: Option<&Ident>, class: &'a Class) -> Node<'a> {
    Node::new(kind, class)
        .detail(name.map_or("", |name| &name.sym))
        .child("superClass", &class.super_class)
        .list("", &class.body)
}

impl Describe for Decl {
    fn describe(&self, text: &str) -> Option<Node<'_>> {
        match self {
            Self::Var(variables) => variables.describe(text),
            Self::Using(using) => using.describe(text),
            Self::Fn(item) => {
                Some(function("FunctionDeclaration", Some(&item.ident), &item.function))
            }
            Self::Class(item) => Some(class("ClassDeclaration", Some(&item.ident), &item.class)),
            Self::TsInterface(_) | Self::TsTypeAlias(_) | Self::TsEnum(_) | Self::TsModule(_) => {
                None
            }
        }
    }
}

impl Describe for VarDecl {
    fn describe(&self, text: &str) -> Option<Node<'_>> {
        let keyword = match loop_disposal(text, self) {
            Some(Protocol::Sync) => "using",
            Some(Protocol::Async) => "await using",
            None => self.kind.as_str(),
        };
        Some(Node::new("VariableDeclaration", self).detail(keyword).list("", &self.decls))
    }
}

impl Describe for Param {
    fn describe(&self, text: &str) -> Option<Node<'_>> {
        self.pat.describe(text)
    }
}

impl Describe for ParamOrTsParamProp {
    fn describe(&self, text: &str) -> Option<Node<'_>> {
        self.as_param()?.describe(text)
    }
}

impl Describe for ClassMember {
    fn describe(&self, _: &str) -> Option<Node<'_>> {
        let node = |kind, is_static| Node::new(kind, self).flag(is_static, "static");
        let method = |is_static, kind| {
            node("MethodDefinition", is_static)
                .flag(kind == MethodKind::Getter, "get")
                .flag(kind == MethodKind::Setter, "set")
        };
        Some(match self {
            Self::Constructor(constructor) => node("MethodDefinition", false)
                .detail("constructor")
                .list("param", &constructor.params)
                .child("body", constructor.body.as_ref()?),
            Self::Method(item) if item.function.body.is_some() => method(item.is_static, item.kind)
                .child("key", &item.key)
                .child("value", &item.function),
            Self::PrivateMethod(item) if item.function.body.is_some() => {
                method(item.is_static, item.kind)
                    .child("key", &item.key)
                    .child("value", &item.function)
            }
            Self::ClassProp(field) => node("PropertyDefinition", field.is_static)
                .child("key", &field.key)
                .child("value", &field.value),
            Self::PrivateProp(field) => node("PropertyDefinition", field.is_static)
                .child("key", &field.key)
                .child("value", &field.value),
            Self::StaticBlock(block) => node("StaticBlock", false).list("", &block.body.stmts),
            _ => return None,
        })
    }
}

impl Describe for ModuleDecl {
    fn describe(&self, _: &str) -> Option<Node<'_>> {
        let node = |kind| Node::new(kind, self);
        Some(match self {
            Self::Import(import) => node("ImportDeclaration")
                .list("", &import.specifiers)
                .child("source", &import.src)
                .child("attributes", &import.with),
            Self::ExportNamed(export) => node("ExportNamedDeclaration")
                .list("", &export.specifiers)
                .child("source", &export.src)
                .child("attributes", &export.with),
            Self::ExportAll(export) => node("ExportAllDeclaration")
                .child("source", &export.src)
                .child("attributes", &export.with),
            Self::ExportDecl(export) => node("ExportNamedDeclaration").child("", &export.decl),
            Self::ExportDefaultDecl(export) => {
                export.decl.describe("")?;
                node("ExportDefaultDeclaration").child("", &export.decl)
            }
            Self::ExportDefaultExpr(export) => {
                node("ExportDefaultDeclaration").child("", &export.expr)
            }
            _ => return None,
        })
    }
}

impl Describe for DefaultDecl {
    fn describe(&self, _: &str) -> Option<Node<'_>> {
        match self {
            Self::Class(item) => Some(class("ClassDeclaration", item.ident.as_ref(), &item.class)),
            Self::Fn(item) if item.function.body.is_some() => {
                Some(function("FunctionDeclaration", item.ident.as_ref(), &item.function))
            }
            Self::Fn(_) | Self::TsInterfaceDecl(_) => None,
        }
    }
}

impl Describe for ImportSpecifier {
    fn describe(&self, _: &str) -> Option<Node<'_>> {
        let node = |kind| Node::new(kind, self).detail(&self.local().sym);
        Some(match self {
            Self::Named(named) => node("ImportSpecifier").child("imported", &named.imported),
            Self::Default(_) => node("ImportDefaultSpecifier"),
            Self::Namespace(_) => node("ImportNamespaceSpecifier"),
        })
    }
}

impl Describe for ExportSpecifier {
    fn describe(&self, _: &str) -> Option<Node<'_>> {
        Some(match self {
            Self::Named(named) => Node::new("ExportSpecifier", self)
                .child("local", &named.orig)
                .child("exported", &named.exported),
            Self::Namespace(namespace) => {
                Node::new("ExportNamespaceSpecifier", self).child("exported", &namespace.name)
            }
            Self::Default(_) => return None,
        })
    }
}
