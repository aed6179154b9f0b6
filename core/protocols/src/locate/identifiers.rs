//! Which column of a map an access point's identifier names, however it is spelt.

use std::collections::HashMap;

use crate::Result;
use crate::error::require;

/// The form in which a map's identifiers must differ: lower case, and a whole MAC address with
/// colons. Stored maps and older devices rely on it, so it cannot change.
pub fn identifier(text: &str) -> String {
    let text = text.trim().to_lowercase();
    let digits: Vec<_> = text.chars().filter(|c| !":-.".contains(*c)).collect();
    if digits.len() == 12 && digits.iter().all(char::is_ascii_hexdigit) {
        Vec::from_iter(digits.chunks(2).map(String::from_iter)).join(":")
    } else {
        text
    }
}

/// The [`identifier`], with the leading zeros that Apple's systems drop from a BSSID's bytes.
pub fn padded_identifier(text: &str) -> String {
    let text = identifier(text);
    pad(&text).unwrap_or(text)
}

/// None unless `text` is a BSSID that lacks some zeros.
fn pad(text: &str) -> Option<String> {
    const WHOLE: usize = "00:00:00:00:00:00".len();
    if text.len() >= WHOLE {
        return None;
    }
    let mut padded = String::with_capacity(WHOLE + 1);
    for byte in text.split([':', '-']) {
        if !(1..=2).contains(&byte.len()) || !byte.bytes().all(|c| c.is_ascii_hexdigit()) {
            return None;
        }
        padded.extend([&"0"[byte.len() - 1..], byte, ":"]);
    }
    padded.pop();
    (padded.len() == WHOLE).then_some(padded)
}

/// A map's columns by identifier.
///
/// A map may hold one BSSID twice, with and without its zeros. Each spelling then finds its own.
pub(super) struct Columns(HashMap<String, u16>);

impl Columns {
    pub fn new(access_points: &[String]) -> Result<Self> {
        let mut columns = HashMap::with_capacity(access_points.len());
        let mut aliases = Vec::new();
        for (column, name) in (0..).zip(access_points) {
            let name = identifier(name);
            aliases.extend(pad(&name).map(|padded| (padded, column)));
            require(columns.insert(name, column).is_none(), || {
                format!("access point {column} repeats an earlier one's identifier")
            })?;
        }
        for (padded, column) in aliases {
            columns.entry(padded).or_insert(column);
        }
        Ok(Self(columns))
    }

    pub fn find(&self, name: &str) -> Option<u16> {
        let name = identifier(name);
        let found = self.0.get(&name).or_else(|| self.0.get(&pad(&name)?));
        found.copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WHOLE: &str = "a4:2b:b0:00:1f:0c";
    const SHORT: &str = "a4:2b:b0:0:1f:c";

    fn found(map: &[&str], names: &[&str]) -> Vec<Option<u16>> {
        let map = Vec::from_iter(map.iter().map(|name| name.to_string()));
        let columns = Columns::new(&map).unwrap();
        names.iter().map(|name| columns.find(name)).collect()
    }

    #[test]
    fn spellings_of_one_identifier_agree() {
        for text in ["A4-2B-B0-00-1F-0C", " a42b.b000.1f0c", "A42BB0001F0C"] {
            assert_eq!(identifier(text), WHOLE);
        }
        assert_eq!(identifier("WAP-001"), "wap-001");
    }

    #[test]
    fn only_six_bytes_are_padded() {
        assert_eq!(padded_identifier(" A4-2B-B0-0-1F-C"), WHOLE);
        assert_eq!(padded_identifier("0:0:0:0:0:1"), "00:00:00:00:00:01");
        for text in ["", "1:2", "1:2:3:4:5:6:7", "1::3:4:5:6", "1:2:3:4:5:é"] {
            assert_eq!(padded_identifier(text), text);
        }
    }

    #[test]
    fn a_bssid_matches_with_or_without_its_zeros() {
        let names = [WHOLE, SHORT, "A4:2B:B0:00:1F:C", "a4:2b:b0:0:1f:c0"];
        for stored in [WHOLE, SHORT] {
            let columns = found(&["other", stored], &names);
            assert_eq!(columns, [Some(1), Some(1), Some(1), None]);
        }
    }

    #[test]
    fn a_map_with_both_spellings_keeps_them_apart() {
        assert_eq!(found(&[SHORT, WHOLE], &[SHORT, WHOLE]), [Some(0), Some(1)]);
        assert_eq!(found(&[WHOLE, SHORT], &[SHORT, WHOLE]), [Some(1), Some(0)]);
    }
}
