//! Choosing a context's limits and what its scripts may reach.

use super::entry::{Access, Limits, Owner};
use super::{Context, Engine, ModuleLoader, modules};
use crate::runtime::Settings;
use std::rc::Rc;
use std::time::Duration;

/// Makes contexts. By default they have no limits, and no files, environment, timers or output.
///
/// Time and fuel are counted afresh for each call from the host, with all that it leads to.
///
/// ```
/// use std::time::Duration;
///
/// let mut cx = joke::Context::builder()
///     .memory_limit(64 << 20)
///     .time_limit(Duration::from_millis(20))
///     .build();
/// assert_eq!(cx.eval::<()>("for (;;);").unwrap_err().kind(), joke::ErrorKind::OutOfTime);
/// ```
#[derive(Clone)]
#[must_use]
pub struct Builder {
    settings: Settings,
    limits: Limits,
    memory_limit: usize,
    thread_stack_size: Option<usize>,
    tracks_rejections: bool,
    loader: Option<Rc<dyn ModuleLoader>>,
    #[cfg(feature = "host")]
    pub(super) host: crate::host::Options,
}

impl Default for Builder {
    fn default() -> Self {
        Self {
            settings: Settings {
                recipes: crate::builtins::recipe,
                fast_paths: true,
                collect_at_every_safepoint: false,
                jit: Some(crate::runtime::TierMode::Normal),
            },
            limits: Limits::default(),
            memory_limit: usize::MAX,
            thread_stack_size: None,
            tracks_rejections: false,
            loader: None,
            #[cfg(feature = "host")]
            host: Default::default(),
        }
    }
}

impl Builder {
    /// Stops a script once the values that it keeps alive take more than this many bytes.
    pub fn memory_limit(mut self, bytes: usize) -> Self {
        self.memory_limit = bytes;
        self
    }

    /// Stops a call that takes longer than this. A Rust function is never cut short.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.limits.time = Some(limit);
        self
    }

    /// Stops a call that does this much work: about a unit for each function call or round of a
    /// loop. Unlike time, fuel gives the same outcome on every run.
    pub fn fuel_limit(mut self, units: u64) -> Self {
        self.limits.fuel = Some(units);
        self
    }

    /// Lets a call use no more than this much of the native stack, past which scripts get a
    /// `RangeError`. Without it they get one shortly before the thread's stack runs out.
    pub fn stack_limit(mut self, bytes: usize) -> Self {
        self.limits.stack = Some(bytes);
        self
    }

    /// Promises that this thread has at least this much stack left where `build` is called.
    ///
    /// That saves asking the system, which on the main thread under glibc means reading `/proc`.
    /// If it is untrue, a script can overflow the stack and so abort the process.
    pub fn thread_stack_size(mut self, bytes: usize) -> Self {
        self.thread_stack_size = Some(bytes);
        self
    }

    /// Whether hot functions may be compiled to machine code, where joke was built to. On by default.
    pub fn jit(mut self, is_on: bool) -> Self {
        self.settings.jit = is_on.then(Default::default);
        self
    }

    /// Where `import` finds modules.
    pub fn module_loader(mut self, loader: impl ModuleLoader) -> Self {
        self.loader = Some(Rc::new(loader));
        self
    }

    /// Keeps the rejections that nothing handles, for [`Context::take_unhandled_rejections`].
    pub fn track_rejections(mut self, is_on: bool) -> Self {
        self.tracks_rejections = is_on;
        self
    }

    /// For joke's own tests: off, every instruction takes its general path.
    #[doc(hidden)]
    pub fn fast_paths(mut self, are_on: bool) -> Self {
        self.settings.fast_paths = are_on;
        self
    }

    /// For joke's own tests, to find values that are in use but not rooted.
    #[doc(hidden)]
    pub fn collect_at_every_safepoint(mut self, is_on: bool) -> Self {
        self.settings.collect_at_every_safepoint = is_on;
        self
    }

    /// For testing the native tier.
    #[doc(hidden)]
    pub fn tier_mode(mut self, mode: crate::runtime::TierMode) -> Self {
        self.settings.jit = Some(mode);
        self
    }

    /// Makes a context. A builder can make any number.
    pub fn build(&self) -> Context {
        if let Some(bytes) = self.thread_stack_size {
            crate::base::stack::declare_remaining(bytes);
        }
        #[cfg_attr(not(feature = "host"), expect(unused_mut))]
        let mut engine = Engine::new(self.settings);
        engine.heap().memory.limit.set(self.memory_limit);
        #[cfg(feature = "host")]
        super::host::install(&mut engine, &self.host);
        if let Some(loader) = &self.loader {
            modules::install(&engine, loader.clone());
        }
        if self.tracks_rejections {
            engine.track_rejections();
        }
        Context(Access::Owned(Box::new(Owner::new(engine, self.limits))))
    }
}
