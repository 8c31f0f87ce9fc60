"""Learn temporal-logic advice and preferences from attempts, and share the controls to follow them."""

__version__ = "0.1.0"
