//! JSON has no NaN, so Chrome sends `null` in its place.
#![allow(dead_code, reason = "which are used depends on the features")]

use serde::{Deserialize, Deserializer};

pub(crate) fn one<'de, D: Deserializer<'de>>(source: D) -> Result<f64, D::Error> {
    Ok(Option::deserialize(source)?.unwrap_or(f64::NAN))
}

pub(crate) fn many<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<f64>, D::Error> {
    let numbers = Vec::<Option<f64>>::deserialize(source)?;
    Ok(numbers.into_iter().map(|number| number.unwrap_or(f64::NAN)).collect())
}
