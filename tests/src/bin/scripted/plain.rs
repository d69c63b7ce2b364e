//! A forgiving server for any language. It announces the end of its load as pyright does, and
//! answers with nothing until then.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::answers::Compilation;
use crate::files::{self, Files, document_of};
use crate::server::{self, Persona, Reply};
use crate::symbols::{self, Style};
use crate::wire::{self, Wire};

const EXTENSIONS: [&str; 2] = ["py", "toy"];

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
        compilation
            .answer(method, params)
            .or_else(|| compilation.check(&wire.script, method, params))
            .map_or_else(|| server::unknown(method), Ok)
    }

    fn notification(&mut self, _: &mut Wire, method: &str, params: &Value) {
        self.is_loading |= method == "initialized";
        self.files.follow(method, params);
    }

    fn tick(&mut self, wire: &mut Wire) {
        if self.is_loading && !wire.script.is_loading_held() {
            let is_source = |file: &PathBuf| EXTENSIONS.iter().any(|it| file.extension() == Some(it.as_ref()));
            files::below(&self.root).into_iter().filter(is_source).for_each(|file| self.files.load(&file));
            self.is_loading = false;
            wire::log(3, &format!("Found {} source files", self.files.loaded.len()));
        }
    }
}
