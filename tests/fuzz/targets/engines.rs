//! Checks that the engines agree with one another on any rule and topology, even when Hashlife is short of memory.
#![no_main]

use lifeleap::{Engine, Error, GcPolicy, Isa, Pattern, Rect, Settings, Size, Topology};

libfuzzer_sys::fuzz_target!(|case: ([u16; 2], [u16; 2], [u16; 2], [u8; 6])| {
    let (counts, sides, steps, [grid, neighbourhood, patch, density, policy, isa]) = case;
    let (suffix, most) = [("", 8), ("H", 6), ("V", 4)][usize::from(neighbourhood) % 3];
    let [birth, survival]: [String; 2] =
        counts.map(|set| (0..=most).filter(|count| set >> count & 1 == 1).map(|count| count.to_string()).collect());
    let size = Size::new(u64::from(sides[0] % 400) + 1, u64::from(sides[1] % 400) + 1).unwrap();
    let topology = [Topology::Plane, Topology::Torus(size), Topology::Bounded(size)][usize::from(grid) % 3];
    let run = |engine, max_memory| {
        let mut settings = Settings::default();
        (settings.engine, settings.max_memory, settings.threads) = (engine, Some(max_memory), 1.try_into().ok());
        settings.gc = [GcPolicy::DropAll, GcPolicy::KeepLive, GcPolicy::KeepUseful][usize::from(policy) % 3];
        settings.isa = [Isa::Portable, Isa::Avx2, Isa::Avx512][(usize::from(isa) + engine as usize) % 3];
        let mut pattern = Pattern::new(format!("B{birth}/S{survival}{suffix}").parse()?, topology, &settings)?;
        pattern.fill_randomly(&Rect::new(-40, -40, patch as u32 + 1, 80u32), f64::from(density) / 255.0, 0)?;
        steps
            .into_iter()
            .try_for_each(|steps| pattern.advance(steps % if topology == Topology::Plane { 130 } else { 600 }))?;
        Ok(pattern.fingerprint())
    };
    let dense = run(Engine::Dense, 64 << 20).unwrap();
    for (engine, max_memory) in [
        (Engine::Auto, 64 << 20),
        (Engine::Tiles, 64 << 20),
        (Engine::Hashlife, 200 << 10),
        (Engine::Streamlife, 400 << 10),
    ] {
        match run(engine, max_memory) {
            Err(Error::OutOfMemory { .. }) if matches!(engine, Engine::Hashlife | Engine::Streamlife) => {}
            outcome => assert_eq!(outcome.unwrap(), dense, "{engine:?}"),
        }
    }
});
