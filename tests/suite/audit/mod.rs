//! Metrics, reduced source, and analyzing other repositories.

#[cfg(unix)]
mod analyzing;
mod metrics;
mod reducing;
