//! Generates the domains whose features are on.

use std::path::PathBuf;
use std::{env, error::Error, fs};

use axref_cdp_gen::Api;
use axref_protocol::{BROWSER, CORRECTIONS, JS, LEDGER, VERSION};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-env=AXREF_PROTOCOL_VERSION={VERSION}");
    let mut api = Api::from_ledger(LEDGER)?;
    api.merge(&Api::from_spec(&[BROWSER, JS], &[], CORRECTIONS)?)?;
    let source = api.generate(|feature| {
        env::var_os(format!("CARGO_FEATURE_{}", feature.to_uppercase().replace('-', "_"))).is_some()
    })?;
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo did not set OUT_DIR")?);
    Ok(fs::write(out.join("domains.rs"), source)?)
}
