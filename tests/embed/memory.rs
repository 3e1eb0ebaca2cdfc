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
