"""The few sentences that answer a suite's question, from what was played and no more."""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import partial

from bench_core.contracts.claims import BOUND
from bench_core.report.overview import Overview
from bench_core.report.pairs import COLUMN_IN_TEXT, VERDICTS, Pair
from bench_core.report.rankings import Contest
from bench_core.report.sweeps import Sweep, sequence_sweeps
from bench_core.text import counted, listed, number, span, words

_MOST_SWEEPS = 4


def answer(overview: Overview) -> list[str]:
    """What went wrong comes first, and then what was asked, who leads, and the verdicts."""
    sweeps = [sweep for sweep in sequence_sweeps(overview.contests) if sweep.is_size]
    sentences = [
        *_faults(overview),
        _missing(overview),
        *overview.twins,
        *_summaries(overview),
        *map(_exponents, sweeps[:_MOST_SWEEPS]),
        _leads(overview),
        *_overlaps(overview),
        *_other_objectives(overview),
        _tuned(overview),
        _adaptive(overview),
        _worst_cases(overview),
        _tightest(overview),
        _tally(overview),
    ]
    return list(filter(None, sentences))


def _faults(overview: Overview) -> list[str]:
    openings = {"violated": "A bound was violated", "failed": "Failed", "timeout": "Out of time"}
    places, broken = (
        defaultdict(list),
        {(p.learner, p.sequence): p.broken_claims for p in overview.pairs},
    )
    for fault in overview.faults:
        names = sorted(broken[fault.learner, fault.sequence]) if fault.verdict == "violated" else []
        which = f" ({', '.join(names)})" if names != [BOUND] and names else ""
        places[fault.verdict].append(f"{fault.learner} on {fault.sequence}{which}")
    return [f"{openings[verdict]}: {listed(each)}." for verdict, each in places.items()]


def _missing(overview: Overview) -> str | None:
    if overview.is_whole:
        return None
    stored, planned = len(overview.results.runs), overview.results.manifest["planned_runs"]
    return f"These results are partial: {stored:,} of {planned:,} runs have finished."


def _summaries(overview: Overview) -> list[str]:
    """The sentences of each setting's own."""
    having: dict[str, list[Pair]] = defaultdict(list)
    for pair in overview.pairs:
        for sentence in pair.view.summary:
            if pair.can_fill(sentence):
                having[sentence].append(pair)
    return [_with_ranges(sentence, pairs) for sentence, pairs in having.items()]


def _with_ranges(sentence: str, pairs: list[Pair]) -> str:
    def range_of(column: str) -> str:
        return span([pair.mean(column) for pair in pairs], partial(pairs[0].written, column))

    return COLUMN_IN_TEXT.sub(lambda found: range_of(found[1]), sentence)


def _exponents(sweep: Sweep) -> str | None:
    learners = defaultdict(list)
    rates = {learner: sweep.rate(line) for learner, line in sweep.lines.items()}
    for learner in sorted((n for n in rates if rates[n].text), key=lambda n: rates[n].exponent):
        learners[rates[learner].text].append(learner)
    if not learners:
        return None
    powers = [f"{power} for {listed(names)}" for power, names in learners.items()]
    shown = "; ".join(powers) if len(powers) <= 4 else f"from {powers[0]} to {powers[-1]}"
    metric = words(sweep.metric)
    return f"On {sweep.title}, {metric} scales as {sweep.parameter} to the power {shown}."


def _leads(overview: Overview) -> str | None:
    """A winner is named only where its lead is exact or significant."""
    if not (ranked_comparisons := overview.ranked_comparisons):
        return None
    metrics = listed(list(dict.fromkeys(words(each.metric) for each in ranked_comparisons)))
    if not any(contest.can_tell for contest in ranked_comparisons):
        return f"The tables rank by {metrics}. Each pair played one game, so no lead can be tested."
    others = "all the others"
    if any(each.dropouts for each in ranked_comparisons):
        others += " that finished every repeat"
    void = [contest for contest in ranked_comparisons if _is_void(contest, overview)]
    exact = [each for each in ranked_comparisons if each.is_exact and each not in void]
    random = [each for each in ranked_comparisons if not each.is_exact and each not in void]
    sentences = []
    if void:
        sentences.append(f"No winner is named where the leader broke a claim: {_winners(void)}.")
    if leads := _winners(random):
        sentences.append(f"By {metrics}, significantly ahead of {others}: {leads}.")
        if rest := sum(not contest.leaders for contest in random):
            sentences.append(f"On {counted(rest, 'other sequence')}, no lead is significant.")
    elif random:
        where = "any other sequence" if void else "any sequence"
        where += " with randomness" if exact else ""
        sentences.append(f"By {metrics}, no learner is significantly ahead of {others} on {where}.")
    if leads := _winners(exact):
        sentences.append(f"Exact wins by {metrics}, in games with no randomness: {leads}.")
    if tied := [contest.title for contest in exact if not contest.leaders]:
        sentences.append(f"The exact results on {listed(tied)} show no winner by {metrics}.")
    return " ".join(sentences)


def _overlaps(overview: Overview) -> list[str]:
    return [
        f"The data of {contest.title} cannot tell which is best of "
        f"{listed([pair.learner for pair, rank in contest.ranks.items() if rank == 1])}."
        for contest in overview.ranked_comparisons[:_MOST_SWEEPS]
        if contest.is_estimated and not contest.leaders
    ]


def _is_void(contest: Contest, overview: Overview) -> bool:
    return any(pair.learner in overview.refuted for pair in contest.leaders)


def _other_objectives(overview: Overview) -> list[str]:
    """Who leads by each objective that the tables do not rank by."""
    others: dict[str, list[Contest]] = defaultdict(list)
    for contest in overview.ranked_comparisons:
        if len(contest.view.objectives) > 1:
            for name in set(contest.view.objectives) - {contest.metric}:
                other = replace(contest, metric=name)
                others[name] += [] if _is_void(other, overview) else [other]
    return [
        f"By {words(name)}, ahead of all the others: {_winners(contests) or 'nobody'}."
        for name, contests in sorted(others.items())
    ]


def _winners(contests: list[Contest]) -> str:
    wins = defaultdict(list)
    for contest in contests:
        if contest.leaders:
            wins[listed([pair.learner for pair in contest.leaders])].append(contest.title)
    return "; ".join(
        f"{who} on {listed(where) if len(where) < 3 else counted(len(where), 'sequence')}"
        for who, where in wins.items()
    )


def _tuned(overview: Overview) -> str | None:
    if not (records := overview.results.manifest.get("tuning")):
        return None
    said = f"Other seeds chose the parameters of {listed([each['learner'] for each in records])}."
    return " ".join(filter(None, [said, overview.seen_in_tuning]))


def _adaptive(overview: Overview) -> str | None:
    if not (count := sum(contest.is_adaptive for contest in overview.ranked_comparisons)):
        return None
    return (
        f"On {counted(count, 'sequence')} an adversary answers each learner's own moves, "
        "so the ranks there compare different games."
    )


def _worst_cases(overview: Overview) -> str | None:
    """Only where a round costs at most 1, since other sequences each have their own units."""
    contests = overview.ranked_comparisons
    kinds = {
        (c.metric, c.view.has_unit_losses and not c.view.quantity(c.metric).higher_is_better)
        for c in contests
    }
    everywhere = {each.learner for each in overview.standings if each.played == len(contests)}
    if len(contests) < 2 or len(everywhere) < 2 or kinds != {(contests[0].metric, True)}:
        return None
    metric = contests[0].metric
    pairs = sorted((p for c in contests for p in c.ranked), key=lambda pair: pair.mean(metric))
    worst = {pair.learner: pair.mean(metric) for pair in pairs if pair.learner in everywhere}
    learners = defaultdict(list)
    for learner in sorted(worst, key=worst.__getitem__):
        learners[number(worst[learner])].append(learner)
    if len(learners) == 1:
        return None
    low, *_, high = (f"{value} ({listed(names)})" for value, names in learners.items())
    among = "" if everywhere == {*overview.learners} else ", among those that played them all"
    return f"A learner's {words(metric)} on its worst sequence ranges from {low} to {high}{among}."


def _tightest(overview: Overview) -> str | None:
    held = [pair for pair in overview.pairs if pair.verdict == "holds" and pair.bound_ratio > 0]
    held = [pair for pair in held if not pair.bound_is_trivial]
    if len(held) < 2:
        return None
    pair = max(held, key=lambda each: each.bound_ratio)
    place = f"{pair.learner} on {pair.sequence}"
    when = f", at round {pair.bound_ratio_round:,}" if pair.bound_ratio_round else ""
    limit = (
        "its bound" if pair.first("claim") in (None, BOUND) else f"its claim {pair.first('claim')}"
    )
    share = f"{pair.bound_ratio:.3f} of {limit}{when}"
    return f"Where bounds held, {place} came nearest: {share}."


def _tally(overview: Overview) -> str | None:
    counts = Counter(pair.verdict for pair in overview.pairs)
    if not counts:
        return None
    tally = ", ".join(f"{counts[each]:,} {each}" for each in VERDICTS if counts[each])
    lead = "" if overview.faults or not counts["holds"] else "No bound was violated. "
    further = Counter(
        claim.verdict
        for pair in overview.pairs
        for name, claim in pair.claims.items()
        if name != pair.first("claim")
    )
    more = ", ".join(f"{further[each]:,} {each}" for each in VERDICTS if further[each])
    more = f" On their further claims: {more}." if more else ""
    return f"{lead}Verdicts on {counted(len(overview.pairs), 'pair')}: {tally}.{more}"
