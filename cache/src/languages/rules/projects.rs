//! These are the rules for how source files are grouped into projects, and for what they may hold besides code.

/// What a language says about its projects and their files.
pub struct ProjectRules {
    /// Whether .NET solutions and project files decide which of its files are compiled, as they do for C#.
    ///
    /// Its server is then started with the chosen projects, and knows nothing of a file outside them. Leave this off
    /// for a language whose server finds the projects itself.
    pub uses_msbuild: bool,
    /// Whether a build compiles every source in a folder, and not only those that others import.
    pub compiles_whole_folders: bool,
    /// Whether text can be assigned without quotes, as in a shell script's `password=sesame`.
    ///
    /// The search for secrets then takes such a value for text, and not for the name of a variable.
    pub assigns_unquoted_text: bool,
}

impl ProjectRules {
    /// The rules of a language that says nothing else.
    pub(crate) const DEFAULT: Self =
        Self { uses_msbuild: false, compiles_whole_folders: false, assigns_unquoted_text: false };
}
