"""Runs the manual's examples."""

import doctest
import re
import runpy
import sys
from pathlib import Path

import pytest

import roost

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_sessions(page):
    failed, attempted = doctest.testfile(str(ROOT / page), module_relative=False)
    assert attempted
    assert not failed


def test_the_cuda_kernel():
    pytest.importorskip("cupy")
    [script] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)
    names = {}
    exec(script, names)
    assert len(names["table"]) == 100


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_voxel_pooling(device, monkeypatch, capsys):
    pytest.importorskip("torch")
    monkeypatch.setattr(sys, "argv", ["voxel_pooling.py", "--points", "20000", "--device", device])
    runpy.run_path(str(ROOT / "examples/voxel_pooling.py"), run_name="__main__")
    points, voxels, gradients, _, neighbours = map(int, re.findall(r"\d+", capsys.readouterr().out))
    assert points > voxels == gradients > neighbours > 0


def test_the_headers_are_there():
    assert f'"{roost.__version__}"' in Path(roost.get_include(), "roost/types.h").read_text()
