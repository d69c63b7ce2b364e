//! Wiring is what .NET frameworks connect at run time, such as a service with its implementation or a URL with its
//! action. This module works it out from C# syntax.
//!
//! It errs one way only: what the text does not decide is an entry that says so, never a guess.
//!
//! There are three steps, whose results `store` keeps:
//! 1. `read` turns each file into calls, attributes and constants. They depend on that file alone.
//! 2. `program` puts the files together, and says what a name means at a place.
//! 3. Each file of `frameworks` adds what one framework does to the `findings`, which become a [`Wiring`].
//!
//! [`select`] then picks the entries that a query asks for. Each holds its facts as a [`Connection`].
//!
//! In these files "the text" is the C# source as it is written, with nothing compiled or run, and "the source" is the
//! code of the project, as opposed to that of a library.

mod connection;
mod findings;
mod frameworks;
mod model;
mod program;
mod read;
mod route;
mod select;
mod service_key;
mod store;
#[cfg(test)]
mod tests;
mod url;

pub use connection::{
    Address, Connection, Consumer, Creation, Delivery, EntityMapping, Key, Lifetime, MessageKind, OptionsSource,
    RegistrationNote, RouteNote, RouteTarget, ServiceRegistration, StageKind,
};
pub use frameworks::may_pass_messages;
pub use model::{Entry, Kind, Link, Role, WiredCall, Wiring};
pub use select::{Basis, Selection, select};
pub use store::{whole, wiring};
