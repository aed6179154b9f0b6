//! The text of one number, and what libphonenumber alone would miss in it.

use rlibphonenumber::{
    NumberLengthType, PHONE_NUMBER_UTIL, PhoneNumber, PhoneNumberFormat, Region,
};

use super::short;

/// A plus, and 15 digits.
const MAX_E164_BYTES: usize = 16;
/// With fewer digits, a national number would too often pass for a foreign one.
const MIN_FOREIGN_DIGITS: usize = 11;
/// With fewer, a local number may just happen to begin with its own calling code.
const MIN_DIGITS_WITH_CODE: usize = 10;

pub(super) const ARGENTINA: i32 = 54;
const MEXICO: i32 = 52;
/// Austria and Germany. Nearly any digits are a valid number there, but for the 0 in front.
const OPEN_PLANS: [i32; 2] = [43, 49];

/// A number of a length that its country has.
pub(super) struct Number {
    pub e164: String,
    parsed: PhoneNumber,
    /// Whether it was written with a plus or a 0 in front, as no short code or PIN is.
    pub is_prefixed: bool,
}

impl Number {
    /// As libphonenumber reads it, which is how release 1 sends it.
    pub fn parse(text: &str, region: Option<Region>) -> Option<Self> {
        Self::new(PHONE_NUMBER_UTIL.parse(text, region).ok()?, text)
    }

    /// Also without the prefixes that are no longer dialled, or are written once too often.
    pub fn parse_leniently(text: &str, region: Option<Region>) -> Option<Self> {
        let parsed = PHONE_NUMBER_UTIL.parse(text, region).ok()?;
        let (country, national) = (parsed.country_code, parsed.national_number.to_string());
        let prefixes: &[&str] = match (country, national.len()) {
            (MEXICO, 11) => &["1"],
            (MEXICO, 12) => &["44", "45"],
            // The 15 after the area code says the same as this 9.
            (ARGENTINA, 13) => &["9"],
            _ => &[],
        };
        match prefixes.iter().find_map(|one| national.strip_prefix(one)) {
            Some(rest) => Self::parse(&format!("+{country}{rest}"), None),
            None => Self::new(parsed, text),
        }
    }

    fn new(parsed: PhoneNumber, text: &str) -> Option<Self> {
        let length = PHONE_NUMBER_UTIL.is_possible_number_with_reason(&parsed);
        let e164 = String::from(parsed.format_as(PhoneNumberFormat::E164));
        let is_prefixed = has_plus(text) || digits(text).starts_with('0');
        (length == Ok(NumberLengthType::IsPossible) && e164.len() <= MAX_E164_BYTES).then_some(
            Self {
                e164,
                parsed,
                is_prefixed,
            },
        )
    }

    /// The calling code.
    pub fn country(&self) -> i32 {
        self.parsed.country_code
    }

    /// The digits after the calling code.
    pub fn national(&self) -> &str {
        &self.e164[2 + self.country().ilog10() as usize..]
    }

    /// Whether it lies in a range that its country has assigned.
    pub fn is_assigned(&self) -> bool {
        self.parsed.is_valid()
    }

    /// Whether its length and its prefix tell it from any other run of digits.
    pub fn is_evident(&self) -> bool {
        self.is_prefixed || !OPEN_PLANS.contains(&self.country())
    }
}

/// What `text` may stand for: no number, one, or a national and a foreign one.
pub(super) fn readings(text: &str, region: Region) -> Vec<Number> {
    if short::is_service_code(text) {
        return Vec::new();
    }
    let mut national = Number::parse_leniently(text, Some(region));
    let is_settled =
        |number: &Number| number.is_prefixed || (number.is_evident() && number.is_assigned());
    let international = match &national {
        Some(number) if is_settled(number) => None,
        _ => without_plus(text, region),
    };
    // The calling code was taken for an area code. `Spellings` still offers that reading.
    if let Some(international) = &international {
        national.take_if(|number| {
            number.country() == international.country()
                && number.national() == &international.e164[1..]
        });
    }
    let mut numbers = Vec::new();
    for number in [national, international] {
        numbers.extend(number.filter(|number| !short::is_short_code(number)));
    }
    numbers
}

fn without_plus(text: &str, region: Region) -> Option<Number> {
    let is_bare = !has_plus(text) && !has_letter(text);
    let digits = digits(text);
    if !is_bare || digits.len() < MIN_DIGITS_WITH_CODE {
        return None;
    }
    let number = Number::parse_leniently(&format!("+{digits}"), None)?;
    let is_home = PHONE_NUMBER_UTIL.get_country_code_for_region(region) == Some(number.country());
    ((is_home || digits.len() >= MIN_FOREIGN_DIGITS) && number.is_assigned()).then_some(number)
}

/// In ASCII, whichever script they were written in.
pub(super) fn digits(text: &str) -> String {
    PHONE_NUMBER_UTIL.normalize_digits_only(text)
}

pub(super) fn has_plus(text: &str) -> bool {
    text.contains(['+', '＋'])
}

pub(super) fn has_letter(text: &str) -> bool {
    text.contains(char::is_alphabetic)
}
