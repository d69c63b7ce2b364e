//! What only C# has: refactorings, framework wiring, packages and the `dotnet` command.

pub mod cli;
pub mod examples;
pub mod outdated;
pub mod packages;
pub mod refactor;
pub mod wiring;
