//! Key names and chords, on a US keyboard.

use crate::cdp::input::{DispatchKeyEvent, DispatchKeyEventType};
use crate::snapshot::quote;
use crate::{Error, Result};

/// A key that is held during a click.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Modifier {
    /// Alt, or Option on a Mac.
    Alt,
    /// Control.
    Control,
    /// The Windows key, or Command on a Mac.
    Meta,
    /// Shift.
    Shift,
    /// Meta where the page takes itself to be on a Mac or an iPhone, and Control elsewhere.
    ControlOrMeta,
}

const CONTROL: u8 = 2;
const SHIFT: u8 = 8;
const MAC_COMMANDS: &str = include_str!("mac_commands.txt");

/// The name, the code where it differs, the key code, and other names that people use.
const NAMED: [(&str, &str, u8, &[&str]); 37] = [
    ("Alt", "AltLeft", 18, &["option"]),
    ("Control", "ControlLeft", 17, &["ctrl"]),
    ("Meta", "MetaLeft", 91, &["cmd", "command", "win", "super"]),
    ("Shift", "ShiftLeft", 16, &[]),
    ("Alt", "AltRight", 18, &[]),
    ("Control", "ControlRight", 17, &[]),
    ("Meta", "MetaRight", 92, &[]),
    ("Shift", "ShiftRight", 16, &[]),
    ("AltGraph", "AltRight", 225, &["altgr"]),
    ("Backspace", "", 8, &[]),
    ("Tab", "", 9, &["\t"]),
    ("Enter", "", 13, &["return", "\n", "\r"]),
    ("Enter", "NumpadEnter", 13, &[]),
    ("Pause", "", 19, &[]),
    ("CapsLock", "", 20, &[]),
    ("Escape", "", 27, &["esc"]),
    (" ", "Space", 32, &["spacebar"]),
    ("PageUp", "", 33, &["pgup"]),
    ("PageDown", "", 34, &["pgdn"]),
    ("End", "", 35, &[]),
    ("Home", "", 36, &[]),
    ("ArrowLeft", "", 37, &["left"]),
    ("ArrowUp", "", 38, &["up"]),
    ("ArrowRight", "", 39, &["right"]),
    ("ArrowDown", "", 40, &["down"]),
    ("PrintScreen", "", 44, &[]),
    ("Insert", "", 45, &["ins"]),
    ("Delete", "", 46, &["del"]),
    ("ContextMenu", "", 93, &[]),
    ("NumLock", "", 144, &[]),
    ("ScrollLock", "", 145, &[]),
    ("AudioVolumeMute", "", 173, &[]),
    ("AudioVolumeDown", "", 174, &[]),
    ("AudioVolumeUp", "", 175, &[]),
    ("MediaTrackNext", "", 176, &[]),
    ("MediaTrackPrevious", "", 177, &[]),
    ("MediaPlayPause", "", 179, &[]),
];

/// The keypad's keys beside its digits: the character, the code and the key code.
const KEYPAD: [(&str, &str, u8); 5] = [
    ("*", "NumpadMultiply", 106),
    ("+", "NumpadAdd", 107),
    ("-", "NumpadSubtract", 109),
    (".", "NumpadDecimal", 110),
    ("/", "NumpadDivide", 111),
];

/// The plain character, the one with Shift, the code and the key code.
const PUNCTUATION: [(char, char, &str, u8); 11] = [
    (';', ':', "Semicolon", 186),
    ('=', '+', "Equal", 187),
    (',', '<', "Comma", 188),
    ('-', '_', "Minus", 189),
    ('.', '>', "Period", 190),
    ('/', '?', "Slash", 191),
    ('`', '~', "Backquote", 192),
    ('[', '{', "BracketLeft", 219),
    ('\\', '|', "Backslash", 220),
    (']', '}', "BracketRight", 221),
    ('\'', '"', "Quote", 222),
];

impl Modifier {
    pub(crate) fn key(self) -> Key {
        let index = match self {
            Self::Alt => 0,
            Self::Meta => 2,
            Self::Control | Self::ControlOrMeta => 1,
            Self::Shift => 3,
        };
        Key { is_meta_on_mac: self == Self::ControlOrMeta, ..Key::named(&NAMED[index]) }
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Key {
    name: String,
    with_shift: Option<char>,
    code: String,
    key_code: u8,
    is_meta_on_mac: bool,
    is_on_mac: bool,
}

/// The keys that type a character: its plain and shifted forms, its code and its key code.
fn printable() -> impl Iterator<Item = (char, char, String, u8)> {
    let letters = (b'A'..=b'Z')
        .map(|b| (b.to_ascii_lowercase() as char, b as char, format!("Key{}", b as char), b));
    let digits = (b'0'..=b'9')
        .zip(")!@#$%^&*(".chars())
        .map(|(b, upper)| (b as char, upper, format!("Digit{}", b as char), b));
    letters.chain(digits).chain(
        PUNCTUATION.map(|(plain, upper, code, number)| (plain, upper, code.to_owned(), number)),
    )
}

impl Key {
    fn named((name, code, key_code, _): &(&str, &str, u8, &[&str])) -> Self {
        let code = if code.is_empty() { name } else { code };
        Self {
            name: (*name).to_owned(),
            with_shift: None,
            code: (*code).to_owned(),
            key_code: *key_code,
            ..Self::default()
        }
    }

    pub(crate) fn parse(name: &str) -> Option<Self> {
        let lower = name.to_ascii_lowercase();
        let is = |other: &str| other.eq_ignore_ascii_case(name);
        if let Some(named) = NAMED.iter().find(|(own, code, _, others)| {
            is(own) || (is(code) && !code.is_empty()) || others.contains(&&*lower)
        }) {
            return Some(Self::named(named));
        }
        if is("ControlOrMeta") {
            return Some(Modifier::ControlOrMeta.key());
        }
        if let Some(number @ 1..=24) =
            lower.strip_prefix('f').and_then(|number| number.parse::<u8>().ok())
        {
            return Some(Self::named(&(&format!("F{number}"), "", 111 + number, &[])));
        }
        if let Some((character, code, key_code)) = KEYPAD.iter().find(|(_, code, _)| is(code)) {
            return Some(Self::named(&(character, code, *key_code, &[])));
        }
        // Num Lock counts as on, so these type their digits.
        if let Some(digit @ 0..=9) =
            lower.strip_prefix("numpad").and_then(|digit| digit.parse::<u8>().ok())
        {
            let code = format!("Numpad{digit}");
            return Some(Self::named(&(&digit.to_string(), &code, 96 + digit, &[])));
        }
        let only = name.parse::<char>().ok();
        let on_keyboard = printable().find(|(plain, upper, code, _)| {
            [Some(*plain), Some(*upper)].contains(&only) || is(code)
        });
        match on_keyboard {
            Some((plain, upper, code, key_code)) => Some(Self {
                name: only.unwrap_or(plain).to_string(),
                with_shift: Some(upper),
                code,
                key_code,
                ..Self::default()
            }),
            None => only.map(|_| Self { name: name.to_owned(), ..Self::default() }),
        }
    }

    /// Whether a chord with it may mean something else on a Mac.
    pub(super) fn depends_on_the_system(&self) -> bool {
        self.bit() & !SHIFT != 0
    }

    pub(super) fn on_mac(self) -> Self {
        Self { is_on_mac: true, ..if self.is_meta_on_mac { Modifier::Meta.key() } else { self } }
    }

    /// Its bit among an event's modifiers, or 0.
    pub(crate) fn bit(&self) -> u8 {
        NAMED[..4].iter().position(|(name, ..)| *name == self.name).map_or(0, |index| 1 << index)
    }

    /// 1 for a left-hand modifier, 2 for a right-hand one, and 0 for any other key.
    fn side(&self) -> u8 {
        if self.bit() == 0 { 0 } else { 1 + u8::from(self.code.ends_with("Right")) }
    }

    /// The editing command that macOS would attach to this key.
    fn mac_command(&self, held: u8) -> Option<&'static str> {
        let modifiers = NAMED[..4].iter().map(Self::named).filter(|key| key.bit() & held != 0);
        let chord = String::from_iter(modifiers.map(|key| key.name + "+")) + &self.code;
        let mut lines = MAC_COMMANDS.lines().filter_map(|line| line.split_once(' '));
        lines.find(|(listed, _)| *listed == chord).map(|(_, command)| command)
    }

    pub(crate) fn event(&self, down: bool, held: u8) -> DispatchKeyEvent {
        let shifted = self.with_shift.map(String::from);
        // A capital typed by itself needs Shift, while `Control+A` means the key, as on its cap.
        let held = if held == 0 && shifted.as_ref() == Some(&self.name) { SHIFT } else { held };
        let name = match shifted {
            Some(shifted) if held & SHIFT != 0 => shifted,
            _ if self.code.starts_with("Key") => self.name.to_ascii_lowercase(),
            _ => self.name.clone(),
        };
        let text = match &*name {
            _ if !down || held & !SHIFT != 0 => "",
            "Enter" => "\r",
            one if one.chars().count() == 1 => one,
            _ => "",
        };
        // The browser may be on a Mac, whatever the page is told.
        let applies =
            |command: &&str| self.is_on_mac || (held == CONTROL && *command == "selectAll");
        let command = (down && held != 0).then(|| self.mac_command(held)).flatten().filter(applies);
        let kind = match (down, text) {
            (false, _) => DispatchKeyEventType::KeyUp,
            (true, "") => DispatchKeyEventType::RawKeyDown,
            (true, _) => DispatchKeyEventType::KeyDown,
        };
        DispatchKeyEvent::new(kind)
            .modifiers(held)
            .key(&name)
            .code(&self.code)
            .windows_virtual_key_code(self.key_code)
            .text(text)
            .unmodified_text(text)
            .location(self.side())
            .is_keypad(self.code.starts_with("Numpad"))
            .commands(Vec::from_iter(command.map(str::to_owned)))
    }
}

pub(crate) fn parse_chord(chord: &str) -> Result<Vec<Key>> {
    let chord = if chord.trim().is_empty() { chord } else { chord.trim() };
    let names: Vec<&str> = match chord.strip_suffix('+') {
        _ if chord.chars().count() == 1 => vec![chord],
        Some(start) => {
            start.trim_end().trim_end_matches('+').split('+').map(str::trim).chain(["+"]).collect()
        }
        None => chord.split('+').map(str::trim).collect(),
    };
    let unknown = |name: &str| {
        Error::invalid(format!(
            "{} is not a key; use a character, or a name such as Enter, ArrowDown or ControlOrMeta+a",
            quote(name)
        ))
    };
    names.into_iter().map(|name| Key::parse(name).ok_or_else(|| unknown(name))).collect()
}

/// The character that a chord types, if it is no shortcut.
pub fn typed_character(chord: &str) -> Option<char> {
    let keys = parse_chord(chord).ok()?;
    let (key, held) = keys.split_last()?;
    let shifted = key.with_shift.filter(|_| !held.is_empty());
    shifted.or(key.name.parse().ok()).filter(|_| held.iter().all(|key| key.name == "Shift"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mac_command(chord: &str) -> Option<&'static str> {
        let keys = parse_chord(chord).unwrap();
        keys.last().unwrap().mac_command(keys.iter().map(Key::bit).sum())
    }

    #[test]
    fn each_mac_chord_gives_its_command() {
        for line in MAC_COMMANDS.lines().filter(|line| !line.starts_with('#')) {
            let (chord, command) = line.split_once(' ').unwrap();
            assert_eq!(mac_command(chord), Some(command));
        }
        assert_eq!(mac_command("shift+cmd+z"), Some("redo"));
        assert_eq!(mac_command("option+left"), Some("moveWordLeft"));
        assert_eq!(mac_command("a"), None);
    }

    #[test]
    fn chords_read_as_people_write_them() {
        for (typed, clean) in [
            (" ctrl + a ", "Control+KeyA"),
            ("ESC", "Escape"),
            ("space", " "),
            ("ctrl++", "Control+ +"),
        ] {
            assert_eq!(parse_chord(typed).unwrap(), parse_chord(clean).unwrap());
        }
        assert!(parse_chord("Hyper+a").unwrap_err().to_string().contains("\"Hyper\" is not a key"));
        assert!(parse_chord("").is_err());
    }
}
