"""Learning the weights of a formula from a person's preferences (Karagulle, Vasile and Ozay)."""

from tandem.preferences.weights import Weights, read_weights, write_weights

__all__ = ["Weights", "read_weights", "write_weights"]
