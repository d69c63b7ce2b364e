//! What every layer above needs and none owns: errors, coverage, settings and durable files.

pub mod cancellation;
pub mod coverage;
pub mod diff;
pub mod durable;
pub mod error;
pub mod gap;
pub mod phrases;
pub mod policy;
pub mod progress;
pub mod rows;
pub mod secrets;
pub mod settings;
pub mod wildcard;
pub mod xml;

#[cfg(test)]
#[path = "../../../tests/fuzzer.rs"]
mod fuzzer;
