"""How figures are shown: words, notes, tables, the look of charts, and the parts of a report."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
