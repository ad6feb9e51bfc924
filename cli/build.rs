//! Generates the protocol types that `src/cdp.txt` names.

use std::{env, error::Error, fs, path::Path};

use axref_protocol::{BROWSER, CORRECTIONS, JS};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let api = axref_cdp_gen::Api::from_spec(&[BROWSER, JS], &[], CORRECTIONS)?;
    let source = api.generate_subset(include_str!("src/cdp.txt"))?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("cdp.rs"), source)?)
}
