//! The rules for how the uses of names are linked to their declarations.

/// What a language says about how the uses of names are linked to their declarations.
pub struct LinkingRules {}

impl LinkingRules {
    /// The rules of a language that says nothing else.
    pub const DEFAULT: Self = Self {};
}
