//! Sealed files that survive a crash, and that threads and processes can share.

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use rustix::fs::{FlockOperation, flock};
use rustix::io::Errno;
use serde::Serialize;
use serde::de::DeserializeOwned;
use veilway_protocols::{Seed, sealing, wire};
use zeroize::Zeroizing;

use crate::{Error, Result, random};

/// Tells a wrong key from damage to one file.
const KEY_CHECK: &str = "key-check";

/// Some backup tools skip a directory with this file. The host must keep it from the others: a
/// restored stock would be spent twice.
const CACHE_TAG: (&str, &str) = (
    "CACHEDIR.TAG",
    "Signature: 8a477f597d28d172789f06886806bc55\n",
);

pub(crate) struct Store {
    root: PathBuf,
    key: Zeroizing<Seed>,
}

/// A file as it was on the disk, before it was burned or overwritten.
pub(crate) struct Burned {
    name: String,
    sealed: Vec<u8>,
}

/// A lock that is held until this is dropped.
pub(crate) struct Turn {
    file: File,
    process: u32,
}

impl Drop for Turn {
    fn drop(&mut self) {
        // Closing the file would leave the lock with any child that has been forked meanwhile.
        if std::process::id() == self.process {
            let _ = flock(&self.file, FlockOperation::Unlock);
        }
    }
}

impl Store {
    /// Works in a subdirectory, so that the tag hides none of the app's own files from backups.
    pub fn open(directory: &Path, key: Option<&Seed>) -> Result<Self> {
        let root = directory.join("veilway");
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&root)?;
        let key = key.map_or_else(|| own_key(&root), |key| Ok(Zeroizing::new(*key)))?;
        let store = Self { root, key };
        match unless_missing(fs::read(store.root.join(KEY_CHECK)))? {
            Some(check) if sealing::open(&store.key, &check).is_err() => {
                return Err(Error::State("it was sealed under another key".into()));
            }
            Some(_) => {}
            None => {
                fs::write(store.root.join(CACHE_TAG.0), CACHE_TAG.1)?;
                store.write(KEY_CHECK, &())?;
            }
        }
        store.sweep()?;
        Ok(store)
    }

    /// Removes the drafts of writers that were killed.
    fn sweep(&self) -> Result<()> {
        for name in self
            .list("")?
            .iter()
            .filter(|name| name.starts_with(".tmp"))
        {
            let written = fs::metadata(self.root.join(name)).and_then(|file| file.modified());
            if written.is_ok_and(|time| time.elapsed().is_ok_and(|age| age.as_secs() > 3_600)) {
                self.remove(name)?;
            }
        }
        Ok(())
    }

    /// A key that lasts as long as the state does.
    pub fn derive_key(&self, purpose: &str) -> Zeroizing<Seed> {
        Zeroizing::new(blake3::derive_key(purpose, &*self.key))
    }

    pub fn exists(&self, name: &str) -> Result<bool> {
        Ok(self.root.join(name).try_exists()?)
    }

    /// A damaged file counts as missing: nearly everything here can be made or fetched again.
    pub fn read<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        Ok(self.peek(name)?.map(|(value, _)| value))
    }

    /// As `read`, for a file that is about to be removed or overwritten, and may have to be put back.
    pub fn peek<T: DeserializeOwned>(&self, name: &str) -> Result<Option<(T, Burned)>> {
        let Some(sealed) = unless_missing(fs::read(self.root.join(name)))? else {
            return Ok(None);
        };
        let (value, name) = (self.unseal(&sealed)?, name.into());
        Ok(value.map(|value| (value, Burned { name, sealed })))
    }

    fn unseal<T: DeserializeOwned>(&self, sealed: &[u8]) -> Result<Option<T>> {
        let bytes = sealing::open(&self.key, sealed).ok();
        let value = bytes.map(|bytes| wire::decode(&bytes)).transpose();
        value.map_err(|error| Error::State(error.to_string()))
    }

    pub fn write(&self, name: &str, value: &impl Serialize) -> Result<()> {
        self.write_sealed(name, &self.seal(value))
    }

    /// Writes over a file's own blocks, so that what was there is gone as far as the disk allows.
    /// The caller must have a lock that keeps readers away, and a power cut can damage the file.
    pub fn overwrite(&self, name: &str, value: &impl Serialize) -> Result<()> {
        let mut file = File::options().write(true).open(self.root.join(name))?;
        let sealed = self.seal(value);
        file.write_all(&sealed)?;
        if file.metadata()?.len() > sealed.len() as u64 {
            file.set_len(sealed.len() as u64)?;
        }
        Ok(file.sync_data()?)
    }

    /// For what costs little if a crash damages it. The caller must have a lock, as for `overwrite`.
    pub fn write_unsynced(&self, name: &str, value: &impl Serialize) -> Result<()> {
        Ok(fs::write(self.make_room(name)?, self.seal(value))?)
    }

    fn seal(&self, value: &impl Serialize) -> Vec<u8> {
        sealing::seal(&self.key, &Zeroizing::new(wire::encode(value)))
    }

    fn write_sealed(&self, name: &str, sealed: &[u8]) -> Result<()> {
        let path = self.make_room(name)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.root)?;
        file.write_all(sealed)?;
        file.as_file().sync_data()?;
        file.persist(&path).map_err(|failure| failure.error)?;
        Ok(())
    }

    /// The path of a file, whose directory then exists.
    fn make_room(&self, name: &str) -> Result<PathBuf> {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().expect("the path is under the root"))?;
        Ok(path)
    }

    /// As `write`, and a power cut after it cannot bring back what was there before.
    pub fn write_durably(&self, name: &str, value: &impl Serialize) -> Result<()> {
        self.write(name, value)?;
        for directory in Path::new(name).ancestors().skip(1) {
            File::open(self.root.join(directory))?.sync_all()?;
        }
        Ok(())
    }

    /// Reads a file and burns it. Only one caller gets it, and no crash can bring it back.
    pub fn take<T: DeserializeOwned>(
        &self,
        directory: &str,
        file: &str,
    ) -> Result<Option<(T, Burned)>> {
        let name = format!("{directory}/{file}");
        let Some(sealed) = unless_missing(fs::read(self.root.join(&name)))? else {
            return Ok(None);
        };
        let value = self.unseal(&sealed)?;
        let Some(handle) = unless_missing(File::open(self.root.join(directory)))? else {
            return Ok(None);
        };
        if !self.remove(&name)? {
            return Ok(None);
        }
        handle.sync_all()?;
        Ok(value.map(|value| (value, Burned { name, sealed })))
    }

    /// Restores what `take` or `peek` found. Nothing made from the file's secrets may have left the device.
    pub fn put_back(&self, file: &Burned) -> Result<()> {
        self.write_sealed(&file.name, &file.sealed)
    }

    /// Keeps every other caller of this waiting, in any process, until the result is dropped.
    pub fn lock(&self) -> Result<File> {
        let file = File::create(self.root.join("lock"))?;
        // The standard library has no file locks on Android before Rust 1.98.
        flock(&file, FlockOperation::LockExclusive).map_err(io::Error::from)?;
        Ok(file)
    }

    /// The lock called `name`, unless another caller has it.
    pub fn try_lock(&self, name: &str) -> Result<Option<Turn>> {
        let (file, process) = (File::create(self.make_room(name)?)?, std::process::id());
        match flock(&file, FlockOperation::NonBlockingLockExclusive) {
            Ok(()) => Ok(Some(Turn { file, process })),
            Err(Errno::WOULDBLOCK) => Ok(None),
            Err(error) => Err(io::Error::from(error).into()),
        }
    }

    /// Whether this call was the one that removed the file.
    pub fn remove(&self, name: &str) -> Result<bool> {
        Ok(unless_missing(fs::remove_file(self.root.join(name)))?.is_some())
    }

    pub fn list(&self, directory: &str) -> Result<Vec<String>> {
        let files = unless_missing(fs::read_dir(self.root.join(directory)))?;
        let names = files.into_iter().flatten();
        names
            .map(|file| Ok(file?.file_name().to_string_lossy().into()))
            .collect()
    }
}

fn own_key(root: &Path) -> Result<Zeroizing<Seed>> {
    let path = root.join("state-key");
    if !path.exists() {
        let mut draft = tempfile::NamedTempFile::new_in(root)?;
        draft.write_all(&*random())?;
        draft.as_file().sync_all()?;
        // Processes that start together agree on the first one's key.
        if let Err(failure) = draft.persist_noclobber(&path)
            && !path.exists()
        {
            return Err(failure.error.into());
        }
    }
    let key = Seed::try_from(&Zeroizing::new(fs::read(&path)?)[..]).map(Zeroizing::new);
    key.map_err(|_| Error::State("its key is damaged: delete its directory to start afresh".into()))
}

fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_file_goes_to_exactly_one_taker() {
        let directory = tempfile::tempdir().unwrap();
        let open = || Store::open(directory.path(), None).unwrap();
        for number in 0..50_u8 {
            open().write(&format!("stock/{number}"), &number).unwrap();
        }
        let take_all = || {
            let store = open();
            let take = |number: u8| store.take::<u8>("stock", &number.to_string()).unwrap();
            Vec::from_iter((0..50).filter_map(take).map(|(number, _)| number))
        };
        let mut taken = std::thread::scope(|scope| {
            let takers = [(); 4].map(|()| scope.spawn(take_all));
            takers.map(|taker| taker.join().unwrap()).concat()
        });
        taken.sort_unstable();
        assert_eq!(taken, Vec::from_iter(0..50));
    }

    #[test]
    fn a_turn_ends_though_a_child_has_its_file() {
        let directory = tempfile::tempdir().unwrap();
        let store = Store::open(directory.path(), None).unwrap();
        let turn = store.try_lock("turn").unwrap().unwrap();
        let _inherited = turn.file.try_clone().unwrap();
        assert!(store.try_lock("turn").unwrap().is_none());
        drop(turn);
        assert!(store.try_lock("turn").unwrap().is_some());
    }

    #[test]
    fn another_key_is_refused_and_loses_nothing() {
        let directory = tempfile::tempdir().unwrap();
        let open = |byte| Store::open(directory.path(), Some(&[byte; 32]));
        open(1).unwrap().write("value", &7_u8).unwrap();
        assert!(matches!(open(2), Err(Error::State(_))));
        assert_eq!(open(1).unwrap().read::<u8>("value").unwrap(), Some(7));
    }
}
