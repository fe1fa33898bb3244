use super::ORIGIN;
use super::TEXT_LEVEL;
use crate::error::{Error, Result, quoted};
use crate::format::draft::LOST_LINE_BREAKS;
use crate::format::lines::{LONGEST_TEXT, Lines, decode};
use crate::format::{Draft, Format, Loaded};
use crate::kernel::{SQUARE_SIDE, Square};
use crate::memory::Buffer;
use crate::model::number::{FARTHEST_BITS, parse_steps};
use crate::quadtree::{BLOCK_LEVEL, LEAF_LEVEL, Level, NodeId, Quad, Store, Tree};
use num_bigint::{BigInt, BigUint};
use std::io::Read;

/// Room for the largest coordinates, and for the empty margin that writers add.
const HIGHEST_LEVEL: Level = FARTHEST_BITS as Level + 4;

/// The rows of a square that is smaller than one of our leaves.
type Small = [u16; SQUARE_SIDE / 2];

#[derive(Clone, Copy)]
enum Place {
    /// Most lines are such leaves of the text.
    Text([u8; 8]),
    Small(u32),
    Stored(NodeId),
}

struct Reader {
    store: Store,
    draft: Draft,
    squares: Buffer<Line>,
    smalls: Buffer<Small>,
    timeline: Option<Timeline>,
}

/// The square on a line.
#[derive(Clone, Copy)]
struct Line {
    level: u16,
    place: Place,
    /// Whether a later line has named it.
    is_used: bool,
}

/// Golly can save many generations in one file: `#FRAMES count start step`, and for each `#FRAME index node`.
struct Timeline {
    frames_left: u64,
    /// The index of the frame at the file's generation, and its node.
    present: Option<(BigUint, Option<usize>)>,
}

pub fn read(lines: &mut Lines<impl Read>, store: Store) -> Result<Loaded> {
    let (draft, squares, smalls) =
        (Draft::new(Format::Macrocell, store.budget()), Buffer::new(store.budget()), Buffer::new(store.budget()));
    let mut reader = Reader { store, draft, squares, smalls, timeline: None };
    loop {
        let number = lines.number() + 1;
        let Some(line) = lines.next(LONGEST_TEXT)? else { break };
        let taken = match line.trim_ascii() {
            [] => Ok(()),
            line @ [b'[', ..] if reader.squares.is_empty() => {
                if line.contains(&b'$') {
                    reader.draft.suspect(number, LOST_LINE_BREAKS);
                }
                Ok(())
            }
            [b'[', ..] => {
                reader.draft.note_second_pattern(number);
                break;
            }
            [b'#', remark @ ..] => reader.remark(&decode(remark), number),
            line @ [b'.' | b'*' | b'$', ..] => {
                text_leaf(line).and_then(|rows| reader.push(TEXT_LEVEL, Place::Text(rows)))
            }
            line => reader.node(line),
        };
        taken.map_err(|error| error.blaming_line(number))?;
    }
    let lacks_frames = reader.timeline.as_ref().is_some_and(|timeline| timeline.frames_left > 0);
    if lacks_frames || reader.squares.iter().filter(|line| !line.is_used).count() > 1 {
        reader.draft.suspect(lines.number(), "the last node is empty, and others are not part of it");
        reader.draft.warnings.push("the file may have been cut short: some nodes are not part of its last one".into());
    }
    let tree = reader.root()?;
    reader.draft.finish(reader.store, vec![tree], None)
}

fn text_leaf(line: &[u8]) -> Result<[u8; 8]> {
    let (mut rows, mut x, mut y) = ([0; 8], 0, 0);
    for &byte in line {
        match byte {
            b'$' => (x, y) = (0, y + 1),
            b'.' | b'*' if x < 1 << TEXT_LEVEL && y < 1 << TEXT_LEVEL => {
                rows[y] |= u8::from(byte == b'*') << x;
                x += 1;
            }
            _ => return Err(Error::invalid(format!("{} is not a leaf of 8 x 8 cells", quoted(line)))),
        }
    }
    Ok(rows)
}

impl Reader {
    /// Takes in what follows a `#`.
    fn remark(&mut self, remark: &str, number: u64) -> Result<()> {
        let numbers: Option<Vec<_>> =
            remark.split_whitespace().skip(1).take(4).map(|word| parse_steps(&word.replace(',', "")).ok()).collect();
        match (remark.split_whitespace().next(), numbers.as_deref(), &mut self.timeline) {
            (Some("FRAMES"), Some([count, start, step]), _) => {
                let is_among = self.draft.generation >= *start && step.bits() > 0;
                let present = is_among.then(|| ((&self.draft.generation - start) / step, None));
                self.timeline = Some(Timeline { frames_left: count.try_into().unwrap_or(u64::MAX), present });
            }
            (Some("FRAME"), Some([index, node]), Some(timeline)) => {
                let node = usize::try_from(node).ok().filter(|&node| node <= self.squares.len());
                let node = node.ok_or_else(|| Error::invalid("this frame's node has not been defined"))?;
                self.squares[..node].last_mut().into_iter().for_each(|line| line.is_used = true);
                timeline.frames_left = timeline.frames_left.saturating_sub(1);
                timeline
                    .present
                    .iter_mut()
                    .filter(|present| present.0 == *index)
                    .for_each(|present| present.1 = Some(node));
            }
            _ => self.draft.remark(remark, number)?,
        }
        Ok(())
    }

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
            self.smalls.push(std::array::from_fn(|y| row(y) as u16))?;
            return self.push(level, Place::Small(self.smalls.len() as u32 - 1));
        }
        let id = self.store.leaf(&Square::from_rows(row))?;
        self.push(level, Place::Stored(id))
    }

    /// `None` is empty.
    fn child(&mut self, number: usize, level: Level) -> Result<Option<Place>> {
        match number.checked_sub(1).map(|index| self.squares.get_mut(index)) {
            None => Ok(None),
            Some(Some(line)) if Level::from(line.level) == level => {
                line.is_used = true;
                Ok(Some(line.place))
            }
            Some(Some(Line { level: found, .. })) => {
                Err(Error::invalid(format!("node {number} has level {found}, but {level} is needed here")))
            }
            Some(None) => Err(Error::invalid(format!("node {number} is used before it is defined"))),
        }
    }

    fn small(&self, place: Option<Place>) -> Small {
        match place {
            Some(Place::Text(rows)) => std::array::from_fn(|y| rows.get(y).map_or(0, |&row| row.into())),
            Some(Place::Small(index)) => self.smalls[index as usize],
            _ => Small::default(),
        }
    }

    fn push(&mut self, level: Level, place: Place) -> Result<()> {
        self.squares.push(Line { level: level as u16, place, is_used: false })
    }

    fn root(&mut self) -> Result<Tree> {
        // A frame that repeats an earlier one has no lines of its own.
        let present = self.timeline.take().and_then(|timeline| timeline.present?.1);
        let number =
            present.filter(|_| self.squares.last().is_some_and(|last| last.is_used)).unwrap_or(self.squares.len());
        let Some(&Line { level, place, .. }) = self.squares[..number].last() else { return self.store.empty_tree() };
        let (level, rows) = (Level::from(level), self.small(Some(place)));
        (self.squares, self.smalls) = (Buffer::new(self.store.budget()), Buffer::new(self.store.budget()));
        let id = match place {
            Place::Stored(id) => id,
            _ => self.store.leaf(&Square::from_rows(|y| rows.get(y).map_or(0, |&row| row.into())))?,
        };
        self.store.empty(level.max(BLOCK_LEVEL))?;
        if level >= BLOCK_LEVEL {
            return self.store.trim(Tree { id, level, origin: ORIGIN });
        }
        // A small root starts as the south-east quadrant of a block, with its corner at the origin.
        let (empty, radius) = (self.store.known_empty(LEAF_LEVEL), 1 << (level - 1));
        let block = Tree::centred(self.store.join(Quad([empty, empty, empty, id]))?, BLOCK_LEVEL);
        self.store.translate(block, &[-radius, 1 - radius].map(BigInt::from))
    }
}
