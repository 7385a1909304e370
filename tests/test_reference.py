"""Every public name is documented, its examples run, and docs/api.md says the same."""

import doctest

import griffe
import pytest

from docs import reference

ENTRIES = [each for entry in reference.entries() for each in (entry, *entry.methods)]


def missing(entry):
    """What a name's docstring lacks. Only a method or a class may do without an example."""
    lacks = []
    if not entry.summary:
        lacks.append("a summary")
    names = [argument.name for argument in entry.arguments]
    names += [attribute.source.name for attribute in entry.attributes]
    lacks += [f"`{name}`" for name in names if not entry.described(name)]
    documented = [item.name.lstrip("*") for item in entry.items("parameters", "attributes")]
    lacks += [f"a use for `{name}`" for name in documented if name not in names]
    if entry.source.is_function:
        if str(entry.source.returns) != "None" and not entry.items("returns", "yields"):
            lacks.append("Returns:")
        is_method = entry.source.parent.is_class
        if not is_method and not any(">>>" in example for example in entry.examples):
            lacks.append("Example:")
    return lacks


def test_every_public_name_has_its_arguments_result_and_example():
    assert {entry.name: missing(entry) for entry in ENTRIES if missing(entry)} == {}


def test_a_bare_docstring_is_found_lacking():
    code = 'def f(a) -> int:\n    """Do it.\n\n    Args:\n        b: Renamed.\n    """'
    with griffe.temporary_visited_module(code, docstring_parser="google") as module:
        lacks = missing(reference.Entry("f", None, module["f"]))
    assert lacks == ["`a`", "a use for `b`", "Returns:", "Example:"]


@pytest.mark.parametrize("entry", [e for e in ENTRIES if e.examples], ids=lambda e: e.name)
def test_the_example_gives_what_it_shows(entry, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    exec(reference.EXAMPLE_IMPORTS, names)
    text = "\n".join(entry.examples)
    examples = doctest.DocTestParser().get_doctest(text, names, entry.name, None, 0)
    report = []
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
    assert runner.run(examples, out=report.append).failed == 0, "".join(report)


def test_the_page_is_current():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.page(), "Run `make api`."
