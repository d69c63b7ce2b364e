//! Turns the links that navigation has found into a page of rows, for the tools that follow calls and types.

use std::collections::HashMap;

use symbridge_base::error::Result;
use symbridge_navigate::links::{Endpoint, Link};
use symbridge_navigate::occurrences::Site;
use symbridge_workspace::Workspace;

use super::paging::{LIST_BUDGET, Paging};
use crate::results::code::{CodeLine, Declaration};
use crate::results::links::{LinkCount, LinkKind, LinkRow, LinkSummary, LinkTarget};
use crate::results::page::Listing;

/// The links of one kind that one symbol has.
pub(super) struct LinkGroup {
    pub(super) relation: LinkKind,
    /// The symbol's name path.
    pub(super) of: String,
    pub(super) links: Vec<Link>,
}

/// Counts the symbols that `groups` link by `relation`. A symbol is confirmed if any link to it is.
pub(super) fn count(groups: &[LinkGroup], relation: LinkKind) -> LinkCount {
    let mut is_confirmed = HashMap::new();
    for group in groups.iter().filter(|group| group.relation == relation) {
        for link in &group.links {
            *is_confirmed.entry(link.key()).or_insert(false) |= link.unverified.is_none();
        }
    }
    let confirmed = is_confirmed.values().filter(|&&is_confirmed| is_confirmed).count();
    LinkCount { relation, confirmed, unverified: is_confirmed.len() - confirmed }
}

/// Lists the links group by group. The unverified ones of all groups come last. Blocks.
pub(super) fn list(
    workspace: &Workspace,
    summary: LinkSummary,
    groups: &[LinkGroup],
    paging: &Paging,
) -> Result<Listing<LinkSummary, LinkRow>> {
    let mut links = Vec::new();
    for group in groups {
        links.extend(group.links.iter().map(|link| (group, link)));
    }
    links.sort_by_key(|(_, link)| link.unverified.is_some());

    paging.request(LIST_BUDGET).list(summary, links.len(), |position| {
        let (group, link) = links[position];
        link_row(workspace, group, link)
    })
}

fn link_row(workspace: &Workspace, group: &LinkGroup, link: &Link) -> Result<LinkRow> {
    let target = match &link.end {
        Endpoint::At(site) => target_at(workspace, site, link.call_lines.len())?,
        Endpoint::External(name) => LinkTarget::External { name: name.clone(), is_local_value: link.is_local_value },
    };
    Ok(LinkRow {
        relation: group.relation,
        of: group.of.clone(),
        target,
        call_lines: link.call_lines.iter().map(|line| line + 1).collect(),
        is_unverified: link.unverified.is_some(),
        is_cycle: link.is_cycle,
    })
}

/// What a link to `site` shows: the declaration around it, or else the code outside all declarations.
/// Such code is shown as its line if it makes one call, and is only named if it makes several.
fn target_at(workspace: &Workspace, site: &Site, call_count: usize) -> Result<LinkTarget> {
    let document = workspace.document(&site.file)?;
    let path = &site.file.path;
    Ok(match site.symbol() {
        Some(id) if id < document.outline.symbols.len() => {
            LinkTarget::Declaration(Declaration::in_document(&document, id))
        }
        _ if call_count > 1 => LinkTarget::TopLevelCode { path: path.clone(), line: site.line + 1 },
        _ => LinkTarget::Line(CodeLine::new(path, &document.source, site.line, site.offset)),
    })
}
