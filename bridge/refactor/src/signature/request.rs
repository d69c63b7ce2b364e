//! This file defines what a client can ask to have done to a function's parameters.

#[derive(Clone)]
pub enum Alteration {
    Add(NewParameter),
    /// Adds C#'s `CancellationToken`, whatever type is given. Each call passes the token that it has in scope.
    AddToken(NewParameter),
    /// Removes the parameter of this name.
    Remove(String),
    /// Puts the parameters into the order of these names.
    Reorder(Vec<String>),
}

#[derive(Clone, Default)]
pub struct NewParameter {
    pub name: String,
    /// Its type, with any of C#'s `ref`, `out` and `in`. It is empty if none is to be written.
    pub written_type: String,
    pub default_value: Option<String>,
    /// The expression that calls pass for it.
    pub argument: Option<String>,
    /// Its place, counted from 1. Without one, it goes as late as it can.
    pub position: Option<usize>,
}
