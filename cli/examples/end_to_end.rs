//! End-to-end tests of a small shop, with its server mocked: `cargo test --example end_to_end`.
//!
//! All tests share one browser, and each has a context of its own.
#![cfg(test)]

use std::sync::LazyLock;
use std::time::Duration;

use axref_page::client::{Value, json, serde_json};
use axref_page::{
    Browser, BrowserContext, DialogPolicy, Level, Locator, Page, Result, Role, Route, RouteAction,
    Settings, View,
};
use tokio::runtime::Runtime;

const SHOP: &str = r#"<!doctype html><meta charset="utf-8"><title>Shop</title>
<h1>Shop</h1><ul></ul><p role="status"></p>
<script type="module">
  const money = new Intl.NumberFormat(navigator.language, { style: "currency", currency: "EUR" });
  const status = document.querySelector("[role=status]");
  async function order(name) {
    if (!confirm(`Order ${name}?`)) return;
    const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify({ name }) };
    const response = await fetch("https://api.shop.test/orders", request).catch(() => undefined);
    status.textContent = response?.ok ? `Order ${(await response.json()).id} is placed` : "Please try again";
  }
  for (const { name, price } of await (await fetch("https://api.shop.test/items")).json()) {
    const item = document.querySelector("ul").appendChild(document.createElement("li"));
    const button = Object.assign(document.createElement("button"), { textContent: "Order", onclick: () => order(name) });
    item.append(`${name}, ${money.format(price)} `, button);
  }
</script>"#;

/// A connection lives as long as the runtime that made it, so that must outlive every test.
static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());
static BROWSER: LazyLock<Browser> = LazyLock::new(|| RUNTIME.block_on(Browser::launch()).unwrap());

fn in_the_shop(test: impl AsyncFnOnce(&Page) -> Result<()>) -> Result<()> {
    let browser = &*BROWSER;
    RUNTIME.block_on(async {
        let context = BrowserContext::new(browser).await?;
        context.configure(&Settings::new().locale("de-DE")).await?;
        let items = json!([{ "name": "Tea", "price": 3.5 }, { "name": "Cake", "price": 4 }]);
        context
            .route(
                Route::new("https://shop.test/**")
                    .fulfill(200, SHOP)
                    .header("Content-Type", "text/html"),
            )
            .await?;
        context.route(Route::new("**/items").fulfill(200, items.to_string())).await?;
        let orders = Route::new("**/orders").handle(|request| async move {
            let order: Value = serde_json::from_slice(&request.body).unwrap_or_default();
            RouteAction::fulfill(201, json!({ "id": 17, "name": order["name"] }).to_string())
        });
        context.route(orders).await?;

        let page = context.new_page().await?;
        page.set_dialog_policy(DialogPolicy::Accept);
        page.goto("https://shop.test/").await?;
        test(&page).await?;
        context.close().await
    })
}

fn order_button(item: &str) -> Locator {
    Locator::role(Role::Listitem).has_text(item).then(Locator::role(Role::Button))
}

#[test]
fn the_list_reads_as_it_should() -> Result<()> {
    in_the_shop(async |page| {
        let golden = r#"- heading "Shop" [level=1]
- list:
  - listitem:
    - text: Tea, 3,50 €
    - button "Order"
  - listitem:
    - text: Cake, 4,00 €
    - button "Order"
"#;
        assert_eq!(page.snapshot_view(&View::new().refs(false)).await?.text(), golden);
        assert!(page.console().iter().all(|message| message.level < Level::Error));
        Ok(())
    })
}

#[test]
fn an_order_is_confirmed_and_sent() -> Result<()> {
    in_the_shop(async |page| {
        let response = page.wait_for_response("**/orders", Duration::from_secs(30));
        let outcome = page.click(order_button("Cake")).await?;
        assert_eq!(outcome.answered_dialogs[0].message, "Order Cake?");
        assert_eq!(response.await?.body.as_deref(), Some(r#"{"name":"Cake"}"#));
        assert_eq!(page.inner_text("[role=status]").await?, "Order 17 is placed");
        Ok(())
    })
}

#[test]
fn a_failed_order_says_so() -> Result<()> {
    in_the_shop(async |page| {
        page.route(Route::new("**/orders").block()).await?;
        page.click(order_button("Tea")).await?;
        assert_eq!(page.inner_text("[role=status]").await?, "Please try again");
        Ok(())
    })
}
