//! Moves a checkout's `protocol/` to an unpacked `devtools-protocol` package.
//!
//! `scripts/roll-protocol` fetches the package and runs this. Nothing is written on an error.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use axref_cdp_gen::Api;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const JSON_FILES: [&str; 2] = ["browser_protocol.json", "js_protocol.json"];
const FEATURES_MARKER: &str = "# One feature per domain, written by scripts/roll-protocol.\n";
/// The crates that have the domain features, each with what stands before a domain's name in the list
/// that its feature enables.
const FORWARDING: [(&str, Option<&str>); 4] = [
    ("cdp-types", None),
    ("client", Some(r#""axref-cdp-types/"#)),
    ("snapshot", Some(r#""client", "axref-client/"#)),
    ("page", Some(r#""axref-snapshot/"#)),
];

fn main() -> ExitCode {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [package, checkout] = &arguments[..] else {
        eprintln!("usage: roll PACKAGE_FOLDER CHECKOUT");
        return ExitCode::from(2);
    };
    match roll(package, checkout) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn roll(package: &Path, checkout: &Path) -> Result<()> {
    let protocol = checkout.join("protocol");
    let corrections = read(&protocol.join("corrections.json"))?;
    let spec = |folder: &Path, pdl: &[&str]| -> Result<Api> {
        let [browser, js] = JSON_FILES.map(|name| read(&folder.join(name)));
        Ok(Api::from_spec(&[&browser?, &js?], pdl, &corrections)?)
    };
    let pdl = read_tree(&package.join("pdl"))?;
    let pdl: Vec<&str> = pdl.iter().map(String::as_str).collect();
    let current = spec(&protocol, &pdl)?;
    let newer = spec(&package.join("json"), &pdl)?;
    let manifest: serde_json::Value = serde_json::from_str(&read(&package.join("package.json"))?)?;
    let version = manifest["version"].as_str().ok_or("package.json has no version")?;

    let mut ledger = read(&protocol.join("ledger.txt"))?;
    let mut api = Api::from_ledger(&ledger)?;
    let added = api.merge(&newer)?;
    api.generate(|_| true)?;
    ledger.extend(added.iter().flat_map(|line| [line, "\n"]));

    fs::write(protocol.join("ledger.txt"), ledger)?;
    fs::write(protocol.join("VERSION"), format!("{version}\n"))?;
    fs::write(protocol.join("LICENSE"), read(&package.join("LICENSE"))?)?;
    for name in JSON_FILES {
        fs::write(protocol.join(name), read(&package.join("json").join(name))?)?;
    }
    for (folder, prefix) in FORWARDING {
        write_features(&checkout.join(folder).join("Cargo.toml"), &api, prefix)?;
    }

    for change in current.changes_to(&newer) {
        println!("{change}");
    }
    println!("protocol/ is at {version}, with {} new lines in the ledger", added.len());
    Ok(())
}

fn read(path: &Path) -> Result<String> {
    Ok(fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?)
}

fn read_tree(path: &Path) -> Result<Vec<String>> {
    if !path.is_dir() {
        return Ok(vec![read(path)?]);
    }
    let mut texts = Vec::new();
    for entry in fs::read_dir(path)? {
        texts.extend(read_tree(&entry?.path())?);
    }
    Ok(texts)
}

fn write_features(manifest: &Path, api: &Api, prefix: Option<&str>) -> Result<()> {
    let enables =
        |feature: &str| prefix.map(|start| format!("{start}{feature}\"")).unwrap_or_default();
    let text = read(manifest)?;
    let (head, _) =
        text.split_once(FEATURES_MARKER).ok_or("a manifest lacks its feature marker")?;
    let each: String = api.features().map(|f| format!("{f} = [{}]\n", enables(&f))).collect();
    let all: String = api.features().map(|feature| format!("    \"{feature}\",\n")).collect();
    Ok(fs::write(manifest, format!("{head}{FEATURES_MARKER}{each}full = [\n{all}]\n"))?)
}
