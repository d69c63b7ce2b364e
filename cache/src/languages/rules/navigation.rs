//! The rules for how symbols are named, found and followed.

/// What a language says about how symbols are named, found and followed.
pub struct NavigationRules {
    /// Whether two callables of one name in one scope are two symbols. Where they are not, they are signatures of one
    /// function, a getter and its setter, or alternatives.
    pub has_overloads: bool,
}

impl NavigationRules {
    /// The rules of a language that says nothing else.
    pub const DEFAULT: Self = Self { has_overloads: false };
}
