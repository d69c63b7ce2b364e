//! This file reads the `@inject` and `@page` directives of a Razor file, line by line.

use symbridge_cache::index::Document;
use symbridge_cache::text::RelPath;

use super::type_name::TypeName;

/// What a Razor component, page or view says. Lines are counted from 1.
pub(crate) struct RazorFile {
    pub(crate) path: RelPath,
    /// The type and the line of each `@inject`.
    pub(crate) injected: Vec<(TypeName, u32)>,
    /// The route template and the line of each `@page`.
    pub(crate) templates: Vec<(String, u32)>,
}

pub(crate) fn is_razor_file(path: &RelPath) -> bool {
    path.has_extension(&["razor", "cshtml"])
}

impl RazorFile {
    pub(crate) fn read(document: &Document) -> Self {
        let mut file = Self { path: document.path.clone(), injected: Vec::new(), templates: Vec::new() };
        let mut is_in_comment = false;
        for (text, line) in document.source.text().lines().zip(1..) {
            if !is_in_comment {
                file.read_directive(text, line);
            }
            // The last `@*` or `*@` on a line says whether the next line begins in a comment.
            match (text.rfind("@*"), text.rfind("*@")) {
                (Some(opening), Some(closing)) => is_in_comment = opening > closing,
                (Some(_), None) => is_in_comment = true,
                (None, Some(_)) => is_in_comment = false,
                (None, None) => {}
            }
        }
        file
    }

    fn read_directive(&mut self, text: &str, line: u32) {
        match text.trim().split_once(' ') {
            Some(("@inject", rest)) => {
                if let Some((written, _name)) = rest.rsplit_once(' ') {
                    self.injected.push((TypeName::parse(written), line));
                }
            }
            // Only a component's route is read. A Razor Page's also depends on its folder and on conventions in code.
            Some(("@page", rest)) if self.path.has_extension(&["razor"]) => {
                self.templates.push((rest.trim().trim_matches(['"', '/']).to_owned(), line));
            }
            _ => {}
        }
    }
}
