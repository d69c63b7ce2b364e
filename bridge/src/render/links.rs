//! Rows for symbols that are related to another: callers, callees, bases, implementations.

use symbridge_base::error::Result;
use symbridge_base::phrases::{listed, plural};
use symbridge_base::rows::{Row, UNVERIFIED, excerpt};
use symbridge_navigate::links::{Endpoint, Link};
use symbridge_navigate::listing::range;
use symbridge_navigate::name_path::print;
use symbridge_workspace::Workspace;

use super::page::{LIST_BUDGET, Paging};

const LISTED_CALL_LINES: usize = 8;

/// Each group of links under its title. The unverified ones of all groups come last.
pub(crate) fn page(
    workspace: &Workspace,
    header: &str,
    groups: &[(String, &[Link])],
    paging: &Paging,
) -> Result<String> {
    let mut rows: Vec<(&str, &Link)> =
        groups.iter().flat_map(|(title, links)| links.iter().map(move |it| (&**title, it))).collect();
    rows.sort_by_key(|(_, link)| link.unverified.is_some());
    let row = |at: usize| {
        let (title, link) = rows[at];
        let section = if link.unverified.is_some() { UNVERIFIED } else { "" };
        let (place, text) = link_row(workspace, link)?;
        Ok(Row { headings: vec![section.to_owned(), title.to_owned(), place], text })
    };
    Ok(paging.page(header, rows.len(), paging.budget(LIST_BUDGET), row)?.text)
}

/// `3 callers`, and `, 2 unverified` if there are such. A symbol that is linked twice counts once.
pub(crate) fn count<'a>(links: impl Iterator<Item = &'a Link>, noun: &str) -> String {
    let mut confirmed = std::collections::HashMap::new();
    links.for_each(|link| *confirmed.entry(link.key()).or_insert(false) |= link.unverified.is_none());
    let sure = confirmed.values().filter(|is_sure| **is_sure).count();
    match confirmed.len() - sure {
        0 => plural(sure, noun),
        rest => format!("{} and {rest} unverified", plural(sure, noun)),
    }
}

fn link_row(workspace: &Workspace, link: &Link) -> Result<(String, String)> {
    let lines: Vec<u32> = link.call_lines.iter().map(|line| line + 1).collect();
    let calls =
        if lines.is_empty() { String::new() } else { format!(", call at {}", listed(&lines, LISTED_CALL_LINES)) };
    let cycle = if link.is_cycle { " (cycle)" } else { "" };
    let site = match &link.end {
        Endpoint::At(site) => site,
        Endpoint::External(name) if link.unverified.is_some() => {
            return Ok(("not resolved".into(), format!("  {name}{calls}")));
        }
        Endpoint::External(name) if link.is_local_value => {
            return Ok(("outside the project".into(), format!("  {name} (a local value){calls}")));
        }
        Endpoint::External(name) => return Ok(("outside the project".into(), format!("  {name}{calls}"))),
    };
    let document = workspace.document(&site.file)?;
    let symbol = site.symbol().and_then(|id| Some((id, document.outline.symbols.get(id)?)));
    let text = match symbol {
        Some((id, symbol)) => {
            let path = print(document.grammar, &document.outline, id);
            let detail = if lines.is_empty() { format!(": {}", symbol.signature) } else { calls };
            format!("  {} {} {path}{detail}{cycle}", range(symbol), symbol.kind.name())
        }
        None if lines.len() > 1 => format!("  {} code outside any declaration{calls}", site.line + 1),
        None => format!("  {} {}", site.line + 1, excerpt(&document.source, site.line, site.offset)),
    };
    Ok((site.file.path.to_string(), text))
}
