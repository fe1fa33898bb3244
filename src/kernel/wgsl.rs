//! Writes a rule's circuit in WGSL, the language of the GPU's shaders.

use super::circuit::{Basis, Circuit, EAST, Gate, MIDDLE, Op, WEST};
use crate::model::rule::Rule;
use std::collections::BTreeSet;

/// Returns WGSL that declares `feed(before: Signals, line: Line) -> Signals`. The shader calls it on columns of three
/// cells, from west to east, and the `output` that it returns is the next state of the centre of the last three.
///
/// The shader must declare `Line`, with a `north`, a `middle` and a `south`, and their type, `Rows`. Empty space must
/// stay empty under `rule`.
///
/// The gates have two inputs, as WGSL's operators do. NVIDIA's compiler merges them into three-input instructions, and
/// needs fewer of those than if it is given a ternary circuit that has been written out as two-input gates.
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
