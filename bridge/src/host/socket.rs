//! A Unix socket or a named pipe that only this user can open.

use std::io;
use std::path::Path;

use interprocess::local_socket::traits::tokio::Stream as _;
use interprocess::local_socket::{GenericFilePath, ListenerOptions, ToFsName};

pub(super) use interprocess::local_socket::tokio::{Listener, Stream};

pub(super) async fn connect(address: &Path) -> io::Result<Stream> {
    Stream::connect(address.to_fs_name::<GenericFilePath>()?).await
}

/// Returns its address too, which nobody can guess and so nobody can have taken first.
#[cfg(unix)]
pub(super) fn listen(private_folder: &Path) -> io::Result<(Listener, std::path::PathBuf)> {
    use std::os::unix::fs::PermissionsExt;
    /// The least that any system allows.
    const MAX_ADDRESS_BYTES: usize = 100;
    let name = format!("{}.sock", symbridge_base::durable::random_name(8)?);
    let mut address = private_folder.join(&name);
    if address.as_os_str().len() > MAX_ADDRESS_BYTES {
        let short = Path::new("/tmp").join(format!("symbridge-{}", rustix::process::geteuid().as_raw()));
        super::records::own_folder(&short)?;
        address = short.join(name);
    }
    let listener = ListenerOptions::new().name(address.as_path().to_fs_name::<GenericFilePath>()?).create_tokio()?;
    std::fs::set_permissions(&address, PermissionsExt::from_mode(0o600))?;
    Ok((listener, address))
}

#[cfg(windows)]
pub(super) fn listen(_: &Path) -> io::Result<(Listener, std::path::PathBuf)> {
    use interprocess::os::windows::local_socket::ListenerOptionsExt;
    use interprocess::os::windows::security_descriptor::SecurityDescriptor;
    let owner_only = SecurityDescriptor::deserialize(widestring::u16cstr!("D:P(A;;GA;;;OW)"))?;
    let address =
        std::path::PathBuf::from(format!(r"\\.\pipe\symbridge-{}", symbridge_base::durable::random_name(16)?));
    let options = ListenerOptions::new().name(address.as_path().to_fs_name::<GenericFilePath>()?);
    Ok((options.security_descriptor(owner_only).create_tokio()?, address))
}
