//! The shapes of wide neighbourhoods: named ones, and those that give a weight to each cell.

/// The shape of a neighbourhood.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Shape {
    /// A named shape, by its index in [`NAMED_SHAPES`]. Each of its cells has a weight of 1.
    Named(usize),
    /// A weight for each cell within range, in reading order.
    Weights(Vec<i8>),
}

/// A function of (x, y, range) that says whether a neighbourhood of that range includes the cell x east and y south of
/// its centre. It is asked only about cells within the range.
pub(super) type NamedShape = fn(i64, i64, i64) -> bool;

/// The named neighbourhoods, by the character that follows `N` in a rule. `docs/rules.md` describes each.
pub(super) const NAMED_SHAPES: [(&str, NamedShape); 13] = [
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

impl Shape {
    /// Parses what follows the `N` in a rule: a shape's character, `@` and a bit for each neighbour, or `W` and a
    /// weight for each cell.
    pub fn parse(text: &str, range: usize) -> Result<Self, String> {
        if let Some(index) = NAMED_SHAPES.iter().position(|&(name, _)| name == text) {
            return Ok(Self::Named(index));
        }
        // A final H only asks Golly to draw hexagons.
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
                // Each weight is one or two digits, whose top bit is its sign.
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
            _ => Err(format!("N is followed by one of {} @ W", NAMED_SHAPES.map(|(name, _)| name).join(" "))),
        }
    }
}
