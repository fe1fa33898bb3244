//! Parsing and displaying two-state rules in the notations of Golly and the forums.
//!
//! A parser here returns `None` if the text does not resemble its notation, so that the caller can try another. It
//! returns `Some(Err(_))` if the text does resemble it but is wrong.

use super::neighbourhood::{CENTRE, FULL, Neighbourhood};
use super::outcomes::{Rule, WITH_CENTRE};
use super::{hensel, hexagonal, names};
use crate::base::error::{Error, Result, quoted};
use crate::model::bitmap::set_bits;
use crate::model::topology::{Topology, parse_suffix};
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

/// Who will read a rule's notation. Golly cannot read the letters of hexagonal rules, so it is given a MAP string
/// instead.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    Native,
    Golly,
}

/// The reason why a notation is refused, for the caller to put in a message.
type Cause = String;

/// Returns the error which says that the rule `text` is refused because of `cause`.
pub(crate) fn refusal(text: &str, cause: &str) -> Error {
    Error::bad_rule(format!("rule {}: {cause}", quoted(text.trim())))
}

/// Splits `text` at its colon, and returns the rule's part with its spaces removed, and the grid if there is one.
pub(crate) fn split_topology(text: &str) -> Result<(String, Option<Topology>)> {
    let compact: String = text.split_whitespace().collect();
    let (name, suffix) = compact.split_once(':').map_or((&*compact, None), |(name, suffix)| (name, Some(suffix)));
    Ok((name.into(), suffix.map(parse_suffix).transpose().map_err(|cause| refusal(text, &cause))?))
}

/// Parses a two-state rule's name or notation.
pub(crate) fn parse(text: &str) -> Option<Result<Rule, Cause>> {
    Some(parse_with_neighbourhood(text)?.map(|(rule, _)| rule))
}

/// Parses a two-state rule's name or notation, and returns the rule with the neighbourhood that it is written for.
pub(crate) fn parse_with_neighbourhood(text: &str) -> Option<Result<(Rule, Neighbourhood), Cause>> {
    let lower = text.to_ascii_lowercase();
    let fits_counts = |letter: char| letter.is_ascii_digit() || "bs/_-aceijknqrtwyzomphv".contains(letter);
    // A name may start with B or S too, but in a name no count follows that letter.
    let counts = lower.trim_start_matches(['b', 's']);
    let starts_counts = ["", "h", "v"].contains(&counts)
        || counts.starts_with(|first: char| first.is_ascii_digit() || "/_".contains(first));
    if let Some(notation) = names::notation_of(text) {
        parse_with_neighbourhood(notation)
    } else if lower.is_empty() {
        Some(Err("it is empty; write one such as B3/S23".into()))
    } else if text.starts_with("MAP") || lower.starts_with("map") && parse_map(&text[3..]).is_ok() {
        Some(parse_map(&text[3..]))
    } else if let Some(number) = lower.strip_prefix('w').and_then(|number| number.parse::<u64>().ok()) {
        let number = u8::try_from(number).ok().filter(|number| number % 2 == 0);
        let rule = number.map(|number| (wolfram(number), Neighbourhood::Moore));
        Some(rule.ok_or("Wolfram's rules are run for the even numbers from 0 to 254".into()))
    } else {
        (starts_counts && lower.chars().all(fits_counts)).then(|| parse_birth_survival(&lower))
    }
}

/// Returns Wolfram's one-dimensional rule `number`, drawn on the plane: each row grows from the three cells above, and
/// no cell dies.
fn wolfram(number: u8) -> Rule {
    Rule::from_fn(|cells| cells & CENTRE != 0 || number >> (cells >> 6) & 1 == 1)
}

/// Parses `b3/s23`, in either order and with or without the slash, or `23/3` with survival first. Letters may follow
/// each count. `text` must be in lower case.
fn parse_birth_survival(text: &str) -> Result<(Rule, Neighbourhood), Cause> {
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
    let outcomes = std::array::from_fn(|word| born[word] & !WITH_CENTRE | survives[word] & WITH_CENTRE);
    Ok((Rule { outcomes }, neighbourhood))
}

/// Parses a list of births or of survivals, such as `2-a34ce`. Returns the bits of a rule's table for the arrangements
/// that it lists, whatever the state of the centre.
fn parse_half(mut text: &str, neighbourhood: Neighbourhood) -> Result<[u64; 8], Cause> {
    let (mut chosen, most) = ([0; 8], (neighbourhood as usize).count_ones());
    while let Some(digit) = text.chars().next() {
        let count = digit.to_digit(10).filter(|&count| count <= most);
        let count = count.ok_or_else(|| format!("'{digit}' is not a number of neighbours from 0 to {most}"))?;
        let rest = text[1..].trim_start_matches(|letter: char| !letter.is_ascii_digit());
        let letters = &text[1..text.len() - rest.len()];
        let known = neighbourhood.letters(count);
        let (excluded, letters) = match letters.strip_prefix('-') {
            Some(letters) if !letters.is_empty() => (true, letters),
            _ => (letters.is_empty(), letters),
        };
        if let Some(stray) = letters.chars().find(|&given| !known.contains(&given)) {
            let place = if neighbourhood == Neighbourhood::Moore { "Hensel notation" } else { "this neighbourhood" };
            return Err(format!("'{stray}' cannot follow {count} in {place}"));
        }
        for (word, &all) in neighbourhood.by_count()[count as usize].iter().enumerate() {
            let is_named =
                |&bit: &usize| neighbourhood.letter_of(64 * word + bit).is_some_and(|own| letters.contains(own));
            let named = if letters.is_empty() { 0 } else { set_bits(all).filter(is_named).map(|bit| 1 << bit).sum() };
            chosen[word] |= if excluded { all & !named } else { named };
        }
        text = rest;
    }
    Ok(chosen)
}

/// Parses what follows `MAP`: a rule's table in base 64, over just the cells of one neighbourhood. The length says
/// which.
fn parse_map(text: &str) -> Result<(Rule, Neighbourhood), Cause> {
    let table = BASE64.decode(text).unwrap_or_default();
    let neighbourhood = Neighbourhood::ALL.into_iter().find(|it| it.map_bytes() == table.len());
    let neighbourhood = neighbourhood.ok_or("MAP must be followed by 86, 22 or 6 characters of base 64")?;
    let lives = |cells| {
        let index = neighbourhood.map_index(cells);
        table[index / 8] << (index % 8) & 0x80 != 0
    };
    Ok((Rule::from_fn(lives), neighbourhood))
}

impl Neighbourhood {
    const ALL: [Self; 3] = [Self::Moore, Self::Hexagonal, Self::VonNeumann];

    fn suffix(self) -> &'static str {
        match self {
            Self::Moore => "",
            Self::Hexagonal => "H",
            Self::VonNeumann => "V",
        }
    }

    /// Returns the letters that distinguish the arrangements of `count` live neighbours.
    fn letters(self, count: u32) -> Vec<char> {
        match self {
            Self::Moore => hensel::letters(count).map(|(letter, _)| letter).collect(),
            Self::Hexagonal => hexagonal::letters(count).chars().collect(),
            Self::VonNeumann => Vec::new(),
        }
    }

    /// Returns the letter of the arrangement `cells`, or `None` if its count needs no letters.
    fn letter_of(self, cells: usize) -> Option<char> {
        match self {
            Self::Moore => hensel::letter_of(cells),
            Self::Hexagonal => hexagonal::letter_of(cells),
            Self::VonNeumann => None,
        }
    }

    /// Returns the number of bytes that a MAP string for this neighbourhood encodes.
    fn map_bytes(self) -> usize {
        self.map_index(FULL).div_ceil(8)
    }

    /// Returns the index of the bit in a MAP string that holds the outcome of the arrangement `cells`.
    fn map_index(self, cells: usize) -> usize {
        set_bits((self as usize | CENTRE) as u64).enumerate().map(|(place, bit)| (cells >> bit & 1) << place).sum()
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&self.notation(Dialect::Native))
    }
}

impl Rule {
    /// Returns the simplest notation that fits: plain counts, else counts with letters, else Wolfram's number, else
    /// MAP.
    pub(crate) fn notation(&self, dialect: Dialect) -> String {
        let number = (0..8).map(|above| u8::from(self.lives(above << 6)) << above).sum();
        match self.halves(dialect) {
            Some([birth, survival, suffix]) => format!("B{birth}/S{survival}{suffix}"),
            None if number % 2 == 0 && wolfram(number) == *self => format!("W{number}"),
            None => self.map_string(Neighbourhood::Moore),
        }
    }

    /// Returns the three parts of the rule's B/S notation: the births, the survivals and the neighbourhood's suffix.
    /// Returns `None` if counts and letters cannot express the rule in any neighbourhood.
    pub(crate) fn halves(&self, dialect: Dialect) -> Option<[String; 3]> {
        let counted = Neighbourhood::ALL.into_iter().filter(|&neighbourhood| self.counts(neighbourhood).is_some());
        counted.chain(Neighbourhood::ALL).find_map(|neighbourhood| self.halves_in(neighbourhood, dialect))
    }

    /// Returns the three parts of the rule's B/S notation in `neighbourhood`, or `None` if it has none there.
    pub(crate) fn halves_in(&self, neighbourhood: Neighbourhood, dialect: Dialect) -> Option<[String; 3]> {
        let suffix = neighbourhood.suffix();
        if let Some(counts) = self.counts(neighbourhood) {
            let digits = |set: u16| set_bits(set.into()).map(|count| count.to_string()).collect();
            return Some([digits(counts.birth), digits(counts.survival), suffix.into()]);
        }
        if dialect == Dialect::Golly && neighbourhood != Neighbourhood::Moore {
            return None;
        }
        // Write the letters as if the rule were isotropic, and then parse them to see whether it really is.
        let [birth, survival] = [0, CENTRE].map(|centre| self.lettered_half(neighbourhood, centre));
        let spelt = parse_birth_survival(&format!("b{birth}/s{survival}{}", suffix.to_ascii_lowercase()));
        (spelt == Ok((*self, neighbourhood))).then_some([birth, survival, suffix.into()])
    }

    /// Returns the rule as a MAP string. The rule must not depend on any cell outside `neighbourhood`.
    pub(crate) fn map_string(&self, neighbourhood: Neighbourhood) -> String {
        let mut table = vec![0; neighbourhood.map_bytes()];
        for index in (0..=FULL).filter(|&cells| self.lives(cells)).map(|cells| neighbourhood.map_index(cells)) {
            table[index / 8] |= 0x80 >> (index % 8);
        }
        format!("MAP{}", BASE64.encode(table))
    }

    /// Returns the births (if `centre` is 0) or the survivals (if it is [`CENTRE`]) as counts with letters. The result
    /// is right only if the rule treats all the arrangements of each letter alike.
    fn lettered_half(&self, neighbourhood: Neighbourhood, centre: usize) -> String {
        let spell = |count: u32| {
            let arrangements = (0..=FULL).filter(|cells| cells & !(neighbourhood as usize) == 0);
            let chosen = arrangements.filter(|cells| cells.count_ones() == count && self.lives(cells | centre));
            let chosen = Vec::from_iter(chosen.map(|cells| neighbourhood.letter_of(cells)));
            let (with, without): (String, String) =
                neighbourhood.letters(count).into_iter().partition(|&letter| chosen.contains(&Some(letter)));
            match count {
                _ if chosen.is_empty() => String::new(),
                _ if without.is_empty() => count.to_string(),
                _ if without.len() + 1 < with.len() => format!("{count}-{without}"),
                _ => format!("{count}{with}"),
            }
        };
        (0..=8).map(spell).collect()
    }
}
