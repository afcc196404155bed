"""Builds a JupyterLite site that needs no network. Argument: the folder to build. Run it in JupyterLite's venv."""

import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

# What the kernel imports before it runs a cell, and the time zones.
KERNEL_NEEDS = ["ipython", "micropip", "jedi", "tzdata", "comm"]


def lock_name(name: str) -> str:
    return name.replace("_", "-").lower()


def with_dependencies(names: list[str], packages: dict[str, Any]) -> set[str]:
    found: set[str] = set()
    while names:
        name, *names = names
        if lock_name(name) not in found:
            found.add(lock_name(name))
            names += packages[lock_name(name)]["depends"]
    return found


def add_pyodide(folder: Path) -> None:
    """npm's Pyodide has no wheels, so they come from PyPI at the versions in its lock file."""
    shutil.copytree("node_modules/pyodide", folder)
    lock_file = folder / "pyodide-lock.json"
    lock = json.loads(lock_file.read_text())
    packages = lock["packages"]
    packages["comm"] = packages["six"] | {"name": "comm", "version": "0.2.3", "imports": ["comm"]}
    pins = [f"{name}=={packages[name]['version']}" for name in with_dependencies(KERNEL_NEEDS, packages)]
    options = ["--quiet", "--no-deps", "--only-binary=:all:", "--python-version=3.14", f"--dest={folder}"]
    subprocess.run([sys.executable, "-m", "pip", "download", *options, *pins], check=True)
    for wheel in folder.glob("*.whl"):
        entry = packages[lock_name(wheel.name.partition("-")[0])]
        entry.update(file_name=wheel.name, sha256=hashlib.sha256(wheel.read_bytes()).hexdigest())
    lock_file.write_text(json.dumps(lock))


def build(site: Path) -> None:
    shutil.rmtree(site, ignore_errors=True)
    with tempfile.TemporaryDirectory() as empty:
        command = [sys.executable, "-m", "jupyterlite_core", "build", f"--output-dir={site}"]
        subprocess.run(command, cwd=empty, check=True, stdout=subprocess.DEVNULL)
    add_pyodide(site / "pyodide")
    config_file = site / "jupyter-lite.json"
    config = json.loads(config_file.read_text())
    plugins = config["jupyter-config-data"]["litePluginSettings"]
    plugins["@jupyterlite/pyodide-kernel-extension:kernel"]["pyodideUrl"] = "./pyodide/pyodide.mjs"
    config_file.write_text(json.dumps(config))
    (site / ".complete").touch()


if __name__ == "__main__":
    build(Path(sys.argv[1]))
