"""What the set-up scripts decide. `.ci/run` runs them for real, since that needs packages."""

import ast
import runpy
import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
_PINNED = (line.split("==") for line in (ROOT / "constraints.txt").read_text().splitlines() if "==" in line)
PINS = {canonicalize_name(name): version for name, version in _PINNED}
SYSTEMS = {
    "linux": {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix"},
    "macos": {"sys_platform": "darwin", "platform_system": "Darwin", "os_name": "posix"},
    "windows": {"sys_platform": "win32", "platform_system": "Windows", "os_name": "nt"},
}


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    return lambda name: runpy.run_path(str(ROOT / "scripts" / name))


def needed(requirements, system, extras=()):
    """The names of these packages, and of all that they need in turn on that system."""
    names = set()
    for requirement in map(Requirement, requirements):
        settings = [SYSTEMS[system] | {"extra": extra} for extra in ("", *extras)]
        if not requirement.marker or any(map(requirement.marker.evaluate, settings)):
            names.add(canonicalize_name(requirement.name))
            if any(metadata.distributions(name=requirement.name)):
                names |= needed(metadata.requires(requirement.name) or [], system, requirement.extras)
    return names


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("", "play"),
        ("--bots 2 --name join", "play --bots 2 --name join"),
        ("join 192.168.1.20", "join 192.168.1.20"),
        ("--help", "--help"),
        ("--version", "--version"),
    ],
)
def test_no_command_means_a_game_against_bots(script, typed, meant):
    assert script("play.py")["with_command"](typed.split()) == meant.split()


def test_every_dependency_has_a_pin_within_its_bounds():
    extras = [
        line for name in ("test", "openspiel", "app") for line in PROJECT["optional-dependencies"][name]
    ]
    for requirement in map(Requirement, PROJECT["dependencies"] + extras):
        assert requirement.marker or PINS[requirement.name] in requirement.specifier


@pytest.mark.parametrize(("name", "last_wheel"), [("cryptography", "48.0.1"), ("zeroconf", "0.148.0")])
def test_only_an_intel_mac_is_held_to_the_last_release_with_a_wheel_for_it(name, last_wheel):
    def allows(machine, version):
        mac = SYSTEMS["macos"] | {"platform_machine": machine}
        bounds = [each for each in map(Requirement, PROJECT["dependencies"]) if each.name == name]
        return all(
            version in each.specifier for each in bounds if not each.marker or each.marker.evaluate(mac)
        )

    assert allows("x86_64", last_wheel) and not allows("x86_64", PINS[name])
    assert allows("arm64", PINS[name])


@pytest.mark.parametrize(
    ("path", "calls"),
    [
        (r"C:\Users\Bjørn\.selbu-p2p\a.exe", [r"C:\Users\Bjørn\.selbu-p2p\a.exe"]),
        (r"C:\Kari Lie\a.exe", [r"& 'C:\Kari Lie\a.exe'", r'"C:\Kari Lie\a.exe"']),
        (r"C:\O'Neil$1\a.exe", [r"& 'C:\O''Neil$1\a.exe'", '"C:\\O\'Neil$1\\a.exe"']),
        (r"C:\O’Neil&(co)\a.exe", [r"& 'C:\O’’Neil&(co)\a.exe'", r'"C:\O’Neil&(co)\a.exe"']),
    ],
)
def test_the_usb_installer_quotes_a_path_for_powershell_and_for_command_prompt(script, path, calls):
    assert list(script("usb_install.py")["windows_calls"](path).values()) == calls


def test_every_package_that_the_product_imports_is_declared():
    imported = {
        ast.unparse(node).split()[1].partition(".")[0]
        for path in (ROOT / "p2p_selbu").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Import | ast.ImportFrom)
    }
    declared = {Requirement(text).name.replace("-", "_") for text in PROJECT["dependencies"]}
    assert imported - sys.stdlib_module_names - {"p2p_selbu"} == declared


def test_the_usb_folder_lacks_nothing_that_only_another_system_needs(script):
    linux, macos, windows = (needed(PROJECT["dependencies"], system) for system in SYSTEMS)
    assert linux == macos
    assert windows - linux <= set(script("make_usb.py")["ONLY_ON_WINDOWS"])


@pytest.mark.parametrize("name", ["make_usb.py", "usb_install.py"])
def test_a_folder_with_other_files_is_left_alone(name, tmp_path):
    (tmp_path / "thesis.txt").write_text("years of work")
    done = subprocess.run([sys.executable, ROOT / "scripts" / name, tmp_path], capture_output=True, text=True)
    assert done.returncode == 1 and "Name a new folder" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]
