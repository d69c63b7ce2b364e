//! These rules say how an edit is checked for new errors, and which other files it can break.

use crate::outline::{Outline, Symbol};
use crate::text::{Source, Span};

/// What a language says about how an edit is checked for new errors.
///
/// With the defaults, any change to a declaration counts as one that other files can see. That is safe, and only makes
/// a check look at more files.
pub struct CheckingRules {
    /// The command-line compiler that gives verdicts, if there is one that is quick enough. Without it, or where it is
    /// not installed, the language server gives them.
    pub toolchain: Option<Toolchain>,
    /// Finds an error that the grammar accepts, such as wrong indentation in Python. It is given only files that parse.
    pub find_syntax_error: fn(&Source, &Outline) -> Option<SyntaxError>,
    /// Whether a project is built with several sets of `#if` symbols, of which a server may compile only one.
    pub has_build_configurations: bool,
    /// The names of declarations whose errors belong to a whole program, such as a second `Main`. Servers that check
    /// file by file miss those.
    pub program_entry_points: &'static [&'static str],
    /// The files whose types the server checks only if they ask for it.
    pub opt_in_checking: Option<OptInChecking>,
    /// The files that a build reads for this language, besides those that its grammars read.
    pub build_inputs: BuildInputs,

    /// The servers' codes for a name that does not exist, such as `CS0103`. Such an error gets the nearest real names
    /// as a hint.
    pub unknown_name_codes: &'static [&'static str],
    /// The servers' codes for a call that fits no overload, or several. Such an error gets the overloads as a hint.
    pub misfit_call_codes: &'static [&'static str],

    /// Whether a function's header says all that its callers' compiler needs, so that a change to its body cannot break
    /// them. It does for `def total() -> int:`, but not for `def total():`, whose type is inferred from its body.
    pub header_states_type: fn(&Symbol) -> bool,
    /// Whether the header of every declaration states its type, fields and properties included, as it does in C#.
    pub all_headers_state_types: bool,
    /// The beginnings of assignments in a method's body that give its object a member, such as `self.`.
    pub member_assignments: &'static [&'static str],
    /// Whether code depends on a member only by naming it, or by deriving from its type. That is not so where a value
    /// can fit a type by its shape. The exceptions are the members that the linking rules say syntax calls.
    pub members_are_used_by_name: bool,
    /// The name that the outline gives to an indexer, which code uses without naming it.
    pub indexer_name: Option<&'static str>,
    /// An ending that uses of a name may leave out, as `[Obsolete]` does for `ObsoleteAttribute`.
    pub optional_name_suffix: Option<&'static str>,

    /// Text that marks a line outside all declarations as one that can change what names mean in any file, such as
    /// `global using`.
    pub far_reaching_marks: &'static [&'static str],
    /// Whether removing an import can break only the file that had it. That is not so if other files can import the
    /// name from there, or if the file's declarations then silently mean something else.
    pub imports_are_private: bool,
    /// A file declares globals unless it has one of these words, such as `import` or `export`. The list is empty if no
    /// word makes that difference.
    pub module_keywords: &'static [&'static str],
    /// How files are imported, if it is by a path in a string.
    pub path_imports: Option<PathImports>,
}

/// The compilers that symbridge can run on a copy of a project. Each has a module in `bridge/toolchain`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Toolchain {
    Tsc,
    /// ty, pyrefly, mypy and pyright.
    PythonCheckers,
    Go,
    Cargo,
}

/// An error that [`CheckingRules::find_syntax_error`] has found.
pub struct SyntaxError {
    pub span: Span,
    pub message: &'static str,
}

/// A type of file that is checked only if it holds a marker.
pub struct OptInChecking {
    /// The name of the file type, such as `javascript`.
    pub file_type: &'static str,
    /// The text that turns checking on, such as `@ts-check`.
    pub marker: &'static str,
}

/// The extensions of the files that a build reads.
pub struct BuildInputs {
    /// The language's own sources, such as `cs`. This is needed only where MSBuild compiles them.
    pub sources: &'static [&'static str],
    /// Files of another form that hold code of the language, such as `razor` and `vue`.
    pub other_sources: &'static [&'static str],
    /// The files that describe a build by MSBuild, such as `csproj`.
    pub project_files: &'static [&'static str],
}

/// The rules for imports such as `import cart from './cart'`, where the importer chooses the name.
pub struct PathImports {
    /// Text that shows that a file exports something without a name, such as `export default`.
    pub nameless_export_marks: &'static [&'static str],
    /// Returns the names that an import gives to such an export. It gets the statement up to the path's opening quote,
    /// such as `import cart, { total } from `.
    pub chosen_names: fn(&str) -> Vec<&str>,
}

impl BuildInputs {
    pub(crate) const NONE: Self = Self { sources: &[], other_sources: &[], project_files: &[] };
}

impl CheckingRules {
    /// The rules of a language that says nothing else.
    pub(crate) const DEFAULT: Self = Self {
        toolchain: None,
        find_syntax_error: |_, _| None,
        has_build_configurations: false,
        program_entry_points: &[],
        opt_in_checking: None,
        build_inputs: BuildInputs::NONE,
        unknown_name_codes: &[],
        misfit_call_codes: &[],
        header_states_type: |_| false,
        all_headers_state_types: false,
        member_assignments: &[],
        members_are_used_by_name: false,
        indexer_name: None,
        optional_name_suffix: None,
        far_reaching_marks: &[],
        imports_are_private: false,
        module_keywords: &[],
        path_imports: None,
    };
}

/// Serves as `header_states_type` where a return type is inferred unless it is written.
pub(in crate::languages) fn has_written_type(function: &Symbol) -> bool {
    function.written_type.is_some()
}
