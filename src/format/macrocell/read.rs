use super::{ORIGIN, RULE_MARK, TEXT_LEVEL, corner};
use crate::error::{Error, Result, quoted};
use crate::format::draft::LOST_LINE_BREAKS;
use crate::format::lines::{LONGEST_TEXT, Lines};
use crate::format::{Draft, Format, Reading};
use crate::kernel::{SQUARE_SIDE, Square};
use crate::memory::Buffer;
use crate::model::grid::set_bits;
use crate::model::number::{FARTHEST_BITS, parse_steps};
use crate::quadtree::{BLOCK_LEVEL, LEAF_LEVEL, Layered, Level, NodeId, Quad, Store, Tree};
use bstr::ByteSlice;
use num_bigint::{BigInt, BigUint};
use smallvec::{SmallVec, smallvec};
use std::io::Read;

/// Room for the largest coordinates, and for the empty margin that writers add.
const HIGHEST_LEVEL: Level = FARTHEST_BITS as Level + 4;

/// The rows of each layer of one of our leaves.
type Canvas = SmallVec<[[u32; SQUARE_SIDE]; 1]>;

#[derive(Clone, Copy)]
enum Place {
    /// Most lines are such leaves of the text.
    Text([u8; 8]),
    States([u8; 4]),
    /// Any other square that is smaller than one of our leaves: where the numbers of its quadrants are kept.
    Small(u32),
    Stored(NodeId),
    /// Where the squares of its layers are kept, as far as the last that is not empty.
    Layers {
        first: u32,
        count: u8,
    },
}

struct Reader {
    store: Store,
    draft: Draft,
    squares: Buffer<Line>,
    smalls: Buffer<[u32; 4]>,
    layers: Buffer<NodeId>,
    timeline: Option<Timeline>,
    is_in_pasted_rule: bool,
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

pub fn read(lines: &mut Lines<impl Read>, store: Store) -> Result<Reading> {
    let (draft, budget) = (Draft::new(Format::Macrocell, store.budget()), store.budget());
    let (squares, smalls, layers) = (Buffer::new(budget), Buffer::new(budget), Buffer::new(budget));
    let mut reader = Reader { store, draft, squares, smalls, layers, timeline: None, is_in_pasted_rule: false };
    loop {
        let number = lines.number() + 1;
        let Some(line) = lines.next(LONGEST_TEXT)? else { break };
        let taken = match line.trim_ascii() {
            [] => Ok(()),
            line @ [b'[', b'M', ..] if reader.squares.is_empty() => {
                reader.draft.clues.needs_upgrade = line.ends_with(b"(lifeleap 0.1.0)");
                if line.contains(&b'$') { Err(Error::invalid(LOST_LINE_BREAKS)) } else { Ok(()) }
            }
            [b'[', b'M', ..] if !reader.is_in_pasted_rule => {
                reader.draft.note_second_pattern(number);
                break;
            }
            line if reader.carries(line, number)? => Ok(()),
            [b'#', remark @ ..] => reader.remark(remark, number),
            line @ [b'.' | b'*' | b'$', ..] => {
                text_leaf(line).and_then(|rows| reader.push(TEXT_LEVEL, Place::Text(rows)))
            }
            line => reader.node(line, number),
        };
        taken.map_err(|error| error.blaming_line(number))?;
    }
    if reader.timeline.as_ref().is_some_and(|timeline| timeline.frames_left > 0) {
        return Err(Error::on_line(lines.number(), "the file is cut short: its timeline lacks some frames"));
    }
    if reader.squares.iter().filter(|line| !line.is_used).count() > 1 {
        return Err(Error::on_line(lines.number(), "the file is cut short: some nodes are not part of its last one"));
    }
    if reader.timeline.is_some() {
        reader.draft.unread.get_or_insert("the other frames of a timeline");
    }
    let layers = reader.root()?;
    reader.draft.finish(reader.store, layers, None)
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
    /// Takes a line if it is part of a rule: one of ours, or one that has been pasted after the last node.
    fn carries(&mut self, line: &[u8], number: u64) -> Result<bool> {
        self.is_in_pasted_rule |= line.starts_with(b"@RULE");
        let text = line.strip_prefix(RULE_MARK.as_bytes()).or(self.is_in_pasted_rule.then_some(line));
        text.map_or(Ok(false), |text| self.draft.carries(text.trim_ascii(), number))
    }

    /// Takes in what follows a `#`.
    fn remark(&mut self, bytes: &[u8], number: u64) -> Result<()> {
        let remark = bytes.to_str_lossy();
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
            _ => self.draft.remark(bytes, number)?,
        }
        Ok(())
    }

    fn node(&mut self, line: &[u8], number: u64) -> Result<()> {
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
        let (numbers, mut places, mut states) = ([nw, ne, sw, se], [None; 4], [0; 4]);
        for (quadrant, child) in numbers.into_iter().enumerate() {
            match level {
                1 => states[quadrant] = self.draft.note_state(child.into(), number)?,
                _ => places[quadrant] = self.child(child as usize, level - 1)?,
            }
        }
        let layers = match level {
            1 => return self.push(level, Place::States(states)),
            ..LEAF_LEVEL => {
                self.smalls.push(numbers)?;
                return self.push(level, Place::Small(self.smalls.len() as u32 - 1));
            }
            LEAF_LEVEL => self.leaves(|reader, canvas| reader.draw_quadrants(numbers, level, [0, 0], canvas))?,
            _ => {
                let (empty, quadrants) = (self.store.empty(level - 1)?, places.map(|place| self.stored(place)));
                let join = |layer| {
                    self.store.join(Quad(quadrants.each_ref().map(|ids| ids.get(layer).copied().unwrap_or(empty))))
                };
                (0..quadrants.iter().fold(1, |most, ids| ids.len().max(most))).map(join).collect::<Result<_>>()?
            }
        };
        if let [only] = layers[..] {
            return self.push(level, Place::Stored(only));
        }
        let place = Place::Layers { first: self.layers.len() as u32, count: layers.len() as u8 };
        self.layers.room_for(layers.len())?.extend(layers);
        self.push(level, place)
    }

    fn stored(&self, place: Option<Place>) -> Layered {
        match place {
            Some(Place::Stored(id)) => smallvec![id],
            Some(Place::Layers { first, count }) => self.layers[first as usize..][..count.into()].into(),
            _ => Layered::new(),
        }
    }

    fn leaves(&mut self, draw: impl FnOnce(&Self, &mut Canvas)) -> Result<Layered> {
        let mut canvas = smallvec![[0; SQUARE_SIDE]];
        draw(self, &mut canvas);
        canvas.iter().map(|rows| self.store.leaf(&Square::from_rows(|y| rows[y]))).collect()
    }

    fn draw_quadrants(&self, numbers: [u32; 4], level: Level, [x, y]: [usize; 2], canvas: &mut Canvas) {
        for (quadrant, number) in numbers.into_iter().enumerate().filter(|&(_, number)| number > 0) {
            self.draw(self.squares[number as usize - 1].place, level - 1, corner([x, y], quadrant, level), canvas);
        }
    }

    /// Draws a square that is smaller than a leaf, with its north-west cell at (x, y).
    fn draw(&self, place: Place, level: Level, [x, y]: [usize; 2], canvas: &mut Canvas) {
        match place {
            Place::Text(rows) => canvas[0][y..].iter_mut().zip(rows).for_each(|(all, row)| *all |= u32::from(row) << x),
            Place::States(states) => {
                for (cell, layer) in
                    (0..4).flat_map(|cell| set_bits(states[cell].into()).map(move |layer| (cell, layer)))
                {
                    canvas.resize(canvas.len().max(layer + 1), [0; SQUARE_SIDE]);
                    canvas[layer][y + cell / 2] |= 1 << (x + cell % 2);
                }
            }
            Place::Small(index) => self.draw_quadrants(self.smalls[index as usize], level, [x, y], canvas),
            Place::Stored(_) | Place::Layers { .. } => unreachable!("it is a leaf or more"),
        }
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

    fn push(&mut self, level: Level, place: Place) -> Result<()> {
        self.squares.push(Line { level: level as u16, place, is_used: false })
    }

    fn root(&mut self) -> Result<Vec<Tree>> {
        // A frame that repeats an earlier one has no lines of its own.
        let present = self.timeline.take().and_then(|timeline| timeline.present?.1);
        let number =
            present.filter(|_| self.squares.last().is_some_and(|last| last.is_used)).unwrap_or(self.squares.len());
        let Some(&Line { level, place, .. }) = self.squares[..number].last() else {
            return Ok(vec![self.store.empty_tree()?]);
        };
        let ids = match Level::from(level) {
            level @ ..LEAF_LEVEL => self.leaves(|reader, canvas| reader.draw(place, level, [0, 0], canvas))?,
            _ => self.stored(Some(place)),
        };
        let (level, store) = (Level::from(level), &mut self.store);
        (self.squares, self.smalls, self.layers) =
            (Buffer::new(store.budget()), Buffer::new(store.budget()), Buffer::new(store.budget()));
        store.empty(level.max(BLOCK_LEVEL))?;
        let tree = |id| {
            if level >= BLOCK_LEVEL {
                return store.trim(Tree { id, level, origin: ORIGIN });
            }
            // A small root starts as the south-east quadrant of a block, with its corner at the origin.
            let (empty, radius) = (store.known_empty(LEAF_LEVEL), 1 << (level - 1));
            let block = Tree::centred(store.join(Quad([empty, empty, empty, id]))?, BLOCK_LEVEL);
            store.translate(block, &[-radius, 1 - radius].map(BigInt::from))
        };
        ids.into_iter().map(tree).collect()
    }
}
