//! Makes a random member of each family of rule: its name for the library, and its definition for the oracle.
//!
//! To test a new family, write such a function here, and name it in `each_family!` in `mod.rs`.

use super::field::{Around, Field};
pub use super::marked::{history, super_marks};
use crate::common::TwoStateRule;
use fastrand::Rng;
use lifeleap::{Engine, Format, Pattern, Rule, Settings, Species, Topology};

/// One rule of a family.
pub struct FamilyMember {
    pub name: String,
    /// The text of its `.rule` file, if it has one.
    pub file: String,
    pub states: usize,
    pub range: i64,
    /// The definition, which returns a cell's next state from the states around it.
    pub next: Box<dyn Fn(Around) -> u8>,
    /// Whether a field holds the cells that differ from empty space, and not the literal ones.
    pub has_background: bool,
    /// Whether the rule is a table or has a long range, which the dense engine leaves to the tiles engine.
    pub needs_tiles: bool,
}

pub type Family = fn(&mut Rng) -> FamilyMember;

/// The offsets of a cell's eight neighbours, clockwise from the north.
pub const MOORE: [[i64; 2]; 8] = [[0, -1], [1, -1], [1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1]];

impl FamilyMember {
    pub fn new(name: String, states: usize, next: impl Fn(Around) -> u8 + 'static) -> Self {
        Self {
            name,
            file: String::new(),
            states,
            range: 1,
            next: Box::new(next),
            has_background: false,
            needs_tiles: false,
        }
    }

    /// Asserts that `pattern` ran on the engine that its settings name, or on tiles if the dense engine cannot step its
    /// rule.
    pub fn assert_ran(&self, pattern: &Pattern) {
        let (engine, is_circuit) =
            (pattern.settings().engine, !self.needs_tiles || pattern.automaton().rule().is_some());
        let expected = if engine == Engine::Dense && !is_circuit { Engine::Tiles } else { engine };
        crate::common::assert_ran(expected, &pattern.stats());
    }

    pub fn fills_empty_space(&self) -> bool {
        !self.has_background && (self.next)(&|_, _| 0) != 0
    }

    /// Returns the state of empty space at `generation`. If it would come alive and stay so, it is alive from the
    /// start.
    pub fn background(&self, generation: u32) -> u8 {
        let after = |state: u8| (self.next)(&|_, _| state);
        if self.has_background { after(0) & (after(1) | (generation % 2) as u8) } else { 0 }
    }

    pub fn step(&self, field: &mut Field, generation: u32) {
        match [generation, generation + 1].map(|generation| self.background(generation)) {
            [0, 0] => field.step(&self.next),
            [before, after] => field.step(&|at| (self.next)(&|x, y| at(x, y) ^ before) ^ after),
        }
    }
}

/// Returns the 3 x 3 cells around the origin, as rows.
pub fn window(is_alive: impl Fn(i64, i64) -> bool) -> [[bool; 3]; 3] {
    let row = |y| [is_alive(-1, y), is_alive(0, y), is_alive(1, y)];
    [row(-1), row(0), row(1)]
}

fn without_b0(random: &mut Rng) -> TwoStateRule {
    std::iter::repeat_with(|| TwoStateRule::random(random)).find(|rule| !rule.outcomes[0]).unwrap()
}

/// Returns a cell's next state under a Generations rule, given whether the two-state rule beneath says that it `lives`.
fn aged(state: u8, lives: bool, states: usize) -> u8 {
    if state == 0 || state == 1 && lives { lives.into() } else { ((usize::from(state) + 1) % states) as u8 }
}

pub fn two_state(random: &mut Rng) -> FamilyMember {
    let rule = without_b0(random);
    FamilyMember::new(rule.spelling.clone(), 2, move |at| rule.lives(window(|x, y| at(x, y) == 1)).into())
}

pub fn generations(random: &mut Rng) -> FamilyMember {
    let (rule, states) = (TwoStateRule::random(random), random.choice([3, 3, 4, 5, 8, 9, 33, 256]).unwrap());
    let (stem, suffix) = rule.spelling.split_at(rule.spelling.len() - usize::from(rule.neighbourhood() != 0o757));
    let name = format!("{stem}/{states}{suffix}");
    FamilyMember::new(name, states, move |at| aged(at(0, 0), rule.lives(window(|x, y| at(x, y) == 1)), states))
}

/// Makes one of Wolfram's one-dimensional rules. Live cells stay alive, and each row gives birth to the next one below
/// it.
pub fn wolfram(random: &mut Rng) -> FamilyMember {
    let number = 2 * random.u8(..128);
    FamilyMember::new(format!("W{number}"), 2, move |at| {
        at(0, 0) | number >> (4 * at(-1, -1) + 2 * at(0, -1) + at(1, -1)) & 1
    })
}

/// Makes an isotropic hexagonal rule. Each arrangement of live neighbours is given by one example, clockwise from the
/// north.
pub fn hexagonal_letters(random: &mut Rng) -> FamilyMember {
    let examples = "1:100000 2o:110000 2m:101000 2p:100100 3o:111000 3m:110100 3p:101010 4o:111100 4m:111010 \
                    4p:110110 5:111110 6:111111";
    let all = Vec::from_iter(examples.split(' ').map(|example| example.split_once(':').unwrap()));
    let chosen: [Vec<_>; 2] = [(); 2].map(|()| all.iter().copied().filter(|_| random.u8(..3) == 0).collect());
    let [birth, survival] = chosen.each_ref().map(|chosen| {
        let counts = chosen.chunk_by(|a, b| a.0[..1] == b.0[..1]);
        String::from_iter(counts.flat_map(|same| [&same[0].0[..1]].into_iter().chain(same.iter().map(|it| &it.0[1..]))))
    });
    FamilyMember::new(format!("B{birth}/S{survival}H"), 2, move |at| {
        let ring =
            String::from_iter([0, 2, 3, 4, 6, 7].map(|place| char::from(b'0' + at(MOORE[place][0], MOORE[place][1]))));
        let (onward, back) = (ring.repeat(2), String::from_iter(ring.repeat(2).chars().rev()));
        chosen[usize::from(at(0, 0))]
            .iter()
            .any(|(_, example)| onward.contains(example) || back.contains(example))
            .into()
    })
}

/// Makes a Larger than Life or HROT rule, whose neighbourhood is a named shape, a drawing or a set of weights.
pub fn long_range(random: &mut Rng) -> FamilyMember {
    let (range, states) = (random.choice([1i64, 2, 2, 3, 5, 9]).unwrap(), random.choice([2, 2, 3, 7]).unwrap());
    long_range_with(random, range, states, false)
}

/// Makes such a rule with a given `range` and `states`. With `has_b0`, about half also let a cell survive when all are
/// alive.
pub fn long_range_with(random: &mut Rng, range: i64, states: usize, has_b0: bool) -> FamilyMember {
    let (shape, cells) =
        (random.choice("MMNC2BD+X*#HA3@W".as_bytes()).map(|&it| char::from(it)).unwrap(), -range..=range);
    let offsets = Vec::from_iter(cells.clone().flat_map(|y| cells.clone().map(move |x| (x, y))));
    let mut weight = |&(x, y): &(i64, i64)| match shape {
        'W' => random.i64(-3..=7),
        _ if x == 0 && y == 0 => 0,
        _ => i64::from(match shape {
            'M' => true,
            'N' => x.abs() + y.abs() <= range,
            'C' => (x as f64).hypot(y as f64) < range as f64 + 0.5,
            '2' => (x as f64).hypot(y as f64) <= range as f64,
            'B' | 'D' => (x & 1 == y & 1) == (shape == 'D'),
            '+' | 'X' | '*' => shape != 'X' && x * y == 0 || shape != '+' && x * x == y * y,
            '#' => x * x == 1 || y * y == 1,
            'H' => x * y > 0 || x.abs() + y.abs() <= range,
            'A' => x * y == 0 || x == y,
            '3' => x.max(y) == 0 && x * y == 0 || x == y && x > 0,
            _ => random.bool(),
        }),
    };
    let weights = Vec::from_iter(offsets.iter().map(&mut weight));
    let neighbours = [&weights[..weights.len() / 2], &weights[weights.len() / 2 + 1..]].concat();
    let digits = match shape {
        'W' => Vec::from_iter(weights.iter().map(|weight| weight.abs() + 8 * i64::from(*weight < 0))),
        '@' => neighbours.chunks(4).map(|bits| bits.iter().fold(0, |digit, bit| 2 * digit + bit)).collect(),
        _ => Vec::new(),
    };
    let (most, counts_middle) =
        (neighbours.iter().map(|weight| weight.max(&0)).sum::<i64>(), shape != 'W' && random.bool());
    let [mut survival, mut birth] = [0, 1.min(most)].map(|least| {
        let interval = |first: i64, length: i64| first..=most.min(first + length);
        [(); 2].map(|()| interval(random.i64(least..=least.max(most / 2)), random.i64(0..=most / 5)))
    });
    if has_b0 {
        birth[0] = 0..=*birth[0].end();
        let all = (weights.iter().sum::<i64>() + i64::from(counts_middle)).max(0);
        if random.bool() {
            survival[0] = random.i64(all / 2..=all)..=all;
        }
    }
    let [s, b] =
        [&survival, &birth].map(|two| two.each_ref().map(|it| format!("{}-{}", it.start(), it.end())).join(","));
    let digits = String::from_iter(digits.iter().map(|digit| format!("{digit:x}")));
    let name = format!("R{range},C{states},{}S{s},B{b},N{shape}{digits}", if counts_middle { "M1," } else { "" });
    let next = move |at: Around| {
        let sum: i64 =
            offsets.iter().zip(&weights).filter(|&(&(x, y), _)| at(x, y) == 1).map(|(_, weight)| weight).sum();
        let (counts, count) = if at(0, 0) == 0 { (&birth, sum) } else { (&survival, sum + i64::from(counts_middle)) };
        aged(at(0, 0), counts.iter().any(|counts| counts.contains(&count)), states)
    };
    FamilyMember { range, has_background: states == 2, needs_tiles: true, ..FamilyMember::new(name, states, next) }
}

/// Returns the orders in which a table with this `symmetry` may read `count` neighbours.
fn orders(count: usize, symmetry: &str) -> Vec<Vec<usize>> {
    if symmetry == "permute" {
        let insert =
            |shorter: Vec<usize>| (0..count).map(move |at| [&shorter[..at], &[count - 1], &shorter[at..]].concat());
        return if count == 0 {
            vec![vec![]]
        } else {
            orders(count - 1, symmetry).into_iter().flat_map(insert).collect()
        };
    }
    let turns = if symmetry == "reflect" {
        2
    } else {
        symmetry.matches(char::is_numeric).next().map_or(1, |it| it.parse().unwrap())
    };
    let ways = if symmetry.contains("reflect") { vec![1, count - 1] } else { vec![1] };
    let order = |turn: usize, way: usize| (0..count).map(|at| (way * at + turn * count / turns) % count).collect();
    (0..turns).flat_map(|turn| ways.iter().map(move |&way| (turn, way))).map(|(turn, way)| order(turn, way)).collect()
}

/// Makes a rule table. Each line may have sets of states, and a bound variable that is the centre, a neighbour and the
/// outcome.
pub fn table(random: &mut Rng) -> FamilyMember {
    let (neighbourhood, places, symmetries): (_, &[usize], _) = random
        .choice([
            ("vonNeumann", &[0, 2, 4, 6][..], "none rotate4 rotate4reflect reflect_horizontal permute"),
            (
                "Moore",
                &[0, 1, 2, 3, 4, 5, 6, 7],
                "none rotate4 rotate8 rotate4reflect rotate8reflect reflect_horizontal",
            ),
            ("hexagonal", &[0, 2, 3, 4, 6, 7], "none rotate2 rotate3 rotate6 rotate6reflect"),
            ("oneDimensional", &[6, 2], "none reflect permute"),
        ])
        .unwrap();
    let (states, symmetry) = (
        random.choice([2, 3, 4, if places.len() < 6 { 11 } else { 3 }]).unwrap(),
        random.choice(Vec::from_iter(symmetries.split(' '))).unwrap(),
    );
    table_of(random, (neighbourhood, places), symmetry, states)
}

/// Makes a table on a given neighbourhood, which is its name and the indices of its cells in `MOORE`.
pub fn table_of(
    random: &mut Rng,
    (neighbourhood, places): (&str, &'static [usize]),
    symmetry: &str,
    states: u8,
) -> FamilyMember {
    let mut file =
        format!("@RULE Random\n@TABLE\nn_states:{states}\nneighborhood:{neighbourhood}\nsymmetries:{symmetry}\n");
    let list = |set: &[u8]| Vec::from_iter(set.iter().map(u8::to_string)).join(",");
    let mut lines = Vec::new();
    for line in 0..12 {
        let mut set = || Vec::from_iter((0..states).filter(|&state| state == line % states || random.u8(..4) > 0));
        let mut sets = Vec::from_iter((0..=places.len()).map(|_| set()));
        let (twin, outcome) = (random.u8(..4).eq(&0).then(|| random.usize(1..sets.len())), random.u8(..states));
        if line == 0 {
            sets.fill(vec![0]);
        }
        let mut names = Vec::from_iter((0..sets.len()).map(|at| format!("v{line}_{at}")));
        names.iter().zip(&sets).for_each(|(name, set)| file += &format!("var {name}={{{}}}\n", list(set)));
        twin.into_iter().for_each(|twin| (names[twin], sets[twin]) = (names[0].clone(), sets[0].clone()));
        let outcome = twin.is_none().then_some(if line == 0 { 0 } else { outcome });
        file += &format!("{},{}\n", names.join(","), outcome.map_or(names[0].clone(), |state| state.to_string()));
        lines.push((sets, twin, outcome));
    }
    let orders = orders(places.len(), symmetry);
    let next = move |at: Around| {
        let (centre, ring) =
            (at(0, 0), Vec::from_iter(places.iter().map(|&place| at(MOORE[place][0], MOORE[place][1]))));
        let matches = |sets: &[Vec<u8>], twin: Option<usize>, order: &[usize]| {
            order.iter().zip(&sets[1..]).all(|(&place, set)| set.contains(&ring[place]))
                && twin.is_none_or(|twin| ring[order[twin - 1]] == centre)
        };
        let mut possible = lines.iter().filter(|(sets, ..)| sets[0].contains(&centre));
        let first = possible.find(|(sets, twin, _)| orders.iter().any(|order| matches(sets, *twin, order)));
        first.and_then(|&(.., outcome)| outcome).unwrap_or(centre)
    };
    FamilyMember { file, needs_tiles: true, ..FamilyMember::new("Random".into(), states.into(), next) }
}

pub fn tree(random: &mut Rng) -> FamilyMember {
    const INPUTS: [[i64; 2]; 9] = [[-1, -1], [1, -1], [-1, 1], [1, 1], [0, -1], [-1, 0], [1, 0], [0, 1], [0, 0]];
    let (states, inputs) = (random.choice([2, 3, 5, 40]).unwrap(), &INPUTS[random.choice([0, 4]).unwrap()..]);
    let (mut nodes, mut below, mut text) = (Vec::<Vec<usize>>::new(), 0..states, String::new());
    let fills_space = random.u8(..5) == 0;
    for depth in 1..=inputs.len() {
        let first = nodes.len();
        for _ in 0..if depth == inputs.len() { 1 } else { random.usize(2..30) } {
            let mut branches = Vec::from_iter((0..states).map(|_| random.usize(below.clone())));
            branches[0] = if nodes.len() == first && !fills_space { below.start } else { branches[0] };
            text += &branches.iter().fold(format!("\n{depth}"), |line, branch| format!("{line} {branch}"));
            nodes.push(branches);
        }
        below = first..nodes.len();
    }
    let sizes = format!("num_states={states}\nnum_neighbors={}\nnum_nodes={}", inputs.len() - 1, nodes.len());
    let next =
        move |at: Around| inputs.iter().fold(below.start, |node, &[x, y]| nodes[node][usize::from(at(x, y))]) as u8;
    FamilyMember {
        file: format!("@RULE Random\n@TREE\n{sizes}{text}\n"),
        needs_tiles: true,
        ..FamilyMember::new("Random".into(), states, next)
    }
}

pub fn wireworld(_: &mut Rng) -> FamilyMember {
    FamilyMember::new("WireWorld".into(), 4, |at| {
        match (at(0, 0), MOORE.iter().filter(|&&[x, y]| at(x, y) == 1).count()) {
            (0, _) => 0,
            (1, _) => 2,
            (3, 1 | 2) => 1,
            _ => 3,
        }
    })
}

pub fn species(random: &mut Rng) -> FamilyMember {
    let list: Vec<Species> =
        (0..random.usize(2..6)).map(|index| crate::worlds::random_species(random, index)).collect();
    let mut world = Pattern::new(Rule::life(), "T9,9".parse::<Topology>().unwrap(), &Settings::default()).unwrap();
    world.set_species(list.clone()).unwrap();
    let file = crate::common::written(&world, Format::Rle).split_once("!\n").unwrap().1.into();
    let member = FamilyMember::new("Species".into(), list.len() + 1, move |at| crate::worlds::next_state(&list, at));
    FamilyMember { file, range: 3, ..member }
}
