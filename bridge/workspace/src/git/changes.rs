//! Which files differ between two states of a repository, and what they held. Nothing is checked out.

use symbridge_base::error::{Code, Result};
use symbridge_cache::text::{MAX_SOURCE_BYTES, RelPath};

use super::Git;

const SUBMODULE_MODE: &str = "160000";

#[derive(Clone, Debug)]
pub struct ChangedFile {
    /// From the folder that git runs in, so it may begin with `../`.
    pub path: RelPath,
    pub before: State,
    pub after: State,
    pub is_tracked: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum State {
    Absent,
    OnDisk,
    Blob(String),
    Submodule,
}

impl Git {
    /// Where `head` left `base`, so that what others have done on `base` since is no change.
    /// Before the first commit, it is the empty tree.
    pub async fn fork_point(&self, base: &str, head: &str) -> Result<String> {
        match self.commit("git_base", base).await {
            Ok(commit) if base == "HEAD" && head == "HEAD" => Ok(commit),
            Ok(commit) => Ok(self.text(&["merge-base", &commit, head]).await.unwrap_or(commit)),
            Err(error) if error.code == Code::NotFound && base == "HEAD" => {
                self.text(&["hash-object", "-t", "tree", "--stdin"]).await
            }
            Err(error) => Err(error),
        }
    }

    /// Both are ids. Without `head`, it is the files on disk, untracked ones included.
    pub async fn changes(&self, base: &str, head: Option<&str>) -> Result<Vec<ChangedFile>> {
        let mut diff = vec!["diff", "--raw", "-z", "--no-abbrev", "--no-renames", "--no-relative", base];
        diff.extend(head.into_iter().chain(["--"]));
        let untracked = async {
            match head {
                Some(_) => Ok(String::new()),
                None => self.text(&["ls-files", "--others", "--exclude-standard", "--full-name", "-z", ":/"]).await,
            }
        };
        let (prefix, listed, untracked) =
            tokio::try_join!(self.text(&["rev-parse", "--show-prefix"]), self.text(&diff), untracked)?;
        let mut files = Vec::new();
        let mut fields = listed.split('\0');
        while let (Some(record), Some(path)) = (fields.next(), fields.next()) {
            let [old_mode, new_mode, old, new, ..] = record.trim_start_matches(':').split(' ').collect::<Vec<_>>()[..]
            else {
                continue;
            };
            let state = |mode: &str, id: &str, is_on_disk: bool| match mode {
                "000000" => State::Absent,
                SUBMODULE_MODE => State::Submodule,
                _ if is_on_disk => State::OnDisk,
                _ => State::Blob(id.to_owned()),
            };
            let (before, after) = (state(old_mode, old, false), state(new_mode, new, head.is_none()));
            files.push(ChangedFile { path: from_folder(&prefix, path), before, after, is_tracked: true });
        }
        for path in untracked.split_terminator('\0').map(|path| from_folder(&prefix, path)) {
            match files.iter_mut().take_while(|it| it.is_tracked).find(|it| it.path == path) {
                // Taken out of git's index, and still there.
                Some(file) => file.after = State::OnDisk,
                None => {
                    files.push(ChangedFile { path, before: State::Absent, after: State::OnDisk, is_tracked: false })
                }
            }
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(files)
    }

    /// `None` for one that is missing, or too large to be a source.
    pub async fn blobs(&self, ids: &[&str]) -> Result<Vec<Option<Vec<u8>>>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let printed = self.bytes(&["cat-file", "--batch"], (ids.join("\n") + "\n").as_bytes()).await?;
        let mut rest = printed.as_slice();
        let mut next = || {
            let header = rest.split_off(..=rest.iter().position(|&byte| byte == b'\n')?)?;
            let size: usize = str::from_utf8(header).ok()?.trim_end().split(' ').nth(2)?.parse().ok()?;
            let content = &rest.split_off(..=size)?[..size];
            (size as u64 <= MAX_SOURCE_BYTES).then(|| content.to_vec())
        };
        Ok(ids.iter().map(|_| next()).collect())
    }
}

/// `path` is from the top of the repository, as `folder` is.
fn from_folder(folder: &str, path: &str) -> RelPath {
    let (folder, path): (Vec<_>, Vec<_>) =
        (folder.split_terminator('/').collect(), path.split_terminator('/').collect());
    let shared = folder.iter().zip(&path).take_while(|(a, b)| a == b).count();
    let up = std::iter::repeat_n("..", folder.len() - shared);
    up.chain(path[shared..].iter().copied()).fold(RelPath::root(), |so_far, name| so_far.child(name))
}
