//! The rules for how tests are recognized.

/// What a language says about how tests are recognized.
pub struct TestingRules {}

impl TestingRules {
    /// The rules of a language that says nothing else.
    pub const DEFAULT: Self = Self {};
}
