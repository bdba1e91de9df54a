"""Web pages that need no other file and no network. All that comes from a user is escaped, in data and in markup."""

import base64
import functools
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
from markupsafe import Markup

from relrl.bulk import rarely_collecting
from relrl.induction.tree import Tree
from relrl.policy.policy import Policy
from relrl.report.policy_view import PartView, policy_parts, tree_part

if TYPE_CHECKING:  # It imports the engine, which `show` need not wait for.
    from relrl.policy.explaining.explanation import Explanation

_INTERVAL = re.compile(r"\([-+\d.,e%]+ to [-+\d.,e%]+\)(?=</td>)")


@rarely_collecting()
def policy_page(shown: Policy | Tree, title: str) -> str:
    return _render("policy.html", title=title, subject=_subject(shown), parts=_parts(shown))


def card(shown: Policy | Tree) -> str:
    """A policy or a tree for a notebook's cell. It has no script, and its style reaches nothing else."""
    return _render("card.html", subject=_subject(shown), parts=_parts(shown))


@rarely_collecting()
def explanation_page(explanation: "Explanation", steps: Iterable[int] | None = None) -> str:
    from relrl.policy.explaining.text import outcome, remarks
    from relrl.report.episode_view import episode_data

    return _render(
        "episode.html",
        title=Path(explanation.problem).name,
        explanation=explanation,
        outcome=outcome(explanation),
        remarks=remarks(explanation),
        parts=policy_parts(explanation.policy, explanation.fired) if explanation.policy else [],
        data=episode_data(explanation, steps),
    )


def framed(page: str) -> str:
    """A whole page for a notebook's cell, where its script cannot reach the notebook."""
    return _render("frame.html", page=page)


def study_page(
    title: str, summary: str, figures: Sequence[Path], facts: Mapping[str, str], texts: Mapping[str, Mapping[str, str]]
) -> str:
    """`summary` is Markdown, and `texts` has the named texts of some runs."""
    from markdown_it import MarkdownIt

    markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    tokens = markdown.parse(summary)
    if tokens and tokens[0].tag == "h1":
        title, tokens = "".join(part.content for part in tokens[1].children or ()), tokens[3:]
    html = markdown.renderer.render(tokens, markdown.options, {})
    body = Markup(_INTERVAL.sub(r'<span class="meaning">\g<0></span>', html))
    images = {figure.stem: base64.b64encode(figure.read_bytes()).decode() for figure in figures}
    return _render("study.html", title=title, body=body, images=images, facts=facts, texts=texts)


def _subject(shown: Policy | Tree) -> str:
    return f"Decision tree for {shown.target.atom}" if isinstance(shown, Tree) else f"Policy for {shown.signature.name}"


def _parts(shown: Policy | Tree) -> list[PartView]:
    return [tree_part(shown)] if isinstance(shown, Tree) else policy_parts(shown, {})


def _render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("relrl.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters["thousands"] = "{:,}".format
    return environment
