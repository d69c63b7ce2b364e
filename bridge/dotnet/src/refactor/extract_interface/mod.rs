//! Declares a type's public members in a new interface, which the type then implements.

mod members;
mod plan;
mod text;

pub use plan::plan;
