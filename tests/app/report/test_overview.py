from bs4 import BeautifulSoup

from mcvlib.app.report.overview import write_overview


def entry(name, *contenders):
    scores = [{"method": method, "gain": 0.1, "edges": 5} for method in ("lasso", "ggm")]
    results = {"samples": 9, "taxa": 4, "method": "lasso", "edges": 5, "comparison": scores}
    results = results | {"best": contenders[0], "contenders": contenders} if contenders else None
    return {"run": name, "folder": name, "results": results, "error": None if results else "Bad."}


def test_the_lead_names_the_runs_and_the_one_that_failed(tmp_path):
    runs = [
        entry("a", "lasso", "ggm"),
        entry("<b>"),
        entry("c", "lasso"),
        entry("d", "ggm", "lasso"),
    ]
    write_overview(runs, [{"seed": k} for k in range(4)], tmp_path)
    page = BeautifulSoup((tmp_path / "index.html").read_bytes(), "html.parser")
    assert [p.get_text() for p in page.select(".answer p")] == [
        "3 of 4 runs finished. Failed, for the reason in the table: “<b>”.",
        "The LASSO predicts clearly best in 1 run: “c”.",
        "No method is clearly ahead in 2 runs: “a” and “d”.",
    ]
