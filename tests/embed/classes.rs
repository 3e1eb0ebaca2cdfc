//! Rust types as classes.

use crate::{caught, strict_context};
use joke::*;
use std::rc::Rc;

#[derive(Debug)]
struct Account(i64);

fn bank() -> Result<Context> {
    let open = |balance: i64| if balance < 0 { Err("no debts") } else { Ok(Account(balance)) };
    let class = Class::<Account>::new("Account")
        .constructor(open)
        .getter("balance", |this: &Account| this.0)
        .setter("balance", |this: &mut Account, balance: i64| this.0 = balance)
        .method("absorb", |this: &mut Account, other: Instance<Account>| -> Result<()> {
            this.0 += std::mem::take(&mut other.borrow_mut()?.0);
            Ok(())
        })
        .method("audit", |this: &Account, cx: &mut Context, auditor: Function| {
            auditor.call::<Value>(cx, (this.0,))
        })
        .static_method("empty", |cx: &mut Context| Instance::new(cx, Account(0)));
    let mut cx = strict_context();
    cx.define_class(class)?;
    Ok(cx)
}

#[test]
fn members_work() -> Result<()> {
    let cx = &mut bank()?;
    let source = "const a = Account.empty(); a.balance += 2; a.absorb(new Account(40)); a";
    let account: Instance<Account> = cx.eval(source)?;
    assert_eq!(account.borrow()?.0, 42);
    account.borrow_mut()?.0 = 7;
    assert_eq!(cx.eval::<String>("`${a.audit(it => it * 2)} ${a}`")?, "14 [object Account]");
    assert!(
        cx.eval::<bool>("a.constructor === Account && !Object.keys(Account.prototype).length")?
    );
    Ok(())
}

#[test]
fn scripts_extend_a_class() -> Result<()> {
    let cx = &mut bank()?;
    let source = "class Savings extends Account {
            #rate = 2;
            constructor() { super(5) }
            get balance() { return super.balance * this.#rate }
        }
        var savings = new Savings(); savings";
    assert_eq!(cx.eval::<Instance<Account>>(source)?.borrow()?.0, 5);
    assert!(cx.eval::<bool>("savings.balance == 10 && savings instanceof Account")?);
    Ok(())
}

#[test]
fn misuse_by_a_script_is_an_exception() -> Result<()> {
    let cx = &mut bank()?;
    cx.eval::<()>("var a = new Account(1)")?;
    let in_use = "TypeError: The object is in use by a call that has not returned";
    for (source, expected) in [
        ("Account(1)", "TypeError: Constructor Account requires 'new'"),
        ("new Account(-1)", "Error: no debts"),
        (
            "a.absorb([])",
            "TypeError: arguments[0]: expected an instance of Account, got [object Array]",
        ),
        (
            "a.audit.call(1)",
            "TypeError: Method Account.prototype.audit called on incompatible receiver 1",
        ),
        ("a.absorb(a)", in_use),
        ("a.audit(() => a.balance = 0)", in_use),
    ] {
        assert_eq!(caught(cx, source), expected);
    }
    assert_eq!(Instance::new(cx, "no class").unwrap_err().kind(), ErrorKind::Misuse);
    Ok(())
}

#[test]
fn values_are_dropped_by_collection_and_with_the_context() -> Result<()> {
    let (mut cx, token) = (Context::new(), Rc::new(()));
    let source = Rc::downgrade(&token);
    cx.define_class(Class::<Rc<()>>::new("Token").constructor(move || source.upgrade().unwrap()))?;
    cx.eval::<()>("var kept = new Token(); for (let i = 0; i < 10; i++) new Token()")?;
    cx.collect_garbage()?;
    assert_eq!(Rc::strong_count(&token), 2);
    drop(cx);
    assert_eq!(Rc::strong_count(&token), 1);
    Ok(())
}

#[test]
fn a_panic_in_drop_spares_the_collection() -> Result<()> {
    struct Fragile;

    impl Drop for Fragile {
        fn drop(&mut self) {
            panic!("dropped");
        }
    }

    let cx = &mut strict_context();
    cx.define_class(Class::<Fragile>::new("Fragile").constructor(|| Fragile))?;
    assert_eq!(cx.eval::<String>("[1, 2].map(it => (new Fragile(), [it])).join()")?, "1,2");
    Ok(())
}

#[test]
fn what_a_value_owns_counts_toward_the_memory_limit() -> Result<()> {
    let mut cx = Context::builder().memory_limit(8 << 20).build();
    let class = Class::<Vec<u8>>::new("Blob").constructor(|| vec![0; 1 << 20]).heap_size(Vec::len);
    cx.define_class(class)?;
    cx.eval::<()>("for (let i = 0; i < 100; i++) new Blob()")?;
    let error = cx.eval::<()>("Array.from({ length: 100 }, () => new Blob())").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OutOfMemory);
    Ok(())
}
