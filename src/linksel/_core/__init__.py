"""What every package needs and no user does: range checks, units of time, files and compiled loops."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
