//! What a device puts into an intersection for its numbers, and what it takes from the result.
//!
//! The intersection compares digits, and one person's number can reach it in two forms: in
//! Argentina with and without the 9, and from release 1 with its calling code twice. So a device
//! gives the other form too. That takes room under the invitation's limit, and counts towards the
//! padded size that the peer sees.

use rlibphonenumber::PHONE_NUMBER_UTIL;
use veilway_protocols::contacts::{ContactsTerms, Numbers};
use zeroize::Zeroizing;

use super::number::{ARGENTINA, Number, readings};
use super::short::is_short_code;

/// The forms that stand for an app's numbers.
pub(crate) struct Spellings {
    /// The app's numbers, less the short codes.
    given: Numbers,
    /// For each of those, the form that every device gives for it, and one that release 1 may.
    /// Either is 0 where there is none.
    others: Zeroizing<Vec<[u64; 2]>>,
}

impl Spellings {
    pub fn new(mut given: Numbers) -> Self {
        let mut others = Zeroizing::new(Vec::with_capacity(given.0.len()));
        given.0.retain(|number| {
            let text = format!("+{number}");
            let parsed = Number::parse_leniently(&text, None);
            let is_kept = !parsed.as_ref().is_some_and(is_short_code);
            if is_kept {
                let forms = parsed.map_or([None, None], |parsed| forms(&parsed));
                others.push(forms.map(|form| form.and_then(|form| form.parse().ok()).unwrap_or(0)));
            }
            is_kept
        });
        Self { given, others }
    }

    /// The set for the intersection. The app's own forms always fit, and the others while there
    /// is room, so that a book within the limit is never refused.
    pub fn offered(&self, terms: &ContactsTerms) -> Numbers {
        let limit = terms.limit as usize;
        let mut offered = Zeroizing::new(Vec::with_capacity(limit));
        offered.extend_from_slice(&self.given.0);
        for rank in 0..2 {
            for form in self.others.iter().map(|forms| forms[rank]) {
                if let Err(at) = offered.binary_search(&form)
                    && form != 0
                    && offered.len() < limit
                {
                    offered.insert(at, form);
                }
            }
        }
        Numbers(offered)
    }

    /// The app's numbers of which any form is among `common`, which rise.
    pub fn found(&self, common: &[u64]) -> Vec<String> {
        let mut found = Vec::new();
        for (number, [shared, older]) in self.given.0.iter().zip(self.others.iter()) {
            let is_common = |form| common.binary_search(form).is_ok();
            if is_common(number) || is_common(shared) || is_common(older) {
                found.push(format!("+{number}"));
            }
        }
        found
    }
}

/// The form that every device gives, and another that release 1 may give.
fn forms(number: &Number) -> [Option<String>; 2] {
    if number.country() == ARGENTINA {
        let national = number.national();
        let plain = format!("+{ARGENTINA}{}", &national[national.len() - 10..]);
        let mobile = with_mobile_nine(&plain);
        let is_known = national.len() == 10 || mobile.as_ref() == Some(&number.e164);
        return if is_known {
            [Some(plain), mobile]
        } else {
            [None, None]
        };
    }
    [Some(number.e164.clone()), with_code_twice(number)]
}

/// For an Argentine number of ten digits, its form as a mobile phone's.
pub(super) fn with_mobile_nine(e164: &str) -> Option<String> {
    let national = e164.strip_prefix("+54")?;
    (national.len() == 10).then(|| format!("+549{national}"))
}

/// What release 1 makes of this number without its plus, if that is another number.
fn with_code_twice(number: &Number) -> Option<String> {
    let region = PHONE_NUMBER_UTIL.get_region_for_country_code(number.country())?;
    let bare = &number.e164[1..];
    let misread = Number::parse(bare, Some(region)).filter(|one| one.e164 != number.e164)?;
    let is_corrected = readings(bare, region)
        .iter()
        .all(|one| one.e164 != misread.e164);
    is_corrected.then_some(misread.e164)
}
