//! The example of each tool, run on a page that has the refs that they name.

use axref_tests::{Response, Site};

use super::{Document, checkout, paste};

const PAGE: &str = r#"<title>Shop</title><h1>Saved</h1><h2>Order placed</h2>
<form onsubmit="return false"><input aria-label=Name></form>
<input type=checkbox aria-label=Gift draggable=true>
<select aria-label=City><option>Porto<option>Lisbon</select>
<button>Save</button>
<button ondragover="return false" ondrop="return false">Add to basket</button>
<input type=file aria-label=Notes>
<ul aria-label=Fruit ondragover="return false" ondrop="return false"><li>Apples<li>Pears</ul>
<button onclick="prompt()">Ask</button><a href=/ target=_blank>More</a><button>Pay</button>
<p style="height: 3000px"></p>
<script>
  for (const path of ["/api/a", "/api/b", "/api/c"]) fetch(path).then((response) => response.text());
  (document.modelContext ?? navigator.modelContext).registerTool({
    name: "add_item", description: "Adds an item", execute: async () => "Added",
  });
</script>"#;

/// They end the page, and its refs with it, so they come last and in this order.
const LEAVING: [&str; 7] =
    ["tabs", "navigate", "back", "forward", "reload", "network-state-set", "close"];

/// What must happen first for an example to have something to work on.
fn preparation(command: &str) -> &'static str {
    match command {
        "dialog" => "axref click e10",
        "insert-text" => "axref focus e3",
        "verify-value" => "axref fill e3 Mai",
        "request" => "axref wait --network-idle",
        "cookie-get" | "cookie-delete" => "axref cookie-set theme dark",
        "localstorage-get" => "axref localstorage-set theme dark",
        "sessionstorage-get" => "axref sessionstorage-set theme dark",
        "tabs" => "axref tabs new",
        _ => "",
    }
}

fn command_of(example: &str) -> &str {
    example.split_whitespace().nth(1).unwrap()
}

#[tokio::test]
async fn each_tools_example_succeeds() {
    let home = checkout();
    home.write("photo.png", "");
    home.write("notes.txt", "Notes");
    let site = Site::start().await;
    for path in ["/api/a", "/api/b", "/api/c"] {
        site.handle(path, |_| Response::new(200, "{}"));
    }
    let page = site.page("/", PAGE);
    let reference = Document::read("docs/tools.md");
    let mut examples = Vec::from_iter(reference.blocks_in("sh"));
    examples.sort_by_key(|example| LEAVING.iter().position(|name| *name == command_of(example)));
    assert!(examples.len() > 70);

    println!("{}", home.ok(&["open", &page]).await);
    for example in examples {
        let script = [preparation(command_of(example)), example].join("\n");
        paste(&home, &script.replace("navigate example.com", &format!("navigate {page}")), &[])
            .await;
    }
}
