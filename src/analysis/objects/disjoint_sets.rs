//! Union-find: numbered items, in sets that can be joined.

pub(crate) struct DisjointSets {
    parents: Vec<usize>,
}

impl DisjointSets {
    /// Puts each of the items `0..items` in a set of its own.
    pub fn new(items: usize) -> Self {
        Self { parents: (0..items).collect() }
    }

    /// Returns the least item in the set of `item`.
    pub fn root(&mut self, mut item: usize) -> usize {
        while self.parents[item] != item {
            self.parents[item] = self.parents[self.parents[item]];
            item = self.parents[item];
        }
        item
    }

    /// Joins the sets of `a` and `b`. Returns false if they were one set already.
    pub fn join(&mut self, a: usize, b: usize) -> bool {
        let [a, b] = [a, b].map(|item| self.root(item));
        self.parents[a.max(b)] = a.min(b);
        a != b
    }

    /// Groups `values`, of which there is one for each item, by their items' sets. The values keep their order.
    pub fn gather<T>(&mut self, values: impl IntoIterator<Item = T>) -> Vec<Vec<T>> {
        let (mut sets, mut places) = (Vec::<Vec<T>>::new(), Vec::new());
        for (item, value) in values.into_iter().enumerate() {
            let place = places.get(self.root(item)).copied().unwrap_or(sets.len());
            sets.resize_with(sets.len().max(place + 1), Vec::new);
            sets[place].push(value);
            places.push(place);
        }
        sets
    }
}
