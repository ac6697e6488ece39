import fuzzing
import pytest


@pytest.mark.parametrize("parser", fuzzing.PARSERS)
def test_a_damaged_file_is_read_or_refused(parser, tmp_path):
    assert {fuzzing.outcome(parser, tmp_path, seed) for seed in range(200)} == {"read", "refused"}
