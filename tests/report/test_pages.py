"""The pages, in headless Chromium. A test fails if its page raises an error, or asks for any other file."""

import shutil

import pytest
from paper_trees import FIGURE_12, MAKE_ON, blocks_policy, p_tree
from playwright.sync_api import sync_playwright
from small_datasets import write_ace
from small_worlds import FERRY, ferry_policy, ferry_problem, write_world

import relrl
from relrl.logic.printer import format_term
from relrl.logic.reader import parse_rules
from relrl.report import figures
from relrl.report.pages import policy_page
from relrl.report.results import markdown_table
from relrl.studies.study import Outcome, grid

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
MARKUP = "</script><script>alert(1)</script><img src=x><!--&amp;\"'"
IN_ORDER = "makeOn(A, B) :- goal_on(A, B), not unachieved_on(B, _), not (goal_on(B, C), unachieved_on(C, _))."

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])


@pytest.fixture
def visit(browser, tmp_path):
    page, files, faults = browser.new_page(offline=True), [], []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url in files or faults.append(request.url))

    def open_page(html, place=""):
        file = tmp_path / f"{len(files)}.html"
        file.write_text(html, encoding="utf-8")
        files.append(file.as_uri())
        page.goto(files[-1] + place)
        return page

    yield open_page
    page.close()
    assert faults == []


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def ferry(tmp_path, *rules):
    return relrl.explain(ferry_policy(*rules), relrl.pddl(*write_world(tmp_path, FERRY, {"p.pddl": ferry_problem(2)})))


def test_scrubbing_either_way_shows_the_simulators_states(visit):
    world = relrl.blocks("tower", 3)
    explanation, simulator = relrl.explain(p_tree(FIGURE_12), world), relrl.Simulator(world)
    states = [simulator.reset(seed=0).facts, *(simulator.step(action).facts for action in explanation.actions)]
    page = visit(explanation.html())
    for taken in [*range(explanation.steps, -1, -1), explanation.steps - 1]:
        page.locator("#slider").fill(str(taken))
        facts = {str(fact) for fact in states[taken] if fact.name in ("on", "clear")}
        assert set(texts(page, "#facts > div > .chips code")) == facts
        towers = page.locator("#towers").get_attribute("aria-label").partition(": ")[2].split("; ")
        drawn = {f"on({x}, {y})" for own in map(str.split, towers) for x, y in zip(own, ["table", *own], strict=False)}
        assert drawn == {fact for fact in facts if fact.startswith("on")}
    assert texts(page, "#why h2") == [str(explanation.actions[-1])]
    assert texts(page, ".tree [aria-current] .leaf") == ["optimal"]


def test_a_step_shows_its_rule_and_reasons_and_each_rule_its_count(visit, tmp_path):
    page = visit(ferry(tmp_path).html(), "#step-3")
    assert texts(page, "#position") == ["Step 3 of 7"]
    assert texts(page, "[aria-current] > code") == ["debark(Car, Loc) :- goal_at(Car, Loc)."]
    assert "Loc = east" in texts(page, ".choice .chips code")
    assert "'at-ferry'(east)" in texts(page, ".reasons code")
    assert texts(page, ".fired") == [f"{count}\N{MULTIPLICATION SIGN}" for count in (2, 2, 2, 1)]
    assert page.locator("#stage").is_hidden()


def test_keys_buttons_and_counts_move_through_the_episode(visit, tmp_path):
    page = visit(ferry(tmp_path).html())
    for move, position in [
        (lambda: page.keyboard.press("ArrowRight"), "Step 2 of 7"),
        (lambda: page.keyboard.press("End"), "The end"),
        (page.locator("#back").click, "Step 7 of 7"),
        (page.locator(".fired").last.click, "Step 4 of 7"),
    ]:
        move()
        assert texts(page, "#position") == [position]
    page.locator("#filter").fill("FERRY")
    assert texts(page, "#facts code") == ["'at-ferry'(east)"]
    page.locator("#play").click()
    page.locator("#position", has_not_text="Step 4").wait_for()


def test_a_step_in_a_subroutine_leads_back_to_its_call(visit):
    explanation = relrl.explain(blocks_policy(IN_ORDER, MAKE_ON), relrl.blocks("tower", 9))
    turn = next(turn for turn in explanation if len(turn.choices) == 1)
    page = visit(explanation.html(), f"#step-{turn.number}")
    assert texts(page, ".stack code") == [str(turn.stack[0])]
    assert texts(page, ".calling > code") == [IN_ORDER]
    page.locator(".stack button").click()
    assert texts(page, ".choice h3")[0] == f"Rule 1 calls {turn.stack[0]}"


def test_a_failure_opens_at_its_loop_or_at_what_the_rules_lack(visit, tmp_path):
    page = visit(ferry(tmp_path, "board(_, _).\ndebark(_, _).").html())
    assert texts(page, "#why .status") == ["in the loop"]
    page = visit(ferry(tmp_path, "board(_, _).").html())
    assert texts(page, "#why .miss > summary") == ["Rule 1 lacks empty, for the action to be legal"]


def test_an_episode_of_no_steps_and_a_long_one_at_random(visit):
    world = relrl.blocks("stack", 300)
    assert texts(visit(relrl.explain(None, relrl.with_goal(world, "clear(_)")).html()), "#why h2") == [
        "Solved in 0 steps"
    ]
    page = visit(relrl.explain(None, world, max_steps=2000).html(steps=[]), "#step-1500")
    assert texts(page, "#position") == ["Step 1,500 of 2,000"]


def test_a_derived_predicate_is_defined_under_the_first_rule_that_needs_it(visit):
    page = visit(policy_page(blocks_policy(IN_ORDER, MAKE_ON), "towers.pl"))
    assert texts(page, ".part:last-child .line:nth-child(2) .definition code") == [
        "above(X, Y) :- on(X, Y), block(Y).",
        "above(X, Z) :- on(X, Y), above(Y, Z).",
    ]


def test_policies_trees_and_explanations_sit_side_by_side_in_a_notebook(visit, tmp_path):
    tree, explanation = relrl.induce(write_ace(tmp_path)).tree, ferry(tmp_path)
    cells = [shown._repr_html_() for shown in (ferry_policy(), tree, explanation, explanation)]
    page = visit(f"<!doctype html><meta charset=utf-8><code id=own>x</code>{''.join(cells)}")
    assert len(texts(page, ".card .rules .line")) == 4
    assert texts(page, ".card .leaf") == ["careful", "plain", "empty"]
    assert page.locator("#own").evaluate("own => getComputedStyle(own).fontFamily") == "monospace"
    first, second = (page.frame_locator("iframe").nth(number) for number in range(2))
    first.locator("#forward").click()
    assert texts(first, "#position") + texts(second, "#position") == ["Step 2 of 7", "Step 1 of 7"]


class Hostile:
    signature = relrl.Signature(MARKUP, {MARKUP: ("object",)}, {"go": ("object",)})

    def reset(self, seed=None):
        return [(MARKUP, MARKUP)], [(MARKUP, "home")]

    def legal_actions(self):
        return [("go", MARKUP)]

    def step(self, action):
        return [], -1, False, False


def test_a_derived_goal_is_not_shown_as_missing_when_it_holds(visit, tmp_path):
    domain = FERRY.replace("(empty))\n", "(empty) (done))\n  (:derived (done) (not (empty)))\n", 1)
    world = relrl.pddl(*write_world(tmp_path, domain, {"p.pddl": ferry_problem(goal="(done)")}))
    explanation = relrl.explain(None, world)
    assert explanation.status == "solved"
    assert texts(visit(explanation.html()), ".goal") == ["Goal:done"]


def test_a_name_that_is_markup_stays_text(visit):
    name = format_term(MARKUP)
    rules = parse_rules(f"go(X) :- {format_term(MARKUP + '2')}(X), X = {name}.")
    policy = relrl.Policy(
        Hostile.signature, rules, background=parse_rules(f"{format_term(MARKUP + '2')}(X) :- {name}(X).")
    )
    page = visit(relrl.explain(policy, Hostile()).html(), "#step-1")
    assert texts(page, "#why h2") == [f"go({name})"]
    assert f"{name}({name})" in texts(page, "#facts code")
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)
    page = visit(policy_page(policy, MARKUP))
    assert texts(page, "h1, .kind") == [f"Policy for {MARKUP}", MARKUP]
    assert texts(page, ".line > code") == [str(rules[0]).replace("\n    ", " ")]
    assert page.locator("script, img").count() == 0


def test_a_studys_report_has_its_table_figure_and_texts_as_text(visit, tmp_path):
    names = [MARKUP, "*a* | [b](c) `d` _e_"]

    class Names:
        def jobs(self, quick):
            return grid(range(1), learner=names)

        def run(self, job):
            return Outcome([{}], {"policy": f"{MARKUP} {job.label}"})

        def report(self, results, finished, folder):
            figures.save(figures.panels(1, 1)[0], folder / "empty.png")
            return f"# Names\n\n{MARKUP[:34]}\n\n{markdown_table(['Name'], [[name] for name in names])}"

    relrl.reproduce(Names(), tmp_path / "study", jobs=1)
    page = visit((tmp_path / "study" / "report.html").read_text())
    assert (texts(page, "h1"), texts(page, ".prose p"), texts(page, "td")) == (["Names"], [MARKUP[:34]], names)
    assert texts(page, "pre") == [f"{MARKUP} {name}" for name in names]
    assert page.locator("img, script").evaluate_all("all => all.map(one => one.naturalWidth > 0)") == [True]
