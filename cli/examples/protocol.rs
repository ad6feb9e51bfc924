//! Typed commands and events, with the `page` and `runtime` features, and a raw command.

use axref_page::client::cdp::{page, runtime};
use axref_page::client::{Browser, json};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let browser = Browser::launch().await?;
    let tab = browser.new_tab().await?;

    tab.send(page::Enable::new()).await?;
    let mut loads = tab.events::<page::LoadEventFired>();
    tab.send(page::Navigate::new("data:text/html,<title>Hello</title>")).await?;
    println!("{:?}", loads.recv().await.transpose()?);

    // Both are on their way before either is awaited.
    let title = tab.send(runtime::Evaluate::new("document.title").return_by_value(true));
    #[expect(clippy::disallowed_methods, reason = "this shows the raw form")]
    let metrics = tab.send_raw("Page.getLayoutMetrics", &json!({}));
    println!("{:?}", title.await?.result.value);
    println!("{}", metrics.await?["cssLayoutViewport"]);
    Ok(())
}
