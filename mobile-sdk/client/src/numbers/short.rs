//! Short codes. Strangers have the same ones, for voicemail or a hotline, so none may match.
//!
//! libphonenumber's possible lengths let them through wherever a country has a few very short
//! lines, and its tables of short codes lack most of the carriers' own.

use super::number::{Number, digits, has_letter};

/// The most digits in a short code, but for [`LONG_CODES`].
const MAX_DIGITS: usize = 6;

/// The countries whose ordinary numbers are no longer than that, by their least length.
const SMALL_PLANS: [(usize, &[i32]); 3] = [
    (4, &[290, 683, 690]),
    (5, &[247, 500, 676, 677, 678, 682, 685, 686, 688]),
    (6, &[252, 298, 299, 352, 376, 508, 597, 672, 681, 687]),
];

/// A calling code, how its longer short codes begin, and their most digits.
const LONG_CODES: [(i32, &str, usize); 8] = [
    (39, "1", 7),
    (39, "4", 7),
    (61, "1", 8),
    (81, "000", 10),
    (86, "10", 12),
    (91, "5", 9),
    (675, "1", 7),
    (852, "1", 7),
];

pub(super) fn is_short_code(number: &Number) -> bool {
    let (country, national) = (number.country(), number.national());
    if national.len() > MAX_DIGITS {
        let is_listed = |&(code, start, most): &(i32, &str, usize)| {
            code == country && national.starts_with(start) && national.len() <= most
        };
        return LONG_CODES.iter().any(is_listed) && !number.is_assigned();
    }
    let is_ordinary = |&(least, countries): &(usize, &[i32])| {
        let is_service = || national.starts_with('1') && !number.is_assigned();
        countries.contains(&country) && national.len() >= least && !is_service()
    };
    // A few old lines are this short, such as Vienna's 01 4000. Germany's 115 takes an area code.
    let is_old_line = || {
        let is_115 = country == 49 && national.ends_with("115");
        number.is_prefixed && national.len() > 4 && !is_115 && number.is_assigned()
    };
    !(SMALL_PLANS.iter().any(is_ordinary) || is_old_line())
}

/// Whether `text` is a short code and a word, such as `3311 Mailbox`, whose letters spelt `number`.
pub(super) fn is_code_and_word(text: &str, number: &Number) -> bool {
    // In most countries six digits may be an area code and an exchange, as in 212 555 TAXI.
    let most = MAX_DIGITS - usize::from(!number.has_open_plan());
    let written = digits(text).len();
    let has_word = text.split(' ').skip(1).any(has_letter);
    has_word && written <= most && written < number.national().len() && !number.is_toll_free()
}

/// A command to the network, such as `*100*1234567#`.
pub(super) fn is_service_code(text: &str) -> bool {
    let is_key = |byte: &u8| b"*#".contains(byte);
    let bytes = text.trim().as_bytes();
    bytes.first().is_some_and(is_key) && bytes.iter().skip(2).any(is_key)
}
