// CodeMirror, for Python and for lessons. Its colours come from the page's style, so it follows light and dark.
import { indentWithTab } from "@codemirror/commands";
import { python } from "@codemirror/lang-python";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { EditorView, minimalSetup } from "codemirror";

/** A dropped file goes to one place: Python into its editor, and anything else to the page. */
function leaveToPage(event: DragEvent, isPython: boolean): boolean {
  const files = [...(event.dataTransfer?.files ?? [])];
  if (files.length === 0) return false;
  const isCode = isPython && files.every(({ name }) => name.toLowerCase().endsWith(".py"));
  if (isCode) event.stopPropagation();
  return !isCode;
}

/** Returns a function that replaces the code, goes to a line when given its number, or else removes the editor. */
export function edit(
  parent: HTMLElement,
  label: string,
  code: string,
  changed: (code: string) => void,
  isPython: boolean,
): (order?: string | number) => void {
  const view = new EditorView({
    parent,
    doc: code,
    extensions: [
      minimalSetup,
      lineNumbers(),
      bracketMatching(),
      indentOnInput(),
      indentUnit.of("    "),
      keymap.of([indentWithTab]),
      isPython ? python() : EditorView.lineWrapping,
      syntaxHighlighting(classHighlighter),
      EditorView.domEventHandlers({ drop: (event) => leaveToPage(event, isPython) }),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.updateListener.of((update) => update.docChanged && changed(update.state.doc.toString())),
    ],
  });
  return (insert) => {
    if (insert === undefined) view.destroy();
    else if (typeof insert === "number") {
      const { from, to } = view.state.doc.line(Math.min(insert, view.state.doc.lines));
      view.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true });
      view.focus();
    } else if (insert !== view.state.doc.toString())
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert } });
  };
}
