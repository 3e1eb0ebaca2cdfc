//! Futures as promises, and promises as futures.

use crate::strict_context;
use joke::*;
use std::rc::Rc;
use std::sync::{Arc, mpsc};
use std::task::{Poll, Wake, Waker};
use std::time::Duration;

/// An executor that never parks, so that only its waker can rouse it.
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    struct Signal(mpsc::Sender<()>);

    impl Wake for Signal {
        fn wake(self: Arc<Self>) {
            let _ = self.0.send(());
        }
    }

    let (sender, woken) = mpsc::channel();
    let (waker, mut future) = (Waker::from(Arc::new(Signal(sender))), std::pin::pin!(future));
    loop {
        match future.as_mut().poll(&mut std::task::Context::from_waker(&waker)) {
            Poll::Ready(output) => return output,
            Poll::Pending => woken.recv().unwrap(),
        }
    }
}

/// Is pending until another thread has woken it.
async fn round_trip() {
    let mut has_left = false;
    let poll = |task: &mut std::task::Context<'_>| {
        if std::mem::replace(&mut has_left, true) {
            return Poll::Ready(());
        }
        let waker = task.waker().clone();
        std::thread::spawn(|| waker.wake());
        Poll::Pending
    };
    std::future::poll_fn(poll).await;
}

pub type Wait = fn(&Promise, &mut Context) -> Result<Value>;

pub const WAYS_TO_WAIT: [Wait; 2] =
    [|promise, cx| promise.wait(cx), |promise, cx| block_on(promise.wait_async(cx))];

#[test]
fn futures_settle_promises() -> Result<()> {
    for wait in WAYS_TO_WAIT {
        let cx = &mut strict_context();
        cx.define_async_function("parse", |text: String| async move {
            round_trip().await;
            text.parse::<i32>()
        })?;
        let source = "(async () => [await parse('1'), ...await Promise.all([
            parse('2'), parse('x').catch(error => error.message)])].join())()";
        let promise: Promise = cx.eval(source)?;
        assert_eq!(promise.result::<String>(cx)?, None);
        assert_eq!(wait(&promise, cx)?.to::<String>(cx)?, "1,2,invalid digit found in string");
    }
    Ok(())
}

#[test]
fn waiting_ends_with_the_right_error() -> Result<()> {
    for wait in WAYS_TO_WAIT {
        let cx = &mut Context::new();
        let handle = cx.interrupt_handle();
        cx.define_async_function("ready", || async {})?;
        cx.define_async_function("never", std::future::pending::<()>)?;
        cx.define_async_function("explode", || async {
            None::<()>.iter().next().copied().expect("boom")
        })?;
        cx.define_async_function("interrupt", move || {
            let handle = handle.clone();
            async move { drop(std::thread::spawn(move || handle.interrupt())) }
        })?;
        for (source, kind) in [
            ("Promise.reject(new Error)", ErrorKind::Exception),
            ("new Promise(() => {})", ErrorKind::Stalled),
            ("explode()", ErrorKind::Panic),
            ("interrupt(); never()", ErrorKind::Interrupted),
            ("never()", ErrorKind::OutOfTime),
            ("(async () => { for (;;) await ready() })()", ErrorKind::OutOfTime),
        ] {
            let promise: Promise = cx.eval(source)?;
            cx.set_time_limit((kind == ErrorKind::OutOfTime).then_some(Duration::from_millis(20)))?;
            assert_eq!(wait(&promise, cx).unwrap_err().kind(), kind, "{source}");
            cx.set_time_limit(None)?;
            let promise: Promise = cx.eval("ready().then(() => 1)")?;
            assert_eq!(wait(&promise, cx)?.to::<i32>(cx)?, 1);
        }
    }
    Ok(())
}

#[test]
fn a_stop_drops_the_pending_futures() -> Result<()> {
    let (mut cx, token) = (Context::builder().fuel_limit(1_000).build(), Rc::new(()));
    let held = token.clone();
    Promise::from_future(&mut cx, async move { drop(held) })?;
    cx.eval::<()>("for (;;);").unwrap_err();
    assert_eq!(Rc::strong_count(&token), 1);
    Ok(())
}

#[test]
fn any_value_can_be_waited_for() -> Result<()> {
    let cx = &mut strict_context();
    for source in ["5", "({ then: resolve => resolve(5) })"] {
        assert_eq!(cx.eval::<Promise>(source)?.wait::<i32>(cx)?, 5);
    }
    Ok(())
}

#[test]
fn a_callback_cannot_wait() -> Result<()> {
    let cx = &mut Context::new();
    cx.define_function("wait", |cx: &mut Context, promise: Promise| promise.wait::<()>(cx))?;
    assert!(crate::caught(cx, "wait(1)").contains("cannot wait"));
    Ok(())
}

#[test]
fn unhandled_rejections_are_kept_on_request() -> Result<()> {
    let mut cx = Context::builder().track_rejections(true).build();
    cx.eval::<()>("Promise.reject('lost'); Promise.reject('found').catch(() => {})")?;
    let reasons = cx.take_unhandled_rejections()?;
    assert_eq!(reasons.iter().map(Error::message).collect::<Vec<_>>(), ["lost"]);
    Ok(())
}
