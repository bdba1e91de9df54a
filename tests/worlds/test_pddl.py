import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import relrl
from relrl import limits
from relrl.errors import InputError
from relrl.logic.printer import format_body
from relrl.logic.terms import Term, Var
from relrl.worlds.model import Effect
from relrl.worlds.pddl import format_plan, read_domain, read_problem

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


def precondition_of(world):
    return format_body(world.domain.schemas[0].precondition)


def test_a_strips_action_becomes_a_schema_that_costs_one(read):
    world, _ = read()
    [schema] = world.domain.schemas
    vehicle, start, end = Var("V"), Var("From"), Var("To")
    assert schema.action == ("drive", vehicle, start, end)
    assert schema.precondition == (("at", vehicle, start), ("road", start, end))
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


def test_sections_come_in_any_order(read):
    types = "(:types van bike - vehicle town)"
    assert read((types, ""), ("?to))))", f"?to))) {types})"))[0].domain == read()[0].domain


@pytest.mark.parametrize(
    ("condition", "literals"),
    [
        ("(not (= ?from ?to))", "From \\= To"),
        ("(not (or (busy ?to) (not (served ?to))))", "not busy(To), served(To)"),
        ("(imply (busy ?to) (served ?to))", "(not busy(To) ; served(To))"),
        ("(exists (?w - van) (at ?w ?to))", "at(W, To), van(W)"),
        ("(forall (?t - town) (imply (road ?to ?t) (served ?t)))", "not (road(To, T), not served(T))"),
        ("(forall (?to - town) (served ?to))", "not (not served(To_2), town(To_2))"),
    ],
)
def test_negations_move_inward_and_quantified_variables_are_renamed_apart(read, condition, literals):
    assert precondition_of(read(requiring(condition))[0]) == f"at(V, From), road(From, To), {literals}"


def test_a_type_is_tested_where_no_atom_implies_it(read):
    world, _ = read(("(?v - vehicle ?from ?to - town)", "(?v - van ?from ?to - town ?any_thing)"))
    assert precondition_of(world) == "at(V, From), road(From, To), van(V), object(AnyThing)"


def test_a_type_is_tested_where_an_effect_can_put_a_wider_one(read):
    world, _ = read(causing("(forall (?x) (at ?x ?to))"))
    assert precondition_of(world) == "at(V, From), road(From, To), vehicle(V)"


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
    assert quantified == Effect((Term("served", town),), (Term("busy", town),), (Term("road", Var("To"), town),))


def test_a_derived_predicate_becomes_an_axiom(read):
    world, _ = read(declaring("(:derived (busy ?t - town) (exists (?v - vehicle) (at ?v ?t)))"))
    assert list(map(str, world.domain.axioms)) == ["busy(T) :- at(V, T)."]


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


@pytest.mark.parametrize(
    ("change", "line", "feature"),
    [
        (causing("(probabilistic 1/2 (busy ?to))"), 9, "probabilistic effects"),
        (causing("(decrease (reward) 1)"), 9, "rewards"),
        (causing("(increase (toll ?from ?to) 1)"), 9, "numeric fluents"),
        (requiring("(< (toll ?from ?to) 3)"), 8, "numeric fluents"),
        (declaring("(:durative-action wait)"), 6, "durative actions"),
        ((GOAL, f"(preference soon {GOAL})"), 4, "preferences"),
        (starting("(at 10 (busy north))"), 3, "timed literals"),
    ],
)
def test_what_is_not_classical_is_refused_by_name(read, change, line, feature):
    with pytest.raises(InputError) as error:
        read(change)
    assert (error.value.where.line, error.value.cause) == (line, f"{feature} are not supported.")


def test_nesting_is_read_up_to_the_limit(read):
    def nested(depth):
        return requiring("(forall (?t) " * depth + "(busy ?to)" + ")" * depth)

    depth = limits.NESTING - 4
    assert len(read(nested(depth))[0].domain.schemas[0].precondition) == 3
    with pytest.raises(InputError, match="nest more than 200 deep"):
        read(nested(depth + 1))


def test_too_many_objects_are_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "OBJECTS", 4)
    with pytest.raises(InputError, match="more than the limit of 4 objects"):
        read()


TOKENS = [re.findall(r"[()]|[^\s()]+", text) for text in (DOMAIN, PROBLEM)]
INSERTS = sorted({*TOKENS[0], *TOKENS[1], "", "()", "not", "forall", "when", "either", "=", "increase", ":derived"})


@settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 999), st.sampled_from(INSERTS)), min_size=1, max_size=3))
def test_a_damaged_file_loads_or_gets_a_located_error(tmp_path, edits):
    files = [list(tokens) for tokens in TOKENS]
    for file, place, token in edits:
        files[file][place % len(files[file])] = token
    for name, tokens in zip("dp", files, strict=True):
        (tmp_path / name).write_text("\n".join(tokens))
    try:
        read_problem(tmp_path / "p", read_domain(tmp_path / "d"))
    except InputError as error:
        assert error.where.line and error.where.column


def test_folders_are_searched_in_natural_order_for_visible_problems(read, tmp_path):
    read()
    for name in ["set/p10.pddl", "set/p9.PDDL", "set/sub/p1.pddl", "set/.p2.pddl", "set/.old/p3.pddl", "set/p4.txt"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(PROBLEM)
    (tmp_path / "set/p0.pddl").write_text(f"; not a problem\n{DOMAIN.upper()}")
    world = relrl.pddl("d.pddl", "set", tmp_path / "set/p10.pddl")
    assert [path.as_posix() for path in world.paths] == ["set/p9.PDDL", "set/p10.pddl", "set/sub/p1.pddl"]
    assert world.problems() is world.problems()


@pytest.mark.parametrize(
    ("paths", "message"),
    [
        (["d.pddl"], "d.pddl: the domain must be followed by problem files or folders."),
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


def test_a_plan_has_the_competitions_format():
    assert format_plan([Term("drive", "v", "north"), Term("rest")], 12.0) == "(drive v north)\n(rest)\n; cost = 12\n"
