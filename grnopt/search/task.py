"""What a searcher is given. The task counts, caches and keeps the best, alike for all."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from grnopt._base.arrays import Floats, Ints, Values
from grnopt._base.clock import Stop
from grnopt._base.errors import GrnoptError
from grnopt.scoring.objective import GeneObjective, Objective, score_in_parallel
from grnopt.topology.space import Space
from grnopt.topology.wiring import Wiring

from .climbing import climb
from .ledger import Ledger
from .watching import Sighting, Watch

N_DRAWS = 40
_STALL = 500  # calls in a row that ask for nothing new
_SMALL = 2_000  # in a space up to this size moves too are cached, so that its end is noticed
_SLICE_SECONDS = 0.1  # the limits are checked about this often within a large batch


class Moves(NamedTuple):
    """Row i of `choices` is base number `bases[i]` plus choice `added[i]`, with its score."""

    choices: Ints
    bases: Ints
    added: Ints
    scores: Floats


@dataclass(frozen=True)
class Limits:
    budget: int | None = None
    patience: int | None = None
    #: This search's own share of the time, as a reading of the problem's clock.
    deadline: float = math.inf


class Task:
    """One search: of one gene's wirings if the objective splits by gene, else of whole networks.

    Scores are always to be maximised. Any call that evaluates may end the search, by raising an
    exception that the searcher must let pass.

    Attributes:
        space: the candidates.
        splits: whether this is the search of one gene, where moves are very cheap.
        log_probability: whether scores are log probabilities.
    """

    def __init__(
        self,
        objective: Objective,
        space: Space,
        *,
        higher_is_better: bool = True,
        log_probability: bool = False,
        seed: tuple[int, ...] = (0,),
        limits: Limits | None = None,
        ledger: Ledger | None = None,
        n_jobs: int = 1,
        on_progress: Callable[[int], object] | None = None,
        start: tuple[int, ...] | None = None,
        watch: Watch | None = None,
    ) -> None:
        self.space, self.log_probability = space, log_probability
        self.splits = isinstance(objective, GeneObjective) and len(space.genes) == 1
        self.ledger = ledger or Ledger()
        self._objective, self._sign = objective, 1.0 if higher_is_better else -1.0
        self._seed, self._limits = seed, limits or Limits()
        self._clock = objective.problem.clock
        self._n_jobs, self._on_progress = n_jobs, on_progress
        self._start, self._watch = start, watch
        self._cache: dict[int, float] = {}
        self._idle_calls = self._spent = 0
        self._slice = 1 << 13 if self.splits else 1

    @cached_property
    def rng(self) -> np.random.Generator:
        """The only source of randomness that a searcher may use."""
        return np.random.default_rng(self._seed)

    @property
    def budget(self) -> int | None:
        return self._limits.budget

    @property
    def patience(self) -> int | None:
        return self._limits.patience

    @property
    def n_evaluations(self) -> int:
        return self.ledger.used

    @property
    def best(self) -> Values:
        """The best candidate so far; the empty one before any evaluation."""
        return np.asarray(self.space.to_candidates(self.space.rows([self.best_choices]))[0])

    @property
    def best_choices(self) -> tuple[int, ...]:
        return self.ledger.best or ()

    @property
    def best_score(self) -> float:
        return self.ledger.score

    @property
    def has_hint(self) -> bool:
        """Whether anything says where to look: the scorer's hint, or the user's start."""
        return self._objective.hint is not None or self._start is not None

    @property
    def leads(self) -> Sequence[Sequence[int]] | None:
        """The objective's leads for this gene, if it has any."""
        return self._objective.leads.get(self.space.genes[0]) if self.splits else None

    def hint(self, candidates: ArrayLike) -> Floats:
        """A free, rough stand-in for `evaluate`, in its units. Zeros if the scorer has none."""
        rows = self.space.to_choices(candidates)
        hint = self._objective.hint
        if hint is None:
            return np.zeros(len(rows))
        if len(self.space.genes) == 1:
            return self.gene_hint(self.space, rows)
        return self._sign * hint.score(self.space.batch(rows))

    def gene_hint(self, space: Space, choices: Ints) -> Floats:
        """One gene's term of the hint, for rows of choices in one of `space.split()`."""
        hint = self._objective.hint
        if hint is None:
            return np.zeros(len(choices))
        return self._sign * hint.score_gene(space.genes[0], space.sets(choices))

    @cached_property
    def start(self) -> Values:
        """The user's start, or else where the hint is highest, or else the empty candidate."""
        if self._start is not None:
            return np.asarray(self.space.to_candidates(self.space.rows([self._start]))[0])
        hint = self._objective.hint
        if hint is None:
            return self.space.empty.copy()
        peaks = []
        for space in [self.space] if self.splits else self.space.split():
            search = Task(hint, space, higher_is_better=self._sign > 0)
            if space.n_variables and not self._clock.expired(0.5):
                search.run(climb)
            peaks.append(search.best)
        return np.concatenate(peaks)

    def evaluate(self, candidates: ArrayLike) -> Floats:
        """The scores of (n, variables) candidates. Repeats are free."""
        return self.evaluate_choices(self.space.to_choices(candidates))

    def seen(self, candidates: ArrayLike) -> list[bool]:
        """Which of the candidates `evaluate` has already scored."""
        return [key in self._cache for key in self.space.keys(self.space.to_choices(candidates))]

    def evaluate_choices(self, choices: Ints) -> Floats:
        """`evaluate` for rows of choices."""
        cache, keys = self._cache, self.space.keys(choices)
        new: dict[int, int] = {}
        for row, key in enumerate(keys):
            if key not in cache:
                new.setdefault(key, row)
        self._idle_calls = 0 if new else self._idle_calls + 1
        if not new:
            self._check_clock()
            if len(cache) >= self.space.size:
                raise Stop("exhausted")
            if self._idle_calls > _STALL:
                raise Stop("stall")
        if paid := [key for key in self.ledger.paid and new if key in self.ledger.paid]:
            rows = choices[[new.pop(key) for key in paid]]
            cache.update(zip(paid, self._spend(rows, free=True).tolist(), strict=True))
        if new:
            rows = choices if len(new) == len(keys) else choices[list(new.values())]
            cache.update(zip(new, self._spend(rows).tolist(), strict=True))
        return np.array([cache[key] for key in keys])

    def additions(
        self, bases: Ints, among: range | None = None, later: bool = False, itself: bool = False
    ) -> Moves:
        """Score `space.extend`: every way to add one choice to each row. This is the fast path."""
        moves = self.space.extend(bases, among, later, itself)
        if not len(moves.choices):
            return Moves(*moves, np.empty(0))
        if self.splits and self.space.size > _SMALL:
            return Moves(*moves, self._spend(moves.choices))
        return Moves(*moves, self.evaluate_choices(moves.choices))

    def sweep(self) -> None:
        """Score the whole space, and report the exact posterior if there is one."""
        mass, total, peak = np.zeros(self.space.n_choices), 0.0, -math.inf
        draws: list[Sequence[int]] = [()] * N_DRAWS
        for rows in self.space.enumerate():
            scores = self._spend(rows)
            if self.log_probability and self.best_score > -math.inf:
                shrink, peak = math.exp(peak - self.best_score), self.best_score
                weighty = np.flatnonzero(scores > peak - 45)
                weights = np.exp(scores[weighty] - peak)
                total, mass = total * shrink + weights.sum(), mass * shrink
                for column in rows[weighty].T:
                    mass += np.bincount(column, weights, len(mass))
                # Each draw moves into this block by the block's share of the mass so far.
                places = weights.cumsum().searchsorted(self.rng.random(N_DRAWS) * total)
                for draw in np.flatnonzero(places < len(weights)):
                    draws[draw] = rows[weighty[places[draw]]].tolist()
        if total:
            self.report(mass / total, draws)
        self.ledger.stopped_by = "exhausted"

    def report(self, probabilities: Floats, draws: Sequence[Sequence[int]] = ()) -> None:
        """Give the posterior probability of each choice, and any rows of choices drawn from it.

        They fill in the result's `probability` and `draws`.
        """
        space = self.space
        picks = self.rng.permutation(
            np.resize(self.rng.permutation(len(draws)), N_DRAWS * bool(draws))
        )
        rows = [tuple([choice for choice in draws[i] if choice >= 0]) for i in picks.tolist()]
        distinct = list(set(rows))
        wirings = dict(zip(distinct, space.networks(distinct) if rows else (), strict=True))
        self.ledger.draws = [wirings[row] for row in rows]
        present = np.bincount(space.choice_variables, probabilities, space.n_variables)
        variables = np.flatnonzero(space.optional & (present > 0))
        edges = space.targets[variables], space.regulators[variables]
        self.ledger.posterior = *edges, np.minimum(present[variables], 1.0)

    def note(self, text: str) -> None:
        """Tell the user something about this search. It is warned of and kept in the result."""
        self.ledger.notes.append(text)

    def run(self, search: Callable[[Task], object]) -> Ledger:
        """Run a search to its end, whatever ends it, and make sure that there is a best."""
        ledger, previous = self.ledger, self.ledger.best
        ledger.stopped_by, ledger.posterior, ledger.notes = "searcher", None, []
        ledger.draws = ()
        try:
            if previous is not None:
                self.rescore()
            elif self._start is not None or self.space.size == 1:
                ledger.best, ledger.used = self._start, 1
                self.rescore()
                self._tell(self.best_choices, ledger.score, improved=True)
            if self.space.size == 1:
                raise Stop("exhausted")
            with self._clock.abortable():
                search(self)
        except Stop as stop:
            ledger.stopped_by = stop.args[0]
        if self._clock.interrupted:
            ledger.stopped_by = "interrupt"
        if ledger.best is None:
            ledger.used = max(ledger.used, 1)
            self.rescore()
        if ledger.stopped_by == "searcher" and len(self._cache) >= self.space.size:
            ledger.stopped_by = "exhausted"
        ledger.paid.update(self._cache)
        return ledger

    def rescore(self) -> None:
        """Score the best so far under this task's objective, free of charge and of limits."""
        ledger, rows = self.ledger, self.space.rows([self.best_choices])
        scores = self._score(rows)
        last = ledger.history.pop() if ledger.history else None
        ledger.history = [row for row in ledger.history if row.score < scores[0]]
        ledger.best = None
        first, seconds = (last.evaluation, last.seconds) if last else (1, self._clock.elapsed)
        ledger.score = -math.inf
        ledger.record(rows, scores, self.space.choice_adds, first, seconds)
        self._cache[self.space.keys(rows)[0]] = float(scores[0])

    def offer(self, wiring: Wiring) -> None:
        """Score one gene's unsigned wiring, found elsewhere, whatever the limits say."""
        rows, ledger = self.space.choices_of([wiring.regulators]), self.ledger
        ledger.used += 1
        adds = self.space.choice_adds
        ledger.record(rows, self._score(rows), adds, ledger.used, self._clock.elapsed)

    def _check_clock(self) -> None:
        self._clock.check()
        if self._clock.elapsed >= self._limits.deadline:
            raise Stop("time_limit")

    def _allowance(self) -> int:
        """How many candidates may be scored before the limits are looked at again."""
        ledger, limits, allowed = self.ledger, self._limits, self._slice
        if limits.budget is not None:
            # A budget that covers the space is enough for every round.
            spent = ledger.used if limits.budget < self.space.size else self._spent
            allowed = min(allowed, limits.budget - spent)
            if allowed <= 0:
                raise Stop("budget")
        if limits.patience is not None and ledger.used < self.space.size:
            allowed = min(allowed, limits.patience - (ledger.used - ledger.improved_at))
            if allowed <= 0:
                raise Stop("patience")
        return allowed

    def _spend(self, rows: Ints, free: bool = False) -> Floats:
        ledger, done, slices = self.ledger, 0, []
        while done < len(rows):
            self._check_clock()
            part = rows[done : done + (self._slice if free else self._allowance())]
            began = time.perf_counter()
            slices.append(self._score(part))
            if len(part) == self._slice:
                pace = _SLICE_SECONDS * self._n_jobs**2 / (time.perf_counter() - began + 1e-9)
                self._slice = min(max(int(len(part) * min(pace, 16)), self._n_jobs), 1 << 16)
            (self._book_watched if self._watch else self._book)(part, slices[-1], free)
            done += len(part)
            if self._on_progress:
                self._on_progress(ledger.used)
        return slices[0] if len(slices) == 1 else np.concatenate(slices)

    def _book(self, rows: Ints, scores: Floats, free: bool) -> None:
        ledger = self.ledger
        first, charged = ledger.used + (not free), 0 if free else len(rows)
        # A move may be scored twice, but no search can try more than there is.
        ledger.used = min(ledger.used + charged, self.space.size)
        self._spent += charged
        ledger.record(rows, scores, self.space.choice_adds, first, self._clock.elapsed)

    def _book_watched(self, rows: Ints, scores: Floats, free: bool) -> None:
        """Row by row, so that a stop leaves the books as the onlooker saw them."""
        for i, score in enumerate(scores.tolist()):
            before = self.ledger.best
            self._book(rows[i : i + 1], scores[i : i + 1], free)
            if (improved := self.ledger.best != before) or not free:
                self._tell(rows[i].tolist(), score, improved=improved)

    def _tell(self, choices: Sequence[int], score: float, *, improved: bool) -> None:
        if self._watch and (improved or self._watch.everything):
            wirings, used = self.space.wirings(choices), self.ledger.sampled + self.ledger.used
            seen = Sighting(self._objective, wirings, self._sign * score, used, improved)
            if self._watch.tell(seen):
                raise Stop("callback")

    def _score(self, rows: Ints) -> Floats:
        objective = self._objective
        if self.splits and isinstance(objective, GeneObjective):
            scores = objective.score_gene(self.space.genes[0], self.space.sets(rows))
        else:
            scores = score_in_parallel(objective, self.space.batch(rows), self._n_jobs)
        if np.shape(scores) != (len(rows),):
            raise GrnoptError(
                f"The scorer must return one score for each of {len(rows)} candidates, "
                f"not an array of shape {np.shape(scores)}."
            )
        return np.multiply(scores, self._sign, dtype=float)
