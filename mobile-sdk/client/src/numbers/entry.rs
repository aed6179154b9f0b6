//! An address book's entry, which may hold words, pauses, a URI's parameters or several numbers.

use rlibphonenumber::Region;

use super::number::{Number, digits, has_letter, has_plus, readings};

/// libphonenumber's own bound, in characters.
const MAX_LENGTH: usize = 250;
/// Fewer digits beside a number are an extension or a label, and are not reported.
const MIN_DIGITS: usize = 7;
/// Two numbers of 15 digits, each with 00 in front.
const MAX_DIGITS_OF_TWO: usize = 34;

/// What an entry holds.
#[derive(Default)]
pub(super) struct Entry {
    /// In E.164.
    pub numbers: Vec<String>,
    /// Its parts that look like numbers, and are no full-length ones.
    pub skipped: Vec<String>,
}

pub(super) fn read(text: &str, region: Region) -> Entry {
    let mut entry = Entry::default();
    let text = plain(text);
    // After a comma comes a second number, or else a PIN that is dialled after a pause.
    let (mut is_dialling, mut length) = (false, 0);
    for (index, part) in text.split([',', ';', '\n']).enumerate() {
        if index == 0 {
            entry.add_part(part, region, &|_| true);
            continue;
        }
        length += part.len() + 1;
        if length > MAX_LENGTH {
            entry.skipped.push(part.trim().into());
            break;
        }
        is_dialling |= part.is_empty() || part.as_bytes().contains(&b'#');
        if part.as_bytes().contains(&b'=') || (is_dialling && !has_plus(part)) {
            continue;
        }
        entry.add_part(part, region, &|number| {
            number.is_evident() && (part.starts_with([' ', '+']) || number.is_assigned())
        });
    }
    entry
}

impl Entry {
    fn add_part(&mut self, part: &str, region: Region, is_wanted: &dyn Fn(&Number) -> bool) {
        if part.chars().count() > MAX_LENGTH {
            return;
        }
        // Letters may spell digits, as in 1-800-FLOWERS. Where they could also be a word after a
        // number, both readings are kept.
        let is_whole = self.add(readings(part, region), is_wanted);
        if is_whole && !has_letter(part) {
            return;
        }
        let is_word =
            |character: char| character.is_alphabetic() || matches!(character, ':' | '|' | '&');
        for (index, piece) in part.split(is_word).enumerate() {
            if digits(piece).is_empty() {
                continue;
            }
            let is_wanted = |one: &Number| is_wanted(one) && (index == 0 || one.is_evident());
            let is_read = self.add(readings(piece, region), &is_wanted)
                || self.add(two_numbers(piece, region), &is_wanted);
            if !is_read && !is_whole && digits(piece).len() >= MIN_DIGITS {
                self.skipped.push(piece.trim().into());
            }
        }
    }

    /// Whether any was wanted.
    fn add(&mut self, numbers: Vec<Number>, is_wanted: &dyn Fn(&Number) -> bool) -> bool {
        let before = self.numbers.len();
        for number in numbers {
            if is_wanted(&number) {
                self.numbers.push(number.e164);
            }
        }
        self.numbers.len() > before
    }
}

/// Two numbers with only a slash or a space between them, as may also stand inside either.
fn two_numbers(text: &str, region: Region) -> Vec<Number> {
    if !(2 * MIN_DIGITS..=MAX_DIGITS_OF_TWO).contains(&digits(text).len()) {
        return Vec::new();
    }
    let evident = |half: &str| {
        let number = readings(half, region).pop();
        number.filter(|number| number.is_evident() && digits(half).len() >= MIN_DIGITS)
    };
    // The clearest separator decides. One that fits in two places decides nothing.
    for separator in ["+", " / ", "/", " "] {
        let mut pair = Vec::<Number>::new();
        for (at, _) in text.char_indices() {
            if text[at..].starts_with(separator)
                && let Some(first) = evident(&text[..at])
                && let Some(second) = evident(&text[at..])
            {
                if pair.first().is_some_and(|other| other.e164 != first.e164) {
                    return Vec::new();
                }
                pair = vec![first, second];
            }
        }
        if !pair.is_empty() {
            return pair;
        }
    }
    Vec::new()
}

/// Without a vCard's or a URI's escapes, and with a URI's context in front of its local number.
fn plain(text: &str) -> String {
    const CONTEXT: &str = ";phone-context=+";
    let mut text = text.to_owned();
    for (escape, meaning) in [
        ("\\n", "\n"),
        ("\\", ""),
        ("%2B", "+"),
        ("%2b", "+"),
        ("%20", " "),
    ] {
        text = text.replace(escape, meaning);
    }
    let local = before_semicolon(&text);
    let mut windows = text.as_bytes().windows(CONTEXT.len());
    match windows.position(|window| window.eq_ignore_ascii_case(CONTEXT.as_bytes())) {
        Some(at) if !has_plus(local) => {
            let context = before_semicolon(&text[at + CONTEXT.len()..]);
            format!("+{context} {}", digits(local))
        }
        _ => text,
    }
}

fn before_semicolon(text: &str) -> &str {
    text.split_once(';').map_or(text, |(before, _)| before)
}
