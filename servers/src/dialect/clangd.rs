//! Keeps clangd's index out of the project.
//!
//! clangd puts its index beside the compilation database, and has no option for another place. So it is given a
//! database in our cache, which holds the commands of all those that it would have found by itself.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::{Value, json};

use super::follower::Followed;
use crate::Launch;

const DATABASE: &str = "compile_commands.json";
const FLAGS: &str = "compile_flags.txt";
const SETTINGS: &str = ".clangd";
const DATABASE_OPTION: &str = "--compile-commands-dir";

#[derive(Default)]
pub(crate) struct SharedDatabase {
    /// Absent if clangd is left to look for itself.
    pub(crate) argument: Option<String>,
    /// The files that it was made from, and those that would change it by appearing. Most are ignored by the index.
    pub(crate) inputs: Vec<Followed>,
}

/// What a `.clangd` file says about where the database is.
#[derive(Debug, PartialEq)]
enum Choice {
    /// Nothing, so the folders above each source are searched.
    Search,
    Folder(PathBuf),
    /// More than can be followed here, such as a folder for some files only.
    Intricate,
}

/// Writes the database into `folder`. Where it might not give each file the command that clangd would choose,
/// clangd is left to look for itself. Blocks.
pub(crate) fn share_database(launch: &Launch, folder: &Path) -> SharedDatabase {
    let has_own_option =
        launch.installed.spec.args.iter().any(|it| it.contains(DATABASE_OPTION.trim_start_matches('-')));
    if has_own_option || user_settings(launch).iter().any(|file| read_choice(file) != Choice::Search) {
        return SharedDatabase::default();
    }
    let root = launch.index.root();
    let mut search = Search::default();
    let mut sources_by_database = BTreeMap::<PathBuf, Vec<PathBuf>>::new();
    for source in launch.sources() {
        let source = source.under(root);
        if let Some(database) = source.parent().and_then(|folder| search.database_for(folder)) {
            sources_by_database.entry(database).or_default().push(source);
        }
    }
    if search.is_unsure {
        return SharedDatabase::default();
    }

    // Every call looks at these, so of the files that are not there only the likely ones are followed.
    let is_likely = |file: &PathBuf| file.strip_prefix(root).is_ok_and(|below| below.iter().count() <= 3);
    let inputs = search.tried.into_iter().filter(|file| file.exists() || file.ends_with(DATABASE) && is_likely(file));
    let inputs = inputs.map(Followed::new).collect();
    // With flags alone it knows of no files to index, and writes nothing.
    if sources_by_database.keys().all(|database| database.ends_with(FLAGS)) {
        return SharedDatabase { argument: None, inputs };
    }
    match write_database(&sources_by_database, folder) {
        Ok(()) => SharedDatabase { argument: Some(format!("{DATABASE_OPTION}={}", folder.display())), inputs },
        Err(error) => {
            tracing::warn!("clangd is left to find its compilation databases, and to index beside them: {error}");
            SharedDatabase { argument: None, inputs }
        }
    }
}

/// Looks for databases as clangd does.
#[derive(Default)]
struct Search {
    found: BTreeMap<PathBuf, Option<PathBuf>>,
    tried: BTreeSet<PathBuf>,
    is_unsure: bool,
}

impl Search {
    /// The database or file of flags for the sources in `folder`.
    fn database_for(&mut self, folder: &Path) -> Option<PathBuf> {
        if let Some(known) = self.found.get(folder) {
            return known.clone();
        }
        // The nearest settings that name a folder overrule any database that is nearer still.
        let mut choices = folder.ancestors().map(|above| read_choice(&above.join(SETTINGS)));
        let database = match choices.find(|choice| *choice != Choice::Search) {
            Some(Choice::Folder(chosen)) => self.database_in(&chosen),
            Some(_) => {
                self.is_unsure = true;
                None
            }
            None => folder.ancestors().find_map(|above| self.database_in(above)),
        };
        self.found.insert(folder.to_owned(), database.clone());
        database
    }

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

fn read_choice(settings: &Path) -> Choice {
    match (fs::read_to_string(settings), settings.parent()) {
        (Ok(text), Some(folder)) => choice_in(&text, folder),
        _ => Choice::Search,
    }
}

/// Only the plain form is understood: the key on a line of its own, once, in a file without conditions.
fn choice_in(settings: &str, folder: &Path) -> Choice {
    let lines = settings.lines().map(|line| line.split(" #").next().unwrap_or_default().trim());
    let lines: Vec<&str> = lines.filter(|line| !line.starts_with('#')).collect();
    let mentions: Vec<&&str> = lines.iter().filter(|line| line.contains("CompilationDatabase")).collect();
    let line = match mentions[..] {
        [] => return Choice::Search,
        [line] if !lines.iter().any(|line| line.starts_with("If:")) => line,
        _ => return Choice::Intricate,
    };
    let value = line.strip_prefix("CompilationDatabase:").unwrap_or_default().trim().trim_matches(['"', '\'']);
    if ["", "Ancestors", "None"].contains(&value) || value.contains(['\\', ',', '}']) {
        return Choice::Intricate;
    }
    Choice::Folder(folder.join(value))
}

/// Where the user's own settings for clangd may be, on any system.
fn user_settings(launch: &Launch) -> Vec<PathBuf> {
    let places = [("XDG_CONFIG_HOME", ""), ("HOME", ".config"), ("HOME", "Library/Preferences"), ("LOCALAPPDATA", "")];
    let file = |(variable, below)| Some(launch.environment.folder(variable)?.join(below).join("clangd/config.yaml"));
    places.into_iter().filter_map(file).collect()
}

fn write_database(sources_by_database: &BTreeMap<PathBuf, Vec<PathBuf>>, folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    // Another run on this project may be reading the file.
    let draft = tempfile::NamedTempFile::new_in(folder)?;
    match Vec::from_iter(sources_by_database.keys())[..] {
        [only] => fs::write(draft.path(), fs::read(only)?)?,
        _ => fs::write(draft.path(), serde_json::to_vec(&merged(sources_by_database)?)?)?,
    }
    draft.persist(folder.join(DATABASE))?;
    Ok(())
}

/// The commands of all databases. Each source gets only those of its own.
fn merged(sources_by_database: &BTreeMap<PathBuf, Vec<PathBuf>>) -> io::Result<Vec<Value>> {
    let mut owners = BTreeMap::new();
    for (database, sources) in sources_by_database {
        owners.extend(sources.iter().map(|source| (real_path(source), database)));
    }
    let mut commands = Vec::new();
    for (database, sources) in sources_by_database {
        let text = fs::read_to_string(database)?;
        if database.ends_with(FLAGS) {
            commands.extend(sources.iter().map(|source| command_from_flags(&text, database, source)));
            continue;
        }
        for command in serde_json::from_str::<Vec<Value>>(&text)? {
            let part = |key: &str| Path::new(command[key].as_str().unwrap_or_default());
            let owner = owners.get(&real_path(&part("directory").join(part("file"))));
            if owner.is_none_or(|owner| *owner == database) {
                commands.push(command);
            }
        }
    }
    Ok(commands)
}

fn command_from_flags(flags: &str, file: &Path, source: &Path) -> Value {
    let source = source.to_string_lossy();
    let mut arguments = vec!["clang"];
    arguments.extend(flags.lines().map(str::trim).filter(|flag| !flag.is_empty()));
    arguments.push(&source);
    json!({ "directory": file.parent().unwrap_or(file).to_string_lossy(), "file": source, "arguments": arguments })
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
            assert_eq!(choice(intricate), Choice::Intricate, "{intricate}");
        }
    }
}
