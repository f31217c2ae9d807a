"""Tells PyInstaller what the single file holds. `make_app.py` runs it."""

import re
import sys
from pathlib import Path

ROOT = Path(SPECPATH).parent
sys.path[:0] = [str(ROOT), SPECPATH]

from app_licences import notices
from environment import requirements
from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

# These load their own modules by name or from compiled code, where PyInstaller does not see it.
WHOLE_PACKAGES = ("textual.widgets", "rich._unicode_data", "zeroconf")
UNSEEN_MODULES = ("_cffi_backend", "msgspec.json", "shellingham.nt", "shellingham.posix")
# Imported only by the libraries' own tests and tools. GNU readline would also bring the GPL with it.
NOT_NEEDED = ("PIL", "_pytest", "hypothesis", "psutil", "pytest", "readline", "setuptools", "tkinter")

# Some libraries read their own version from their metadata.
libraries = sorted({re.match(r"[\w-]+", line)[0] for line in requirements()})
metadata = [entry for name in libraries for entry in copy_metadata(name, recursive=True)]
found = Analysis(
    [str(Path(SPECPATH, "app_entry.py"))],
    pathex=[str(ROOT)],
    datas=[*collect_data_files("p2p_selbu"), *metadata],
    hiddenimports=[*UNSEEN_MODULES, *(name for each in WHOLE_PACKAGES for name in collect_submodules(each))],
    excludes=list(NOT_NEEDED),
    # Every module is unpacked at the start. From an archive, each late import would open the file again.
    noarchive=True,
)

licences = Path(workpath, "licences.txt")
licences.write_text(notices(found.binaries, found.datas), encoding="utf-8")
datas = [*found.datas, (licences.name, str(licences), "DATA")]
EXE(PYZ(found.pure), found.scripts, found.binaries, datas, name="selbu-p2p", upx=False)
