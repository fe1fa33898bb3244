//! The notations of Larger than Life and HROT rules.

use super::counting::{Intervals, RangeCounts, RangeRule};
use super::shape::Shape;
use crate::model::states::MOST_STATES;

/// The longest range that a rule may have, as in Golly.
const LONGEST_RANGE: usize = 500;

impl RangeRule {
    /// Parses `R5,C0,M1,S34..58,B34..45,NM`, HROT's `R2,C2,S6-9,B7,8,NN`, Kellie Evans's `5,34,45,34,58`, or one of
    /// Catagolue's names. Returns `None` if the text resembles none of these. An error is only the cause, for the
    /// caller to put in a message.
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

    /// Parses the comma-separated `fields` that follow a rule's range.
    fn of_fields(range: usize, mut fields: &[&str]) -> Result<Self, String> {
        // Takes the next field if it starts with `letter`, together with any bare numbers that follow it.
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
        let (shape, (sums, total, notation)) = (Shape::parse(&letters, range)?, Default::default());
        let mut rule = Self { range, states: count.max(2), shape, sums, total, notation };
        // Our sums include the middle cell with the weight `own`, whereas the survival counts in the text include it
        // with the weight `written`. A weighted neighbourhood gives the middle cell's weight itself, so both are then
        // 0.
        let (is_weighted, [least, most]) = (letters.starts_with('W'), rule.extremes());
        let (own, written) = if is_weighted { (0, 0) } else { (rule.weight([0, 0]), i64::from(counts_middle)) };
        let highest = most.max(most - own + written);
        let (survival, birth) = (parse_counts(&survival, highest)?, parse_counts(&birth, highest)?);
        rule.sums = RangeCounts { survival: moved(&survival, own - written), birth: birth.clone() };
        rule.total = least + most;

        // Golly accepts an M field only if each list is one interval of counts that can occur, and it misjudges the
        // background of a B0 rule with M1. Any other rule is written in HROT's notation, which has no M.
        let (first, last) = (i64::from(counts_middle), most - own + written);
        rule.notation = match (middle, &survival[..], &birth[..]) {
            (Some(middle), [survival], [birth])
                if *survival.start().min(birth.start()) >= first && *survival.end().max(birth.end()) <= last =>
            {
                let [survival, birth] = [survival, birth].map(|counts| format!("{}..{}", counts.start(), counts.end()));
                format!("R{range},C{count},M{middle},S{survival},B{birth},N{letters}")
            }
            _ => {
                // Intervals that cannot occur are dropped from the sums too, so that parsing the notation gives an
                // equal rule.
                let [survival, birth] = [moved(&survival, -written), birth].map(|counts| up_to(&counts, most - own));
                rule.sums = RangeCounts { survival: moved(&survival, own), birth: birth.clone() };
                let [survival, birth] = [&survival, &birth].map(format_counts);
                let shape = if letters == "M" { String::new() } else { format!(",N{letters}") };
                format!("R{range},C{count},S{survival},B{birth}{shape}")
            }
        };
        Ok(rule)
    }
}

/// Returns `counts` with `by` added to each.
fn moved(counts: &Intervals, by: i64) -> Intervals {
    counts.iter().map(|interval| interval.start() + by..=interval.end() + by).collect()
}

/// Returns those of `counts` that lie from 0 to `most`.
fn up_to(counts: &Intervals, most: i64) -> Intervals {
    let possible = counts.iter().map(|interval| 0.max(*interval.start())..=most.min(*interval.end()));
    possible.filter(|interval| !interval.is_empty()).collect()
}

/// Returns `counts` in HROT's notation, such as `2,4-6`.
fn format_counts(counts: &Intervals) -> String {
    let spell = |(first, last): (i64, i64)| if first == last { first.to_string() } else { format!("{first}-{last}") };
    Vec::from_iter(counts.iter().map(|interval| spell(interval.clone().into_inner()))).join(",")
}

/// Parses a list of counts such as `2,4-6` or `4..6`. None may be over `most`.
fn parse_counts(list: &str, most: i64) -> Result<Intervals, String> {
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

/// Translates one of Catagolue's names into Golly's notation. In a name like `R5B34T45S34T58`, the counts include the
/// middle cell. In one like `R2B0000C0S0001E0Z` they are sets in hexadecimal, and `Z` means survival with no
/// neighbours. Either may be preceded by `G` and the number of states.
fn from_catagolue(name: &str) -> Option<String> {
    let (states, rest) = name.split_once('R')?;
    let (range, rest) = rest.split_once('B')?;
    let (birth, survival) = rest.split_once('S')?;
    let states: usize = if states.is_empty() { 2 } else { states.strip_prefix('G')?.parse().ok()? };
    let range: u8 = range.parse().ok()?;
    if let Some((birth, survival)) = interval_from_catagolue(birth).zip(interval_from_catagolue(survival)) {
        let states = if states == 2 { 0 } else { states };
        return Some(format!("R{range},C{states},M1,S{survival},B{birth},NM"));
    }
    let (survival, has_zero) = survival.strip_suffix('Z').map_or((survival, false), |digits| (digits, true));
    Some(format!(
        "R{range},C{states},S{},B{}",
        set_from_catagolue(survival, has_zero, range)?,
        set_from_catagolue(birth, false, range)?
    ))
}

/// Translates an interval such as `34T45` into `34..45`.
fn interval_from_catagolue(text: &str) -> Option<String> {
    let (least, most) = text.split_once('T')?;
    Some(format!("{}..{}", least.parse::<u32>().ok()?, most.parse::<u32>().ok()?))
}

/// Translates a hexadecimal set of counts, in which bit n stands for n + 1 neighbours, into a list with commas.
fn set_from_catagolue(digits: &str, has_zero: bool, range: u8) -> Option<String> {
    let length = usize::from(range) * (usize::from(range) + 1);
    let is_two_state_on_common_grid =
        digits.len() == length && length <= 32 && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
    let set =
        u128::from_str_radix(digits, 16).ok().filter(|_| is_two_state_on_common_grid)? << 1 | u128::from(has_zero);
    let counts = (0..u128::BITS).filter(|count| set >> count & 1 == 1);
    Some(counts.map(|count| count.to_string()).collect::<Vec<_>>().join(","))
}
