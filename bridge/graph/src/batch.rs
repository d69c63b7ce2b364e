//! Sets of tests from one batch, a bit for each test.

const WORDS: usize = 16;
/// How many tests a batch has.
pub(crate) const BATCH: usize = WORDS * 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Tests([u64; WORDS]);

impl Tests {
    pub(crate) const NONE: Self = Self([0; WORDS]);

    pub(crate) fn only(bit: usize) -> Self {
        let mut tests = Self::NONE;
        tests.0[bit / 64] = 1 << (bit % 64);
        tests
    }

    pub(crate) fn has(&self, bit: usize) -> bool {
        self.0[bit / 64] & (1 << (bit % 64)) != 0
    }

    pub(crate) fn and(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] & other.0[at]))
    }

    pub(crate) fn without(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] & !other.0[at]))
    }

    /// Whether that added any.
    pub(crate) fn add(&mut self, other: Self) -> bool {
        let before = *self;
        self.0 = std::array::from_fn(|at| before.0[at] | other.0[at]);
        *self != before
    }
}

/// A set for each node, group or part. A batch mostly comes to few of them, so only those take room.
#[derive(Clone)]
pub(crate) struct TestTable {
    /// Places in `sets`, whose first is empty.
    slots: Vec<u32>,
    sets: Vec<Tests>,
}

impl TestTable {
    pub(crate) fn new(length: usize) -> Self {
        Self { slots: vec![0; length], sets: vec![Tests::NONE] }
    }

    pub(crate) fn get(&self, at: usize) -> Tests {
        self.sets[self.slots[at] as usize]
    }

    /// Whether that added any.
    pub(crate) fn add(&mut self, at: usize, tests: Tests) -> bool {
        if tests == Tests::NONE {
            return false;
        }
        if self.slots[at] == 0 {
            self.slots[at] = self.sets.len() as u32;
            self.sets.push(tests);
            return true;
        }
        self.sets[self.slots[at] as usize].add(tests)
    }
}
