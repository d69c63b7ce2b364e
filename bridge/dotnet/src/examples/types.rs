//! Defines the request for examples, and its result.

use serde::Serialize;
use symbridge_base::coverage::Coverage;
use symbridge_cache::text::RelPath;
use symbridge_verify::Problem;
use symbridge_workspace::Place;

/// The diagnostic to find examples for.
pub struct Wanted {
    /// Its id, such as `CS8602`.
    pub id: String,
    /// The file or folder in which it occurs.
    pub place: Place,
    /// The line of the occurrence to start from, counted from 1. Without it, the first is taken.
    pub line: Option<u32>,
    /// The most examples to return.
    pub limit: usize,
}

pub struct Examples {
    /// The occurrence that the search started from.
    pub problem: Problem,
    pub resemblance: Resemblance,
    pub help_link: Option<String>,
    /// Whether the server has a fix for the occurrence.
    pub has_fix: bool,
    /// The examples, most alike first.
    pub examples: Vec<Example>,
    /// How many other places resemble the occurrence, whether or not they were tried.
    pub candidates: usize,
    pub coverage: Coverage,
}

/// What all candidates have in common with the diagnostic's code.
#[derive(Debug, PartialEq, Serialize)]
pub struct Resemblance {
    /// The grammar's name for their syntax, such as `invocation_expression`.
    pub node_kind: String,
    /// The member or type that they all use, if the search asked for one.
    pub name: Option<String>,
}

#[derive(Serialize)]
pub struct Example {
    pub path: RelPath,
    /// The line that resembles the diagnostic's, counted from 0.
    pub line: u32,
    /// The number of the first of `lines`, counted from 0.
    pub first_line: u32,
    /// The code, without the indentation that all its lines share.
    pub lines: Vec<String>,
}
