"""A network's hidden gradients as nodes, each linked to the taxa that follow it most closely."""

import pandas as pd

from mcvlib.network import Network

# Every taxon has some loading, so only the clearest are drawn, or they would bury the network.
MOST_LINKS, LEAST_SHARE = 12, 0.5


def gradient_links(network: Network) -> pd.DataFrame:
    """Rows like edges: source (the gradient), target (a taxon), weight (its loading) and sign."""
    rows = []
    for gradient, loadings in network.loadings.items():
        top = loadings.abs().round(9).nlargest(MOST_LINKS)
        clear = loadings[top.index[(top >= LEAST_SHARE * top.max()) & (top > 0)]]
        rows += [(str(gradient), taxon, w, 1 if w > 0 else -1) for taxon, w in clear.items()]
    links = pd.DataFrame(rows, columns=["source", "target", "weight", "sign"])
    return links.astype({"weight": float, "sign": int})


def gradient_label(network: Network, gradient: str) -> str:
    """A gradient's name, with the metadata column that it follows."""
    follows = network.gradients["follows"].get(gradient)
    return f"{gradient} ({follows})" if follows else gradient
