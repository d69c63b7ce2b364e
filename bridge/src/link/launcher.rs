//! Finds the host of a project, or starts it apart from this process.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use symbridge_base::settings::Variables;
use symbridge_cache::text::ContentHash;
use tokio::io::{AsyncBufReadExt, BufReader};

use super::connection::{Identity, Link};
use super::records::Record;

/// The line that a host prints once it listens. Any line but this and [`BUSY`] says why it has failed.
pub(crate) const READY: &str = "ready";
/// The line that a host prints before it ends because another process serves the project.
pub(crate) const BUSY: &str = "busy";

const CONNECT_TIMEOUT: Duration = Duration::from_secs(8);
const FIRST_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(200);

pub(crate) struct Launcher {
    /// This program, which is the host too.
    program: PathBuf,
    /// Tells this build from others, since only the same build is sure to understand our jobs.
    build_id: String,
    /// Where the hosts' records are.
    folder: PathBuf,
    /// The environment that a host is started with.
    variables: Variables,
    /// Whether the client runs with `--clean-env`. Such clients have a host of their own, because a language server
    /// that has seen the environment's secrets must not be shared with them.
    has_clean_env: bool,
}

impl Launcher {
    pub(crate) fn new(
        program: PathBuf,
        folder: PathBuf,
        variables: Variables,
        has_clean_env: bool,
    ) -> io::Result<Self> {
        let program = dunce::canonicalize(program)?;
        let build_id = build_id(&program)?;
        Ok(Self { program, build_id, folder, variables, has_clean_env })
    }

    /// This build's living host for the innermost project that holds `path`.
    ///
    /// Hosts with and without `--clean-env` both count, since `symbridge guard` does not know how the agent's server was started.
    pub(crate) fn host_around(&self, path: &Path) -> Option<Record> {
        for root in path.ancestors() {
            for has_clean_env in [false, true] {
                if let Some(record) = Record::read(&self.folder, &self.key(root, has_clean_env))
                    && record.is_alive(&self.folder)
                {
                    return Some(record);
                }
            }
        }
        None
    }

    /// Connects to the host of `root`, and starts it first if there is none.
    pub(super) async fn connect(&self, identity: &Identity, root: &Path) -> io::Result<Link> {
        let key = self.key(root, self.has_clean_env);
        let attempts = async {
            let mut pause = FIRST_PAUSE;
            loop {
                if let Some(link) = self.try_connect(identity, &key).await {
                    return Ok(link);
                }
                self.start_host(root, &key).await?;
                if let Some(link) = self.try_connect(identity, &key).await {
                    return Ok(link);
                }
                // Another host holds the lock but does not listen: it is still starting, or already stopping.
                tokio::time::sleep(pause).await;
                pause = LONGEST_PAUSE.min(pause * 2);
            }
        };
        tokio::time::timeout(CONNECT_TIMEOUT, attempts).await.map_err(|_| io::Error::other("it does not answer"))?
    }

    async fn try_connect(&self, identity: &Identity, key: &str) -> Option<Link> {
        let record = Record::read(&self.folder, key)?;
        Link::open(&record, identity).await.ok()
    }

    /// A name for all that two clients must have in common to share a host.
    fn key(&self, root: &Path, has_clean_env: bool) -> String {
        let parts = (root, &self.build_id, has_clean_env, machine_name());
        ContentHash::of(format!("{parts:?}").as_bytes()).short()
    }

    /// Starts a host, and returns when it listens or has found that another process is the host.
    async fn start_host(&self, root: &Path, key: &str) -> io::Result<()> {
        if build_id(&self.program)? != self.build_id {
            return Err(io::Error::other("symbridge has been upgraded since this process started"));
        }
        let mut command = tokio::process::Command::new(&self.program);
        command.arg("host").arg(root).args([key, "--detach"]);
        command.env_clear().envs(self.variables.clone());
        // A process can keep its working folder from being deleted or unmounted, so the host's is the file system's
        // root.
        command.current_dir(self.program.ancestors().last().unwrap_or(root));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        withhold_own_streams();
        let mut child = command.spawn()?;

        // The child only starts the host and ends. The line comes from the host, which has inherited the pipe.
        let output = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let mut line = String::new();
        BufReader::new(output).read_line(&mut line).await?;
        child.wait().await?;
        match line.trim() {
            READY | BUSY => Ok(()),
            "" => Err(io::Error::other("it ended at once")),
            problem => Err(io::Error::other(problem)),
        }
    }
}

/// Starts `program` apart from this process, so that an MCP client that kills its server's process tree does not take
/// the host along.
pub(crate) fn detach(program: &Path, arguments: &[OsString]) -> io::Result<()> {
    let mut command = std::process::Command::new(program);
    command.args(arguments);
    #[cfg(unix)]
    {
        // Descriptors other than the three standard ones are not passed on. If the host inherited a pipe of the
        // client's, whoever reads that pipe would wait for the host to end.
        close_fds::set_fds_cloexec_threadsafe(3, &[]);
        // This moves the calling process into a new session, which the host inherits. The caller is the short-lived
        // `symbridge host --detach`, so the client's own process stays where it is.
        rustix::process::setsid()?;
    }
    #[cfg(windows)]
    {
        use std::os::windows::process::CommandExt;

        use windows_sys::Win32::System::Threading::{
            CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW,
        };
        const APART: u32 = CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW;
        if command.creation_flags(APART | CREATE_BREAKAWAY_FROM_JOB).spawn().is_ok() {
            return Ok(());
        }
        // The client's Windows job object lets no process break away, so the host will end with that client.
        command.creation_flags(APART);
    }
    command.spawn().map(drop)
}

/// Returns a text that changes whenever the program's file is replaced.
fn build_id(program: &Path) -> io::Result<String> {
    let metadata = program.metadata()?;
    Ok(format!("{:?}", (program, metadata.len(), metadata.modified()?)))
}

/// Tells this machine from others. Machines and containers can share a home folder, but not a socket.
#[cfg(unix)]
fn machine_name() -> String {
    #[cfg(target_os = "macos")]
    if let Some(id) = mac_hardware_id() {
        return format!("{id:x}");
    }
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

/// A Mac takes its host name from the network that it is on, and each new name would start a second host.
#[cfg(target_os = "macos")]
#[allow(unsafe_code)]
fn mac_hardware_id() -> Option<u128> {
    unsafe extern "C" {
        fn gethostuuid(id: *mut u8, wait: *const [i64; 2]) -> std::ffi::c_int;
    }
    let mut id = [0; 16];
    let one_second = [1, 0];
    // SAFETY: it writes 16 bytes, and reads a `timespec`, which on every Mac is two 64-bit integers.
    let status = unsafe { gethostuuid(id.as_mut_ptr(), &one_second) };
    (status == 0).then_some(u128::from_be_bytes(id))
}

#[cfg(not(unix))]
fn machine_name() -> String {
    String::new()
}

#[cfg(unix)]
fn withhold_own_streams() {}

/// Keeps a child from inheriting this process's standard streams.
///
/// On Windows a child inherits every inheritable handle, and whoever reads our output would wait for the host to end.
#[cfg(windows)]
#[allow(unsafe_code)]
fn withhold_own_streams() {
    use std::os::windows::io::AsRawHandle;

    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
    for handle in [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: it only clears a flag, and fails harmlessly for a handle that is not valid.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
}

#[cfg(test)]
#[cfg(target_os = "macos")]
mod tests {
    use super::*;

    #[test]
    fn a_mac_is_known_by_its_hardware_and_not_by_its_host_name() {
        assert_eq!(u128::from_str_radix(&machine_name(), 16).ok(), Some(mac_hardware_id().unwrap()));
    }
}
