"""Feature selection and reduction, as scikit-learn transformers."""

from linksel.reduction.kernel_pca import MAX_COMPONENTS, KernelPCA
from linksel.reduction.kernels import KERNELS, Kernel
from linksel.reduction.lasso import LassoSelector
from linksel.reduction.vif import VIFSelector, variance_inflation

__all__ = ["KERNELS", "KernelPCA", "LassoSelector", "VIFSelector", "variance_inflation"]
