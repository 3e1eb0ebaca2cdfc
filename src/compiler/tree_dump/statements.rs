//! How statements are shown.

use super::{Describe, Node, delegate, describe};
use swc_ecma_ast::*;

delegate! {
    ModuleItem: ModuleDecl | Stmt;
    VarDeclOrExpr: VarDecl | Expr;
    ForHead: VarDecl | UsingDecl | Pat;
}

describe! {
    Program => |program| match program {
        Program::Script(script) => Node::new("Program", script).detail("script").list("", &script.body),
        Program::Module(module) => Node::new("Program", module).detail("module").list("", &module.body),
    };
    BlockStmt => |block| Node::new("BlockStatement", block).list("", &block.stmts);
    FunctionBody => |body| Node::new("BlockStatement", body).list("", &body.stmts);
    SwitchCase => |case| Node::new("SwitchCase", case)
        .flag(case.test.is_none(), "default")
        .child("test", &case.test)
        .list("", &case.cons);
    CatchClause => |clause| Node::new("CatchClause", clause)
        .child("param", &clause.param)
        .child("body", &clause.body);
}

impl Describe for Stmt {
    fn describe(&self, text: &str) -> Option<Node<'_>> {
        let node = |kind| Node::new(kind, self);
        Some(match self {
            Self::Block(block) => return block.describe(text),
            Self::Decl(declaration) => return declaration.describe(text),
            Self::Empty(_) => node("EmptyStatement"),
            Self::Debugger(_) => node("DebuggerStatement"),
            Self::Expr(statement) => node("ExpressionStatement").child("", &statement.expr),
            Self::Return(statement) => node("ReturnStatement").child("", &statement.arg),
            Self::Throw(statement) => node("ThrowStatement").child("", &statement.arg),
            Self::Break(jump) => node("BreakStatement").child("label", &jump.label),
            Self::Continue(jump) => node("ContinueStatement").child("label", &jump.label),
            Self::Labeled(labelled) => {
                node("LabeledStatement").detail(&labelled.label.sym).child("", &labelled.body)
            }
            Self::With(with) => {
                node("WithStatement").child("object", &with.obj).child("body", &with.body)
            }
            Self::If(statement) => node("IfStatement")
                .child("test", &statement.test)
                .child("consequent", &statement.cons)
                .child("alternate", &statement.alt),
            Self::Switch(switch) => node("SwitchStatement")
                .child("discriminant", &switch.discriminant)
                .list("", &switch.cases),
            Self::Try(statement) => node("TryStatement")
                .child("block", &statement.block)
                .child("handler", &statement.handler)
                .child("finalizer", &statement.finalizer),
            Self::While(head) => {
                node("WhileStatement").child("test", &head.test).child("body", &head.body)
            }
            Self::DoWhile(head) => {
                node("DoWhileStatement").child("body", &head.body).child("test", &head.test)
            }
            Self::For(head) => node("ForStatement")
                .child("init", &head.init)
                .child("test", &head.test)
                .child("update", &head.update)
                .child("body", &head.body),
            Self::ForIn(head) => node("ForInStatement")
                .child("left", &head.left)
                .child("right", &head.right)
                .child("body", &head.body),
            Self::ForOf(head) => node("ForOfStatement")
                .flag(head.is_await, "await")
                .child("left", &head.left)
                .child("right", &head.right)
                .child("body", &head.body),
        })
    }
}
