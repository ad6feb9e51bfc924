//! The manual is run, and not only read.

mod commands;
mod data;
mod prose;
mod tool_examples;

use std::path::{Path, PathBuf};

use crate::{Home, Ran, finish, repository};

struct Document {
    /// From the repository's root.
    path: PathBuf,
    /// Without its fenced blocks.
    prose: String,
    blocks: Vec<Block>,
}

struct Block {
    language: String,
    text: String,
}

impl Document {
    fn read(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref().to_owned();
        let text = std::fs::read_to_string(repository().join(&path)).unwrap();
        let mut document = Self { path, prose: String::new(), blocks: Vec::new() };
        for (at, part) in text.split("\n```").enumerate() {
            if at % 2 == 0 {
                document.prose += part;
                continue;
            }
            let (language, text) = part.split_once('\n').unwrap();
            document
                .blocks
                .push(Block { language: language.to_owned(), text: format!("{text}\n") });
        }
        document
    }

    /// Those in the root, and in the folders directly below it.
    fn all() -> Vec<Self> {
        let entries = |folder: PathBuf| folder.read_dir().into_iter().flatten().flatten();
        let top = Vec::from_iter(entries(repository()).map(|entry| entry.path()));
        let below = top.iter().cloned().flat_map(entries).map(|entry| entry.path());
        let files = below.chain(top.iter().cloned());
        let mut paths =
            Vec::from_iter(files.filter(|path| path.extension() == Some("md".as_ref())));
        paths.sort();
        assert!(paths.len() > 20, "{paths:?}");
        paths.iter().map(|path| Self::read(path.strip_prefix(repository()).unwrap())).collect()
    }

    fn blocks_in(&self, language: &str) -> impl Iterator<Item = &str> {
        let blocks = self.blocks.iter().filter(move |block| block.language == language);
        blocks.map(|block| &*block.text)
    }
}

/// A home that holds the sample where a checkout does.
fn checkout() -> Home {
    let home = Home::new();
    home.write("samples/chess.html", home.read("chess.html"));
    home
}

/// Runs lines as a reader would paste them, and demands that each succeeds.
async fn paste(home: &Home, script: &str, variables: &[(&str, &str)]) -> Ran {
    let programs = Path::new(env!("CARGO_BIN_EXE_axref")).parent().unwrap();
    let mut command = home.program("bash", &["-eo", "pipefail", "-c", script]);
    command.env("PATH", format!("{}:{}", programs.display(), env!("PATH")));
    command.envs(variables.iter().copied());
    let ran = finish(command).await;
    if ran.code != 0 {
        home.run(&["close"]).await;
    }
    assert_eq!(ran.code, 0, "{script}\n{ran:?}");
    ran
}

#[test]
fn each_block_is_of_a_kind_that_is_checked() {
    let checked = ["sh", "console", "rust", "rust,no_run", "json", "yaml"];
    for document in Document::all() {
        for block in &document.blocks {
            assert!(checked.contains(&&*block.language), "{:?}: {}", document.path, block.text);
        }
    }
}
