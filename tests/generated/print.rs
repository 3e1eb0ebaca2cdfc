//! Writes generated programs to files: `generate FOLDER FIRST_SEED COUNT`.

mod generator;

use std::error::Error;
use std::path::Path;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [folder, first, count] = &arguments[..] else {
        return Err("usage: generate FOLDER FIRST_SEED COUNT".into());
    };
    std::fs::create_dir_all(folder)?;
    for seed in (first.parse()?..).take(count.parse()?) {
        let program = generator::program(seed, generator::HOT_ROUNDS);
        std::fs::write(Path::new(folder).join(format!("{seed}.js")), program)?;
    }
    Ok(())
}
