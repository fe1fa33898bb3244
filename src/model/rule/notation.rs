//! Rules as Golly and the forums spell them, with the suffix that names a grid.

use super::{CENTRE, FULL, Neighbourhood, Rule, WITH_CENTRE, hensel, hexagonal, names};
use crate::error::{Error, Result, quoted};
use crate::model::grid::set_bits;
use crate::model::surface::parse_suffix;
use crate::model::topology::Topology;
use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use std::fmt;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_encode_padding(false)
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

const SUFFIXES: [(&str, Neighbourhood); 3] =
    [("", Neighbourhood::Moore), ("H", Neighbourhood::Hexagonal), ("V", Neighbourhood::VonNeumann)];

/// Why a spelling is refused.
type Refusal = String;

pub(crate) fn refusal(text: &str, cause: &str) -> Error {
    Error::invalid(format!("rule {}: {cause}", quoted(text.trim())))
}

/// A rule's name without any spaces, and the grid that follows its colon.
pub(crate) fn split_grid(text: &str) -> Result<(String, Option<Topology>)> {
    let compact: String = text.split_whitespace().collect();
    let (name, suffix) = compact.split_once(':').map_or((&*compact, None), |(name, suffix)| (name, Some(suffix)));
    Ok((name.into(), suffix.map(parse_suffix).transpose().map_err(|cause| refusal(text, &cause))?))
}

/// `None` if the text is like no two-state rule's name or notation.
pub(crate) fn parse(text: &str) -> Option<Result<Rule, Refusal>> {
    let lower = text.to_ascii_lowercase();
    let fits_counts = |letter: char| letter.is_ascii_digit() || "bs/_-aceijknqrtwyzomphv".contains(letter);
    // A name may start with B or S too, but not go on with a count.
    let counts = lower.trim_start_matches(['b', 's']);
    let starts_counts = ["", "h", "v"].contains(&counts)
        || counts.starts_with(|first: char| first.is_ascii_digit() || "/_".contains(first));
    if let Some(notation) = names::notation_of(text) {
        parse(notation)
    } else if lower.is_empty() {
        Some(Err("it is empty; write one such as B3/S23".into()))
    } else if text.starts_with("MAP") || lower.starts_with("map") && parse_map(&text[3..]).is_ok() {
        Some(parse_map(&text[3..]))
    } else if let Some(number) = lower.strip_prefix('w').and_then(|number| number.parse::<u64>().ok()) {
        let number = u8::try_from(number).ok().filter(|number| number % 2 == 0);
        Some(number.map(wolfram).ok_or("Wolfram's rules are run for the even numbers from 0 to 254".into()))
    } else {
        (starts_counts && lower.chars().all(fits_counts)).then(|| parse_counts(&lower))
    }
}

/// Each row grows from the one above it, and no cell dies.
fn wolfram(number: u8) -> Rule {
    Rule::from_fn(|cells| cells & CENTRE != 0 || number >> (cells >> 6) & 1 == 1)
}

/// `b3/s23` in either order, with or without the slash, or `23/3` with survival first.
fn parse_counts(text: &str) -> Result<Rule, Refusal> {
    let (text, neighbourhood) = match (text.strip_suffix('h'), text.strip_suffix('v')) {
        (Some(text), _) => (text, Neighbourhood::Hexagonal),
        (_, Some(text)) => (text, Neighbourhood::VonNeumann),
        _ => (text, Neighbourhood::Moore),
    };
    let (first, second) = match (text.split_once(['/', '_']), text.rfind(['b', 's'])) {
        (Some(halves), _) => halves,
        (None, Some(letter)) => text.split_at(if letter == 0 { text.len() } else { letter }),
        (None, None) => return Err("mark the births and the survivals, as in B3/S23".into()),
    };
    let (birth, survival) =
        if first.starts_with('b') || second.starts_with('s') { (first, second) } else { (second, first) };
    let born = parse_half(birth.strip_prefix('b').unwrap_or(birth), neighbourhood)?;
    let survives = parse_half(survival.strip_prefix('s').unwrap_or(survival), neighbourhood)?;
    Ok(Rule { outcomes: std::array::from_fn(|word| born[word] & !WITH_CENTRE | survives[word] & WITH_CENTRE) })
}

/// The entries of the table that a list such as `2-a34ce` takes in.
fn parse_half(mut text: &str, neighbourhood: Neighbourhood) -> Result<[u64; 8], Refusal> {
    let (mut chosen, most) = ([0; 8], (neighbourhood as usize).count_ones());
    while let Some(digit) = text.chars().next() {
        let count = digit.to_digit(10).filter(|&count| count <= most);
        let count = count.ok_or_else(|| format!("'{digit}' is not a number of neighbours from 0 to {most}"))?;
        let rest = text[1..].trim_start_matches(|letter: char| !letter.is_ascii_digit());
        let letters = &text[1..text.len() - rest.len()];
        let (known, letter_of): (String, fn(usize) -> Option<char>) = match neighbourhood {
            Neighbourhood::Moore => (hensel::letters(count).map(|(letter, _)| letter).collect(), hensel::letter_of),
            Neighbourhood::Hexagonal => (hexagonal::letters(count).into(), hexagonal::letter_of),
            Neighbourhood::VonNeumann => (String::new(), |_| None),
        };
        let (excluded, letters) = match letters.strip_prefix('-') {
            Some(letters) if !letters.is_empty() => (true, letters),
            _ => (letters.is_empty(), letters),
        };
        if let Some(stray) = letters.chars().find(|&given| !known.contains(given)) {
            let place = if neighbourhood == Neighbourhood::Moore { "Hensel notation" } else { "this neighbourhood" };
            return Err(format!("'{stray}' cannot follow {count} in {place}"));
        }
        for (word, &all) in neighbourhood.by_count()[count as usize].iter().enumerate() {
            let is_named = |&bit: &usize| letter_of(64 * word + bit).is_some_and(|own| letters.contains(own));
            let named = if letters.is_empty() { 0 } else { set_bits(all).filter(is_named).map(|bit| 1 << bit).sum() };
            chosen[word] |= if excluded { all & !named } else { named };
        }
        text = rest;
    }
    Ok(chosen)
}

/// The table of outcomes in base 64, over just those cells that the neighbourhood has.
fn parse_map(text: &str) -> Result<Rule, Refusal> {
    let table = BASE64.decode(text).unwrap_or_default();
    let masks = SUFFIXES.map(|(_, neighbourhood)| neighbourhood as usize | CENTRE);
    let mask = masks.into_iter().find(|mask| table.len() * 8 == 1 << mask.count_ones());
    let mask = mask.ok_or("MAP must be followed by 86, 22 or 6 characters of base 64")?;
    Ok(Rule::from_fn(|cells| {
        let index: usize = set_bits(mask as u64).enumerate().map(|(place, bit)| (cells >> bit & 1) << place).sum();
        table[index / 8] << (index % 8) & 0x80 != 0
    }))
}

/// The simplest notation that fits: counts, then Hensel's letters, then Wolfram's number, then MAP.
impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let number = (0..8).map(|above| u8::from(self.lives(above << 6)) << above).sum();
        formatter.pad(&match self.halves() {
            Some([birth, survival, suffix]) => format!("B{birth}/S{survival}{suffix}"),
            None if number % 2 == 0 && wolfram(number) == *self => format!("W{number}"),
            None => self.map_string(),
        })
    }
}

impl Rule {
    /// The births, the survivals and the neighbourhood's suffix, if counts or Hensel's letters can spell it.
    pub(crate) fn halves(&self) -> Option<[String; 3]> {
        let digits = |set: u16| set_bits(set.into()).map(|count| count.to_string()).collect::<String>();
        let counted = SUFFIXES.into_iter().find_map(|(suffix, neighbourhood)| {
            let counts = self.counts(neighbourhood)?;
            Some([digits(counts.birth), digits(counts.survival), suffix.into()])
        });
        counted.or_else(|| {
            let [birth, survival] = [0, CENTRE].map(|centre| self.lettered_half(centre));
            (parse_counts(&format!("b{birth}/s{survival}")) == Ok(*self)).then_some([birth, survival, String::new()])
        })
    }

    pub(crate) fn map_string(&self) -> String {
        let table: Vec<u8> = self.outcomes.iter().flat_map(|word| word.reverse_bits().to_be_bytes()).collect();
        format!("MAP{}", BASE64.encode(table))
    }

    /// The births or the survivals, supposing that the rule is isotropic.
    fn lettered_half(&self, centre: usize) -> String {
        let spell = |count: u32| {
            let letters = |wanted: bool| -> String {
                let chosen = hensel::letters(count).filter(|&(_, cells)| self.lives(cells | centre) == wanted);
                chosen.map(|(letter, _)| letter).collect()
            };
            let (with, without) = (letters(true), letters(false));
            match count {
                0 | 8 if self.lives(if count == 0 { 0 } else { FULL - CENTRE } | centre) => count.to_string(),
                _ if with.is_empty() => String::new(),
                _ if without.is_empty() => count.to_string(),
                _ if without.len() + 1 < with.len() => format!("{count}-{without}"),
                _ => format!("{count}{with}"),
            }
        };
        (0..=8).map(spell).collect()
    }
}
