//! The rules for how symbols are named, found and followed.

/// What a language says about how symbols are named, found and followed.
pub struct NavigationRules {}

impl NavigationRules {
    /// The rules of a language that says nothing else.
    pub const DEFAULT: Self = Self {};
}
