//! Campaigns for the tools that answer from the relation graph.

pub(crate) mod dead;
pub(crate) mod ranking;
pub(crate) mod scaling;
pub(crate) mod speed;
