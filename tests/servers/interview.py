"""A Gradio app with a form, an upload, a table and a streamed answer."""

import json
import os
import time
from collections.abc import Iterator
from pathlib import Path

import gradio as gr


def save(name: str, crew: list[str], upload: str, table: list[list[str]]) -> Iterator[str]:
    saved = [name, crew, Path(upload).read_text(), table]
    Path(os.environ["AXREF_SERVER_DATA"], "interview.json").write_text(json.dumps(saved))
    words = [f"word{at}" for at in range(40)]
    for count in range(len(words)):
        time.sleep(0.05)
        yield " ".join(words[: count + 1])


with gr.Blocks(analytics_enabled=False) as app:
    fields = [
        gr.Textbox(label="Name"),
        gr.Dropdown(["Ann", "Bob", "Mai"], value=["Ann"], multiselect=True, label="Crew"),
        gr.File(label="List"),
        gr.Dataframe([["tea", "green"]], headers=["Item", "Kind"], type="array", interactive=True),
    ]
    gr.Button("Save").click(save, fields, gr.Textbox(label="Answer"))

app.launch(server_name="127.0.0.1", ssr_mode=False)
