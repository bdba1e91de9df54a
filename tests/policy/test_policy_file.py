import random
import subprocess
import sys
from pathlib import Path

import pytest

from relrl.errors import InputError
from relrl.logic.reader import parse_rules
from relrl.logic.signature import Signature
from relrl.logic.terms import Aggregate, Closer, Compare, Not, Or, Rule, Term, Var
from relrl.policy.file import format_policy, load, parse_policy
from relrl.policy.policy import Policy

SAMPLE = Path(__file__).parent / "samples" / "courier-format-1.pl"
TEXT = SAMPLE.read_text(encoding="utf-8")


def refusal(text):
    with pytest.raises(InputError) as raised:
        parse_policy(text, "f")
    return str(raised.value)


def test_a_file_of_format_1_loads_whole():
    parcel, place, here, origin, to, count, p = map(Var, ["Parcel", "Place", "Here", "From", "To", "Load", "P"])
    any1, any2, any3 = map(Var, ["_#1", "_#2", "_#3"])
    signature = Signature(
        "bike-courier",
        predicates={
            "at": ("parcel", "place"),
            "courier-at": ("place",),
            "carried": ("parcel",),
            "road": ("place", "place"),
            "empty": (),
            "toll": ("place", "place", "number"),
        },
        actions={"ride": ("place", "place"), "pick-up": ("parcel", "place"), "drop": ("parcel", "place")},
        types={"place": ("object",), "parcel": ("object",), "letter": ("parcel",)},
        constants={"dépôt": "place"},
    )
    has_room = (Aggregate("count", 1, (Term("carried", any3),), count), Compare("<", count, 2.5))
    destination = Term("goal_at", p, place)
    wanted = Or(((Term("carried", p), destination), (Term("at", p, place), Not((destination,)))))
    can_ride = (Term("courier-at", origin), Term("road", origin, to), Term("toll", origin, to, any1))
    can_drop = (Term("parcel", parcel), Term("carried", parcel), Term("courier-at", place), Not((Term("empty"),)))
    assert load(SAMPLE) == Policy(
        signature,
        rules=(
            Rule(Term("drop", parcel, here), (Term("goal_at", parcel, here),)),
            Rule(Term("pick-up", parcel, any1), (Term("unachieved_at", parcel, any2), *has_room)),
            Rule(Term("ride", origin, to), (Closer(Term("road"), Term("wanted"), origin, to),)),
            Rule(Term("ride", any1, "dépôt")),
        ),
        background=(Rule(Term("wanted", place), (wanted,)),),
        preconditions=(Rule(Term("ride", origin, to), can_ride), Rule(Term("drop", parcel, place), can_drop)),
        axioms=(Rule(Term("empty"), (Not((Term("carried", any1),)),)),),
    )


def test_loading_then_saving_changes_no_byte(tmp_path):
    load(SAMPLE).save(tmp_path / "copy.pl")
    assert (tmp_path / "copy.pl").read_bytes() == TEXT.encode()


def test_the_example_in_the_docs_is_what_saving_writes():
    page = (Path(__file__).parents[2] / "docs" / "policy-file.md").read_text(encoding="utf-8")
    example = page.split("```")[1].removeprefix("prolog\n")
    assert format_policy(parse_policy(example)) == example


def test_empty_sections_are_left_out():
    policy = Policy(Signature("idle", {}, {"wait": ()}), (Rule(Term("wait")),))
    text = format_policy(policy)
    assert text.split("\n\n") == [
        ":- relrl_format(1).",
        "% The first rule with a legal match fires.\nwait.",
        ":- section(signature).\ndomain(idle).\naction(wait, []).",
        ":- end.\n",
    ]
    assert parse_policy(text) == policy


def test_companions_are_explained_under_the_names_that_they_have():
    signature = Signature("lamps", {"lit": ("object",), "goal_lit": ()}, {"flip": ("object",)})
    policy = Policy(signature, parse_rules("flip(L) :- goal_lit, goal_lit_2(L), goal_not_lit(L), unwanted_lit(L)."))
    text = format_policy(policy)
    assert text.split("\n\n")[2].splitlines() == [
        ":- section(background).",
        "% goal_lit_2(X1): the goal asks for lit(X1).",
        "% goal_not_lit(X1): the goal forbids lit(X1).",
        "% unwanted_lit(X1): the goal forbids lit(X1), which holds now.",
    ]
    assert parse_policy(text) == policy


def test_names_that_look_like_the_frame_or_a_built_in_are_only_names():
    signature = Signature("\n:- end.\n", {"true": (), "call": ("object",)}, {"end": (), "not": ("object", "object")})
    policy = Policy(signature, parse_rules("end :- 'true'. 'not'(X, X) :- 'call'(X)."))
    assert parse_policy(format_policy(policy)) == policy


def test_layout_comments_and_the_order_of_sections_are_free():
    header, rules, *sections, end = TEXT.split("\n\n")
    text = "\n".join(["% Mine.", header, rules, *reversed(sections), end, "% That is all."])
    assert parse_policy(text.replace(":- ", ":-\n\t")) == load(SAMPLE)


def test_a_file_cut_at_any_byte_is_refused_as_truncated(tmp_path):
    whole, path = TEXT.encode().rstrip(), tmp_path / "cut.pl"
    for length in range(len(whole)):
        path.write_bytes(whole[:length])
        with pytest.raises(InputError) as raised:
            load(path)
        assert "is truncated" in raised.value.cause
    assert parse_policy(TEXT.rstrip()) == load(SAMPLE)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "f: the file is empty: it is truncated, or not a policy file."),
        ("\ufffdPNG\0", "f:1:1: this is not a policy file, which begins with ':- relrl_format(1).'"),
        ("\non(a, b).", "f:2:1: this is not a policy file, which begins with ':- relrl_format(1).'"),
        ("(define)", "f:1:1: this is not a policy file, which begins with ':- relrl_format(1).' It looks like PDDL."),
        (
            ":- relrl_format(2). {new syntax}",
            "f:1:1: the file has format 2, and this version of relrl reads formats up to 1. Upgrade relrl to load it.",
        ),
        (
            ":- relrl_format(1). :- end.",
            "f: the file needs a ':- section(signature).' that holds 'domain(name).'",
        ),
    ],
)
def test_other_files_are_refused_with_the_reason(text, message):
    assert refusal(text) == message


NO_PREDICATE = "is not a predicate of domain 'bike-courier' or of the background."
TAKEN = "already has a meaning in domain 'bike-courier'. Give this predicate another name."


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Here).", "Here)", "5:1: expected an operator, a comma or a full stop, but found \"'pick-up'\"."),
        ("(axioms)", "(axiom)", "18:1: unknown section 'axiom'. Did you mean 'axioms'?"),
        ("(axioms)", "(background)", "18:1: the section 'background' is repeated. Join the two."),
        ("section(axioms)", "halt", "18:1: expected ':- section(Name).' or ':- end.', but found ':- halt.'"),
        (
            ":- end.",
            ":- end.\nride(a, b).",
            "38:1: there is text after ':- end.' Move it above that line, or delete it.",
        ),
        (":- end.", ":- end. #", "37:9: there is text after ':- end.' Move it above that line, or delete it."),
        ("drop(", "dorp(", "4:1: 'dorp' is not an action of domain 'bike-courier'. Did you mean 'drop'?"),
        ("drop(Parcel, Place)", "drop(Parcel)", "16:1: 'drop' takes 2 arguments, but is given 1."),
        (
            "drop(Parcel, Place)",
            "ride(Parcel, Place)",
            "16:1: 'ride' has a second precondition. Join the two with ';'.",
        ),
        ("not goal_at", "not gaol_at", f"12:1: 'gaol_at' {NO_PREDICATE} Did you mean 'goal_at'?"),
        ("(road,", "(roads,", f"6:1: 'roads' {NO_PREDICATE} Did you mean 'road'?"),
        ("count, carried(_)", "count, carried", "5:1: 'carried' takes 1 argument, but is given 0."),
        ("parcel(Parcel)", "parcel(Parcel, 1)", "16:1: 'parcel' takes 1 argument, but is given 2."),
        ("not carried(_)", "not carried(_, _)", "19:1: 'carried' takes 1 argument, but is given 2."),
        ("wanted(Place)", "carried(Place)", f"12:1: 'carried' {TAKEN}"),
        ("wanted(Place)", "unwanted_carried(Place)", f"12:1: 'unwanted_carried' {TAKEN}"),
        ("wanted(Place)", "place(Place)", f"12:1: 'place' {TAKEN}"),
        ("empty :-", "goal_empty :-", f"19:1: 'goal_empty' {TAKEN}"),
        ("letter, [parcel]", "letter, [parcl]", "25:1: 'parcl' is not a declared type. Did you mean 'parcel'?"),
        ("', place)", "', town)", "26:1: 'town' is not a declared type."),
        ("type(letter", "type(place", "25:1: the type 'place' is declared twice."),
        ("type(letter, [parcel])", "domain(other)", "25:1: 'other' is a second domain; a signature has one."),
        ("type(letter", "typ(letter", "25:1: 'typ' is not a declaration. Did you mean 'type'?"),
        ("empty, []", "empty, [T]", "31:1: expected predicate(name, [type, ...]), but found predicate(empty, [T])."),
        ("empty, [])", "empty, []) :- a", "31:1: the signature holds only facts. Move this rule to another section."),
    ],
)
def test_a_bad_edit_is_refused_with_its_place(old, new, message):
    assert refusal(TEXT.replace(old, new, 1)) == f"f:{message}"


def test_a_damaged_file_is_refused_or_loads_as_a_policy_that_saves_stably():
    rng = random.Random(0)
    outcomes = set()
    for _ in range(300):
        at, source = rng.randrange(len(TEXT)), rng.randrange(len(TEXT))
        damaged = TEXT[:at] + TEXT[source : source + rng.randrange(6)] + TEXT[at + rng.randrange(6) :]
        try:
            saved = format_policy(parse_policy(damaged, "f"))
        except InputError as error:
            assert error.where.file == "f"
            outcomes.add("refused")
        else:
            assert format_policy(parse_policy(saved)) == saved
            outcomes.add("loaded")
    assert outcomes == {"refused", "loaded"}


def test_loading_imports_no_heavy_library():
    code = "import sys, relrl.policy.file; print(sorted({'numpy', 'numba'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
