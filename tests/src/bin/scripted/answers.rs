//! True answers about texts that are compiled together. A word means the first declaration of that
//! name in its own file, or else in any.

use serde_json::{Value, json};

use crate::declarations::{Declaration, Form, Word, declarations, words};
use crate::files::{Texts, document_of};

pub(crate) struct Compilation<'a> {
    pub(crate) words: Vec<Word<'a>>,
    pub(crate) declarations: Vec<Declaration<'a>>,
}

impl<'a> Compilation<'a> {
    pub(crate) fn of(texts: &'a Texts) -> Self {
        Self {
            words: texts.iter().flat_map(|(uri, text)| words(uri, text)).collect(),
            declarations: texts.iter().flat_map(|(uri, text)| declarations(uri, text)).collect(),
        }
    }

    /// `None` for a method that is not about a position.
    pub(crate) fn answer(&self, method: &str, params: &Value) -> Option<Value> {
        let meant = self.word_at(params).and_then(|word| self.meaning(&word));
        let answer = match method {
            "textDocument/definition" => meant.map(|it| json!([it.name.location()])),
            "textDocument/references" => meant.map(|it| {
                let own = (params["context"]["includeDeclaration"] == true).then_some(it.name);
                own.iter().chain(&self.uses(&it)).map(Word::location).collect()
            }),
            "textDocument/implementation" => {
                meant.map(|it| self.implementations(&it).iter().map(|it| it.name.location()).collect())
            }
            "textDocument/hover" => meant.map(|it| {
                let signature = it.header.split(['{', '=']).next().unwrap().trim();
                let value = format!("```csharp\n{signature}\n```\n  \nAll&nbsp;about {}\\.  \n", it.name.text);
                json!({ "contents": { "kind": "markdown", "value": value } })
            }),
            _ => return None,
        };
        Some(answer.unwrap_or_default())
    }

    /// The word at a request's position, or the name of its hierarchy item.
    pub(crate) fn word_at(&self, params: &Value) -> Option<Word<'a>> {
        let position = params.get("position").unwrap_or(&params["item"]["selectionRange"]["start"]);
        let (line, column) = (position["line"].as_u64()? as usize, position["character"].as_u64()? as usize);
        let is_there = |word: &&Word<'_>| word.line == line && (word.column..word.end()).contains(&column);
        self.words.iter().filter(|word| word.uri == document_of(params)).find(is_there).copied()
    }

    pub(crate) fn meaning(&self, word: &Word<'_>) -> Option<Declaration<'a>> {
        let named = || self.declarations.iter().filter(|it| it.name.text == word.text && it.form != Form::Namespace);
        let own = named().find(|it| it.name == *word);
        own.or_else(|| named().find(|it| it.name.uri == word.uri)).or_else(|| named().next()).copied()
    }

    pub(crate) fn uses(&self, declaration: &Declaration<'_>) -> Vec<Word<'a>> {
        let namesakes = self.words.iter().filter(|it| it.text == declaration.name.text && **it != declaration.name);
        namesakes.filter(|word| self.meaning(word).is_some_and(|it| it == *declaration)).copied().collect()
    }

    pub(crate) fn enclosing(&self, word: &Word<'_>) -> Option<Declaration<'a>> {
        self.declarations.iter().rfind(|it| it.holds(word)).copied()
    }

    pub(crate) fn bases(&self, of: &Declaration<'_>) -> Vec<Declaration<'a>> {
        let in_header = self.words.iter().filter(|word| of.is_type() && of.holds(word) && word.line == of.name.line);
        in_header.filter_map(|word| self.meaning(word)).filter(Declaration::is_type).collect()
    }

    pub(crate) fn derived(&self, of: &Declaration<'a>) -> Vec<Declaration<'a>> {
        self.declarations.iter().filter(|it| self.bases(it).contains(of)).copied().collect()
    }

    fn implementations(&self, of: &Declaration<'a>) -> Vec<Declaration<'a>> {
        if of.is_type() {
            return self
                .derived(of)
                .into_iter()
                .flat_map(|it| [vec![it], self.implementations(&it)].concat())
                .collect();
        }
        let owners = self.enclosing(&of.name).map(|owner| self.implementations(&owner)).unwrap_or_default();
        let namesakes = self.declarations.iter().filter(|it| it.name.text == of.name.text);
        namesakes.filter(|it| owners.iter().any(|owner| owner.holds(&it.name))).copied().collect()
    }
}
