import { EditorView, basicSetup } from "codemirror";

window.original = Array.from({ length: 403 }, (_, at) => `setting${at} = [${at * 7}];`).join("\n");
const parent = document.getElementById("box");
window.view = new EditorView({ doc: window.original, extensions: basicSetup, parent });
