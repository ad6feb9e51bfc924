use axref_snapshot::View;
use axref_tests::{assert_has, assert_lacks, open};

const ARTICLE: &str = "<header><nav><a href=/>Home</a></nav></header><main>
    <h1>Tea <a href=http://t.test/a_(b)>guide</a></h1>
    <p>Use <code>brew(2)</code>, <b>see</b> <a href=http://t.test/c><code>cup</code></a>s and 2<!-- --> <!-- -->50 g.</p>
    <div>Loose</div><div><a href=http://t.test/d>Alone</a></div>
    <ol start=9><li>Boil<ul><li><a href=http://t.test/e>Kettle</a><li><label><input type=checkbox checked>Filled</label></ul><li>Pour</ol>
    <table><tr><th>Tea<th>Heat<tr><td>Green | white<td><code>80</code></table>
    <pre>fn <a href=#>brew</a>() {\n    <a href=#>pour</a>(\"```\");\n}</pre><pre>second</pre>
    <blockquote><p>One<p>Two</blockquote><img alt=Pot><hr>
    <p># No heading [nor](link) &lt;b&gt; \u{1b}[2J</p></main><footer>Legal</footer>";

#[tokio::test]
async fn a_page_reads_as_markdown() {
    let (page, _site) = open(ARTICLE).await;
    let view = View::new().markdown(true);
    let whole = page.snapshot_view(&view).await.unwrap();
    assert_has(&whole, "Legal");
    assert_lacks(&whole, "ref=");
    let expected = r#"# Tea [guide](http://t.test/a_%28b%29)

Use `brew(2)`, see [`cup`](http://t.test/c)s and 2 50 g.

Loose

[Alone](http://t.test/d)

9. Boil
   - [Kettle](http://t.test/e)
   - [x] Filled
10. Pour

| Tea | Heat |
| --- | --- |
| Green \| white | `80` |

````
fn brew() {
    pour("```");
}
````

```
second
```

> One
>
> Two

![Pot]()

* * *

\# No heading \[nor\](link) \<b> \u001b\[2J
"#;
    let main = page.snapshot_view(&view.clone().main_content(true)).await.unwrap();
    assert_eq!(main.text(), expected);
    assert_eq!(axref_client::json!(main)["markdown"], expected);
    let part = page.snapshot_view(&view.selector("blockquote")).await.unwrap();
    assert_eq!(part.text(), "> One\n>\n> Two\n");
}

#[tokio::test]
async fn markdown_keeps_its_budget_and_reads_on_to_the_end() {
    let rows: String =
        (0..40).map(|row| format!("<tr><td>r{row}x<td><a href=#>l{row}x</a>")).collect();
    let items: String = (0..40).map(|item| format!("<li>i{item}x")).collect();
    let (page, _site) = open(&format!("<table><tr><th>A<th>B{rows}</table><ul>{items}</ul>")).await;
    let first = View::new().markdown(true).max_chars(400);
    let mut view = Some(first.clone());
    let mut all = String::new();
    while let Some(current) = view {
        let part = page.snapshot_view(&current).await.unwrap();
        assert!(part.text().chars().count() <= 400, "{part}");
        all += part.text();
        view = part.next().map(|next| first.clone().start_at(next));
    }
    for number in 0..40 {
        assert_eq!(all.matches(&format!("| r{number}x | [l{number}x](")).count(), 1, "{all}");
        assert_eq!(all.matches(&format!("- i{number}x\n")).count(), 1, "{all}");
    }
}

#[tokio::test]
async fn without_a_main_landmark_the_surroundings_are_dropped() {
    let (page, _site) = open("<nav>Menu</nav><p>Story</p><aside>Advert</aside>").await;
    let view = View::new().main_content(true);
    assert_eq!(page.snapshot_view(&view).await.unwrap().text(), "- paragraph: Story\n");
}
