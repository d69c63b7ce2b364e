//! Looks at, and ends, processes that a test started.

#![allow(unsafe_code)]

use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};

use windows_sys::Win32::Foundation::WAIT_TIMEOUT;
use windows_sys::Win32::System::Threading::{
    OpenProcess, PROCESS_SYNCHRONIZE, PROCESS_TERMINATE, TerminateProcess, WaitForSingleObject,
};

fn open(id: u32) -> Option<OwnedHandle> {
    // SAFETY: a handle that is not null is new, and ours to close.
    unsafe {
        let handle = OpenProcess(PROCESS_SYNCHRONIZE | PROCESS_TERMINATE, 0, id);
        (!handle.is_null()).then(|| OwnedHandle::from_raw_handle(handle))
    }
}

pub fn any_alive(ids: &[u32]) -> bool {
    // SAFETY: the handle is open.
    ids.iter()
        .filter_map(|id| open(*id))
        .any(|it| unsafe { WaitForSingleObject(it.as_raw_handle(), 0) } == WAIT_TIMEOUT)
}

/// Windows has only `KILL`.
pub fn signal(id: u32, name: &str) {
    assert_eq!(name, "KILL");
    let process = open(id).unwrap();
    // SAFETY: the handle is open.
    assert_ne!(unsafe { TerminateProcess(process.as_raw_handle(), 1) }, 0);
}
