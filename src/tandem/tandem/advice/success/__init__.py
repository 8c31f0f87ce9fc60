"""The second criterion: the estimated success of *following* the tree, rather than how well it sorts the past."""

from tandem.advice.success.criterion import SuccessCriterion, is_rule_list

__all__ = ["SuccessCriterion", "is_rule_list"]
