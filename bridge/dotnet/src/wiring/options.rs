//! Options: the section that a class is bound to, where that section is written, and who reads the class.

use rustc_hash::FxHashMap;

use super::expression::{Call, Expr, Form};
use super::program::{Program, Site};
use super::settings_files::SettingsFile;
use super::types::Type;
use super::values::UNKNOWN;
use super::{Entry, Found, Kind, Role};

const READERS: [&str; 4] = ["IOptions", "IOptionsSnapshot", "IOptionsMonitor", "IOptionsFactory"];
const CONFIGURERS: [&str; 4] =
    ["IConfigureOptions", "IConfigureNamedOptions", "IPostConfigureOptions", "IValidateOptions"];
const ROOTS: [&str; 4] = ["IConfiguration", "IConfigurationRoot", "IConfigurationManager", "ConfigurationManager"];

struct Binding {
    class: Type,
    /// Empty for the whole configuration, and `None` if code sets the values.
    section: Option<String>,
    name: Option<String>,
    site: Site,
}

pub(super) fn find(found: &mut Found<'_>, files: &[SettingsFile]) {
    let program = found.program;
    let bindings: Vec<Binding> = program.calls().filter_map(|(call, site, _)| binding(program, call, site)).collect();
    for Binding { class, section, name, site } in &bindings {
        let from = match section.as_deref() {
            None => "code".to_owned(),
            Some("") => "the whole configuration".to_owned(),
            Some(section) => format!("section {section}"),
        };
        let text = format!(
            "options {class} <- {from}{}",
            name.as_ref().map(|it| format!(" (named {it:?})")).unwrap_or_default()
        );
        let role = Role::wiring(!from.contains(UNKNOWN) && !class.has_parameters());
        found.add(Kind::Config, role, *site, text.clone()).about([class]).named(section.clone());
        if section.is_some() { found.link_data(class, *site, &text) } else { found.link(class, *site, &text, true) }
    }
    for (class, part) in program.classes() {
        let lineage = program.lineage(&class);
        for options in
            lineage[1..].iter().filter(|it| it.is(&CONFIGURERS)).flat_map(|it| Some((it, it.arguments.first()?)))
        {
            let text = format!("{class} implements {}", options.0);
            found.add(Kind::Config, Role::Wires, program.site(part), text).about([&class, options.1]);
        }
    }
    let mut sections = FxHashMap::<&Type, Vec<String>>::default();
    for binding in &bindings {
        sections.entry(&binding.class).or_default().extend(binding.section.clone());
    }
    let readers = found.injections.iter().filter(|it| it.wanted.is(&READERS));
    let readers: Vec<_> = readers.map(|it| (it.wanted.clone(), it.site, it.consumer.clone())).collect();
    for (wanted, site, consumer) in readers {
        let Some(class) = wanted.arguments.first() else { continue };
        let text = format!("{class} read by {consumer} ({})", wanted.name);
        let own = sections.get(class).cloned().unwrap_or_default();
        found.add(Kind::Config, Role::Uses, site, text.clone()).about([class]).named(own);
        found.link(class, site, &text, false);
    }
    for (call, site, _) in program.calls() {
        if let Some(key) = key_read(program, call, site) {
            found
                .add(Kind::Config, Role::Uses, site, format!("key {key} read in {}", program.name_around(site)))
                .named([key]);
        }
    }
    program.until_cancelled(files.iter()).for_each(|file| add_keys(found, file, &bindings));
}

fn add_keys(found: &mut Found<'_>, file: &SettingsFile, bindings: &[Binding]) {
    let mut by_section = FxHashMap::<String, Vec<String>>::default();
    for binding in bindings.iter().filter(|it| found.program.runs_with(&file.path, it.site.file)) {
        if let Some(section) = &binding.section {
            by_section.entry(section.to_ascii_lowercase()).or_default().push(binding.class.to_string());
        }
    }
    for (key, line) in &file.keys {
        let mut names = by_section.get(&key.to_ascii_lowercase()).cloned().unwrap_or_default();
        names.dedup();
        let (role, text) = match names.is_empty() {
            true => (Role::Uses, format!("key {key}")),
            false => (Role::Wires, format!("section {key} -> {}", names.join(", "))),
        };
        let entry = Entry::new(Kind::Config, role, file.path.clone(), *line, text);
        found.entries.push_mut(entry).named(names).named([key.clone()]);
    }
}

fn binding(program: &Program, call: &Call, site: Site) -> Option<Binding> {
    let (values, receiver): (Vec<&Expr>, _) = (call.arguments.all().collect(), call.receiver.as_ref()?);
    let own = || Some(program.resolve(call.types.first()?, site));
    let text = |value: &Expr| program.text_or_unknown(value, site);
    let section_in = |value: &Expr| section(program, value, site).unwrap_or_else(|| UNKNOWN.into());
    let (class, section, name) =
        match (call.name.as_str(), call.chain().skip(1).find(|it| it.name.starts_with("AddOptions"))) {
            (method, Some(builder)) if !builder.types.is_empty() => {
                let section = match method {
                    "Bind" => Some(section_in(values.first()?)),
                    "BindConfiguration" => Some(text(values.first()?)),
                    "Configure" | "PostConfigure" => None,
                    _ => return None,
                };
                (program.resolve(builder.types.first()?, site), section, builder.arguments.all().next().map(text))
            }
            ("Configure" | "PostConfigure" | "ConfigureAll" | "PostConfigureAll", _) if call.types.len() == 1 => {
                let is_named = values.len() > 1 && section(program, values[0], site).is_none();
                let source = values.get(usize::from(is_named))?;
                let is_code = source.lambda().is_some()
                    || call.name != "Configure"
                    || program.type_of(source, site).is_some_and(|it| it.name == "Action")
                    || program
                        .members_meant(&source.form, site)
                        .iter()
                        .any(|it| program.symbol(*it).kind.is_callable());
                (own()?, (!is_code).then(|| section_in(source)), is_named.then(|| text(values[0])))
            }
            ("Get", _) => (own().filter(Type::is_in_source)?, Some(section(program, receiver, site)?), None),
            ("Bind", _) => {
                let (outer, (object, key)) = (section(program, receiver, site)?, values.split_last()?);
                let section = key.first().map_or_else(|| outer.clone(), |it| below(&outer, &text(it)));
                (program.type_of(object, site)?, Some(section), None)
            }
            _ => return None,
        };
    Some(Binding { class, section, name, site })
}

fn key_read(program: &Program, call: &Call, site: Site) -> Option<String> {
    let outer = match call.name.as_str() {
        "GetValue" => section(program, call.receiver.as_ref()?, site)?,
        "GetConnectionString" => "ConnectionStrings".to_owned(),
        _ => return None,
    };
    Some(below(&outer, &program.text(call.arguments.all().next()?, site)?))
}

/// The path of a section, if `value` is configuration at all.
fn section(program: &Program, value: &Expr, site: Site) -> Option<String> {
    match (value.value(), program.type_of(value, site)) {
        (Form::Call(call), _) if matches!(call.name.as_str(), "GetSection" | "GetRequiredSection") => {
            // What has sections, and is not declared as one, is taken for the root.
            let outer = section(program, call.receiver.as_ref()?, site).unwrap_or_default();
            Some(below(&outer, &program.text_or_unknown(call.arguments.all().next()?, site)))
        }
        (_, Some(declared)) if declared.name == "IConfigurationSection" => Some(UNKNOWN.into()),
        (_, Some(declared)) => declared.is(&ROOTS).then(String::new),
        (Form::Member(_, name) | Form::Name(name), None) if name == "Configuration" => Some(String::new()),
        _ => None,
    }
}

fn below(outer: &str, key: &str) -> String {
    if outer.is_empty() { key.to_owned() } else { format!("{outer}:{key}") }
}
