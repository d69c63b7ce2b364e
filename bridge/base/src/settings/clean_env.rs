//! This module picks the variables that `--clean-env` lets through.
//!
//! A list of secrets could never be whole, so it goes by a list of what toolchains need.

use super::client_env::Variables;
use crate::wildcard;

/// The variable in which a user lists more variables to let through, with commas between them.
const KEEP_VARIABLE: &str = "SYMBRIDGE_KEEP_ENV";

/// The variables that toolchains need. A `*` stands for any ending.
#[rustfmt::skip]
const NEEDED: &[&str] = &[
    // The shell, the locale and the user's folders.
    "PATH", "HOME", "USER", "LOGNAME", "SHELL", "TERM", "TZ", "LANG", "LANGUAGE", "LC_*", "TMPDIR", "TEMP", "TMP",
    "XDG_*",
    // Libraries, certificates and proxies.
    "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SDKROOT", "DEVELOPER_DIR", "SSL_CERT_FILE", "SSL_CERT_DIR", "HTTP_PROXY",
    "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY",
    // Windows.
    "SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "OS", "USERNAME", "USERPROFILE", "HOMEDRIVE",
    "HOMEPATH", "APPDATA", "LOCALAPPDATA", "ALLUSERSPROFILE", "PROGRAMDATA", "PROGRAMFILES*", "PROGRAMW6432",
    "COMMONPROGRAM*", "PROCESSOR_*", "NUMBER_OF_PROCESSORS",
    // Toolchains.
    "DOTNET_*", "MSBUILD*", "NUGET_PACKAGES",
    "NODE_PATH", "NODE_EXTRA_CA_CERTS", "NVM_DIR", "VOLTA_HOME",
    "PYTHONPATH", "PYTHONHOME", "PYENV_*", "VIRTUAL_ENV", "CONDA_PREFIX",
    "CARGO_HOME", "CARGO_TARGET_DIR", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "RUST_SRC_PATH",
    "GOROOT", "GOPATH", "GOCACHE", "GOMODCACHE", "GOFLAGS", "GOPROXY", "GOTOOLCHAIN", "GOTELEMETRY",
    "JAVA_HOME", "GRADLE_USER_HOME", "CC", "CXX", "GEM_HOME", "GEM_PATH", "PUB_CACHE", "MIX_HOME",
    // Our own options, which are read under Serena's prefix too.
    "SYMBRIDGE_*", "SERENA_*",
];
/// A name that holds one of these anywhere is left out, even if it fits a pattern above.
const SECRET_WORDS: [&str; 8] = ["TOKEN", "SECRET", "PASSW", "KEY", "CREDENTIAL", "AUTH", "CONNECTION", "COOKIE"];

/// Keeps the variables that the user has asked for, and those that toolchains need and that do not look secret.
pub fn cleaned(mut variables: Variables) -> Variables {
    let asked_for = match variables.iter().find(|(name, _)| name == KEEP_VARIABLE) {
        Some((_, names)) => names.to_string_lossy().to_uppercase(),
        None => String::new(),
    };
    let needed = wildcard::any_of(NEEDED);
    variables.retain(|(name, value)| {
        let name = name.to_string_lossy().to_uppercase();
        if asked_for.split(',').any(|wanted| wanted.trim() == name) {
            return true;
        }
        needed.is_match(&name) && !looks_secret(&name, &value.to_string_lossy())
    });
    variables
}

fn looks_secret(name: &str, value: &str) -> bool {
    // An address can hold a login, as `https://user:password@host` does. A proxy may be given without a scheme.
    let has_login = value.contains('@') && (value.contains("://") || name.ends_with("PROXY"));
    has_login || SECRET_WORDS.iter().any(|word| name.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_toolchains_need_gets_through() {
        let given = [
            ("Path", "/opt/python@3/bin"),
            ("ProgramFiles(x86)", "x"),
            ("DOTNET_ROOT", "x"),
            ("no_proxy", "localhost"),
            ("FEED_TOKEN", "wanted"),
            (KEEP_VARIABLE, "other, feed_token"),
            ("DATABASE_URL", "x"),
            ("DOTNET_ConnectionStrings__Main", "x"),
            ("SYMBRIDGE_HTTP_TOKEN", "x"),
            ("https_proxy", "me:word@proxy:8080"),
            ("GOPROXY", "https://me:word@proxy"),
        ];
        let kept = cleaned(given.iter().map(|(name, value)| (name.into(), value.into())).collect());
        let kept_names = Vec::from_iter(kept.iter().map(|(name, _)| name));
        assert_eq!(kept_names, Vec::from_iter(given[..6].iter().map(|(name, _)| *name)));
    }
}
