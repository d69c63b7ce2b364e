//! What the catalogue says about one server: how to find and start it, and how it departs from the protocol.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

/// One `[[servers]]` table of the catalogue.
///
/// These placeholders may stand in `args`, `env`, `initialization_options` and `settings`:
///
/// - `{state}` is a folder that is private to one run, which is one process of the server.
/// - `{cache}` is a folder that all runs on the project share, which the server must lock.
/// - `{first_source}` is the URI of one of the project's source files.
/// - `{python}` is the interpreter of the project's Python environment, and is empty if there is none.
/// - `{cargo_workspaces}`, as the one item of a list, stands for the manifests of all Cargo workspaces.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ServerSpec {
    pub name: String,
    /// The names that the executable may have.
    pub programs: Vec<String>,
    /// What tells the server from another program of the same name.
    pub requires: Option<Requirement>,
    /// The instructions for someone who lacks the server.
    pub install: String,
    /// The package from which symbridge can install the server by itself, if there is one.
    pub package: Option<Package>,
    pub args: Vec<String>,
    /// The arguments with which the server prints its version and exits. Placeholders are not filled in here. With
    /// no arguments, the server is not run for its version.
    pub version_args: Vec<String>,
    /// Environment variables, which are set unless the user has set them.
    pub env: BTreeMap<String, String>,
    pub initialization_options: Value,
    /// The answers to `workspace/configuration`, by section.
    pub settings: Value,
    /// The server never asks for its settings, and has to be sent them.
    pub pushes_settings: bool,
    /// Which code in the module `dialect` applies to the server.
    pub dialect: Dialect,
    /// The extensions of the files that the server compiles besides the language's own sources.
    pub also_reads: Vec<String>,
    /// The npm packages that let the server read more kinds of files. Each is loaded if the project has such files.
    pub plugins: Vec<Plugin>,
    /// The server answers only about files that were opened, or skips some until then, such as large ones.
    pub needs_open: bool,
    /// The server takes a file's text from `didChange` only, and keeps it after `didClose`.
    pub ignores_opened_text: bool,
    /// The server updates a file's dependents on `didChange`, but not when the file is opened with another text.
    pub needs_change: bool,
    /// The server updates a changed file's dependents only when that file is saved.
    pub needs_save: bool,
    /// The server does not compile a file again when another that it depends on changes. So after any change, it is
    /// told that all sources were deleted, and then that their folder was added.
    pub ignores_dependents: bool,
    /// The server's references are all places with the name, whatever they mean. Only its definitions count.
    pub matches_references_by_name: bool,
    /// Where the server does not know a receiver's type, it gives several methods of that name as the definition.
    pub guesses_methods: bool,
    /// The server looks for its project only once a file is opened.
    pub loads_on_open: bool,
    /// The request to send after opening files, for a server that takes them in only later.
    pub barrier: Option<Barrier>,
    /// The server answers `initialize` only once it has loaded.
    pub loads_in_initialize: bool,
    /// The commands that do nothing but propose an edit. A code action with any other command is not offered.
    pub editing_commands: Vec<String>,
    /// How the kinds of the code actions begin that are never offered, as when the server would write a file itself.
    pub excluded_actions: Vec<String>,
    /// The kinds or the titles of the code actions that remove and sort imports, in the order in which to take them.
    pub import_actions: Vec<String>,
    /// The notifications that tell how far the server has loaded. If none of them means `ready`, the server holds
    /// requests back by itself until it can answer them.
    pub signals: Vec<Signal>,
    pub diagnostics: Diagnostics,
}

/// A plugin of TypeScript's server.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plugin {
    pub package: String,
    /// The extension of the files that it reads, which is also their `languageId`.
    pub extension: String,
    /// It gives wrong places in a file that has been opened. So such a file is never opened, and cannot be asked about.
    /// Its uses of other files' symbols are still found and renamed.
    #[serde(default)]
    pub reads_only_from_disk: bool,
}

/// How to get diagnostics that are known to be for one text, and how far they can be trusted.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Diagnostics {
    pub by: Channel,
    /// Code to put after the text, for a server whose diagnostics do not say which version of a file they are for. It
    /// must cause an error that names `{mark}`, as `class Probe{mark} extends {mark} {}` does. `{mark}` becomes a new
    /// name each time, so diagnostics that hold that name are for this text.
    pub probe: Option<String>,
    /// The groups of diagnostics to pull when analyzers are not wanted, each by its `identifier` in
    /// `textDocument/diagnostic`. By default all groups are pulled.
    pub compiler_sources: Vec<String>,
    /// A further group to pull with `compiler_sources`, of which only the errors that would fail a build count.
    pub build_errors_source: Option<String>,
    /// The server runs source generators, but drops the errors that they report.
    pub drops_generator_errors: bool,
    /// Part of the error with which the server answers for a file that is in no build.
    pub stray_error: Option<String>,
    /// The server runs the project's analyzers or linters too.
    pub has_analyzers: bool,
    /// The server lets other files use a file that is open and not on disk.
    pub sees_unsaved_files: bool,
    /// The reason why finding no error proves nothing with this server, if there is one.
    pub caveat: Option<String>,
}

/// The way in which a server delivers diagnostics.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    /// It answers `textDocument/diagnostic`.
    #[default]
    Pull,
    /// It sends `textDocument/publishDiagnostics` unasked.
    Push,
    /// It passes tsserver's own requests on, as typescript-language-server does.
    Tsserver,
    /// It answers OmniSharp's `o#/codecheck`.
    Codecheck,
    /// It has no diagnostics that can be tied to an unsaved text.
    None,
}

/// A condition that a program must meet to count as the server.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Requirement {
    /// The program belongs to this npm package, at this major version or a later one.
    Npm { package: String, major: u32 },
    /// Some toolchain has the program. rustup puts a proxy on `PATH` whether or not one does.
    RustupComponent,
}

/// A request that is answered only when the server has taken in every file that was opened before it.
/// Until then the server counts as loading.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Barrier {
    pub method: String,
    /// Part of the error with which the server gives up waiting.
    pub ask_again_on: String,
}

/// What to install for a server, pinned to versions that are known to work together.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Package {
    /// Packages such as `pyright@1.1.414`.
    Npm(Vec<String>),
    /// A package such as `ty==1.5.0`, whose wheel holds a program that runs without Python.
    Pypi(String),
    DotnetTool {
        name: String,
        version: String,
        /// The oldest major version of the .NET SDK that can install and run the tool.
        sdk: u32,
    },
}

/// Selects the code for a server whose needs cannot be said as data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Dialect {
    #[default]
    Standard,
    /// Our own C# server, whose program is `dotnet`.
    BuiltIn,
    Roslyn,
    CsharpLs,
    Omnisharp,
    Clangd,
    Gopls,
}

/// A notification that says something about loading.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Signal {
    pub method: String,
    /// The texts that its parameters must all hold when written as compact JSON, such as `"type":"ServiceReady"`.
    #[serde(default)]
    pub holds: Vec<String>,
    pub means: Meaning,
}

/// What a [`Signal`] says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Meaning {
    /// The server has finished loading.
    Ready,
    /// The server has begun to load, perhaps not for the first time.
    Loading,
    /// The server cannot go on. The message says why.
    Failed,
    /// Something did not load, but the server goes on.
    Warning,
    /// The server has loaded the project that the message names.
    ProjectLoaded,
}

impl ServerSpec {
    /// Writes `value` wherever `placeholder` stands. Returns whether it stood anywhere.
    pub(crate) fn fill_in(&mut self, placeholder: &str, value: &str) -> bool {
        let mut texts: Vec<&mut String> = self.args.iter_mut().chain(self.env.values_mut()).collect();
        collect_texts(&mut self.initialization_options, &mut texts);
        collect_texts(&mut self.settings, &mut texts);

        let mut was_found = false;
        for text in texts {
            if text.contains(placeholder) {
                *text = text.replace(placeholder, value);
                was_found = true;
            }
        }
        was_found
    }

    /// Puts `values` into the option of `initialization_options` that is a list of nothing but `placeholder`.
    pub(crate) fn fill_in_list(&mut self, placeholder: &str, values: impl Fn() -> Vec<String>) {
        for option in self.initialization_options.as_object_mut().into_iter().flat_map(|options| options.values_mut()) {
            if option.as_array().is_some_and(|items| *items == [placeholder]) {
                *option = values().into();
            }
        }
    }
}

/// Adds every string in `value`, at any depth, to `texts`.
fn collect_texts<'a>(value: &'a mut Value, texts: &mut Vec<&'a mut String>) {
    match value {
        Value::String(text) => texts.push(text),
        Value::Array(items) => {
            for item in items {
                collect_texts(item, texts);
            }
        }
        Value::Object(entries) => {
            for entry in entries.values_mut() {
                collect_texts(entry, texts);
            }
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_are_filled_in_at_any_depth() {
        let mut spec = ServerSpec {
            args: vec!["{state}/data".into()],
            env: [("LOGS".into(), "{state}".into())].into(),
            initialization_options: serde_json::json!({ "index": { "paths": ["{state}", 1] } }),
            ..ServerSpec::default()
        };
        assert!(spec.fill_in("{state}", "/run") && !spec.fill_in("{cache}", "/kept"));
        assert_eq!([&spec.args[0], &spec.env["LOGS"]], ["/run/data", "/run"]);
        assert_eq!(spec.initialization_options["index"]["paths"][0], "/run");
    }
}
