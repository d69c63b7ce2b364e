//! The rules for how an edit is checked for new errors.

/// What a language says about how an edit is checked for new errors.
pub struct CheckingRules {}

impl CheckingRules {
    /// The rules of a language that says nothing else.
    pub const DEFAULT: Self = Self {};
}
