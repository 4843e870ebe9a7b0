"""Drives novelWriter's core with no window: PROJECT import FILE, PROJECT open, or PROJECT search WORDS."""

import logging
import sys
from pathlib import Path

from novelwriter import CONFIG, SHARED
from novelwriter.core.coretools import DocSplitter, ProjectBuilder
from novelwriter.core.project import NWProject
from novelwriter.core.projectsearch import DocSearch
from novelwriter.enum import nwItemClass
from PyQt6.QtGui import QColor, QGuiApplication

logging.disable()
folder, task, *rest = sys.argv[1:]
CONFIG.initConfig(Path.cwd(), Path.cwd())
application = QGuiApplication([])


class NoTheme:
    """Its core asks the window's theme for icons and fonts. Loading a real one would only add to its time."""

    baseIconHeight = 16

    def parseColor(self, _):
        return QColor(0, 0, 0)

    def __getattr__(self, _):
        return lambda *_: None


SHARED._theme = NoTheme()
if task == "import":
    assert ProjectBuilder().buildProject({"path": folder, "name": "Novel"})
project = NWProject()
assert project.openProject(Path(folder).resolve(), clearLock=True)
if task == "import":
    lines = Path(rest[0]).read_text(encoding="utf-8").splitlines()
    root = project.tree.findRoot(nwItemClass.NOVEL)
    splitter = DocSplitter(project, project.newFile("Whole", root))
    splitter.setParentItem(root)
    headings = [(number, 2, line.lstrip("# ")) for number, line in enumerate(lines) if line.startswith("#")]
    splitter.splitDocument(headings, lines)
    assert all(splitter.writeDocuments(False)) and project.saveProject()
    project.closeProject()
elif task == "search":
    assert any(hits for _, hits, _ in list(DocSearch().iterSearch(project, rest[0])))
