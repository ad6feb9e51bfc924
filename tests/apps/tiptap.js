import { Editor } from "@tiptap/core";
import StarterKit from "@tiptap/starter-kit";

window.editor = new Editor({
  element: document.getElementById("box"),
  extensions: [StarterKit],
  content: `<p>The shop opens on Monday, as the <a href="/hours">hours</a> say. Parking is free.</p><p>Bring a bag.</p>`,
});
