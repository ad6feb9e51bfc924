//! Generates the protocol types that `src/cdp.txt` names.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "client")]
    {
        use axref_protocol::{BROWSER, CORRECTIONS, JS};

        let api = axref_cdp_gen::Api::from_spec(&[BROWSER, JS], &[], CORRECTIONS)?;
        let source = api.generate_subset(include_str!("src/cdp.txt"))?;
        std::fs::write(std::path::Path::new(&std::env::var("OUT_DIR")?).join("cdp.rs"), source)?;
    }
    Ok(())
}
