import numpy as np
import pytest

from support import DATA, ROOT, chunks, needs_data
from triaxis.cli.main import main


def test_init_writes_the_commented_config_and_overwrites_nothing(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["init"]) == 0
    assert main(["init", "--toy"]) == 1
    assert "exists already" in capsys.readouterr().err
    for name in ("config.yaml", "slurm/config.yaml"):
        assert (tmp_path / name).read_text() == (ROOT / name).read_text()


def test_inspect_a_mock_with_six_byte_ids(box, capsys):
    assert main(["inspect", str(box)]) == 0
    output = capsys.readouterr().out
    for fact in (
        "h = 0.6774",
        "6 above 1e+14",
        "5 catalogue and 5 snapshot",
        "Missing    nothing",
        "MB of images",
    ):
        assert fact in output


@needs_data
@pytest.mark.parametrize(
    ("name", "facts"),
    [
        ("arepo", ["7 above", "galaxies.mass_to_light", "gas.metallicity_solar"]),
        ("tng100-2", ["14 above", "the snapshot, so only galaxies"]),
    ],
)
def test_inspect_says_what_is_missing(name, facts, capsys):
    assert main(["inspect", str(DATA / name)]) == 0
    output = capsys.readouterr().out
    assert [fact for fact in facts if fact not in output] == []


def test_an_error_is_one_line(tmp_path, capsys):
    assert (
        main(
            [
                "predict",
                "--model",
                str(tmp_path),
                "--ra",
                "1",
                "--dec",
                "-05:12:30",
                "--redshift",
                "0.1",
            ]
        )
        == 1
    )
    (line,) = capsys.readouterr().err.splitlines()
    assert "no complete model bundle" in line


def test_inspect_reads_dark_matter_masses_that_are_not_in_the_header(box, box_copy, capsys):
    for file in chunks(box_copy, "snapdir*/snapshot_*"):
        header = file["Header"].attrs
        if "PartType1" in file:
            file["PartType1/Masses"] = np.full(
                header["NumPart_ThisFile"][1], header["MassTable"][1]
            )
        header["MassTable"] = np.zeros(6)
    disks = []
    for folder in (box, box_copy):
        assert main(["inspect", str(folder)]) == 0
        disks.append(capsys.readouterr().out.splitlines()[-1])
    assert disks[0] == disks[1]
