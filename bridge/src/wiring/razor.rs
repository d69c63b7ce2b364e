//! The `@inject` and `@page` directives of Razor files, which no grammar reads.

use symbridge_cache::text::{RelPath, Source};

use super::registrations::Registration;
use super::type_name::TypeName;
use super::url::Route;
use super::{Entry, Found, Kind, Link, Role};

pub(super) struct RazorFile {
    path: RelPath,
    /// Each with its line from 1.
    injected: Vec<(TypeName, u32)>,
    templates: Vec<(String, u32)>,
}

pub(super) fn is_razor_file(path: &RelPath) -> bool {
    path.has_extension(&["razor", "cshtml"])
}

impl RazorFile {
    pub(super) fn read(path: &RelPath, source: &Source) -> Self {
        let mut file = Self { path: path.clone(), injected: Vec::new(), templates: Vec::new() };
        let mut is_in_comment = false;
        for (text, line) in source.text().lines().zip(1..) {
            let (directive, rest) = text.trim().split_once(' ').filter(|_| !is_in_comment).unwrap_or_default();
            match directive {
                "@inject" => file.injected.extend(rest.rsplit_once(' ').map(|it| (TypeName::parse(it.0), line))),
                // A Razor Page's route also depends on its folder and on conventions in code.
                "@page" if path.has_extension(&["razor"]) => {
                    file.templates.push((rest.trim().trim_matches(['"', '/']).to_owned(), line))
                }
                _ => {}
            }
            is_in_comment = match (text.rfind("@*"), text.rfind("*@")) {
                (None, None) => is_in_comment,
                (start, end) => start > end,
            };
        }
        file
    }

    /// Which type a name means is not worked out here, so it is matched as it is written.
    pub(super) fn add_to(&self, found: &mut Found<'_>, registrations: &[Registration]) {
        let (path, page) = (&self.path, self.path.stem());
        for (template, line) in &self.templates {
            let route = Route::new(vec!["GET".into(), "POST".into()], template);
            let entry =
                Entry::new(Kind::Route, Role::Wires, path.clone(), *line, format!("{route} -> {page} (component)"));
            let entry = found.entries.push_mut(entry).at(page).named([route.to_string()]);
            entry.route = Some(route);
            found.links.push(Link::at(entry, page, true));
        }
        for (written, line) in &self.injected {
            let wanted = written.to_string();
            let serves =
                |it: &&Registration| it.key.is_none() && it.service.as_ref().is_some_and(|it| it.to_string() == wanted);
            let providers = registrations.iter().filter(serves).flat_map(|it| &it.implementation);
            let names: Vec<String> = providers.map(|it| it.name.clone()).chain([written.name.clone()]).collect();
            let entry =
                Entry::new(Kind::Service, Role::Uses, path.clone(), *line, format!("{wanted} injected into {page}"));
            found.links.extend(names.iter().map(|name| Link::at(&entry, name, false)));
            found.entries.push_mut(entry).named(names).named([wanted]);
        }
    }
}
