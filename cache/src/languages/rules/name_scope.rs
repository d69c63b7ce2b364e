//! How much of a project shares one space of names.

/// The files among which one name means one declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameScope {
    /// Each file is a module of its own, as in Python.
    File,
    /// The files of a folder are one package, as in Go.
    Folder,
    /// A namespace can span any files, as in C#.
    Project,
}
