import pytest

import relrl

FEATURE = "boolean(down, move(_, table))."


@pytest.fixture
def trained(tmp_path):
    (tmp_path / "features.pl").write_text(FEATURE)
    return relrl.train(
        relrl.blocks("unstack", 4), learner="tiles", steps=3000, language=tmp_path / "features.pl"
    ).policy


def test_going_on_without_the_language_keeps_to_its_features(trained):
    policy = relrl.train(relrl.blocks("unstack", 4), learner="tiles", steps=5000, start_from=trained).policy
    assert [feature.name for feature in policy.decision.features] == ["down"]
    assert relrl.evaluate(policy, relrl.blocks("unstack", 8)).optimal == 100


def test_a_feature_that_the_weights_rest_on_cannot_be_redefined(trained, tmp_path):
    (tmp_path / "features.pl").write_text("boolean(down, move(a, _)).")
    with pytest.raises(relrl.InputError, match=r"features.pl:1:1: .*defines 'down' in another way"):
        relrl.train(relrl.blocks("unstack", 4), learner="tiles", start_from=trained, language=tmp_path / "features.pl")
