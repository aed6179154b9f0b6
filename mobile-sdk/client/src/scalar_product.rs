//! `match` with a provider's edge node.

use veilway_protocols::quote;
use veilway_protocols::scalar_product::{ProductTerms, Query};
use veilway_protocols::session::messages::Step;
use zeroize::Zeroizing;

use crate::quote::explain;
use crate::{Client, Error, Operation, Result, check_name, random};

impl Client {
    /// The scalar product of `elements` and the provider's vector of this name. Only the device
    /// learns it. `bytes` says whether elements go up to 255, or else to 1.
    pub fn match_provider(
        &self,
        provider: String,
        vector: String,
        elements: Vec<u8>,
        bytes: bool,
    ) -> Result<Operation<u64>> {
        check_name("provider", &provider).and(check_name("vector", &vector))?;
        let (terms, elements) = (
            ProductTerms {
                length: elements.len().try_into().unwrap_or(0),
                bytes,
            },
            Zeroizing::new(elements),
        );
        Ok(self.start(move |platform| async move {
            let attempt = async || {
                let (state, query) =
                    Query::new(terms, &elements, &random()).map_err(Error::invalid_input)?;
                let step = Step::Provider {
                    provider: provider.clone(),
                    vector: vector.clone(),
                    query: query.into(),
                };
                let reply = platform.session_step("match", "provider", &step).await?;
                Ok(state.finish(&quote::answer(&reply, &[]).map_err(explain)?)?)
            };
            match attempt().await {
                Err(error) if Error::is_void(&error) => attempt().await,
                result => result,
            }
        }))
    }
}
