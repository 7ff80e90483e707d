"""The course as a student meets it, from `mcv lab` onwards."""

from mcvlib.app.series.course import copy_series

IDLE = "jupyterapp.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'"
#: Sets the cell of settings, and runs it and the cell after it.
START = """async (settings) => {
  const notebook = jupyterapp.shell.currentWidget.content;
  const first = notebook.widgets.findIndex((cell) => cell.model.type === "code");
  notebook.widgets[first].model.sharedModel.setSource(settings);
  for (const index of [first, first + 1]) {
    notebook.activeCellIndex = index;
    await jupyterapp.commands.execute("notebook:run-cell").catch(() => {});
  }
}"""


def test_from_the_map_past_a_misspelt_setting_to_the_table(lab, tmp_path):
    copy_series(tmp_path / "course", student=True)
    page = lab(tmp_path / "course", height=1400)
    page.get_by_role("link", name="01 Preprocessing").click()
    page.wait_for_function(IDLE)
    outputs = page.locator(".jp-OutputArea-output")

    page.evaluate(START, "dataset = 'twins'\ncovariate = ['weight_class']")
    assert outputs.first.inner_text().strip() == (
        "There is no parameter called covariate. Did you mean covariates?"
    )
    page.evaluate(START, "dataset = 'twins'\ncovariates = ['weight_class']")
    assert "adjusted for weight_class" in outputs.first.inner_text()
    assert outputs.first.get_by_role("columnheader", name="Bacteroides").is_visible()
    assert not outputs.first.get_by_text("scheduler", exact=True).is_visible()
    outputs.first.get_by_text("All settings").click()
    assert outputs.first.get_by_text("scheduler", exact=True).is_visible()
