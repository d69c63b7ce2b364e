//! This module allows one writer at a time in a project, across processes.

use std::fs::{File, TryLockError};
use std::io;
use std::time::Duration;

use symbridge_base::error::{Code, Result};
use symbridge_workspace::Workspace;
use tokio::time::Instant;

use crate::history::History;

const POLL_INTERVAL: Duration = Duration::from_millis(5);

/// The right to write to a project. The system frees the lock of a process that dies.
pub struct WriteLock(File);

impl WriteLock {
    /// Waits for the lock until `deadline`.
    pub async fn acquire(workspace: &Workspace, deadline: Instant) -> Result<Self> {
        loop {
            match Self::try_acquire(workspace).map_err(|error| History::of(workspace).unwritable(&error))? {
                Some(lock) => return Ok(lock),
                None if Instant::now() < deadline => tokio::time::sleep(POLL_INTERVAL).await,
                None => return Err(Code::Conflict.error("another write to this project is under way. Ask again")),
            }
        }
    }

    /// Takes the lock, or returns `None` if someone else has it.
    pub(super) fn try_acquire(workspace: &Workspace) -> io::Result<Option<Self>> {
        // The root folder itself is locked where the system allows that, so that processes with different homes see
        // each other, and nothing is written into the project.
        match File::open(workspace.root()).and_then(Self::try_lock) {
            Ok(lock) => Ok(lock),
            Err(_) => Self::try_lock(History::of(workspace).lock_file()?),
        }
    }

    fn try_lock(file: File) -> io::Result<Option<Self>> {
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }
}

impl Drop for WriteLock {
    fn drop(&mut self) {
        // Closing is not enough while a child that is being spawned still shares the descriptor.
        let _ = self.0.unlock();
    }
}
