//! Why a provider gave no answer, in its own sealed words or in the platform's.

use serde::Deserialize;

use crate::Error;

#[derive(Deserialize)]
pub(super) struct Refusal {
    code: String,
    detail: String,
    /// Those of later itineraries, as far as the note has room. A node of release 1 gives none.
    #[serde(default)]
    others: Vec<Refusal>,
}

impl Refusal {
    /// Only a sealed note can give another code. An app acts on those, such as on `conflict`.
    pub fn of_platform(cause: &str) -> Self {
        let unusable = "its answer cannot be used";
        let (code, detail) = match cause {
            "silent" => (cause, "its node is gone, or did not answer in time"),
            "wrong-key" => (cause, "its node does not have the key that it published"),
            "no-rate" => (cause, "it has no such rate"),
            "no-vector" => (
                cause,
                "it has no such vector, or one of another length or with larger entries",
            ),
            "no-billing" => (cause, "it does no billing"),
            "malformed" | "bad-request" => (cause, unusable),
            _ => ("failed", unusable),
        };
        Self {
            code: code.into(),
            detail: detail.into(),
            others: Vec::new(),
        }
    }

    pub fn by(&self, provider: &str) -> Error {
        self.error(provider, &self.detail)
    }

    /// The error for the itinerary at this position in the request, if the refusal names it.
    /// Nodes of every release name it at the start of the detail.
    pub fn of_itinerary(&self, provider: &str, position: usize) -> Option<Error> {
        let start = format!("in itinerary {position}, ");
        let mut all = [self].into_iter().chain(&self.others);
        all.find_map(|one| Some(one.error(provider, one.detail.strip_prefix(&start)?)))
    }

    fn error(&self, provider: &str, detail: &str) -> Error {
        Error::Provider {
            provider: provider.into(),
            code: self.code.clone(),
            detail: detail.into(),
        }
    }
}
