//! Whole numbers of nearly any size: their limits, parsing them as people type them, and factoring them.

use crate::base::error::{Error, Result, quoted};
use bytesize::ByteSize;
use num_bigint::{BigInt, BigUint};
use num_traits::{ToPrimitive, Zero};

/// The lowest memory limit that a user may set.
pub(crate) const LEAST_MEMORY: ByteSize = ByteSize::kib(64);

/// Steps, generations and coordinates are below 2 to this power. That bounds the level of every tree, and so the depth
/// of every recursion.
pub(crate) const MOST_BITS: u64 = 4096;
/// Coordinates in a file are below 2 to this power. It is a little more than [`MOST_BITS`], since cells that start
/// within that limit can travel beyond it. Readers and writers both keep to it.
pub(crate) const MOST_BITS_IN_FILE: u64 = MOST_BITS + 16;
/// No number within the limits has so many decimal digits. Longer text is refused without the cost of parsing it.
const MOST_DIGITS: usize = 2000;

/// Parses a memory limit such as `512MiB`, `4GB` or `65536`, and returns it in bytes.
///
/// # Errors
/// Fails if the text is not a size, or if the size is under 64 KiB.
pub fn parse_memory_size(text: &str) -> Result<u64> {
    match text.parse::<ByteSize>() {
        Ok(size) if size >= LEAST_MEMORY => Ok(size.as_u64()),
        Ok(size) => {
            Err(Error::malformed(format!("{size} is too little; give at least 64KiB, with a unit such as MiB")))
        }
        Err(_) => Err(Error::malformed("give a number and a unit, such as 512MiB or 4GB")),
    }
}

/// Parses a number of steps, written like `1000000`, `1_000_000`, `1e6`, `2.5e6`, `10^6` or `2^20`.
///
/// ```
/// assert_eq!(lifeleap::parse_steps("2^20")?, 1_048_576u32.into());
/// # Ok::<(), lifeleap::Error>(())
/// ```
///
/// # Errors
/// Fails if the text is not a whole number below 2^4096.
pub fn parse_steps(text: &str) -> Result<BigUint> {
    let refuse = |cause| Error::malformed(format!("{} is {cause}", quoted(text)));
    let too_large = || refuse("too large: numbers must be below 2^4096");
    let digits = |text: &str| {
        if text.len() > MOST_DIGITS {
            return Err(too_large());
        }
        let is_two_state_on_common_grid = text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_');
        let number = text.parse::<BigUint>().ok().filter(|_| is_two_state_on_common_grid);
        number.ok_or_else(|| refuse("not a whole number; write one like 1000000, 1e6, 10^6 or 2^20"))
    };
    let power = |base: BigUint, exponent: &str| match u32::try_from(digits(exponent)?) {
        Ok(exponent) if base.bits().saturating_sub(1) * u64::from(exponent) <= 2 * MOST_BITS => Ok(base.pow(exponent)),
        _ => Err(too_large()),
    };
    let number = if let Some((base, exponent)) = text.trim().split_once('^') {
        power(digits(base)?, exponent)?
    } else if let Some((mantissa, exponent)) = text.trim().split_once(['e', 'E']) {
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let exponent = exponent.strip_prefix('+').unwrap_or(exponent);
        let scaled = digits(&format!("{whole}{fraction}"))? * power(10u32.into(), exponent)?;
        let divisor = BigUint::from(10u32).pow(fraction.bytes().filter(u8::is_ascii_digit).count() as u32);
        if !(&scaled % &divisor).is_zero() {
            return Err(refuse("not a whole number"));
        }
        scaled / divisor
    } else {
        digits(text.trim())?
    };
    if number.bits() > MOST_BITS { Err(too_large()) } else { Ok(number) }
}

/// Parses a signed decimal number of at most [`MOST_BITS_IN_FILE`] bits.
pub(crate) fn parse_coordinate(text: &str) -> Result<BigInt> {
    let number = (text.len() <= MOST_DIGITS).then(|| text.parse::<BigInt>().ok()).flatten();
    let number = number.filter(|number| number.bits() <= MOST_BITS_IN_FILE);
    number.ok_or_else(|| Error::malformed(format!("{} is not a whole number between -2^4096 and 2^4096", quoted(text))))
}

/// Converts `steps` to a float, for estimating costs. The result is capped, so that sums of such numbers stay finite.
pub(crate) fn approximate(steps: &BigUint) -> f64 {
    steps.to_u64().map_or_else(|| steps.to_f64().unwrap_or(f64::MAX).min(1e200), |small| small as f64)
}

/// Returns the distinct prime factors of `number` that trial division up to 2^24 can find. If that leaves a factor of
/// 2^48 or more, which may or may not be prime, that factor is returned too.
pub(crate) fn small_prime_factors(mut number: BigUint) -> (Vec<u64>, Option<BigUint>) {
    let mut primes = Vec::new();
    for divisor in 2..1u32 << 24 {
        if let Some(rest) = number.to_u64().filter(|&rest| rest < 1 << 48) {
            return ([primes, prime_factors(rest)].concat(), None);
        }
        primes.extend((&number % divisor == BigUint::ZERO).then_some(u64::from(divisor)));
        while &number % divisor == BigUint::ZERO {
            number /= divisor;
        }
    }
    (primes, Some(number))
}

/// Returns the distinct prime factors of `number`, in increasing order.
pub(crate) fn prime_factors(mut number: u64) -> Vec<u64> {
    let (mut primes, mut divisor) = (Vec::new(), 2);
    while divisor <= number / divisor {
        if number.is_multiple_of(divisor) {
            primes.push(divisor);
        }
        while number.is_multiple_of(divisor) {
            number /= divisor;
        }
        divisor += 1;
    }
    primes.extend((number > 1).then_some(number));
    primes
}
