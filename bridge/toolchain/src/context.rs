//! This module gives a toolchain what it works with: the copy, a way to run commands in it, and a folder for caches.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use symbridge_base::gap::Gap;
use symbridge_base::phrases::cut;
use symbridge_cache::index::Document;
use symbridge_cache::languages::Language;
use symbridge_cache::syntax::Grammar;
use symbridge_cache::text::words::is_word_char;
use symbridge_cache::text::{ContentHash, RelPath, Source, Span};
use symbridge_servers::Environment;
use symbridge_servers::process::{self, Command, Ending};
use symbridge_workspace::Query;
use tokio::runtime::Runtime;

use crate::copy::{FileText, ProjectCopy};
use crate::report::{Finding, Report, Weight};

/// One run of a compiler is stopped after this long.
pub(crate) const RUN_LIMIT: Duration = Duration::from_secs(15 * 60);
const MAX_OUTPUT_BYTES: usize = 128 << 20;
const QUOTED_CHARS: usize = 300;

/// One run of a compiler. It can be repeated after the edit has been taken back, to learn which errors are old.
pub(crate) trait Step: Send + Sync {
    /// Runs the compiler on the copy as it is now. Files that were there when the step was made may be gone.
    fn run(&self, cx: &mut Context) -> Result<Report, Gap>;

    /// Whether it leaves files in the copy that later steps read.
    fn has_outputs(&self) -> bool {
        false
    }
}

pub(crate) struct Context {
    pub(crate) query: Query,
    pub(crate) language: &'static Language,
    pub(crate) copy: ProjectCopy,
    /// The folder for what the compiler keeps from one check to the next.
    pub(crate) caches: PathBuf,
    /// The steps that have to be repeated to learn which errors are old, in order.
    pub(crate) steps: Vec<Arc<dyn Step>>,
    /// The files that steps have built from the sources as they are now, and put into the copy.
    pub(crate) outputs: BTreeSet<RelPath>,
    /// The edited files of all languages, as they were before the edit.
    pub(crate) texts_before: Vec<FileText>,
    /// Whether a run has had to load. It is shared with the caller, who may be waiting for that run.
    pub(crate) has_loaded: Arc<AtomicBool>,
    /// The texts that have been read since the last step began.
    documents: HashMap<PathBuf, Arc<Document>>,
    /// Child processes are run with async code, which needs this on a thread that is otherwise synchronous.
    pub(crate) runtime: Runtime,
}

/// What a command has printed, and how it has ended.
pub(crate) struct Output {
    pub(crate) exit_code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

/// A place as a compiler prints it.
pub(crate) struct Position {
    pub(crate) file: PathBuf,
    /// It counts from 1, and so does the column.
    pub(crate) line: u32,
    pub(crate) column: u32,
    pub(crate) unit: ColumnUnit,
}

/// What a compiler counts to give a column.
#[derive(Clone, Copy)]
pub(crate) enum ColumnUnit {
    Byte,
    Char,
    Utf16,
}

impl Context {
    pub(crate) fn new(
        query: Query,
        language: &'static Language,
        copy: ProjectCopy,
        caches: PathBuf,
        runtime: Runtime,
    ) -> Self {
        Self {
            query,
            language,
            copy,
            caches,
            steps: Vec::new(),
            outputs: BTreeSet::new(),
            texts_before: Vec::new(),
            has_loaded: Arc::default(),
            documents: HashMap::new(),
            runtime,
        }
    }

    /// Runs `step`. If it finds errors, it is kept in `steps`, to be repeated without the edit and show which of them
    /// are old. A step that builds files for later steps is kept too, since they cannot be repeated without it.
    pub(crate) fn take(&mut self, step: impl Step + 'static) -> Report {
        let report = self.run_step(&step);
        if report.has_errors() || step.has_outputs() {
            self.steps.push(Arc::new(step));
        }
        report
    }

    pub(crate) fn run_step(&mut self, step: &dyn Step) -> Report {
        // The copy may have changed since the last step, as when the edit has been taken back.
        self.documents.clear();
        step.run(self).unwrap_or_else(Report::failed)
    }

    /// Says that the next run has no caches yet, as with a platform that was never compiled for. That is a compiler's
    /// way of loading, and the caller waits for it as long as for a server's.
    pub(crate) fn note_loading(&self) {
        self.has_loaded.store(true, Ordering::Relaxed);
    }

    /// Calls [`Self::note_loading`] the first time that this copy is checked in `configuration`.
    pub(crate) fn note_configuration(&self, configuration: &impl Debug) {
        let marker = self.cache_for(&format!("{configuration:?}"));
        if std::fs::File::create_new(marker).is_ok() {
            self.note_loading();
        }
    }

    pub(crate) fn environment(&self) -> &Environment {
        &self.query.client_env.environment
    }

    /// Whether a toolchain may download the packages that the project lacks, as it would in a build.
    pub(crate) fn may_download(&self) -> bool {
        self.query.client_env.options.may_restore
    }

    /// Returns where `path` is in the copy.
    pub(crate) fn in_copy(&self, path: &RelPath) -> PathBuf {
        path.under(self.copy.root())
    }

    /// Returns where `path` is in the user's own folder.
    pub(crate) fn in_project(&self, path: &RelPath) -> PathBuf {
        path.under(self.query.workspace.root())
    }

    /// Returns the path in the project of the absolute `file`, if that is in the copy.
    pub(crate) fn path_of(&self, file: &Path) -> Option<RelPath> {
        RelPath::between(self.copy.root(), file).filter(|path| !path.is_outside())
    }

    /// Returns a place in the caches that is for `subject` alone, such as the path of one project file.
    pub(crate) fn cache_for(&self, subject: &str) -> PathBuf {
        self.caches.join(ContentHash::of(subject.as_bytes()).short())
    }

    /// Returns the copy's files with one of these `extensions`, ignored ones included.
    pub(crate) fn files_with(&self, extensions: &[&str]) -> Vec<RelPath> {
        self.copy.paths().filter(|path| path.has_extension(extensions)).cloned().collect()
    }

    /// Returns the folders that hold a file called `name`, without those that are ignored.
    pub(crate) fn folders_with(&self, name: &str) -> BTreeSet<RelPath> {
        let files = self.copy.paths().filter(|path| path.file_name() == name && !self.is_ignored(path));
        files.map(RelPath::parent).collect()
    }

    /// Whether `path` is on the user's disk and is no part of the project. A file that an edit creates is not ignored.
    pub(crate) fn is_ignored(&self, path: &RelPath) -> bool {
        !self.query.workspace.index.contains(path) && self.in_project(path).exists()
    }

    /// Reads a file of the copy. One that is missing or is no text is empty.
    pub(crate) fn read(&self, path: &RelPath) -> Source {
        self.read_file(&self.in_copy(path))
    }

    /// Returns what an edited file held before the edit. It returns `None` for a new file, and for one that is not edited.
    pub(crate) fn text_before(&self, path: &RelPath) -> Option<String> {
        let (_, content) = self.texts_before.iter().find(|(edited, _)| edited == path)?;
        Some(String::from_utf8_lossy(content.as_deref()?).into_owned())
    }

    fn read_file(&self, file: &Path) -> Source {
        Source::read(file, self.query.workspace.index.encoding()).unwrap_or_else(|_| Source::new(String::new()))
    }

    /// Begins a command that runs in the copy's `folder`, in the client's environment.
    pub(crate) fn command(&self, program: &Path, folder: &RelPath) -> Command {
        self.environment().command(program, &self.in_copy(folder), &BTreeMap::new())
    }

    /// Runs `command` to its end. `name` is what a gap calls the program.
    pub(crate) fn run(&self, name: &str, command: Command) -> Result<Output, Gap> {
        let failed = |message: String| Gap::CompilerFailed { program: name.to_owned(), message };
        let running = process::capture(command, RUN_LIMIT, MAX_OUTPUT_BYTES);
        let captured = self.runtime.block_on(running).map_err(|error| failed(error.to_string()))?;
        if captured.stdout.len().max(captured.stderr.len()) > MAX_OUTPUT_BYTES {
            return Err(failed(format!("it printed over {} MB", MAX_OUTPUT_BYTES >> 20)));
        }

        let exit_code = match captured.ending {
            Ending::Exited(code) => code,
            Ending::Killed => return Err(failed("it was killed".to_owned())),
            Ending::TimedOut => return Err(failed(format!("it ran for over {} s", RUN_LIMIT.as_secs()))),
        };
        let stdout = captured.stdout.ends(MAX_OUTPUT_BYTES);
        let stderr = captured.stderr.ends(MAX_OUTPUT_BYTES);
        Ok(Output { exit_code, stdout, stderr })
    }

    /// Returns the gap for a program that has failed with `message`.
    pub(crate) fn failure(&self, name: &str, message: &str) -> Gap {
        Gap::CompilerFailed { program: name.to_owned(), message: cut(&self.tidy(message), QUOTED_CHARS) }
    }

    /// Makes an error at `position`. It marks the word that begins there, since most compilers print no end.
    pub(crate) fn error_at(&mut self, position: &Position, code: &str, message: &str) -> Finding {
        let document = self.document_at(&position.file);
        let text = document.source.text();
        let line = document.source.lines().span_of(position.line.saturating_sub(1), text);
        let line = line.unwrap_or(Span::new(text.len(), text.len()));

        let start = line.start as usize + position.offset_in(line.of(text));
        let rest = &text[start..];
        let word_length = rest.len() - rest.trim_start_matches(is_word_char).len();
        let span = Span::new(start, start + word_length);
        Finding { document, span, code: code.to_owned(), message: self.tidy(message), weight: Weight::Error }
    }

    fn document_at(&mut self, file: &Path) -> Arc<Document> {
        if let Some(document) = self.documents.get(file) {
            return document.clone();
        }
        // A file that is not in the copy, such as a library's, is named by the way to it from the user's root.
        let path = self.path_of(file).or_else(|| RelPath::between(self.query.workspace.root(), file));
        let document = Document::unsaved(path.unwrap_or_default(), Grammar::PLAIN, self.read_file(file).into());
        self.documents.entry(file.to_owned()).or_insert(Arc::new(document)).clone()
    }

    /// Puts a compiler's `message` on one line, and makes its paths relative to the project.
    fn tidy(&self, message: &str) -> String {
        let root_of_copy = format!("{}{}", self.copy.root().display(), std::path::MAIN_SEPARATOR);
        message.replace(&root_of_copy, "").split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

impl Output {
    /// Returns what is most likely to say why the command has failed.
    pub(crate) fn complaint(&self) -> &str {
        if self.stderr.trim().is_empty() { &self.stdout } else { &self.stderr }
    }
}

impl Position {
    /// Returns the position that stands for all of `file`.
    pub(crate) fn start_of(file: PathBuf) -> Self {
        Self { file, line: 1, column: 1, unit: ColumnUnit::Byte }
    }

    /// Returns the offset in bytes of the column in its `line`.
    fn offset_in(&self, line: &str) -> usize {
        let mut column = 1;
        for (offset, character) in line.char_indices() {
            if column >= self.column as usize {
                return offset;
            }
            column += match self.unit {
                ColumnUnit::Byte => character.len_utf8(),
                ColumnUnit::Char => 1,
                ColumnUnit::Utf16 => character.len_utf16(),
            };
        }
        line.len()
    }
}

/// Returns the innermost of `folders` that holds `path`.
pub(crate) fn innermost<'a>(folders: &'a BTreeSet<RelPath>, path: &RelPath) -> Option<&'a RelPath> {
    path.ancestors().find_map(|folder| folders.get(&folder))
}

#[cfg(test)]
impl Context {
    /// Returns a context on a whole copy of `fixture`.
    pub(crate) fn of(fixture: &symbridge_fixture::Fixture) -> Self {
        let cache = &fixture.workspace.machine.folders.cache;
        let contents = crate::copy::Contents { extensions: &[], outputs: &[], uses_node_modules: true };
        let copy =
            ProjectCopy::update(&cache.join("copy"), &fixture.workspace.index, contents, &mut Default::default());
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        Self::new(fixture.query(), Language::plain(), copy.unwrap(), cache.join("caches"), runtime)
    }
}

#[cfg(test)]
mod tests {
    use symbridge_fixture::Fixture;

    use super::*;

    #[test]
    fn a_column_is_found_in_each_unit_and_past_the_end() {
        let fixture = Fixture::new("//- a.ts\nfirst\n'é😀' + total;\n");
        let mut cx = Context::of(&fixture);
        let mut marked = |line, column, unit| {
            let position = Position { file: cx.in_copy(&RelPath::parse("a.ts")), line, column, unit };
            let finding = cx.error_at(&position, "", "");
            finding.span.of(finding.document.source.text()).to_owned()
        };
        assert_eq!(marked(2, 12, ColumnUnit::Byte), "total");
        assert_eq!(marked(2, 8, ColumnUnit::Char), "total");
        assert_eq!(marked(2, 9, ColumnUnit::Utf16), "total");
        assert_eq!(marked(2, 99, ColumnUnit::Char), "");
        assert_eq!(marked(99, 1, ColumnUnit::Char), "");
    }
}
