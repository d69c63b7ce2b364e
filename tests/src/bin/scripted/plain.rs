//! A forgiving server for any language. It announces the end of its load as pyright and ruby-lsp do, and
//! answers with nothing until then.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::answers::Compilation;
use crate::files::{self, Files, document_of};
use crate::server::{self, Persona, Reply};
use crate::symbols::{self, Style};
use crate::wire::{self, Wire};

const EXTENSIONS: [&str; 3] = ["py", "rb", "toy"];

#[derive(Default)]
pub(crate) struct Plain {
    root: PathBuf,
    files: Files,
    is_loading: bool,
}

impl Persona for Plain {
    fn request(&mut self, wire: &mut Wire, method: &str, params: &Value) -> Reply {
        if method == "initialize" {
            self.root = files::path_of(params["rootUri"].as_str().unwrap()).unwrap();
            return Ok(server::capabilities(&[]));
        }
        self.tick(wire);
        let uri = document_of(params);
        let Some(texts) = self.files.around(uri).filter(|_| !self.is_loading) else { return Ok(json!([])) };
        if method == "textDocument/documentSymbol" {
            return Ok(symbols::outline(uri, &texts[uri], Style::Bare));
        }
        let compilation = Compilation::of(&texts);
        if wire.script.is("ruby-lsp")
            && let Some(answer) = by_name(&compilation, method, params)
        {
            return Ok(answer);
        }
        compilation
            .answer(method, params)
            .or_else(|| compilation.check(&wire.script, method, params))
            .map_or_else(|| server::unknown(method), Ok)
    }

    fn notification(&mut self, wire: &mut Wire, method: &str, params: &Value) {
        if method == "initialized" && wire.script.is("elixir-ls") {
            let settings = wire.ask("workspace/configuration", json!({ "items": [{ "section": "elixirLS" }] }));
            wire.script.record_event("configured", settings["result"][0].clone());
        }
        self.is_loading |= method == "initialized";
        self.files.follow(method, params);
    }

    fn tick(&mut self, wire: &mut Wire) {
        if self.is_loading && !wire.script.is_loading_held() {
            let is_source = |file: &PathBuf| EXTENSIONS.iter().any(|it| file.extension() == Some(it.as_ref()));
            files::below(&self.root).into_iter().filter(is_source).for_each(|file| self.files.load(&file));
            self.is_loading = false;
            wire::log(3, &format!("Found {} source files", self.files.loaded.len()));
            wire::notify("$/progress", json!({ "token": "indexing-progress", "value": { "kind": "end" } }));
        }
    }
}

/// ruby-lsp's references are all places with the name. It knows the receiver of a bare call, and for any other
/// call gives every method of that name as the definition.
fn by_name(compilation: &Compilation<'_>, method: &str, params: &Value) -> Option<Value> {
    let asked = compilation.word_at(params)?;
    let has_receiver = compilation.words.iter().any(|word| {
        word.uri == asked.uri && word.line == asked.line && word.text != "def" && word.end() + 1 == asked.column
    });
    let places: Vec<_> = match method {
        "textDocument/references" => compilation.words.clone(),
        "textDocument/definition" if has_receiver => compilation.declarations.iter().map(|it| it.name).collect(),
        _ => return None,
    };
    Some(places.iter().filter(|word| word.text == asked.text).map(|word| word.location()).collect())
}
