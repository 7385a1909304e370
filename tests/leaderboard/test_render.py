from procbench_leaderboard.render.pages import render


def test_another_package_extends_the_base_page_with_its_own_template(tmp_path, monkeypatch):
    templates = tmp_path / "my_pages" / "templates"
    templates.mkdir(parents=True)
    (tmp_path / "my_pages" / "__init__.py").touch()
    (templates / "mine.html").write_text(
        '{% extends "base.html" %}{% block content %}{{ name }}{% endblock %}'
    )
    monkeypatch.syspath_prepend(tmp_path)

    page = render("mine.html", package="my_pages", name="<b>tea</b>")

    assert page.startswith("<!doctype html>")
    assert "&lt;b&gt;tea&lt;/b&gt;" in page
