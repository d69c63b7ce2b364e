//! Compares the public APIs of two versions of a package in the local NuGet cache.
//!
//! Nothing here downloads a package or runs its code. The steps are:
//!
//! 1. `builds` finds the assemblies of both versions.
//! 2. `reader` has the built-in C# program describe them, in the types of `metadata`.
//! 3. `surface` reduces each description to `Item`s: what code may rely on, and what it must comply with.
//! 4. `compare` turns two surfaces into `Difference`s, and `upgrade` gathers the result.
//! 5. `uses` finds the places in the repository that name something broken.

mod builds;
mod compare;
mod difference;
mod item;
mod members;
mod metadata;
mod reader;
mod referenced;
mod surface;
#[cfg(test)]
mod tests;
mod upgrade;
pub mod uses;

pub use builds::{Build, builds};
pub use difference::{Aspect, Change, Detail, Difference, Property, TypeParameterId};
pub use metadata::{TypeName, Variance};
pub use upgrade::{Release, Upgrade, upgrade};
