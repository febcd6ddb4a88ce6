"""How figures are shown: words, notes and table cells. `figures` is apart, since Matplotlib is slow to import."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
