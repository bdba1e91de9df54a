"""The rule learner on models with chance, with rewards, and with all of PDDL."""

import pytest
from small_worlds import write_world
from uncertain_worlds import gorges, orchard

import relrl


def test_a_sure_way_comes_before_a_short_one(tmp_path):
    training = relrl.train(gorges(tmp_path / "small", [1, 2, 3]))
    assert relrl.evaluate(training.policy, gorges(tmp_path / "large", [30]), episodes=100).solved == 100
    assert "probability of 100.0%, where the best possible is 100.0%" in training.remarks[0]
    assert (training.unsolved, training.evidence.proved_problems) == ((), 0)


def test_of_two_sure_ways_the_short_one_is_taken(tmp_path):
    policy = relrl.train(gorges(tmp_path / "small", [1, 2, 3], holds=1)).policy
    result = relrl.evaluate(policy, gorges(tmp_path / "large", [30], holds=1), episodes=10)
    assert (result.solved, result.mean_steps) == (10, 30)


def test_where_nothing_is_sure_two_small_risks_beat_a_large_one(tmp_path):
    domain = """(define (domain dice) (:predicates (start) (halfway) (won))
        (:action leap :precondition (start) :effect (and (not (start)) (probabilistic 0.6 (won))))
        (:action hop :precondition (start) :effect (and (not (start)) (probabilistic 0.8 (halfway))))
        (:action land :precondition (halfway) :effect (and (not (halfway)) (probabilistic 0.8 (won)))))"""
    problem = "(define (problem p) (:domain dice) (:init (start)) (:goal (won)))"
    training = relrl.train(relrl.pddl(*write_world(tmp_path, domain, {"p.pddl": problem})))
    assert sorted(map(str, training.policy.rules)) == ["hop.", "land."]
    assert "probability of 64.0%, where the best possible is 64.0%" in training.remarks[0]


def test_problems_too_large_to_explore_are_shrunk_and_said_to_be_sampled(tmp_path):
    training = relrl.train(gorges(tmp_path / "one", [8], holds=0.9), settings={"states": 10})
    assert relrl.evaluate(training.policy, gorges(tmp_path / "large", [30], holds=0.9), episodes=20).solved == 20
    assert ["only sampled" in remark for remark in training.remarks] == [True]


def test_without_a_goal_a_later_reward_beats_a_quick_one(tmp_path):
    training = relrl.train(orchard(tmp_path / "small", [1, 2, 3]), max_steps=50, steps=5000)
    result = relrl.evaluate(training.policy, orchard(tmp_path / "large", [20]), episodes=20, max_steps=200)
    # The best is 10 for each pick, with 1 / 0.7 waterings between. Picking at once gives 1 a step.
    assert result.mean_return / 200 == pytest.approx(10 / (1 + 1 / 0.7), rel=0.05)
    assert result.failures == {}


def test_conditional_effects_derived_predicates_and_a_quantified_goal(tmp_path):
    domain = """(define (domain lamps) (:requirements :adl :derived-predicates) (:types lamp room)
        (:predicates (in ?l - lamp ?r - room) (on ?l - lamp) (broken ?l - lamp) (bright ?r - room))
        (:derived (bright ?r - room) (forall (?l - lamp) (imply (in ?l ?r) (on ?l))))
        (:action mend :parameters (?l - lamp) :effect (not (broken ?l)))
        (:action switch :parameters (?r - room)
            :effect (forall (?l - lamp) (when (and (in ?l ?r) (not (broken ?l))) (probabilistic 0.9 (on ?l))))))"""

    def world(folder, sizes):
        problems = {}
        for size in sizes:
            lamps, rooms = (
                " ".join(f"{kind}{n}" for n in range(count)) for kind, count in (("l", size + 1), ("r", size))
            )
            facts = " ".join(f"(in l{n} r{n % size})" + f" (broken l{n})" * (n % 2) for n in range(size + 1))
            problems[f"{size}.pddl"] = f"""(define (problem p) (:domain lamps) (:objects {lamps} - lamp {rooms} - room)
                (:init {facts}) (:goal (forall (?r - room) (bright ?r))))"""
        return relrl.pddl(*write_world(tmp_path / folder, domain, problems))

    result = relrl.evaluate(relrl.train(world("small", [1, 2, 3])).policy, world("large", [40]), episodes=10)
    assert result.solved == 10
    assert result.mean_steps < 80


def test_a_model_with_goals_has_no_use_for_a_limit_on_episodes(tmp_path):
    with pytest.raises(relrl.InputError, match="no use for --episodes"):
        relrl.train(gorges(tmp_path, [1]), episodes=10)
