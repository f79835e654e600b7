import click
import pytest

from sdams_spark.cli import main, sdams


def refusal(capsys, *arguments):
    with pytest.raises(SystemExit) as stopped:
        main(arguments)
    assert stopped.value.code == 2
    return capsys.readouterr().err


@pytest.mark.parametrize("command", sdams.commands)
def test_no_flag_given_twice_drops_a_value(capsys, command):
    for option in sdams.commands[command].params:
        if isinstance(option, click.Option) and not option.multiple and not option.is_flag:
            flag, (one, two) = option.opts[0], ([value] * option.nargs for value in "12")
            assert f"{flag} is given twice" in refusal(capsys, command, flag, *one, flag, *two)


def test_a_key_may_be_set_twice_only_to_one_value(capsys, tmp_path):
    assert "store is given twice" in refusal(capsys, "status", "--store=a", "--set=store=b")
    assert "seed is given twice" in refusal(capsys, "status", "--set=seed=1", "--set=seed=2")
    assert "given twice" not in refusal(capsys, "status", *[f"--store={tmp_path}"] * 2)
