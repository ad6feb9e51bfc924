//! The refs that are drawn on a screenshot.

use axref_page::{Page, ScreenshotOptions};
use axref_tests::open;

use crate::page::js;

async fn has_labels(page: &Page, options: ScreenshotOptions) -> bool {
    let plain = page.screenshot(&options).await.unwrap();
    let marked = page.screenshot(&options.refs(true)).await.unwrap();
    let are_alike = "async (...images) => {
        const read = async (bytes) => {
            const bitmap = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
            const pen = new OffscreenCanvas(bitmap.width, bitmap.height).getContext('2d');
            pen.drawImage(bitmap, 0, 0);
            return pen.getImageData(0, 0, bitmap.width, bitmap.height).data;
        };
        const [a, b] = await Promise.all(images.map(read));
        return a.every((value, at) => value === b[at]);
    }";
    !page.evaluate::<bool>(are_alike, &[plain.into(), marked.into()]).await.unwrap()
}

#[tokio::test]
async fn a_covered_control_gets_none_in_the_viewport_or_below_it() {
    let cover = "<div id=cover style='position: absolute; inset: 0; background: white'></div>";
    for (gap, full_page) in [(0, false), (1500, true)] {
        let html = format!(
            "<div style='position: relative; margin-top: {gap}px'><button>Pay</button>{cover}</div>"
        );
        let (page, _site) = open(&html).await;
        let options = ScreenshotOptions::new().full_page(full_page);
        assert!(!has_labels(&page, options.clone()).await, "{gap}");
        js(&page, "cover.remove()").await;
        assert!(has_labels(&page, options).await, "{gap}");
        assert_eq!(js(&page, "scrollY").await, 0);
    }
}
