//! The event loop as a future, and futures that call back.

use crate::futures::{WAYS_TO_WAIT, block_on};
use joke::*;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Wake, Waker};
use std::time::Duration;

fn with_timers() -> Builder {
    Context::builder().timers(true).collect_at_every_safepoint(true)
}

#[test]
fn the_loop_drives_what_nobody_waits_for() -> Result<()> {
    let loader = MemoryLoader::new().with("late.js", "await new Promise(go => setTimeout(go, 2))");
    let cx = &mut with_timers().module_loader(loader).build();
    cx.define_async_function("one", async || 1)?;
    cx.eval::<()>("var log = []; import('late.js').then(one).then(it => log.push(it))")?;
    block_on(cx.run_event_loop_async())?;
    assert_eq!(cx.global::<Vec<u8>>("log")?, [1]);
    let source = "export const n: number = await new Promise(go => setTimeout(go, 2, 5))";
    assert_eq!(block_on(cx.eval_module_async::<Object>("a.ts", source))?.get::<u8>(cx, "n")?, 5);
    block_on(cx.import_async("late.js"))
}

#[test]
fn a_call_between_turns_wakes_the_loop() -> Result<()> {
    #[derive(Default)]
    struct Flag(AtomicBool);

    impl Wake for Flag {
        fn wake(self: Arc<Self>) {
            self.0.store(true, Ordering::Relaxed);
        }
    }

    let (cx, flag) = (&mut with_timers().build(), Arc::new(Flag::default()));
    let waker = Waker::from(flag.clone());
    let task = &mut std::task::Context::from_waker(&waker);
    cx.eval::<()>("var timer = setTimeout(() => {}, 1e6)")?;
    assert!(cx.poll_event_loop(task).is_pending() && !flag.0.load(Ordering::Relaxed));
    cx.eval::<()>("clearTimeout(timer)")?;
    assert!(flag.0.load(Ordering::Relaxed) && cx.poll_event_loop(task).is_ready());
    Ok(())
}

#[test]
fn futures_call_back_and_methods_wait() -> Result<()> {
    struct Total(u32);

    async fn add(this: Instance<Total>, cx: AsyncContext, source: Function) -> Result<u32> {
        let amount: u32 = cx.call(&source, ()).await?;
        this.borrow_mut()?.0 += amount;
        Ok(this.borrow()?.0)
    }

    for wait in WAYS_TO_WAIT {
        let cx = &mut with_timers().build();
        cx.define_class(
            Class::<Total>::new("Total").constructor(|| Total(0)).async_method("add", add),
        )?;
        let promise: Promise = cx.eval(
            "const total = new Total, slow = () => new Promise(go => setTimeout(go, 3, 10));
            Promise.all([total.add(slow), total.add(() => 1), total.add(async () => { throw 7 }).catch(it => it)])",
        )?;
        assert_eq!(wait(&promise, cx)?.to::<Vec<u32>>(cx)?, [11, 1, 7]);
    }
    Ok(())
}

#[test]
fn an_async_context_works_only_in_its_own_futures() -> Result<()> {
    let (own, other) = (Context::new(), &mut Context::new());
    let way_back = own.async_context();
    let is_refused = move || way_back.with(|_| Ok(())).unwrap_err().kind() == ErrorKind::Misuse;
    assert!(is_refused());
    assert!(Promise::from_future(other, async move { is_refused() })?.wait::<bool>(other)?);
    Ok(())
}

#[test]
fn one_promises_rejection_does_not_fail_anothers_wait() -> Result<()> {
    for (wait, is_tracking) in WAYS_TO_WAIT.into_iter().flat_map(|it| [(it, false), (it, true)]) {
        let cx = &mut with_timers().track_rejections(is_tracking).build();
        let first: Promise = cx.eval("new Promise(go => setTimeout(go, 4, 1))")?;
        let second: Promise =
            cx.eval("new Promise((_, fail) => setTimeout(fail, 1, Error('b')))")?;
        cx.eval::<()>("Promise.reject(Error('stray'))")?;
        assert_eq!(wait(&first, cx)?.to::<u8>(cx)?, 1);
        assert_eq!(wait(&second, cx).unwrap_err().message(), "b");
        let strays = match cx.run_event_loop() {
            Ok(_) if is_tracking => cx.take_unhandled_rejections()?,
            outcome => outcome.err().filter(|_| !is_tracking).into_iter().collect(),
        };
        assert_eq!(strays.iter().map(Error::message).collect::<Vec<_>>(), ["stray"]);
    }
    Ok(())
}

#[test]
fn running_time_leaves_out_waiting() -> Result<()> {
    let whole_loop: crate::futures::Wait = |_, cx| cx.run_event_loop().map(|_| Value::NULL);
    let check = move |wait: crate::futures::Wait| -> Result<()> {
        let cx = &mut Context::builder().timers(true).build();
        let long: Promise = cx.eval("new Promise(go => setTimeout(go, 1200))")?;
        cx.set_running_time_limit(Some(Duration::from_secs(1)))?;
        wait(&long, cx)?;
        let busy: Promise =
            cx.eval("new Promise(() => setInterval(() => { for (let i = 0; i < 2e4; i++); }))")?;
        cx.set_running_time_limit(Some(Duration::from_millis(20)))?;
        assert_eq!(wait(&busy, cx).unwrap_err().kind(), ErrorKind::OutOfTime);
        Ok(())
    };
    let ways = WAYS_TO_WAIT.into_iter().chain([whole_loop]);
    let threads: Vec<_> = ways.map(|wait| std::thread::spawn(move || check(wait))).collect();
    threads.into_iter().try_for_each(|thread| thread.join().unwrap())
}

#[test]
fn a_resolver_settles_its_promise() -> Result<()> {
    let cx = &mut crate::strict_context();
    let (promise, resolver) = Promise::with_resolver(cx)?;
    assert_eq!(promise.result::<()>(cx)?, None);
    resolver.reject(cx, Error::range_error("late"))?;
    assert_eq!(promise.wait::<()>(cx).unwrap_err().to_string(), "RangeError: late");
    Ok(())
}
