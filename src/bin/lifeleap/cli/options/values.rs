//! Parsers for the values of options. Each error is a hint that clap prints after the option's name.

use crate::rectangles::parse_coordinate;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use lifeleap::{BigInt, BigUint, Rect, Size, parse_memory_size, parse_steps};
use std::str::FromStr;
use std::time::Duration;
use strum::VariantNames;

type Parsed<T> = Result<T, String>;

/// Returns a parser for the names of an enum's variants, which lists them in help and in errors.
pub fn variant<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + FromStr<Err = lifeleap::Error> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse::<T>())
}

pub fn memory_size(text: &str) -> Parsed<u64> {
    parse_memory_size(text).map_err(|error| error.to_string())
}

/// Parses a whole number of any size, such as `1000`, `1e6` or `2^20`.
pub fn steps(text: &str) -> Parsed<BigUint> {
    parse_steps(text).map_err(|error| error.to_string())
}

/// Parses a number that is written as steps are, and is below 2^64.
pub fn small_number(text: &str) -> Parsed<u64> {
    steps(text)?.try_into().map_err(|_| "a number here must be below 2^64".into())
}

pub fn size(text: &str) -> Parsed<Size> {
    let (width, height) = text.split_once(['x', 'X', ',']).ok_or("give a width and a height, such as 640x480")?;
    Size::new(small_number(width)?, small_number(height)?).map_err(|error| error.to_string())
}

/// Parses `N,M`, which are the last step of a contest job and the gap between its frames.
pub fn contest_steps(text: &str) -> Parsed<[u64; 2]> {
    let (n, m) = text.split_once(',').ok_or("give n and m, such as 1000,250")?;
    Some([small_number(n)?, small_number(m)?])
        .filter(|both| !both.contains(&0))
        .ok_or("n and m must be at least 1".into())
}

pub fn signed(text: &str) -> Parsed<BigInt> {
    parse_coordinate(text).map_err(|error| error.to_string())
}

/// Parses `X,Y,W,H` as a rectangle, which may be empty.
pub fn rect(text: &str) -> Parsed<Rect> {
    match text.split(',').collect::<Vec<_>>()[..] {
        [_, _, width, height] if width.starts_with('-') || height.starts_with('-') => {
            Err("a width or a height cannot be negative".into())
        }
        [x, y, width, height] => Ok(Rect::new(signed(x)?, signed(y)?, steps(width)?, steps(height)?)),
        _ => Err("give the north-west cell and the size, such as -20,-10,40,20".into()),
    }
}

/// Parses `X,Y,W,H` as a rectangle that is not empty.
pub fn area(text: &str) -> Parsed<Rect> {
    rect(text).and_then(|rect| rect.intersection(&rect).ok_or("a rectangle must be at least 1 x 1".into()))
}

pub fn shift(text: &str) -> Parsed<[BigInt; 2]> {
    let (dx, dy) = text.split_once(',').ok_or("give the cells east and south, such as 10,-3")?;
    Ok([signed(dx)?, signed(dy)?])
}

/// Parses a positive time such as `500ms` or `1.5h`. A number without a unit is in seconds. The `humantime` crate is
/// not used, since it refuses `30`, `.5s` and `0.001h`.
pub fn duration(text: &str) -> Parsed<Duration> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let units = [("ms", 0.001), ("", 1.0), ("s", 1.0), ("m", 60.0), ("min", 60.0), ("h", 3600.0), ("d", 86400.0)];
    let unit = units.into_iter().find(|&(name, _)| name == unit);
    let seconds = number.trim().parse::<f64>().ok().zip(unit).map(|(number, (_, seconds))| number * seconds);
    let duration = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("give a time such as 500ms, 30s, 10m or 2h".into())
}

#[test]
fn a_time_may_have_a_fraction_and_need_not_have_a_unit() {
    let times = [("30", 30.0), ("1.5h", 5400.0), ("500ms", 0.5), ("10min", 600.0), ("2 m", 120.0), (".5d", 43200.0)];
    for (text, seconds) in times {
        assert_eq!(duration(text), Ok(Duration::from_secs_f64(seconds)));
    }
    for wrong in ["", "0", "-1s", "s", "1week", "inf"] {
        assert!(duration(wrong).is_err(), "{wrong}");
    }
}
