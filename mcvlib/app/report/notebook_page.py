"""An executed notebook as a page that needs no network."""

import re
from pathlib import Path

import plotly.io
from bs4 import BeautifulSoup
from latex2mathml.converter import convert
from nbconvert import HTMLExporter
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode, from_dict

_PLOTLY = "application/vnd.plotly.v1+json"

# JupyterLab's look, less the scripts that it would fetch.
_TEMPLATE = """
{%- extends "lab/index.html.j2" -%}
{%- block html_head_js %}{% endblock -%}
{%- block html_head_js_mathjax %}{% endblock -%}
{%- block html_head_js_mermaidjs %}{% endblock -%}
{%- block html_head_css -%}
<style>
main { max-width: 66rem; margin: auto; font-family: system-ui, sans-serif }
math[display="block"] { margin: 1em 0 }
</style>
{%- endblock -%}
{%- block body_header %}{{ super() }}<p><a href="../index.html">&larr; The report</a></p>
{%- endblock -%}
"""


class _MathML(IPythonRenderer):
    """Browsers draw MathML by themselves."""

    def block_math(self, body: str) -> str:
        return convert(body, display="block")

    def inline_math(self, body: str) -> str:
        return convert(body)


def write_page(notebook: NotebookNode, path: Path, siblings: set[str]) -> None:
    """Write the page. Links to the notebooks named in ``siblings`` lead to their pages."""

    def markdown(source: str) -> str:
        html = MarkdownWithMath(renderer=_MathML(escape=False)).render(source)
        soup = BeautifulSoup(html, "html.parser")
        for link in soup.find_all("a", href=re.compile(r"^[^#:]+(#|$)")):
            name, mark, anchor = str(link["href"]).partition("#")
            if name in siblings:
                link["href"] = f"{Path(name).stem}.html{mark}{anchor}"
            else:
                link.unwrap()
        return str(soup)

    notebook = from_dict(notebook)
    for cell in notebook.cells:
        for output in cell.get("outputs", ()):
            if figure := output.get("data", {}).get(_PLOTLY):
                config = figure.pop("config", None)
                html = plotly.io.to_html(figure, config, full_html=False)
                output.data = {"text/html": html}
    exporter = HTMLExporter(raw_template=_TEMPLATE, filters={"markdown2html": markdown})
    page, _ = exporter.from_notebook_node(notebook, {"metadata": {"name": path.stem}})
    path.write_text(page, encoding="utf-8")
