//! Starts a child so that it can be ended together with everything that it starts.
//!
//! A tree also ends when we do, even if we are killed. On Unix a shell leads its process group and kills that group
//! when our pipe to it closes. On Windows the tree is a job object.
//!
//! That shell is called the *sentinel*.

use std::io;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};

pub(crate) use platform::ProcessTree;

/// How long to go on reading after an exit. A daemon that the process left behind may hold the pipes open.
pub(crate) const DRAIN_TIME: Duration = Duration::from_millis(200);

/// Our ends of a child's standard streams.
pub(crate) struct Pipes {
    pub(crate) stdin: ChildStdin,
    pub(crate) stdout: ChildStdout,
    pub(crate) stderr: ChildStderr,
}

impl Pipes {
    /// Makes `command` start with all three streams piped.
    fn request(command: &mut Command) {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    }

    fn new(stdin: Option<ChildStdin>, stdout: Option<ChildStdout>, stderr: Option<ChildStderr>) -> io::Result<Self> {
        match (stdin, stdout, stderr) {
            (Some(stdin), Some(stdout), Some(stderr)) => Ok(Self { stdin, stdout, stderr }),
            _ => Err(io::Error::other("the child has no pipes")),
        }
    }
}

#[cfg(unix)]
mod platform {
    use rustix::process::{Pid, Signal, kill_process_group};
    use tokio::process::Child;

    use super::{Command, ExitStatus, Pipes, Stdio, io};

    /// This script waits for its input to close, which happens however we die, and then kills its own group, which is
    /// what `0` means to `kill`. The `trap` keeps it alive if a signal is sent to the whole group before that.
    const SENTINEL: &str = "trap '' HUP INT TERM; read _; kill -s KILL 0";

    /// A child and its descendants. Dropping it kills them all.
    pub(crate) struct ProcessTree {
        child: Child,
        /// The group's id is the sentinel's process id. The system cannot reuse that until we have waited for the
        /// sentinel, so killing the group never hits an unrelated process.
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

        /// Waits for the child itself to exit. Its descendants may live on.
        pub(crate) async fn wait(&mut self) -> io::Result<ExitStatus> {
            self.child.wait().await
        }

        /// Kills the whole tree, and waits for the child to end.
        pub(crate) async fn kill(&mut self) {
            self.kill_group();
            // Both fail only if the process has been collected already.
            let _ = self.child.kill().await;
            let _ = self.sentinel.wait().await;
        }

        fn kill_group(&self) {
            if let Some(group) = self.sentinel.id().and_then(|id| Pid::from_raw(id as i32)) {
                // This fails only if the group is empty.
                let _ = kill_process_group(group, Signal::KILL);
            }
        }
    }

    impl Drop for ProcessTree {
        fn drop(&mut self) {
            self.kill_group();
        }
    }
}

#[cfg(windows)]
mod platform {
    use process_wrap::tokio::{ChildWrapper, CommandWrap, JobObject, KillOnDrop};

    use super::{Command, ExitStatus, Pipes, io};

    /// A child and its descendants. The system kills a job when its last handle closes, which happens however we die.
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

        /// Waits for the child itself to exit. Its descendants may live on.
        pub(crate) async fn wait(&mut self) -> io::Result<ExitStatus> {
            self.0.inner_mut().wait().await
        }

        /// Kills the whole tree, and waits for the child to end.
        pub(crate) async fn kill(&mut self) {
            // Both fail only if the job has ended already.
            let _ = self.0.start_kill();
            let _ = self.0.wait().await;
        }
    }
}
