//! One-time secrets that go back to the disk if they were never used.

use crate::http::Platform;
use crate::store::Burned;

/// A file that a call has spent. It goes back if the call ends before any request has left.
pub(crate) struct Loan<'a> {
    platform: &'a Platform,
    file: Burned,
    departures: u64,
    /// A forked copy of the call cannot know what the original goes on to send.
    process: u32,
}

impl<'a> Loan<'a> {
    /// What is made from the file may be sent only through `platform`, and while the loan lasts.
    pub fn new(platform: &'a Platform, file: Burned) -> Self {
        Self {
            platform,
            file,
            departures: platform.departures(),
            process: std::process::id(),
        }
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        if self.platform.departures() == self.departures && std::process::id() == self.process {
            // If this fails, the file stays spent, which is safe.
            let _ = self.platform.client.shared.store.put_back(&self.file);
        }
    }
}
