//! Tasks on whole applications, each judged by the application's own data. `scripts/test-servers`
//! starts two sets of them, and runs this: each task is done on one, and replayed on the other.
#![expect(clippy::disallowed_methods, reason = "a test sets its browser up by raw calls")]

#[path = "../cli/apps/user.rs"]
mod user;

use std::path::PathBuf;

use axref_tests::{assert_has, assert_lacks};
use serde_json::{Value, json};

use self::user::{User, expect};

fn setting(name: &str) -> String {
    std::env::var(format!("AXREF_{name}")).expect("run this through scripts/test-servers")
}

const RECORDED: &str = "RECORDED";
const REPLAYED: &str = "REPLAYED";

fn address(copy: &str, app: &str) -> String {
    setting(&format!("{copy}_{app}"))
}

fn data(copy: &str, path: &str) -> PathBuf {
    PathBuf::from(setting(&format!("{copy}_DATA"))).join(path)
}

/// It makes the edits that a user would: another address, and a name for a token that was left out.
async fn replay(user: User, app: &str) -> tempfile::TempDir {
    let edit = |recording: String| {
        assert_lacks(&recording, &setting("SERVER_PASSWORD"));
        let moved = recording.replace(&address(RECORDED, app), &address(REPLAYED, app));
        moved.replace("token=[redacted]", "token=<secret>PASSWORD_1</secret>")
    };
    user.replay_with(&format!("PASSWORD_1={}", setting("SERVER_PASSWORD")), edit).await
}

async fn json_from(program: &str, arguments: &[&str]) -> Value {
    let output = tokio::process::Command::new(program).args(arguments).output().await.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

async fn expect_rows(copy: &str, database: &str, query: &str, rows: Value) {
    let script = "import json, sqlite3, sys; print(json.dumps(sqlite3.connect(sys.argv[1]).execute(sys.argv[2]).fetchall()))";
    let database = data(copy, database);
    let arguments = ["-c", script, database.to_str().unwrap(), query];
    expect(query, rows, async || json_from("python3", &arguments).await).await;
}

async fn log_in(user: &mut User) {
    user.fill("textbox \"Username", "keeper").await;
    user.enter("textbox \"Password", &setting("SERVER_PASSWORD")).await;
}

#[tokio::test]
async fn django_admin_adds_filters_and_deletes() {
    let (mut user, _) = User::visit(&address(RECORDED, "DJANGO")).await;
    log_in(&mut user).await;
    user.click("link \"Books\"").await;
    user.click("link \"(?i:Add book)\"").await;
    user.fill("textbox \"Title", "Harbours").await;
    assert_has(user.click("link \"Add another shelf").await, "Opened tab 1");
    user.call("tabs", json!({ "action": "select", "index": 1 })).await;
    user.fill("textbox \"Name", "Attic").await;
    user.click("button \"Save\"").await;
    user.wait_for_popup_to_close().await;
    user.select("Genre: >> combobox", &["Travel"]).await;
    user.click("hint=calendar").await;
    user.click("(link|button) \"15\"").await;
    user.click("button \"Save\"").await;
    let added = "select s.name, g.name, substr(bought, 9) from library_book b, library_shelf s, library_genre g
        where title = 'Harbours' and s.id = shelf_id and g.id = genre_id";
    expect_rows(RECORDED, "library.sqlite3", added, json!([["Attic", "Travel", "15"]])).await;

    user.click("link \"Yes\"").await;
    user.act("check", "checkbox \"Select all", json!({})).await;
    user.select("combobox \"Action", &["Delete selected books"]).await;
    user.click("button \"Go\"").await;
    user.click("button \"Yes, I").await;
    let left = "select title from library_book order by title";
    expect_rows(RECORDED, "library.sqlite3", left, json!([["Harbours"], ["Sonnets"]])).await;

    replay(user, "DJANGO").await;
    expect_rows(REPLAYED, "library.sqlite3", added, json!([["Attic", "Travel", "15"]])).await;
    expect_rows(REPLAYED, "library.sqlite3", left, json!([["Harbours"], ["Sonnets"]])).await;
}

#[tokio::test]
async fn streamlit_computes_from_ten_widgets_and_an_upload() {
    let (mut user, _) = User::visit(&address(RECORDED, "STREAMLIT")).await;
    user.see("button \"Compute\"").await;
    user.enter("textbox \"Name\"", "Mai").await;
    user.enter("spinbutton \"Count\"", "3").await;
    user.fill("slider \"Discount", "65").await;
    user.select("combobox \"Colour\"", &["Blue"]).await;
    user.select("combobox \"Extras\"", &["Box", "Bow"]).await;
    for toggle in ["radio \"Fast\"", "checkbox \"Insured\"", "switch \"Gift\""] {
        user.act("check", toggle, json!({})).await;
    }
    user.fill("slider \"Size", "2").await;
    let list = user.folder.path().join("list.txt");
    std::fs::write(&list, "tea").unwrap();
    user.act("file_upload", "button \"Upload\"", json!({ "paths": [list] })).await;
    user.see(r"list\.txt").await;
    user.click("tab \"Notes\"").await;
    user.fill("textbox \"Note\"", "Ring twice").await;
    user.click("button \"Compute\"").await;
    let result = "Mai, 3, 65, Blue, Box+Bow, Fast, True, True, L, Ring twice, tea";
    assert_has(user.see("Result: ").await, result);

    user.click("button \"Download\"").await;
    let file = user.folder.path().join("quote.txt");
    assert_has(user.call("wait_for", json!({ "download": true })).await, file.to_str().unwrap());
    assert_eq!(std::fs::read_to_string(&file).unwrap(), result);

    std::fs::remove_file(&file).unwrap();
    let _folder = replay(user, "STREAMLIT").await;
    assert_eq!(std::fs::read_to_string(file).unwrap(), result);
}

#[tokio::test]
async fn gradio_saves_a_form_and_streams_its_whole_answer() {
    let (mut user, _) = User::visit(&address(RECORDED, "GRADIO")).await;
    user.see("button \"Save\"").await;
    user.fill("textbox \"Name", "Mai").await;
    assert_has(user.select("combobox \"Crew", &["Bob"]).await, "was removed: \"Ann\"");
    let list = user.folder.path().join("list.txt");
    std::fs::write(&list, "tea").unwrap();
    user.act("file_upload", "button \"Click to upload", json!({ "paths": [list] })).await;
    user.see(r"3\.0 B").await;
    user.fill("gridcell \"green", "black").await;
    assert_has(user.click("button \"Save\"").await, "word38 word39");
    let saved = std::fs::read_to_string(data(RECORDED, "interview.json")).unwrap();
    assert_eq!(saved, r#"["Mai", ["Bob"], "tea", [["tea", "black"]]]"#);
}

#[tokio::test]
async fn marimo_runs_a_command_once_in_its_terminal() {
    let (mut user, _) = User::visit(&address(RECORDED, "MARIMO")).await;
    user.see("option \"Terminal\"").await;
    user.press("Control+`").await;
    let (rows, end) = (data(RECORDED, "rows"), data(RECORDED, "end"));
    user.enter("textbox \"Terminal", &format!("echo row >> {};", rows.display())).await;
    user.enter("textbox \"Terminal", &format!("touch {}", end.display())).await;
    expect("the last command's file", true.into(), async || end.exists().into()).await;
    assert_eq!(std::fs::read_to_string(rows).unwrap(), "row\n");
}

fn notebook(copy: &str, name: &str) -> Value {
    let text = std::fs::read(data(copy, &format!("notebooks/{name}.ipynb"))).unwrap_or_default();
    serde_json::from_slice(&text).unwrap_or_default()
}

async fn open_jupyter(path: &str) -> User {
    let url = format!(
        "{}/lab/workspaces/{path}?token={}",
        address(RECORDED, "JUPYTER"),
        setting("SERVER_PASSWORD")
    );
    let (user, reply) = User::visit(&url).await;
    assert_lacks(reply, "the page is empty");
    user
}

#[tokio::test]
async fn jupyterlab_runs_renames_saves_and_closes_a_notebook() {
    let mut user = open_jupyter("new").await;
    user.click("heading \"Notebook\" >> button \"Python 3").await;
    user.see(r"\| Idle").await;
    user.fill("feed \"Cells\" >> textbox", "for n in (6, 7):\n    print(n * 7)").await;
    user.click("button \"Run this cell").await;
    user.see(r#""42\\n49"#).await;
    user.click("menuitem \"File\"").await;
    user.click("menuitem \"Rename Notebook").await;
    user.enter("dialog >> textbox", "sums.ipynb").await;
    user.see("tab \"sums.ipynb\"").await;
    user.click("button \"Save and create checkpoint").await;
    let output = async || notebook(RECORDED, "sums")["cells"][0]["outputs"][0]["text"].take();
    expect("the output", json!(["42\n", "49\n"]), output).await;

    user.click("menuitem \"File\"").await;
    user.click(r#"(menuitem "New"|: New$)"#).await;
    user.click("menuitem \"Text File\"").await;
    expect("a text file", true.into(), async || {
        data(RECORDED, "notebooks/untitled.txt").exists().into()
    })
    .await;
    user.click("tab \"untitled.txt\" >> hint=Close").await;
    user.look("the tab to close", |page| (!page.contains("tab \"untitled.txt\"")).then_some(()))
        .await;

    replay(user, "JUPYTER").await;
    let output = notebook(REPLAYED, "sums")["cells"][0]["outputs"][0]["text"].take();
    assert_eq!(output, json!(["42\n", "49\n"]));
    assert!(data(REPLAYED, "notebooks/untitled.txt").exists());
}

#[tokio::test]
async fn jupyterlab_edits_a_cell_far_down() {
    let cell = |number| json!({ "id": format!("c{number}"), "cell_type": "code", "source": format!("step_{number} = 0"), "metadata": {}, "outputs": [], "execution_count": null });
    let kernel = json!({ "name": "python3", "display_name": "Python 3" });
    let cells: Vec<Value> = (1..=100).map(cell).collect();
    let long = json!({ "nbformat": 4, "nbformat_minor": 5, "metadata": { "kernelspec": kernel }, "cells": cells });
    for copy in [RECORDED, REPLAYED] {
        // The file list of a folder that another task writes to would differ on replay.
        std::fs::write(data(copy, "notebooks/apart/long.ipynb"), long.to_string()).unwrap();
    }
    let mut user = open_jupyter("long/tree/apart/long.ipynb").await;
    user.see("step_100 = 0").await;
    let reply = user.fill("textbox.*step_81 = 0", "step_81 = 1").await;
    assert_lacks(reply, "step_2 = 0");
    user.click("button \"Save and create checkpoint").await;
    let sources = async || {
        (79..82)
            .map(|at| notebook(RECORDED, "apart/long")["cells"][at]["source"][0].take())
            .collect()
    };
    expect("the cells", json!(["step_80 = 0", "step_81 = 1", "step_82 = 0"]), sources).await;

    replay(user, "JUPYTER").await;
    assert_eq!(notebook(REPLAYED, "apart/long")["cells"][80]["source"][0], "step_81 = 1");
}

async fn gitea_api(path: &str) -> Value {
    let url = format!("{}/api/v1/repos/keeper/orchard{path}", address(RECORDED, "GITEA"));
    json_from("curl", &["--silent", "--noproxy", "*", &url]).await
}

#[tokio::test]
async fn gitea_commits_files_an_issue_and_moves_its_card() {
    let (mut user, _) = User::visit(&format!("{}/user/login", address(RECORDED, "GITEA"))).await;
    log_in(&mut user).await;
    user.click("menu \"Create").await;
    user.click("\"New Repository\"").await;
    user.fill("textbox \"Repository Name", "orchard").await;
    user.select("text: License >> combobox", &["MIT"]).await;
    user.act("check", "checkbox \"Initialize", json!({})).await;
    user.click("button \"Create Repository\"").await;
    assert_eq!(gitea_api("/contents/LICENSE").await["type"], "file");

    user.click("link \"README.md\"").await;
    user.click("link \"Edit File\"").await;
    user.fill("textbox \"Editor content", "# Orchard\n\n- Apples\n- Pears\n").await;
    let reply = user.click("button \"Commit Changes\"").await;
    assert_has(&reply, "/src/branch/main/README.md");
    assert_has(&reply, "Pears");
    // The text above, in base64.
    let readme = "IyBPcmNoYXJkCgotIEFwcGxlcwotIFBlYXJzCg==";
    assert_eq!(gitea_api("/contents/README.md").await["content"], readme);

    user.click("main >> link \"Projects").await;
    user.click("(link|button) \"New Project\"").await;
    user.fill("textbox \"Title", "Harvest").await;
    user.select("Template >> combobox", &["Basic Kanban"]).await;
    user.click("button \"Create Project\"").await;
    user.click("link \"Harvest\"").await;
    user.click("(link|button) \"New Issue\"").await;
    user.fill("textbox \"Title", "Prune the pears").await;
    user.click("button \"Create Issue\"").await;
    assert_eq!(gitea_api("/issues/1").await["title"], "Prune the pears");

    user.drag(r"Backlog >> \[draggable]", "In Progress >> hint=board").await;
    let column =
        "select b.title from project_issue i, project_board b where b.id = i.project_board_id";
    expect_rows(RECORDED, "gitea/data/gitea.db", column, json!([["In Progress"]])).await;

    replay(user, "GITEA").await;
    expect_rows(REPLAYED, "gitea/data/gitea.db", column, json!([["In Progress"]])).await;
}
