//! A short tour of the library: it loads a gun, finds its period, prints some frames, writes it out, and jumps far
//! ahead.
//!
//! Run it with `cargo run --release --example gun`.

use lifeleap::{BigUint, Error, Format, Pattern, Rect, Schedule, Settings};

fn main() -> Result<(), Error> {
    let mut gun = Pattern::load(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/gosper-gun.rle"), &Settings::default())?;

    if let Some(found) = gun.region_period(&Rect::new(0, 0, 36u32, 9u32), 1_000_000u32, |_| {})? {
        println!("The gun itself repeats every {} generations.", found.period);
    }

    gun.for_each_frame(Schedule::every(30u32, 90u32)?, |frame| {
        println!("Generation {} has {} cells.", frame.generation(), frame.population());
        Ok::<(), Error>(())
    })?;
    gun.write(std::io::stdout(), Format::Rle)?;

    gun.advance(BigUint::from(10u32).pow(50))?;
    println!("Generation {} has {} cells.", gun.generation(), gun.population());
    Ok(())
}
