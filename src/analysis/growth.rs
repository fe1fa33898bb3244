//! What a series of populations suggests about a pattern's growth. None of it is proof.

/// A power law must have held over this many doublings of the time.
const DOUBLINGS: u32 = 3;
/// A power law's exponent must be at least this in each doubling.
const LEAST_EXPONENT: f64 = 0.25;
/// A power law's exponent in any doubling may be at most this many times that in another.
const MOST_UNEVEN: f64 = 1.6;
/// A young methuselah can look like anything, so a power law needs this many steps, or else [`LARGE_ENOUGH`] cells.
const OLD_ENOUGH: u64 = 1 << 9;
const LARGE_ENOUGH: f64 = 1e4;

/// A population is rising if it grows by more than this factor in a stage.
const RISING: f64 = 1.01;
/// Growth is accelerating if the gain in a step grows by more than this factor in a stage.
const ACCELERATING: f64 = 1.15;
/// A population or a bounding box is plainly growing if it grows by more than this factor in a stage.
const SPREADING: f64 = 1.1;

/// How large a pattern is at one time.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub time: u64,
    pub population: f64,
    /// The width plus the height of its bounding box.
    pub half_perimeter: f64,
}

/// The extent at the end of each stage. The time grows by a third or a half from one to the next.
#[derive(Default)]
pub(super) struct GrowthHistory(pub Vec<Extent>);

impl GrowthHistory {
    /// Returns whether `measure` has grown by more than `factor` in each of the last `times` stages.
    pub fn has_grown(&self, measure: fn(&Extent) -> f64, factor: f64, times: usize) -> bool {
        self.0.len() > times
            && self.0.windows(2).rev().take(times).all(|pair| measure(&pair[1]) > factor * measure(&pair[0]))
    }

    /// Returns whether the population is rising, but not ever faster.
    pub fn may_be_linear(&self) -> bool {
        let rate = |pair: &[Extent]| (pair[1].population - pair[0].population) / (pair[1].time - pair[0].time) as f64;
        let rates: Vec<f64> = self.0.windows(2).rev().take(4).map(rate).collect();
        let is_accelerating = rates.len() == 4 && rates.windows(2).all(|pair| pair[0] > ACCELERATING * pair[1]);
        self.has_grown(|extent| extent.population, RISING, 2) && !is_accelerating
    }

    /// Returns whether the population or the bounding box is growing as no periodic pattern's does for long.
    pub fn is_spreading(&self) -> bool {
        self.has_grown(|extent| extent.half_perimeter, SPREADING, 3)
            || self.has_grown(|extent| extent.population, SPREADING, 3)
    }

    /// Returns whether the population has stayed about the same over the last few stages.
    pub fn is_steady(&self) -> bool {
        let Some(extents @ [.., last]) = self.0.last_chunk::<4>() else { return false };
        extents.iter().all(|extent| (extent.population / last.population).ln().abs() < SPREADING.ln())
    }

    /// Returns the power of the time to which the population has been proportional, if there is one.
    pub fn exponent(&self) -> Option<f64> {
        let last = self.0.last().filter(|last| last.time >= OLD_ENOUGH || last.population >= LARGE_ENOUGH)?;
        let halved = |times: u32| {
            self.0.iter().rfind(|extent| extent.time <= last.time >> times).filter(|extent| extent.time > 0)
        };
        let extents = (0..=DOUBLINGS).map(halved).collect::<Option<Vec<_>>>()?;
        let slope = |late: &Extent, early: &Extent| {
            (late.population / early.population).ln() / (late.time as f64 / early.time as f64).ln()
        };
        let slopes: Vec<f64> = extents.windows(2).map(|pair| slope(pair[0], pair[1])).collect();
        let least = slopes.iter().copied().fold(f64::MAX, f64::min);
        let is_steady = least >= LEAST_EXPONENT && slopes.iter().all(|&slope| slope <= MOST_UNEVEN * least);
        // The oldest doubling is left out, since it is the most distorted by what the pattern started with.
        (is_steady && self.has_grown(|extent| extent.population, 1.0, 2 * DOUBLINGS as usize))
            .then(|| slope(extents[0], extents[2]))
    }
}

/// A population that gains the same number of cells in every period. That number may depend on the phase, since the
/// emitted objects have phases too.
pub(super) struct LinearLaw {
    /// The time at which the last period that was seen began.
    start: u64,
    /// For each step of that period, the population and its gain since one period before.
    phases: Vec<(i64, i64)>,
}

impl LinearLaw {
    /// Returns the law with the least period that fits the later half of `populations`, and at least three periods of
    /// them, if it gains cells in every phase. The populations are those of consecutive steps, and the last is at
    /// `time`.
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

    /// Returns the population that the law predicts at `time`.
    pub fn forecast(&self, time: u64) -> i128 {
        let (periods, phase) = ((time - self.start) / self.period(), (time - self.start) % self.period());
        let (population, gain) = self.phases[phase as usize];
        i128::from(population) + i128::from(periods) * i128::from(gain)
    }
}
