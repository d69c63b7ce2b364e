//! Has glibc give freed memory back. Left alone, each thread keeps the room of its largest syntax tree.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
mod platform {
    /// For the whole process. Setting a limit also stops glibc from raising it, up to 32 MB, as large blocks are freed.
    pub fn return_large_blocks() {
        // SAFETY: it takes no pointers, and locks what it changes.
        unsafe {
            libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
            libc::mallopt(libc::M_TRIM_THRESHOLD, 2 << 20);
        }
    }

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
