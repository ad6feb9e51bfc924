//! What Chrome's JSON needs before serde_json accepts it.

/// Replaces each `\uXXXX` that is half of a surrogate pair with U+FFFD.
pub fn without_lone_surrogates(json: &[u8]) -> Vec<u8> {
    let unit_at = |at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut mended = json.to_vec();
    let mut at = 0;
    while at < json.len() {
        at += match (json[at], unit_at(at)) {
            (_, Some(0xd800..=0xdbff)) if matches!(unit_at(at + 6), Some(0xdc00..=0xdfff)) => 12,
            (_, Some(0xd800..=0xdfff)) => {
                mended[at + 2..at + 6].copy_from_slice(b"fffd");
                6
            }
            (b'\\', _) => 2,
            _ => 1,
        };
    }
    mended
}

/// The deepest nesting of arrays and objects.
pub(super) fn depth(json: &[u8]) -> usize {
    let mut depth = 0_usize;
    let mut deepest = 0;
    let mut in_string = false;
    let mut bytes = json.iter();
    while let Some(byte) = bytes.next() {
        match (byte, in_string) {
            (b'"', _) => in_string = !in_string,
            (b'\\', true) => drop(bytes.next()),
            (b'[' | b'{', false) => depth += 1,
            (b']' | b'}', false) => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::wire::payload::tests::seeded())]

        #[test]
        fn any_utf16_reads_as_its_lossy_text(
            units in prop::collection::vec(prop_oneof![0xd7fe..0xe002_u16, Just(0x5c), Just(0x75)], 0..8)
        ) {
            let escape = |unit: &u16| match unit {
                0x5c => r"\\".to_owned(),
                0x75 => "u".to_owned(),
                _ => format!(r"\u{unit:04x}"),
            };
            let json = format!("\"{}\"", units.iter().map(escape).collect::<String>());
            let mended = super::without_lone_surrogates(json.as_bytes());
            let text: String = serde_json::from_slice(&mended).unwrap();
            prop_assert_eq!(text, String::from_utf16_lossy(&units));
        }
    }
}
