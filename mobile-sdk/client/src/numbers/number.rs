//! The text of one number, and what libphonenumber alone would miss in it.

use rlibphonenumber::{
    NumberLengthType, PHONE_NUMBER_UTIL, PhoneNumber, PhoneNumberFormat, PhoneNumberType, Region,
};

use super::short;

/// A plus, and 15 digits.
const MAX_E164_BYTES: usize = 16;
/// With fewer digits, a national number would too often pass for a foreign one.
const MIN_FOREIGN_DIGITS: usize = 11;
/// With fewer, a local number may just happen to begin with its own calling code.
const MIN_DIGITS_WITH_CODE: usize = 9;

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
        self.is_prefixed || !self.has_open_plan()
    }

    pub fn has_open_plan(&self) -> bool {
        OPEN_PLANS.contains(&self.country())
    }

    pub fn is_toll_free(&self) -> bool {
        self.parsed.get_type() == PhoneNumberType::TollFree
    }
}

/// What `text` may stand for: no number, one, or a national and a foreign one.
pub(super) fn readings(text: &str, region: Region) -> Vec<Number> {
    if short::is_service_code(text) {
        return Vec::new();
    }
    let mut national = Number::parse_leniently(text, Some(region));
    national.take_if(|number| short::is_code_and_word(text, number));
    let is_sound = (national.as_ref()).is_some_and(|one| one.is_evident() && one.is_assigned());
    let international = without_plus(text, region, is_sound);
    // The calling code was taken for an area code. `Spellings` still offers that reading.
    if !is_sound && let Some(right) = &international {
        national
            .take_if(|one| one.country() == right.country() && one.national() == &right.e164[1..]);
    }
    let mut numbers = Vec::new();
    for number in [national, international] {
        numbers.extend(number.filter(|number| !short::is_short_code(number)));
    }
    numbers
}

/// Digits that begin with a calling code. A sound national number is never taken for a foreign one.
fn without_plus(text: &str, region: Region, is_sound: bool) -> Option<Number> {
    let digits = digits(text);
    let home = PHONE_NUMBER_UTIL.get_country_code_for_region(region)?;
    let least = match digits.starts_with(&home.to_string()) {
        true => MIN_DIGITS_WITH_CODE,
        false if is_sound => return None,
        false => MIN_FOREIGN_DIGITS,
    };
    if has_plus(text) || has_letter(text) || digits.starts_with('0') || digits.len() < least {
        return None;
    }
    Number::parse_leniently(&format!("+{digits}"), None).filter(Number::is_assigned)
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
