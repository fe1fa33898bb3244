//! What a series of populations says. None of it is proof.

/// A power law must have held over so many doublings of the time,
const DOUBLINGS: u32 = 3;
/// with at least this exponent in each, and no more than so many times the least in any,
const LEAST_EXPONENT: f64 = 0.25;
const MOST_UNEVEN: f64 = 1.6;
/// and up to so many steps or cells: a young methuselah looks like anything.
const OLD_ENOUGH: u64 = 1 << 9;
const LARGE_ENOUGH: f64 = 1e4;

/// Factors from one size to the next: of a population that is rising, of its gain in a step if that is too, and of a
/// population or a box that is plainly growing.
const RISING: f64 = 1.01;
const QUICKENING: f64 = 1.15;
const SPREADING: f64 = 1.1;

/// A pattern's size at one time.
#[derive(Clone, Copy)]
pub(super) struct Size {
    pub time: u64,
    pub population: f64,
    /// The width and the height of its box, added.
    pub girth: f64,
}

/// Sizes at times that grow by a third or a half.
#[derive(Default)]
pub(super) struct History(pub Vec<Size>);

impl History {
    /// Whether a measure has grown by over some factor each of the last so many times.
    pub fn has_grown(&self, measure: fn(&Size) -> f64, factor: f64, times: usize) -> bool {
        self.0.len() > times
            && self.0.windows(2).rev().take(times).all(|pair| measure(&pair[1]) > factor * measure(&pair[0]))
    }

    /// Whether the population is rising, and not ever faster.
    pub fn may_be_linear(&self) -> bool {
        let rate = |pair: &[Size]| (pair[1].population - pair[0].population) / (pair[1].time - pair[0].time) as f64;
        let rates: Vec<f64> = self.0.windows(2).rev().take(4).map(rate).collect();
        let is_quickening = rates.len() == 4 && rates.windows(2).all(|pair| pair[0] > QUICKENING * pair[1]);
        self.has_grown(|size| size.population, RISING, 2) && !is_quickening
    }

    /// Whether its population or its box is growing as no periodic pattern's does for long.
    pub fn is_spreading(&self) -> bool {
        self.has_grown(|size| size.girth, SPREADING, 3) || self.has_grown(|size| size.population, SPREADING, 3)
    }

    /// Whether the population has kept about the same.
    pub fn is_level(&self) -> bool {
        let Some(sizes @ [.., last]) = self.0.last_chunk::<4>() else { return false };
        sizes.iter().all(|size| (size.population / last.population).ln().abs() < SPREADING.ln())
    }

    /// The power of the time that the population has followed, if it has.
    pub fn exponent(&self) -> Option<f64> {
        let last = self.0.last().filter(|last| last.time >= OLD_ENOUGH || last.population >= LARGE_ENOUGH)?;
        let halved =
            |times: u32| self.0.iter().rfind(|size| size.time <= last.time >> times).filter(|size| size.time > 0);
        let sizes = (0..=DOUBLINGS).map(halved).collect::<Option<Vec<_>>>()?;
        let slope = |late: &Size, early: &Size| {
            (late.population / early.population).ln() / (late.time as f64 / early.time as f64).ln()
        };
        let slopes: Vec<f64> = sizes.windows(2).map(|pair| slope(pair[0], pair[1])).collect();
        let least = slopes.iter().copied().fold(f64::MAX, f64::min);
        let is_steady = least >= LEAST_EXPONENT && slopes.iter().all(|&slope| slope <= MOST_UNEVEN * least);
        // The oldest part is the most bent by what the pattern started with.
        (is_steady && self.has_grown(|size| size.population, 1.0, 2 * DOUBLINGS as usize))
            .then(|| slope(sizes[0], sizes[2]))
    }
}

/// A population that gains the same in each period. How much may depend on the phase, since what is emitted has phases too.
pub(super) struct Linear {
    /// When the last period that was seen began, and each population in it with what that had gained.
    start: u64,
    phases: Vec<(i64, i64)>,
}

impl Linear {
    /// The one with the least period that fits the later half of some populations, and three periods. The last is at `time`.
    pub fn fit(populations: &[i64], time: u64) -> Option<Self> {
        let (count, gain) = (populations.len(), |at: usize, period: usize| populations[at] - populations[at - period]);
        let fits = |&period: &usize| {
            ((count / 2 + 2 * period).min(count - period)..count)
                .rev()
                .all(|at| gain(at, period) == gain(at - period, period))
        };
        let period = (1..=count / 3).find(fits)?;
        let phases: Vec<_> = (count - period..count).map(|at| (populations[at], gain(at, period))).collect();
        phases.iter().all(|&(_, gain)| gain > 0).then(|| Self { start: time + 1 - period as u64, phases })
    }

    pub fn period(&self) -> u64 {
        self.phases.len() as u64
    }

    pub fn forecast(&self, time: u64) -> i128 {
        let (laps, phase) = ((time - self.start) / self.period(), (time - self.start) % self.period());
        let (population, gain) = self.phases[phase as usize];
        i128::from(population) + i128::from(laps) * i128::from(gain)
    }
}
