//! Keeps clangd's index out of the project.
//!
//! clangd puts its index beside the compilation database, and has no option for another place. So it is given a
//! database in our cache, which holds the commands of all those that it would have found by itself.
//!
//! A *database* is a `compile_commands.json`, which has the compiler's command for each source. A *file of flags* is a
//! `compile_flags.txt`, which has one set of flags for all sources below it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::{Value, json};

use crate::disk::{self, TrackedFile};
use crate::launch::Launch;

const DATABASE: &str = "compile_commands.json";
const FLAGS: &str = "compile_flags.txt";
const SETTINGS: &str = ".clangd";
const DATABASE_OPTION: &str = "--compile-commands-dir";
/// A database that does not exist yet is watched for if its path from the root has at most this many parts.
const MAX_LIKELY_DEPTH: usize = 3;
/// Where the user's own settings for clangd may be, on any system: a variable, and a folder below its value.
const USER_SETTINGS_FOLDERS: [(&str, &str); 4] =
    [("XDG_CONFIG_HOME", ""), ("HOME", ".config"), ("HOME", "Library/Preferences"), ("LOCALAPPDATA", "")];

/// The result of [`share_database`].
#[derive(Default)]
pub(crate) struct SharedDatabase {
    /// The argument that points clangd to the database. It is absent if clangd is left to look for itself.
    pub(crate) argument: Option<String>,
    /// The files that it was made from, and those that would change it by appearing. Most are ignored by the index.
    pub(crate) inputs: Vec<TrackedFile>,
}

/// For each database or file of flags, the sources that get their commands from it.
type SourcesByDatabase = BTreeMap<PathBuf, Vec<PathBuf>>;

/// What a `.clangd` file says about where the database is.
#[derive(Debug, PartialEq)]
enum Choice {
    /// It says nothing, so the folders above each source are searched.
    Search,
    Folder(PathBuf),
    /// It says more than can be followed here, such as a folder for some files only.
    TooComplex,
}

/// Writes the database into `folder`. Where it might not give each file the command that clangd would choose,
/// clangd is left to look for itself. This blocks.
pub(crate) fn share_database(launch: &Launch, folder: &Path) -> SharedDatabase {
    if has_user_chosen_database(launch) {
        return SharedDatabase::default();
    }

    let mut search = Search::default();
    let mut sources_by_database = SourcesByDatabase::new();
    for source in launch.sources() {
        let source = source.under(launch.root());
        if let Some(database) = source.parent().and_then(|parent| search.database_for(parent)) {
            sources_by_database.entry(database).or_default().push(source);
        }
    }
    if search.is_unsure {
        return SharedDatabase::default();
    }
    let inputs = files_to_track(search.tried, launch.root());

    // With flags alone clangd knows of no files to index, and writes nothing.
    if sources_by_database.keys().all(|database| database.ends_with(FLAGS)) {
        return SharedDatabase { argument: None, inputs };
    }
    if let Err(error) = write_database(&sources_by_database, folder) {
        tracing::warn!("clangd is left to find its compilation databases, and to index beside them: {error}");
        return SharedDatabase { argument: None, inputs };
    }
    SharedDatabase { argument: Some(format!("{DATABASE_OPTION}={}", folder.display())), inputs }
}

/// Whether the server's arguments, or the user's own settings for clangd, say where the database is.
fn has_user_chosen_database(launch: &Launch) -> bool {
    // clangd takes its options with one dash or two.
    let option_name = DATABASE_OPTION.trim_start_matches('-');
    if launch.spec().args.iter().any(|argument| argument.contains(option_name)) {
        return true;
    }
    for (variable, below) in USER_SETTINGS_FOLDERS {
        if let Some(folder) = launch.environment.folder(variable)
            && read_choice(&folder.join(below).join("clangd/config.yaml")) != Choice::Search
        {
            return true;
        }
    }
    false
}

/// Picks which of the `tried` files to watch for changes. Every tool call looks at each watched file, so an absent one
/// is watched only if it is a database near the root, where one is likely to be generated.
fn files_to_track(tried: BTreeSet<PathBuf>, root: &Path) -> Vec<TrackedFile> {
    let mut tracked = Vec::new();
    for file in tried {
        let is_near_root = file.strip_prefix(root).is_ok_and(|below| below.iter().count() <= MAX_LIKELY_DEPTH);
        if file.exists() || (file.ends_with(DATABASE) && is_near_root) {
            tracked.push(TrackedFile::new(file));
        }
    }
    tracked
}

/// Looks for databases as clangd does.
#[derive(Default)]
struct Search {
    /// The result for each folder of sources that has been asked about.
    found: BTreeMap<PathBuf, Option<PathBuf>>,
    /// Every file that was looked for, whether or not it exists.
    tried: BTreeSet<PathBuf>,
    /// Some settings were too complex to follow.
    is_unsure: bool,
}

impl Search {
    /// The database or file of flags for the sources in `folder`.
    fn database_for(&mut self, folder: &Path) -> Option<PathBuf> {
        if let Some(known) = self.found.get(folder) {
            return known.clone();
        }
        // The nearest settings that name a folder overrule any database that is nearer still.
        let database = match nearest_choice(folder) {
            Choice::Search => folder.ancestors().find_map(|above| self.database_in(above)),
            Choice::Folder(chosen) => self.database_in(&chosen),
            Choice::TooComplex => {
                self.is_unsure = true;
                None
            }
        };
        self.found.insert(folder.to_owned(), database.clone());
        database
    }

    /// The first of the files that clangd looks for in `folder` that exists.
    fn database_in(&mut self, folder: &Path) -> Option<PathBuf> {
        for file in [folder.join(DATABASE), folder.join("build").join(DATABASE), folder.join(FLAGS)] {
            self.tried.insert(file.clone());
            if file.is_file() {
                return Some(file);
            }
        }
        None
    }
}

/// The choice of the nearest `.clangd`, at or above `folder`, that makes one.
fn nearest_choice(folder: &Path) -> Choice {
    let mut choices = folder.ancestors().map(|above| read_choice(&above.join(SETTINGS)));
    choices.find(|choice| *choice != Choice::Search).unwrap_or(Choice::Search)
}

fn read_choice(settings_file: &Path) -> Choice {
    let Ok(settings) = fs::read_to_string(settings_file) else { return Choice::Search };
    let Some(folder) = settings_file.parent() else { return Choice::Search };
    choice_in(&settings, folder)
}

/// Reads the `settings` of a `.clangd` file in `folder`. Only the plain form is understood, with the key on a line of
/// its own, once, in a file without an `If:` condition:
///
/// ```yaml
/// CompileFlags:
///   CompilationDatabase: out/debug
/// ```
fn choice_in(settings: &str, folder: &Path) -> Choice {
    let mut lines_with_key = Vec::new();
    let mut has_condition = false;
    for line in settings.lines().map(without_comment) {
        if line.contains("CompilationDatabase") {
            lines_with_key.push(line);
        }
        has_condition |= line.starts_with("If:");
    }
    let line = match lines_with_key[..] {
        [] => return Choice::Search,
        [line] if !has_condition => line,
        _ => return Choice::TooComplex,
    };

    let Some(value) = line.strip_prefix("CompilationDatabase:") else { return Choice::TooComplex };
    let value = value.trim().trim_matches(['"', '\'']);
    // `Ancestors` and `None` are clangd's keywords for searching upwards and for using no database.
    let names_no_folder = ["", "Ancestors", "None"].contains(&value);
    // These may be an escape in a quoted string, or the rest of a mapping in braces. Neither is parsed here.
    let has_yaml_syntax = value.contains(['\\', ',', '}']);
    if names_no_folder || has_yaml_syntax {
        return Choice::TooComplex;
    }
    Choice::Folder(folder.join(value))
}

/// A line of YAML without its comment and the space around it.
fn without_comment(line: &str) -> &str {
    let code = line.split(" #").next().unwrap_or_default().trim();
    if code.starts_with('#') { "" } else { code }
}

/// Writes the one database that stands for all of `sources_by_database` into `folder`. If there is only one, it is
/// copied: the caller has ruled out that it is a file of flags.
fn write_database(sources_by_database: &SourcesByDatabase, folder: &Path) -> io::Result<()> {
    let databases: Vec<&PathBuf> = sources_by_database.keys().collect();
    let content = match databases[..] {
        [only] => fs::read(only)?,
        _ => serde_json::to_vec(&merged_commands(sources_by_database)?)?,
    };
    // Another run on this project may be reading the file.
    disk::write_atomically(&folder.join(DATABASE), &content)
}

/// The commands of all databases. A source that several of them list gets only the commands of its *owner*, which is
/// the database that clangd would have found for it.
fn merged_commands(sources_by_database: &SourcesByDatabase) -> io::Result<Vec<Value>> {
    let mut owners = BTreeMap::new();
    for (database, sources) in sources_by_database {
        for source in sources {
            owners.insert(real_path(source), database);
        }
    }

    let mut commands = Vec::new();
    for (database, sources) in sources_by_database {
        let text = fs::read_to_string(database)?;
        if database.ends_with(FLAGS) {
            commands.extend(sources.iter().map(|source| command_from_flags(&text, database, source)));
            continue;
        }
        for command in serde_json::from_str::<Vec<Value>>(&text)? {
            let owner = owners.get(&compiled_file(&command));
            if owner.is_none_or(|owner| *owner == database) {
                commands.push(command);
            }
        }
    }
    Ok(commands)
}

/// The real path of the file that a database's `command` compiles.
fn compiled_file(command: &Value) -> PathBuf {
    let directory = command["directory"].as_str().unwrap_or_default();
    let file = command["file"].as_str().unwrap_or_default();
    real_path(&Path::new(directory).join(file))
}

/// The command that compiles `source` with `flags`, which are the text of `flags_file`.
fn command_from_flags(flags: &str, flags_file: &Path, source: &Path) -> Value {
    let source = source.to_string_lossy();
    let mut arguments = vec!["clang"];
    arguments.extend(flags.lines().map(str::trim).filter(|flag| !flag.is_empty()));
    arguments.push(&source);

    let directory = flags_file.parent().unwrap_or(flags_file);
    json!({ "directory": directory.to_string_lossy(), "file": source, "arguments": arguments })
}

fn real_path(file: &Path) -> PathBuf {
    file.canonicalize().unwrap_or_else(|_| file.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_choice_of_folder_is_followed() {
        let choice = |settings| choice_in(settings, Path::new("project"));
        assert_eq!(choice("CompileFlags:\n  Add: [-Wall]\n  # CompilationDatabase: out\n"), Choice::Search);
        let plain = "CompileFlags:\n  CompilationDatabase: \"out/debug\" # Made by CMake.\n";
        assert_eq!(choice(plain), Choice::Folder("project/out/debug".into()));
        for intricate in [
            "If:\n  PathMatch: arm/.*\nCompileFlags:\n  CompilationDatabase: out\n",
            "CompileFlags: { CompilationDatabase: out }\n",
            "CompileFlags:\n  CompilationDatabase: None\n",
            "CompileFlags:\n  CompilationDatabase: a\n---\nCompileFlags:\n  CompilationDatabase: b\n",
        ] {
            assert_eq!(choice(intricate), Choice::TooComplex, "{intricate}");
        }
    }
}
