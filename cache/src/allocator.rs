//! Makes glibc give freed memory back to the system.
//!
//! Left alone, glibc keeps for each thread as much memory as the largest syntax tree that the thread has parsed.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
mod platform {
    /// Makes the whole process return large blocks to the system as they are freed.
    ///
    /// Setting these limits also stops glibc from raising them, up to 32 MB, whenever a large block is freed.
    pub fn return_large_blocks() {
        // SAFETY: it takes no pointers, and locks what it changes.
        unsafe {
            libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
            libc::mallopt(libc::M_TRIM_THRESHOLD, 2 << 20);
        }
    }

    /// Returns the free pages of every thread's heap to the system.
    pub(crate) fn release_freed_memory() {
        // SAFETY: it takes no pointers, and may be called from any thread at any time.
        unsafe { libc::malloc_trim(0) };
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
mod platform {
    pub fn return_large_blocks() {}

    pub(crate) fn release_freed_memory() {}
}

pub(crate) use platform::release_freed_memory;
pub use platform::return_large_blocks;
