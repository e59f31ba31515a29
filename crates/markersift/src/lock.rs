//! One writer at a time in a folder. The system frees the lock of a process that is killed.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use same_file::Handle;

/// A file, since NFS tells other machines of no lock on a folder.
const NAME: &str = ".markersift.lock";

/// Held with every [`Lock`], so that Ctrl-C can wait for the files.
pub static WRITING: Mutex<()> = Mutex::new(());

/// The right to change a folder, until it is dropped.
pub struct Lock {
    path: PathBuf,
    /// None on a file system without locks, where others may be writing too.
    held: Option<Handle>,
    _writing: MutexGuard<'static, ()>,
}

impl Lock {
    /// Waits for the other writers in `folder`.
    pub fn take(folder: &Path) -> io::Result<Self> {
        let _writing = WRITING.lock().unwrap_or_else(PoisonError::into_inner);
        let path = folder.join(NAME);
        loop {
            let file = File::options().create(true).append(true).read(true).open(&path)?;
            match file.lock() {
                Ok(()) => {}
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(_) => return Ok(Self { path, held: None, _writing }),
            }
            // The writer before may have removed this file, and a third may hold its successor.
            let held = Handle::from_file(file)?;
            if Handle::from_path(&path).is_ok_and(|current| current == held) {
                return Ok(Self { path, held: Some(held), _writing });
            }
        }
    }

    /// Whether other processes are kept out.
    pub fn is_exclusive(&self) -> bool {
        self.held.is_some()
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
