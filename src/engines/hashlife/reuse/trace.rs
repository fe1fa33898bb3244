//! Writing a record as CSV, for other programs such as cache simulators.

use super::record::Record;
use crate::quadtree::Store;
use std::io::{self, Write};

pub(crate) const TRACE_HEADER: &str = "lookup,result,level,hit,parent\n";
const BUFFER: usize = 64 << 10;

impl Record {
    pub fn write_trace(&mut self, store: &Store, out: &mut dyn Write) -> io::Result<()> {
        self.unify(store);
        let (mut text, mut digits, mut count) = (Vec::from(TRACE_HEADER), itoa::Buffer::new(), 0);
        for (parent, positions) in self.groups() {
            for lookup in self.lookups[positions].iter().filter(|lookup| lookup.is_counted()) {
                let result = lookup.result();
                for field in [count, result, self.levels[result].into(), (!lookup.is_miss()).into()] {
                    text.extend_from_slice(digits.format(field).as_bytes());
                    text.push(b',');
                }
                text.extend_from_slice(parent.map_or("", |parent| digits.format(parent)).as_bytes());
                text.push(b'\n');
                count += 1;
            }
            if text.len() > BUFFER {
                out.write_all(&text)?;
                text.clear();
            }
        }
        out.write_all(&text)
    }
}
