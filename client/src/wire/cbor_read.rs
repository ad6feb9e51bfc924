//! A serde reader for Chrome's CBOR, which gives the same values as its JSON would.
//!
//! No CBOR crate's serde layer fits: Chrome wraps each container in a length envelope, sends
//! UTF-16 text as byte strings, and marks real bytes with a tag.

use base64::prelude::{BASE64_STANDARD, Engine};
use minicbor::Decoder;
use minicbor::data::Type;
use serde::de::value::Error;
use serde::de::{self, DeserializeSeed, Error as _, IntoDeserializer, Visitor};

type Result<T> = std::result::Result<T, Error>;

const ENVELOPE_TAG: u64 = 24;
const BINARY_TAG: u64 = 22;
/// Past this, doubles no longer hold every integer.
const MAX_EXACT_INTEGER: f64 = (1_u64 << 53) as f64;

pub(super) struct Reader<'de> {
    decoder: Decoder<'de>,
    depth_left: usize,
}

impl<'de> Reader<'de> {
    pub(super) fn new(bytes: &'de [u8], depth_left: usize) -> Self {
        Self { decoder: Decoder::new(bytes), depth_left }
    }

    #[inline]
    fn read<T>(
        &mut self,
        item: impl FnOnce(&mut Decoder<'de>) -> std::result::Result<T, minicbor::decode::Error>,
    ) -> Result<T> {
        item(&mut self.decoder).map_err(Error::custom)
    }

    #[inline]
    fn peek(&mut self) -> Result<Type> {
        self.read(|decoder| decoder.datatype())
    }

    /// The bytes of the text string that is next. Chrome passes those of headers and cookies through
    /// as a server sent them, so they need not be UTF-8.
    #[inline]
    fn text_bytes(&mut self) -> Result<&'de [u8]> {
        let start = self.decoder.position();
        let (head, length) = text_header(&self.decoder.input()[start..]).ok_or_else(cut_short)?;
        let from = start + head;
        let bytes = self.decoder.input()[from..].get(..length).ok_or_else(cut_short)?;
        self.decoder.set_position(from + length);
        Ok(bytes)
    }

    /// Visits a container of indefinite length, whose opening byte is next.
    fn container<T>(&mut self, visit: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth_left =
            self.depth_left.checked_sub(1).ok_or_else(|| Error::custom("too deep"))?;
        self.decoder.set_position(self.decoder.position() + 1);
        let value = visit(self)?;
        if self.peek()? != Type::Break {
            return Err(Error::custom("a container has more items than expected"));
        }
        self.decoder.set_position(self.decoder.position() + 1);
        self.depth_left += 1;
        Ok(value)
    }

    fn next<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        if self.peek()? == Type::Break { Ok(None) } else { seed.deserialize(self).map(Some) }
    }
}

/// The size of a string's header, and the length that it gives.
#[inline]
fn text_header(item: &[u8]) -> Option<(usize, usize)> {
    let width = match item.first()? & 0x1f {
        length @ ..24 => return Some((1, length.into())),
        code @ 24..=26 => 1 << (code - 24),
        _ => return None,
    };
    let length = item.get(1..=width)?.iter().fold(0, |sum, byte| sum << 8 | usize::from(*byte));
    Some((1 + width, length))
}

fn cut_short() -> Error {
    Error::custom("a string is cut short")
}

fn from_utf16(bytes: &[u8]) -> String {
    let units = bytes.as_chunks::<2>().0.iter().map(|pair| u16::from_le_bytes(*pair));
    char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

impl<'de> de::Deserializer<'de> for &mut Reader<'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let mut kind = self.peek()?;
        if kind == Type::Tag {
            let tag = self.read(Decoder::tag)?.as_u64();
            let bytes = self.read(Decoder::bytes)?;
            match tag {
                BINARY_TAG => return visitor.visit_string(BASE64_STANDARD.encode(bytes)),
                ENVELOPE_TAG => self.decoder.set_position(self.decoder.position() - bytes.len()),
                _ => return Err(Error::custom("an unknown tag")),
            }
            kind = self.peek()?;
        }
        match kind {
            Type::String => {
                let bytes = self.text_bytes()?;
                // Checking first is much quicker than the lossy conversion of valid text.
                match str::from_utf8(bytes) {
                    Ok(text) => visitor.visit_borrowed_str(text),
                    Err(_) => visitor.visit_str(&String::from_utf8_lossy(bytes)),
                }
            }
            Type::Bytes => visitor.visit_string(from_utf16(self.read(Decoder::bytes)?)),
            Type::MapIndef => self.container(|reader| visitor.visit_map(reader)),
            Type::ArrayIndef => self.container(|reader| visitor.visit_seq(reader)),
            Type::Bool => visitor.visit_bool(self.read(Decoder::bool)?),
            Type::Null => self.read(Decoder::null).and_then(|()| visitor.visit_unit()),
            Type::F64 => match self.read(Decoder::f64)? {
                number if !number.is_finite() => visitor.visit_unit(),
                number if number.fract() == 0.0 && number.abs() <= MAX_EXACT_INTEGER => {
                    visitor.visit_i64(number as i64)
                }
                number => visitor.visit_f64(number),
            },
            _ => visitor.visit_i64(self.read(Decoder::i64)?),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let mut ahead = self.decoder.clone();
        let absent = match self.peek()? {
            Type::Null => ahead.null().is_ok(),
            Type::F64 => ahead.f64().is_ok_and(|number| !number.is_finite()),
            _ => false,
        };
        if !absent {
            return visitor.visit_some(self);
        }
        self.decoder = ahead;
        visitor.visit_none()
    }

    /// An envelope is a byte string to CBOR, so a whole container is skipped in one step.
    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.peek()? == Type::String {
            self.text_bytes()?;
        } else {
            self.read(Decoder::skip)?;
        }
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value> {
        visitor.visit_enum(<String as de::Deserialize>::deserialize(self)?.into_deserializer())
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        seq tuple tuple_struct map struct identifier
    }
}

impl<'de> de::SeqAccess<'de> for Reader<'de> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.next(seed)
    }
}

impl<'de> de::MapAccess<'de> for Reader<'de> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.next(seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        seed.deserialize(self)
    }
}
