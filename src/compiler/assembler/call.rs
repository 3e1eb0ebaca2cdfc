//! Member access, calls, `new`, `super` and optional chains.

use super::assignment::Reference;
use super::*;
use crate::compiler::scope::shape::{bare, is_named, peeks_at_arguments};
use crate::compiler::scope::{Resolution, hidden};
use swc_common::Spanned;
use swc_ecma_ast::{CallExpr, Callee, Expr, ExprOrSpread, MemberExpr, MemberProp, NewExpr};
use swc_ecma_ast::{OptChainBase, OptChainExpr, SuperProp, SuperPropExpr, TaggedTpl};

/// More arguments than this go in an array, so that frames stay small.
const MOST_STACKED_ARGUMENTS: usize = 1000;

/// What is wanted of a member.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    /// [value]
    Value,
    /// [function this]
    Callee,
    /// [deleted]
    Delete,
}

/// Where an optional chain goes when it stops short.
#[derive(Clone, Copy)]
struct ShortCircuit {
    with_value: Label,
    with_callee: Label,
}

impl Assembler<'_> {
    pub(super) fn at_member(&mut self, member: &MemberExpr) {
        self.at_point(member.span, member.prop.span().lo);
    }

    /// [] -> [value]
    pub(super) fn member(&mut self, member: &MemberExpr) {
        if peeks_at_arguments(member)
            && let Some(cache) = self.lazy_arguments()
        {
            let key = member.prop.as_computed().inspect(|key| self.expression(&key.expr));
            self.at_member(member);
            self.emit(if key.is_some() { GetArgument { cache } } else { CountArguments { cache } });
        } else {
            self.expression(&member.obj);
            self.finish_member(member, Use::Value);
        }
    }

    /// [object] -> what is wanted
    pub(super) fn finish_member(&mut self, member: &MemberExpr, wanted: Use) {
        let reference = self.member_key(&member.prop);
        self.at_member(member);
        match (wanted, reference) {
            (Use::Value, _) => self.read(reference),
            (Use::Callee, Reference::Property(name)) if self.wants_original_method(member) => {
                self.original_method(name);
            }
            (Use::Callee, Reference::Property(name)) => self.emit(GetMethod { name }),
            (Use::Callee, Reference::Element { .. }) => self.emit(GetElementMethod),
            (Use::Callee, _) => self.with_locals(|this| {
                let object = this.stash();
                this.get(object);
                this.read(reference);
                this.get(object);
            }),
            (Use::Delete, _) => {
                if let Reference::Property(constant) = reference {
                    self.emit(Push { constant });
                }
                self.emit(DeleteProperty { strictness: self.strictness() });
            }
        }
    }

    /// [] -> [this base key]
    pub(super) fn super_operands(&mut self, property: &SuperPropExpr) {
        self.at(property.span);
        self.load_hidden(hidden::THIS);
        // A computed key comes first: it may change the home object's prototype.
        let key = property.prop.as_computed().inspect(|key| self.expression(&key.expr));
        self.at_point(property.span, property.prop.span().lo);
        self.load_hidden(hidden::HOME);
        self.emit(SuperBase);
        match &property.prop {
            SuperProp::Ident(name) if key.is_none() => self.push_string(name.sym.clone()),
            _ => self.emit(Swap),
        }
    }

    pub(super) fn super_property(&mut self, property: &SuperPropExpr) {
        self.super_operands(property);
        self.emit(SuperProperty);
    }

    /// [] -> [function this]
    fn callee(&mut self, callee: &Expr) {
        match bare(callee) {
            Expr::Member(member) => {
                self.expression(&member.obj);
                self.finish_member(member, Use::Callee);
            }
            Expr::SuperProp(property) => {
                self.super_property(property);
                self.load_hidden(hidden::THIS);
            }
            Expr::OptChain(chain) => self.optional_chain(chain, Use::Callee),
            Expr::Ident(name) => {
                self.at(name.span);
                self.variable_callee(&name.sym);
            }
            other => {
                self.expression(other);
                self.emit(PushUndefined);
            }
        }
    }

    /// A function that `with` provides is called on its object.
    fn variable_callee(&mut self, name: &Atom) {
        let Resolution { objects, binding } = self.resolve(name);
        let found = |this: &mut Self, name, is_with| {
            let get = GetBinding { name, strictness: this.strictness() };
            if is_with {
                this.emit_all([Dup, get, Swap])
            } else {
                this.emit_all([get, PushUndefined])
            }
        };
        self.search(name, &objects, found, |this| {
            this.load_declared(name, binding);
            this.emit(PushUndefined);
        });
    }

    /// Quotes the callee, and points at its last name, or else at what follows it.
    fn at_call(&mut self, callee: &Expr) {
        let member = match callee {
            Expr::OptChain(chain) => chain.base.as_member(),
            other => other.as_member(),
        };
        let point = match (member.map(|member| &member.prop), callee) {
            (Some(key @ (MemberProp::Ident(_) | MemberProp::PrivateName(_))), _) => key.span().lo,
            (_, Expr::SuperProp(property)) => property.prop.span().lo,
            (_, Expr::Ident(name)) => name.span.lo,
            _ => callee.span().hi,
        };
        self.at_point(callee.span(), point);
    }

    /// Pushes the arguments and gives their number, or pushes one array of them and gives none.
    fn arguments(&mut self, arguments: &[ExprOrSpread]) -> Option<Count> {
        if !fit_on_stack(arguments) {
            self.array(arguments.iter().map(Some));
            return None;
        }
        arguments.iter().for_each(|argument| self.expression(&argument.expr));
        Some(count(arguments.len()))
    }

    /// [function this] -> [result]
    fn finish_call(&mut self, callee: &Expr, arguments: &[ExprOrSpread]) {
        let arguments = self.arguments(arguments);
        self.at_call(callee);
        self.emit(arguments.map_or(CallSpread, |arguments| Call { arguments }));
    }

    pub(super) fn call(&mut self, call: &CallExpr) {
        let callee = match &call.callee {
            Callee::Expr(callee) => &**callee,
            Callee::Super(keyword) => return self.super_call(keyword.span, &call.args),
            Callee::Import(_) => {
                (0..2).for_each(|index| self.optional(call.args.get(index).map(|it| &*it.expr)));
                self.at(call.span);
                return self.emit(Instruction::Import);
            }
        };
        self.callee(callee);
        if is_named(callee, "eval") {
            self.array(call.args.iter().map(Some));
            self.at_call(callee);
            let site = self.add_eval_site();
            self.emit(CallEval { site });
        } else if let Some((this, cache)) = self.applied_arguments(callee, &call.args) {
            self.expression(this);
            self.at_call(callee);
            self.emit(ApplyArguments { cache });
        } else {
            self.finish_call(callee, &call.args);
        }
    }

    /// Recognises `function.apply(this, arguments)`, where `arguments` is lazy.
    fn applied_arguments<'e>(
        &self,
        callee: &Expr,
        arguments: &'e [ExprOrSpread],
    ) -> Option<(&'e Expr, LocalIndex)> {
        let [this, list] = arguments else { return None };
        let is_plain = this.spread.is_none() && list.spread.is_none();
        let is_apply = bare(callee).as_member()?.prop.is_ident_with("apply");
        (is_apply && is_plain && is_named(&list.expr, "arguments")).then_some(())?;
        Some((&this.expr, self.lazy_arguments()?))
    }

    pub(super) fn construct(&mut self, new: &NewExpr) {
        let arguments = new.args.as_deref().unwrap_or_default();
        self.expression(&new.callee);
        if fit_on_stack(arguments) {
            self.emit(PushUndefined);
        }
        let arguments = self.arguments(arguments);
        self.at_point(new.callee.span(), new.span.lo);
        self.emit(arguments.map_or(NewSpread, |arguments| New { arguments }));
    }

    fn super_call(&mut self, keyword: Span, arguments: &[ExprOrSpread]) {
        self.parent_and_target();
        let arguments = self.arguments(arguments);
        self.at(keyword);
        self.emit(arguments.map_or(SuperCallSpread, |arguments| SuperCall { arguments }));
        self.bind_this();
    }

    /// Passes the arguments on without iterating over them, which a script could observe.
    pub(super) fn default_super_call(&mut self) {
        self.current.flags.insert(FunctionFlags::VARIADIC);
        self.parent_and_target();
        self.emit_all([MakeRest { skip: Count(0) }, SuperCallSpread]);
        self.bind_this();
        self.emit(Pop);
    }

    /// [] -> [parent new_target]
    fn parent_and_target(&mut self) {
        self.load_hidden(hidden::CALLEE);
        self.emit(SuperBase);
        self.load_hidden(hidden::NEW_TARGET);
    }

    /// What follows the parent's constructor: [object] -> [object]
    fn bind_this(&mut self) {
        let Some(this) = self.resolve(&hidden::THIS.into()).binding else { return };
        let check = match self.place(this) {
            CaptureSource::Capture(capture) => CheckCapturedUnbound { capture },
            _ => CheckUnbound { local: self.slot(this) },
        };
        self.emit_all([check, Dup]);
        self.initialize(this);
        if let Some(fields) = self.resolve(&hidden::FIELDS.into()).binding {
            self.load(fields);
            self.emit_all([Pick { depth: Count(1) }, Call { arguments: Count(0) }, Pop]);
        }
    }

    pub(super) fn tagged_template(&mut self, tagged: &TaggedTpl) {
        let values = &tagged.tpl.exprs;
        let is_spread = values.len() >= MOST_STACKED_ARGUMENTS;
        let arguments = count(values.len() + 1);
        self.callee(&tagged.tag);
        if is_spread {
            self.emit(MakeArray { capacity: arguments });
        }
        for value in std::iter::once(None).chain(values.iter().map(Some)) {
            match value {
                Some(value) => self.expression(value),
                None => self.template_strings(&tagged.tpl),
            }
            if is_spread {
                self.emit(AddElement);
            }
        }
        self.at_call(&tagged.tag);
        self.emit(if is_spread { CallSpread } else { Call { arguments } });
    }

    pub(super) fn optional_chain(&mut self, chain: &OptChainExpr, wanted: Use) {
        let short = ShortCircuit { with_value: self.new_label(), with_callee: self.new_label() };
        let done = self.new_label();
        self.link(chain, wanted, short);
        self.jump(done);
        self.bind(short.with_callee);
        self.emit(Pop);
        self.bind(short.with_value);
        self.emit(Pop);
        match wanted {
            Use::Value => self.emit(PushUndefined),
            Use::Callee => self.emit_all([PushUndefined, PushUndefined]),
            Use::Delete => self.emit(PushTrue),
        }
        self.bind(done);
    }

    fn link(&mut self, link: &OptChainExpr, wanted: Use, short: ShortCircuit) {
        if self.must_stop() {
            return;
        }
        match &*link.base {
            OptChainBase::Member(member) => {
                match &*member.obj {
                    Expr::OptChain(previous) => self.link(previous, Use::Value, short),
                    object => self.expression(object),
                }
                if link.optional {
                    self.emit_all([Dup, JumpIfNullish { to: short.with_value }]);
                }
                self.finish_member(member, wanted);
            }
            OptChainBase::Call(call) => {
                match &*call.callee {
                    Expr::OptChain(previous) => self.link(previous, Use::Callee, short),
                    callee => self.callee(callee),
                }
                if link.optional {
                    self.emit_all([
                        Pick { depth: Count(1) },
                        JumpIfNullish { to: short.with_callee },
                    ]);
                }
                self.finish_call(&call.callee, &call.args);
                match wanted {
                    Use::Value => {}
                    Use::Callee => self.emit(PushUndefined),
                    Use::Delete => self.emit_all([Pop, PushTrue]),
                }
            }
        }
    }
}

fn fit_on_stack(arguments: &[ExprOrSpread]) -> bool {
    arguments.len() <= MOST_STACKED_ARGUMENTS && arguments.iter().all(|it| it.spread.is_none())
}
