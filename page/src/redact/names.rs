//! Which names are those of credentials.

/// Words that may follow a credential's name, as in `password_confirmation`.
#[rustfmt::skip]
const QUALIFIERS: &[&str] = &[
    "again", "check", "confirm", "confirmation", "current", "hash", "new", "old", "pem", "repeat", "string",
    "retype", "value", "verify",
];
/// These lists are of how a name ends, in lower case and without its separators.
const PASSWORDS: &[&str] = &["password", "passwd", "passphrase", "passcode", "pwd", "userpass"];
#[rustfmt::skip]
const KEYS: &[&str] = &[
    "secret", "token", "jwt", "authorization", "cookie", "credential", "credentials", "apikey", "apikeys",
    "accesskey", "authkey", "encryptionkey", "licensekey", "masterkey", "privatekey", "secretkey",
    "sessionkey", "signingkey", "subscriptionkey", "sessionid", "sessid", "amzsignature",
    "googsignature",
];
/// They end as a credential's name does, and are none.
const CURSORS: &[&str] = &["pagetoken", "nexttoken", "continuationtoken", "synctoken"];
/// A name that begins with one of these is of a flag, a count or a caption.
const NOT_OF_VALUES: &[&str] =
    &["enter", "forgot", "has", "hide", "is", "max", "min", "needs", "num", "requires", "show"];
/// These are whole words, and name ordinary values too.
#[rustfmt::skip]
const DOUBTFUL: &[&str] = &[
    "auth", "bearer", "cookies", "passwords", "secrets", "session", "sid", "sig", "signature",
    "tokens",
];
/// In JSON these are far more often a map's or a record's than a credential.
const DOUBTFUL_PARAMETERS: &[&str] = &["key", "code"];
const PINS: &[&str] = &["cvc", "cvv", "otp", "pin"];
/// Inside a credential's object, these describe it.
#[rustfmt::skip]
const DESCRIPTIONS: &[&str] = &[
    "at", "created", "expires", "expiry", "kind", "label", "name", "scope", "scopes", "type",
];
/// What `fetch` and CORS say of credentials.
const SETTINGS: [&str; 6] = ["true", "false", "null", "include", "omit", "same-origin"];
const MIN_CREDENTIAL_CHARS: usize = 6;
const MIN_RANDOM_CHARS: usize = 16;

/// What a name says of its value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Naming {
    Ordinary,
    /// It is a secret, even as a number.
    Password,
    /// It is a secret if it is text.
    Key,
    /// It is a secret if it looks random.
    Doubtful,
    /// It is a secret if it is four digits or more.
    Pin,
}

impl Naming {
    pub(super) fn of_member(name: &str) -> Self {
        Self::of(name, &[])
    }

    /// For a parameter, a form's field or a header.
    pub(super) fn of_parameter(name: &str) -> Self {
        Self::of(name, DOUBTFUL_PARAMETERS)
    }

    fn of(name: &str, also_doubtful: &[&str]) -> Self {
        let mut words = words(name);
        while words.len() > 1 && words.last().is_some_and(|last| QUALIFIERS.contains(&&**last)) {
            words.pop();
        }
        let whole = words.concat();
        let last = words.last().map_or("", String::as_str);
        let ends_as = |list: &[&str]| list.iter().any(|ending| whole.ends_with(ending));
        if words.first().is_some_and(|first| NOT_OF_VALUES.contains(&&**first)) {
            Self::Ordinary
        } else if ends_as(PASSWORDS) || whole == "pass" || last == "pw" {
            Self::Password
        } else if ends_as(KEYS) && !ends_as(CURSORS) {
            Self::Key
        } else if DOUBTFUL.contains(&last) || also_doubtful.contains(&last) {
            Self::Doubtful
        } else if PINS.contains(&last) {
            Self::Pin
        } else {
            Self::Ordinary
        }
    }

    pub(super) fn hides(self, value: &str) -> bool {
        match self {
            Self::Ordinary => false,
            Self::Password => !value.is_empty(),
            Self::Key => !value.is_empty() && !SETTINGS.contains(&value) && !is_a_version(value),
            Self::Doubtful => looks_random(value),
            Self::Pin => value.len() >= 4 && value.bytes().all(|byte| byte.is_ascii_digit()),
        }
    }
}

/// `user%5BnewPassword2%5D` is `user`, `new` and `password`.
fn words(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut last = ' ';
    let mut rest = name.chars();
    while let Some(next) = rest.next() {
        if next == '%' {
            rest.nth(1);
        }
        if !next.is_alphabetic() || (next.is_uppercase() && last.is_lowercase()) {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| next.is_alphabetic()) {
            word.push(next.to_ascii_lowercase());
        }
        last = next;
    }
    words.retain(|word| !word.is_empty());
    words
}

/// Whether it has a long run of letters and digits mixed, which no word or number has.
fn looks_random(value: &str) -> bool {
    let is_mixed = |run: &str| {
        let changes = run.as_bytes().windows(2).filter(|pair| class(pair[0]) != class(pair[1]));
        changes.count() >= 4
    };
    let mut runs = value.split(|one: char| !one.is_ascii_alphanumeric());
    value.len() >= MIN_RANDOM_CHARS && !value.contains(' ') && runs.any(is_mixed)
}

/// As a package's list of what it depends on has under `cookie`.
fn is_a_version(value: &str) -> bool {
    let numbers = value.trim_start_matches(['^', '~']).split('.');
    numbers.clone().count() == 3 && numbers.into_iter().all(|it| it.parse::<u16>().is_ok())
}

fn class(byte: u8) -> (bool, bool) {
    (byte.is_ascii_digit(), byte.is_ascii_uppercase())
}

/// For the text of an object's member.
pub(crate) fn is_secret_member(name: &str, value: &str) -> bool {
    Naming::of_member(name).hides(value)
}

/// Whether a text inside a credential's object may be the credential. An item of a list has no name.
pub(super) fn may_be_the_credential(name: &str, value: &str) -> bool {
    let is_the_value = words(name).last().is_none_or(|last| last == "value");
    !describes_a_credential(name) && (is_the_value || value.len() >= MIN_CREDENTIAL_CHARS)
}

pub(super) fn describes_a_credential(name: &str) -> bool {
    words(name).last().is_some_and(|last| DESCRIPTIONS.contains(&&**last))
}
