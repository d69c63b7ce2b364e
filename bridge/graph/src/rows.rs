//! A table of many short lists is stored in two flat vectors, so that making or copying it takes two allocations.

use std::ops::Index;

/// A list of lists, which is indexed like a `Vec<Vec<T>>`.
#[derive(Clone)]
pub struct Rows<T> {
    items: Vec<T>,
    /// Row `n` is `items[starts[n]..starts[n + 1]]`.
    starts: Vec<usize>,
}

impl<T> Rows<T> {
    /// The number of rows.
    pub(crate) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn iter(&self) -> impl Iterator<Item = &[T]> + Clone {
        (0..self.len()).map(|row| &self[row])
    }

    /// Adds `item` to the row that is being written.
    pub(crate) fn push(&mut self, item: T) {
        self.items.push(item);
    }

    /// Ends the row that is being written, and begins the next.
    pub(crate) fn end_row(&mut self) {
        self.starts.push(self.items.len());
    }

    pub(crate) fn row_mut(&mut self, row: usize) -> &mut [T] {
        &mut self.items[self.starts[row]..self.starts[row + 1]]
    }
}

impl<T: Copy + Default> Rows<T> {
    /// Sorts items into `row_count` rows. Each entry is a row's number and an item, and the items keep their order.
    pub(crate) fn from_entries(row_count: usize, entries: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        let mut starts = vec![0; row_count + 1];
        // This is a counting sort. The rows' lengths are counted first, and their running sums are the rows' starts.
        for (row, _) in entries.clone() {
            starts[row + 1] += 1;
        }
        for row in 0..row_count {
            starts[row + 1] += starts[row];
        }

        let mut items = vec![T::default(); starts[row_count]];
        let mut next_free = starts.clone();
        for (row, item) in entries {
            items[next_free[row]] = item;
            next_free[row] += 1;
        }
        Self { items, starts }
    }
}

impl<T> Default for Rows<T> {
    fn default() -> Self {
        Self { items: Vec::new(), starts: vec![0] }
    }
}

impl<T> Index<usize> for Rows<T> {
    type Output = [T];

    fn index(&self, row: usize) -> &[T] {
        &self.items[self.starts[row]..self.starts[row + 1]]
    }
}
