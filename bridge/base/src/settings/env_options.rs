//! This module reads the limits and switches that environment variables set.
//!
//! Each is read as `SYMBRIDGE_*`, and else as `SERENA_*`. That is the prefix of Serena.DotNet, another MCP server, whose
//! users can switch to symbridge and keep their settings.

use std::ops::RangeInclusive;
use std::time::Duration;

use symbridge_cache::files::Freshness;
use symbridge_cache::store::DEFAULT_LIMIT_BYTES;
use symbridge_servers::Limits;

const PREFIXES: [&str; 2] = ["SYMBRIDGE_", "SERENA_"];
/// The values that a variable for a time may have: from a second to a month.
const SECONDS: RangeInclusive<u64> = 1..=31 * 24 * 3600;

/// What one client's environment variables set.
#[derive(Clone, Debug)]
pub struct EnvOptions {
    /// How long one call may take.
    pub tool_timeout: Duration,
    /// How long a call waits for a server to load before it answers from the index.
    pub load_wait: Duration,
    /// How long a write waits for its check, once the compiler has loaded. The check goes on after that.
    pub check_wait: Duration,
    /// How long the user has to agree to a write.
    pub confirm_timeout: Duration,
    pub server_limits: Limits,
    /// How many files a language server is asked about at once while a project is indexed.
    pub lsp_parallelism: usize,
    /// How many threads a text search uses. `None` means one for each core.
    pub search_parallelism: Option<usize>,
    pub max_inline_body_bytes: usize,
    pub cache_limit_bytes: u64,
    /// Whether a missing language server may be installed.
    pub may_install: bool,
    /// Whether the packages that a project lacks may be downloaded, as its build would.
    pub may_restore: bool,
    /// Whether what the compiler has said of each name is stored, and answered from.
    pub stores_bindings: bool,
    pub freshness: Freshness,
    /// Whether programs are also looked for where they usually install themselves, and not only on `PATH`.
    pub searches_known_folders: bool,
    /// Whether the client does its own work, and not through a shared host.
    pub is_standalone: bool,
    /// How long a host without clients stays.
    pub host_idle: Duration,
}

impl EnvOptions {
    /// Reads the options through `variable`. It fails with a sentence that names the variable at fault.
    ///
    /// `tool_seconds` is the timeout from the user's settings, which a variable overrules.
    pub fn read(variable: impl Fn(&str) -> Option<String>, tool_seconds: Option<u64>) -> Result<Self, String> {
        let reader = Reader { variable: &variable };
        Ok(Self {
            tool_timeout: reader.seconds("TOOL_TIMEOUT_SECONDS", tool_seconds.unwrap_or(90))?,
            load_wait: reader.seconds("LOAD_WAIT_SECONDS", 45)?,
            check_wait: reader.seconds("CHECK_WAIT_SECONDS", 10)?,
            confirm_timeout: reader.seconds("CONFIRM_TIMEOUT_SECONDS", 100)?,
            server_limits: Limits {
                request: reader.seconds("LSP_REQUEST_TIMEOUT_SECONDS", 60)?,
                load: reader.seconds("LSP_LOAD_TIMEOUT_SECONDS", 600)?,
                shutdown: reader.seconds("LSP_SHUTDOWN_TIMEOUT_SECONDS", 2)?,
                idle: reader.seconds("LSP_IDLE_SECONDS", 1800)?,
            },
            lsp_parallelism: reader.number("LSP_PARALLELISM", 1..=16)?.unwrap_or(2) as usize,
            search_parallelism: reader.number("SEARCH_PARALLELISM", 1..=32)?.map(|threads| threads as usize),
            max_inline_body_bytes: reader.number("MAX_INLINE_BODY_BYTES", 1..=1 << 24)?.unwrap_or(8192) as usize,
            cache_limit_bytes: match reader.number("CACHE_LIMIT_MB", 1..=1 << 30)? {
                Some(megabytes) => megabytes << 20,
                None => DEFAULT_LIMIT_BYTES,
            },
            may_install: reader.switch("AUTO_INSTALL")?.unwrap_or(true),
            may_restore: reader.switch("AUTO_RESTORE")?.unwrap_or(true),
            stores_bindings: reader.switch("STORE_BINDINGS")?.unwrap_or(true),
            freshness: match reader.switch("WATCH")? {
                // The text is what the status answer gives as the reason why files are not watched.
                Some(false) => Freshness::Stamps("SYMBRIDGE_WATCH is 0"),
                _ => Freshness::Events,
            },
            searches_known_folders: reader.switch("SEARCH_KNOWN_FOLDERS")?.unwrap_or(true),
            is_standalone: reader.switch("STANDALONE")?.unwrap_or(false),
            host_idle: reader.seconds("HOST_IDLE_SECONDS", 600)?,
        })
    }
}

/// Reads variables by their names without a prefix. One that is unset or blank reads as `None`.
struct Reader<'a> {
    variable: &'a dyn Fn(&str) -> Option<String>,
}

impl Reader<'_> {
    fn seconds(&self, name: &str, default: u64) -> Result<Duration, String> {
        Ok(Duration::from_secs(self.number(name, SECONDS)?.unwrap_or(default)))
    }

    fn number(&self, name: &str, range: RangeInclusive<u64>) -> Result<Option<u64>, String> {
        let Some((name, value)) = self.find(name) else { return Ok(None) };
        match value.trim().parse() {
            Ok(number) if range.contains(&number) => Ok(Some(number)),
            _ => {
                Err(format!("{name} is {value:?}. Set it to a whole number from {} to {}", range.start(), range.end()))
            }
        }
    }

    fn switch(&self, name: &str) -> Result<Option<bool>, String> {
        let Some((name, value)) = self.find(name) else { return Ok(None) };
        match value.trim().to_lowercase().as_str() {
            "1" | "true" | "yes" | "on" => Ok(Some(true)),
            "0" | "false" | "no" | "off" => Ok(Some(false)),
            other => Err(format!("{name} is {other:?}. Set it to 0 or 1")),
        }
    }

    /// Returns the whole name under which the variable is set, and its value.
    fn find(&self, name: &str) -> Option<(String, String)> {
        for prefix in PREFIXES {
            let whole_name = format!("{prefix}{name}");
            if let Some(value) = (self.variable)(&whole_name)
                && !value.trim().is_empty()
            {
                return Some((whole_name, value));
            }
        }
        None
    }
}
