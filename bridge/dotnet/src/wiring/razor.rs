//! The `@inject` and `@page` directives of Razor files, which no grammar reads.

use rustc_hash::FxHashMap;
use symbridge_cache::text::{RelPath, Source};

use super::registrations::Registration;
use super::type_name::TypeName;
use super::types::Type;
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

pub(super) fn add_pages(found: &mut Found<'_>, pages: &[RazorFile], registrations: &[Registration]) {
    let mut by_service = FxHashMap::<String, Vec<Type>>::default();
    for registration in registrations.iter().filter(|it| it.key.is_none()) {
        if let (Some(service), Some(implementation)) = (&registration.service, &registration.implementation) {
            by_service.entry(service.to_string()).or_default().push(Type::library(&implementation.name, Vec::new()));
        }
    }
    let providers =
        by_service.into_iter().map(|(service, types)| (service, found.add_providers(types.iter()))).collect();
    for page in found.program.until_cancelled(pages.iter()) {
        page.add_to(found, &providers);
    }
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
    fn add_to(&self, found: &mut Found<'_>, providers: &FxHashMap<String, usize>) {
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
            let entry =
                Entry::new(Kind::Service, Role::Uses, path.clone(), *line, format!("{wanted} injected into {page}"));
            found.links.push(Link::at(&entry, &written.name, false));
            let entry = Entry { providers: providers.get(&wanted).copied(), ..entry };
            found.entries.push_mut(entry).named([written.name.clone(), wanted]);
        }
    }
}
