//! The examples that are tools. `cargo test` builds them beside the program.

use std::path::{Path, PathBuf};

use axref_tests::{Chrome, Response, Site, assert_has, assert_lacks};
use tokio::process::Command;

use crate::{Home, Ran, finish};

pub(crate) fn path_of(example: &str) -> PathBuf {
    let program = Path::new(env!("CARGO_BIN_EXE_axref")).with_file_name("examples").join(example);
    assert!(program.is_file(), "run `cargo build --examples` first");
    program
}

pub(crate) async fn run(home: &Home, example: &str, words: &[&str]) -> Ran {
    let mut command = Command::new(path_of(example));
    command
        .args(words)
        .current_dir(home.work())
        .env("CHROME", Chrome::write_launcher(home.0.path()));
    finish(command).await
}

#[tokio::test]
async fn the_crawler_saves_a_site_and_then_reports_what_changed() {
    let home = Home::new();
    let site = Site::start().await;
    let links = "<a href=a.html#top>A</a> <a href=deep/b.html>B</a> <a href=/out>Out</a> <a href=x.zip>Zip</a>";
    site.page("/docs/", links);
    let start = site.handle("/docs", |_| Response::new(301, "").with("Location: /docs/"));
    site.page("/docs/a.html", "<script>alert('Hi')</script><h1>A</h1><p>Price: 4</p>");
    site.page("/docs/deep/b.html", "<h1>B</h1><a href=../a.html>A</a>");
    let first = run(&home, "crawl", &[&start, "saved"]).await;
    assert_eq!((first.code, first.stdout.matches("new ").count()), (0, 3), "{first:?}");
    assert_has(first.stderr, "[3/3]");
    assert_eq!(run(&home, "crawl", &[&start, "saved", "--tabs", "1"]).await.stdout, "");

    site.page("/docs/", "<a href=a.html#top>A</a>");
    site.page("/docs/a.html", "<h1>A</h1><p>Price: 5</p>");
    let later = run(&home, "crawl", &[&start, "saved"]).await.stdout;
    assert_has(
        &later,
        "a.html\n- changed:\n  - paragraph: \"Price: 5\"\n  # was paragraph: \"Price: 4\"\n",
    );
    assert_has(&later, "no longer linked \"page-deep%2Fb.html.json\"");

    site.page("/docs/", "<a href=a.html>A</a> <a href=missing.html>Gone</a>");
    let broken = run(&home, "crawl", &[&start, "saved", "--format", "markdown"]).await;
    assert_eq!(broken.code, 1);
    assert_has(broken.stdout, "missing.html: the server answered 404");
    let markdown = std::fs::read_to_string(home.work().join("saved/page-a.html.md")).unwrap();
    assert_eq!(markdown, "# A\n\nPrice: 5\n");
}

#[tokio::test]
async fn the_linter_finds_nameless_controls_and_pictures_and_nothing_else() {
    let home = Home::new();
    let site = Site::start().await;
    let sound = "<button>Go</button><img src=a.png alt=''><label>Name <input></label>
        <a href=/ aria-label=Home><svg width=9 height=9></svg></a><p aria-hidden=true><button></button>";
    let faulty = "<button id=bare></button><img src=dot.png width=3 height=3><input type=checkbox><a href=/><img src=i.png></a>";
    let clean = run(&home, "lint", &[&site.page("/sound", sound)]).await;
    assert_eq!((clean.code, &*clean.stdout), (0, ""));
    let found =
        run(&home, "lint", &[&site.page("/faulty", &[sound, "</p>", faulty].concat())]).await;
    assert_eq!((found.code, found.stdout.lines().count()), (1, 4), "{found:?}");
    assert_has(&found.stdout, r#"button has no name: "<button id=\"bare\"></button>""#);
    assert_has(&found.stdout, "dot.png");
    assert_lacks(&found.stdout, "Home");
}
