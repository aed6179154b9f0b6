//! Telephone numbers, from any spelling to E.164.

mod entry;
mod number;
mod short;
mod spellings;

use std::collections::BTreeSet;

use rlibphonenumber::{PHONE_NUMBER_UTIL, Region};

use crate::{Error, Result};
pub(crate) use spellings::Spellings;

/// The most entries in an address book.
pub const MAX_ENTRIES: usize = 200_000;

/// An address book's numbers.
pub struct Numbers {
    /// In E.164, distinct and sorted.
    pub numbers: Vec<String>,
    /// The entries, or the second numbers in them, that are no full-length numbers, as written.
    pub skipped: Vec<String>,
}

/// Keeps every number that could be a full one, assigned or not. `region` is such as US.
pub fn normalise(entries: Vec<String>, region: &str) -> Result<Numbers> {
    let region = supported_region(region)?;
    if entries.len() > MAX_ENTRIES {
        let rule = format!("an address book may have {MAX_ENTRIES} entries");
        return Err(Error::InvalidInput(rule));
    }
    let (mut numbers, mut skipped) = (BTreeSet::new(), Vec::new());
    for text in entries {
        let mut entry = entry::read(&text, region);
        if entry.numbers.is_empty() {
            skipped.push(text);
        } else {
            skipped.append(&mut entry.skipped);
        }
        for number in entry.numbers {
            numbers.insert(number);
        }
    }
    // Of an Argentine number's two forms, the one that reaches a mobile phone from abroad is kept.
    let mut distinct = Vec::new();
    for number in &numbers {
        if !spellings::with_mobile_nine(number).is_some_and(|mobile| numbers.contains(&mobile)) {
            distinct.push(number.clone());
        }
    }
    Ok(Numbers {
        numbers: distinct,
        skipped,
    })
}

fn supported_region(text: &str) -> Result<Region> {
    let code = text.trim().to_uppercase();
    let is_supported = |region: &Region| {
        (PHONE_NUMBER_UTIL.get_supported_regions()).any(|supported| supported == *region)
    };
    code.parse().ok().filter(is_supported).ok_or_else(|| {
        Error::InvalidInput(format!(
            "'{code:.20}' is no region: give two letters, such as US or GB"
        ))
    })
}
