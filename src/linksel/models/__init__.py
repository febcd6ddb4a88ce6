"""Classifiers and derived features, as scikit-learn estimators that know nothing of radio."""

from linksel.models.catalogue import CLASSIFIERS, MAX_TRAINING_ROWS, make_classifier, with_settings
from linksel.models.clusters import NamedClusters
from linksel.models.derived import DerivedFeatures
from linksel.models.encoder import TableEncoder
from linksel.models.mlp import MLP

__all__ = [
    "CLASSIFIERS",
    "MAX_TRAINING_ROWS",
    "MLP",
    "DerivedFeatures",
    "NamedClusters",
    "TableEncoder",
    "make_classifier",
]
