"""An and/or tree of linear inequalities: the form in which both solvers take a formula."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

LEAF, AND, OR = 0, 1, 2


class Tree(NamedTuple):
    """Nodes in an order that puts children first and the root last. A subformula that is used twice is stored once.

    Leaf `i` has the robustness `coefficients[i] @ z[step[i]] + constant[i]`, where `z[k]` holds the variables at
    sample `k`. An AND takes the least of its children and an OR the greatest, so empty ones are true and false.
    Any node whose constant is -inf is false. The children of node `i` are `children[first[i]:first[i + 1]]`.
    """

    kind: np.ndarray
    first: np.ndarray
    children: np.ndarray
    step: np.ndarray
    coefficients: np.ndarray
    constant: np.ndarray

    @property
    def size(self) -> int:
        """The number of nodes."""
        return len(self.kind)

    def below(self, node: int) -> np.ndarray:
        """A node's children."""
        return self.children[self.first[node] : self.first[node + 1]]

    def leaves(self, z: np.ndarray) -> np.ndarray:
        """Each leaf's value at the variables `z` (samples, variables)."""
        return _substituted(self, np.empty((*z.shape, 0)), z)[1]

    def substitute(self, linear: np.ndarray, offset: np.ndarray) -> "Tree":
        """The tree over new variables `w`, given `z[k] = linear[k] @ w[k] + offset[k]`.

        This is how moving regions enter. Shapes: (samples, old, new) and (samples, old).
        """
        coefficients, constant = _substituted(self, np.ascontiguousarray(linear), np.ascontiguousarray(offset))
        return self._replace(coefficients=coefficients, constant=constant)


@njit(cache=True)
def _substituted(tree: Tree, linear: np.ndarray, offset: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    coefficients, constant = np.zeros((len(tree.kind), linear.shape[2])), tree.constant.copy()
    for node in range(len(constant)):
        k = tree.step[node]
        for old in range(linear.shape[1]):
            factor = tree.coefficients[node, old]
            if factor != 0.0:
                constant[node] += factor * offset[k, old]
                for new in range(linear.shape[2]):
                    coefficients[node, new] += factor * linear[k, old, new]
    return coefficients, constant


def inequalities(step: np.ndarray, coefficients: np.ndarray, constant: np.ndarray) -> Tree:
    """The tree which says that every `coefficients[i] @ z[step[i]] + constant[i]` is at least zero."""
    count = len(step)
    kind, first = np.full(count + 1, LEAF, np.int8), np.zeros(count + 2, np.int64)
    kind[-1], first[-1] = AND, count
    root = np.zeros((1, coefficients.shape[1]))
    return Tree(
        kind, first, np.arange(count), np.append(step, 0), np.vstack([coefficients, root]), np.append(constant, 0.0)
    )


def conjoin(trees: Sequence[Tree]) -> Tree:
    """The AND of trees over the same variables. Their nodes keep their order, one tree after another."""
    first, children, roots, nodes, edges = [], [], [], 0, 0
    for tree in trees:
        first.append(tree.first[:-1] + edges)
        children.append(tree.children + nodes)
        nodes, edges = nodes + tree.size, edges + len(tree.children)
        roots.append(nodes - 1)
    return Tree(
        np.concatenate([*(tree.kind for tree in trees), np.array([AND], np.int8)]),
        np.concatenate([*first, [edges, edges + len(trees)]]),
        np.concatenate([*children, roots]),
        np.concatenate([*(tree.step for tree in trees), [0]]),
        np.concatenate([*(tree.coefficients for tree in trees), np.zeros((1, trees[0].coefficients.shape[1]))]),
        np.concatenate([*(tree.constant for tree in trees), [0.0]]),
    )
