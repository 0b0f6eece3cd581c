"""One `Game` that plays a whole batch shares only what is the same in every game."""

import copy
import gc
from itertools import chain

import numpy as np
import pytest
from numba.core.runtime import _nrt_python, rtsys

from bench_core import BanditLearner, BanditSequence, ExpertsLearner, ExpertsSequence, claim, play
from bench_core.game import Game
from bench_core.runner.batching import Batching
from bench_core.runner.one_run import Playing, execute, execute_together
from bench_core.runner.single import single_run
from bench_core.settings.experts.game import ExpertsGame
from bench_core.stacking import Apart
from tests.runner.test_batches import Equal, timeless
from tests.support import ROOT


def repeats(learner, sequence="iid-losses", count=6):
    return [single_run(learner, sequence, 30, repeat=n) for n in range(1, count + 1)]


def as_one_batch(learner, sequence="iid-losses", compiled=True):
    """Its outcomes, which must be those of the same runs by themselves."""
    runs = repeats(learner, sequence)
    batch = list(execute_together(runs, Playing(compiled)))
    assert [*map(timeless, batch)] == [timeless(execute(run, compiled)) for run in runs]
    assert {(each.status, each.compiled) for each in batch} == {("ok", compiled)}
    return batch


def in_any_batches(learner, sequence="iid-losses", compiled=False):
    runs = repeats(learner, sequence, count=8)
    found = list(chain(*Batching().batches(runs, Playing(compiled), cells=1)))
    assert [*map(timeless, found)] == [timeless(execute(run, compiled)) for run in runs]
    return found


@pytest.mark.parametrize(
    ("learner", "sequence"),
    [
        ("hedge", "iid-losses"),
        ("hedge", {"use": "iid-losses", "delay": 2}),
        ("hedge", "noisy-advice"),
        ("fixed-share", "shifting-experts"),
        ("thompson", {"use": "bernoulli-arms", "arms": 4}),
        ("exp3", "hit-heaviest"),
    ],
)
def test_compiled_repeats_get_what_they_get_alone(learner, sequence):
    assert len({each.curve["loss"].tobytes() for each in as_one_batch(learner, sequence)}) > 3


class Rebinding(ExpertsLearner):
    """Compiled, each round makes new arrays. Two of its others overlap."""

    compiled = True

    def __init__(self, problem):
        self.weights, self.counts = np.full(problem.dimension, 1.0), np.zeros(problem.dimension)
        self.first_counts, self.rng = self.counts[:2], problem.rng

    def predict(self):
        return self.weights / self.weights.sum()

    def update(self, losses):
        self.counts += losses
        self.first_counts += self.rng.random(2)
        self.weights = np.exp(-self.counts)

    def bound(self, trace):
        return len(self.counts) * trace.rounds


class Counted(Rebinding):
    built = 0

    def __init__(self, problem):
        super().__init__(problem)
        Counted.built += 1


def test_a_compiled_learner_and_its_twin_are_built_once_for_a_batch():
    as_one_batch(Counted)
    Counted.built = 0
    execute_together(repeats(Counted), Playing())
    assert Counted.built == 2


def test_the_arrays_that_compiled_copies_make_are_released_once_each():
    as_one_batch(Rebinding)
    gc.collect()
    _nrt_python.memsys_enable_stats()
    try:
        before = rtsys.get_allocation_stats()
        execute_together(repeats(Rebinding), Playing())
        gc.collect()
        after = rtsys.get_allocation_stats()
    finally:
        _nrt_python.memsys_disable_stats()
    assert after.mi_alloc - before.mi_alloc == after.mi_free - before.mi_free > 6 * 30


class DrawsAtFirst(Rebinding):
    def __init__(self, problem):
        super().__init__(problem)
        self.counts += problem.rng.random(problem.dimension)


class CopiesItsGenerator(Rebinding):
    def __init__(self, problem):
        super().__init__(problem)
        self.rng = copy.deepcopy(problem.rng)


class DrawsFromACopy(Rebinding):
    def __init__(self, problem):
        super().__init__(problem)
        self.counts += copy.deepcopy(problem).rng.random(problem.dimension)


class JumpsAhead(Rebinding):
    def __init__(self, problem):
        super().__init__(problem)
        self.counts += problem.rng.bit_generator.jumped().random_raw(problem.dimension) / 2**64


@pytest.mark.parametrize("learner", [DrawsAtFirst, CopiesItsGenerator, DrawsFromACopy, JumpsAhead])
def test_a_learner_that_starts_with_its_own_luck_is_built_for_each_game(learner):
    assert len({each.loss for each in as_one_batch(learner, "leader-trap")}) == 6


@pytest.mark.parametrize(
    ("use", "is_luck"),
    [
        (copy.deepcopy, False),
        (repr, False),
        (lambda rng: copy.deepcopy(rng).random(), True),
        (lambda rng: [kept := copy.deepcopy(copy.deepcopy(rng)), kept.random()], True),
        (lambda rng: rng.bit_generator.jumped().random_raw(), True),
    ],
)
def test_a_draw_that_leaves_the_generator_as_it_was_is_luck_too(use, is_luck):
    class Uses(Equal):
        def __init__(self, problem):
            self.kept = use(problem.rng)

    assert play(Uses, np.zeros((5, 10))).is_deterministic is not is_luck


class BoundDraws(Equal):
    def bound(self, trace):
        return 100 + self.rng.random()


class BoundKeepsAList(Equal):
    def bound(self, trace):
        self.seen.append(trace.loss[-1])
        return 100 + self.seen[0]


class BoundPreparesALemma(Equal):
    def bound(self, trace):
        self.allowance = 100.0
        return 100.0

    @claim("loss")
    def lemma(self, trace):
        return self.allowance + trace.comparator_loss


class LemmaReadsWhatTheBoundKept(BoundKeepsAList):
    @claim("loss")
    def lemma(self, trace):
        return 100 + sum(self.seen[:1])


@pytest.mark.parametrize(
    "learner", [BoundDraws, BoundKeepsAList, BoundPreparesALemma, LemmaReadsWhatTheBoundKept]
)
def test_a_claim_that_draws_or_stores_something_has_a_twin_for_each_game(learner):
    found = in_any_batches(learner)
    assert len({each.rulings[-1].columns["bound"] for each in found}) > 1


class BoundPreparesInPlace(Equal):
    def bound(self, trace):
        self.seen.append(100.0)
        return 100.0

    @claim("loss")
    def lemma(self, trace):
        return sum(self.seen) + trace.comparator_loss


def test_a_twin_that_is_built_late_makes_up_the_calls_that_it_missed():
    batch = as_one_batch({"use": Equal, "theorem": BoundPreparesInPlace}, compiled=False)
    assert all(each.rulings[1].columns["bound"] == 100 + each.comparator_loss for each in batch)


class SometimesMisread(Rebinding):
    """Its bound reads a number that only some games change."""

    def __init__(self, problem):
        super().__init__(problem)
        self.allowed, self.is_first = np.full(1, 100.0), True

    def update(self, losses):
        if self.is_first:
            self.allowed[0] += losses[0]
        self.is_first = False

    def bound(self, trace):
        return self.allowed[0]


def test_a_stale_read_is_found_in_just_those_copies_that_have_one():
    found = in_any_batches(SometimesMisread, compiled=True)
    assert {each.verdict for each in found} == {"holds", "undecided"}


class HasAPotential(Rebinding):
    @claim("loss", reads=["counts"])
    def bound(self, trace):
        return 30 + trace.state["counts"][:, -1]


def test_each_game_records_its_own_attributes():
    assert len({each.bound for each in as_one_batch(HasAPotential)}) > 1


class DrawsItsHypothesis(Equal):
    def __init__(self, problem):
        self.loss_range = (0.0, 1.0 if problem.rng.random() < 0.5 else 0.5)

    def bound(self, trace):
        return 100.0


def test_twins_that_declare_different_hypotheses_are_played_apart():
    found = in_any_batches(DrawsItsHypothesis)
    assert {each.verdict for each in found} == {"holds", "not-applicable"}


class DrawsItsRange(ExpertsSequence):
    dimension = 10

    def __init__(self, setup):
        self.rng, self.loss_range = setup.rng, (0.0, float(setup.rng.integers(1, 4)))

    def block(self, start, stop):
        return self.rng.random((stop - start, 10))


def test_sequences_that_promise_different_ranges_are_played_apart():
    assert len({each.regret_scale for each in in_any_batches("hedge", DrawsItsRange)}) == 3


_SCRATCH = np.empty((30, 10))


class SharesABuffer(ExpertsSequence):
    dimension = 10

    def block(self, start, stop):
        return self.setup.rng.random(out=_SCRATCH)


def test_a_block_is_copied_before_the_next_sequence_can_overwrite_it():
    assert len({each.loss for each in as_one_batch("hedge", SharesABuffer)}) == 6


class Arms(BanditSequence):
    dimension = 6

    def block(self, start, stop):
        return self.setup.rng.random((stop - start, 6))


class FillsInItsMeans(Arms):
    def __init__(self, setup):
        self.setup, self.means = setup, np.zeros(6)

    def block(self, start, stop):
        self.means[:] = self.setup.rng.random(6)
        return super().block(start, stop)


class CountsItsSwitches(Arms):
    switches = 0

    def block(self, start, stop):
        self.switches = int(self.setup.rng.integers(9))
        return super().block(start, stop)


class HasNoiseForEachArm(Arms):
    noise = np.linspace(1, 2, 6)


@pytest.mark.parametrize("sequence", [FillsInItsMeans, CountsItsSwitches, HasNoiseForEachArm])
def test_sequences_whose_declarations_change_or_have_another_form_are_played_apart(sequence):
    with pytest.raises(Apart):
        execute_together(repeats("ucb1", sequence), Playing(allow_compiling=False))


class KeepsItsTotals(Arms):
    totals: np.ndarray

    def block(self, start, stop):
        self.totals = (rewards := super().block(start, stop)).sum(axis=0)
        return rewards


def test_an_array_that_the_contract_does_not_name_is_not_watched():
    assert len({each.reward for each in as_one_batch("ucb1", KeepsItsTotals, compiled=False)}) == 6


def test_the_first_repeat_which_alone_is_drawn_is_played_apart():
    runs = [single_run("hedge", "iid-losses", 30, repeat=n) for n in range(2)]
    with pytest.raises(Apart):
        execute_together(runs, Playing(allow_compiling=False))


class FirstArm(BanditLearner):
    def predict(self):
        return 0

    def update(self, arm, reward):
        pass

    def bound(self, trace):
        return trace.rounds


def test_each_game_of_a_batch_has_its_own_reason_why_a_hypothesis_fails():
    batch = as_one_batch(FirstArm, "gaussian-arms", compiled=False)
    assert len({each.reason for each in batch}) == 6


def test_each_run_is_announced_before_it_plays_so_that_a_crash_is_known_to_be_its_own():
    announced, played = [], {}

    class Watched(Equal):
        def update(self, losses):
            played.setdefault(announced[-1], []).append(losses)

    runs = repeats(Watched)
    execute_together(runs, Playing(False, before_each=lambda run: announced.append(run.repeat)))
    for repeat, losses in played.items():
        game = play("hedge", "iid-losses", 30, repeat=repeat, record=True, compiled=False)
        np.testing.assert_array_equal(losses, game.history["losses"])
    assert len(played) == 6


def test_a_subclass_of_a_game_plays_one_match_unless_it_says_otherwise():
    class Derived(ExpertsGame):
        pass

    assert ExpertsGame.plays_batches and not Derived.plays_batches and not Game.plays_batches


@pytest.mark.parametrize("top", ["1.0", "1 + setup.rng.random()"])
def test_the_manuals_game_for_batches_scores_as_its_game_for_one_match(top, tmp_path):
    blocks = (ROOT / "docs" / "settings.md").read_text().split("```python")
    single, for_batches = (each.partition("```")[0] for each in blocks[1:3])
    single += (
        "class Rich(Buyers):\n    def __init__(self, setup):\n"
        f"        self.setup, self.top = setup, {top}\n"
    )
    derived = for_batches[for_batches.index("class ") :]
    batched = single.replace("SETTING =", f"{derived}\nSETTING =")
    batched = batched.replace("Buyers, Pricing)", "Buyers, PricingInBatches)")
    revenues = []
    for name, text in {"single": single, "batched": batched}.items():
        (path := tmp_path / f"{name}.py").write_text(text.replace('"pricing"', f'"{name}"'))
        found = in_any_batches(f"{path}:Fixed", f"{path}:Rich")
        revenues.append([(each.revenue, each.lost_revenue, each.bound) for each in found])
    assert revenues[0] == revenues[1] and len(set(revenues[0])) > 4
    batches = Batching().batches(repeats(f"{path}:Fixed", f"{path}:Rich"), cells=1)
    assert max(map(len, batches)) == (6 if top == "1.0" else 1)
