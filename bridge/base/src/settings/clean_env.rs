//! The variables that `--clean-env` lets through. A list of secrets could never be whole, so this
//! is a list of what toolchains need.

use super::Variables;

const KEEP_VARIABLE: &str = "SYMBRIDGE_KEEP_ENV";

/// A `*` stands for any ending.
const NEEDED: &str = "\
    PATH HOME USER LOGNAME SHELL TERM TZ LANG LANGUAGE LC_* TMPDIR TEMP TMP XDG_* \
    LD_LIBRARY_PATH DYLD_LIBRARY_PATH SDKROOT DEVELOPER_DIR SSL_CERT_FILE SSL_CERT_DIR \
    HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY \
    SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT OS USERNAME USERPROFILE HOMEDRIVE HOMEPATH APPDATA LOCALAPPDATA \
    ALLUSERSPROFILE PROGRAMDATA PROGRAMFILES* PROGRAMW6432 COMMONPROGRAM* PROCESSOR_* NUMBER_OF_PROCESSORS \
    DOTNET_* MSBUILD* NUGET_PACKAGES \
    NODE_PATH NODE_EXTRA_CA_CERTS NVM_DIR VOLTA_HOME PYTHONPATH PYTHONHOME PYENV_* VIRTUAL_ENV CONDA_PREFIX \
    CARGO_HOME CARGO_TARGET_DIR RUSTUP_HOME RUSTUP_TOOLCHAIN RUST_SRC_PATH \
    GOROOT GOPATH GOCACHE GOMODCACHE GOFLAGS GOPROXY GOTOOLCHAIN GOTELEMETRY \
    JAVA_HOME GRADLE_USER_HOME CC CXX GEM_HOME GEM_PATH PUB_CACHE MIX_HOME \
    SYMBRIDGE_* SERENA_*";
const SECRET_WORDS: [&str; 8] = ["TOKEN", "SECRET", "PASSW", "KEY", "CREDENTIAL", "AUTH", "CONNECTION", "COOKIE"];

pub fn cleaned(mut variables: Variables) -> Variables {
    let kept = variables.iter().find(|(name, _)| name == KEEP_VARIABLE);
    let kept = kept.map(|(_, names)| names.to_string_lossy().to_uppercase()).unwrap_or_default();
    variables.retain(|(name, value)| {
        let name = name.to_string_lossy().to_uppercase();
        let fits = |pattern: &str| pattern.strip_suffix('*').map_or(name == pattern, |start| name.starts_with(start));
        let is_secret =
            SECRET_WORDS.iter().any(|word| name.contains(word)) || has_login(&name, &value.to_string_lossy());
        kept.split(',').any(|it| it.trim() == name) || NEEDED.split_whitespace().any(fits) && !is_secret
    });
    variables
}

/// As in `https://user:password@host`. A proxy may be given without a scheme.
fn has_login(name: &str, value: &str) -> bool {
    value.contains('@') && (value.contains("://") || name.ends_with("PROXY"))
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
        assert_eq!(Vec::from_iter(kept.iter().map(|it| &it.0)), Vec::from_iter(given[..6].iter().map(|it| it.0)));
    }
}
