"""An executed notebook as a page that needs no network."""

import re
from pathlib import Path

from bs4 import BeautifulSoup
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbconvert import HTMLExporter
from nbformat import NotebookNode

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


def _mathml(formula: str, options: dict[str, bool]) -> str:
    """Browsers draw MathML by themselves."""
    return convert(formula, display="block" if options["display_mode"] else "inline")


_MARKDOWN = (
    MarkdownIt("gfm-like", {"linkify": False})
    .use(dollarmath_plugin, double_inline=True, renderer=_mathml)
    .use(anchors_plugin, max_level=6, slug_func=lambda title: title.replace(" ", "-"))
)


def write_page(notebook: NotebookNode, path: Path, siblings: set[str]) -> None:
    """Write the page. Links to the notebooks named in ``siblings`` lead to their pages."""

    def markdown(source: str) -> str:
        soup = BeautifulSoup(_MARKDOWN.render(source), "html.parser")
        for link in soup.find_all("a", href=re.compile(r"^[^#:]+(#|$)")):
            name, mark, anchor = str(link["href"]).partition("#")
            if name in siblings:
                link["href"] = f"{Path(name).stem}.html{mark}{anchor}"
            else:
                link.unwrap()
        return str(soup)

    exporter = HTMLExporter(raw_template=_TEMPLATE, filters={"markdown2html": markdown})
    page, _ = exporter.from_notebook_node(notebook, {"metadata": {"name": path.stem}})
    path.write_text(page, encoding="utf-8")
