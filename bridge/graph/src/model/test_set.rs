//! Holds sets of tests as bits, so that one walk over the graph can follow a whole batch of tests at once.

use std::sync::OnceLock;

/// How many 64-bit numbers a [`TestSet`] has.
const WORDS: usize = 16;
/// How many tests a batch has.
pub(crate) const BATCH_SIZE: usize = WORDS * 64;
/// The memory that a graph may spend on [`KnownRuns`].
const MAX_KEPT_BYTES: usize = 32 << 20;

/// A set of tests from one batch, with a bit for each test.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct TestSet([u64; WORDS]);

impl TestSet {
    pub(crate) const NONE: Self = Self([0; WORDS]);

    /// The set that has only the test at position `bit` of the batch.
    pub(crate) fn only(bit: usize) -> Self {
        let mut tests = Self::NONE;
        tests.0[bit / 64] = 1 << (bit % 64);
        tests
    }

    pub(crate) fn has(&self, bit: usize) -> bool {
        self.0[bit / 64] & (1 << (bit % 64)) != 0
    }

    /// The tests that are in both sets.
    pub(crate) fn and(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }

    pub(crate) fn without(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    /// Adds the tests of `other`, and returns whether any of them was new.
    pub(crate) fn add(&mut self, other: Self) -> bool {
        let before = *self;
        self.0 = std::array::from_fn(|word| before.0[word] | other.0[word]);
        *self != before
    }
}

/// A [`TestSet`] for each entry, which is the number of a node, or of a group or part of the graph's links.
///
/// A batch of tests mostly reaches few entries, so only those take room.
#[derive(Clone)]
pub(crate) struct TestTable {
    /// For each entry, the position of its set in `sets`. All empty entries share position 0.
    slots: Vec<u32>,
    sets: Vec<TestSet>,
}

impl TestTable {
    pub(crate) fn new(length: usize) -> Self {
        Self { slots: vec![0; length], sets: vec![TestSet::NONE] }
    }

    pub(crate) fn get(&self, entry: usize) -> TestSet {
        self.sets[self.slots[entry] as usize]
    }

    /// Adds `tests` to the set of `entry`, and returns whether any of them was new.
    pub(crate) fn add(&mut self, entry: usize, tests: TestSet) -> bool {
        if tests == TestSet::NONE {
            return false;
        }
        if self.slots[entry] == 0 {
            self.slots[entry] = self.sets.len() as u32;
            self.sets.push(tests);
            return true;
        }
        self.sets[self.slots[entry] as usize].add(tests)
    }
}

/// Remembers which nodes each batch of tests can run. That is the same for every question about one graph.
#[derive(Default)]
pub(crate) struct KnownRuns(Vec<OnceLock<TestTable>>);

impl KnownRuns {
    /// Makes room for as many batches as are sure to fit in [`MAX_KEPT_BYTES`].
    pub(crate) fn new(node_count: usize, test_count: usize) -> Self {
        let fitting = MAX_KEPT_BYTES / (node_count.max(1) * size_of::<TestSet>());
        Self(vec![OnceLock::new(); test_count.div_ceil(BATCH_SIZE).min(fitting)])
    }

    /// The place for the table of this batch, if there is room for it.
    pub(crate) fn slot(&self, batch: usize) -> Option<&OnceLock<TestTable>> {
        self.0.get(batch)
    }
}
