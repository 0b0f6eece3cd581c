"""The tables of a review."""

from bench_core.report.grids import Grid
from bench_core.report.values import written
from bench_core.reviewing.result import Review
from bench_core.standings.contests import Contest
from bench_core.standings.one_learner import Standing
from bench_core.text import Number, duration, formatted, label, listed, number, words


def checks_grid(review: Review) -> Grid:
    rows = [{"check": f.check, "status": f.status, "message": f.message} for f in review.findings]
    return Grid("Checks", rows, is_saved=False)


def claims_grid(review: Review) -> Grid:
    rows = [
        {
            "claim": row["claim"],
            "verdict": row["verdict"],
            "ratio": formatted(row["ratio"], ".3f"),
            "from round 100": formatted(row["long_ratio"], ".3f"),
            "where": row["where"],
        }
        for row in review.claims.to_dict("records")
    ]
    return Grid("Claims", rows, is_saved=False)


def ranks_grid(standing: Standing, most: int | None = None) -> Grid:
    """Mean ranks, overall and by kind of data. With `most`: only the leaders, and the learner."""
    rows = []
    for line, (name, mean, interval, place) in enumerate(standing.overall.itertuples()):
        if most is None or line < most or name == standing.learner:
            spread = f" ± {interval:.1f}" if interval > 0 else ""
            row = {"place": formatted(place, "d"), "learner": name}
            row["mean rank"] = Number(f"{mean:.1f}{spread}", mean, interval if spread else 0)
            for kind, places in standing.by_kind.items():
                row[kind] = formatted(places["mean_rank"][name], ".1f")
            row["a round"] = duration(standing.costs[name][0])
            row["too high"] = ", ".join(map(words, standing.excesses.get(name, ())))
            rows.append(row | {"fault": "yes" if name in standing.discredited else ""})
    return Grid(
        "Mean ranks, overall and by kind of data (± is approximate)", rows if len(rows) > 1 else []
    )


def results_grid(standing: Standing, contests: list[Contest], title: str) -> Grid:
    """Learners by sequences, the best mean rank first."""
    names = [*standing.overall.index, *standing.overview.learners]
    rows = {name: {"learner": name, **{c.title: "" for c in contests}} for name in names}
    for contest in contests:
        has_format = bool(contest.view.quantity(contest.metric).format)
        for pair in contest.ranked:
            mean = pair.mean(contest.metric)
            mean = 0.0 if abs(mean) <= pair.rounding(contest.metric) else mean
            shown = written(pair, contest.metric) if has_format else number(mean, 3)
            rows[pair.learner][contest.title] = shown
    metrics = listed(list(dict.fromkeys(words(each.metric) for each in contests)) or [""])
    played = [row for row in rows.values() if any(row[each.title] for each in contests)]
    return Grid(f"{title}: mean {metrics}", played)


def defeats_grid(standing: Standing) -> Grid:
    rows = [
        {
            "sequence": contest.title,
            "its result": written(own, contest.metric),
            "best rival": rivals[0].learner,
            "rival's result": written(rivals[0], contest.metric),
            "conclusion": str(contest.beaten[rivals[0]][own]),
            "rivals that beat it": formatted(len(rivals), "d"),
            "rivals that played": formatted(len(contest.ranked) - 1, "d"),
        }
        for contest, own, rivals in standing.defeats
    ]
    return Grid("Where it is beaten", rows)


def tuning_grid(standing: Standing) -> Grid:
    record = standing.tuning or {"candidates": []}
    rows = [
        {
            "parameters": label("", {k: v for k, v in given.items() if v is not None}).strip("()")
            or "its own choice",
            "mean rank": formatted(record["mean_ranks"][place], ".1f"),
            **{title: number(values[place], 3) for title, values in record["values"].items()},
        }
        for place, given in enumerate(record["candidates"])
    ]
    return Grid("Each candidate, on the seeds that chose", rows)
