import random

from cudalint.verify.inputs.shrinking import GENTLE_STEPS, Shrinking


def test_shrinking_keeps_which_sizes_are_equal_and_how_ragged_they_are():
    chance = random.Random(0)
    for _ in range(200):
        choices = [(128 << chance.randrange(16)) + chance.choice((0, 0, 17)) for _ in range(3)]
        before = {name: chance.choice(choices) for name in "abcd"}
        after, shrinking = dict(before), Shrinking()
        while proposal := shrinking.proposal(after, 2.0 ** chance.randrange(12), GENTLE_STEPS):
            assert shrinking.accept(proposal, 0.5)
            after |= proposal
        assert max(after.values()) < 256
        assert len(set(after.values())) == len(set(before.values()))
        assert len(set(zip(before.values(), after.values(), strict=True))) == len(
            set(before.values())
        )
        assert [each % 32 for each in after.values()] == [each % 32 for each in before.values()]
