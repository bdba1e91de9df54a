import random
import warnings

import pytest
from extras import needs_rddl
from python_worlds import policy_for

import relrl
from relrl.worlds.blackbox.walks import walk

pytestmark = needs_rddl

DOMAIN = """// Tanks leak, and a robot with a mood refills them.
domain tanks {
    types { tank : object; mood : {@calm, @busy}; };
    pvariables {
        LEAK : { non-fluent, real, default = 0.5 };
        NEAR(tank, tank) : { non-fluent, bool, default = false };
        water(tank) : { state-fluent, int, default = 1 };
        open(tank) : { state-fluent, bool, default = false };
        feeling : { state-fluent, mood, default = @calm };
        fill(tank) : { action-fluent, int, default = 0 };
        unlock(tank) : { action-fluent, bool, default = false };
        feel : { action-fluent, mood, default = @calm };
    };
    cpfs {
        water'(?t) = min[3, max[0, water(?t) + fill(?t) - Bernoulli(LEAK)]];
        open'(?t) = open(?t) | unlock(?t);
        feeling' = feel;
    };
    reward = sum_{?t : tank} [water(?t)];
    action-preconditions {
        forall_{?t : tank} [fill(?t) >= 0];
        forall_{?t : tank} [fill(?t) <= 2];
        forall_{?t : tank} [fill(?t) > 0 => open(?t)];
    };
}
"""
INSTANCE = """non-fluents two {
    domain = tanks;
    objects { tank : {a, b}; };
    non-fluents { LEAK = 0.25; NEAR(a, b); };
}
instance first {
    domain = tanks;
    non-fluents = two;
    init-state { open(a); water(b) = 3; };
    max-nondef-actions = 1;
    horizon = 6;
    discount = 0.5;
}
"""
MANY = "{a, b, " + ", ".join(f"t{number}" for number in range(2000)) + "}"


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def world(domain=DOMAIN, *instances):
        texts = {"domain.rddl": domain} | {f"i{n}.rddl": text for n, text in enumerate(instances or [INSTANCE])}
        for name, text in texts.items():
            (tmp_path / name).write_bytes(text.encode())
        return relrl.rddl("domain.rddl", ".")

    return world


def texts(terms):
    return sorted(map(str, terms))


def test_fluents_become_facts_and_preconditions_choose_the_legal_actions(read):
    world = read()
    facts, goal = world.reset(0)
    assert texts(fact for fact in facts if fact.name in world.signature.predicates) == [
        *("feeling(calm)", "leak(0.25)", "near(a, b)", "open(a)", "water(a, 1)", "water(b, 3)")
    ]
    assert (goal, world.solved, world.signature.constants) == ((), None, {"calm": "mood", "busy": "mood"})
    legal = ["feel(busy)", "fill(a, 1)", "fill(a, 2)", "noop", "unlock(a)", "unlock(b)"]
    assert texts(world.legal_actions()) == legal
    with pytest.raises(relrl.IllegalActionError):
        world.step(("fill", "b", 1))
    world.step(("unlock", "b"))
    assert texts(world.legal_actions()) == sorted([*legal, "fill(b, 1)", "fill(b, 2)"])


@pytest.mark.parametrize("domain", ["CooperativeRecon_ippc2018", "EarthObservation_ippc2018"])
def test_the_legal_actions_are_those_that_pyrddlgym_accepts(domain):
    world = relrl.rddl(f"rddl:{domain}", 1)
    simulator, actions, counts = world.world._simulator, world.world._actions, set()
    for moment in walk(world, 0, 12):
        accepts = simulator.check_action_preconditions
        assert set(moment.legal) == {each for each in actions._terms if accepts(actions.values(each), silent=True)}
        counts.add(len(moment.legal))
    assert max(counts) < len(actions._terms) or len(counts) > 1


def test_the_older_block_of_constraints_counts_too(read):
    older = "state-action-constraints { forall_{?t : tank} [unlock(?t) => ~open(?t)]; }; action-preconditions"
    world = read(DOMAIN.replace("action-preconditions", older))
    assert [action for action in world.legal_actions() if action.name == "unlock"] == [("unlock", "b")]


def test_each_instance_has_its_own_horizon_and_discount(read):
    still = INSTANCE.replace("0.25", "0.0")
    world = read(DOMAIN, still, still.replace("= 6", "= 2").replace("= 0.5", "= 1.0"))
    result = relrl.evaluate(policy_for(world, "noop."), world, episodes=2)
    assert result.mean_return == (sum(4 / 2**step for step in range(6)) + 4 * 2) / 2


def test_sysadmin_follows_pyrddlgyms_own_environment():
    world, seeds = relrl.rddl("rddl:SysAdmin_MDP_ippc2011", 1), random.Random(5)
    with warnings.catch_warnings(action="ignore"):
        import pyRDDLGym

        env = pyRDDLGym.make("SysAdmin_MDP_ippc2011", "1")
    for moment in walk(world, 5, 200):
        if moment.step:
            state, *outcome, _ = env.step({f"reboot___{computer}": True for computer in moment.action.args})
            assert [moment.reward, moment.terminated, moment.truncated] == outcome
        else:
            state, _ = env.reset(seed=seeds.getrandbits(63))
        running = {f"running___{fact[1]}" for fact in moment.facts if fact.name == "running"}
        assert running == {name for name, value in state.items() if value}


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace(" = ", "\xa0=\t") + "// é, no newline",
    ],
)
def test_files_as_people_save_them_give_the_same_world(read, saved):
    assert list(walk(read(saved(DOMAIN), saved(INSTANCE)), 0, 20)) == list(walk(read(), 0, 20))


def test_one_file_may_hold_the_instance_too(read, tmp_path):
    apart = read()
    (tmp_path / "all.rddl").write_text(DOMAIN + INSTANCE)
    assert list(walk(relrl.rddl("all.rddl"), 0, 20)) == list(walk(apart, 0, 20))


def test_an_instance_of_another_domain_is_refused(read):
    with pytest.raises(relrl.InputError, match=r"i0.rddl:2: the instance is for domain 'pools', not for 'tanks'"):
        read(DOMAIN, INSTANCE.replace("tank", "pool"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("state-fluent, int", "state-fluent, real", "domain.rddl:7: the real state fluent 'water' is not supported."),
        ("feeling' = feel;", "feeling' = = feel;", "domain.rddl:17: unexpected '='."),
        ("horizon = 6;", "horizon 6;", "i0.rddl:11: unexpected '6'."),
        ("horizon = 6;", "horizon = #6;", "i0.rddl:11: RDDL has no use for the character '#'."),
        ("discount = 0.5;\n}", "", "i0.rddl:13: the file ends inside a block."),
        ("open(a);", "opne(a);", "i0.rddl:9: Variable <opne> referenced in init-state block"),
        ("| unlock(?t)", "| unlok(?t)", "domain.rddl:16: "),
        ("forall_{?t : tank} [fill(?t) <= 2];", "", "domain.rddl:10: the int action 'fill' needs bounds"),
        ("fill(?t) > 0 => open(?t)", "unlock(?t)", "domain.rddl:20: the preconditions allow no single action here."),
        ("non-fluents = two;", "non-fluents = three;", "i0.rddl:8: there are no non-fluents named 'three'"),
        pytest.param("{a, b}", MANY, "i0.rddl:3: the instance has 4,016,015 ground variables", id="too large"),
        ("horizon = 6;", "horizon = 0;", "i0.rddl:11: the horizon must be"),
        ("discount = 0.5;", "discount = 1.5;", "i0.rddl:12: the discount must be"),
    ],
)
def test_a_fault_is_placed_in_its_file(read, old, new, message):
    with pytest.raises(relrl.InputError) as raised:
        read(DOMAIN.replace(old, new), INSTANCE.replace(old, new)).legal_actions()
    assert str(raised.value)[: len(message)] == message


def test_a_second_instance_in_a_file_is_not_lost_silently(read):
    with pytest.raises(relrl.InputError, match=r"i0.rddl:14: .*one instance"):
        read(DOMAIN, INSTANCE + "instance second { domain = tanks; non-fluents = two; horizon = 9; discount = 1.0; }")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["rddl:SysAdmin_MDP"], "Did you mean 'SysAdmin_MDP_ippc2011'"),
        (["rddl:SysAdmin_MDP_ippc2011", 11], "out of: 1, 2, 3, 4, 5, 6, 7, 8, 9, 10"),
        (["rddl:SysAdmin_POMDP_ippc2011", 1], r"domain.rddl:\d+: the observation fluent 'running-obs'"),
    ],
)
def test_the_repository_says_what_it_has(words, message):
    with pytest.raises(relrl.InputError, match=message):
        relrl.rddl(*words)
