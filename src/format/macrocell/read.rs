use super::TEXT_LEVEL;
use crate::error::{Error, Result, quoted};
use crate::format::lines::{LONGEST_TEXT, Lines, decode};
use crate::format::{Draft, Loaded};
use crate::kernel::{SQUARE_SIDE, Square};
use crate::model::number::MOST_BITS;
use crate::quadtree::{BLOCK_LEVEL, LEAF_LEVEL, Level, NodeId, Quad, Store, Tree};
use num_bigint::BigInt;
use std::io::Read;

/// Room for the largest coordinates, and for the empty margin that writers add.
const HIGHEST_LEVEL: Level = MOST_BITS as Level + 16;

/// The rows of a square that is smaller than one of our leaves.
type Small = [u16; SQUARE_SIDE / 2];

#[derive(Clone, Copy)]
enum Place {
    Small(u32),
    Stored(NodeId),
}

struct Reader {
    store: Store,
    draft: Draft,
    /// The square on each line, with its level.
    squares: Vec<(u16, Place)>,
    smalls: Vec<Small>,
    /// Whether a later line has used each square.
    used: Vec<bool>,
}

pub fn read(lines: &mut Lines<impl Read>, store: Store) -> Result<Loaded> {
    let mut reader =
        Reader { store, draft: Draft::default(), squares: Vec::new(), smalls: Vec::new(), used: Vec::new() };
    while let Some(line) = lines.next(LONGEST_TEXT)? {
        let taken = match line.trim_ascii() {
            [] => Ok(()),
            [b'[', ..] if reader.squares.is_empty() => Ok(()),
            [b'[', ..] => {
                reader.draft.note_second_pattern(lines.number());
                break;
            }
            [b'#', remark @ ..] => reader.draft.remark(&decode(remark)),
            line @ [b'.' | b'*' | b'$', ..] => text_leaf(line).and_then(|rows| reader.push_small(TEXT_LEVEL, rows)),
            line => reader.node(line),
        };
        taken.map_err(|error| error.blaming_line(lines.number()))?;
    }
    if reader.used.iter().filter(|&&used| !used).count() > 1 {
        reader.draft.warnings.push("the file may have been cut short: some nodes are not part of its last one".into());
    }
    let tree = reader.root()?;
    reader.draft.finish(reader.store, vec![tree], None)
}

fn text_leaf(line: &[u8]) -> Result<Small> {
    let (mut rows, mut x, mut y) = (Small::default(), 0, 0);
    for &byte in line {
        match byte {
            b'$' => (x, y) = (0, y + 1),
            b'.' | b'*' if x < 1 << TEXT_LEVEL && y < 1 << TEXT_LEVEL => {
                rows[y] |= u16::from(byte == b'*') << x;
                x += 1;
            }
            _ => return Err(Error::invalid(format!("{} is not a leaf of 8 x 8 cells", quoted(line)))),
        }
    }
    Ok(rows)
}

impl Reader {
    fn node(&mut self, line: &[u8]) -> Result<()> {
        let words = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        let mut numbers = words.map(|word| str::from_utf8(word).ok()?.parse::<u32>().ok());
        let [Some(Some(level)), Some(Some(nw)), Some(Some(ne)), Some(Some(sw)), Some(Some(se)), None] =
            std::array::from_fn(|_| numbers.next())
        else {
            return Err(Error::invalid(format!("{} should be a level and four node numbers", quoted(line))));
        };
        if !(1..=HIGHEST_LEVEL).contains(&level) {
            return Err(Error::invalid(format!("the level is {level}, but must be from 1 to {HIGHEST_LEVEL}")));
        }
        let mut places = [None; 4];
        for (place, number) in places.iter_mut().zip([nw, ne, sw, se]).filter(|_| level > 1) {
            *place = self.child(number as usize, level - 1)?;
        }
        if level > LEAF_LEVEL {
            let empty = self.store.empty(level - 1)?;
            let quadrants = places.map(|place| if let Some(Place::Stored(id)) = place { id } else { empty });
            let id = self.store.join(Quad(quadrants))?;
            return self.push(level, Place::Stored(id));
        }
        let mut quadrants = places.map(|place| self.small(place));
        for (rows, state) in quadrants.iter_mut().zip([nw, ne, sw, se]).filter(|_| level == 1) {
            rows[0] = self.draft.is_alive(state.into())?.into();
        }
        let half = 1 << (level - 1);
        let row = |y: usize| match quadrants.as_chunks().0.get(y / half) {
            Some([west, east]) => u32::from(west[y % half]) | u32::from(east[y % half]) << half,
            None => 0,
        };
        if level < LEAF_LEVEL {
            return self.push_small(level, std::array::from_fn(|y| row(y) as u16));
        }
        let id = self.store.leaf(&Square::from_rows(row))?;
        self.push(level, Place::Stored(id))
    }

    /// `None` is empty.
    fn child(&mut self, number: usize, level: Level) -> Result<Option<Place>> {
        match number.checked_sub(1).map(|index| self.squares.get(index)) {
            None => Ok(None),
            Some(Some(&(found, place))) if Level::from(found) == level => {
                self.used[number - 1] = true;
                Ok(Some(place))
            }
            Some(Some((found, _))) => {
                Err(Error::invalid(format!("node {number} has level {found}, but {level} is needed here")))
            }
            Some(None) => Err(Error::invalid(format!("node {number} is used before it is defined"))),
        }
    }

    fn small(&self, place: Option<Place>) -> Small {
        if let Some(Place::Small(index)) = place { self.smalls[index as usize] } else { Small::default() }
    }

    fn push_small(&mut self, level: Level, rows: Small) -> Result<()> {
        self.smalls.push(rows);
        self.push(level, Place::Small(self.smalls.len() as u32 - 1))
    }

    fn push(&mut self, level: Level, place: Place) -> Result<()> {
        self.squares.push((level as u16, place));
        self.used.push(false);
        self.store.check_room_beside((size_of_val(&self.squares[..]) + size_of_val(&self.smalls[..])) as u64)
    }

    fn root(&mut self) -> Result<Tree> {
        let Some(&(level, place)) = self.squares.last() else { return self.store.empty_tree() };
        let (level, rows) = (Level::from(level), self.small(Some(place)));
        (self.squares, self.smalls) = Default::default();
        let id = match place {
            Place::Stored(id) => id,
            Place::Small(_) => self.store.leaf(&Square::from_rows(|y| rows.get(y).map_or(0, |&row| row.into())))?,
        };
        self.store.empty(level.max(BLOCK_LEVEL))?;
        if level >= BLOCK_LEVEL {
            return self.store.translate(Tree { id, level }, &[BigInt::ZERO, 1.into()]);
        }
        // A small root starts as the south-east quadrant of a block, with its corner at the origin.
        let (empty, radius) = (self.store.known_empty(LEAF_LEVEL), 1 << (level - 1));
        let block = Tree { id: self.store.join(Quad([empty, empty, empty, id]))?, level: BLOCK_LEVEL };
        self.store.translate(block, &[-radius, 1 - radius].map(BigInt::from))
    }
}
