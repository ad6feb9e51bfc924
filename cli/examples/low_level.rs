//! Clicks "New game" in a running Chrome with the low-level crates alone: `cargo run --example low_level [ENDPOINT]`.

use axref_snapshot::client::cdp::{dom, input, target};
use axref_snapshot::{Browser, Role, Snapshotter};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let endpoint = std::env::args().nth(1).unwrap_or("9222".to_owned());
    let browser = Browser::connect(&endpoint).await?;
    let tab = browser.attach(browser.current_tab().await?.id()).await?;

    // A snapshot, and a ref. Keep the snapshotter: it owns the refs, and fetches only changes from now on.
    let snapshots = Snapshotter::new(tab.clone());
    let snapshot = snapshots.capture().await?;
    let reference = snapshot.find(Role::Button, "New game")?.reference();

    // Its element, or an error if the ref is stale. The ids belong to the element's own session.
    let element = snapshots.resolve(reference).await?;
    let describe = dom::DescribeNode::new().backend_node_id(element.backend_node_id());
    println!("{}", element.session().send(describe).await?.node.node_name);

    // A point that hits it, in any frame.
    let point = snapshots.point(reference).await?;
    use input::DispatchMouseEventType::{MousePressed, MouseReleased};
    for kind in [MousePressed, MouseReleased] {
        let event = input::DispatchMouseEvent::new(kind, point.x, point.y);
        point.session.send(event.button(input::MouseButton::Left).click_count(1)).await?;
    }
    print!("{}", snapshots.capture().await?.diff(&snapshot));

    // A session for each of the tab's workers and cross-site frames.
    let mut attached = tab.events::<target::AttachedToTarget>();
    tab.send(target::SetAutoAttach::new(true, false).flatten(true)).await?;
    while let Some(event) = attached.try_recv() {
        println!("{:?}", tab.child(event?.session_id.as_str()));
    }
    snapshots.rest().await;
    Ok(())
}
