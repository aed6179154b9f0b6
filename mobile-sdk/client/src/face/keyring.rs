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
use crate::{Client, Error, Result, file_name, random};

const JL_CF_KEY: &str = "key";
const MODEL: &str = "model-";
const OT_KEY: &str = "ot-key";
const SHARE: &str = "share-";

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
        let file = file_of(MODEL, &model.digest());
        self.store().write(&self.path(&file), model)
    }

    /// Nothing can make a share again, so it must outlast a power cut.
    pub fn add_share(&self, template: &DeviceTemplate) -> Result<()> {
        let file = file_of(SHARE, &template.profile);
        self.store().write_durably(&self.path(&file), template)
    }

    pub fn models(&self) -> Result<Vec<Model>> {
        self.read_all(MODEL)
    }

    pub fn shares(&self) -> Result<Vec<DeviceTemplate>> {
        self.read_all(SHARE)
    }

    pub fn keep_only_model(&self, digest: &[u8; 32]) -> Result<()> {
        self.keep_only(&[JL_CF_KEY, &file_of(MODEL, digest)])
    }

    pub fn keep_only_share(&self, template: &DeviceTemplate) -> Result<()> {
        self.keep_only(&[OT_KEY, &file_of(SHARE, &template.profile)])
    }

    pub fn erase(&self) -> Result<()> {
        self.keep_only(&[])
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

    fn keep_only(&self, wanted: &[&str]) -> Result<()> {
        for file in self.store().list(&self.directory)? {
            if !wanted.contains(&file.as_str()) {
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

fn file_of(prefix: &str, digest: &[u8; 32]) -> String {
    format!("{prefix}{}", hex::encode(digest))
}
