"""Learn temporal-logic advice and preferences from attempts, and share the controls to follow them."""

from tandem import kernel_cache

__version__ = "0.1.0"

kernel_cache.provide()
kernel_cache.drop_outdated(__path__[0])
