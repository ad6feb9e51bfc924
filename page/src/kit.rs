//! Calls the scripts of `js/`, which live in each document's isolated world.

use futures::TryFutureExt;
use serde::de::DeserializeOwned;

use crate::client::Value;
use crate::{Element, Error, Result};

const CALL: &str = "function (method, ...values) { return globalThis[Symbol.for('axref')][method](this, ...values); }";
const INSTALL: &str = concat!(
    "function () {\n'use strict';\n",
    include_str!("js/dom.js"),
    include_str!("js/aim.js"),
    include_str!("js/guard.js"),
    include_str!("js/fields.js"),
    include_str!("js/locate.js"),
    include_str!("js/stir.js"),
    include_str!("js/picture.js"),
    include_str!("js/kit.js"),
    "globalThis[Symbol.for('axref')] = createKit();\n}"
);

fn arguments(method: &str, values: &[Value]) -> Vec<Value> {
    std::iter::once(method.into()).chain(values.iter().cloned()).collect()
}

/// The command is sent at once, so several calls made in a row share a round trip.
pub(crate) fn call<T: DeserializeOwned>(
    element: &Element,
    method: &str,
    values: &[Value],
) -> impl Future<Output = Result<T>> + Send + use<T> {
    element.install(INSTALL);
    element.call(CALL, &arguments(method, values)).map_err(Error::from)
}

pub(crate) async fn query(scope: &Element, method: &str, values: &[Value]) -> Result<Vec<Element>> {
    scope.install(INSTALL);
    Ok(scope.query(CALL, &arguments(method, values)).await?)
}
