//! Snapshots from replies that the user has fetched.

use axref_client::{Session, json};
use axref_snapshot::{AxTree, Role, Snapshot, TreeBuilder};
use axref_tests::{assert_has, evaluate, open};

use super::bare;

async fn fetch(session: &Session, frame: Option<&str>) -> AxTree {
    let params = frame.map_or(json!({}), |id| json!({ "frameId": id }));
    let result = session.send_raw("Accessibility.getFullAXTree", &params).await.unwrap();
    let mut tree = AxTree::from_result(&result).unwrap();
    for owner in tree.frame_owners() {
        let described = session.send_raw("DOM.describeNode", &json!({ "backendNodeId": owner }));
        let node = described.await.unwrap()["node"].take();
        let frame = node["frameId"].as_str().unwrap();
        let inner = if node["contentDocument"].is_object() {
            Box::pin(fetch(session, Some(frame))).await
        } else {
            session.browser().targets().await.unwrap();
            Box::pin(fetch(&session.browser().attach(&frame.into()).await.unwrap(), None)).await
        };
        tree.join(owner, inner);
    }
    tree
}

fn refs(snapshot: &Snapshot) -> Vec<String> {
    let buttons = snapshot.nodes().filter(|node| node.role() == Role::Button);
    buttons.map(|node| format!("{} {}", node.name(), node.reference())).collect()
}

#[tokio::test]
async fn refs_last_across_replies_and_frames_are_joined() {
    let (page, site) = open("").await;
    site.page("/far", "<button>Far</button>");
    let near = "<iframe srcdoc='<button>Near</button>'></iframe>";
    let html =
        format!("<button id=own>Top</button>{near}<iframe src={}></iframe>", site.other("/far"));
    page.goto(&site.page("/a", &html)).await.unwrap();
    page.wait_for(axref_page::Condition::Text("Far".into()), axref_tests::PATIENCE).await.unwrap();
    let (session, mut builder) = (page.session(), TreeBuilder::new());
    let first = builder.build(&fetch(session, None).await);
    assert_eq!(bare(&first), bare(&page.snapshot().await.unwrap()));
    assert_eq!(refs(&first), ["Top e1", "Near f1e1", "Far f2e1"]);

    let top = first.find(Role::Button, "Top").unwrap();
    let describe = json!({ "backendNodeId": top.backend_node_id() });
    let described = session.send_raw("DOM.describeNode", &describe).await.unwrap();
    assert_eq!(described["node"]["attributes"], json!(["id", "own"]));
    let far = page.locate(axref_page::Locator::from("iframe >> nth=1")).await.unwrap();
    let far = page.snapshotter().frame_document(&far).await.unwrap();
    assert_eq!(builder.frame_id("f2e1".parse().unwrap()), Some(far.frame_id()));

    evaluate(
        session,
        "own.insertAdjacentHTML('beforebegin', '<button>New</button>'); location.hash = 'x'",
    )
    .await;
    let second = builder.build(&fetch(session, None).await);
    assert_eq!(refs(&second), ["New e4", "Top e1", "Near f1e1", "Far f2e1"]);
    assert_has(second.diff(&first), "button \"New\"");

    page.goto(&site.page("/b", "<button>Top</button>")).await.unwrap();
    assert_eq!(refs(&builder.build(&fetch(session, None).await)), ["Top e5"]);
    assert_eq!(builder.frame_id(top.reference()), None);
}
