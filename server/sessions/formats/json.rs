//! Parses the JSON of a transcript's line.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::SeqAccessDeserializer;
use serde::de::{DeserializeOwned, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::syntax::escape::without_lone_surrogates;

/// Returns `None` if the line is not JSON of that shape.
pub(super) fn parse<T: DeserializeOwned>(line: &str) -> Option<T> {
    match serde_json::from_str(line) {
        Ok(record) => Some(record),
        // A host that cuts a text short may cut an emoji in two, which leaves an escape such as `\ud83d` alone.
        Err(error) if error.is_syntax() => serde_json::from_str(&without_lone_surrogates(line)).ok(),
        Err(_) => None,
    }
}

/// A message's content, which hosts write as `"Hello"` or as a list of parts such as `[{"text": "Hello"}]`. A string
/// gives one part, and `null` or an object none. `Deserialize` is written by hand, because serde's `untagged` would
/// first copy every part, images included.
pub(super) struct Content<Part>(pub Vec<Part>);

/// A part of which only the text matters.
#[derive(Deserialize)]
pub(super) struct TextPart {
    pub text: Option<String>,
}

impl From<String> for TextPart {
    fn from(text: String) -> Self {
        Self { text: Some(text) }
    }
}

impl Content<TextPart> {
    /// Joins the parts' texts, each on lines of its own.
    pub fn into_text(self) -> String {
        let texts = self.0.into_iter().filter_map(|part| part.text);
        texts.reduce(|joined, text| joined + "\n" + &text).unwrap_or_default()
    }
}

impl<Part> Default for Content<Part> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, Part: Deserialize<'de> + From<String>> Deserialize<'de> for Content<Part> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ContentVisitor(PhantomData)).map(Self)
    }
}

struct ContentVisitor<Part>(PhantomData<Part>);

impl<'de, Part: Deserialize<'de> + From<String>> Visitor<'de> for ContentVisitor<Part> {
    type Value = Vec<Part>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a string or a list of parts")
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(vec![text.to_owned().into()])
    }

    fn visit_seq<A: SeqAccess<'de>>(self, parts: A) -> Result<Self::Value, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(parts))
    }

    fn visit_map<A: MapAccess<'de>>(self, object: A) -> Result<Self::Value, A::Error> {
        IgnoredAny.visit_map(object).map(|_| Vec::new())
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Vec::new())
    }
}
