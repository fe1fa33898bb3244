//! Larger than Life and HROT: rules that count the cells in state 1 over a wide neighbourhood.
//!
//! Any further states are those of Generations. With only two, a rule with B0 has a background, as one on 3 x 3 cells does.

use super::area::Symmetry;
use super::automaton::MOST_STATES;
use super::rule::{CENTRE, Rule};
use std::ops::RangeInclusive;

const LONGEST_RANGE: usize = 500;

/// Counts, as intervals.
type Counts = Vec<RangeInclusive<i64>>;
/// Whether a neighbourhood of some range takes in the cell so far east and south.
type Outline = fn(i64, i64, i64) -> bool;

const OUTLINES: [(&str, Outline); 13] = [
    ("M", |_, _, _| true),
    ("N", |x, y, range| x.abs() + y.abs() <= range),
    ("C", |x, y, range| x * x + y * y <= range * range + range),
    ("2", |x, y, range| x * x + y * y <= range * range),
    ("B", |x, y, _| (x + y) % 2 != 0),
    ("D", |x, y, _| (x + y) % 2 == 0),
    ("+", |x, y, _| x == 0 || y == 0),
    ("X", |x, y, _| x.abs() == y.abs()),
    ("*", |x, y, _| x == 0 || y == 0 || x.abs() == y.abs()),
    ("#", |x, y, _| x.abs() == 1 || y.abs() == 1),
    ("H", |x, y, range| (x - y).abs() <= range),
    ("A", |x, y, _| x == 0 || y == 0 || x == y),
    ("3", |x, y, _| x == 0 && y <= 0 || y == 0 && x <= 0 || x == y && x > 0),
];

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct RangeRule {
    pub range: usize,
    pub states: usize,
    shape: Shape,
    /// Of the literal cells.
    sums: Sums,
    /// The sum of all the weights.
    total: i64,
    /// One that Golly reads and runs alike.
    pub spelling: String,
}

/// When a cell lives, by the sum of [`RangeRule::weight`] over the cells in state 1, the middle one included.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Sums {
    pub birth: Counts,
    pub survival: Counts,
}

fn contains(counts: &Counts, count: i64) -> bool {
    counts.iter().any(|interval| interval.contains(&count))
}

/// All the counts between two extremes that are not among some.
fn complement(mut counts: Counts, [least, most]: [i64; 2]) -> Counts {
    counts.sort_by_key(|interval| *interval.start());
    let (mut gaps, mut next) = (Vec::new(), least);
    for interval in counts {
        gaps.push(next..=most.min(interval.start() - 1));
        next = next.max(interval.end() + 1);
    }
    gaps.into_iter().chain([next..=most]).filter(|gap| !gap.is_empty()).collect()
}

#[derive(Debug, PartialEq, Eq)]
enum Shape {
    /// Its place in [`OUTLINES`].
    Outline(usize),
    /// In reading order.
    Weights(Vec<i8>),
}

impl RangeRule {
    /// What a cell counts for, if it lies so far east and south of the middle.
    pub fn weight(&self, [x, y]: [i64; 2]) -> i64 {
        let range = self.range as i64;
        match &self.shape {
            Shape::Outline(index) => OUTLINES[*index].1(x, y, range).into(),
            Shape::Weights(weights) => weights[((y + range) * (2 * range + 1) + x + range) as usize].into(),
        }
    }

    /// Every cell within range, in reading order.
    pub fn offsets(&self) -> impl Iterator<Item = [i64; 2]> + use<> {
        let range = self.range as i64;
        (-range..=range).flat_map(move |y| (-range..=range).map(move |x| [x, y]))
    }

    /// The least and the greatest sum.
    pub fn extremes(&self) -> [i64; 2] {
        let weights = self.offsets().map(|offset| self.weight(offset));
        weights.fold([0; 2], |[least, most], weight| [least + weight.min(0), most + weight.max(0)])
    }

    pub fn has_symmetry(&self, symmetry: Symmetry) -> bool {
        self.offsets().all(|offset| self.weight(offset) == self.weight(symmetry.of_offset(offset)))
    }

    /// Whether empty space is alive at an odd or an even generation: see [`Rule::background`].
    pub fn background(&self, odd: bool) -> bool {
        self.states == 2 && contains(&self.sums.birth, 0) && (odd || contains(&self.sums.survival, self.total))
    }

    /// What the rule does to the cells that differ from the background, from an odd or an even generation.
    pub fn on_stored_cells(&self, odd: bool) -> Sums {
        let Sums { mut birth, mut survival } = self.sums.clone();
        if self.background(odd) {
            // The stored cells are the dead ones, so each sum is what the literal one lacks of the total.
            let lacking = |counts: Counts| {
                counts.into_iter().map(|interval| self.total - interval.end()..=self.total - interval.start()).collect()
            };
            (birth, survival) = (lacking(survival), lacking(birth));
        }
        if self.background(!odd) {
            let extremes = self.extremes();
            (birth, survival) = (complement(birth, extremes), complement(survival, extremes));
        }
        Sums { birth, survival }
    }

    pub fn as_rule(&self) -> Option<Rule> {
        let lives = |cells: usize| {
            let live = self.offsets().filter(|&offset| cells & Rule::weight(offset) != 0);
            let sum = live.map(|offset| self.weight(offset)).sum();
            contains(if cells & CENTRE == 0 { &self.sums.birth } else { &self.sums.survival }, sum)
        };
        (self.range == 1 && self.states == 2).then(|| Rule::from_fn(lives))
    }

    /// `R5,C0,M1,S34..58,B34..45,NM`, HROT's `R2,C2,S6-9,B7,8,NN`, Kellie Evans's `5,34,45,34,58`, or Catagolue's
    /// names. `None` if the text is like none of them. The error is the cause.
    pub fn parse(text: &str) -> Option<Result<Self, String>> {
        let text = text.to_ascii_uppercase();
        match (text.split(',').collect::<Vec<_>>()).as_slice() {
            numbers @ [range, least_birth, most_birth, least, most]
                if numbers.iter().all(|number| number.parse::<u32>().is_ok()) =>
            {
                Self::parse(&format!("R{range},C0,M1,S{least}..{most},B{least_birth}..{most_birth},NM"))
            }
            [first, rest @ ..] if !rest.is_empty() => {
                Some(Self::of_fields(first.strip_prefix('R')?.parse().ok()?, rest))
            }
            [name] => Self::parse(&from_catagolue(name)?),
            _ => None,
        }
    }

    fn of_fields(range: usize, mut fields: &[&str]) -> Result<Self, String> {
        // A field, with the bare numbers that follow it.
        let mut take = |letter: char| {
            let first = fields.first()?.strip_prefix(letter)?;
            let is_bare = |field: &&&str| !field.starts_with(['C', 'M', 'S', 'B', 'N']);
            let (own, rest) = fields.split_at(1 + fields[1..].iter().take_while(is_bare).count());
            fields = rest;
            Some([&[first], &own[1..]].concat().join(","))
        };
        let (states, middle, survival, birth, shape) = (take('C'), take('M'), take('S'), take('B'), take('N'));
        let (Some(states), Some(survival), Some(birth), []) = (states, survival, birth, fields) else {
            return Err("it should be like R5,C0,M1,S34..58,B34..45,NM or R2,C2,S6-9,B7-8".into());
        };
        if !(1..=LONGEST_RANGE).contains(&range) {
            return Err(format!("the range must be from 1 to {LONGEST_RANGE}"));
        }
        let count = states.parse().ok().filter(|&states| states <= MOST_STATES);
        let count: usize = count.ok_or(format!("the number of states must be from 0 to {MOST_STATES}"))?;
        if middle.as_deref().is_some_and(|middle| !["0", "1"].contains(&middle)) {
            return Err("M says whether the middle cell counts, and must be 0 or 1".into());
        }
        let (letters, counts_middle) = (shape.unwrap_or("M".into()), middle.as_deref() == Some("1"));
        let (shape, (sums, total, spelling)) = (Shape::parse(&letters, range)?, Default::default());
        let mut rule = Self { range, states: count.max(2), shape, sums, total, spelling };
        // What the middle cell adds to a sum beyond the other cells' count. Weights say for themselves whether it counts.
        let (is_weighted, [least, most]) = (letters.starts_with('W'), rule.extremes());
        let (own, written) = if is_weighted { (0, 0) } else { (rule.weight([0, 0]), i64::from(counts_middle)) };
        let highest = most.max(most - own + written);
        let (survival, birth) = (parse_counts(&survival, highest)?, parse_counts(&birth, highest)?);
        rule.sums = Sums { survival: moved(&survival, own - written), birth: birth.clone() };
        rule.total = least + most;

        // Golly takes an M only with one interval in each list and no count that cannot occur, and misjudges B0 with M1.
        let (first, last) = (i64::from(counts_middle), most - own + written);
        rule.spelling = match (middle, &survival[..], &birth[..]) {
            (Some(middle), [survival], [birth])
                if *survival.start().min(birth.start()) >= first && *survival.end().max(birth.end()) <= last =>
            {
                let [survival, birth] = [survival, birth].map(|counts| format!("{}..{}", counts.start(), counts.end()));
                format!("R{range},C{count},M{middle},S{survival},B{birth},N{letters}")
            }
            _ => {
                // The sums lose those counts too, so that it equals the rule that is read from its spelling.
                let [survival, birth] = [moved(&survival, -written), birth].map(|counts| up_to(&counts, most - own));
                rule.sums = Sums { survival: moved(&survival, own), birth: birth.clone() };
                let [survival, birth] = [&survival, &birth].map(list);
                let shape = if letters == "M" { String::new() } else { format!(",N{letters}") };
                format!("R{range},C{count},S{survival},B{birth}{shape}")
            }
        };
        Ok(rule)
    }
}

fn moved(counts: &Counts, by: i64) -> Counts {
    counts.iter().map(|interval| interval.start() + by..=interval.end() + by).collect()
}

/// Those counts that lie from 0 to `most`.
fn up_to(counts: &Counts, most: i64) -> Counts {
    let possible = counts.iter().map(|interval| 0.max(*interval.start())..=most.min(*interval.end()));
    possible.filter(|interval| !interval.is_empty()).collect()
}

/// HROT's spelling of some counts.
fn list(counts: &Counts) -> String {
    let spell = |(first, last): (i64, i64)| if first == last { first.to_string() } else { format!("{first}-{last}") };
    Vec::from_iter(counts.iter().map(|interval| spell(interval.clone().into_inner()))).join(",")
}

/// A list such as `2,4-6` or `4..6`.
fn parse_counts(list: &str, most: i64) -> Result<Counts, String> {
    let interval = |text: &str| {
        let (first, last) = text.split_once("..").or(text.split_once('-')).unwrap_or((text, text));
        match first.parse::<u32>().map(i64::from).ok().zip(last.parse::<u32>().map(i64::from).ok()) {
            Some((first, last)) if first <= last && last <= most => Ok(first..=last),
            Some((first, last)) if first > last => Err(format!("{text} is the wrong way round")),
            _ => Err(format!("counts are written like 7, 4-6 or 4..6, and here go from 0 to {most}")),
        }
    };
    list.split(',').filter(|text| !text.is_empty()).map(interval).collect()
}

impl Shape {
    /// What follows the `N`.
    fn parse(text: &str, range: usize) -> Result<Self, String> {
        if let Some(index) = OUTLINES.iter().position(|&(name, _)| name == text) {
            return Ok(Self::Outline(index));
        }
        // A last H only asks for hexagons to be drawn.
        let digits = text.get(1..).unwrap_or_default().trim_end_matches('H').chars();
        let (digits, cells): (Option<Vec<u32>>, _) =
            (digits.map(|digit| digit.to_digit(16)).collect(), (2 * range + 1).pow(2));
        match (text.chars().next(), digits) {
            (Some('@'), Some(digits)) if 4 * digits.len() == cells - 1 => {
                let mut weights: Vec<_> =
                    digits.iter().flat_map(|digit| [3, 2, 1, 0].map(|bit| (digit >> bit & 1) as i8)).collect();
                weights.insert(cells / 2, 0);
                Ok(Self::Weights(weights))
            }
            (Some('W'), Some(digits)) if [cells, 2 * cells].contains(&digits.len()) => {
                let weight = |digits: &[u32]| {
                    let (number, sign) =
                        (digits.iter().fold(0, |number, digit| 16 * number + digit), 1 << (4 * digits.len() - 1));
                    (number & !sign) as i8 * if number & sign == 0 { 1 } else { -1 }
                };
                Ok(Self::Weights(digits.chunks(digits.len() / cells).map(weight).collect()))
            }
            (Some('@'), Some(_)) => Err(format!("N@ takes {} hexadecimal digits at this range", cells / 4)),
            (Some('W'), Some(_)) => Err(format!("NW takes {cells} or {} hexadecimal digits at this range", 2 * cells)),
            (Some('@' | 'W' | 'L' | 'G'), _) => {
                Err("triangular and Gaussian neighbourhoods, and weights for states, are not supported".into())
            }
            _ => Err(format!("N is followed by one of {} @ W", OUTLINES.map(|(name, _)| name).join(" "))),
        }
    }
}

/// Golly's spelling of `R5B34T45S34T58`, whose counts take in the middle, or of `R2B0000C0S0001E0Z`, whose `Z` is for
/// survival with no neighbours. Either may follow `G` and its states.
fn from_catagolue(name: &str) -> Option<String> {
    let (states, rest) = name.split_once('R')?;
    let (range, rest) = rest.split_once('B')?;
    let (birth, survival) = rest.split_once('S')?;
    let states: usize = if states.is_empty() { 2 } else { states.strip_prefix('G')?.parse().ok()? };
    let range: u8 = range.parse().ok()?;
    if let Some((birth, survival)) = span_of(birth).zip(span_of(survival)) {
        let states = if states == 2 { 0 } else { states };
        return Some(format!("R{range},C{states},M1,S{survival},B{birth},NM"));
    }
    let (survival, has_zero) = survival.strip_suffix('Z').map_or((survival, false), |digits| (digits, true));
    Some(format!("R{range},C{states},S{},B{}", list_of(survival, has_zero, range)?, list_of(birth, false, range)?))
}

/// `34..45` for `34T45`.
fn span_of(text: &str) -> Option<String> {
    let (least, most) = text.split_once('T')?;
    Some(format!("{}..{}", least.parse::<u32>().ok()?, most.parse::<u32>().ok()?))
}

/// The counts in some hexadecimal digits, whose bit n is for n + 1 neighbours.
fn list_of(digits: &str, has_zero: bool, range: u8) -> Option<String> {
    let length = usize::from(range) * (usize::from(range) + 1);
    let is_plain = digits.len() == length && length <= 32 && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
    let set = u128::from_str_radix(digits, 16).ok().filter(|_| is_plain)? << 1 | u128::from(has_zero);
    let counts = (0..u128::BITS).filter(|count| set >> count & 1 == 1);
    Some(counts.map(|count| count.to_string()).collect::<Vec<_>>().join(","))
}
