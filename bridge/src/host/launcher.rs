//! Finds the host of a project, or starts it apart from this process.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use symbridge_base::settings::Variables;
use symbridge_cache::text::ContentHash;
use tokio::io::{AsyncBufReadExt, BufReader};

use super::link::Link;
use super::records::Record;
use crate::client::Client;

/// The line that a starting host prints. Any other says why it failed.
pub(crate) const READY: &str = "ready";
pub(crate) const BUSY: &str = "busy";

const PATIENCE: Duration = Duration::from_secs(8);
const FIRST_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(200);

pub(crate) struct Launcher {
    program: PathBuf,
    build: String,
    folder: PathBuf,
    /// The host's own environment.
    variables: Variables,
    /// A server that has seen the secrets must not be shared with a client that is to be kept from them.
    is_clean: bool,
}

impl Launcher {
    pub(crate) fn new(program: PathBuf, folder: PathBuf, variables: Variables, is_clean: bool) -> io::Result<Self> {
        let program = dunce::canonicalize(program)?;
        Ok(Self { build: build_of(&program)?, program, folder, variables, is_clean })
    }

    /// This build's living host for the innermost root that holds `path`.
    pub(crate) fn host_around(&self, path: &Path) -> Option<Record> {
        let keys = path.ancestors().flat_map(|root| [false, true].map(|is_clean| self.key(root, is_clean)));
        keys.filter_map(|key| Record::read(&self.folder, &key)).find(|record| record.is_alive(&self.folder))
    }

    pub(super) async fn connect(&self, client: &Client, root: &Path) -> io::Result<Link> {
        let (key, mut pause) = (self.key(root, self.is_clean), FIRST_PAUSE);
        let attempts = async {
            loop {
                if let Some(link) = self.open(client, &key).await {
                    return Ok(link);
                }
                self.start(root, &key).await?;
                if let Some(link) = self.open(client, &key).await {
                    return Ok(link);
                }
                // Another is starting, or the last is still stopping.
                tokio::time::sleep(pause).await;
                pause = LONGEST_PAUSE.min(pause * 2);
            }
        };
        tokio::time::timeout(PATIENCE, attempts).await.map_err(|_| io::Error::other("it does not answer"))?
    }

    async fn open(&self, client: &Client, key: &str) -> Option<Link> {
        Link::open(&Record::read(&self.folder, key)?, client).await.ok()
    }

    fn key(&self, root: &Path, is_clean: bool) -> String {
        ContentHash::of(format!("{:?}", (root, &self.build, is_clean, machine_name())).as_bytes()).short()
    }

    async fn start(&self, root: &Path, key: &str) -> io::Result<()> {
        if build_of(&self.program)? != self.build {
            return Err(io::Error::other("symbridge has been upgraded since this process started"));
        }
        let mut command = tokio::process::Command::new(&self.program);
        command.arg("host").arg(root).args([key, "--detach"]).env_clear().envs(self.variables.clone());
        // Any other working folder could not be deleted or unmounted while the host runs.
        command.current_dir(self.program.ancestors().last().unwrap_or(root));
        keep_own_streams();
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let mut line = String::new();
        BufReader::new(child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?).read_line(&mut line).await?;
        child.wait().await?;
        match line.trim() {
            READY | BUSY => Ok(()),
            "" => Err(io::Error::other("it ended at once")),
            problem => Err(io::Error::other(problem)),
        }
    }
}

/// Starts `program` and leaves it, so that a client that kills its server's tree does not take the host along.
pub(crate) fn detach(program: &Path, arguments: &[OsString]) -> io::Result<()> {
    let mut command = std::process::Command::new(program);
    command.args(arguments);
    #[cfg(unix)]
    {
        // Whoever left a pipe open for the client would wait for the host to end.
        close_fds::set_fds_cloexec_threadsafe(3, &[]);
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
        // The client's job allows no escape, so the host will end with that client.
        command.creation_flags(APART);
    }
    command.spawn().map(drop)
}

fn build_of(program: &Path) -> io::Result<String> {
    let metadata = program.metadata()?;
    Ok(format!("{:?}", (program, metadata.len(), metadata.modified()?)))
}

/// Machines and containers can share a home folder, but not a socket.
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
fn keep_own_streams() {}

/// A child inherits every inheritable handle, and whoever reads our output would wait for the host to end.
#[cfg(windows)]
#[allow(unsafe_code)]
fn keep_own_streams() {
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
