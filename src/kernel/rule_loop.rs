//! The one loop that applies a rule. It feeds a circuit line after line, as generated machine code where that is
//! possible, and otherwise as ordinary Rust.

use super::circuit::Circuit;
use super::portable;
use super::scan::{LineLayout, LineScan};
use crate::model::isa::Isa;

/// The loop that runs a [`LineScan`], for one circuit and one [`LineLayout`].
#[derive(Debug)]
pub(crate) struct RuleLoop(Form);

#[derive(Debug)]
enum Form {
    #[cfg(target_arch = "x86_64")]
    Generated(super::jit::Code),
    Life(LineLayout, Isa),
    Interpreted(Circuit, LineLayout, Isa),
}

impl RuleLoop {
    /// Generates machine code for `circuit` if that is possible, and otherwise falls back on a loop in Rust.
    pub(super) fn new(circuit: &Circuit, is_life: bool, layout: LineLayout, isa: Isa) -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(code) = super::jit::Code::new(circuit, layout, isa) {
            return Self(Form::Generated(code));
        }
        Self::without_code(circuit, is_life, layout, isa)
    }

    fn without_code(circuit: &Circuit, is_life: bool, layout: LineLayout, isa: Isa) -> Self {
        Self(if is_life { Form::Life(layout, isa) } else { Form::Interpreted(circuit.clone(), layout, isa) })
    }

    #[inline(always)]
    pub fn run(&self, scan: LineScan) {
        match &self.0 {
            #[cfg(target_arch = "x86_64")]
            Form::Generated(code) => code.run(scan),
            &Form::Life(layout, isa) => isa.run(portable::LifeScan(scan, layout)),
            &Form::Interpreted(ref circuit, layout, isa) => portable::interpret(circuit, scan, layout, isa),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::circuit::Basis;
    use crate::kernel::circuit::tests::assorted_rules;
    use crate::kernel::scan::tests::check;
    use crate::model::rule::Rule;

    #[test]
    fn generated_code_and_the_loops_in_rust_follow_any_rule_on_every_instruction_set() {
        for (rule, isa) in assorted_rules().into_iter().flat_map(|rule| Isa::available().map(move |isa| (rule, isa))) {
            let (circuit, is_life) = (Circuit::new(&rule, Basis::of(isa)), rule == Rule::life());
            for layout in [LineLayout::Apart, LineLayout::Packed] {
                let rule_loops = [RuleLoop::new, RuleLoop::without_code].map(|new| new(&circuit, is_life, layout, isa));
                assert_eq!(matches!(rule_loops[0].0, Form::Life(..) | Form::Interpreted(..)), isa == Isa::Portable);
                rule_loops.iter().for_each(|rule_loop| check(&rule, layout, |scan| rule_loop.run(scan)));
            }
        }
    }
}
