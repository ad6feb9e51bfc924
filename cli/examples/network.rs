//! Lists what a page requests: `cargo run --example network URL`.

use std::time::Duration;

use axref_page::{Browser, Condition, Page};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let address = std::env::args().nth(1).ok_or("give an address")?;
    let browser = Browser::launch().await?;
    let page = Page::new(browser.new_tab().await?).await?;
    page.goto(&address).await?;
    if let Err(error) = page.wait_for(Condition::NetworkIdle, Duration::from_secs(10)).await {
        eprintln!("{error}");
    }
    for request in page.requests() {
        let size = page.response_body(&request).await.map_or(0, |body| body.len());
        println!(
            "{:?} {} {} {:?} ({size} bytes)",
            request.status, request.kind, request.method, request.url
        );
    }
    Ok(())
}
