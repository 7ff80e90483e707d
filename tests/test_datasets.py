import gc
import hashlib
import http.server
import threading
import time

import pandas as pd
import pooch
import pytest

import mcvlib as mcv
from mcvlib import datasets

CONTENT = b",x,y\na,1,2\nb,3,4\n"


@pytest.fixture
def server(monkeypatch, tmp_path):
    """A loopback server that the only registered data set, `tiny`, is downloaded from."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            site.requests += 1
            if site.silent:
                self.rfile.read()  # until the client hangs up
                return
            self.send_response(503 if site.requests <= site.busy else site.status)
            self.end_headers()
            self.wfile.write(site.content)

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as site:
        site.requests, site.status, site.content = 0, 200, CONTENT
        site.busy, site.silent = 0, False
        monkeypatch.setattr(time, "sleep", lambda _: None)
        site.url = f"http://127.0.0.1:{site.server_port}/tiny.csv"
        file = {"name": "tiny.csv", "url": site.url, "sha256": hashlib.sha256(CONTENT).hexdigest()}
        entry = {"about": "A", "credit": "B", "taxa_in": "columns", "files": {"counts": file}}
        monkeypatch.setattr(datasets, "registry", lambda: {"tiny": entry})
        monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / name)
        monkeypatch.delenv("MCVLIB_DATA", raising=False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=site.serve_forever, args=(0.01,)).start()
        yield site
        site.shutdown()


def test_a_data_set_is_downloaded_once(server):
    for _ in range(2):
        assert mcv.load("tiny").counts.to_dict("list") == {"x": [1, 3], "y": [2, 4]}
    assert server.requests == 1


@pytest.mark.filterwarnings("ignore::ResourceWarning")  # pooch leaves a refused response open
def test_a_busy_server_is_asked_again(server):
    server.busy = 2
    assert mcv.load("tiny").counts.shape == (2, 2)
    gc.collect()


@pytest.mark.filterwarnings("ignore::ResourceWarning")
@pytest.mark.parametrize("fault", ["ConnectionError", "HTTP 404", "Timeout", "not the published"])
def test_a_failed_download_names_the_url_and_the_cause(server, tmp_path, monkeypatch, fault):
    if fault == "ConnectionError":
        server.shutdown()
        server.server_close()
    if fault == "Timeout":
        server.silent = True
        monkeypatch.setattr(datasets, "SILENCE_SECONDS", 0.05)
    server.status, server.content = (404, CONTENT) if fault == "HTTP 404" else (200, b"other")
    with pytest.raises(ValueError, match=f"{server.url}.*{fault}.*MCVLIB_DATA") as raised:
        mcv.load("tiny")
    assert ("again" in str(raised.value)) == (fault != "not the published")
    del raised
    gc.collect()
    assert not list(tmp_path.rglob("*.csv"))


def test_the_users_folder_is_only_read(server, monkeypatch, tmp_path):
    monkeypatch.setenv("MCVLIB_DATA", str(tmp_path))
    with pytest.raises(ValueError, match=f"MCVLIB_DATA.*is missing.*{server.url}"):
        mcv.load("tiny")
    (tmp_path / "tiny.csv").write_bytes(b"mine")
    with pytest.raises(ValueError, match="differs"):
        mcv.load("tiny")
    assert (tmp_path / "tiny.csv").read_bytes() == b"mine"
    (tmp_path / "tiny.csv").write_bytes(CONTENT)
    assert mcv.load("tiny").counts.shape == (2, 2)
    assert server.requests == 0


def test_twins():
    table = mcv.load("twins")
    assert table.counts.shape == (278, 130)
    assert table.unassigned == ("Uknown",)
    assert len(set(table.group_codes())) == 154
    assert table.metadata.loc[["TS1", "TS1.2"], "subject"].tolist() == ["TS1", "TS1"]
    classes = table.metadata["weight_class"].value_counts().to_dict()
    assert classes == {"obese": 193, "lean": 61, "overweight": 24}
    assert mcv.load("twins", groups=False).groups is None


def test_own_metadata_adds_to_a_data_sets():
    mine = pd.DataFrame({"batch": "A"}, index=mcv.load("twins").counts.index)
    assert list(mcv.load("twins", metadata=mine).metadata) == ["batch", "subject", "weight_class"]


def test_titanic():
    passengers = datasets.titanic()
    assert list(passengers) == ["survived", "sex", "age", "passengerClass"]
    assert (len(passengers), passengers["age"].isna().sum()) == (1309, 263)


def test_the_papers_twelve(reference):
    catalogue = datasets.catalogue().query("not bundled")
    tables = {name: mcv.load(name) for name in catalogue.index}
    assert len(tables) == 12
    for name, table in tables.items():
        assert table.counts.shape == tuple(catalogue.loc[name, ["samples", "taxa"]]), name
    assert tables["crohns"].unassigned == ("ref",)
    assert tables["enterotype"].unassigned == ("-1",)
    assert set(tables["glne007"].metadata["dx"]) == {"normal", "adenoma", "cancer"}
    assert tables["glne007"].taxonomy["phylum"].notna().mean() > 0.9
