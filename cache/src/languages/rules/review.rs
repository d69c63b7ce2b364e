//! The rules for how code and its changes are measured and reviewed.

/// What a language says about how code and its changes are measured and reviewed.
pub struct ReviewRules {}

impl ReviewRules {
    /// The rules of a language that says nothing else.
    pub const DEFAULT: Self = Self {};
}
