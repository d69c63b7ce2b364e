//! The files that mutations are made in, and which of them to take next.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use fastrand::Rng;
use symbridge_cache::index::Document;
use symbridge_cache::syntax::Grammar;
use symbridge_cache::text::{Encoding, RelPath, Source};

use super::Language;

/// A generator's or analyzer's own source is taken one time in this many that it is drawn.
const TOOL_ODDS: usize = 20;

pub(super) struct Sources {
    /// With Razor files, and with those that only use the language's names, as Visual Basic's do.
    pub(super) documents: Vec<Document>,
    /// Positions in `documents`. Each group is as likely to be drawn as any other.
    groups: Vec<Vec<usize>>,
}

impl Sources {
    pub(super) fn read(root: &Path, language: Language) -> Result<Self> {
        let mut documents = super::read(root, language)?;
        if language == Language::Csharp {
            documents.extend(read_neighbours(root)?);
        }
        let mut groups = BTreeMap::<RelPath, Vec<usize>>::new();
        for (at, document) in documents.iter().enumerate() {
            if document.grammar.has_outline() {
                // By folder, so that hundreds of plain classes do not crowd out a few Razor files.
                let group = if language == Language::Csharp { document.path.parent() } else { RelPath::root() };
                groups.entry(group).or_default().push(at);
            }
        }
        Ok(Self { documents, groups: groups.into_values().collect() })
    }

    /// A position in `documents`. `None` means that the draw is to be repeated.
    pub(super) fn draw(&self, random: &mut Rng) -> Option<usize> {
        let group = random.choice(&self.groups)?;
        let file = *random.choice(group)?;
        let is_tool = self.documents[file].source.text().contains("using Microsoft.CodeAnalysis");
        if is_tool && random.usize(..TOOL_ODDS) > 0 {
            return None;
        }
        Some(file)
    }
}

/// The files that can use C#'s names, and are not C#.
fn read_neighbours(root: &Path) -> Result<Vec<Document>> {
    let mut documents = Vec::new();
    for entry in ignore::WalkBuilder::new(root).sort_by_file_name(Ord::cmp).build() {
        let entry = entry?;
        let path = RelPath::between(root, entry.path()).context("a walked file is outside its root")?;
        let Some(grammar) = Grammar::for_path(&path) else { continue };
        let is_neighbour = grammar.language_name() == "csharp" && !grammar.can_parse();
        if is_neighbour && entry.path().is_file() && !path.as_str().contains("obj/") {
            let source = Source::read(entry.path(), Encoding::default())?;
            documents.push(Document::unsaved(path, grammar, source.into()));
        }
    }
    Ok(documents)
}
