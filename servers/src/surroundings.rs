//! Sums up all that a server can read besides the project's indexed sources.
//!
//! These *surroundings* are the server itself, the toolchain, the project files, the installed packages, ignored sources,
//! and the folders elsewhere to which any of those lead. Files count by their stamps, so the sum holds for one checkout.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use symbridge_cache::files::Stamp;
use symbridge_cache::text::{ContentHash, RelPath, Source};
use tokio::task::spawn_blocking;

use crate::catalog::Dependencies;
use crate::launch::Launch;
use crate::{disk, process, python};

/// With more files and folders than this, looking at them could take longer than starting the server.
const MAX_ENTRIES: usize = 300_000;
const TOOLCHAIN_TIMEOUT: Duration = Duration::from_secs(10);
const TOOLCHAIN_OUTPUT_BYTES: usize = 64 << 10;
/// No server looks into a folder of such a name unless it is told to.
const UNREAD_FOLDERS: [&str; 9] =
    [".git", ".hg", ".jj", ".svn", ".serena", ".symbridge", "__pycache__", "dist-packages", "site-packages"];
/// A folder that holds one of these is a build's cache or a Python environment. The toolchain names the one that is used.
const UNREAD_FOLDER_MARKERS: [&str; 3] = ["CACHEDIR.TAG", "conda-meta", "pyvenv.cfg"];

impl Launch {
    /// A hash of the surroundings, as they have been ever since the moment `since`.
    ///
    /// It is `None` if a file has changed after that, if it is not known what the server reads, or if that is too much.
    pub async fn surroundings(&self, since: SystemTime) -> Option<ContentHash> {
        let dependencies = self.language.dependencies.clone()?;
        let toolchain = self.toolchain(&dependencies).await?;
        let launch = self.clone();
        let sum_up = move || {
            let files = stamps(&launch, &dependencies, &toolchain, since)?;
            let spec = launch.spec();
            let settings = format!("{:?} {:?} {} {}", spec.args, spec.env, spec.initialization_options, spec.settings);
            let variables = launch.environment.variables_beginning(&dependencies.variables);
            Some(ContentHash::of(format!("{settings} {variables:?} {toolchain} {files:?}").as_bytes()))
        };
        spawn_blocking(sum_up).await.ok()?
    }

    /// What the toolchain prints about itself.
    async fn toolchain(&self, dependencies: &Dependencies) -> Option<String> {
        let Some((name, arguments)) = dependencies.toolchain.split_first() else { return Some(String::new()) };
        let program = match name.as_str() {
            "{python}" => python::interpreter(self.root(), &RelPath::root(), &self.environment)?,
            name => self.environment.find(name)?,
        };
        let mut command = self.environment.command(&program, self.root(), &self.spec().env);
        command.args(arguments);
        let captured = process::capture(command, TOOLCHAIN_TIMEOUT, TOOLCHAIN_OUTPUT_BYTES).await.ok()?;
        let has_succeeded = matches!(captured.ending, process::Ending::Exited(0));
        if has_succeeded { Some(captured.stdout.last(TOOLCHAIN_OUTPUT_BYTES)) } else { None }
    }
}

/// The stamp of each file among the surroundings. Blocks.
fn stamps(
    launch: &Launch,
    dependencies: &Dependencies,
    toolchain: &str,
    since: SystemTime,
) -> Option<BTreeMap<PathBuf, u64>> {
    let root = launch.root();
    let mut walk = Walk {
        launch,
        dependencies,
        since,
        starts: Vec::new(),
        pending: Vec::new(),
        entries_seen: 0,
        stamps: BTreeMap::new(),
        indexed_sources: Vec::new(),
        runs_project_code: false,
    };
    walk.also_visit(root)?;
    for line in toolchain.lines().map(Path::new).filter(|line| line.is_absolute()) {
        walk.also_visit(line)?;
    }
    for above in root.ancestors().skip(1) {
        // The project is a part of a larger one, all of which the server may load.
        if walk.has_project_file(above) {
            return None;
        }
        for path in &dependencies.above_root {
            walk.also_visit(&above.join(path))?;
        }
    }
    while let Some(folder) = walk.pending.pop() {
        walk.visit_folder(&folder)?;
    }

    // What a build script or a macro generates can follow from any body.
    if walk.runs_project_code {
        for source in std::mem::take(&mut walk.indexed_sources) {
            walk.stamp(&source)?;
        }
    }
    // A server from npm uses the packages beside it, and an upgrade of one changes their folder.
    let program = launch.installed.program.canonicalize().ok()?;
    for installed in program.ancestors().filter(|path| **path == *program || path.ends_with("node_modules")) {
        walk.stamp(installed)?;
    }
    Some(walk.stamps)
}

/// One look at the disk. Each of its methods gives `None` if the surroundings cannot be summed up, and `Some` if it has
/// counted all that matters of what it was given.
struct Walk<'a> {
    launch: &'a Launch,
    dependencies: &'a Dependencies,
    since: SystemTime,
    /// The real paths of the folders from which it has set out.
    starts: Vec<PathBuf>,
    pending: Vec<PathBuf>,
    entries_seen: usize,
    stamps: BTreeMap<PathBuf, u64>,
    indexed_sources: Vec<PathBuf>,
    runs_project_code: bool,
}

impl Walk<'_> {
    /// Adds a file or a folder that something has led to. One that does not exist is passed over.
    fn also_visit(&mut self, path: &Path) -> Option<()> {
        let Ok(real_path) = dunce::canonicalize(path) else { return Some(()) };
        if !real_path.is_dir() {
            return self.stamp(&real_path);
        }
        if self.starts.contains(&real_path) {
            return Some(());
        }
        // A folder around the project could be the user's whole home.
        if !self.starts.is_empty() && self.launch.root().starts_with(&real_path) {
            return None;
        }
        self.starts.push(real_path.clone());
        self.pending.push(real_path);
        Some(())
    }

    fn visit_folder(&mut self, folder: &Path) -> Option<()> {
        for entry in disk::entries(folder) {
            self.entries_seen += 1;
            if self.entries_seen > MAX_ENTRIES {
                return None;
            }
            let path = entry.path();
            let Ok(kind) = entry.file_type() else { continue };
            if kind.is_symlink() {
                self.visit_link(&path)?;
            } else if kind.is_file() {
                self.visit_file(&path)?;
            } else if kind.is_dir() && self.may_be_read(&path) {
                self.pending.push(path);
            }
        }
        Some(())
    }

    fn may_be_read(&self, folder: &Path) -> bool {
        !UNREAD_FOLDERS.iter().any(|name| folder.ends_with(name))
            && folder != self.launch.cache
            && !UNREAD_FOLDER_MARKERS.iter().any(|marker| folder.join(marker).exists())
    }

    fn visit_link(&mut self, link: &Path) -> Option<()> {
        // A link that is made to lead elsewhere gets another stamp.
        let metadata = link.symlink_metadata().ok()?;
        self.stamps.insert(link.to_owned(), Stamp::digest_since(&metadata, self.since)?);
        match dunce::canonicalize(link) {
            Ok(target) if !self.is_below_a_start(&target) => self.also_visit(&target),
            _ => Some(()),
        }
    }

    fn visit_file(&mut self, file: &Path) -> Option<()> {
        let launch = self.launch;
        // A file on another drive has no path from the root.
        let Some(path) = RelPath::between(launch.root(), file) else { return self.stamp(file) };
        let name = path.file_name();
        let grammar = launch.index.grammar_of(&path);
        let is_source = grammar.is_some_and(|grammar| grammar.language_name() == launch.language.name);
        let is_project_file = launch.language.restarts_on(name);
        let is_indexed = launch.index.contains(&path);
        self.runs_project_code |= self.dependencies.build_script.as_deref() == Some(name);

        if is_source && is_indexed {
            self.indexed_sources.push(file.to_owned());
        } else if is_source || is_project_file || self.dependencies.files.matches(name) {
            self.stamp(file)?;
        }

        // An installed package names nothing outside the folder of packages.
        let is_installed = file.iter().any(|folder| folder == "node_modules" || folder == "site-packages");
        if (is_project_file && !is_installed) || (is_source && is_indexed) {
            let Ok(source) = Source::read(file, launch.index.encoding()) else { return Some(()) };
            self.follow_paths(file.parent()?, source.text(), is_project_file)?;
            if is_project_file {
                let squeezed: String = source.text().split_whitespace().collect();
                if self.dependencies.untraceable_marks.iter().any(|mark| squeezed.contains(mark)) {
                    return None;
                }
                self.runs_project_code |= self.dependencies.build_code_marks.iter().any(|mark| squeezed.contains(mark));
            }
        }
        Some(())
    }

    /// Visits what the paths in `text`, which is of a file in `folder`, lead to outside the project.
    fn follow_paths(&mut self, folder: &Path, text: &str, is_project_file: bool) -> Option<()> {
        if !is_project_file && !text.contains("../") {
            return Some(());
        }
        // A path with a space in it is found between its quotes, and one without quotes among the words.
        let quoted = text.split(['"', '\'', '`']);
        for word in quoted.chain(text.split_whitespace()) {
            // npm's paths stand behind `file:` or `link:`.
            let written = word.trim_start_matches("file:").trim_start_matches("link:");
            let is_path = written.starts_with("../") || (is_project_file && Path::new(written).is_absolute());
            if !is_path || Path::new(written).file_name().is_none() {
                continue;
            }
            let path = folder.join(written);
            // An import may leave out the file's extension, or give that of the compiled file.
            let mut holder = if path.is_dir() { &path } else { path.parent()? };
            // A project file's path can have wildcards, or start from another folder. All that it could mean counts.
            if is_project_file {
                holder = holder.ancestors().find(|folder| folder.is_dir())?;
            }
            let Ok(real_holder) = dunce::canonicalize(holder) else { continue };
            // A script's `/dev/null` or `/tmp` is no project.
            let is_meant = !Path::new(written).is_absolute() || self.has_project_file(&real_holder);
            // Many a string in a source only looks like a path, as a part of a URL does.
            if is_meant && !self.is_below_a_start(&real_holder) && (is_project_file || may_name_a_file(&path)) {
                self.also_visit(&real_holder)?;
            }
        }
        Some(())
    }

    fn has_project_file(&self, folder: &Path) -> bool {
        disk::entries(folder).any(|entry| self.launch.language.restarts_on(&entry.file_name().to_string_lossy()))
    }

    fn is_below_a_start(&self, real_path: &Path) -> bool {
        self.starts.iter().any(|start| real_path.starts_with(start))
    }

    fn stamp(&mut self, file: &Path) -> Option<()> {
        let metadata = fs::metadata(file).ok()?;
        self.stamps.insert(file.to_owned(), Stamp::digest_since(&metadata, self.since)?);
        Some(())
    }
}

/// Whether `path` exists, perhaps with another extension.
fn may_name_a_file(path: &Path) -> bool {
    let Some(folder) = path.parent() else { return false };
    disk::entries(folder).any(|entry| entry.path().file_prefix() == path.file_prefix())
}
