//! What programs and models are written against: the tool list and each command's help.
//!
//! What a difference takes away belongs in the changelog.
//! `INSTA_UPDATE=always` rewrites the files.

use serde_json::json;

use crate::Home;
use crate::mcp_client::Client;

#[tokio::test]
async fn the_tool_list() {
    let home = Home::new();
    let mut listed = String::new();
    let mut client = Client::start(&home, &[]).await;
    for tool in client.request("tools/list", json!({})).await["tools"].as_array().unwrap() {
        listed += &format!("by default: {}\n", tool["name"]);
    }
    let flags = ["--caps", "vision,pdf,network,storage,testing,extra,devtools,config"];
    let mut client = Client::start(&home, &flags).await;
    for tool in client.request("tools/list", json!({})).await["tools"].as_array().unwrap() {
        listed += &format!("\n{tool}\n");
    }
    insta::assert_snapshot!(listed);
}

#[tokio::test]
async fn the_help_of_each_command() {
    let home = Home::new();
    let help_of = async |words: &[&str]| {
        let mut command = home.command(words);
        command.env("COLUMNS", "100").env_remove("OPENAI_BASE_URL");
        crate::finish(command).await.stdout
    };
    let overview = help_of(&["--help"]).await;
    let (described, listed) = overview.split_once("More commands").unwrap();
    let described = described.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let listed = listed.lines().skip(1).take_while(|line| !line.is_empty());
    let mut names = Vec::from_iter(described.chain(listed.flat_map(|line| line[18..].split(' '))));
    names.sort_unstable();
    let mut all = overview.clone();
    for name in names {
        all += &format!("\n===== {name}\n{}", help_of(&[name, "--help"]).await);
    }
    insta::assert_snapshot!(all);
}
