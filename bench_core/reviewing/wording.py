"""The sentences of a review."""

from bench_core.contracts.claims import title_of
from bench_core.referee.verdicts import Verdict
from bench_core.report.answer import seen_in_tuning
from bench_core.report.findings import PairFinding, faults_in
from bench_core.report.values import written
from bench_core.reviewing.parts import ClaimResult, ReviewParts
from bench_core.standings.duels import Conclusion
from bench_core.standings.one_learner import Defeat, Standing
from bench_core.standings.places import places_on
from bench_core.text import counted, duration, listed, number, words
from bench_core.tuning import edge_warning


def summary(review: ReviewParts) -> list[str]:
    """Faults, then the claims, the standing, and the defeats."""
    sentences = [_faults(review), _claims(review)]
    if standing := review.standing:
        sentences += [_excesses(standing), _standing(standing, review.ok), _defeats(standing)]
        if standing.tuning:
            sentences.append(seen_in_tuning(standing.overview))
    sentences += [f"Not done. {each}" for each in review.omissions]
    return [each for each in sentences if each]


def _faults(review: ReviewParts) -> str | None:
    """A check that only repeats a broken claim is left to the sentence on the claims."""
    is_refuted = (review.claims["verdict"] == Verdict.VIOLATED).any()
    failed = [each for each in review.findings if each.status == "failed"]
    failed = [each for each in failed if not (is_refuted and each.check == "bound-holds")]
    if failed:
        names = listed([each.check for each in failed])
        return f"{review.learner} fails {names}: {failed[0].message.rstrip('.')}."
    for each in review.attacked:
        if each.verdict is Verdict.FAILED:
            return f"{review.learner} {each.finding}."
    if review.standing and (failures := own_faults(review.standing, Verdict.FAILED)):
        where = listed([each.sequence for each in failures])
        return f"{review.learner} fails on {where}: {failures[0].reason}."
    return None


def own_faults(standing: Standing, verdict: Verdict) -> list[PairFinding]:
    return [each for each in faults_in(standing.own_pairs) if each.verdict is verdict]


def _claims(review: ReviewParts) -> str | None:
    rows = [each for each in review.claim_results if each.verdict is not Verdict.FAILED]
    if not rows:
        is_unknown = review.omissions or review.attack
        return None if is_unknown else f"{review.learner} states no theorem."
    rates = {each.claim for each in review.attacked if each.is_rate}
    clauses = [
        f"{title_of(row.claim, 'bound', 'claim `{}`')} {_verdict_on(row, row.claim in rates)}"
        for row in sorted(rows, key=lambda row: row.verdict.place())
    ]
    caution = ""
    if trivial := review.standing and review.standing.trivial_claims:
        names = listed([f"`{name}`" for name in trivial])
        caution += f" In the field's games {names} was trivial: no learner could break it."
    if any(each.has_underflow for each in review.attacked):
        caution += " A weight underflowed there, so the code may be at fault and not the theorem."
    if review.claims_voided_by_tuning:
        lost = listed([f"`{name}`" for name in review.claims_voided_by_tuning])
        caution += f" With the tuned parameters, which are ranked below, {lost} never applied."
    return f"For {review.learner}, the {'; the '.join(clauses)}.{caution}"


def _verdict_on(row: ClaimResult, is_rate: bool) -> str:
    match row.verdict:
        case Verdict.VIOLATED:
            return f"is broken on {'' if row.is_from_field else 'a game with '}{row.where}"
        case Verdict.DOUBTFUL:
            return "is doubtful, since the constant that it needs keeps growing"
        case Verdict.NOT_APPLICABLE:
            return "applied to no game of the search"
        case Verdict.NOT_REFUTED if row.ratio is None:
            return "was not refuted"
        case Verdict.NOT_REFUTED if is_rate:
            return f"was not refuted (it needs a constant of {row.ratio:.3g})"
        case Verdict.NOT_REFUTED if row.ratio is not None:
            slack = f"the worst game found reaches {row.ratio:.2f} of it"
            if row.long_ratio is not None and row.long_ratio < row.ratio - 0.005:
                slack += f", and {row.long_ratio:.2f} from round 100 on"
            return f"was not refuted ({slack})"
    return "is undecided"


def _excesses(standing: Standing) -> str | None:
    clauses = []
    for column, pairs in standing.excesses.get(standing.learner, {}).items():
        worst = max(pairs, key=lambda pair: pair.mean(column))
        most = written(worst, column, worst.view.quantity(column).acceptable_up_to)
        where = counted(len(pairs), "sequence")
        clauses.append(
            f"{words(column)} is above the acceptable {most} on {where}, "
            f"and reaches {written(worst, column)} on {worst.sequence}"
        )
    if not clauses:
        return None
    return f"Its {'; its '.join(clauses)}. There it ranks behind every rival with no such excess."


def _standing(standing: Standing, is_sound: bool) -> str:
    ranks, name = standing.overall, standing.learner
    if not standing.contests:
        said = "It finished no sequence that is the same for every learner, so it has no rank."
        own_games = [each for each in standing.adversaries if standing.pair_in(each)]
        if len(apart := places_on(own_games)) > 1:
            said += (
                f" Where each learner has a game of its own, its {words(own_games[0].metric)} is "
                f"number {standing.place_in(apart)} of {len(apart)}: see the table of adversaries."
            )
        return said
    sequences = counted(len(standing.contests), "sequence")
    if len(standing.overview.learners) < 2:
        return f"No rival is installed that plays the same game. It played {sequences} alone."
    if len(ranks) < 2:
        return f"No rival played all of its {sequences}, so it has no overall rank."
    metrics = listed(list(dict.fromkeys(words(each.metric) for each in standing.contests)))
    place, means = standing.place_in(ranks), ranks["mean_rank"]
    said = f"By {metrics} on {sequences}, {name} is number {place} of {len(ranks)}"
    said += f", with a mean rank of {means[name]:.1f}"
    if rival := standing.strongest_rival:
        said += f" against {means[rival]:.1f} for its strongest rival, {rival}"
    places = {kind: standing.place_in(each) for kind, each in standing.by_kind.items()}
    if len(set(places.values())) > 1:
        best, worst = (choose(places, key=places.__getitem__) for choose in (min, max))
        said += f"; it is number {places[best]} on {best} data, and {places[worst]} on {worst} data"
    said += "." if is_sound or place > 1 else ". With its faults, that is no win."
    for column, contests in standing.by_other_quantities.items():
        if len(others := places_on(contests)) > 1:
            where = counted(len(contests), "sequence")
            said += f" By {words(column)} on {where}, it is number {standing.place_in(others)}"
            said += f" of {len(others)}."
    return said


def _defeats(standing: Standing) -> str | None:
    if len(standing.overview.learners) < 2 or not standing.contests:
        return None
    if not (defeats := standing.defeats):
        if not any(each.can_tell for each in standing.contests):
            return "These games cannot show whether any difference is more than luck."
        apart = "That excess apart, no" if standing.learner in standing.excesses else "No"
        return f"{apart} rival was shown to be better on any of them."
    contest, own, rivals = max(defeats, key=_severity)
    rival = next((each for each in rivals if each.learner not in standing.discredited), rivals[0])
    usually = sum({*map(e.conclusion, e.rivals)} == {Conclusion.USUALLY} for e in defeats)
    kinds = {"exactly or on average": len(defeats) - usually, "in most games": usually}
    how = " and ".join(f"{kind} on {count}" for kind, count in kinds.items() if count)
    return (
        f"Some rival is better {how} of them. "
        f"It fares worst on {contest.title}, where it scores {written(own, contest.metric)} "
        f"and {rival.learner} scores {written(rival, contest.metric)}."
    )


def _severity(defeat: Defeat) -> float:
    """Sequences have units of their own, so it is the share of the field that wins."""
    return len(defeat.rivals) / len(defeat.contest.ranked)


def on_tuning(standing: Standing) -> str:
    if not (record := standing.tuning):
        has_others = standing.overview.results.manifest.get("tuning")
        return (
            f"It was not tuned{', although some rivals were' if has_others else ''}. `Candidates` "
            "on a parameter, or `--tune KEY=A,B,C`, tunes it and shows how much the choice matters."
        )
    spreads = {
        title: (min(known), max(known))
        for title, values in record["values"].items()
        if (known := [each for each in values if each is not None])
    }
    fixed, how = len(record["fixed_data"]), "on other seeds"
    if fixed >= len(standing.overview.contests):
        how = "on these very data"
    elif fixed:
        how += f", but on the same data for {counted(fixed, 'sequence')}"
    said = f"Tuned {how}, the best of {len(record['candidates'])} was {record['learner']}."
    if spreads:
        title = max(spreads, key=lambda each: spreads[each][1] - spreads[each][0])
        low, high = map(number, spreads[title])
        said += f" The choice matters most on {title}, where results range from {low} to {high}."
    if record["at_edge"]:
        said += f" However, {edge_warning(record)}"
    return said


def on_cost(standing: Standing) -> str | None:
    if standing.learner not in standing.costs:
        return None
    seconds, is_compiled = standing.costs[standing.learner]
    said = f"A round costs {duration(seconds)}{'' if is_compiled else ', interpreted'}"
    if rival := standing.strongest_rival:
        theirs, rival_is_compiled = standing.costs[rival]
        said += f", and one of {rival} {duration(theirs)}"
        if rival_is_compiled and not is_compiled:
            said += ", compiled. `compiled = True` would make that a fair comparison"
    return f"{said}."
