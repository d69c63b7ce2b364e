//! This module formats files as the project's own formatter and its settings would.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use symbridge_base::error::{Code, Result};
use symbridge_cache::index::Document;
use symbridge_cache::languages::rules::refactoring::Formatter;
use symbridge_cache::text::{MAX_SOURCE_BYTES, RelPath, Replacement, Span};
use symbridge_edit::{Draft, Note};
use symbridge_servers::process::exchange;
use symbridge_servers::{Session, python};
use symbridge_workspace::{Place, Query};

/// Each file takes a run of the formatter, so a whole large project is better formatted from a shell.
const MAX_FILES: usize = 300;

/// A formatter that the project uses.
pub(crate) struct Configured {
    pub(crate) formatter: &'static Formatter,
    /// The folder of its settings, in which it is run.
    pub(crate) folder: RelPath,
}

/// Plans to format the source file at `place`, or all in that folder.
pub async fn plan(query: &Query, place: Place) -> Result<Draft> {
    let mut draft = Draft::new(query.workspace.clone(), format!("format {}", place.path));
    let mut programs = BTreeSet::new();
    for document in documents_in(query, &place).await? {
        let rules = &document.grammar.language().refactoring;
        if let Some(configured) = configured_formatters(query, &document).into_iter().next() {
            configured.run(query, &mut draft, &document, configured.formatter.arguments).await?;
            programs.insert(configured.formatter.program.to_owned());
        } else if rules.server_formats {
            programs.insert(by_server(query, &mut draft, &document).await?);
        } else if place.is_file {
            let known: Vec<&str> = rules.formatters.iter().map(|formatter| formatter.program).collect();
            let problem = format!("the project has no settings for {} above {}", known.join(" or "), document.path);
            return Err(Code::NotFound
                .error(format!("{problem}, so its style is not known. Add them, or leave the file as it is")));
        }
    }
    if programs.is_empty() {
        return Err(
            Code::NotFound.error(format!("no source in {} has a formatter. Name a file to learn why", place.path))
        );
    }
    draft.notes.extend(programs.into_iter().map(|program| Note::FormattedBy { program }));
    Ok(draft)
}

/// Reads the source files at `place`. A generated one counts only if `place` names it.
pub(crate) async fn documents_in(query: &Query, place: &Place) -> Result<Vec<Document>> {
    let place = place.clone();
    let read = move |query: &Query| {
        if place.is_file {
            return Ok(vec![query.workspace.read(&place.path)?]);
        }
        let index = &query.workspace.index;
        let paths = index
            .paths(&place.path, |path| !path.is_outside() && index.grammar_of(path).is_some_and(|it| it.can_parse()));
        if paths.len() > MAX_FILES {
            return Err(
                Code::TooLarge.error(format!("{} holds over {MAX_FILES} sources. Name a smaller folder", place.path))
            );
        }
        let mut documents = paths.iter().map(|path| query.workspace.read(path)).collect::<Result<Vec<_>>>()?;
        documents.retain(|document| !document.is_generated());
        Ok(documents)
    };
    query.blocking(read).await
}

/// Returns the formatters whose settings lie above `document`, nearest first.
pub(crate) fn configured_formatters(query: &Query, document: &Document) -> Vec<Configured> {
    let index = &query.workspace.index;
    let mut found = Vec::new();
    for folder in document.path.parent().ancestors() {
        let entries = folder.under(query.workspace.root()).read_dir().into_iter().flatten().flatten();
        let names: Vec<String> = entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
        for formatter in document.grammar.language().refactoring.formatters {
            let has_file =
                formatter.settings_files.iter().any(|start| names.iter().any(|name| name.starts_with(start)));
            let is_mentioned = formatter.mentions.iter().any(|(name, text)| {
                index.read_source(&folder.child(name)).is_ok_and(|source| source.text().contains(text))
            });
            if has_file || is_mentioned {
                found.push(Configured { formatter, folder: folder.clone() });
            }
        }
    }
    found
}

impl Configured {
    /// Runs the formatter with `arguments` on the text of `document`, and puts what it prints into `draft`.
    pub(crate) async fn run(
        &self,
        query: &Query,
        draft: &mut Draft,
        document: &Document,
        arguments: &[&str],
    ) -> Result<()> {
        let Some(text) = self.output(query, document, arguments).await? else { return Ok(()) };
        let whole = Span::new(0, document.source.text().len());
        draft.replace(&query.workspace.destination(&document.path)?, &[Replacement::new(whole, text)])
    }

    /// Returns what the formatter makes of the text of `document` with `arguments`, unless that is the same text.
    pub(crate) async fn output(
        &self,
        query: &Query,
        document: &Document,
        arguments: &[&str],
    ) -> Result<Option<String>> {
        let name = self.formatter.program;
        let root = query.workspace.root();
        let Some(program) = self.executable(query) else {
            return Err(Code::Unavailable.error(format!("the project uses {name}, which is not installed. Install it")));
        };
        // rustfmt looks for its settings from the folder in which it runs, since it is told of no file.
        let takes_path = arguments.iter().any(|argument| argument.contains("{path}"));
        let folder = if takes_path { self.folder.clone() } else { document.path.parent() };
        let mut command = query.client_env.environment.command(&program, &folder.under(root), &BTreeMap::new());
        let path = document.path.under(root).display().to_string();
        command.args(
            arguments
                .iter()
                .map(|it| it.replace("{edition}", &edition(query, &document.path)).replace("{path}", &path)),
        );

        let text = document.source.text();
        let reply = exchange(command, text.as_bytes(), MAX_SOURCE_BYTES as usize).await;
        let reply =
            reply.map_err(|error| Code::Unavailable.error(format!("{name} cannot be run: {error}. Put that right")))?;
        if !reply.succeeded {
            return Err(
                Code::Refused.error(format!("{name} fails on {}. Put that right:\n{}", document.path, reply.stderr))
            );
        }
        // Some formatters print nothing for a file that their settings leave out.
        let formatted = String::from_utf8_lossy(&reply.stdout);
        if formatted.trim().is_empty() || formatted == text { Ok(None) } else { Ok(Some(formatted.into_owned())) }
    }

    /// Returns the project's own copy of the program, or else the one on `PATH`.
    fn executable(&self, query: &Query) -> Option<PathBuf> {
        let root = query.workspace.root();
        let environment = &query.client_env.environment;
        let name = self.formatter.program;
        let mut places: Vec<PathBuf> =
            self.folder.ancestors().map(|it| it.under(root).join("node_modules/.bin").join(name)).collect();
        places
            .extend(python::environment_interpreter(root, &self.folder, environment).map(|it| it.with_file_name(name)));
        places.iter().find_map(|place| environment.find(place)).or_else(|| environment.find(name))
    }
}

/// Returns the edition in the nearest `Cargo.toml` that states one. Cargo takes 2015 if none does.
fn edition(query: &Query, path: &RelPath) -> String {
    for folder in path.parent().ancestors() {
        let Ok(manifest) = query.workspace.index.read_source(&folder.child("Cargo.toml")) else { continue };
        let lines = manifest.text().lines().filter(|line| line.starts_with("edition"));
        if let Some(edition) = lines.filter_map(|line| line.split(['"', '\'']).nth(1)).next() {
            return edition.to_owned();
        }
    }
    "2015".to_owned()
}

/// Has the language's server format `document`, and returns the server's name.
async fn by_server(query: &Query, draft: &mut Draft, document: &Document) -> Result<String> {
    let Some(language) = query.workspace.language_of(&document.path) else {
        return Err(
            Code::InvalidArgument.error(format!("no formatter is known for {}. Name a source file", document.path))
        );
    };
    let ask = |session: Arc<Session>| async move { Ok((query.in_time(session.format(document)).await?, session)) };
    let (edits, session) = query.with_server(&language, ask).await??;
    let Some(edits) = edits else {
        return Err(Code::Unavailable
            .error(format!("{} does not format. Run the project's formatter from a shell", session.name())));
    };
    draft.apply_server_edits(&session, &[edits])?;
    Ok(session.name().to_owned())
}
