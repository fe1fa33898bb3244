//! Numbered items, in sets that can be joined.

pub(crate) struct Sets {
    parents: Vec<usize>,
}

impl Sets {
    pub fn new(items: usize) -> Self {
        Self { parents: (0..items).collect() }
    }

    /// The least item of an item's set.
    pub fn leader(&mut self, mut item: usize) -> usize {
        while self.parents[item] != item {
            self.parents[item] = self.parents[self.parents[item]];
            item = self.parents[item];
        }
        item
    }

    /// False if they were in one set already.
    pub fn join(&mut self, a: usize, b: usize) -> bool {
        let [a, b] = [a, b].map(|item| self.leader(item));
        self.parents[a.max(b)] = a.min(b);
        a != b
    }

    /// Sorts values, one for each item, into its sets. They stay in order.
    pub fn gather<T>(&mut self, values: impl IntoIterator<Item = T>) -> Vec<Vec<T>> {
        let (mut sets, mut places) = (Vec::<Vec<T>>::new(), Vec::new());
        for (item, value) in values.into_iter().enumerate() {
            let place = places.get(self.leader(item)).copied().unwrap_or(sets.len());
            sets.resize_with(sets.len().max(place + 1), Vec::new);
            sets[place].push(value);
            places.push(place);
        }
        sets
    }
}
