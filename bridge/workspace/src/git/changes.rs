//! This module says which files differ between two states of a repository, and what they held. Nothing is checked out.

use symbridge_base::error::{Code, Result};
use symbridge_cache::text::{MAX_SOURCE_BYTES, RelPath};

use super::Git;

/// The file modes by which `git diff --raw` marks a side that is no file.
const ABSENT_MODE: &str = "000000";
const SUBMODULE_MODE: &str = "160000";

#[derive(Clone, Debug)]
pub struct ChangedFile {
    /// The path from the folder that git runs in, so it may begin with `../`.
    pub path: RelPath,
    pub before: State,
    pub after: State,
    pub is_tracked: bool,
}

/// Where one version of a file is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum State {
    Absent,
    OnDisk,
    /// It is in the repository, under this id.
    Blob(String),
    Submodule,
}

impl Git {
    /// Returns the id of the commit at which `head` branched off `base`, which is their merge base.
    ///
    /// A diff against that commit leaves out what others have committed to `base` since. In a repository without
    /// commits, the id is that of the empty tree.
    ///
    /// `base` may be a client's text, from the argument `git_base`. `head` goes to git unchecked, so it must be `HEAD`
    /// or an id.
    pub async fn fork_point(&self, base: &str, head: &str) -> Result<String> {
        match self.commit("git_base", base).await {
            // The merge base of a commit with itself is that commit, so git need not be asked.
            Ok(commit) if base == "HEAD" && head == "HEAD" => Ok(commit),
            // If git finds no merge base, as for unrelated histories, `base` itself is used.
            Ok(commit) => Ok(self.text(&["merge-base", &commit, head]).await.unwrap_or(commit)),
            Err(error) if error.code == Code::NotFound && base == "HEAD" => {
                // Hashing empty input as a tree gives the id of the empty tree.
                self.text(&["hash-object", "-t", "tree", "--stdin"]).await
            }
            Err(error) => Err(error),
        }
    }

    /// Returns the files that differ between the commits with the ids `base` and `head`, sorted by path.
    ///
    /// Without `head`, `base` is compared with the files on disk, untracked ones included.
    pub async fn changes(&self, base: &str, head: Option<&str>) -> Result<Vec<ChangedFile>> {
        let mut diff = vec!["diff", "--raw", "-z", "--no-abbrev", "--no-renames", "--no-relative", base];
        if let Some(head) = head {
            diff.push(head);
        }
        diff.push("--");
        let list_untracked = async {
            match head {
                Some(_) => Ok(String::new()),
                // The pathspec `:/` is the whole repository. Without it, only the folder where git runs is listed.
                None => self.text(&["ls-files", "--others", "--exclude-standard", "--full-name", "-z", ":/"]).await,
            }
        };
        // Both lists give paths from the top of the repository. `folder` is the way from there to where git runs.
        let (folder, raw_diff, untracked) =
            tokio::try_join!(self.text(&["rev-parse", "--show-prefix"]), self.text(&diff), list_untracked)?;

        let mut files = parse_raw_diff(&raw_diff, &folder);
        // Without `head`, the new side is the working tree, whose content need not be in the repository.
        if head.is_none() {
            for file in &mut files {
                if matches!(file.after, State::Blob(_)) {
                    file.after = State::OnDisk;
                }
            }
        }

        let tracked_count = files.len();
        for path in untracked.split_terminator('\0') {
            let path = relative_to(&folder, path);
            match files[..tracked_count].iter_mut().find(|file| file.path == path) {
                // After `git rm --cached`, the diff shows the file as deleted, although it is still on disk.
                Some(file) => file.after = State::OnDisk,
                None => {
                    files.push(ChangedFile { path, before: State::Absent, after: State::OnDisk, is_tracked: false })
                }
            }
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(files)
    }

    /// Returns the content of each blob. It is `None` for one that is missing, or too large to be a source.
    pub async fn blobs(&self, ids: &[&str]) -> Result<Vec<Option<Vec<u8>>>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let printed = self.bytes(&["cat-file", "--batch"], (ids.join("\n") + "\n").as_bytes()).await?;
        let mut rest = printed.as_slice();
        Ok(ids.iter().map(|_| take_blob(&mut rest)).collect())
    }
}

/// Reads the output of `git diff --raw -z`, in which `:old_mode new_mode old_id new_id status` and a path alternate.
fn parse_raw_diff(raw_diff: &str, folder: &str) -> Vec<ChangedFile> {
    let mut files = Vec::new();
    let mut fields = raw_diff.split('\0');
    while let (Some(record), Some(path)) = (fields.next(), fields.next()) {
        let words: Vec<&str> = record.trim_start_matches(':').split(' ').collect();
        let [old_mode, new_mode, old_id, new_id, ..] = words[..] else { continue };
        files.push(ChangedFile {
            path: relative_to(folder, path),
            before: state_of(old_mode, old_id),
            after: state_of(new_mode, new_id),
            is_tracked: true,
        });
    }
    files
}

fn state_of(mode: &str, id: &str) -> State {
    match mode {
        ABSENT_MODE => State::Absent,
        SUBMODULE_MODE => State::Submodule,
        _ => State::Blob(id.to_owned()),
    }
}

/// Takes one answer of `git cat-file --batch` off the front of `output`.
///
/// That is the line `id blob size`, the content and a line end; or else only the line `id missing`.
fn take_blob(output: &mut &[u8]) -> Option<Vec<u8>> {
    let header_end = output.iter().position(|&byte| byte == b'\n')?;
    let header = str::from_utf8(output.split_off(..=header_end)?).ok()?;
    let size: usize = header.trim_end().split(' ').nth(2)?.parse().ok()?;
    let content = &output.split_off(..=size)?[..size];
    if size as u64 > MAX_SOURCE_BYTES { None } else { Some(content.to_vec()) }
}

/// Returns the way from `folder` to `path`, which both start at the top of the repository. From `src/app/` to
/// `src/lib/a.cs`, that is `../lib/a.cs`.
fn relative_to(folder: &str, path: &str) -> RelPath {
    let folder: Vec<&str> = folder.split_terminator('/').collect();
    let path: Vec<&str> = path.split_terminator('/').collect();
    let shared = folder.iter().zip(&path).take_while(|(a, b)| a == b).count();
    let mut relative = RelPath::root();
    for _ in shared..folder.len() {
        relative = relative.child("..");
    }
    for name in &path[shared..] {
        relative = relative.child(name);
    }
    relative
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_raw_diff_gives_paths_from_the_projects_folder() {
        let files = parse_raw_diff(":100644 000000 aa 00 D\0app/a.cs\0:000000 160000 00 bb A\0lib\0", "app/");
        let read: Vec<_> = files.iter().map(|file| (file.path.as_str(), &file.before, &file.after)).collect();
        let deleted = ("a.cs", &State::Blob("aa".into()), &State::Absent);
        assert_eq!(read, [deleted, ("../lib", &State::Absent, &State::Submodule)]);
    }

    #[test]
    fn a_missing_blob_does_not_disturb_the_next() {
        let mut output = b"aa missing\nbb blob 2\nx\n\n".as_slice();
        assert_eq!(take_blob(&mut output), None);
        assert_eq!(take_blob(&mut output), Some(b"x\n".to_vec()));
    }
}
