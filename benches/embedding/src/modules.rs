//! Times a fresh context that imports a package whose modules are already compiled.

use crate::time;
use joke::{CompiledModule, Context, FileLoader, MemoryLoader, Object, SharedLoader};

fn import(loader: impl joke::ModuleLoader, entry: &str) {
    let mut cx = Context::builder().module_loader(loader).build();
    let exports: Object = cx.import(entry).unwrap();
    assert!(!exports.keys(&mut cx).unwrap().is_empty());
}

fn report(way: &str, mut job: impl FnMut()) {
    println!("{way:32}{:8.2} ms", time(|rounds| (0..rounds).for_each(|_| job())) / 1e6);
}

/// `entry` is a module in `folder`, and all that it imports must be there too.
pub fn compare(folder: &str, entry: &str) {
    let files = FileLoader::new(folder).unwrap();
    let shared = SharedLoader::new(files.clone());
    report("joke, from source", || import(files.clone(), entry));
    report("joke, shared modules", || import(shared.clone(), entry));
    let saved: Vec<_> = shared.modules().iter().map(CompiledModule::to_bytes).collect();
    report("joke, saved bytes", || {
        let modules = saved.iter().map(|bytes| CompiledModule::from_trusted_bytes(bytes).unwrap());
        import(modules.fold(MemoryLoader::new(), MemoryLoader::with_compiled), entry);
    });
    #[cfg(feature = "quickjs")]
    {
        let saved = quickjs::Saved::new(folder);
        report("rquickjs, saved bytecode", || saved.import(entry));
    }
}

#[cfg(feature = "quickjs")]
mod quickjs {
    use joke::ModuleLoader;
    use rquickjs::loader::{ImportAttributes, Loader, Resolver};
    use rquickjs::{Context, Ctx, Module, Object, Result, Runtime};
    use std::cell::RefCell;
    use std::collections::HashMap;
    use std::path::PathBuf;
    use std::rc::Rc;

    /// Compiles each module on its first import.
    #[derive(Clone)]
    pub struct Saved(PathBuf, Rc<RefCell<HashMap<String, Vec<u8>>>>);

    impl Saved {
        pub fn new(folder: &str) -> Self {
            Self(folder.into(), Rc::default())
        }

        pub fn import(&self, entry: &str) {
            let runtime = Runtime::new().unwrap();
            runtime.set_loader(self.clone(), self.clone());
            Context::full(&runtime).unwrap().with(|cx| {
                let exports: Object = Module::import(&cx, entry).unwrap().finish().unwrap();
                assert!(exports.keys::<String>().count() > 0);
            });
        }
    }

    impl Resolver for Saved {
        fn resolve<'js>(
            &mut self,
            _: &Ctx<'js>,
            referrer: &str,
            specifier: &str,
            _: Option<ImportAttributes<'js>>,
        ) -> Result<String> {
            Ok(joke::MemoryLoader::new().resolve(specifier, referrer).unwrap())
        }
    }

    impl Loader for Saved {
        fn load<'js>(
            &mut self,
            cx: &Ctx<'js>,
            name: &str,
            _: Option<ImportAttributes<'js>>,
        ) -> Result<Module<'js>> {
            if let Some(bytes) = self.1.borrow().get(name) {
                // SAFETY: QuickJS wrote these bytes below, and they outlive every runtime.
                return unsafe { Module::load(cx.clone(), bytes) };
            }
            let module = Module::declare(cx.clone(), name, std::fs::read(self.0.join(name))?)?;
            self.1.borrow_mut().insert(name.into(), module.write(Default::default())?);
            Ok(module)
        }
    }
}
