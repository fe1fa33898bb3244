//! A rule's circuit in WGSL, the language of the GPU's shaders.

use super::circuit::{Basis, Circuit, EAST, Gate, MIDDLE, Op, TABLE_INPUTS, WEST};
use crate::model::rule::Rule;
use std::collections::BTreeSet;
use std::sync::LazyLock;

/// Declares `feed(before: Signals, line: Line) -> Signals`, which takes columns of three cells from west to east. Its
/// `output` is for the middle of the last three. The caller declares `Line`, with a `north`, a `middle` and a `south`,
/// and their type, `Rows`. Empty space must stay empty under the rule.
///
/// WGSL has no gate of three inputs, but if the circuit `is_ternary`, a compiler for a card that has can find them.
pub(crate) fn feed_function(rule: &Rule, is_ternary: bool) -> String {
    let circuit = Circuit::new(&rule.transposed(), if is_ternary { Basis::Ternary } else { Basis::Binary });
    let (mut body, mut kept) = (String::new(), BTreeSet::new());
    for (signal, &gate) in circuit.gates.iter().enumerate() {
        let value = match (gate, signal) {
            (Gate::Input, WEST) => "line.north".into(),
            (Gate::Input, MIDDLE) => "line.middle".into(),
            (Gate::Input, EAST) => "line.south".into(),
            (Gate::Input, _) => unreachable!("a line has three cells"),
            (Gate::Earlier(earlier), _) => {
                kept.insert(earlier);
                format!("before.s{earlier}")
            }
            (Gate::Binary(op, [a, b]), _) => formula(op, &format!("s{a}"), &format!("s{b}")),
            (Gate::Ternary(table, inputs), _) => ternary(table, &inputs.map(|input| format!("s{input}"))),
        };
        body += &format!("    let s{signal} = {value};\n");
    }
    let fields: String = kept.iter().map(|signal| format!(", s{signal}: Rows")).collect();
    let values: String = kept.iter().map(|signal| format!(", s{signal}")).collect();
    format!(
        "struct Signals {{ output: Rows{fields} }}\n\n\
         fn feed(before: Signals, line: Line) -> Signals {{\n{body}    return Signals(s{}{values});\n}}\n",
        circuit.output
    )
}

fn formula(op: Op, a: &str, b: &str) -> String {
    match op {
        Op::And => format!("({a} & {b})"),
        Op::Or => format!("({a} | {b})"),
        Op::Xor => format!("({a} ^ {b})"),
        Op::AndNot => format!("({a} & ~{b})"),
    }
}

/// With the tables of its operands.
type Operation = (Op, [u8; 2]);

/// That of a shortest formula for each table of three inputs.
static LAST_OPERATIONS: LazyLock<[Option<Operation>; 256]> = LazyLock::new(|| {
    let (mut last, mut by_length) = ([None; 256], vec![TABLE_INPUTS.map(|table| table as u8).to_vec()]);
    // The even tables are those that make no one out of zeros.
    while by_length.iter().map(Vec::len).sum::<usize>() < 128 {
        let mut found = Vec::new();
        for (left, right) in by_length.iter().zip(by_length.iter().rev()) {
            for (&a, &b) in left.iter().flat_map(|a| right.iter().map(move |b| (a, b))) {
                for op in [Op::And, Op::Or, Op::Xor, Op::AndNot] {
                    let table = op.apply(a.into(), b.into());
                    if last[table as usize].is_none() && !TABLE_INPUTS.contains(&table) {
                        last[table as usize] = Some((op, [a, b]));
                        found.push(table as u8);
                    }
                }
            }
        }
        by_length.push(found);
    }
    last
});

fn ternary(table: u8, inputs: &[String; 3]) -> String {
    if let Some(input) = TABLE_INPUTS.iter().position(|&input| input == u64::from(table)) {
        return inputs[input].clone();
    }
    match LAST_OPERATIONS[usize::from(table)] {
        Some((op, [a, b])) => formula(op, &ternary(a, inputs), &ternary(b, inputs)),
        None => format!("(~{})", ternary(!table, inputs)),
    }
}
