//! Defines what a client can ask to have done to a method's parameters.

#[derive(Clone)]
pub enum Alteration {
    Add(NewParameter),
    /// Adds a `CancellationToken`, whatever type is given. Each call passes the token that it has in scope.
    AddToken(NewParameter),
    /// Removes the parameter of this name.
    Remove(String),
    /// Puts the parameters into the order of these names.
    Reorder(Vec<String>),
}

#[derive(Clone, Default)]
pub struct NewParameter {
    pub name: String,
    /// Its type, with any `ref`, `out` or `in`.
    pub written_type: String,
    pub default_value: Option<String>,
    /// The expression that calls pass for it.
    pub argument: Option<String>,
    /// Its place, counted from 1. Without one, it goes as late as it can.
    pub position: Option<usize>,
}
