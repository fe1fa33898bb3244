//! The pieces of a mosaic, and which of them are awake.
//!
//! The pieces of the even steps and of the odd steps are all held together. A piece's *place* is counted in half
//! pieces, so the coordinates are even for the first kind and odd for the second. Its four *neighbours* are the pieces
//! of the other kind that overlap it. They are what it is made from, and also all that is made from it.

use crate::base::hash::{FixedHashMap, new_map};
use crate::base::stack::Stack;
use crate::quadtree::{BLOCK_LEVEL, Level, NodeId, Quad, Store, Tree};

pub(super) type Place = [i64; 2];
/// The position of a piece in the vectors of [`Pieces`].
type Index = u32;

/// This piece is always empty. It stands in for every neighbour that has never been anything else.
const NOWHERE: Index = 0;
/// The memory for a piece, with the room that its vectors and its map may have to spare.
pub(super) const BYTES_PER_PIECE: usize = 160;
/// For each piece that is cut out, memory is allowed for so many. The others are empty ones, of odd steps or around it.
pub(super) const HELD_PER_PIECE_CUT: usize = 6;
/// The copies of a mosaic may together take one part in so many of the memory that there is for the store.
const MEMORY_PARTS: u64 = 8;

#[derive(Clone)]
pub(super) struct Pieces {
    /// The square that each piece is now.
    pub squares: Vec<NodeId>,
    /// The neighbours of each piece, in the order of a [`Quad`].
    neighbours: Vec<[Index; 4]>,
    is_awake: Vec<bool>,
    places: Vec<Place>,
    indices: FixedHashMap<Place, Index>,
    /// The pieces that the next step must make again, and those for the step after it.
    awake: Stack<Index>,
    awake_next: Stack<Index>,
}

impl Pieces {
    /// Returns pieces that have yet to be cut out, and take no memory.
    pub fn none() -> Self {
        let (squares, neighbours, is_awake, places, awake, awake_next) = Default::default();
        Self { squares, neighbours, is_awake, places, indices: new_map(), awake, awake_next }
    }

    /// Cuts a `root` into pieces of a `level`.
    pub fn of(store: &Store, root: Tree, level: Level) -> Self {
        let mut pieces = Self::none();
        pieces.push(store.known_empty(level), [1; 2]);
        pieces.cut(store, root.id, [root.level, level], [0; 2]);
        pieces
    }

    pub fn len(&self) -> usize {
        self.squares.len()
    }

    /// Adds the parts of a `square` that are of the `lowest` level and not empty, and wakes all that they touch. The
    /// square is in column `x` and row `y` among those of its `level`.
    fn cut(&mut self, store: &Store, square: NodeId, [level, lowest]: [Level; 2], [x, y]: Place) {
        if store.is_empty(square, level) {
            return;
        }
        if level == lowest {
            let piece = self.at([2 * x, 2 * y]);
            (self.squares[piece as usize], self.is_awake[piece as usize]) = (square, true);
            self.awake_next.push(piece);
            self.find_neighbours(piece);
            return wake(self.neighbours[piece as usize], &mut self.is_awake, &mut self.awake);
        }
        for (at, quadrant) in (0..).zip(store.quadrants(square).0) {
            self.cut(store, quadrant, [level - 1, lowest], [2 * x + at % 2, 2 * y + at / 2]);
        }
    }

    /// Returns the column, the row and the square of each piece of the even steps that is not empty.
    pub fn even_ones(&self) -> impl Iterator<Item = (Place, NodeId)> {
        let is_wanted = |&(&[x, _], &square): &(&Place, _)| x % 2 == 0 && square != self.squares[NOWHERE as usize];
        self.places.iter().zip(&self.squares).filter(is_wanted).map(|(&[x, y], &square)| ([x / 2, y / 2], square))
    }

    /// Returns, for each piece that is awake, the quadrants of the square whose RESULT it is about to become.
    #[inline(always)]
    pub fn sources(&self) -> impl ExactSizeIterator<Item = Quad> {
        let (neighbours, squares) = (&self.neighbours[..], &self.squares[..]);
        self.awake.iter().map(move |&piece| Quad(neighbours[piece as usize].map(|piece| squares[piece as usize])))
    }

    /// Ends a step. The pieces that were awake become those `results`, and each that has changed wakes its neighbours.
    #[inline(never)]
    pub fn replace(&mut self, results: &[NodeId]) {
        // Whether a piece changes cannot be predicted, so this lists those that do without a branch.
        let (squares, is_awake, awake, mut changed) =
            (&mut self.squares[..], &mut self.is_awake[..], &mut *self.awake, 0);
        for (at, &result) in results.iter().enumerate() {
            let piece = awake[at];
            (awake[changed], is_awake[piece as usize]) = (piece, false);
            changed += usize::from(std::mem::replace(&mut squares[piece as usize], result) != result);
        }
        for at in 0..changed {
            let piece = self.awake[at];
            if self.neighbours[piece as usize].contains(&NOWHERE) {
                self.find_neighbours(piece);
            }
            wake(self.neighbours[piece as usize], &mut self.is_awake, &mut self.awake_next);
        }
        self.awake.clear();
        std::mem::swap(&mut self.awake, &mut self.awake_next);
    }

    /// Links a `piece` with all its neighbours, and adds those that are missing.
    #[cold]
    fn find_neighbours(&mut self, piece: Index) {
        let [x, y] = self.places[piece as usize];
        for (at, place) in [[x - 1, y - 1], [x + 1, y - 1], [x - 1, y + 1], [x + 1, y + 1]].into_iter().enumerate() {
            if self.neighbours[piece as usize][at] == NOWHERE {
                let neighbour = self.at(place);
                self.neighbours[piece as usize][at] = neighbour;
                self.neighbours[neighbour as usize][3 - at] = piece;
            }
        }
    }

    /// Returns the piece at a `place`, after adding an empty one if there was none.
    fn at(&mut self, place: Place) -> Index {
        let next = self.len() as Index;
        let piece = *self.indices.entry(place).or_insert(next);
        if piece == next {
            self.push(self.squares[NOWHERE as usize], place);
        }
        piece
    }

    fn push(&mut self, square: NodeId, place: Place) {
        self.squares.push(square);
        self.neighbours.push([NOWHERE; 4]);
        self.is_awake.push(false);
        self.places.push(place);
    }
}

/// Returns the most pieces that there is memory to cut out, beside a `store`, in all the copies of a mosaic together.
pub(super) fn room(store: &Store) -> usize {
    let bytes = store.bytes().saturating_add(store.budget().room()) / MEMORY_PARTS;
    bytes.min(Index::MAX.into()) as usize / BYTES_PER_PIECE / HELD_PER_PIECE_CUT
}

/// Returns each level from the `root`'s down, with the pieces that a mosaic of that level would start with. Stops short
/// of any level that has more than the `most`.
pub(super) fn count_pieces(store: &Store, root: Tree, most: usize) -> impl Iterator<Item = (Level, usize)> {
    let mut squares = vec![root.id];
    (BLOCK_LEVEL..=root.level).rev().map_while(move |level| {
        let quadrants = squares.iter().flat_map(|&square| store.quadrants(square).0);
        squares = quadrants.filter(|&quadrant| !store.is_empty(quadrant, level - 1)).take(most + 1).collect();
        (squares.len() <= most).then_some((level, squares.len()))
    })
}

/// Adds those of some `pieces` that were asleep to the list of the `awake`.
#[inline(always)]
fn wake(pieces: [Index; 4], is_awake: &mut [bool], awake: &mut Stack<Index>) {
    let ((earlier, slots), mut count) = (awake.push_slots(4), 0);
    for piece in pieces {
        slots[count] = piece;
        count += usize::from(!std::mem::replace(&mut is_awake[piece as usize], true));
    }
    let len = earlier.len() + count;
    awake.truncate(len);
}
