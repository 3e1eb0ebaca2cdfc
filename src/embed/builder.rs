//! Choosing a context's limits and what its scripts may reach.

use super::entry::{Access, Limits, Owner};
use super::exception::guard_plain;
use super::modules::RustModule;
use super::{Context, Engine, ModuleLoader, Object, Result, loaders};
use crate::runtime::Settings;
use jiff::Timestamp;
use std::rc::Rc;
use std::time::{Duration, SystemTime};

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
    after_shrinking: Option<fn()>,
    thread_stack_size: Option<usize>,
    tracks_rejections: bool,
    allows_dynamic_code: bool,
    clock: Option<Rc<dyn Fn() -> SystemTime>>,
    random_seed: Option<u64>,
    loaders: Vec<Rc<dyn ModuleLoader>>,
    #[cfg(feature = "host")]
    pub(super) host: crate::host::Options,
    #[cfg(feature = "host")]
    pub(super) extras: super::host::Extras,
}

impl Default for Builder {
    fn default() -> Self {
        Self {
            settings: Settings {
                recipes: crate::builtins::recipe,
                fast_paths: true,
                collect_at_every_safepoint: false,
                // Nobody has run the native tier on macOS.
                jit: cfg!(not(target_os = "macos")).then(Default::default),
            },
            limits: Limits::default(),
            memory_limit: usize::MAX,
            after_shrinking: None,
            thread_stack_size: None,
            tracks_rejections: false,
            allows_dynamic_code: true,
            clock: None,
            random_seed: None,
            loaders: Vec::new(),
            #[cfg(feature = "host")]
            host: Default::default(),
            #[cfg(feature = "host")]
            extras: Default::default(),
        }
    }
}

impl Builder {
    /// Stops a script once the values that it keeps alive take more than this many bytes.
    pub fn memory_limit(mut self, bytes: usize) -> Self {
        self.memory_limit = bytes;
        self
    }

    /// Calls `release` when collection has freed most of a large heap: the moment to have an
    /// allocator that keeps freed pages hand them back to the system.
    pub fn after_heap_shrinks(mut self, release: fn()) -> Self {
        self.after_shrinking = Some(release);
        self
    }

    /// Stops a call that takes longer than this. A Rust function is never cut short.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.limits.time = Some(limit);
        self
    }

    /// Stops a call that runs for longer than this in all, leaving out the time that it waits for
    /// timers and futures.
    pub fn running_time_limit(mut self, limit: Duration) -> Self {
        self.limits.running_time = Some(limit);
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

    /// Whether hot functions and regexps may be compiled to machine code, where joke was built to.
    /// On by default, except on macOS.
    pub fn jit(mut self, is_on: bool) -> Self {
        self.settings.jit = is_on.then(Default::default);
        self
    }

    /// Whether scripts may compile text, with `eval`, `Function` and the async and generator
    /// constructors. Off, those throw an `EvalError`. On by default.
    pub fn dynamic_code(mut self, is_on: bool) -> Self {
        self.allows_dynamic_code = is_on;
        self
    }

    /// The time that `Date`, `Temporal.Now`, `Intl` and `performance` tell. Timers and limits keep to
    /// real time.
    pub fn clock(mut self, now: impl Fn() -> SystemTime + 'static) -> Self {
        self.clock = Some(Rc::new(now));
        self
    }

    /// Makes `Math.random` give the same numbers in every context. `crypto` stays unpredictable.
    pub fn random_seed(mut self, seed: u64) -> Self {
        self.random_seed = Some(seed);
        self
    }

    /// Adds a place where `import` finds modules. Loaders are asked in the order that they were added,
    /// before any files and `node:` modules that other options give.
    pub fn module_loader(mut self, loader: impl ModuleLoader) -> Self {
        self.loaders.push(Rc::new(loader));
        self
    }

    /// Adds a module made in Rust. At its first import, `fill` sets a property for each export.
    ///
    /// ```
    /// let builder = joke::Context::builder().rust_module("maths", |cx, exports| {
    ///     let square = joke::Function::new(cx, "square", |x: f64| x * x)?;
    ///     exports.set(cx, "square", square)
    /// });
    /// builder.build().eval_module::<()>("main.js", "import { square } from 'maths'; square(3)")?;
    /// # Ok::<(), joke::Error>(())
    /// ```
    pub fn rust_module(
        self,
        name: &str,
        fill: impl Fn(&mut Context, &Object) -> Result<()> + 'static,
    ) -> Self {
        self.module_loader(RustModule { name: name.into(), fill })
    }

    /// Keeps the rejections that nothing handles for [`Context::take_unhandled_rejections`], so that
    /// they are never errors of the event loop.
    pub fn track_rejections(mut self, is_on: bool) -> Self {
        self.tracks_rejections = is_on;
        self
    }

    /// For joke's own tests, to find values that are in use but not rooted.
    #[cfg(feature = "internals")]
    #[doc(hidden)]
    pub fn collect_at_every_safepoint(mut self, is_on: bool) -> Self {
        self.settings.collect_at_every_safepoint = is_on;
        self
    }

    /// For testing the native tier.
    #[cfg(feature = "internals")]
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
        engine.heap().memory.after_shrinking.set(self.after_shrinking);
        engine.set_reclaimer(super::reclaim::after_collection);
        if !self.allows_dynamic_code {
            engine.forbid_dynamic_code();
        }
        if let Some(clock) = self.clock.clone() {
            engine.set_clock(move |engine| read_clock(engine, &*clock));
        }
        if let Some(seed) = self.random_seed {
            crate::builtins::math::seed_random(&engine, seed);
        }
        #[cfg(feature = "host")]
        let has_files = super::host::install(&mut engine, &self.host, &self.extras);
        #[cfg(not(feature = "host"))]
        let has_files = false;
        if !self.loaders.is_empty() {
            loaders::install(&engine, self.loaders.clone(), has_files);
        }
        if self.tracks_rejections {
            engine.track_rejections();
            engine.hold_rejections(true);
        }
        Context(Access::Owned(Box::new(Owner::new(engine, self.limits))))
    }
}

fn read_clock(engine: &Engine, clock: &dyn Fn() -> SystemTime) -> Timestamp {
    let Ok(time) = guard_plain(engine, clock) else {
        // The clock has panicked, and the script stops as soon as the builtin returns.
        engine.heap().memory.request_poll();
        return Timestamp::UNIX_EPOCH;
    };
    let nearest = if time < SystemTime::UNIX_EPOCH { Timestamp::MIN } else { Timestamp::MAX };
    time.try_into().unwrap_or(nearest)
}
