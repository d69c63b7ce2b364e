//! The rules for how source files are grouped into projects.

/// What a language says about how source files are grouped into projects.
pub struct ProjectRules {}

impl ProjectRules {
    /// The rules of a language that says nothing else.
    pub const DEFAULT: Self = Self {};
}
