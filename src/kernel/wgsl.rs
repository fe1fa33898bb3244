//! A rule's circuit in WGSL, the language of the GPU's shaders.

use super::circuit::{Basis, Circuit, EAST, Gate, MIDDLE, Op, WEST};
use crate::model::rule::Rule;
use std::collections::BTreeSet;

/// Declares `feed(before: Signals, line: Line) -> Signals`, which takes columns of three cells from west to east. Its
/// `output` is for the middle of the last three. The caller declares `Line`, with a `north`, a `middle` and a `south`,
/// and their type, `Rows`. Empty space must stay empty under the rule.
///
/// Its gates have two inputs, as WGSL's do. NVIDIA's compiler merges these into fewer of its own three-input ones than it
/// does a ternary circuit that has been spelt out.
pub(crate) fn feed_function(rule: &Rule) -> String {
    let circuit = Circuit::new(&rule.transposed(), Basis::Binary);
    let (mut body, mut kept) = (String::new(), BTreeSet::new());
    for (signal, &gate) in circuit.gates.iter().enumerate() {
        let value = match (gate, signal) {
            (Gate::Input, WEST) => "line.north".into(),
            (Gate::Input, MIDDLE) => "line.middle".into(),
            (Gate::Input, EAST) => "line.south".into(),
            (Gate::Earlier(earlier), _) => {
                kept.insert(earlier);
                format!("before.s{earlier}")
            }
            (Gate::Binary(Op::And, [a, b]), _) => format!("s{a} & s{b}"),
            (Gate::Binary(Op::Or, [a, b]), _) => format!("s{a} | s{b}"),
            (Gate::Binary(Op::Xor, [a, b]), _) => format!("s{a} ^ s{b}"),
            (Gate::Binary(Op::AndNot, [a, b]), _) => format!("s{a} & ~s{b}"),
            (Gate::Input | Gate::Ternary(..), _) => unreachable!("a binary circuit has no such gate"),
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
