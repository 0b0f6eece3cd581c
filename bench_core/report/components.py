"""What `bench list` and `bench info` say of installed components."""

from typing import NamedTuple

from bench_core.contracts.setting import Setting
from bench_core.errors import InputError
from bench_core.registry import catalogue, docs
from bench_core.registry.catalogue import Entry
from bench_core.registry.parameters import ANY_OTHER, kind_of, parameters_of
from bench_core.report.grids import Grid
from bench_core.suite import files


class Description(NamedTuple):
    title: str
    text: str
    parameters: Grid
    shared: list[str]
    """The keys that it has in common with others of its kind."""


def listed(kind: str) -> list[dict[str, str]]:
    """A plugin that cannot be imported is listed with its error."""
    rows = []
    for entry in catalogue.entries(kind):
        row = {"name": catalogue.unique_name(entry), "setting": "", "package": entry.distribution}
        try:
            if kind == "suites":
                about = str(files.read(files.file_of(entry.load())).get("question", ""))
            elif kind == "settings":
                about = entry.load().about
            else:
                cls = entry.load()
                row["setting"], about = getattr(cls, "setting", ""), docs.headline(cls)
        except InputError as error:
            about = f"BROKEN. {error}"
        rows.append(row | {"about": about})
    return sorted(rows, key=lambda row: row["setting"])


def describe_component(entry: Entry) -> Description:
    loaded = entry.load()
    if entry.kind == "suites":
        file = files.file_of(loaded)
        return Description(f"{entry.name}: a suite, in {file}", files.text(file), Grid("", []), [])
    if isinstance(loaded, Setting):
        return _of_setting(entry, loaded)
    kind = kind_of(entry.name, loaded)
    parameters = parameters_of(loaded).values()
    rows = [
        {
            "parameter": "any other" if each.name == ANY_OTHER else each.name,
            "takes": each.description,
            "default": docs.default_text(each),
        }
        for each in parameters
        if not each.is_shared
    ]
    what = f"{getattr(loaded, 'setting', '')} {catalogue.SINGULAR[kind]}".strip()
    compiled = ", compiled" if getattr(loaded, "compiled", False) else ""
    title = f"{entry.name}: {what}{compiled}, from {entry.distribution}"
    shared = [each.name for each in parameters if each.is_shared]
    claims = docs.claim_statements(loaded) if kind == "learners" else []
    text = "\n\n".join(filter(None, [docs.docstring(loaded), *claims]))
    return Description(title, text, Grid("", rows), shared)


def _of_setting(entry: Entry, setting: Setting) -> Description:
    def named(bases: type | tuple[type, ...]) -> str:
        return " or ".join(
            f"`{b.__name__}`" for b in (bases if isinstance(bases, tuple) else [bases])
        )

    games = "; ".join(f"{named(a)} against {named(b)}" for a, b, _ in setting.games)
    text = f"{setting.about}\n\nPlayers: {games}."
    if any(setting.view.quantity(name).comparator for name in setting.view.table):
        text += f"\n\nComparator: {setting.view.comparator}."
    rows = [
        {"in the": place, "name": name, "meaning": str(meaning)}
        for place, names in {
            "trace": setting.trace,
            "results": setting.quantities,
        }.items()
        for name, meaning in names.items()
    ]
    return Description(
        f"{entry.name}: setting, from {entry.distribution}", text, Grid("", rows), []
    )
