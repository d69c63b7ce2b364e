//! This module asks a server to rename a symbol, and makes its edits in a draft.

use std::sync::Arc;

use symbridge_base::error::{Code, Result};
use symbridge_cache::syntax::Kind;
use symbridge_cache::text::words::is_word_char;
use symbridge_cache::text::{Source, Span};
use symbridge_navigate::fallback::unread_by;
use symbridge_navigate::occurrences::Site;
use symbridge_navigate::resolve::Target;
use symbridge_servers::{FileEdit, ServerError, Session};
use symbridge_workspace::{Query, RequestError};

use super::places::EditedPlaces;
use crate::draft::Draft;

/// A server's rename.
pub(super) struct Proposal {
    pub(super) draft: Draft,
    pub(super) places: EditedPlaces,
}

impl Proposal {
    pub(super) async fn ask(
        query: &Query,
        session: Arc<Session>,
        target: &Target,
        new_name: &str,
    ) -> Result<Self, RequestError> {
        let edits = request_edits(query, &session, target, new_name).await?;
        let old_name = target.symbol().name.clone();
        let mut draft = empty_draft(query, target, new_name);
        let mut places = EditedPlaces::new(&old_name, new_name);
        let apply = move |query: &Query| {
            record_places(query, &session, &edits, &old_name, &mut places)?;
            draft.apply_server_edits(&session, &edits)?;
            Ok(Self { draft, places })
        };
        Ok(query.blocking(apply).await?)
    }

    /// Renames `uses` too. The draft is made anew, since all places are offsets in the files on disk. Blocks.
    pub(super) fn add_uses(&mut self, query: &Query, target: &Target, new_name: &str, uses: &[Site]) -> Result<()> {
        self.places.add_sites(query, target, uses)?;
        self.draft = empty_draft(query, target, new_name);
        self.places.rename_all(query, &mut self.draft)
    }
}

fn empty_draft(query: &Query, target: &Target, new_name: &str) -> Draft {
    Draft::new(query.workspace.clone(), format!("rename {} to {new_name}", target.name_path()))
}

async fn request_edits(
    query: &Query,
    session: &Session,
    target: &Target,
    new_name: &str,
) -> Result<Vec<FileEdit>, RequestError> {
    if let Some(why) = unread_by(session, target) {
        return Err(Code::Refused.error(format!("{}, so it cannot rename there. Use apply_edits", why.message)).into());
    }
    let (document, offset) = target.loaded_name(&query.workspace);
    // csharp-ls renames a method's overloads along with it, and `rename_method` leaves those edits out.
    let answer = if target.symbol().kind == Kind::Method {
        query.in_time(session.rename_method(document, offset, new_name)).await
    } else {
        query.in_time(session.rename(document, offset, new_name)).await
    };

    if let Err(ServerError::Rejected { message, .. }) = &answer {
        let problem = format!("{} will not rename it: {message}", session.name());
        // A server that has not loaded the project refuses every name.
        let advice = match session.warnings().first() {
            Some(warning) => format!("It had trouble loading the project, which may be why: {warning}"),
            None => "Choose another name, or use apply_edits".to_owned(),
        };
        return Err(Code::Refused.error(format!("{problem}. {advice}")).into());
    }
    Ok(answer?)
}

/// Notes in `places` where `edits` change the files on disk. Blocks.
///
/// Fails if an edit is not on the old name. That happens if the server decodes a file in another encoding, and so
/// counts other columns.
fn record_places(
    query: &Query,
    session: &Session,
    edits: &[FileEdit],
    old_name: &str,
    places: &mut EditedPlaces,
) -> Result<()> {
    for edit in edits {
        if let FileEdit::Change(path, text_edits) = edit
            && let Ok(source) = query.workspace.index.read_source(path)
        {
            let replacements = session.replacements(&source, text_edits).unwrap_or_default();
            if !source.is_unicode() && !replacements.iter().all(|edit| lies_on(&source, edit.span, old_name)) {
                return Err(Code::Refused.error(format!(
                    "{} reads {path} in another encoding than symbridge, so its edits do not fit. \
                     Check `encoding` in .symbridge/project.yml, or use apply_edits",
                    session.name()
                )));
            }
            // The server reads such a file from the disk by itself, and may not have noticed a change yet.
            if session.reads_only_from_disk(path)
                && !replacements.iter().all(|edit| word_around(&source, edit.span) == old_name)
            {
                let problem = format!("{} has not yet read {path} as it is now", session.name());
                return Err(Code::Refused.error(format!("{problem}. Ask again, or use apply_edits")));
            }
            places.add_edits(path, &source, &replacements);
        } else {
            // The server also makes, moves or deletes a file.
            places.only_swaps_names = false;
        }
    }
    Ok(())
}

/// Whether `span` is within the word `name`, or is on a line where no encoding can have shifted it.
fn lies_on(source: &Source, span: Span, name: &str) -> bool {
    let before = &source.text()[..span.start as usize];
    // Encodings agree on the column of a span that has only ASCII before it on its line.
    before.rsplit(['\n', '\r']).next().is_some_and(str::is_ascii) || word_around(source, span) == name
}

/// Returns the text of `span`, with the rest of the words that it begins and ends in.
fn word_around(source: &Source, span: Span) -> &str {
    let text = source.text();
    let before = &text[..span.start as usize];
    let after = &text[span.end as usize..];
    let start = before.trim_end_matches(is_word_char).len();
    let end = text.len() - after.trim_start_matches(is_word_char).len();
    &text[start..end]
}
