//! This module reads under which conditions Go compiles a file, and finds a configuration that meets them.
//!
//! The conditions come from the file's name, as in `dial_windows.go`, and from a line such as `//go:build linux && !cgo`.

use std::collections::BTreeSet;
use std::iter::Peekable;

use symbridge_cache::text::RelPath;

/// Each operating system, with an architecture that it can be compiled for.
#[rustfmt::skip]
const SYSTEMS: &[(&str, &str)] = &[
    ("linux", "amd64"), ("windows", "amd64"), ("darwin", "arm64"), ("freebsd", "amd64"), ("openbsd", "amd64"),
    ("netbsd", "amd64"), ("dragonfly", "amd64"), ("solaris", "amd64"), ("illumos", "amd64"), ("aix", "ppc64"),
    ("plan9", "amd64"), ("android", "arm64"), ("ios", "arm64"), ("js", "wasm"), ("wasip1", "wasm"), ("zos", "s390x"),
];
const NOT_UNIX: &[&str] = &["windows", "plan9", "js", "wasip1", "zos"];
#[rustfmt::skip]
const ARCHITECTURES: &[&str] = &[
    "amd64", "arm64", "386", "arm", "riscv64", "loong64", "ppc64", "ppc64le", "s390x", "mips", "mipsle", "mips64",
    "mips64le", "wasm",
];
/// Every combination of a constraint's own tags is tried, so only the first few count.
const MAX_TAGS: usize = 5;
/// A longer line is not read, which also limits how deep its parentheses can go.
const MAX_LINE_BYTES: usize = 1000;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Platform {
    pub(super) os: String,
    pub(super) arch: String,
}

/// One way of compiling a module.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Configuration {
    pub(super) platform: Platform,
    /// Whether C code may be called through cgo. With `false`, cgo is switched off. With `true` it is not switched on,
    /// but left as the user's settings have it.
    pub(super) allows_cgo: bool,
    /// The project's own tags that are set, such as `integration`.
    pub(super) tags: BTreeSet<String>,
}

/// The conditions under which a file is compiled. All of them have to hold.
pub(super) struct Constraint(Vec<Expression>);

enum Expression {
    Tag(String),
    Not(Box<Expression>),
    All(Vec<Expression>),
    Any(Vec<Expression>),
}

impl Configuration {
    /// Returns the configuration of a plain `go build` on `host`.
    pub(super) fn usual(host: &Platform) -> Self {
        Self { platform: host.clone(), allows_cgo: true, tags: BTreeSet::new() }
    }

    fn has(&self, tag: &str) -> bool {
        let os = self.platform.os.as_str();
        match tag {
            "unix" => !NOT_UNIX.contains(&os),
            "cgo" => self.allows_cgo,
            "gc" => true,
            // These systems also compile the files of the one that they derive from.
            "linux" if os == "android" => true,
            "darwin" if os == "ios" => true,
            "solaris" if os == "illumos" => true,
            // A tag such as `go1.21` is set by that release of Go and all later ones. The installed Go is taken to be
            // new enough.
            _ => tag == os || tag == self.platform.arch || tag.starts_with("go1.") || self.tags.contains(tag),
        }
    }
}

impl Constraint {
    pub(super) fn of(path: &RelPath, text: &str) -> Self {
        let mut conditions = Vec::new();
        // The first part of the name never counts: `windows.go` is compiled everywhere.
        let name = path.stem().trim_end_matches("_test");
        let mut suffixes: Vec<&str> = name.split('_').skip(1).collect();
        if let Some(arch) = suffixes.pop_if(|suffix| ARCHITECTURES.contains(suffix)) {
            conditions.push(Expression::Tag(arch.to_owned()));
        }
        if let Some(os) = suffixes.pop_if(|suffix| is_system(suffix)) {
            conditions.push(Expression::Tag(os.to_owned()));
        }

        let mut header = text.lines().take_while(|line| !line.starts_with("package "));
        if let Some(line) = header.find_map(|line| line.strip_prefix("//go:build "))
            && line.len() <= MAX_LINE_BYTES
        {
            conditions.extend(parse_any(&mut tokens(line).into_iter().peekable()));
        }
        Self(conditions)
    }

    /// Whether the file has `//go:build ignore`, the mark of a program that is run by naming its file.
    pub(super) fn is_program_of_its_own(&self) -> bool {
        self.0.iter().any(|condition| matches!(condition, Expression::Tag(tag) if tag == "ignore"))
    }

    /// Returns a configuration that compiles the file, and differs from the usual one on `host` as little as it can.
    pub(super) fn find_configuration(&self, host: &Platform) -> Option<Configuration> {
        let mut own_tags = Vec::new();
        for condition in &self.0 {
            condition.collect_own_tags(&mut own_tags);
        }
        own_tags.truncate(MAX_TAGS);

        for tags in subsets(&own_tags) {
            for platform in platforms(host) {
                // C code can be compiled only for the host.
                let cgo_choices: &[bool] = if platform == *host { &[true, false] } else { &[false] };
                for &allows_cgo in cgo_choices {
                    let configuration = Configuration { platform: platform.clone(), allows_cgo, tags: tags.clone() };
                    if self.0.iter().all(|condition| condition.holds_in(&configuration)) {
                        return Some(configuration);
                    }
                }
            }
        }
        None
    }
}

impl Expression {
    fn holds_in(&self, configuration: &Configuration) -> bool {
        match self {
            Self::Tag(tag) => configuration.has(tag),
            Self::Not(inner) => !inner.holds_in(configuration),
            Self::All(parts) => parts.iter().all(|part| part.holds_in(configuration)),
            Self::Any(parts) => parts.iter().any(|part| part.holds_in(configuration)),
        }
    }

    /// Adds the tags that are not Go's own, and so can be set with `-tags`.
    fn collect_own_tags<'a>(&'a self, tags: &mut Vec<&'a str>) {
        match self {
            Self::Tag(tag) => {
                let is_built_in = matches!(tag.as_str(), "unix" | "cgo" | "gc" | "gccgo")
                    || tag.starts_with("go1.")
                    || is_system(tag)
                    || ARCHITECTURES.contains(&tag.as_str());
                if !is_built_in && !tags.contains(&tag.as_str()) {
                    tags.push(tag);
                }
            }
            Self::Not(inner) => inner.collect_own_tags(tags),
            Self::All(parts) | Self::Any(parts) => {
                for part in parts {
                    part.collect_own_tags(tags);
                }
            }
        }
    }
}

fn is_system(tag: &str) -> bool {
    SYSTEMS.iter().any(|(os, _)| *os == tag)
}

/// Returns the platforms to try: the host, each system once, and then each system with each architecture.
fn platforms(host: &Platform) -> Vec<Platform> {
    let platform = |os: &str, arch: &str| Platform { os: os.to_owned(), arch: arch.to_owned() };
    let mut platforms = vec![host.clone()];
    platforms.extend(SYSTEMS.iter().map(|(os, arch)| platform(os, arch)));
    for (os, _) in SYSTEMS {
        platforms.extend(ARCHITECTURES.iter().map(|arch| platform(os, arch)));
    }
    platforms
}

/// Returns every subset of `tags`, the smallest first.
fn subsets(tags: &[&str]) -> Vec<BTreeSet<String>> {
    let mut subsets = vec![BTreeSet::new()];
    for tag in tags {
        for mut subset in subsets.clone() {
            subset.insert((*tag).to_owned());
            subsets.push(subset);
        }
    }
    subsets.sort_by_key(BTreeSet::len);
    subsets
}

type Tokens = Peekable<std::vec::IntoIter<String>>;

fn tokens(line: &str) -> Vec<String> {
    let mut spaced = line.to_owned();
    for sign in ["(", ")", "!", "&&", "||"] {
        spaced = spaced.replace(sign, &format!(" {sign} "));
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// Reads `a || b`.
fn parse_any(tokens: &mut Tokens) -> Option<Expression> {
    let mut parts = vec![parse_all(tokens)?];
    while tokens.next_if_eq("||").is_some() {
        parts.push(parse_all(tokens)?);
    }
    if parts.len() == 1 { parts.pop() } else { Some(Expression::Any(parts)) }
}

/// Reads `a && b`.
fn parse_all(tokens: &mut Tokens) -> Option<Expression> {
    let mut parts = vec![parse_operand(tokens)?];
    while tokens.next_if_eq("&&").is_some() {
        parts.push(parse_operand(tokens)?);
    }
    if parts.len() == 1 { parts.pop() } else { Some(Expression::All(parts)) }
}

/// Reads `a`, `!a` or `(a || b)`.
fn parse_operand(tokens: &mut Tokens) -> Option<Expression> {
    let token = tokens.next()?;
    match token.as_str() {
        "!" => Some(Expression::Not(Box::new(parse_operand(tokens)?))),
        "(" => {
            let inner = parse_any(tokens)?;
            tokens.next_if_eq(")")?;
            Some(inner)
        }
        ")" | "&&" | "||" => None,
        _ => Some(Expression::Tag(token)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Asserts the configuration that is found on Linux for a file, as `os/arch`, its tags and `nocgo`.
    #[track_caller]
    fn check(file: &str, condition: &str, expected: Option<&str>) {
        let host = Platform { os: "linux".into(), arch: "amd64".into() };
        let constraint = Constraint::of(&RelPath::parse(file), &format!("//go:build {condition}\n\npackage a\n"));
        let shown = constraint.find_configuration(&host).map(|found| {
            let mut words = vec![format!("{}/{}", found.platform.os, found.platform.arch)];
            words.extend(found.tags);
            if !found.allows_cgo {
                words.push("nocgo".into());
            }
            words.join(" ")
        });
        assert_eq!(shown.as_deref(), expected);
    }

    #[test]
    fn the_name_of_a_file_can_choose_its_platform() {
        check("windows.go", "", Some("linux/amd64"));
        check("dial_windows_test.go", "", Some("windows/amd64 nocgo"));
        check("dial_arm64.go", "", Some("darwin/arm64 nocgo"));
        check("dial_linux_arm.go", "", Some("linux/arm nocgo"));
    }

    #[test]
    fn a_condition_is_met_with_as_few_changes_as_can_be() {
        check("a.go", "!unix", Some("windows/amd64 nocgo"));
        check("a.go", "(darwin||freebsd) && !arm64", Some("freebsd/amd64 nocgo"));
        check("a.go", "integration && !race && go1.18", Some("linux/amd64 integration"));
        check("a.go", "!cgo", Some("linux/amd64 nocgo"));
    }

    #[test]
    fn some_conditions_cannot_be_met_and_a_malformed_one_is_left_to_the_compiler() {
        check("a.go", "!go1.18", None);
        check("a_windows.go", "linux", None);
        check("a.go", "(((windows &&", Some("linux/amd64"));
    }
}
