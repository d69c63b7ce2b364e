//! These rules say what refactorings can do in a language, and with which programs.

/// What a language says about refactorings.
pub struct RefactoringRules {
    /// Which code knows how the language writes its imports, parameters and calls. Without any, files move without
    /// their imports, and neither parameters nor declarations can be refactored. C# has a crate of its own.
    pub refactorer: Option<Refactorer>,
    /// What stands before and after an attribute's name and arguments, such as `#[` and `]`.
    pub attribute_marks: Option<(&'static str, &'static str)>,
    /// The codes with which the compiler reports an unused import, or where it has no codes, words of its message.
    pub unused_import_marks: &'static [&'static str],
    /// The programs that may be the project's formatter, in the order in which they are looked for.
    pub formatters: &'static [Formatter],
    /// Whether the language's server formats as the project's own formatter would.
    pub server_formats: bool,
    /// Returns texts for a source file that each use what `names` lead to in `module`, as `["Client", "get"]` do in
    /// `httpx`. The last name is the last word of each text. `host` is the text of the file that they stand in for.
    pub library_probes: Option<LibraryProbes>,
}

pub type LibraryProbes = fn(host: &str, module: &[&str], names: &[&str]) -> Vec<String>;

impl RefactoringRules {
    /// The rules of a language that says nothing else.
    pub(crate) const DEFAULT: Self = Self {
        refactorer: None,
        attribute_marks: None,
        unused_import_marks: &[],
        formatters: &[],
        server_formats: true,
        library_probes: None,
    };
}

/// The syntaxes that refactorings are written for. Each has a file in the modules of the `edit` and `refactor` crates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refactorer {
    TypeScript,
    Python,
    Go,
    Rust,
}

/// A program that reads a file's text from its standard input, and prints it formatted.
pub struct Formatter {
    pub program: &'static str,
    /// `{path}` stands for the file's path, and `{edition}` for the edition of its Cargo package.
    pub arguments: &'static [&'static str],
    /// The arguments with which it only sorts imports and removes the unused ones, if it can.
    pub import_arguments: Option<&'static [&'static str]>,
    /// A project uses it if a folder above the file has a file whose name begins with one of these.
    pub settings_files: &'static [&'static str],
    /// So does a project that has one of these files with this text in it.
    pub mentions: &'static [(&'static str, &'static str)],
}
