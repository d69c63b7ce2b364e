//! The rules for how declarations are laid out, edited and renamed.

/// What a language says about how declarations are laid out, edited and renamed.
pub struct EditingRules {}

impl EditingRules {
    /// The rules of a language that says nothing else.
    pub const DEFAULT: Self = Self {};
}
