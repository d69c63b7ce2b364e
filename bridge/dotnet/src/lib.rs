//! This crate holds the features that only C# and .NET have.
//!
//! None of them guesses. The compiler says what a name means, and what neither it nor the text decides is reported
//! as a gap or an objection.
//!
//! | Module | Job |
//! |---|---|
//! | [`refactor`] | Plans C# refactorings as drafts |
//! | [`examples`] | Finds code that is like a diagnostic's and does not get it |
//! | [`wiring`] | Finds what frameworks connect at run time, such as routes and services |
//! | [`packages`] | Compares the public APIs of two versions of a NuGet package |
//! | [`outdated`] | Asks a project's feeds for newer packages |
//! | [`cli`] | Runs the `dotnet` executable |
//! | `csharp` | Reads syntax trees, for `refactor` and `examples` |
//! | `refusal` | Words the error for code that cannot be changed with certainty |

pub mod cli;
mod csharp;
pub mod examples;
pub mod outdated;
pub mod packages;
pub mod refactor;
mod refusal;
pub mod wiring;
