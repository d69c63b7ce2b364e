//! This file reads options: the section that a class is bound to, where that section is written, and who reads it.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use symbridge_workspace::caches::FileSet;

use crate::wiring::connection::{Connection, OptionsSource};
use crate::wiring::findings::Findings;
use crate::wiring::model::{Entry, Kind, Role};
use crate::wiring::program::{LocatedCall, Program, Site, Type};
use crate::wiring::read::{Call, Expr, Form, SettingsFile, UNKNOWN};

/// The services through which code reads options.
const READERS: [&str; 4] = ["IOptions", "IOptionsSnapshot", "IOptionsMonitor", "IOptionsFactory"];
/// The interfaces of the classes that set or check options.
const CONFIGURERS: [&str; 4] =
    ["IConfigureOptions", "IConfigureNamedOptions", "IPostConfigureOptions", "IValidateOptions"];
/// The types that stand for the whole configuration.
const ROOTS: [&str; 4] = ["IConfiguration", "IConfigurationRoot", "IConfigurationManager", "ConfigurationManager"];

/// One call that gives an options class its values.
struct Binding {
    class: Type,
    /// A path such as `Shop:Payment`. It is empty for the whole configuration, and `None` if code sets the values.
    section: Option<String>,
    /// The name of the instance, for named options.
    name: Option<String>,
    site: Site,
}

/// Adds the entries for the calls that bind or read configuration, for the classes that configure or use options, and
/// for the keys in the settings `files`.
pub(super) fn find(findings: &mut Findings<'_>, files: &FileSet<SettingsFile>) {
    let program = findings.program;
    let mut bindings = Vec::new();
    for LocatedCall { call, site, .. } in program.calls() {
        let reader = Reader { program, call, site };
        if let Some(binding) = reader.binding() {
            add_binding(findings, &binding);
            bindings.push(binding);
        }
        if let Some(key) = reader.key_read() {
            let connection = Arc::new(Connection::SettingRead { key: key.clone(), reader: program.name_around(site) });
            findings.add(Kind::Config, Role::Uses, site, &connection).found_by([key]);
        }
    }
    add_configurers(findings);
    add_readers(findings, &bindings);
    for file in program.until_cancelled(files.facts()) {
        add_keys(findings, file, &bindings);
    }
}

fn add_binding(findings: &mut Findings<'_>, Binding { class, section, name, site }: &Binding) {
    let source = match section.as_deref() {
        None => OptionsSource::Code,
        Some("") => OptionsSource::WholeConfiguration,
        Some(section) => OptionsSource::Section { key: section.to_owned() },
    };
    let connection = Arc::new(Connection::Options { class: class.to_string(), source, name: name.clone() });
    let has_unknown_section = section.as_ref().is_some_and(|section| section.contains(UNKNOWN));
    let role = Role::of_wiring(!has_unknown_section && !class.is_open());
    let entry = findings.add(Kind::Config, role, *site, &connection).found_by_types([class]);

    // A section is bound by reflection, so the types of the class's properties are in use although no code may name them.
    // Code that sets the options names what it uses, so there only the class has to be kept alive.
    if let Some(section) = section {
        entry.found_by([section.clone()]);
        findings.keep_data_types_alive(class, *site, &connection);
    } else {
        findings.keep_type_alive(class, *site, &connection);
    }
}

/// Adds an entry for each class that implements one of the [`CONFIGURERS`].
fn add_configurers(findings: &mut Findings<'_>) {
    let program = findings.program;
    for (class, declaration) in program.concrete_classes() {
        for base in &program.lineage(&class)[1..] {
            if base.is_one_of(&CONFIGURERS)
                && let Some(options) = base.arguments.first()
            {
                let connection =
                    Arc::new(Connection::OptionsConfigurer { class: class.to_string(), interface: base.to_string() });
                findings
                    .add(Kind::Config, Role::Wires, program.site(declaration), &connection)
                    .found_by_types([&class, options]);
            }
        }
    }
}

/// Adds an entry for each injection of `IOptions<T>` or the like. The sections of `T` find it too.
fn add_readers(findings: &mut Findings<'_>, bindings: &[Binding]) {
    let mut sections_by_class = FxHashMap::<&Type, Vec<String>>::default();
    for binding in bindings {
        if let Some(section) = &binding.section {
            sections_by_class.entry(&binding.class).or_default().push(section.clone());
        }
    }

    // They are taken out for the loop, which changes the rest of the findings.
    let injections = std::mem::take(&mut findings.injections);
    for injection in injections.iter().filter(|injection| injection.wanted.is_one_of(&READERS)) {
        let Some(class) = injection.wanted.arguments.first() else { continue };
        let connection = Arc::new(Connection::OptionsRead {
            class: class.to_string(),
            consumer: injection.consumer.clone(),
            interface: injection.wanted.name.clone(),
        });
        let sections = sections_by_class.get(class).cloned().unwrap_or_default();
        findings.add(Kind::Config, Role::Uses, injection.site, &connection).found_by_types([class]).found_by(sections);
        findings.link_use(class, injection.site, &connection);
    }
    findings.injections = injections;
}

/// Adds an entry for each key of a settings file, which names the classes that are bound to it.
fn add_keys(findings: &mut Findings<'_>, file: &SettingsFile, bindings: &[Binding]) {
    // The case of a key does not matter.
    let mut classes_by_section = FxHashMap::<String, Vec<String>>::default();
    for binding in bindings {
        if let Some(section) = &binding.section
            && findings.program.runs_with(&file.path, binding.site.file)
        {
            classes_by_section.entry(section.to_ascii_lowercase()).or_default().push(binding.class.to_string());
        }
    }

    for (key, line) in &file.keys {
        let mut classes = classes_by_section.get(&key.to_ascii_lowercase()).cloned().unwrap_or_default();
        classes.dedup();
        // A key that no class is bound to wires nothing. As a use, it is listed only when a query asks for it.
        let role = if classes.is_empty() { Role::Uses } else { Role::Wires };
        let connection = Arc::new(Connection::Setting { key: key.clone(), classes: classes.clone() });
        let mut entry = Entry::new(Kind::Config, role, file.path.clone(), *line, connection);
        entry.found_by(classes).found_by([key.clone()]);
        findings.entries.push(entry);
    }
}

/// Reads what one call does with the configuration.
struct Reader<'p> {
    program: &'p Program,
    call: &'p Call,
    site: Site,
}

impl Reader<'_> {
    /// Returns `None` if the call gives no options class its values.
    fn binding(&self) -> Option<Binding> {
        let Self { program, call, site } = *self;
        let receiver = call.receiver.as_ref()?;
        // Only `AddOptions<T>()` returns a builder for `T`. A plain `AddOptions()` returns the services, so a call
        // after it is read like any other.
        if let Some(builder) = call.earlier_calls().find(|earlier| earlier.name.starts_with("AddOptions"))
            && !builder.types.is_empty()
        {
            return self.binding_on_builder(builder);
        }
        match call.name.as_str() {
            "Configure" | "PostConfigure" | "ConfigureAll" | "PostConfigureAll" if call.types.len() == 1 => {
                self.configure_binding()
            }
            // `section.Get<T>()`. A type that the project does not declare, such as `string[]`, is no options class.
            "Get" => {
                let class = program.first_type_argument(call, site).filter(Type::is_in_source)?;
                Some(Binding { class, section: Some(self.section(receiver)?), name: None, site })
            }
            // `section.Bind(object)` or `section.Bind(key, object)`
            "Bind" => {
                let mut section = self.section(receiver)?;
                if call.arguments.count() > 1 {
                    section = key_below(&section, &self.text(call.arguments.first()?));
                }
                let class = program.type_of(call.arguments.last()?, site)?;
                Some(Binding { class, section: Some(section), name: None, site })
            }
            _ => None,
        }
    }

    /// Reads a call that follows the call `builder`, which is `AddOptions<T>(name)`.
    fn binding_on_builder(&self, builder: &Call) -> Option<Binding> {
        let section = match self.call.name.as_str() {
            "Bind" => Some(self.section_or_unknown(self.call.arguments.first()?)),
            "BindConfiguration" => Some(self.text(self.call.arguments.first()?)),
            "Configure" | "PostConfigure" => None,
            _ => return None,
        };
        let class = self.program.first_type_argument(builder, self.site)?;
        let name = builder.arguments.first().map(|name| self.text(name));
        Some(Binding { class, section, name, site: self.site })
    }

    /// Reads `Configure<T>(source)` or `Configure<T>(name, source)`, where the source is a section or code.
    fn configure_binding(&self) -> Option<Binding> {
        let Self { program, call, site } = *self;
        let mut values = call.arguments.values();
        let first = values.next()?;
        // Two arguments are not always a name and a source: in `Configure<T>(section, binder => …)` the first is the
        // source.
        let (name, source) = match values.next() {
            Some(second) if self.section(first).is_none() => (Some(self.text(first)), second),
            _ => (None, first),
        };

        // `PostConfigure`, `ConfigureAll` and `PostConfigureAll` take only delegates.
        let is_code = source.as_lambda().is_some()
            || call.name != "Configure"
            || program.has_type(source, "Action", site)
            || program.names_method(source, site);
        let section = if is_code { None } else { Some(self.section_or_unknown(source)) };
        Some(Binding { class: program.first_type_argument(call, site)?, section, name, site })
    }

    /// Returns the whole key that the call reads, if it reads a single value by a constant key.
    fn key_read(&self) -> Option<String> {
        let section = match self.call.name.as_str() {
            "GetValue" => self.section(self.call.receiver.as_ref()?)?,
            "GetConnectionString" => "ConnectionStrings".to_owned(),
            _ => return None,
        };
        let key = self.program.text(self.call.arguments.first()?, self.site)?;
        Some(key_below(&section, &key))
    }

    /// Returns the path of the section that `value` is, such as `Shop:Payment`. It is empty for the whole
    /// configuration, and `None` if `value` is not known to be configuration at all.
    fn section(&self, value: &Expr) -> Option<String> {
        if let Some(call) = value.as_call()
            && matches!(call.name.as_str(), "GetSection" | "GetRequiredSection")
        {
            // A receiver of unknown type, such as `config` in `config.GetSection("Shop")`, is taken for the whole
            // configuration.
            let outer = self.section(call.receiver.as_ref()?).unwrap_or_default();
            return Some(key_below(&outer, &self.text(call.arguments.first()?)));
        }
        match (self.program.type_of(value, self.site), value.value()) {
            // It is some section, such as one that is passed as a parameter, but its path is not known.
            (Some(declared), _) if declared.name == "IConfigurationSection" => Some(UNKNOWN.into()),
            (Some(declared), _) if declared.is_one_of(&ROOTS) => Some(String::new()),
            // The type of a library's property is not known, so `builder.Configuration` is recognised by its name.
            (None, Form::Member(_, name) | Form::Name(name)) if name == "Configuration" => Some(String::new()),
            _ => None,
        }
    }

    fn section_or_unknown(&self, value: &Expr) -> String {
        self.section(value).unwrap_or_else(|| UNKNOWN.into())
    }

    fn text(&self, value: &Expr) -> String {
        self.program.text_or_unknown(value, self.site)
    }
}

fn key_below(section: &str, key: &str) -> String {
    if section.is_empty() { key.to_owned() } else { format!("{section}:{key}") }
}
