//! Reads a page and clicks by ref, over chromiumoxide's connection: `cargo run -- ENDPOINT URL REF`.
//!
//! It reads the frames of the page's own site. One of another site needs a session of its own.

use axref_snapshot::{AxTree, Ref, TreeBuilder};
use chromiumoxide::cdp::browser_protocol::accessibility::GetFullAxTreeParams;
use chromiumoxide::cdp::browser_protocol::dom::{
    BackendNodeId, DescribeNodeParams, GetContentQuadsParams, ScrollIntoViewIfNeededParams,
};
use chromiumoxide::cdp::browser_protocol::page::FrameId;
use chromiumoxide::layout::ElementQuad;
use chromiumoxide::{Browser, Page};
use futures::StreamExt;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

async fn fetch(page: &Page, frame_id: Option<FrameId>) -> Result<AxTree> {
    let reply = page.execute(GetFullAxTreeParams { depth: None, frame_id }).await?;
    let mut tree = AxTree::from_result(&reply.result)?;
    for owner in tree.frame_owners() {
        let describe = DescribeNodeParams::builder().backend_node_id(BackendNodeId::new(owner));
        let node = page.execute(describe.build()).await?.result.node;
        if node.content_document.is_some() {
            tree.join(owner, Box::pin(fetch(page, node.frame_id)).await?);
        }
    }
    Ok(tree)
}

async fn click(page: &Page, node: BackendNodeId) -> Result<()> {
    page.execute(ScrollIntoViewIfNeededParams::builder().backend_node_id(node).build()).await?;
    let quads = page.execute(GetContentQuadsParams::builder().backend_node_id(node).build()).await?;
    let quad = quads.quads.first().ok_or("that element is not drawn")?;
    page.click(ElementQuad::from_quad(quad).quad_center()).await?;
    Ok(())
}

#[tokio::main]
async fn main() -> Result<()> {
    let [_, endpoint, url, reference] = &Vec::from_iter(std::env::args())[..] else {
        return Err("give an endpoint such as http://localhost:9222, an address and a ref".into());
    };
    let (browser, mut handler) = Browser::connect(endpoint).await?;
    tokio::spawn(async move { while handler.next().await.is_some() {} });
    let page = browser.new_page("about:blank").await?;
    page.goto(url.as_str()).await?;

    let mut builder = TreeBuilder::new();
    let before = builder.build(&fetch(&page, None).await?);
    print!("{before}");

    let node = before.get(reference.parse::<Ref>()?).and_then(|node| node.backend_node_id());
    click(&page, BackendNodeId::new(node.ok_or("the page has no such ref")?)).await?;

    print!("{}", builder.build(&fetch(&page, None).await?).diff(&before));
    Ok(page.close().await?)
}
