use axref_client::cdp::{dom, page, runtime};
use axref_tests::{SharedChrome, evaluate};
use serde_json::json;

#[tokio::test]
async fn both_transports_carry_awkward_values_alike() {
    let chrome = SharedChrome::borrow().await;
    for browser in [chrome.connect().await, chrome.launched.clone()] {
        let tab = browser.new_tab().await.unwrap();
        assert_eq!(
            evaluate(&tab, r"'a\ud83cb \udf89 \ud83c\udf89'").await,
            "a\u{fffd}b \u{fffd} 🎉"
        );
        let values =
            json!([null, true, -1, 2_147_483_648_u64, 0.1, "", "é שלום 👩‍🔬", { "é": [[]] }]);
        assert_eq!(evaluate(&tab, &values.to_string()).await, values);

        let large = tab.send(runtime::Evaluate::new("'x'.repeat(70e6)")).await.unwrap();
        assert_eq!(large.result.value.unwrap().as_str().unwrap().len(), 70_000_000);

        let picture = tab.send(page::CaptureScreenshot::new()).await.unwrap();
        assert!(picture.data.starts_with(b"\x89PNG"));

        evaluate(&tab, "document.body.innerHTML = '<div>'.repeat(130)").await;
        let root = tab.send(dom::GetDocument::new().depth(-1)).await.unwrap().root;
        assert!(
            std::iter::successors(Some(&root), |node| node.children.as_ref()?.last()).count() > 130
        );
    }
}
