"""Runs NOTEBOOK on the cityvec kernel, and leaves `page` and `notebook`, or `failure`, in FOLDER."""

import re
import sys
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbconvert import HTMLExporter

# JupyterLab's look, without the scripts that it would fetch from the network, with a description
# for each picture, and with long lines of code wrapped, since a page cannot scroll them.
TEMPLATE = """{% extends "index.html.j2" %}
{% block html_head_js %}{% endblock %}
{% block jupyter_widgets %}{% endblock %}
{% block html_head_js_mathjax %}{% endblock %}
{% block html_head_js_mermaidjs %}{% endblock %}
{% block data_png scoped %}
<div class="jp-RenderedImage jp-OutputArea-output">
<img src="data:image/png;base64,{{ output.data['image/png'] | escape_html }}"
 width="{{ (output | get_metadata('width', 'image/png') or '') | escape_html }}"
 alt="{{ output.data.get('text/plain', 'picture') | escape_html }}">
</div>
{% endblock %}
{% block html_head_css %}{{ super() }}
<style>
main { max-width: 1400px; margin: auto; }
.jp-InputArea-editor pre, .jp-RenderedMarkdown pre, .jp-RenderedMarkdown pre code {
  white-space: pre-wrap; overflow-wrap: anywhere; tab-size: 4;
}
</style>
{% endblock %}"""


def complaint(cell: Any) -> str:
    """Returns what a failed cell said, without colours and GoNB's exit status."""
    said = [o.text for o in cell.outputs if o.get("name") == "stderr"]
    said += [o.evalue + "\n" for o in cell.outputs if o.output_type == "error"]
    text = re.sub(r"\x1b\[[\d;]*m|\S*main\.go:\d+:\d+: |# cell\n", "", "".join(said))
    return re.sub(r"exit status \d+\n", "", text).strip() or text.strip()


def execute(path: Path) -> Any:
    notebook = nbformat.read(path, as_version=4)
    code = [c for c in notebook.cells if c.cell_type == "code" and c.source.strip()]
    started: list[Any] = []

    def announce(cell: Any, cell_index: int) -> None:
        started.append(cell)
        print(f"{path.name}: cell {len(started)} of {len(code)}", flush=True)

    try:
        NotebookClient(
            notebook,
            kernel_name="cityvec",
            extra_arguments=["--raw_error"],
            resources={"metadata": {"path": str(path.parent)}},
            record_timing=False,
            on_cell_execute=announce,
        ).execute()
    except CellExecutionError:
        raise ValueError(f"cell {len(started)} failed: {complaint(started[-1])}") from None
    # GoNB leaves the lexer blank, and nbconvert would then colour the cells as Python.
    notebook.metadata.language_info.pygments_lexer = "go"
    return notebook


def main(path: Path, folder: Path) -> None:
    try:
        notebook = execute(path)
        resources = {"metadata": {"name": path.stem, "path": str(path.parent)}}
        exporter = HTMLExporter(raw_template=TEMPLATE, embed_images=True, log_level="ERROR")
        page, _ = exporter.from_notebook_node(notebook, resources)
        (folder / "page").write_text(page, encoding="utf-8")
        nbformat.write(notebook, folder / "notebook")
    except (Exception, KeyboardInterrupt) as error:  # noqa: BLE001 - the command reports it in one line
        (folder / "failure").write_text(str(error), encoding="utf-8")
        sys.exit(1)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
