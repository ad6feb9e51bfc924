//! Opens the sample board, starts a game and plays e2-e4.

use axref_page::{Browser, Page, Role};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let browser = Browser::launch().await?;
    let page = Page::new(browser.new_tab().await?).await?;
    page.goto(concat!("file://", env!("CARGO_MANIFEST_DIR"), "/../samples/chess.html")).await?;

    let snapshot = page.snapshot().await?;
    let button = |name| snapshot.find(Role::Button, name);
    let board = snapshot.find(Role::Group, "Board")?;
    let turn = || page.evaluate_on::<String>(board, "board => board.dataset.turn", &[]);

    page.click(button("New game")?).await?;
    assert_eq!(turn().await?, "white");
    page.click(button("e2")?).await?;
    if let Some(diff) = page.click(button("e4")?).await?.diff {
        print!("{diff}");
    }
    assert_eq!(turn().await?, "black");

    let now = page.snapshot().await?;
    assert_eq!(now.find(Role::Button, "e4")?.text(), Some("♙"));
    assert_eq!(now.find(Role::Button, "e2")?.text(), None);
    println!("The pawn is on e4, e2 is empty, and black is to move.");
    Ok(())
}
