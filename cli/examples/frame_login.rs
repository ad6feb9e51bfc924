//! Logs in through a form in a cross-site frame. Routes stand in for both sites.

use std::time::Duration;

use axref_page::{Browser, Condition, Locator, Page, Role, Route};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let browser = Browser::launch().await?;
    let page = Page::new(browser.new_tab().await?).await?;
    for (pattern, html) in [
        (
            "https://shop.test/",
            "<h1>Shop</h1><iframe title='Sign in' src='https://id.test/'></iframe>",
        ),
        (
            "https://id.test/",
            "<form method=post action=/home><label>Email <input></label><label>Password <input type=password></label><button>Go</button></form>",
        ),
        ("https://id.test/home", "<p>Welcome back</p>"),
    ] {
        page.route(Route::new(pattern).fulfill(200, html).header("Content-Type", "text/html"))
            .await?;
    }
    page.goto("shop.test").await?;

    let in_frame = |inner| Locator::role(Role::Iframe).name("Sign in").then(inner);
    page.fill(in_frame(Locator::label("Email")), "a@example.com").await?;
    page.fill(in_frame(Locator::label("Password")), "correct horse").await?;
    print!("{}", page.snapshot().await?);
    page.click(in_frame(Locator::role(Role::Button))).await?;
    page.wait_for(Condition::Text("Welcome back".into()), Duration::from_secs(5)).await?;
    println!("Logged in.");
    Ok(())
}
