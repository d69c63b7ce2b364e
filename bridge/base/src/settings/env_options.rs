//! Limits that environment variables set. Each is read as `SYMBRIDGE_*`, else as `SERENA_*`.

use std::ops::RangeInclusive;
use std::time::Duration;

use symbridge_cache::files::Freshness;
use symbridge_cache::store::DEFAULT_LIMIT_BYTES;
use symbridge_servers::Limits;

const SECONDS: RangeInclusive<u64> = 1..=31 * 24 * 3600;

#[derive(Clone, Debug)]
pub struct EnvOptions {
    pub tool_timeout: Duration,
    /// How long a call waits for a server to load before it answers from the index.
    pub load_wait: Duration,
    /// How long the user has to agree to a write.
    pub confirm_timeout: Duration,
    pub server_limits: Limits,
    pub lsp_parallelism: usize,
    /// Without it, all cores.
    pub search_parallelism: Option<usize>,
    pub max_inline_body_bytes: usize,
    pub cache_limit_bytes: u64,
    pub may_install: bool,
    pub may_restore: bool,
    pub freshness: Freshness,
    pub searches_known_folders: bool,
    pub is_standalone: bool,
    /// How long a host without clients stays.
    pub host_idle: Duration,
}

impl EnvOptions {
    /// Fails with a sentence that names the variable at fault.
    pub fn read(variable: impl Fn(&str) -> Option<String>, tool_seconds: Option<u64>) -> Result<Self, String> {
        let lookup = |name: &str| {
            let spellings = [format!("SYMBRIDGE_{name}"), format!("SERENA_{name}")];
            spellings.into_iter().find_map(|name| Some((variable(&name).filter(|it| !it.trim().is_empty())?, name)))
        };
        let number = |name: &str, default: u64, range: RangeInclusive<u64>| match lookup(name) {
            None => Ok(default),
            Some((value, name)) => value.trim().parse().ok().filter(|it| range.contains(it)).ok_or_else(|| {
                format!("{name} is {value:?}. Set it to a whole number from {} to {}", range.start(), range.end())
            }),
        };
        let seconds = |name: &str, default: u64| number(name, default, SECONDS).map(Duration::from_secs);
        let switch =
            |name: &str, default: bool| match lookup(name).map(|(value, name)| (value.trim().to_lowercase(), name)) {
                None => Ok(default),
                Some((value, _)) if matches!(&*value, "1" | "true" | "yes" | "on") => Ok(true),
                Some((value, _)) if matches!(&*value, "0" | "false" | "no" | "off") => Ok(false),
                Some((value, name)) => Err(format!("{name} is {value:?}. Set it to 0 or 1")),
            };
        Ok(Self {
            tool_timeout: seconds("TOOL_TIMEOUT_SECONDS", tool_seconds.unwrap_or(90))?,
            load_wait: seconds("LOAD_WAIT_SECONDS", 45)?,
            confirm_timeout: seconds("CONFIRM_TIMEOUT_SECONDS", 100)?,
            server_limits: Limits {
                request: seconds("LSP_REQUEST_TIMEOUT_SECONDS", 60)?,
                load: seconds("LSP_LOAD_TIMEOUT_SECONDS", 600)?,
                shutdown: seconds("LSP_SHUTDOWN_TIMEOUT_SECONDS", 2)?,
                idle: seconds("LSP_IDLE_SECONDS", 1800)?,
            },
            lsp_parallelism: number("LSP_PARALLELISM", 2, 1..=16)? as usize,
            search_parallelism: Some(number("SEARCH_PARALLELISM", 0, 1..=32)? as usize).filter(|it| *it > 0),
            max_inline_body_bytes: number("MAX_INLINE_BODY_BYTES", 8192, 1..=1 << 24)? as usize,
            cache_limit_bytes: number("CACHE_LIMIT_MB", DEFAULT_LIMIT_BYTES >> 20, 1..=1 << 30)? << 20,
            may_install: switch("AUTO_INSTALL", true)?,
            may_restore: switch("AUTO_RESTORE", true)?,
            freshness: if switch("WATCH", true)? {
                Freshness::Events
            } else {
                Freshness::Stamps("SYMBRIDGE_WATCH is 0")
            },
            searches_known_folders: switch("SEARCH_KNOWN_FOLDERS", true)?,
            is_standalone: switch("STANDALONE", false)?,
            host_idle: seconds("HOST_IDLE_SECONDS", 600)?,
        })
    }
}
