"""Advice: decision trees of (motion, selection) formulas, learned from attempts (advisory paper, section IV)."""

from tandem.advice.assessment import Assessment, assess
from tandem.advice.evidence import Evidence
from tandem.advice.file import read_advice, write_advice
from tandem.advice.learning import learn, refine
from tandem.advice.tree import Advice, AdviceSet, Leaf, Node, Tree
from tandem.advice.words import sentences, summary

__all__ = [
    "Advice",
    "AdviceSet",
    "Assessment",
    "Evidence",
    "Leaf",
    "Node",
    "Tree",
    "assess",
    "learn",
    "read_advice",
    "refine",
    "sentences",
    "summary",
    "write_advice",
]
