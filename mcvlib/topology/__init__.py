"""The shape of a network: neighbours, hubs, paths, cliques, modules and the degree distribution.

A negative edge is a link like any other, except that it holds no module together. Distances count
edges and ignore weights. Wherever a taxon is asked for, its id or its label will do.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
