from dataclasses import replace

import pytest
from PIL import Image

from mcvlib import plots
from mcvlib.app.report.saving import DPI, save_figure


def assert_fits(figure, width_mm):
    figure.draw_without_rendering()
    assert figure.get_figwidth() * 25.4 == pytest.approx(width_mm)
    drawn, page = figure.get_tightbbox(), figure.bbox_inches.padded(0.01)
    assert all(page.contains(*corner) for corner in drawn.corners())
    for box in filter(None, [*figure.legends, *(ax.get_legend() for ax in figure.axes)]):
        for ax in figure.axes:
            assert not box.get_window_extent().overlaps(ax.bbox)
            assert not ax.axison or not box.get_window_extent().overlaps(ax.xaxis.get_tightbbox())


@pytest.mark.parametrize("width_mm", [55, 85, 180])
def test_networks_with_long_titles_and_keys_fit_a_column(lasso, width_mm):
    long = "Candidatus Saccharibacteria incertae sedis, group number "
    phyla = [long + str(k % 12) for k in range(len(lasso.taxa))]
    network = replace(lasso, taxonomy=lasso.taxonomy.assign(phylum=phyla))
    options = {"colour": "phylum", "size": "abundance", "width_mm": width_mm}
    for figure in (
        plots.network(network, **options),
        plots.networks({"Newly diagnosed and untreated": network, "Well": network}, **options),
    ):
        assert_fits(figure, width_mm)
        assert figure.axes[0].bbox.width > 0.4 * figure.bbox.width
        assert figure.axes[0].bbox.height > 0.55 * figure.axes[0].bbox.width


def test_other_figures_fit_too_and_are_saved_at_that_width(twins, lasso, compared, tmp_path):
    for figure, width_mm in [
        (plots.depths(twins), 85),
        (plots.tuning(lasso), 85),
        (plots.degrees(lasso), 85),
        (plots.edge_counts(compared), 85),
        (plots.comparison(compared), 180),
        (plots.matrix(lasso), 180),
        (plots.network(lasso), 120),
    ]:
        assert_fits(plots.fit_width(figure, width_mm), width_mm)
    save_figure(figure, tmp_path, "network")
    with Image.open(tmp_path / "figures" / "network.png") as image:
        assert image.width == pytest.approx(120 / 25.4 * DPI, abs=1)


def test_a_width_in_other_units_or_with_axes_is_refused(lasso):
    for width in (3.5, "85 mm", float("nan")):
        with pytest.raises(ValueError, match="millimetres"):
            plots.network(lasso, width_mm=width)
    with pytest.raises(ValueError, match="not both"):
        plots.network(lasso, width_mm=85, ax=plots.panels()[1][0])
