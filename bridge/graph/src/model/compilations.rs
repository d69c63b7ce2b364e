//! Records which files can use which, by the projects or packages that compile them.

/// The groups of files that are compiled alike, and how those groups depend on each other.
///
/// A *compilation* holds the files that have the same .NET projects and the same Cargo package, and goes by its
/// position in these tables. The files that no project compiles can use all others, and all others can use them.
#[derive(Default)]
pub(crate) struct Compilations {
    /// The .NET projects of each compilation.
    pub(crate) projects: Vec<Vec<usize>>,
    /// `sees[a][b]` says whether code in `a` can name the declarations of `b`. Cargo packages do not limit that,
    /// because a macro can name the declarations of the package that uses it.
    pub(crate) sees: Vec<Vec<bool>>,
    /// `runs[a][b]` says whether the code of `b` is in the program that runs the tests of `a`.
    pub(crate) runs: Vec<Vec<bool>>,
}
