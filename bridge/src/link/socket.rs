//! A Unix socket or a named pipe that only this user can open.

use std::io;
use std::path::{Path, PathBuf};

use interprocess::local_socket::traits::tokio::Stream as _;
use interprocess::local_socket::{GenericFilePath, ListenerOptions, ToFsName};
use symbridge_base::durable::random_name;

pub(crate) use interprocess::local_socket::tokio::{Listener, Stream};

pub(super) async fn connect(address: &Path) -> io::Result<Stream> {
    Stream::connect(address.to_fs_name::<GenericFilePath>()?).await
}

/// Opens a socket, and returns it with its address. The address is random, so that nobody can have taken it first.
#[cfg(unix)]
pub(crate) fn listen(private_folder: &Path) -> io::Result<(Listener, PathBuf)> {
    use std::os::unix::fs::PermissionsExt;
    /// The path of a socket may be only about this long on some systems.
    const MAX_ADDRESS_BYTES: usize = 100;
    let name = format!("{}.sock", random_name(8)?);
    let mut address = private_folder.join(&name);
    if address.as_os_str().len() > MAX_ADDRESS_BYTES {
        let short = Path::new("/tmp").join(format!("symbridge-{}", rustix::process::geteuid().as_raw()));
        super::records::create_private_folder(&short)?;
        address = short.join(name);
    }
    let listener = ListenerOptions::new().name(address.as_path().to_fs_name::<GenericFilePath>()?).create_tokio()?;
    std::fs::set_permissions(&address, PermissionsExt::from_mode(0o600))?;
    Ok((listener, address))
}

/// Opens a named pipe, and returns it with its random address.
#[cfg(windows)]
pub(crate) fn listen(_: &Path) -> io::Result<(Listener, PathBuf)> {
    use interprocess::os::windows::local_socket::ListenerOptionsExt;
    use interprocess::os::windows::security_descriptor::SecurityDescriptor;
    // In SDDL, this grants all access (`GA`) to the owner (`OW`), and inherits no other rights (`P`).
    let owner_only = SecurityDescriptor::deserialize(widestring::u16cstr!("D:P(A;;GA;;;OW)"))?;
    let address = PathBuf::from(format!(r"\\.\pipe\symbridge-{}", random_name(16)?));
    let options = ListenerOptions::new().name(address.as_path().to_fs_name::<GenericFilePath>()?);
    Ok((options.security_descriptor(owner_only).create_tokio()?, address))
}
