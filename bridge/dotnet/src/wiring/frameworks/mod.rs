//! Each file here knows one framework, or one part of one, and adds what that connects to the findings.
//!
//! To support another framework, add a file with a `find` function, call it below, and let its calls pass the filters
//! in `read/filters.rs`.

mod controllers;
mod endpoints;
mod entities;
mod groups;
mod injection;
mod options;
mod razor;
mod registrations;
mod requests;
mod route_attributes;
mod services;

pub use requests::may_pass_messages;

use symbridge_workspace::caches::FileSet;

use super::findings::Findings;
use super::program::Program;
use super::read::{RazorFile, SettingsFile};

/// Runs the reader of every framework.
pub(super) fn find_all<'p>(
    program: &'p Program,
    settings: &FileSet<SettingsFile>,
    pages: &FileSet<RazorFile>,
) -> Findings<'p> {
    let mut findings = Findings::new(program);
    let registrations = services::find(&mut findings);
    requests::find(&mut findings);
    let mounts = endpoints::find(&mut findings);
    controllers::find(&mut findings, &mounts);
    entities::find(&mut findings);

    // This has to wait for the readers above, which say which classes a container creates.
    injection::find(&mut findings);
    // Options are read through injected services, so this needs the injections before they are used up.
    options::find(&mut findings, settings);
    injection::match_with_registrations(&mut findings, &registrations);
    razor::find(&mut findings, pages, &registrations);
    findings
}
