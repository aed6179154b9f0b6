//! A user's files: a key for each protocol, and one for each template that the platform may hold.
//! By OT, that has the device's share and the model, and by JL-CF the model alone.
//!
//! It is written before its enrolment is sent, so a lost reply leaves the device able to log in
//! whichever way it went. No file tells anything of a face.

use serde::Serialize;
use serde::de::DeserializeOwned;
use veilway_joye_libert::SecretKey;
use veilway_protocols::face::Model;
use veilway_protocols::face::ot::{DeviceKey, DeviceTemplate};
use zeroize::Zeroizing;

use crate::store::Store;
use crate::{Client, Error, Result, file_name, random, random_name, unix_time};

const JL_CF_KEY: &str = "key";
const MODEL: &str = "model-";
const OT_KEY: &str = "ot-key";
/// The last that the platform has confirmed.
const SHARE: &str = "share";
/// Each is named by the Unix time after which its confirmation can no longer arrive.
const UNCONFIRMED: &str = "unconfirmed-";

/// A grant lasts for half as long.
const CONFIRMATION_SECONDS: u64 = 600;

pub(super) struct Keyring {
    client: Client,
    directory: String,
}

impl Keyring {
    pub fn new(client: &Client, user: &str) -> Self {
        Self {
            client: client.clone(),
            directory: format!("face/{}", file_name(user)),
        }
    }

    pub fn jl_cf_key(&self) -> Result<Option<SecretKey>> {
        let bytes: Option<Zeroizing<Vec<u8>>> = self.store().read(&self.path(JL_CF_KEY))?;
        bytes.as_deref().map(|bytes| jl_cf_key(bytes)).transpose()
    }

    pub fn jl_cf_key_or_new(&self) -> Result<SecretKey> {
        jl_cf_key(&self.read_or_make(JL_CF_KEY, || SecretKey::generate(&random()).to_bytes())?)
    }

    pub fn ot_key(&self) -> Result<Option<DeviceKey>> {
        self.store().read(&self.path(OT_KEY))
    }

    pub fn ot_key_or_new(&self) -> Result<DeviceKey> {
        self.read_or_make(OT_KEY, || DeviceKey(random()))
    }

    pub fn add_model(&self, model: &Model) -> Result<()> {
        let file = model_file(&model.digest());
        self.store().write(&self.path(&file), model)
    }

    /// Returns its file. Nothing can make a share again, so it must outlast a power cut.
    pub fn add_share(&self, template: &DeviceTemplate) -> Result<String> {
        let deadline = unix_time() + CONFIRMATION_SECONDS;
        let file = format!("{UNCONFIRMED}{deadline}-{}", random_name());
        self.store().write_durably(&self.path(&file), template)?;
        Ok(file)
    }

    pub fn models(&self) -> Result<Vec<Model>> {
        self.read_all(MODEL)
    }

    /// The likeliest first.
    pub fn shares(&self) -> Result<Vec<DeviceTemplate>> {
        let mut shares = self.read_all(SHARE)?;
        shares.extend(self.read_all(UNCONFIRMED)?);
        Ok(shares)
    }

    pub fn keep_only_model(&self, digest: &[u8; 32]) -> Result<()> {
        self.keep_only(|file| file == JL_CF_KEY || file == model_file(digest))
    }

    /// Other shares go, unless a late confirmation could yet put their template in place.
    pub fn confirm_share(&self, unconfirmed: &str, template: &DeviceTemplate) -> Result<()> {
        self.store().write_durably(&self.path(SHARE), template)?;
        let is_awaited = |file: &str| deadline(file).is_some_and(|time| time > unix_time());
        self.keep_only(|file| {
            [OT_KEY, SHARE].contains(&file) || file != unconfirmed && is_awaited(file)
        })
    }

    pub fn erase(&self) -> Result<()> {
        self.keep_only(|_| false)
    }

    /// Callers that race get the same.
    fn read_or_make<T>(&self, file: &str, make: impl FnOnce() -> T) -> Result<T>
    where
        T: Serialize + DeserializeOwned,
    {
        let (_turn, path) = (self.store().lock()?, self.path(file));
        if let Some(stored) = self.store().read(&path)? {
            return Ok(stored);
        }
        let made = make();
        self.store().write(&path, &made)?;
        Ok(made)
    }

    fn read_all<T: DeserializeOwned>(&self, prefix: &str) -> Result<Vec<T>> {
        let mut files = self.store().list(&self.directory)?;
        files.retain(|file| file.starts_with(prefix));
        let read = |file: &String| self.store().read(&self.path(file)).transpose();
        files.iter().filter_map(read).collect()
    }

    fn keep_only(&self, is_wanted: impl Fn(&str) -> bool) -> Result<()> {
        for file in self.store().list(&self.directory)? {
            if !is_wanted(&file) {
                self.store().remove(&self.path(&file))?;
            }
        }
        Ok(())
    }

    fn store(&self) -> &Store {
        &self.client.shared.store
    }

    fn path(&self, file: &str) -> String {
        format!("{}/{file}", self.directory)
    }
}

fn jl_cf_key(bytes: &[u8]) -> Result<SecretKey> {
    SecretKey::from_bytes(bytes).map_err(|error| Error::State(error.to_string()))
}

fn model_file(digest: &[u8; 32]) -> String {
    format!("{MODEL}{}", hex::encode(digest))
}

fn deadline(file: &str) -> Option<u64> {
    let (time, _) = file.strip_prefix(UNCONFIRMED)?.split_once('-')?;
    time.parse().ok()
}
