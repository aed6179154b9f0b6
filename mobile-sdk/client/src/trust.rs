//! Which keys a provider may be listed with. The platform's word counts only at first sight.

use serde::{Deserialize, Serialize};
use veilway_protocols::envelope::{Address, XWingKey};
use veilway_protocols::quote::certificate::{self, SigningKey};
use veilway_protocols::quote::{Provider, Sealing};

use crate::store::Store;
use crate::{Client, Error, Operation, Result, checks, file_name, unix_time};

const TELLING_SECONDS: u64 = 86_400;

/// What the device remembers of one provider.
#[derive(Default, Serialize, Deserialize)]
struct Trust {
    /// The key that the app last gave.
    pinned: Option<SigningKey>,
    /// The newest keys that the device has seen, and their certificate. They follow from any pin.
    newest: Option<(Address, Vec<u8>)>,
}

/// That the device has sealed to a provider's X25519 key, for want of a certificate.
#[derive(Serialize, Deserialize)]
enum Fallback {
    /// It has not been given one since.
    Untold,
    /// It tells the node so until this Unix time.
    ToldUntil(u64),
}

impl Client {
    /// From now on, `provider`'s keys must follow from this signing key, in place of any other.
    ///
    /// A remembered key stays if it follows from this one, so an app can pin at each start.
    pub fn pin_provider(&self, provider: String, signing_key: String) -> Operation<()> {
        self.start(|platform| async move {
            checks::name("provider", &provider)?;
            let key: SigningKey = hex::FromHex::from_hex(signing_key.trim()).map_err(|_| {
                Error::InvalidInput("a signing key is 64 hexadecimal digits".into())
            })?;
            let path = path(&provider);
            let store = &platform.client.shared.store;
            let _turn = store.lock()?;
            let kept: Trust = store.read(&path)?.unwrap_or_default();
            if kept.pinned == Some(key) {
                return Ok(());
            }
            let trust = Trust {
                pinned: Some(key),
                newest: kept.newest.filter(|(address, signed)| {
                    certificate::check(address, signed).is_ok_and(|it| it.lineage.contains(&key))
                }),
            };
            store.write_durably(&path, &trust)
        })
    }

    /// A listed provider whose keys are trusted, with the one chosen that is sealed to.
    pub(crate) fn trusted(&self, mut provider: Provider) -> Result<Provider> {
        provider.sealing = match self.check_keys(&mut provider)? {
            _ if !self.is_post_quantum => Sealing::X25519,
            Some(key) if self.tells_of_fallback(&provider.name)? => Sealing::AfterFallback(key),
            Some(key) => Sealing::XWing(key),
            None if self.requires_post_quantum => {
                return Err(Error::Provider {
                    provider: provider.name,
                    code: "outdated".into(),
                    detail: "it is listed with no post-quantum key, as a node of release 1 is, \
                             and this app requires one"
                        .into(),
                });
            }
            None => {
                self.note_fallback(&provider.name)?;
                Sealing::Fallback
            }
        };
        Ok(provider)
    }

    fn note_fallback(&self, provider: &str) -> Result<()> {
        let (store, path) = (&self.shared.store, fallback_path(provider));
        if store.exists(&path)? {
            return Ok(());
        }
        store.write_durably(&path, &Fallback::Untold)
    }

    /// Whoever has withheld a certificate can also drop the envelope that says so, and the next.
    fn tells_of_fallback(&self, provider: &str) -> Result<bool> {
        let (store, path) = (&self.shared.store, fallback_path(provider));
        match store.read(&path)? {
            None => Ok(false),
            Some(Fallback::Untold) => {
                store.write(&path, &Fallback::ToldUntil(unix_time() + TELLING_SECONDS))?;
                Ok(true)
            }
            Some(Fallback::ToldUntil(time)) => Ok(unix_time() < time),
        }
    }

    /// Checks a listed provider against what the device remembers, remembers its keys, and gives
    /// the X-Wing one.
    ///
    /// A node of release 1 has no certificate, and is taken as listed. A provider that once had
    /// one is never again taken for such a node, and gets it back here if the listing lacks it.
    fn check_keys(&self, provider: &mut Provider) -> Result<Option<XWingKey>> {
        let store = &self.shared.store;
        if let Some((address, signed)) = read(store, &provider.name)?.newest
            && address == provider.address
            && let Ok(key) = certificate::x_wing_key(&address, &signed)
        {
            provider.certificate = signed;
            return Ok(Some(key));
        }
        // Read again in turn, so that no caller undoes another's newer keys, or a pin.
        let _turn = store.lock()?;
        let mut trust = read(store, &provider.name)?;
        let newest = trust.newest.map(|(address, _)| address.signing_key);
        let expected = newest.or(trust.pinned);
        if expected.is_none() && !provider.is_certified() {
            return Ok(None);
        }
        let certified = certificate::check(&provider.address, &provider.certificate)
            .ok()
            .filter(|it| expected.is_none_or(|key| it.lineage.contains(&key)))
            .ok_or_else(|| Error::ProviderKey(provider.name.clone()))?;
        trust.newest = Some((provider.address, provider.certificate.clone()));
        store.write_durably(&path(&provider.name), &trust)?;
        Ok(Some(certified.x_wing_key))
    }
}

/// Taking a damaged file for a missing one would take the platform's word again.
fn read(store: &Store, provider: &str) -> Result<Trust> {
    if !store.exists(&path(provider))? {
        return Ok(Trust::default());
    }
    store.read(&path(provider))?.ok_or_else(|| {
        Error::State(format!(
            "what it remembers of provider {provider} is damaged: pin that provider's key"
        ))
    })
}

fn path(provider: &str) -> String {
    format!("providers/{}", file_name(provider))
}

fn fallback_path(provider: &str) -> String {
    format!("{}-fallback", path(provider))
}
