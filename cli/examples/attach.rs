//! Attaches to a running Chrome and prints its current tab: `cargo run --example attach [ENDPOINT]`.

use axref_snapshot::{Browser, Snapshotter};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let endpoint = std::env::args().nth(1).unwrap_or("9222".to_owned());
    let browser = Browser::connect(&endpoint).await?;
    let tab = browser.attach(browser.current_tab().await?.id()).await?;
    print!("{}", Snapshotter::new(tab).capture().await?);
    Ok(())
}
