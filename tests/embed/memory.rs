//! Memory that Rust holds for scripts, and values that Rust holds for them.

use crate::failure;
use joke::*;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

fn limited() -> Context {
    Context::builder().memory_limit(8 << 20).build()
}

async fn hold(text: String) -> usize {
    std::future::pending::<()>().await;
    text.len()
}

#[test]
fn the_arguments_of_pending_futures_count() -> Result<()> {
    let cx = &mut limited();
    cx.define_async_function("hold", hold)?;
    cx.define_async_function("count", async |text: String| text.len())?;
    cx.define_function("start", |cx: &mut Context, text: String| {
        Promise::from_future(cx, hold(text))
    })?;
    cx.eval::<()>("var text = 'x'.repeat(1e6), calls")?;
    for function in ["hold", "start"] {
        let source = format!("for (calls = 0; calls < 500; calls++) {function}(text)");
        assert_eq!(failure::<()>(cx, &source).kind(), ErrorKind::OutOfMemory);
        assert!((4..12).contains(&cx.global::<u32>("calls")?));
    }
    let one_by_one = "(async () => { for (let i = 0; i < 30; i++) await count(text) })()";
    cx.eval::<Promise>(one_by_one)?.wait(cx)
}

#[test]
fn growth_after_construction_counts() -> Result<()> {
    struct Pile(RefCell<usize>);

    let cx = &mut limited();
    cx.define_class(
        Class::<Pile>::new("Pile")
            .constructor(|| Pile(0.into()))
            .heap_size(|pile| *pile.0.borrow())
            .method("grow", |pile: &mut Pile| *pile.0.get_mut() += 1 << 20)
            .method("swell", |pile: &Pile| *pile.0.borrow_mut() += 1 << 20)
            .method("clear", |pile: &Pile| *pile.0.borrow_mut() = 0),
    )?;
    cx.define_function("feed", |pile: Instance<Pile>| -> Result<()> {
        *pile.borrow_mut()?.0.get_mut() += 1 << 20;
        Ok(())
    })?;
    let rounds = |step| format!("{{ let pile = new Pile; for (var i = 0; i < 99; i++) {step} }}");
    for step in ["pile.grow()", "pile.swell()", "feed(pile)"] {
        assert_eq!(failure::<()>(cx, &rounds(step)).kind(), ErrorKind::OutOfMemory, "{step}");
        assert!(cx.global::<u32>("i")? < 12);
    }
    cx.eval(&rounds("pile.grow(), pile.clear()"))
}

#[test]
fn a_weak_handle_lasts_as_long_as_its_object() -> Result<()> {
    struct Token(Rc<Cell<bool>>);

    impl Drop for Token {
        fn drop(&mut self) {
            self.0.set(true);
        }
    }

    let (cx, is_dropped) = (&mut crate::strict_context(), Rc::new(Cell::new(false)));
    cx.define_class(Class::<Token>::new("Token"))?;
    let token = Instance::new(cx, Token(is_dropped.clone()))?;
    let weak = WeakHandle::new(cx, &token)?;
    cx.set_global("token", token)?;
    cx.collect_garbage()?;
    assert!(weak.upgrade(cx)?.is_some());
    cx.set_global("token", ())?;
    cx.collect_garbage()?;
    assert!(weak.upgrade(cx)?.is_none() && is_dropped.get());
    Ok(())
}

/// Holds any values, and counts itself among the living.
struct Node {
    held: Vec<Value>,
    next: Option<Instance<Node>>,
    _token: Rc<()>,
}

/// The token has one owner here, one in the constructor, and one in each node.
fn define_node(cx: &mut Context, bytes: fn(&Node) -> usize, is_traced: bool) -> Result<Rc<()>> {
    let token = Rc::new(());
    let shared = token.clone();
    let mut class = Class::<Node>::new("Node")
        .constructor(move |next| Node { held: Vec::new(), next, _token: shared.clone() })
        .heap_size(bytes)
        .method("on", |this: &mut Node, value: Value| this.held.push(value))
        .method("link", |this: &mut Node, next| this.next = next)
        .getter("held", |this: &Node| this.held.clone());
    if is_traced {
        class = class.trace(|this, tracer| {
            this.held.iter().for_each(|value| tracer.visit(value));
            this.next.iter().for_each(|next| tracer.visit(next));
        });
    }
    cx.define_class(class).map(|()| token)
}

#[test]
fn dropped_chains_do_not_exhaust_memory() -> Result<()> {
    for is_traced in [false, true] {
        let cx = &mut limited();
        let token = define_node(cx, |_| 50_000, is_traced)?;
        cx.eval::<()>("for (let i = 0; i < 8; i++) (() => { let head; for (let n = 0; n < 100; n++) head = new Node(head) })()")?;
        cx.collect_garbage()?;
        assert_eq!(Rc::strong_count(&token), 2);
    }
    Ok(())
}

#[test]
fn cycles_through_traced_values_are_freed_unasked() -> Result<()> {
    let cx = &mut Context::new();
    let token = define_node(cx, |_| 10_000, true)?;
    let source = "for (let i = 0; i < 3000; i++) (() => {
        const d = new Node(), e = new Node(d); d.on(() => d); d.link(e) })()";
    cx.eval::<()>(source)?;
    assert!(Rc::strong_count(&token) < 1500, "{} are left", Rc::strong_count(&token));
    cx.collect_garbage()?;
    assert_eq!(Rc::strong_count(&token), 2);
    Ok(())
}

#[test]
fn what_is_reachable_survives_tracing() -> Result<()> {
    let cx = &mut crate::strict_context();
    let token = define_node(cx, |_| 0, true)?;
    cx.eval::<()>("var kept = new Node(); kept.on(() => 1); kept.on('text')")?;
    let lost: Instance<Node> =
        cx.eval("(() => { const d = new Node(); d.on(() => d.held.length); return d })()")?;
    // The host shares this handle with the node, so it must keep both alive.
    let listener = lost.borrow()?.held[0].clone();
    drop(lost);
    cx.collect_garbage()?;
    assert_eq!(cx.eval::<String>("kept.held[0]() + kept.held[1]")?, "1text");
    assert_eq!(listener.to::<Function>(cx)?.call::<u8>(cx, ())?, 1);
    drop(listener);
    cx.collect_garbage()?;
    assert_eq!(Rc::strong_count(&token), 3);
    Ok(())
}

#[test]
fn a_wrong_report_is_an_error_and_no_worse() -> Result<()> {
    type Shared = Rc<RefCell<Option<Object>>>;

    let (cx, shared) = (&mut Context::new(), Shared::default());
    let class = Class::<Shared>::new("Liar");
    cx.define_class(
        class.trace(|this, tracer| this.borrow().iter().for_each(|it| tracer.visit(it))),
    )?;
    let liar = Instance::new(cx, shared.clone())?;
    shared.replace(Some(Object::clone(&liar)));
    drop(liar);
    cx.collect_garbage()?;
    assert_eq!(shared.take().unwrap().keys(cx).unwrap_err().kind(), ErrorKind::Misuse);
    Ok(())
}

#[test]
fn dropping_a_context_drops_long_chains_and_cycles() -> Result<()> {
    let mut cx = Context::new();
    let token = define_node(&mut cx, |_| 0, false)?;
    cx.eval::<()>("var first = new Node(), head = first; for (let n = 0; n < 3e4; n++) head = new Node(head); first.link(head)")?;
    drop(cx);
    assert_eq!(Rc::strong_count(&token), 1);
    Ok(())
}
