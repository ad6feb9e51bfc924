//! Reads ten tabs at once over one connection.

use axref_page::{Browser, Page};
use tokio::task::JoinSet;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let browser = Browser::launch().await?;
    let mut tasks = JoinSet::new();
    for number in 1..=10 {
        let browser = browser.clone();
        tasks.spawn(async move {
            let page = Page::new(browser.new_tab().await?).await?;
            page.goto(&format!("data:text/html,<h1>Tab {number}</h1>")).await?;
            page.snapshot().await
        });
    }
    for snapshot in tasks.join_all().await {
        print!("{}", snapshot?);
    }
    Ok(())
}
