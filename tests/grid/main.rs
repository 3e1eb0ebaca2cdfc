//! No builtin panics, whatever it is called on and with.
//!
//! `CALLS=5000` makes that many calls of each builtin, and `BUILTIN=part.of.path` picks fewer of them.

use fastrand::Rng;
use joke::{Context, ErrorKind, Function, Object};
use std::env;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

const DEFAULT_CALLS: usize = if cfg!(debug_assertions) { 40 } else { 500 };
/// Ends the calls that would take forever, such as those over 2**53 elements.
const FUEL: u64 = 1_000;
/// Ends the calls that wait, which takes no fuel.
const TIME_LIMIT: Duration = Duration::from_millis(200);

struct Grid {
    cx: Context,
    attempt: Function,
    paths: Vec<String>,
    values: Vec<String>,
}

impl Grid {
    fn new() -> joke::Result<Self> {
        let builder = Context::builder().memory_limit(64 << 20);
        #[cfg(feature = "host")]
        let builder = builder.web(true);
        let mut cx = builder.build();
        let parts: Object = cx.eval(&format!("(() => {{{}}})()", include_str!("grid.js")))?;
        let attempt = parts.get(&mut cx, "attempt")?;
        let (paths, values) = (parts.get(&mut cx, "paths")?, parts.get(&mut cx, "values")?);
        cx.set_fuel_limit(Some(FUEL))?;
        cx.set_time_limit(Some(TIME_LIMIT))?;
        Ok(Self { cx, attempt, paths, values })
    }

    /// Whether the builtin took these values, the first of them as its receiver. A panic is an error.
    fn call(&mut self, path: &str, choices: &[usize], is_new: bool) -> Result<bool, String> {
        let arguments = (path, choices.iter().map(|&it| it as u32).collect::<Vec<_>>(), is_new);
        match catch_unwind(AssertUnwindSafe(|| self.attempt.call(&mut self.cx, arguments))) {
            Ok(Ok(is_accepted)) => Ok(is_accepted),
            Ok(Err(error)) => Ok(error.kind() != ErrorKind::Exception),
            Err(_) => {
                let values: Vec<_> = choices.iter().map(|&it| &self.values[it]).collect();
                Err(format!("{}{path} panicked on {values:#?}", if is_new { "new " } else { "" }))
            }
        }
    }

    /// Most values are refused at once, so calls that were not are varied to make later ones.
    fn exercise(&mut self, path: &str, calls: usize, random: &mut Rng) -> Result<(), String> {
        let count = self.values.len();
        let mut accepted: Vec<(Vec<usize>, bool)> = Vec::new();
        for _ in 0..calls {
            let earlier = random.choice(&accepted).filter(|_| random.u8(..4) > 0).cloned();
            let (mut choices, is_new) = earlier.unwrap_or((Vec::new(), random.u8(..5) == 0));
            choices.resize_with(random.usize(1..=5), || random.usize(..count));
            if let Some(argument) = random.choice(1..choices.len()) {
                choices[argument] = random.usize(..count);
            }
            if self.call(path, &choices, is_new)? {
                accepted.push((choices, is_new));
            }
        }
        Ok(())
    }
}

#[test]
fn no_builtin_panics() -> joke::Result<()> {
    let calls = env::var("CALLS").map_or(DEFAULT_CALLS, |calls| calls.parse().unwrap());
    let filter = env::var("BUILTIN").unwrap_or_default();
    let mut grid = Grid::new()?;
    assert!(grid.paths.len() > 500, "only {} builtins were found", grid.paths.len());
    let mut failures = Vec::new();
    for (seed, path) in (0..).zip(grid.paths.clone()).filter(|(_, path)| path.contains(&filter)) {
        if let Err(failure) = grid.exercise(&path, calls, &mut Rng::with_seed(seed)) {
            failures.push(failure);
            grid = Grid::new()?;
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    Ok(())
}
