"""Deciding from scores: one a class, or one a pair of classes."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from linksel._core import FloatArray
from linksel.deploy.inference.arithmetic import exponential
from linksel.deploy.inference.step import Call, Decider, IntArray, integers, loop, require


@dataclass(frozen=True, eq=False)
class Softmax(Decider):
    """The class of the first largest score. The confidence is that score's softmax."""

    classes: IntArray = integers("inputs")

    def outputs(self, inputs: int) -> int:
        require(np.sort(self.classes) == np.arange(inputs), "Softmax.classes does not name each class once")
        return inputs

    def bind(self, x: FloatArray, labels: IntArray, confidences: FloatArray, confident: bool) -> Call:
        return partial(_softmax, x, labels, confidences, self.classes, confident)


@dataclass(frozen=True, eq=False)
class Duels(Decider):
    """One-against-one voting on the pairs (0, 1), (0, 2), ..., (1, 2), ...; a score above 0 votes for the first.

    The first class with the most votes wins. The confidence is the logistic function of twice its worst score.
    """

    def outputs(self, inputs: int) -> int:
        classes = (1 + math.isqrt(1 + 8 * inputs)) // 2
        require(classes * (classes - 1) == 2 * inputs, "Duels does not have one score for each pair of classes")
        return classes

    def bind(self, x: FloatArray, labels: IntArray, confidences: FloatArray, confident: bool) -> Call:
        return partial(_duels, x, labels, confidences, np.zeros((2, self.outputs(len(x)))))


@loop
def first_largest(scores: FloatArray, row: int) -> int:
    best, top = 0, scores[0, row]
    for k in range(1, len(scores)):
        best, top = (k, scores[k, row]) if scores[k, row] > top else (best, top)
    return best


@loop
def softmax_of(scores: FloatArray, row: int, best: int) -> float:
    total = 0.0
    for k in range(len(scores)):
        total += exponential(scores[k, row] - scores[best, row])
    return 1 / total


@loop
def _softmax(
    x: FloatArray, labels: IntArray, confidences: FloatArray, classes: IntArray, confident: bool, rows: int
) -> None:
    for r in range(rows):
        best = first_largest(x, r)
        labels[r] = classes[best]
        if confident:
            confidences[r] = softmax_of(x, r, best)


@loop
def _duels(x: FloatArray, labels: IntArray, confidences: FloatArray, scratch: FloatArray, rows: int) -> None:
    votes, worst = scratch[0], scratch[1]
    for r in range(rows):
        votes[:] = 0.0
        worst[:] = np.inf
        pair = best = 0
        for i in range(len(votes)):
            for j in range(i + 1, len(votes)):
                score = x[pair, r]
                votes[i if score > 0 else j] += 1
                worst[i], worst[j] = min(worst[i], score), min(worst[j], -score)
                pair += 1
            best = i if votes[i] > votes[best] else best
        labels[r] = best
        confidences[r] = 1 / (1 + exponential(-2 * worst[best]))
