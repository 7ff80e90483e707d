"""The public names. The package imports each on first use, from this list."""

from . import datasets as datasets
from . import export as export
from . import methods as methods
from . import plots as plots
from . import topology as topology
from . import training as training
from . import tuning as tuning
from . import words as words
from .app.series.opening import start as start
from .app.stored.retrieval import read as read
from .evaluation.comparison import Comparison as Comparison
from .evaluation.comparison import compare as compare
from .evaluation.conditions import Conditions as Conditions
from .evaluation.conditions import compare_conditions as compare_conditions
from .evaluation.confidence import edge_confidence as edge_confidence
from .evaluation.estimators import GGMNetwork as GGMNetwork
from .evaluation.estimators import LassoNetwork as LassoNetwork
from .evaluation.estimators import LatentNetwork as LatentNetwork
from .evaluation.estimators import PearsonNetwork as PearsonNetwork
from .evaluation.estimators import SpearmanNetwork as SpearmanNetwork
from .evaluation.forest_estimator import ForestNetwork as ForestNetwork
from .evaluation.inference import infer as infer
from .evaluation.inference import network_path as network_path
from .evaluation.pairs import pair_correlations as pair_correlations
from .evaluation.replication import Replication as Replication
from .evaluation.replication import replicate as replicate
from .evaluation.simulation import recovery as recovery
from .evaluation.simulation import simulate as simulate
from .evaluation.study import Study as Study
from .evaluation.study import sample_size_study as sample_size_study
from .evaluation.traits import module_abundance as module_abundance
from .evaluation.traits import module_traits as module_traits
from .network import Network as Network
from .tables.joining import join as join
from .tables.readers import load as load
from .tables.table import Table as Table
from .training.filter import prepare as prepare
from .training.recipe import RECIPES as RECIPES
from .training.recipe import Recipe as Recipe

__version__: str
