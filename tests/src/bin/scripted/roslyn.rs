//! roslyn-language-server, as strict as the real one. The option `build` is the minor version of
//! the 5.x build to be, such as 0, 5 or 12.

use serde_json::{Value, json};

use crate::answers::Compilation;
use crate::dotnet::GENERATED_TEXT;
use crate::files::{self, document_of};
use crate::hierarchies;
use crate::roslyn_load::{GENERATED_SCHEME, Solution};
use crate::server::{self, Persona, Reply};
use crate::symbols::{self, Style};
use crate::wire::{self, Wire};

/// The first build with each change.
pub(crate) const RESTORES_BY_ITSELF: u32 = 3;
const HONOURS_INCLUDE_DECLARATION: u32 = 3;
const OUTLINES_BY_SYNTAX: u32 = 4;
pub(crate) const HAS_OPTIONAL_FLAGS: u32 = 5;
const HAS_HIERARCHIES: u32 = 7;
const HAS_TEXT_DOCUMENT_CONTENT: u32 = 7;
const SURVIVES_BAD_URIS: u32 = 7;
const TAKES_CHANGES_WITHOUT_RANGE: u32 = 11;
const NEWEST: u32 = 12;

const SECTIONS: [&str; 6] = [
    "projects.dotnet_enable_automatic_restore",
    "projects.dotnet_enable_file_based_programs",
    "projects.dotnet_load_on_demand",
    "navigation.dotnet_navigate_to_decompiled_sources",
    "csharp|background_analysis.dotnet_compiler_diagnostics_scope",
    "visual_basic|symbol_search.dotnet_search_reference_assemblies",
];

pub(crate) struct Roslyn {
    build: u32,
    client: Value,
    solution: Solution,
}

impl Roslyn {
    pub(crate) fn new(wire: &Wire, arguments: &[String]) -> Self {
        let build = wire.script.option("build").map_or(NEWEST, |build| build.parse().unwrap());
        check_flags(wire, arguments, build);
        Self { build, client: Value::Null, solution: Solution::new(build) }
    }

    fn initialize(&mut self, params: &Value) -> Value {
        self.client = params["capabilities"].clone();
        let features = if self.build >= HAS_HIERARCHIES { &hierarchies::FEATURES[..] } else { &[] };
        let mut answer = server::capabilities(features);
        if self.build >= HAS_TEXT_DOCUMENT_CONTENT && self.client["workspace"]["textDocumentContent"].is_object() {
            answer["capabilities"]["workspace"] = json!({ "textDocumentContent": { "schemes": [GENERATED_SCHEME] } });
        }
        answer["serverInfo"] = json!({ "name": "CSharpVisualBasicLanguageServerFactory" });
        answer
    }

    fn initialized(&mut self, wire: &mut Wire) {
        let workspace = &self.client["workspace"];
        if workspace["didChangeWatchedFiles"]["dynamicRegistration"] != true {
            wire::log(2, "We are unable to use LSP file watching; falling back to our in-process watcher.");
        }
        self.solution.reports_progress =
            self.build < HAS_OPTIONAL_FLAGS || self.client["window"]["workDoneProgress"] == true;
        if workspace["configuration"] != true {
            return;
        }
        let items: Vec<Value> = SECTIONS.iter().map(|section| json!({ "section": section })).collect();
        let values = demand(wire, "workspace/configuration", json!({ "items": items }));
        let is_scalar = |value: &Value| !value.is_object() && !value.is_array();
        if !values.as_array().is_some_and(|values| values.len() == SECTIONS.len() && values.iter().all(is_scalar)) {
            fail(wire, &format!("the configuration is not one value for each option: {values}"));
        }
        wire.script
            .record_event("configured", SECTIONS.iter().zip(0..).map(|(&it, at)| (it, values[at].clone())).collect());
        self.solution.restores_by_itself = values[0] != false;
    }

    fn sync(&mut self, wire: &Wire, method: &str, params: &Value) {
        let (uri, open) = (document_of(params), &mut self.solution.files.open);
        if self.build < SURVIVES_BAD_URIS && !uri.contains(":/") {
            fail(wire, "System.UriFormatException: Invalid URI");
        }
        match (method, open.get(uri)) {
            ("didOpen", Some(_)) => fail(wire, &format!("didOpen received for {uri} which is already open.")),
            ("didOpen", None) => drop(open.insert(uri.into(), params["textDocument"]["text"].as_str().unwrap().into())),
            (_, None) => fail(wire, &format!("{method} received for {uri} which is not open.")),
            ("didClose", _) => drop(open.remove(uri)),
            (_, Some(text)) => {
                let apply = |text: String, change| changed(wire, &text, change, self.build);
                let text = params["contentChanges"].as_array().unwrap().iter().fold(text.clone(), apply);
                open.insert(uri.into(), text);
            }
        }
    }

    fn navigate(&self, method: &str, params: &Value) -> Reply {
        let uri = document_of(params);
        let Some(texts) = self.solution.files.around(uri) else {
            return if self.solution.has_loaded { thrown("Failed to find document") } else { Ok(json!([])) };
        };
        if params["position"]["line"].as_u64().is_some_and(|line| line as usize >= texts[uri].split('\n').count()) {
            return thrown("The requested line number must be less than the number of lines");
        }
        if method == "textDocument/documentSymbol" {
            let is_tree = self.client["textDocument"]["documentSymbol"]["hierarchicalDocumentSymbolSupport"] == true;
            let style = if is_tree && self.build >= OUTLINES_BY_SYNTAX { Style::Roslyn } else { Style::NavigationBar };
            return Ok(symbols::outline(uri, &texts[uri], style));
        }
        if !self.solution.has_loaded || params.get("partialResultToken").is_some() {
            return Ok(json!([]));
        }
        let mut params = params.clone();
        if self.build < HONOURS_INCLUDE_DECLARATION {
            params["context"] = json!({ "includeDeclaration": true });
        }
        let compilation = Compilation::of(&texts);
        let hierarchy = || hierarchies::answer(&compilation, method, &params).filter(|_| self.build >= HAS_HIERARCHIES);
        let answer = compilation.answer(method, &params).map(Ok).or_else(hierarchy);
        match answer.unwrap_or_else(|| server::unknown(method))? {
            Value::Array(items) if method != "textDocument/definition" => {
                Ok(std::iter::repeat_n(items, self.solution.frameworks).flatten().collect())
            }
            answer => Ok(answer),
        }
    }

    fn check(&self, wire: &Wire, method: &str, params: &Value) -> Reply {
        let (files, uri) = (&self.solution.files, document_of(params.get("data").unwrap_or(params)));
        // Both look like a file without errors: one that is not open, and one in no project.
        if method == "textDocument/diagnostic" && !(files.open.contains_key(uri) && files.loaded.contains_key(uri)) {
            return Ok(json!({ "kind": "full", "items": [] }));
        }
        let Some(texts) = files.around(uri) else { return thrown("Failed to find document") };
        Compilation::of(&texts).check(&wire.script, method, params).map_or_else(|| server::unknown(method), Ok)
    }

    fn project_contexts(&self, uri: &str) -> Value {
        let files = &self.solution.files;
        let is_loaded = files.loaded.contains_key(uri);
        let context = json!({ "_vs_label": "App", "_vs_id": "1", "_vs_kind": 2, "_vs_is_miscellaneous": !is_loaded });
        let contexts = json!({ "_vs_projectContexts": [context], "_vs_defaultIndex": 0 });
        if is_loaded || files.open.contains_key(uri) { contexts } else { Value::Null }
    }

    fn generated_text(&self, uri: &Value) -> Reply {
        let is_known = uri.as_str().is_some_and(|uri| self.solution.files.loaded.contains_key(uri));
        Ok(json!({ "text": is_known.then_some(GENERATED_TEXT) }))
    }
}

impl Persona for Roslyn {
    fn request(&mut self, wire: &mut Wire, method: &str, params: &Value) -> Reply {
        let has_content = self.build >= HAS_TEXT_DOCUMENT_CONTENT;
        match method {
            "initialize" => Ok(self.initialize(params)),
            "workspace/textDocumentContent" if has_content => self.generated_text(&params["uri"]),
            "sourceGeneratedDocument/_roslyn_getText" if !has_content => {
                self.generated_text(&params["textDocument"]["uri"])
            }
            "textDocument/_vs_getProjectContexts" => {
                Ok(self.project_contexts(params["_vs_textDocument"]["uri"].as_str().unwrap()))
            }
            "textDocument/diagnostic" | "textDocument/rename" => self.check(wire, method, params),
            _ if method.contains("codeAction") => self.check(wire, method, params),
            _ if method.starts_with("textDocument/") || method.contains("Hierarchy") => self.navigate(method, params),
            _ => server::unknown(method),
        }
    }

    fn notification(&mut self, wire: &mut Wire, method: &str, params: &Value) {
        let path = |uri: &Value| {
            uri.as_str().and_then(files::path_of).unwrap_or_else(|| fail(wire, &format!("{uri} is no file URI")))
        };
        match method {
            "initialized" => self.initialized(wire),
            "solution/open" => self.solution.open_solution(wire, &path(&params["solution"])),
            "project/open" => {
                self.solution.open(method, params["projects"].as_array().unwrap().iter().map(path).collect())
            }
            "workspace/didChangeWatchedFiles" => {
                for (file, kind) in files::events(params) {
                    if !(1..=3).contains(&kind) {
                        fail(wire, "the file event's type is unknown");
                    }
                    self.solution.notice(&file, kind == 2);
                }
            }
            "textDocument/didOpen" | "textDocument/didClose" | "textDocument/didChange" => {
                self.sync(wire, &method["textDocument/".len()..], params);
            }
            _ => {}
        }
    }

    fn tick(&mut self, wire: &mut Wire) {
        self.solution.tick(wire);
    }
}

/// A request whose failure ends the server.
pub(crate) fn demand(wire: &mut Wire, method: &str, params: Value) -> Value {
    let response = wire.ask(method, params);
    response.get("result").cloned().unwrap_or_else(|| fail(wire, &format!("{method} was answered with an error")))
}

fn fail(wire: &Wire, why: &str) -> ! {
    wire::log(1, &format!("Error occurred processing queue: {why}"));
    wire.die(why)
}

fn thrown(why: &str) -> Reply {
    Err((-32000, format!("{why}\n   at Microsoft.CodeAnalysis.LanguageServer.Handler")))
}

fn check_flags(wire: &Wire, arguments: &[String], build: u32) {
    let mut rest = arguments.iter().map(String::as_str);
    while let Some(flag) = rest.next() {
        let mut value_among = |allowed: &str| rest.next().is_some_and(|it| allowed.split(' ').any(|one| one == it));
        let is_valid = match flag {
            "--stdio" => true,
            "--logLevel" => value_among("Trace Debug Information Warning Error None"),
            "--telemetryLevel" => value_among("all crash error off"),
            "--extensionLogDirectory" => rest.next().is_some(),
            "--autoLoadProjects" => build >= HAS_OPTIONAL_FLAGS,
            "--clientProcessId" => build > HAS_OPTIONAL_FLAGS && rest.next().is_some(),
            _ => false,
        };
        if !is_valid {
            wire.die(&format!("Unrecognized command or argument '{flag}'."));
        }
    }
    let required = ["--stdio", "--logLevel", "--extensionLogDirectory"];
    for flag in &required[..if build < HAS_OPTIONAL_FLAGS { 3 } else { 1 }] {
        if !arguments.iter().any(|it| it == flag) {
            wire.die(&format!("Option '{flag}' is required."));
        }
    }
}

fn changed(wire: &Wire, text: &str, change: &Value, build: u32) -> String {
    let new = change["text"].as_str().unwrap();
    let offset = |position: &Value| {
        let line = position["line"].as_u64().unwrap() as usize;
        if line >= text.split('\n').count() {
            fail(wire, &format!("The requested line number {line} must be less than the number of lines"));
        }
        let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
        start + position["character"].as_u64().unwrap() as usize
    };
    match change.get("range") {
        Some(range) => [&text[..offset(&range["start"])], new, &text[offset(&range["end"])..]].concat(),
        None if build >= TAKES_CHANGES_WITHOUT_RANGE => new.to_owned(),
        None => fail(wire, "System.NullReferenceException"),
    }
}
