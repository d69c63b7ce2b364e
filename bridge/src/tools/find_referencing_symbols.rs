//! `find_referencing_symbols` lists the uses of a symbol, or of a name.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use symbridge_base::coverage::Coverage;
use symbridge_base::error::{Code, Result};
use symbridge_base::rows::excerpt;
use symbridge_cache::index::Document;
use symbridge_navigate::dispatch::{SortedReferences, sorted_references};
use symbridge_navigate::find::KindFilter;
use symbridge_navigate::name_path::{NamePath, print};
use symbridge_navigate::occurrences::{Site, occurrences};
use symbridge_navigate::receivers::remove_of_other_types;
use symbridge_workspace::Query;

use super::common::{Kinds, OneSymbol};
use super::excerpts::{ContextLines, RowPosition, redact_beside};
use super::paging::{LIST_BUDGET, Paging};
use super::{Call, Effect, Set, Tool};
use crate::results::files::Context;
use crate::results::page::Listing;
use crate::results::references::{Reference, ReferenceCounts};

pub(super) struct FindReferencingSymbols;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    #[serde(flatten)]
    symbol: OneSymbol,
    /// syntax: every use of the name, at once, with no compiler.
    #[serde(default)]
    mode: Mode,
    #[serde(flatten)]
    kinds: Kinds,
    #[serde(flatten)]
    context: ContextLines,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Mode {
    #[default]
    Semantic,
    Syntax,
}

impl Tool for FindReferencingSymbols {
    const NAME: &str = "find_referencing_symbols";
    const SET: Set = Set::Navigate;
    const EFFECT: Effect = Effect::Read;
    const IS_CORE: bool = true;
    const ALIASES: &[(&str, &str)] = OneSymbol::ALIASES;
    const DESCRIPTION: &str = "Find every use of a symbol. Unlike grep it tells overloads and same-named symbols \
        apart, follows aliases, and says whether it is complete. Uses through a base or interface are \
        listed apart. Kinds filter the enclosing symbol.";

    type Arguments = Arguments;
    type Output = Listing<ReferenceCounts, Reference>;

    async fn call(call: Call, arguments: Arguments) -> Result<Self::Output> {
        let kinds = arguments.kinds.filter()?;
        let pattern = NamePath::read(&arguments.symbol.name_path)?;
        let query = call.query().await?;
        let found = match arguments.mode {
            Mode::Semantic => references_to_symbol(&query, &arguments.symbol, &kinds).await?,
            Mode::Syntax => {
                let name = pattern.leaf_name().to_owned();
                if name.contains('*') {
                    let message = "mode=syntax takes no wildcards. Find the names with find_symbol first";
                    return Err(Code::InvalidArgument.error(message));
                }
                // `relative_path` says where the symbol is declared, and does not limit where uses are sought.
                // It is looked up only so that a path that does not exist is an error.
                query.workspace.place(&arguments.symbol.relative_path)?;
                query.blocking(move |query| Ok(uses_of_name(query, name, &kinds))).await?
            }
        };

        let mut listing = query.blocking(move |query| list(query, found, &arguments)).await?;
        // JSON has a row's name path and its code in two strings, and only the name may show that the code is secret.
        if call.wants_json() {
            for row in &mut listing.page.rows {
                if let (Some(name_path), Some(code)) = (&row.name_path, &mut row.code) {
                    redact_beside(name_path, code);
                }
            }
        }
        Ok(listing)
    }
}

/// The uses that are of the wanted kinds, in the order in which they are listed.
struct Found {
    counts: ReferenceCounts,
    confirmed: Vec<Site>,
    /// The places and lines of those confirmed uses that are in no file of the index.
    elsewhere: Vec<(String, u32)>,
    /// The uses that name a base's or an interface's member, or an override.
    indirect: Vec<Site>,
    unverified: Vec<Site>,
}

async fn references_to_symbol(query: &Query, symbol: &OneSymbol, kinds: &KindFilter) -> Result<Found> {
    let target = symbol.resolve(query).await?;
    let (SortedReferences { references: all, indirect }, coverage) = sorted_references(query, &target).await?;
    let indirect = of_kinds(indirect, kinds);
    let confirmed = of_kinds(all.confirmed, kinds);
    let unverified = of_kinds(all.unverified.into_iter().map(|(site, _)| site), kinds);
    let name_path = target.name_path();
    let unverified_count = unverified.len();
    let fold = move |query: &Query| {
        let mut listed = unverified;
        let removed = remove_of_other_types(query, &target, &mut listed)?;
        Ok((listed, removed))
    };
    let (unverified, of_other_types) = query.blocking(fold).await?;
    // These are not filtered by kind, since the index does not know what declaration they are in.
    let elsewhere = all.elsewhere;

    let files_elsewhere = elsewhere.chunk_by(|(a, _), (b, _)| a == b).count();
    let counts = ReferenceCounts::Semantic {
        name_path,
        references: confirmed.len() + elsewhere.len(),
        files: count_files(&confirmed) + files_elsewhere,
        indirect: indirect.len(),
        unverified: unverified_count,
        of_other_types,
        coverage,
    };
    Ok(Found { counts, confirmed, elsewhere, indirect, unverified })
}

/// Every place where the index has `name`. No server is asked, so all of them are unverified.
fn uses_of_name(query: &Query, name: String, kinds: &KindFilter) -> Found {
    let mut coverage = Coverage::syntax();
    let sites = of_kinds(occurrences(query, &name, |_| true, &mut coverage), kinds);
    let counts = ReferenceCounts::Syntax { name, uses: sites.len(), files: count_files(&sites), coverage };
    Found { counts, confirmed: Vec::new(), elsewhere: Vec::new(), indirect: Vec::new(), unverified: sites }
}

/// Keeps the sites whose enclosing declaration is of a wanted kind.
fn of_kinds(sites: impl IntoIterator<Item = Site>, kinds: &KindFilter) -> Vec<Site> {
    sites.into_iter().filter(|site| kinds.accepts(site.enclosing.map(|(_, kind)| kind))).collect()
}

/// How many files `sites` are in. The sites of one file follow each other.
fn count_files(sites: &[Site]) -> usize {
    sites.chunk_by(|a, b| a.file.path == b.file.path).count()
}

/// Makes a page of the confirmed uses, then of those outside the index, the indirect ones and the unverified ones.
fn list(query: &Query, found: Found, arguments: &Arguments) -> Result<Listing<ReferenceCounts, Reference>> {
    let confirmed = one_per_line(&found.confirmed);
    let unverified = one_per_line(&found.unverified);
    let indirect = one_per_line(&found.indirect);
    let first_indirect = confirmed.len() + found.elsewhere.len();
    let first_unverified = first_indirect + indirect.len();
    let total_rows = first_unverified + unverified.len();

    let mut reader = RowReader { query, context: arguments.context, last_document: None };
    arguments.paging.request(LIST_BUDGET).list(found.counts, total_rows, |position| {
        if position < confirmed.len() {
            reader.row(&confirmed, position)
        } else if position < first_indirect {
            let (place, line) = &found.elsewhere[position - confirmed.len()];
            Ok(row_without_code(place, *line))
        } else if position < first_unverified {
            let row = reader.row(&indirect, position - first_indirect)?;
            Ok(Reference { is_indirect: true, ..row })
        } else {
            let row = reader.row(&unverified, position - first_unverified)?;
            Ok(Reference { is_unverified: true, ..row })
        }
    })
}

/// The first site of each line, since a row shows a whole line.
fn one_per_line(sites: &[Site]) -> Vec<&Site> {
    sites.chunk_by(|a, b| a.file.path == b.file.path && a.line == b.line).map(|line| &line[0]).collect()
}

fn row_without_code(place: &str, line: u32) -> Reference {
    let context = Context::default();
    Reference {
        path: place.to_owned(),
        line,
        name_path: None,
        code: None,
        is_indirect: false,
        is_unverified: false,
        context,
    }
}

/// Makes the rows of sites, and reads a file once for all of its rows that follow each other.
struct RowReader<'a> {
    query: &'a Query,
    context: ContextLines,
    last_document: Option<Document>,
}

impl RowReader<'_> {
    fn row(&mut self, sites: &[&Site], index: usize) -> Result<Reference> {
        let site = sites[index];
        let document = match self.last_document.take() {
            Some(document) if document.path == site.file.path => document,
            _ => self.query.workspace.document(&site.file)?,
        };
        let document = self.last_document.insert(document);

        let line_if_in_file = |other: &&Site| if other.file.path == site.file.path { Some(other.line) } else { None };
        let position = RowPosition {
            first_line: site.line,
            last_line: site.line,
            previous_row_last_line: sites[..index].last().and_then(line_if_in_file),
            next_row_first_line: sites.get(index + 1).and_then(line_if_in_file),
        };
        let enclosing = site.symbol().filter(|&id| id < document.outline.symbols.len());
        Ok(Reference {
            path: site.file.path.to_string(),
            line: site.line + 1,
            name_path: enclosing.map(|id| print(document.grammar, &document.outline, id)),
            code: Some(excerpt(&document.source, site.line, site.offset)),
            is_indirect: false,
            is_unverified: false,
            context: self.context.around(&document.path, &document.source, &position),
        })
    }
}
