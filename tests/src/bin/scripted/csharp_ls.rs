//! csharp-ls 0.26. It loads when the first request comes, and holds that request back until then.
//!
//! It loads one target framework if all projects share one. The option `no-shared-framework` says that they do not.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};

use crate::answers::Compilation;
use crate::dotnet::{self, GENERATED_TEXT, LIBRARY_TEXT, Project};
use crate::files::{self, Files, document_of};
use crate::hierarchies;
use crate::server::{self, Persona, Reply};
use crate::symbols::{self, Style};
use crate::wire::{self, Wire};

#[derive(Default)]
pub(crate) struct CsharpLs {
    solution: PathBuf,
    files: Files,
    /// The files of several compilations, which it does not find by their URI.
    ambiguous: Vec<String>,
    has_loaded: bool,
    uses_metadata_uris: bool,
}

impl CsharpLs {
    pub(crate) fn new(wire: &Wire, arguments: &[String]) -> Self {
        let mut server = Self::default();
        for pair in arguments.chunks(2) {
            match (&*pair[0], pair.get(1).map(String::as_str)) {
                ("--solution", Some(path)) => server.solution = path.into(),
                ("--loglevel", Some("trace" | "debug" | "info" | "warning" | "error")) => {}
                ("--features", Some(features)) => server.uses_metadata_uris = features.contains("metadata-uris"),
                ("--locale" | "--rpclog", Some(_)) => {}
                (flag, _) => wire.die(&format!("ERROR: unrecognized argument: '{flag}'.")),
            }
        }
        server
    }

    fn load(&mut self, wire: &mut Wire) {
        let solution = self.solution.display();
        let progress = |value| wire::notify("$/progress", json!({ "token": "load", "value": value }));
        wire.ask("window/workDoneProgress/create", json!({ "token": "load" }));
        progress(json!({ "kind": "begin", "title": "Loading workspace folder" }));
        wire::log(3, &format!("csharp-ls: Loading solution \"{solution}\"..."));
        while wire.script.is_loading_held() {
            std::thread::sleep(Duration::from_millis(20));
        }
        let projects = dotnet::projects_of(&wire.script, &self.solution);
        if projects.is_none() {
            let message =
                format!("csharp-ls: Solution \"{solution}\" could not be loaded: No file format header found");
            wire::notify("window/showMessage", json!({ "type": 3, "message": message }));
        }
        for project in projects.iter().flatten().map(|file| Project::read(file)) {
            let path = project.file.display();
            if let Some(error) = project.error() {
                let problem = format!("Msbuild failed when processing the file '{path}' with message: {error}");
                wire::log(3, &format!("csharp-ls: msbuildWorkspace.Diagnostics: [Failure] {problem}"));
                continue;
            }
            project.sources().iter().for_each(|file| self.files.load(file));
            if project.frameworks() > 1 && wire.script.option("no-shared-framework").is_some() {
                self.ambiguous.extend(project.sources().iter().map(|file| files::uri_of(file)));
            }
            if self.uses_metadata_uris && project.has_library() {
                let uri = || format!("csharp:{path}/decompiled/Vendor.Ledger.cs");
                if !self.files.loaded.keys().any(|uri| uri.contains("/decompiled/")) {
                    self.files.loaded.insert(uri(), LIBRARY_TEXT.into());
                }
            }
            if self.uses_metadata_uris && project.has_generator() {
                self.files.loaded.insert(format!("csharp:{path}/generated/Wiring.g.cs"), GENERATED_TEXT.into());
            }
        }
        progress(json!({ "kind": "end", "message": "Finished loading workspace folder" }));
        self.has_loaded = true;
    }
}

impl Persona for CsharpLs {
    fn request(&mut self, wire: &mut Wire, method: &str, params: &Value) -> Reply {
        if method == "initialize" {
            let mut answer = server::capabilities(&hierarchies::FEATURES);
            // What the client offers to register later is left out.
            let declared = params["capabilities"]["textDocument"].as_object().into_iter().flatten();
            for (feature, _) in declared.filter(|(_, it)| it["dynamicRegistration"] == true) {
                answer["capabilities"].as_object_mut().unwrap().remove(&format!("{feature}Provider"));
            }
            answer["serverInfo"] = json!({ "name": "csharp-ls", "version": "0.26.0" });
            return Ok(answer);
        }
        if !self.has_loaded {
            self.load(wire);
        }
        let uri = document_of(params);
        if self.ambiguous.iter().any(|it| it == uri) {
            let is_pull = method == "textDocument/diagnostic";
            return Ok(if is_pull { json!({ "kind": "full", "items": [] }) } else { Value::Null });
        }
        let Some(texts) = self.files.around(uri) else {
            return Ok(if method == "workspace/symbol" { json!([]) } else { Value::Null });
        };
        let compilation = Compilation::of(&texts);
        match method {
            "textDocument/documentSymbol" => Ok(symbols::outline(uri, &texts[uri], Style::CsharpLs)),
            "callHierarchy/outgoingCalls" => Ok(Value::Null),
            "csharp/metadata" => Ok(
                json!({ "projectName": "Core", "assemblyName": "Vendor", "symbolName": "Vendor.Ledger", "source": texts[uri] }),
            ),
            _ => {
                (compilation.answer(method, params).or_else(|| compilation.check(&wire.script, method, params)).map(Ok))
                    .or_else(|| hierarchies::answer(&compilation, method, params))
                    .unwrap_or_else(|| server::unknown(method))
            }
        }
    }

    fn notification(&mut self, wire: &mut Wire, method: &str, params: &Value) {
        if method == "initialized" {
            wire.ask("client/registerCapability", json!({ "registrations": [] }));
            let settings = wire.ask("workspace/configuration", json!({ "items": [{ "section": "csharp" }] }));
            self.uses_metadata_uris |= settings["result"][0]["useMetadataUris"] == true;
        }
        if method != "workspace/didChangeWatchedFiles" {
            return self.files.follow(method, params);
        }
        for (file, _) in files::events(params) {
            match file.extension().and_then(|it| it.to_str()) {
                Some("cs") => {
                    self.files.open.remove(&files::uri_of(&file));
                    self.files.load(&file);
                }
                Some("csproj" | "sln" | "slnx") => {
                    wire.die("a project event reloads everything, 5 s later and unannounced")
                }
                _ => {}
            }
        }
    }
}
