"""How smooth the interactive network is: Chromium's CPU time for each frame of an action."""

import shutil

import networkx as nx
from playwright.sync_api import sync_playwright
from topology import as_network

import mcvlib as mcv

FRAMES = 40
ACTIONS = {
    "pan": "viewer.camera.moveBy(k % 2 ? 9 : -9, 0)",
    "zoom": "viewer.camera.zoomBy(k < 20 ? 1.1 : 1 / 1.1)",
    "choose a taxon": "viewer.choose(viewer.scene.ranked[k])",
    "slider": """const slider = document.getElementById("slider");
        slider.value = slider.max - k; slider.dispatchEvent(new Event("input"))""",
}


def cpu_seconds(session):
    """Of all of Chromium's processes: without a graphics card, that includes the painting."""
    return sum(each["cpuTime"] for each in session.send("SystemInfo.getProcessInfo")["processInfo"])


def frame_times(browser, network):
    page, session = browser.new_page(), browser.new_browser_cdp_session()
    start = cpu_seconds(session)
    page.set_content(mcv.plots.interactive(network).html(page=True))
    page.wait_for_function("window.viewer && !viewer.pending")
    times = {"open": cpu_seconds(session) - start}
    for name, action in ACTIONS.items():
        start = cpu_seconds(session)
        page.evaluate(f"""async () => {{
            viewer.clear();
            for (let k = 0; k < {FRAMES}; k++) {{
                {action};
                await new Promise(requestAnimationFrame);
            }}
        }}""")
        times[name] = (cpu_seconds(session) - start) / FRAMES
    page.close()
    return ", ".join(f"{name} {1000 * seconds:.0f} ms" for name, seconds in times.items())


if __name__ == "__main__":
    twins = mcv.infer(mcv.load("twins"))
    large = nx.random_partition_graph([25] * 40, 0.22, 0.0008, seed=0)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu"]
        )
        for network in twins, as_network(large, twins):
            size = f"{len(network.taxa):,} taxa, {len(network.edges):,} edges"
            print(f"{size}: {frame_times(browser, network)}", flush=True)
