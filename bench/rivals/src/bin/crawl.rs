//! The job of the `crawl` example, in chromiumoxide: `crawl URL FOLDER TABS MAX_PAGES`.

use std::collections::{HashSet, VecDeque};
use std::error::Error;
use std::path::PathBuf;

use chromiumoxide::cdp::browser_protocol::accessibility::{AxPropertyName, GetFullAxTreeParams};
use chromiumoxide::{Browser, BrowserConfig, Page};
use futures::StreamExt;
use tokio::task::JoinSet;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// Saves the page's tree, and returns its links.
async fn visit(page: &Page, url: &str, file: PathBuf) -> Result<Vec<String>> {
    page.goto(url).await?;
    let nodes = page.execute(GetFullAxTreeParams::default()).await?.result.nodes;
    std::fs::write(file, serde_json::to_string(&nodes)?)?;
    let properties = nodes.iter().flat_map(|node| node.properties.iter().flatten());
    let urls = properties.filter(|property| property.name == AxPropertyName::Url);
    let links = urls.filter_map(|url| url.value.value.as_ref()?.as_str()?.split('#').next());
    Ok(links.map(str::to_owned).collect())
}

#[tokio::main]
async fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [start, folder, tabs, max_pages] = &arguments[..] else {
        return Err("give URL FOLDER TABS MAX_PAGES".into());
    };
    let folder = PathBuf::from(folder);
    let tabs: usize = tabs.parse()?;
    let max_pages: usize = max_pages.parse()?;
    let config = BrowserConfig::builder()
        .new_headless_mode()
        .no_sandbox()
        .viewport(None)
        .window_size(1280, 800)
        .arg("disable-back-forward-cache")
        .arg(("disable-features", "WebUIOmniboxPopup,WebUIOmniboxAimPopup"))
        .user_data_dir(folder.with_extension("profile"));
    let (mut browser, mut handler) = Browser::launch(config.build()?).await?;
    tokio::spawn(async move { while handler.next().await.is_some() {} });

    let mut seen = HashSet::from([start.clone()]);
    let mut queue = VecDeque::from([start.clone()]);
    let mut idle = Vec::new();
    let mut visits = JoinSet::new();
    let mut count = 0;
    loop {
        while visits.len() < tabs
            && let Some(url) = queue.pop_front()
        {
            let page = match idle.pop() {
                Some(page) => page,
                None => browser.new_page("about:blank").await?,
            };
            count += 1;
            let file = folder.join(format!("{count}.json"));
            visits.spawn(async move { (visit(&page, &url, file).await, page) });
        }
        let Some(joined) = visits.join_next().await else { break };
        let (links, page) = joined?;
        idle.push(page);
        for link in links?.into_iter().filter(|link| link.starts_with(start) && link.ends_with(".html")) {
            if seen.len() < max_pages && seen.insert(link.clone()) {
                queue.push_back(link);
            }
        }
    }
    browser.close().await?;
    browser.wait().await?;
    Ok(())
}
