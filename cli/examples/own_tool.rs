//! axref's MCP server with one more tool, which takes the model's refs:
//! `cargo run --example own_tool [ENDPOINT]`. It needs the `mcp` and `websocket` features.

use axref::mcp::Handler;
use axref::page::Page;
use axref::page::client::{Value, json};
use axref::{Error, ErrorKind, Result, ToolSpec, Toolbox, ToolboxOptions};

async fn color_of(page: Page, arguments: Value) -> Result<Value> {
    let missing = || Error::new(ErrorKind::InvalidInput, "give a ref as target");
    let element = page.locate(arguments["target"].as_str().ok_or_else(missing)?).await?;
    Ok(element.call("function () { return getComputedStyle(this).color }", &[]).await?)
}

#[tokio::main]
async fn main() -> Result<()> {
    let mut options = ToolboxOptions::new();
    if let Some(endpoint) = std::env::args().nth(1) {
        options = options.cdp_endpoint(endpoint);
    }
    let schema = json!({ "type": "object", "properties": { "target": { "type": "string" } }, "required": ["target"] });
    let mut spec =
        ToolSpec::new("text_color", "Get the color of an element's text, by its ref.", schema);
    spec.read_only = true;
    Handler::new(Toolbox::with_options(options)?.with_tool(spec, color_of))?.serve_stdio().await
}
