//! Defines the graph and the tables that it is made of. Nothing here builds a graph or changes one.

mod compilations;
mod counterparts;
mod graph;
mod hierarchy;
mod link_tables;
mod links;
mod test_case;
mod test_set;

pub(crate) use compilations::Compilations;
pub use graph::{File, Graph};
pub(crate) use graph::{NameTable, Node};
pub use hierarchy::TypeRelation;
pub(crate) use hierarchy::{Hierarchy, RelatedTypes};
pub(crate) use link_tables::{Aliases, LinkTables};
pub use links::{Links, Use, UseKind};
pub(crate) use test_case::Bodies;
pub use test_case::TestCase;
pub(crate) use test_set::{BATCH_SIZE, KnownRuns, TestSet, TestTable};
