"""The sentences of a review."""

from bench_core.contracts.claims import title_of
from bench_core.reviewing.result import Review
from bench_core.reviewing.standing import Defeat, Standing, mean_ranks
from bench_core.standings.duels import Conclusion
from bench_core.text import counted, duration, listed, number, words
from bench_core.tuning import edge_warning


def summary(review: Review) -> list[str]:
    """Faults, then the claims, the standing, and the defeats."""
    sentences = [_faults(review), _claims(review)]
    if standing := review.standing:
        sentences += [_excesses(standing), _standing(standing, review.ok), _defeats(standing)]
        if standing.tuning:
            sentences.append(standing.overview.seen_in_tuning)
    sentences += [f"Not done. {each}" for each in review.omissions]
    return [each for each in sentences if each]


def _faults(review: Review) -> str | None:
    """A check that only repeats a broken claim is left to the sentence on the claims."""
    is_refuted = (review.claims["verdict"] == "violated").any()
    failed = [each for each in review.findings if each.status == "failed"]
    failed = [each for each in failed if not (is_refuted and each.check == "bound-holds")]
    if failed:
        names = listed([each.check for each in failed])
        return f"{review.learner} fails {names}: {failed[0].message.rstrip('.')}."
    if review.attack and review.attack.verdict == "failed":
        return f"{review.learner} {review.attack.finding}."
    if review.standing and (failures := review.standing.own_faults("failed")):
        where = listed([each.sequence for each in failures])
        return f"{review.learner} fails on {where}: {failures[0].reason}."
    return None


def _claims(review: Review) -> str | None:
    claims = review.claims[review.claims["verdict"] != "failed"]
    if claims.empty:
        is_unknown = review.omissions or review.attack
        return None if is_unknown else f"{review.learner} states no theorem."
    order = ["violated", "doubtful", "undecided", "not-applicable", "not-refuted"]
    rows = sorted(claims.to_dict("records"), key=lambda row: order.index(row["verdict"]))
    rates = {each.claim for each in (review.attack.claims if review.attack else ()) if each.is_rate}
    trivial = any("is trivial" in each.message for each in review.findings)
    clauses = []
    for row in rows:
        name = title_of(row["claim"], "bound", "claim `{}`")
        slack = f"the worst game found reaches {row['ratio']:.2f} of it"
        if row["claim"] in rates:
            slack = f"it needs a constant of {row['ratio']:.3g}"
        elif row["long_ratio"] < row["ratio"] - 0.005:
            slack += f", and {row['long_ratio']:.2f} from round 100 on"
        where = row["where"] if row["finding"].startswith("violates it as") else None
        said = {
            "violated": f"is broken on {where or 'a game with ' + row['where']}",
            "doubtful": "is doubtful, since the constant that it needs keeps growing",
            "undecided": "is undecided",
            "not-applicable": "applied to no game of the search",
            "not-refuted": f"was not refuted ({slack})",
        }
        clauses.append(f"{name} {said[row['verdict']]}")
    caution = " A check found a bound trivial: no learner could break it." if trivial else ""
    if any(each.has_underflow for each in (review.attack.claims if review.attack else ())):
        caution += " A weight underflowed there, so the code may be at fault and not the theorem."
    if review.lost_in_tuning:
        lost = listed([f"`{name}`" for name in review.lost_in_tuning])
        caution += f" With the tuned parameters, which are ranked below, {lost} never applied."
    return f"For {review.learner}, the {'; the '.join(clauses)}.{caution}"


def _excesses(standing: Standing) -> str | None:
    clauses = []
    for column, pairs in standing.excesses.get(standing.learner, {}).items():
        worst = max(pairs, key=lambda pair: pair.mean(column))
        most = worst.written(column, worst.view.quantity(column).acceptable_up_to)
        where = counted(len(pairs), "sequence")
        clauses.append(
            f"{words(column)} is above the acceptable {most} on {where}, "
            f"and reaches {worst.written(column)} on {worst.sequence}"
        )
    if not clauses:
        return None
    return f"Its {'; its '.join(clauses)}. There it ranks behind every rival with no such excess."


def _standing(standing: Standing, is_sound: bool) -> str:
    ranks, name = standing.overall, standing.learner
    if not standing.contests:
        said = "It finished no sequence that is the same for every learner, so it has no rank."
        own_games = [each for each in standing.adversaries if standing.pair_in(each)]
        if len(apart := mean_ranks(own_games)) > 1:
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
    own = next(each for each in ranks if each.learner == name)
    place = standing.place_in(ranks)
    said = f"By {metrics} on {sequences}, {name} is number {place} of {len(ranks)}"
    said += f", with a mean rank of {own.mean:.1f}"
    if rival := next((each for each in ranks if each.learner == standing.strongest_rival), None):
        said += f" against {rival.mean:.1f} for its strongest rival, {rival.learner}"
    places = {kind: standing.place_in(each) for kind, each in standing.by_kind.items()}
    if len(set(places.values())) > 1:
        best, worst = (choose(places, key=places.__getitem__) for choose in (min, max))
        said += f"; it is number {places[best]} on {best} data, and {places[worst]} on {worst} data"
    said += "." if is_sound or place > 1 else ". With its faults, that is no win."
    for column, contests in standing.by_other_quantities.items():
        if len(others := mean_ranks(contests)) > 1:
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
        f"It fares worst on {contest.title}, where it scores {own.written(contest.metric)} "
        f"and {rival.learner} scores {rival.written(contest.metric)}."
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
