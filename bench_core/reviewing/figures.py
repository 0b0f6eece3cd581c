"""The figures of a review: the learner beside its rivals on each sequence."""

from dataclasses import replace

from bench_core.report.drawings import Axis, Drawing, Panel
from bench_core.report.figures import mean_curve
from bench_core.report.looks import BLACK, Look, looks_after
from bench_core.standings.contests import Contest
from bench_core.standings.one_learner import Standing
from bench_core.text import words


def beside_rivals(standing: Standing) -> list[Drawing]:
    """On each sequence: the learner, the best there, and the nearest on either side of it."""
    shown = {contest: _neighbours(standing, contest) for contest in standing.contests}
    drawings, contests, looks = [], list(shown), dict[str, Look]()
    for start in range(0, len(contests), 3):  # so that no figure has more rivals than colours
        group = contests[start : start + 3]
        rivals = dict.fromkeys(n for each in group for n in shown[each] if n != standing.learner)
        looks |= looks_after(looks, list(rivals))
        own = {standing.learner: Look(BLACK)}
        panels = [_panel(standing, each, shown[each], looks | own) for each in group]
        note = "Means over the repeats. The learner is the thick line."
        drawings.append(Drawing("Beside its nearest and best rivals", panels, note))
    return drawings


def _neighbours(standing: Standing, contest: Contest) -> list[str]:
    names = [pair.learner for pair in contest.ranked]
    place = names.index(standing.learner)
    return list(dict.fromkeys([standing.learner, names[0], *names[max(place - 1, 0) : place + 2]]))


def _panel(standing: Standing, contest: Contest, names: list[str], looks: dict[str, Look]) -> Panel:
    own = standing.pair_in(contest)
    assert own
    quantity = contest.metric if own.curve(contest.metric) else contest.view.curves[0]
    marks = []
    for name in names:
        if (pair := contest.ranked_pair(name)) and (curve := pair.curve(quantity)):
            mark = mean_curve(curve, name, Look(looks[name].colour))
            is_own = name == standing.learner
            marks.append(replace(mark, size=2.6) if is_own else replace(mark, size=1.4, band=None))
    up = Axis(words(quantity), is_log=contest.view.quantity(quantity).tends_to_zero)
    thinned = [each.thinned() for each in marks]
    return Panel(Axis(contest.view.curves_count), up, thinned, contest.title)
