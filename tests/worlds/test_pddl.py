import errno
import os
import random
import re

import pytest

import relrl
from relrl import limits
from relrl.errors import InputError
from relrl.logic.printer import format_body
from relrl.logic.terms import Term, Var
from relrl.worlds.model import Effect
from relrl.worlds.pddl import format_plan

DOMAIN = """(define (domain post)
  (:types van bike - vehicle town)
  (:constants depot - town)
  (:predicates (at ?v - vehicle ?t - town) (road ?from ?to - town) (served ?t - town) (busy ?t - town))
  (:functions (total-cost) (toll ?from ?to - town) - number)
  (:action drive
    :parameters (?v - vehicle ?from ?to - town)
    :precondition (and (at ?v ?from) (road ?from ?to))
    :effect (and (not (at ?v ?from)) (at ?v ?to))))
"""
PROBLEM = """(define (problem round) (:domain post)
  (:objects v - van b - bike north south - town)
  (:init (at v depot) (road depot north))
  (:goal (at v north)))
"""
PRECONDITION, ADD, GOAL, FACT = "(road ?from ?to))", "(at ?v ?to)", "(at v north)", "(road depot north)"


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Reads the two files above, with some text replaced."""
    monkeypatch.chdir(tmp_path)

    def read(*changes, domain=DOMAIN, problem=PROBLEM):
        for old, new in changes:
            assert (domain + problem).count(old) == 1
            domain, problem = domain.replace(old, new), problem.replace(old, new)
        (tmp_path / "d.pddl").write_bytes(domain.encode(errors="surrogateescape"))
        (tmp_path / "p.pddl").write_bytes(problem.encode(errors="surrogateescape"))
        world = relrl.pddl("d.pddl", "p.pddl")
        return world, *world.problems()

    return read


def requiring(condition):
    return PRECONDITION, f"(road ?from ?to) {condition})"


def causing(effect):
    return ADD, f"{ADD} {effect}"


def starting(facts):
    return FACT, f"{FACT} {facts}"


def declaring(section):
    return "(:action", f"{section} (:action"


def measuring(metric):
    return GOAL, f"{GOAL}) (:metric {metric}"


def precondition_of(world):
    return format_body(world.domain.schemas[0].precondition)


def test_a_strips_action_becomes_a_schema_that_costs_one(read):
    world, _ = read()
    [schema] = world.domain.schemas
    vehicle, start, end = Var("V"), Var("From"), Var("To")
    assert schema.action == ("drive", vehicle, start, end)
    assert precondition_of(world) == "at(V, From), road(From, To), vehicle(V), town(From), town(To)"
    assert schema.effects == (Effect((Term("at", vehicle, end),), (Term("at", vehicle, start),), cost=1),)
    assert schema.where == ("d.pddl", 6, 3)


def test_a_problem_has_the_constants_and_each_true_fact_once(read):
    _, problem = read(starting("(at v depot) (not (served north))"), ("(:domain post)", "(:domain other)"))
    assert problem.objects == {"depot": "town", "v": "van", "b": "bike", "north": "town", "south": "town"}
    assert problem.facts == (("at", "v", "depot"), ("road", "depot", "north"))
    assert problem.goal == (("at", "v", "north"),)


@pytest.mark.parametrize(
    "respell",
    [
        str.upper,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace(" ", "\t"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", " ; caf\udce9 (\n"),
        lambda text: text.replace(" ?", "?"),
        lambda text: text.replace("- town", "-town"),
    ],
    ids=["upper case", "CRLF", "tabs", "byte-order mark", "Latin-1 comment", "tight variables", "tight types"],
)
def test_spelling_does_not_matter(read, respell):
    plain, plain_problem = read()
    world, problem = read(domain=respell(DOMAIN), problem=respell(PROBLEM))
    assert (world.domain, vars(problem)) == (plain.domain, vars(plain_problem))


def test_a_fact_that_an_effect_makes_with_a_wider_type_does_not_pass_for_its_own(read):
    tow = "(:action tow :parameters (?x) :effect (at ?x depot))"
    world = relrl.Simulator(read(declaring(tow))[0])
    world.step(("tow", "south"))
    assert [action for action in world.legal_actions() if action.name == "drive"] == [("drive", "v", "depot", "north")]


def test_an_accent_is_the_same_in_one_character_or_two(read):
    _, problem = read(("south", "s\u00fcd"), starting("(busy su\u0308d)"))
    assert ("busy", "s\u00fcd") in problem.facts


def test_sections_come_in_any_order(read):
    types = "(:types van bike - vehicle town)"
    assert read((types, ""), ("?to))))", f"?to))) {types})"))[0].domain == read()[0].domain


@pytest.mark.parametrize("requirements", ["(:requirements)", "(:requirements :strips)", "(:requirements :fluents)"])
def test_requirements_are_not_checked(read, requirements):
    assert read(("(:types", f"{requirements} (:types"))[0].domain == read()[0].domain


def untyped(action):
    """Two cups and a saucer, told apart by a predicate."""
    return {
        "domain": f"(define (domain d) (:predicates (cup ?x - object) (full ?x)) (:action pour {action}))",
        "problem": "(define (problem p) (:objects a b - object c) (:init (cup a) (cup b) (full a)) (:goal (full b)))",
    }


@pytest.mark.parametrize(
    ("precondition", "legal"),
    [("", "abc"), (":precondition ()", "abc"), (":precondition (and)", "abc"), (":precondition (cup ?x)", "ab")],
)
def test_a_precondition_may_be_absent_empty_or_one_literal(read, precondition, legal):
    world, _ = read(**untyped(f":parameters (?x) {precondition} :effect (full ?x)"))
    assert sorted(relrl.Simulator(world).legal_actions()) == [("pour", name) for name in legal]


def test_an_action_may_repeat_an_object_and_deletes_before_it_adds(read):
    world, _ = read(**untyped(":parameters (?x ?y) :precondition (full ?x) :effect (and (full ?y) (not (full ?x)))"))
    facts = relrl.Simulator(world).step(("pour", "a", "a")).facts
    assert [fact for fact in facts if fact.name == "full"] == [("full", "a")]


@pytest.mark.parametrize(
    ("condition", "literals"),
    [
        ("(not (= ?from ?to))", "From \\= To"),
        ("(not (or (busy ?to) (not (served ?to))))", "not busy(To), served(To)"),
        ("(imply (busy ?to) (served ?to))", "(not busy(To) ; served(To))"),
        ("(imply (busy ?to) (or (busy ?from) (served ?to)))", "(not busy(To) ; busy(From) ; served(To))"),
        ("(exists (?w - van) (at ?w ?to))", "at(W, To), van(W)"),
        ("(forall (?t - town) (imply (road ?to ?t) (served ?t)))", "not (road(To, T), not served(T), town(T))"),
        ("(forall (?to - town) (served ?to))", "not (not served(To_2), town(To_2))"),
    ],
)
def test_negations_move_inward_and_quantified_variables_are_renamed_apart(read, condition, literals):
    world, _ = read(requiring(condition))
    assert format_body(world.domain.schemas[0].precondition[2:-3]) == literals


def test_every_type_is_tested_and_binds_a_parameter_that_nothing_else_does(read):
    world, _ = read(("(?v - vehicle ?from ?to - town)", "(?v - van ?from - object ?to - town ?any_thing)"))
    assert precondition_of(world) == "at(V, From), road(From, To), van(V), town(To), object(AnyThing)"


def test_either_is_a_supertype_of_its_members(read):
    either = "(busy ?t - town)", "(busy ?t - (either van town))"
    world, problem = read(either, starting("(busy v) (busy north)"))
    assert world.domain.signature.predicates["busy"] == ("town or van",)
    assert problem.facts[2:] == (("busy", "v"), ("busy", "north"))
    with pytest.raises(InputError, match="'b' has the type bike, but argument 1 of 'busy' has the type town or van"):
        read(either, starting("(busy b)"))


def test_a_type_may_have_several_parents_and_a_predicates_name(read):
    world, _ = read(("vehicle town)", "vehicle van - busy town object)"))
    assert world.domain.signature.supertypes("van") == ("van", "vehicle", "busy", "object")
    assert world.domain.signature.type_predicate("busy") == "busy_2"


def test_effects_are_grouped_by_scope(read):
    world, _ = read(causing("(forall (?t - town) (when (road ?to ?t) (and (served ?t) (not (busy ?t))))) (busy ?to)"))
    plain, quantified = world.domain.schemas[0].effects
    assert (str(plain.adds), plain.condition) == ("(at(V, To), busy(To))", ())
    town = Var("T")
    condition = Term("road", Var("To"), town), Term("town", town)
    assert quantified == Effect((Term("served", town),), (Term("busy", town),), condition)


def test_a_derived_predicate_becomes_an_axiom(read):
    world, _ = read(declaring("(:derived (busy ?t - town) (exists (?v - vehicle) (at ?v ?t)))"))
    assert list(map(str, world.domain.axioms)) == ["busy(T) :- at(V, T), vehicle(V), town(T)."]


@pytest.mark.parametrize(
    ("effect", "cost"),
    [
        ("(increase (total-cost) 0)", 0),
        ("(increase (total-cost) 2) (increase (total-cost) 0.5)", 2.5),
        ("(increase (total-cost) (toll ?from ?to)) (increase (total-cost) 1)", 8),
        ("(when (busy ?to) (increase (total-cost) 4))", 0),
        ("(when (exists (?t - town) (not (busy ?t))) (increase (total-cost) 4))", 4),
        ("(forall (?t - town) (increase (total-cost) 2))", 6),
        ("(forall (?x - (either van town)) (increase (total-cost) 2))", 8),
    ],
)
def test_costs_add_up(read, effect, cost):
    world, _ = read(causing(effect), starting("(= (total-cost) 0) (= (toll depot north) 7)"))
    assert relrl.Simulator(world).step(("drive", "v", "depot", "north")).reward == -cost


def test_an_action_whose_cost_is_undefined_is_not_legal(read):
    tolled = causing("(increase (total-cost) (toll ?from ?to))")
    world, problem = read(tolled, starting("(road depot south) (= (toll depot south) 3)"))
    assert problem.numbers == (("toll", "depot", "south", 3),)
    assert relrl.Simulator(world).legal_actions() == [("drive", "v", "depot", "south")]


def test_an_action_that_states_no_cost_is_free_if_another_states_one(read):
    world, _ = read(declaring("(:action wait :effect (increase total-cost 3))"), starting("(= total-cost 0)"))
    simulator = relrl.Simulator(world)
    assert [simulator.step(action).reward for action in [("wait",), ("drive", "v", "depot", "north")]] == [-3, 0]


def test_a_goal_is_any_formula(read):
    world, _ = read((GOAL, "(forall (?v - van) (exists (?t - town) (and (at ?v ?t) (not (= ?t depot)))))"))
    simulator = relrl.Simulator(world)
    assert not simulator.solved
    assert simulator.step(("drive", "v", "depot", "north")).terminated


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (requiring("(bsuy ?to)"), "d.pddl:8:56: 'bsuy' is not a predicate of domain 'post'. Did you mean 'busy'?"),
        (requiring("(busy ?too)"), "d.pddl:8:61: '?too' is not a declared variable. Did you mean '?to'?"),
        (requiring("(road ?to)"), "d.pddl:8:56: 'road' takes 2 arguments, not 1."),
        ((":effect", ":efect"), "d.pddl:9:5: ':efect' is not a part of an action. Did you mean ':effect'?"),
        ((PRECONDITION, "(road ?from ?to)"), "d.pddl:8:19: this '(' is not closed: a ')' is missing."),
        (requiring(")"), "d.pddl:8:56: this ')' ends the section, but more follows. Is there one too many?"),
        (("b - bike", "b - bkie"), "p.pddl:2:25: 'bkie' is not a declared type. Did you mean 'bike'?"),
        ((GOAL, "(at v nort)"), "p.pddl:4:16: 'nort' is not a declared object. Did you mean 'north'?"),
        (starting("(busy v)"), "p.pddl:3:48: 'v' has the type van, but argument 1 of 'busy' has the type town."),
        (starting("(= (toll depot north) -1)"), "p.pddl:3:64: a cost must be a number that is 0 or more, not '-1'."),
        ((f"(:goal {GOAL})", ""), "p.pddl:4:3: there is no :goal."),
    ],
)
def test_an_error_says_where_and_what(read, change, message):
    with pytest.raises(InputError) as error:
        read(change)
    assert str(error.value) == message


def refusal(read, *changes):
    with pytest.raises(InputError) as error:
        read(*changes)
    return error.value.where.file, error.value.where.line, error.value.cause


@pytest.mark.parametrize(
    ("change", "line", "cause"),
    [
        (("(define (domain", "((domain"), 1, "this is not a PDDL file: it should begin with '(define (domain ...'."),
        (("(domain post)", "(domain)"), 1, "expected '(domain NAME)'."),
        (("(:constants", "(:constant"), 3, "':constant' is not a section. Did you mean ':constants'?"),
        (("depot - town", "depot -"), 3, "expected a type after '-'."),
        (("(served ?t", "(served t"), 4, "expected a variable, such as '?t'."),
        (("(served ?t", "(busy ?t"), 4, "'busy' is declared twice."),
        (("(served ?t", "(when ?t"), 4, "'when' cannot be the name of a predicate."),
        (("- number", "- town"), 5, "functions whose values are not numbers are not supported."),
        (declaring("(:action drive)"), 6, "'drive' is declared twice."),
        (declaring("(:derived (at ?v ?t) ())"), 9, "'at' is a derived predicate, so no effect can change it."),
        (("(?v - vehicle ?from", "(?v - vehicle ?v"), 7, "'?v' is declared twice."),
        (requiring("busy"), 8, "expected a condition, in parentheses."),
        ((":effect", ":precondition"), 9, "the action has a second :precondition."),
        (causing("(increase (total-cost) (tol))"), 9, "'tol' is not a function of domain 'post'. Did you mean 'toll'?"),
        (causing("(probabilistic 0.6 (busy ?to) 3/5 ())"), 9, "the probabilities add up to 1.2, which is more than 1."),
        (causing("(probabilistic 80 (busy ?to))"), 9, "a probability must be a number from 0 to 1, not '80'."),
        (causing("(probabilistic 1/0 (busy ?to))"), 9, "a probability must be a number from 0 to 1, not '1/0'."),
        (causing("(probabilistic (busy ?to))"), 9, "expected a probability, as a number such as 0.4 or 2/5."),
        (causing("(probabilistic 0.5 (busy ?to) 0.5)"), 9, "expected what happens with this probability."),
        (requiring("(probabilistic 0.5 (busy ?to))"), 8, "only an effect or a start state can be probabilistic."),
    ],
)
def test_a_flaw_in_a_domain_has_its_line_and_cause(read, change, line, cause):
    assert refusal(read, change) == ("d.pddl", line, cause)


@pytest.mark.parametrize(
    ("change", "line", "cause"),
    [
        (("b - bike", "v - bike"), 2, "'v' is declared as both van and bike."),
        (("b - bike", "?b - bike"), 2, "'?b' cannot be an object, which has a plain name and one type."),
        (("b - bike", "v\udce9lo - bike"), 2, "this is not UTF-8 text. Save the file as UTF-8."),
        (("b - bike", "b \u2013 bike"), 2, "'\u2013' is a typographic dash. Write a plain '-' before a type."),
        (starting("busy"), 3, "expected a fact, in parentheses."),
        (starting("(busy (north))"), 3, "expected an object or a variable."),
        (starting("(not (busy nort))"), 3, "'nort' is not a declared object. Did you mean 'north'?"),
        (starting("(not (at v depot))"), 3, "(at v depot) is stated to be both true and false."),
        (starting("(= (toll north south) 1) (= (toll north south) 2)"), 3, "'toll' already has the value 1 here."),
        ((GOAL, f"{GOAL}) (:goal {GOAL}"), 4, "there is a second :goal."),
        ((GOAL, f"{GOAL}))\n(:length"), 4, "this ')' ends the definition, but more follows. Is there one too many?"),
        (measuring("maximize (total-cost)"), 4, "the metric must be 'minimize (total-cost)' or 'maximize (reward)'."),
        ((GOAL, f"{GOAL}) (:horizon 2.5"), 4, "the horizon must be a whole number that is 1 or more, not '2.5'."),
        ((GOAL, f"{GOAL}) (:discount 90"), 4, "the discount must be a number from 0 to 1, not '90'."),
        (starting("(probabilistic 0.5 (not (busy north)))"), 3, "only facts can be left to chance in the start state."),
    ],
)
def test_a_flaw_in_a_problem_has_its_line_and_cause(read, change, line, cause):
    assert refusal(read, change) == ("p.pddl", line, cause)


def test_a_derived_predicate_is_neither_stated_nor_its_own_negation(read):
    stated = refusal(read, declaring("(:derived (busy ?t - town) (served ?t))"), starting("(busy north)"))
    assert stated == ("p.pddl", 3, "'busy' is a derived predicate, so it cannot be a fact.")
    _, line, cause = refusal(read, declaring("(:derived (busy ?t - town) (not (busy ?t)))"))
    assert (line, "'busy' depends on itself through a negation" in cause) == (6, True)


@pytest.mark.parametrize(
    ("change", "line", "feature"),
    [
        (causing("(oneof (busy ?to) (served ?to))"), 9, "choices without probabilities"),
        (causing("(decrease (total-cost) 1)"), 9, "numeric fluents"),
        (causing("(increase (reward) (reward))"), 9, "numeric fluents"),
        (causing("(increase (toll ?from ?to) 1)"), 9, "numeric fluents"),
        (requiring("(< (toll ?from ?to) 3)"), 8, "numeric fluents"),
        (declaring("(:durative-action wait)"), 6, "durative actions"),
        ((GOAL, f"(preference soon {GOAL})"), 4, "preferences"),
        (starting("(at 10 (busy north))"), 3, "timed literals"),
    ],
)
def test_an_unsupported_feature_is_refused_by_name(read, change, line, feature):
    with pytest.raises(InputError) as error:
        read(change)
    assert (error.value.where.line, error.value.cause) == (line, f"{feature} are not supported.")


def test_nesting_is_read_up_to_the_limit(read):
    def nested(depth):
        return requiring("(forall (?t) " * depth + "(busy ?to)" + ")" * depth)

    depth = limits.NESTING - 4
    assert precondition_of(read(nested(depth))[0]).count("object(") == depth
    with pytest.raises(InputError, match="nest more than 200 deep"):
        read(nested(depth + 1))


def test_a_chain_of_implications_is_run_up_to_the_limit(read):
    depth = limits.NESTING - 5
    world, _ = read(requiring("(imply (road ?from ?to) " * depth + "(not (busy ?to))" + ")" * depth))
    assert relrl.check(world).applicable == 1


def test_too_many_objects_are_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "OBJECTS", 4)
    with pytest.raises(InputError, match="more than the limit of 4 objects"):
        read()


INSERTS = ["", "(", ")", "()", "-", "?x", "-1", "not", "forall", "when", "either", "=", "increase", "\0", "\udce9", ";"]


def damaged(text, rng):
    """The text with one word, innermost list or character replaced."""
    parts = list(re.finditer(rng.choice([r"[^\s()]+", r"\([^()]*\)", "."]), text))
    start, end = rng.choice(parts).span()
    return text[:start] + rng.choice([rng.choice(INSERTS), rng.choice(parts)[0]]) + text[end:]


def test_a_damaged_file_runs_or_gets_a_located_error(read):
    rng, loaded = random.Random(0), 0
    for _ in range(500):
        files = rng.choice([{"domain": damaged(DOMAIN, rng)}, {"problem": damaged(PROBLEM, rng)}])
        try:
            relrl.check(read(**files)[0])
            loaded += 1
        except InputError as error:
            assert error.where.file in ("d.pddl", "p.pddl") and error.where.line and error.where.column, files
    assert 25 < loaded < 250


def test_folders_are_searched_in_natural_order_for_visible_problems(read, tmp_path):
    read()
    for name in ["set/p10.pddl", "set/p9.PDDL", "set/sub/p1.pddl", "set/.p2.pddl", "set/.old/p3.pddl", "set/p4.txt"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(PROBLEM)
    (tmp_path / "set/p0.pddl").write_text(f"; not a problem\n{DOMAIN.upper()}")
    world = relrl.pddl("d.pddl", "set", tmp_path / "set/p10.pddl")
    assert [path.as_posix() for path in world.paths] == ["set/p9.PDDL", "set/p10.pddl", "set/sub/p1.pddl"]
    assert world.problems() == world.problems()


@pytest.mark.parametrize(
    ("paths", "message"),
    [
        (["d.pddl"], "d.pddl: the domain must be followed by problem files or folders."),
        (["d.pddl", "./d.pddl"], "d.pddl: the domain must be followed by problem files or folders."),
        pytest.param(["d.pddl", "p" * 300], f"file or folder: {os.strerror(errno.ENAMETOOLONG)}.", id="long name"),
        (["d.pddl", "gone"], "gone: there is no such file or folder."),
        (["d.pddl", "empty"], "empty: the folder has no problem files (*.pddl)."),
        (["p.pddl", "d.pddl"], "p.pddl:1:9: expected a domain, but this is a problem. The domain comes first"),
    ],
)
def test_wrong_paths_are_refused_at_once(read, tmp_path, paths, message):
    read()
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match=re.escape(message)):
        relrl.pddl(*paths)


def test_the_domain_may_be_among_the_problems_but_another_domain_may_not(read, tmp_path):
    read()
    assert [path.name for path in relrl.pddl("d.pddl", "d.pddl", "p.pddl").paths] == ["p.pddl"]
    (tmp_path / "other.pddl").write_text(DOMAIN)
    with pytest.raises(InputError, match=r"other\.pddl:1:9: expected a problem, but this is a domain"):
        relrl.pddl("d.pddl", "other.pddl", "p.pddl").problems()


@pytest.mark.skipif(os.name != "posix", reason="needs /dev/fd")
def test_a_problem_may_come_through_a_pipe(read):
    _, expected = read()
    reading, writing = os.pipe()
    with os.fdopen(writing, "w") as pipe:
        pipe.write(PROBLEM)
    with os.fdopen(reading):
        [problem] = relrl.pddl("d.pddl", f"/dev/fd/{reading}").problems()
    assert problem.facts == expected.facts


def test_a_plan_has_the_competitions_format():
    assert format_plan([Term("drive", "v", "north"), Term("rest")], 12.0) == "(drive v north)\n(rest)\n; cost = 12\n"
