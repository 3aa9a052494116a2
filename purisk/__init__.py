"""Learn from a few confirmed positives and many unlabeled rows."""

from importlib.metadata import version

from purisk import datasets
from purisk._audit.audit import audit
from purisk._audit.inspections.count import HiddenCount
from purisk._audit.report import Audit
from purisk._audit.telling.progress import ShareFound
from purisk._data.labels import confirmed
from purisk._data.splits import split_by_asset
from purisk._estimates.auc import pu_auc
from purisk._estimates.metrics import PUMetrics, pu_metrics
from purisk._estimates.prior import PriorEstimate, estimate_prior
from purisk._estimates.scorer import make_pu_scorer
from purisk._learners.classifier import PUClassifier
from purisk._learners.linear import PULogisticRegression
from purisk._learners.network import PUMLPClassifier
from purisk._learners.newton import LinearOptimum
from purisk._learners.sampler import PUBatchSampler
from purisk._studies.baselines import BaselineComparison, compare_baselines
from purisk._studies.budget import BatchBudget, batch_budget
from purisk._studies.explorer.base import Explorer
from purisk._studies.explorer.prior import explore_prior
from purisk._studies.explorer.risk import RiskExplorer, explore_risk
from purisk._studies.explorer.rounds import explore_rounds
from purisk._studies.explorer.selection import explore_selection
from purisk._studies.selection import SelectionCheck, check_selection
from purisk._studies.sweep import PriorSweep, prior_sweep
from purisk._theory.risk import RiskTerms, nonnegative_pu_risk, pu_risk
from purisk.datasets import load_diabetes_survey, load_digits_pu, load_sloth_sightings, make_pumps

__version__ = version("purisk")
__all__ = [
    "Audit",
    "BaselineComparison",
    "BatchBudget",
    "Explorer",
    "HiddenCount",
    "LinearOptimum",
    "PUBatchSampler",
    "PUClassifier",
    "PULogisticRegression",
    "PUMLPClassifier",
    "PUMetrics",
    "PriorEstimate",
    "PriorSweep",
    "RiskExplorer",
    "RiskTerms",
    "SelectionCheck",
    "ShareFound",
    "audit",
    "batch_budget",
    "check_selection",
    "compare_baselines",
    "confirmed",
    "datasets",
    "estimate_prior",
    "explore_prior",
    "explore_risk",
    "explore_rounds",
    "explore_selection",
    "load_diabetes_survey",
    "load_digits_pu",
    "load_sloth_sightings",
    "make_pu_scorer",
    "make_pumps",
    "nonnegative_pu_risk",
    "prior_sweep",
    "pu_auc",
    "pu_metrics",
    "pu_risk",
    "split_by_asset",
]
