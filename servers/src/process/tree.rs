//! A child and everything that it starts, ended together.

use std::io;
use std::process::{ExitStatus, Stdio};

use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};

pub(crate) use platform::ProcessTree;

pub(crate) struct Pipes {
    pub(crate) stdin: ChildStdin,
    pub(crate) stdout: ChildStdout,
    pub(crate) stderr: ChildStderr,
}

impl Pipes {
    fn request(command: &mut Command) {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    }

    fn new(stdin: Option<ChildStdin>, stdout: Option<ChildStdout>, stderr: Option<ChildStderr>) -> io::Result<Self> {
        let pipes = || Some(Self { stdin: stdin?, stdout: stdout?, stderr: stderr? });
        pipes().ok_or_else(|| io::Error::other("the child has no pipes"))
    }
}

#[cfg(unix)]
mod platform {
    use rustix::process::{Pid, Signal, kill_process_group};
    use tokio::process::Child;

    use super::{Command, ExitStatus, Pipes, Stdio, io};

    /// Waits for its input to close, which happens however we die, and then kills its own group.
    const SENTINEL: &str = "trap '' HUP INT TERM; read _; kill -s KILL 0";

    pub(crate) struct ProcessTree {
        child: Child,
        /// Leads the group, so the group's id cannot pass to a stranger while we hold it.
        sentinel: Child,
    }

    impl ProcessTree {
        pub(crate) fn spawn(mut command: Command) -> io::Result<(Self, Pipes)> {
            let mut sentinel = Command::new("/bin/sh");
            sentinel.args(["-c", SENTINEL]).env_clear().current_dir("/").process_group(0);
            let sentinel = sentinel.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
            let group = sentinel.id().ok_or_else(|| io::Error::other("the sentinel exited"))?;
            Pipes::request(&mut command);
            let mut child = command.process_group(group as i32).kill_on_drop(true).spawn()?;
            let pipes = Pipes::new(child.stdin.take(), child.stdout.take(), child.stderr.take())?;
            Ok((Self { child, sentinel }, pipes))
        }

        pub(crate) fn id(&self) -> Option<u32> {
            self.child.id()
        }

        pub(crate) async fn wait(&mut self) -> io::Result<ExitStatus> {
            self.child.wait().await
        }

        pub(crate) async fn kill(&mut self) {
            self.signal();
            // Both fail only if the process has been collected already.
            let _ = self.child.kill().await;
            let _ = self.sentinel.wait().await;
        }

        fn signal(&self) {
            if let Some(group) = self.sentinel.id().and_then(|id| Pid::from_raw(id as i32)) {
                // Fails only if the group is empty.
                let _ = kill_process_group(group, Signal::KILL);
            }
        }
    }

    impl Drop for ProcessTree {
        fn drop(&mut self) {
            self.signal();
        }
    }
}

#[cfg(windows)]
mod platform {
    use process_wrap::tokio::{ChildWrapper, CommandWrap, JobObject, KillOnDrop};

    use super::{Command, ExitStatus, Pipes, io};

    /// The system kills a job when its last handle closes, which happens however we die.
    pub(crate) struct ProcessTree(Box<dyn ChildWrapper>);

    impl ProcessTree {
        pub(crate) fn spawn(mut command: Command) -> io::Result<(Self, Pipes)> {
            Pipes::request(&mut command);
            let mut child = CommandWrap::from(command).wrap(KillOnDrop).wrap(JobObject).spawn()?;
            let pipes = Pipes::new(child.stdin().take(), child.stdout().take(), child.stderr().take())?;
            Ok((Self(child), pipes))
        }

        pub(crate) fn id(&self) -> Option<u32> {
            self.0.id()
        }

        pub(crate) async fn wait(&mut self) -> io::Result<ExitStatus> {
            self.0.inner_mut().wait().await
        }

        pub(crate) async fn kill(&mut self) {
            // Both fail only if the job has ended already.
            let _ = self.0.start_kill();
            let _ = self.0.wait().await;
        }
    }
}

/// The memory of a process and its descendants, where `/proc` tells.
pub fn resident_bytes(id: u32) -> Option<u64> {
    let threads = std::fs::read_dir(format!("/proc/{id}/task")).ok()?.flatten();
    let children: String =
        threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok()).collect();
    let below: u64 = children.split_whitespace().filter_map(|child| resident_bytes(child.parse().ok()?)).sum();
    Some(own_resident_bytes(id)? + below)
}

pub fn own_resident_bytes(id: u32) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{id}/status")).ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?.trim().trim_end_matches(" kB");
    Some(kilobytes.parse::<u64>().ok()? * 1024)
}
