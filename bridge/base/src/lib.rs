//! This crate holds what every layer above needs and none owns. It knows neither workspaces nor features.
//!
//! - [`error`] is how a call fails. [`coverage`] and [`gap`] are how an answer says what it may lack.
//! - [`cancellation`], [`progress`] and [`policy`] are the limits and the feedback of a call.
//! - [`settings`] reads what users configure, and [`durable`] writes files so that a crash leaves them whole.
//! - [`secrets`] hides credentials in what is shown.
//! - [`diff`], [`phrases`], [`rows`], [`wildcard`] and [`xml`] are small tools for text.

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
